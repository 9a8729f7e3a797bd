//! A compiled program, whatever its world's type: its functions, and their machine code once made.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::scheduler::Cohort;
use super::source::Analysed;
use super::{Backend, Compile, Core, Options};
use crate::ir::{Function, Tier};
use crate::jit::{Kernel, Reason, Shape};
use crate::runtime::{Layout, Name, SlotId, SlotKind};
use crate::syntax::{CompileError, Diagnostic};

/// Which of a unit's functions is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// The one that runs first.
    Primary,
    /// The general one, which runs when a speculative primary bails out.
    Backup,
}

/// One of the kernels that a unit can have.
#[derive(Clone, Copy, Debug)]
pub(super) struct Variant {
    pub shape: Shape,
    pub role: Role,
}

impl Variant {
    const COUNT: usize = 6;
    pub const FIRST: Variant = Variant { shape: Shape::Row, role: Role::Primary };

    fn index(self) -> usize {
        self.shape as usize * 2 + self.role as usize
    }
}

pub(crate) struct Unit {
    pub(crate) layout: Layout,
    kernels: [OnceLock<Result<Arc<Kernel>, Reason>>; Variant::COUNT],
    pub(crate) primary: Arc<Function>,
    /// Most speculative programs never need it, so it is lowered from the source when one does.
    backup: OnceLock<Arc<Function>>,
    /// A bit for each variant that the background thread has been asked for.
    requested: AtomicU8,
    pub(super) tile_shape: Shape,
    pub(crate) core: Arc<Core>,
    /// Set before the unit is handed out.
    cohort: OnceLock<Arc<Cohort>>,
    pub(super) sources: SmallVec<[(Box<str>, Options); 1]>,
    pub(super) warnings: Box<[Diagnostic]>,
}

impl Unit {
    pub(super) fn from_sources(
        core: &Arc<Core>,
        sources: &[(&str, &Options)],
    ) -> Result<Arc<Unit>, CompileError> {
        let analysed = Analysed::new(core, sources.iter().copied())?;
        let function = analysed.lower(analysed.best_tier())?;
        let sources = sources.iter().map(|&(source, options)| (source.into(), options.clone())).collect();
        Ok(Unit::new(core, analysed.layout, function, sources, analysed.warnings.into()))
    }

    /// A unit for a function that was built by hand, and is not speculative.
    #[cfg(feature = "pack")]
    pub(crate) fn from_function(core: &Arc<Core>, layout: &Layout, function: Function) -> Arc<Unit> {
        assert_ne!(function.tier, Tier::Speculative);
        let unit = Unit::new(core, layout, function, SmallVec::new(), Box::default());
        unit.enlist();
        unit
    }

    fn new(
        core: &Arc<Core>,
        layout: &Layout,
        function: Function,
        sources: SmallVec<[(Box<str>, Options); 1]>,
        warnings: Box<[Diagnostic]>,
    ) -> Arc<Unit> {
        Arc::new(Unit {
            layout: layout.clone(),
            kernels: Default::default(),
            backup: OnceLock::new(),
            requested: AtomicU8::new(0),
            tile_shape: Shape::for_tiles(&function),
            core: core.clone(),
            cohort: OnceLock::new(),
            primary: Arc::new(function),
            sources,
            warnings,
        })
    }

    /// Joins a cohort. A unit that loses a race for the cache never does, and so is never compiled.
    pub(super) fn enlist(self: &Arc<Self>) {
        self.cohort
            .get_or_init(|| self.core.scheduler.enlist(&Arc::downgrade(self), self.primary.insts.len()));
    }

    pub(super) fn is_made_of(&self, expressions: &[(&str, &Options)]) -> bool {
        self.expressions().eq(expressions.iter().copied())
    }

    pub(super) fn expressions(&self) -> impl Iterator<Item = (&str, &Options)> {
        self.sources.iter().map(|(source, options)| (&**source, options))
    }

    pub(super) fn analysed(&self) -> Analysed<'_> {
        Analysed::new(&self.core, self.expressions()).expect("these sources compiled before")
    }

    /// Lowers the sources again. Every tier names the same slots and literals, so this cannot fail.
    pub(super) fn lower(&self, tier: Tier) -> Function {
        self.analysed().lower(tier).expect("these sources compiled before")
    }

    pub(super) fn function(&self, role: Role) -> &Arc<Function> {
        match role {
            Role::Primary => &self.primary,
            Role::Backup => self.backup.get_or_init(|| Arc::new(self.lower(Tier::General))),
        }
    }

    /// Whether running could ever call for `variant`.
    pub(super) fn can_use(&self, variant: Variant) -> bool {
        (variant.role == Role::Primary || self.primary.tier == Tier::Speculative)
            && (variant.shape != Shape::Vector || self.tile_shape == Shape::Vector)
    }

    #[inline(always)]
    pub(super) fn cell(&self, variant: Variant) -> &OnceLock<Result<Arc<Kernel>, Reason>> {
        &self.kernels[variant.index()]
    }

    /// The machine code for a variant, made or asked for now if the policy says so.
    #[inline]
    pub(super) fn kernel(&self, variant: Variant) -> Result<&Arc<Kernel>, &Reason> {
        match self.cell(variant).get() {
            Some(made) => made.as_ref(),
            None if self.core.scheduler.policy == Compile::Never => Err(&Reason::Policy),
            None => self.request(variant),
        }
    }

    #[cold]
    fn request(&self, variant: Variant) -> Result<&Arc<Kernel>, &Reason> {
        let (scheduler, bit) = (&self.core.scheduler, 1 << variant.index());
        let cohort = self.cohort.get().expect("a unit is enlisted before it is handed out");
        if scheduler.policy != Compile::InBackground {
            cohort.compile(variant);
        } else if self.requested.load(Relaxed) & bit == 0 && self.requested.fetch_or(bit, Relaxed) & bit == 0
        {
            scheduler.compile_later(cohort, variant);
        }
        self.cell(variant).get().map_or(Err(&Reason::Compiling), Result::as_ref)
    }

    /// How batches run.
    #[cfg(feature = "pack")]
    pub(crate) fn batch_backend(&self) -> Backend {
        self.backend(self.tile_shape)
    }

    /// How evaluations in `shape` run. Asking counts as a first use.
    pub(crate) fn backend(&self, shape: Shape) -> Backend {
        let backup =
            self.cell(Variant { shape, role: Role::Backup }).get().and_then(|made| made.as_ref().err());
        match self.kernel(Variant { shape, role: Role::Primary }).err().or(backup) {
            Some(reason) => Backend::Interpreter(reason.clone()),
            None => Backend::Native,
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
