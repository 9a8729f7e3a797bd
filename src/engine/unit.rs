//! A compiled program, whatever its world's type: its functions, and the machine code that they need.

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::code::{Batching, Code, Native};
use super::scheduler::Cohort;
use super::source::Analysed;
use super::{Backend, Compile, Core, Options};
use crate::backend::{Reason, Shape};
use crate::interp::Interpreter;
use crate::ir::{self, Function};
use crate::runtime::{Layout, Name, SlotId, SlotKind};
use crate::syntax::{CompileError, Diagnostic};

/// One function of a unit, in one shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Variant {
    pub is_speculative: bool,
    pub shape: Shape,
}

/// What a unit keeps of the sources that it was compiled from.
#[derive(Default)]
struct Sources {
    expressions: SmallVec<[(Box<str>, Options); 1]>,
    warnings: Box<[Diagnostic]>,
    /// The steps that evaluating it from a callback takes, apart from its loops.
    steps: u32,
}

pub(crate) struct Unit {
    pub(crate) layout: Layout,
    pub(crate) core: Arc<Core>,
    /// What runs first, if the program has no effect.
    pub(super) speculative: Option<Code>,
    pub(super) general: Code,
    cohort: OnceLock<Arc<Cohort>>,
    sources: Sources,
}

impl Unit {
    pub(super) fn from_sources(
        core: &Arc<Core>,
        sources: &[(&str, &Options)],
    ) -> Result<Arc<Unit>, CompileError> {
        let analysed = Analysed::new(core, sources.iter().copied())?;
        let general = analysed.lower()?;
        let speculative = ir::speculate(&general).map(Code::new);
        let sources = Sources {
            expressions: sources
                .iter()
                .map(|&(source, options)| (source.into(), options.unleased()))
                .collect(),
            steps: analysed.expressions.first().map_or(0, |(tree, _)| ir::steps(tree, tree.root())),
            warnings: analysed.warnings.into(),
        };
        Ok(Arc::new(Unit { speculative, sources, ..Unit::new(core, analysed.layout, general) }))
    }

    /// A unit for a function that was built by hand, to run on batches.
    #[cfg(feature = "pack")]
    pub(crate) fn from_function(core: &Arc<Core>, layout: &Layout, function: Function) -> Arc<Unit> {
        Arc::new(Unit::new(core, layout, function))
    }

    fn new(core: &Arc<Core>, layout: &Layout, general: Function) -> Unit {
        Unit {
            layout: layout.unleased(),
            core: core.clone(),
            speculative: None,
            general: Code::new(general),
            cohort: OnceLock::new(),
            sources: Sources::default(),
        }
    }

    /// Joins a cohort. A unit that loses a race for the cache never does, and so is never compiled.
    pub(super) fn enlist(self: &Arc<Self>) {
        self.cohort.get_or_init(|| self.core.scheduler.enlist(self));
    }

    pub(super) fn cohort(&self) -> Option<&Cohort> {
        self.cohort.get().map(|cohort| &**cohort)
    }

    /// The function that is right for every input.
    #[inline]
    pub(crate) fn function(&self) -> &Function {
        &self.general.function
    }

    /// The function that runs first.
    pub(super) fn first(&self) -> &Code {
        self.speculative.as_ref().unwrap_or(&self.general)
    }

    #[inline]
    pub(crate) fn width(&self) -> usize {
        self.function().width as usize
    }

    pub(super) fn warnings(&self) -> &[Diagnostic] {
        &self.sources.warnings
    }

    pub(super) fn steps(&self) -> usize {
        self.sources.steps as usize
    }

    pub(super) fn is_made_of(&self, expressions: &[(&str, &Options)]) -> bool {
        self.expressions().eq(expressions.iter().copied())
    }

    pub(super) fn expressions(&self) -> impl Iterator<Item = (&str, &Options)> {
        self.sources.expressions.iter().map(|(source, options)| (&**source, options))
    }

    /// Parses the sources again, to explain or to compare. No evaluation does.
    pub(super) fn analysed(&self) -> Analysed<'_> {
        Analysed::new(&self.core, self.expressions()).expect("these sources compiled before")
    }

    #[inline]
    pub(super) fn code(&self, variant: Variant) -> &Code {
        self.speculative.as_ref().filter(|_| variant.is_speculative).unwrap_or(&self.general)
    }

    #[inline]
    pub(super) fn native(&self, variant: Variant) -> &Native {
        self.code(variant).native(variant.shape)
    }

    #[inline]
    pub(super) fn batching<'a>(&self, code: &'a Code) -> &'a Batching {
        code.batching(&self.layout, self.core.scheduler.compiler.target)
    }

    pub(super) fn interpreter(&self, variant: Variant) -> Option<Interpreter> {
        self.code(variant).interpreter(variant.shape, &self.layout, self.core.scheduler.compiler.target)
    }

    /// Whether evaluations may ask for machine code of this variant.
    pub(super) fn has(&self, variant: Variant) -> bool {
        match variant.shape {
            Shape::Scalar => !variant.is_speculative || self.speculative.is_some(),
            // Where a guess fails for a tile, routines take most of the time, so the rest is interpreted.
            Shape::Vector => variant.is_speculative == self.speculative.is_some(),
        }
    }

    /// The effort of compiling a variant, unless that is more than `most`, or it has no plan.
    pub(super) fn effort(&self, variant: Variant, most: usize) -> Option<usize> {
        // A plan may have fewer steps than its function has instructions, but not by this much.
        let is_hopeless = self.code(variant).function.insts.len() / 4 > most;
        (!is_hopeless)
            .then(|| self.interpreter(variant))?
            .map(|source| source.effort())
            .filter(|&effort| effort <= most)
    }

    /// The variant that batches run: the one for vectors if that has a plan, and else the general one.
    pub(super) fn batch_variant(&self) -> Variant {
        match self.batching(self.first()).interpreter {
            Some(_) => Variant { is_speculative: self.speculative.is_some(), shape: Shape::Vector },
            None => Variant { is_speculative: false, shape: Shape::Scalar },
        }
    }

    /// Makes all the machine code that evaluations may ask for, and tells how single ones run.
    pub(super) fn prepare(self: &Arc<Self>) -> Backend {
        let scalar = [true, false].map(|is_speculative| Variant { is_speculative, shape: Shape::Scalar });
        let backend = self.prepare_variants(scalar.into_iter().filter(|&variant| self.has(variant)));
        match self.prepare_batches() {
            waiting @ Backend::Interpreter(Reason::Compiling) => waiting,
            _ => backend,
        }
    }

    /// The same for batches alone.
    pub(crate) fn prepare_batches(self: &Arc<Self>) -> Backend {
        self.prepare_variants(std::iter::once_with(|| self.batch_variant()))
    }

    fn prepare_variants(self: &Arc<Self>, variants: impl Iterator<Item = Variant>) -> Backend {
        let scheduler = &self.core.scheduler;
        let reason = |variant| match scheduler.policy {
            Compile::InBackground => {
                scheduler.request(self, variant);
                self.native(variant).made.get().map_or(Some(&Reason::Compiling), |made| made.as_ref().err())
            }
            _ => {
                scheduler.compile(self, variant);
                self.native(variant).made.wait().as_ref().err()
            }
        };
        match scheduler.policy {
            Compile::Never => Backend::Interpreter(Reason::Policy),
            _ => variants
                .map(reason)
                .fold(None, Option::or)
                .cloned()
                .map_or(Backend::Native, Backend::Interpreter),
        }
    }

    /// The distinct names of `slots`, in the layout's order, without the structs around members.
    pub(crate) fn names(&self, slots: impl Iterator<Item = SlotId>) -> Vec<Name<'_>> {
        let mut slots: Vec<_> =
            slots.filter(|&slot| self.layout.info(slot).kind != SlotKind::Engine).collect();
        slots.sort_unstable();
        slots.dedup();
        let is_leaf =
            |&slot: &SlotId| !self.layout.members(slot).any(|member| slots.binary_search(&member).is_ok());
        slots.iter().copied().filter(is_leaf).map(|slot| self.layout.name(slot)).collect()
    }
}
