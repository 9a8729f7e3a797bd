//! Decides which programs are compiled together, and on which thread.
//!
//! Sealing a page of code closes it, and most programs need a fiftieth of one. So programs that are
//! loaded one after another form a *cohort* of bounded size, which the first use of any compiles.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use super::unit::Variant;
use super::{Compile, Unit};
use crate::jit::{Compiler, Reason, Shape, Target};

/// A cohort closes at this many programs, or before it would pass this many IR instructions.
const COHORT_PROGRAMS: usize = 48;
const COHORT_INSTRUCTIONS: usize = 640;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
pub(super) struct Cohort {
    members: Mutex<Vec<Weak<Unit>>>,
    /// Held while compiling, so that threads which race for a first use compile once.
    compiling: Mutex<()>,
}

impl Cohort {
    /// Gives every member that lacks it the machine code for `variant`, or the reason for none.
    pub fn compile(&self, variant: Variant) {
        let _compiling = lock(&self.compiling);
        let mut units: Vec<_> = lock(&self.members).iter().filter_map(Weak::upgrade).collect();
        units.retain(|unit| unit.can_use(variant) && unit.cell(variant).get().is_none());
        let Some(core) = units.first().map(|unit| unit.core.clone()) else { return };

        let fits = |unit: &Arc<Unit>| {
            unit.function(variant.role).effort(variant.shape == Shape::Vector) <= core.limits.compile_effort
        };
        let (units, too_large): (Vec<_>, Vec<_>) = units.into_iter().partition(fits);
        let functions: Vec<_> = units.iter().map(|unit| unit.function(variant.role).clone()).collect();
        let kernels = match core.scheduler.compiler() {
            Ok(compiler) => compiler.compile(&functions, variant.shape),
            Err(reason) => units.iter().map(|_| Err(reason.clone())).collect(),
        };
        for (unit, kernel) in
            units.iter().zip(kernels).chain(too_large.iter().map(|unit| (unit, Err(Reason::TooLarge))))
        {
            (if kernel.is_ok() { &core.scheduler.compiles } else { &core.scheduler.fallbacks })
                .fetch_add(1, Relaxed);
            let _ = unit.cell(variant).set(kernel.map(Arc::new));
        }
    }
}

type Job = (Weak<Cohort>, Variant);

pub(super) struct Scheduler {
    pub policy: Compile,
    target: Target,
    compiler: OnceLock<Result<Compiler, Reason>>,
    /// The cohort that new programs join, and the instructions in it.
    open: Mutex<(Arc<Cohort>, usize)>,
    /// Leads to the background thread, if one could be started. It ends when this is dropped.
    worker: OnceLock<Option<Sender<Job>>>,
    pub compiles: AtomicU64,
    pub fallbacks: AtomicU64,
    pub code_bytes: Arc<AtomicUsize>,
}

impl Scheduler {
    pub fn new(policy: Compile, target: Target) -> Self {
        let (compiler, open, worker, compiles, fallbacks, code_bytes) = Default::default();
        Self { policy, target, compiler, open, worker, compiles, fallbacks, code_bytes }
    }

    pub fn compiler(&self) -> Result<&Compiler, &Reason> {
        self.compiler.get_or_init(|| Compiler::new(self.target, self.code_bytes.clone())).as_ref()
    }

    /// Puts a new unit of `size` instructions in a cohort.
    pub fn enlist(&self, unit: &Weak<Unit>, size: usize) -> Arc<Cohort> {
        let (cohort, instructions) = &mut *lock(&self.open);
        if *instructions + size > COHORT_INSTRUCTIONS || lock(&cohort.members).len() == COHORT_PROGRAMS {
            (*cohort, *instructions) = Default::default();
        }
        *instructions += size;
        lock(&cohort.members).push(unit.clone());
        cohort.clone()
    }

    /// Compiles on the background thread, or here if there can be none.
    pub fn compile_later(&self, cohort: &Arc<Cohort>, variant: Variant) {
        let worker = self.worker.get_or_init(|| {
            let (sender, jobs) = mpsc::channel::<Job>();
            let work = move || {
                for (cohort, variant) in jobs {
                    cohort.upgrade().inspect(|cohort| cohort.compile(variant));
                }
            };
            std::thread::Builder::new().name("molang-jit".into()).spawn(work).ok().map(|_| sender)
        });
        if worker.as_ref().is_none_or(|worker| worker.send((Arc::downgrade(cohort), variant)).is_err()) {
            cohort.compile(variant);
        }
    }
}
