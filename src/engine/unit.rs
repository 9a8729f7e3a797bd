//! A compiled program, whatever its world's type: its functions, and the machine code that they need.

use std::sync::{Arc, OnceLock};

use super::kernels::{Batching, Kernels, Native};
use super::scheduler::Cohort;
use super::source::Analysed;
use super::{Backend, Compile, Core, Options};
use crate::backend::{Reason, Shape};
use crate::interp::Interpreter;
use crate::ir::plan::Order;
use crate::ir::{self, Function};
use crate::runtime::{Layout, Name, SlotId};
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
    expressions: Box<[(Box<str>, Options)]>,
    warnings: Box<[Diagnostic]>,
    /// The steps that evaluating it from a callback takes, apart from its loops.
    steps: u32,
}

pub(crate) struct Unit {
    pub(crate) layout: Layout,
    pub(crate) core: Arc<Core>,
    general: Arc<Function>,
    /// If not, the order of entities never matters.
    pub(super) may_see_peers: bool,
    /// Whether a speculative function runs first.
    pub(super) speculates: bool,
    /// That function, if it has been interpreted. It is quick to derive, and machine code does not need it.
    speculative: OnceLock<Arc<Function>>,
    /// For the general function, and the speculative one.
    kernels: [Kernels; 2],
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
        let sources = Sources {
            expressions: sources
                .iter()
                .map(|&(source, options)| (source.into(), options.unleased()))
                .collect(),
            steps: analysed.expressions.first().map_or(0, |(tree, _)| ir::steps(tree, tree.root())),
            warnings: analysed.warnings.into(),
        };
        let unit = Unit::new(core, analysed.layout, general);
        let speculates = !unit.may_see_peers && ir::can_speculate(unit.function());
        Ok(Arc::new(Unit { speculates, sources, ..unit }))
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
            may_see_peers: Order::may_matter(&general),
            general: Arc::new(general),
            speculates: false,
            speculative: OnceLock::new(),
            kernels: Default::default(),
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
        &self.general
    }

    /// The general function or the speculative one, for a use that is not repeated.
    pub(super) fn derive(&self, is_speculative: bool) -> Arc<Function> {
        let known = if is_speculative { self.speculative.get() } else { Some(&self.general) };
        known.cloned().unwrap_or_else(|| Arc::new(ir::speculate(&self.general)))
    }

    /// The same, to interpret.
    #[inline]
    pub(super) fn keep(&self, is_speculative: bool) -> &Arc<Function> {
        if is_speculative { self.speculative.get_or_init(|| self.derive(true)) } else { &self.general }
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
    pub(super) fn native(&self, variant: Variant) -> &Native {
        &self.kernels[usize::from(variant.is_speculative)].native[variant.shape as usize]
    }

    #[inline]
    pub(super) fn batching(&self, is_speculative: bool) -> &Batching {
        let target = || self.core.scheduler.compiler.target;
        let make = || Box::new(Batching::new(&self.derive(is_speculative), &self.layout, target()));
        self.kernels[usize::from(is_speculative)].batching.get_or_init(make)
    }

    /// Whether evaluations may ask for machine code of this variant.
    pub(super) fn has(&self, variant: Variant) -> bool {
        match variant.shape {
            Shape::Scalar => !variant.is_speculative || self.speculates,
            // Where a guess fails for a tile, routines take most of the time, so the rest is interpreted.
            Shape::Vector => variant.is_speculative == self.speculates,
        }
    }

    /// What a variant's machine code is made from, and the effort of that, unless it is more than `most`.
    pub(super) fn source(&self, variant: Variant, most: usize) -> Option<(Interpreter, usize)> {
        // Speculating and planning leave fewer instructions than there were, but not by this much.
        if self.general.insts.len() / 16 > most {
            return None;
        }
        let source = match variant.shape {
            Shape::Scalar => Interpreter::Scalar(self.derive(variant.is_speculative)),
            Shape::Vector => Interpreter::Vector(self.batching(variant.is_speculative).interpreter.clone()?),
        };
        let effort = source.effort();
        (effort <= most).then_some((source, effort))
    }

    /// The variant that batches run: the one for vectors if that has a plan, and else the general one.
    pub(super) fn batch_variant(&self) -> Variant {
        match self.batching(self.speculates).interpreter {
            Some(_) => Variant { is_speculative: self.speculates, shape: Shape::Vector },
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
                self.native(variant)
                    .made
                    .get()
                    .map_or(Some(&Reason::Compiling), |made| made.as_ref().err().map(Box::as_ref))
            }
            _ => {
                scheduler.compile(self, variant);
                self.native(variant).made.wait().as_ref().err().map(Box::as_ref)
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
        let slots = crate::sort::distinct(slots.filter(|&slot| self.layout.info(slot).kind.is_for_hosts()));
        let is_leaf =
            |&slot: &SlotId| !self.layout.members(slot).any(|member| slots.binary_search(&member).is_ok());
        slots.iter().copied().filter(is_leaf).map(|slot| self.layout.name(slot)).collect()
    }
}
