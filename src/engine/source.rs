//! From source text to a function.

use smallvec::SmallVec;

use super::{Core, Options, Resolver};
use crate::ir::{self, Builder, Environment, Expression, Function, This, Tier, Want};
use crate::runtime::{Layout, Limits, Meter, SlotId};
use crate::stack;
use crate::syntax::{self, Code, CompileError, Diagnostic, Language, Severity, Span, Tree};

/// Parses and checks one source. Gives its tree and its warnings.
fn analyse<'s>(
    source: &'s str,
    options: &Options,
    resolver: &Resolver<'_>,
    limits: &Limits,
) -> Result<(Tree<'s>, Vec<Diagnostic>), CompileError> {
    let mut found = Vec::new();
    let tree = examine(source, options, resolver, limits, &mut found)?;
    Ok((tree, CompileError::sift(found)?))
}

/// Fails only if the source does not parse. Every other fault is added to `found`.
pub(crate) fn examine<'s>(
    source: &'s str,
    options: &Options,
    resolver: &Resolver<'_>,
    limits: &Limits,
    found: &mut Vec<Diagnostic>,
) -> Result<Tree<'s>, Diagnostic> {
    let longest = limits.source_bytes.min(i32::MAX as usize);
    if source.len() > longest {
        let message = format!("the source has {} bytes, and the limit is {longest}", source.len());
        return Err(Diagnostic::error(Code::Limit, Span::default(), message));
    }
    let mut tree =
        syntax::parse(source, Language::new(options.version, options.dialect), limits.depth, found)?;
    syntax::check(&mut tree, resolver, limits.struct_depth, limits.name_bytes, found);
    for refusal in found.iter_mut().filter(|found| options.strict && found.code == Code::Refused) {
        refusal.severity = Severity::Error;
    }
    Ok(tree)
}

/// The checked expressions of a program.
pub(super) struct Analysed<'a> {
    core: &'a Core,
    pub layout: &'a Layout,
    pub expressions: SmallVec<(Tree<'a>, &'a Options), 1>,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Analysed<'a> {
    pub fn new(
        core: &'a Core,
        sources: impl Iterator<Item = (&'a str, &'a Options)>,
    ) -> Result<Self, CompileError> {
        let mut analysed =
            Analysed { core, layout: &core.layout, expressions: SmallVec::new(), warnings: Vec::new() };
        for (index, (source, options)) in sources.enumerate() {
            let layout = options.layout.as_ref().unwrap_or(&core.layout);
            assert!(
                index == 0 || layout == analysed.layout,
                "the expressions of a fused list must share a layout"
            );
            analysed.layout = layout;

            let bindings = &core.bindings;
            let resolver = Resolver {
                bindings,
                arrays: options.arrays.as_deref(),
                supplied: &[],
                all_inputs: bindings.all_inputs,
                suggests: true,
            };
            let (tree, warnings) = analyse(source, options, &resolver, &core.limits)
                .map_err(|error| error.in_expression(index))?;
            let warnings = warnings.into_iter();
            analysed
                .warnings
                .extend(warnings.map(|warning| Diagnostic { expression: index as u32, ..warning }));
            analysed.expressions.push((tree, options));
        }
        Ok(analysed)
    }

    /// The IR with nothing optimised, for sources that have compiled. It names the same slots and
    /// literals, so only its size could stop it, and that is in proportion.
    pub fn plain(&self) -> Function {
        self.lower_within(Tier::Plain, usize::MAX).expect("these sources compiled before")
    }

    pub fn lower(&self) -> Result<Function, CompileError> {
        self.lower_within(Tier::General, self.core.limits.program_size)
    }

    fn lower_within(&self, tier: Tier, limit: usize) -> Result<Function, CompileError> {
        let environment = Environment { layout: self.layout, limits: &self.core.limits };
        let nodes: usize = self.expressions.iter().map(|(tree, _)| tree.nodes.len()).sum();
        let builder = Builder::new(tier, 3 * nodes, &Meter::new(limit));
        builder.open_budget(self.core.limits.work);
        if tier == Tier::General {
            ir::hoist_pure_queries(&builder, environment, self.expressions.iter().map(|(tree, _)| tree));
        }
        for (index, (tree, options)) in self.expressions.iter().enumerate() {
            assert!(options.this.is_none_or(|slot| !slot.is_member), "`this` cannot be a struct's member");
            let this = This::Slot(options.this.map_or(SlotId::THIS, |slot| self.layout.own(slot)));
            let arrays = options.arrays.as_deref();
            let expression = Expression {
                tree,
                arrays,
                unset_is_zero: options.unset_is_zero,
                this,
                supplied: &[],
                computed: None,
                on_read: None,
                on_unset: None,
            };
            if index > 0 {
                builder.open_budget(self.core.limits.work);
            }
            let value =
                stack::with_room(tree.depth(), || ir::lower(&builder, environment, &expression, Want::Kept));
            builder
                .output(index as u32, value.map_err(|error| CompileError::from(error).in_expression(index))?);
        }
        builder.finish().ok_or_else(|| {
            let message = format!(
                "the program needs more than {limit} operands and instructions (limit `program_size`)"
            );
            Diagnostic::error(Code::Limit, Span::default(), message).into()
        })
    }
}
