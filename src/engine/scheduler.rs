//! Decides when machine code is made, for which programs together, and on which thread.
//!
//! Sealing a page of code closes it, and most programs need a twentieth of one. So programs that are
//! loaded one after another form a *cohort*, and compiling one also compiles some of the next. No
//! evaluation waits for another thread: while one is compiling, the others interpret.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use super::compiler::Compiler;
use super::unit::Variant;
use super::{Compile, Unit};
use crate::backend::{Kernel, Reason, Shape, Target};
use crate::interp::Interpreter;

/// Programs in a cohort.
const COHORT: usize = 64;

/// The effort that Cranelift gets through in about a millisecond, which is as long as an evaluation
/// may wait. Speculative scalar code has few branches and no calls, and goes faster.
fn quick_effort(variant: Variant) -> usize {
    if variant.is_speculative && variant.shape == Shape::Scalar { 240 } else { 130 }
}

/// What starting on a function adds to its effort.
const EFFORT_PER_FUNCTION: usize = 5;

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) type Cohort = Mutex<Vec<Weak<Unit>>>;

type Job = Box<dyn FnOnce() + Send>;

pub(super) struct Scheduler {
    pub policy: Compile,
    pub compiler: Compiler,
    /// The cohort that new programs join.
    open: Mutex<Arc<Cohort>>,
    /// Leads to the background thread, if one could be started. It ends when this is dropped.
    worker: OnceLock<Option<Sender<Job>>>,
    pub compiles: AtomicU64,
    pub fallbacks: AtomicU64,
}

impl Scheduler {
    pub fn new(policy: Compile, target: Target) -> Self {
        let (open, worker, compiles, fallbacks) = Default::default();
        Self { policy, compiler: Compiler::new(target), open, worker, compiles, fallbacks }
    }

    /// Puts a new program in a cohort.
    pub fn enlist(&self, unit: &Arc<Unit>) -> Arc<Cohort> {
        let cohort = &mut *lock(&self.open);
        if lock(cohort).len() == COHORT {
            *cohort = Arc::default();
        }
        lock(cohort).push(Arc::downgrade(unit));
        cohort.clone()
    }

    /// Starts on the machine code that an evaluation lacks: here if that is quick, and otherwise on
    /// the background thread. A unit that is in no cohort is one of many that a frame runs, and their
    /// waits would add up.
    #[cold]
    pub fn request(&self, unit: &Arc<Unit>, variant: Variant) {
        let native = unit.native(variant);
        if native.is_queued.load(Relaxed) || native.is_queued.swap(true, Relaxed) {
            return;
        }
        let may_wait = self.policy != Compile::InBackground && unit.cohort().is_some();
        let quick = quick_effort(variant).min(unit.core.limits.compile_effort);
        match may_wait.then(|| unit.source(variant, quick)).flatten() {
            Some(source) if native.claim() => self.compile_with_cohort(unit, variant, source),
            None if !cfg!(feature = "jit") || !self.compile_later(unit, variant) => {
                self.compile(unit, variant)
            }
            _ => {}
        }
    }

    /// Gives false if there can be no background thread.
    fn compile_later(&self, unit: &Arc<Unit>, variant: Variant) -> bool {
        let worker = self.worker.get_or_init(|| {
            let (sender, jobs) = mpsc::channel::<Job>();
            let work = move || jobs.into_iter().for_each(|job| job());
            std::thread::Builder::new().name("molang-jit".into()).spawn(work).ok().map(|_| sender)
        });
        let unit = Arc::downgrade(unit);
        let job =
            Box::new(move || _ = unit.upgrade().map(|unit| unit.core.scheduler.compile(&unit, variant)));
        worker.as_ref().is_some_and(|worker| worker.send(job).is_ok())
    }

    /// Waits until the background thread has done all that it has been asked for.
    pub fn finish(&self) {
        let (done, finished) = mpsc::channel::<()>();
        self.worker.get().and_then(Option::as_ref).map(|worker| worker.send(Box::new(move || drop(done))));
        let _ = finished.recv();
    }

    /// Makes a variant's machine code, unless another thread has begun to.
    pub fn compile(&self, unit: &Arc<Unit>, variant: Variant) {
        if unit.native(variant).claim() {
            match unit.source(variant, unit.core.limits.compile_effort) {
                Some(source) => self.compile_with_cohort(unit, variant, source),
                None => self.record(unit, variant, Err(Reason::TooLarge)),
            }
        }
    }

    /// Compiles a variant that has been claimed, and that of the next programs in its cohort, for as
    /// long as all stays quick.
    fn compile_with_cohort(
        &self,
        first: &Arc<Unit>,
        variant: Variant,
        (source, mut effort): (Interpreter, usize),
    ) {
        let (mut units, mut sources) = (vec![first.clone()], vec![source]);
        let members = first.cohort().map(|cohort| lock(cohort).clone());
        let later = members.into_iter().flatten().skip_while(|member| member.as_ptr() != Arc::as_ptr(first));
        for unit in later.filter_map(|member| member.upgrade()).filter(|unit| unit.has(variant)) {
            let room = quick_effort(variant).saturating_sub(effort + EFFORT_PER_FUNCTION * units.len());
            if !unit.native(variant).is_claimed.load(Relaxed) {
                let Some((source, more)) = unit.source(variant, room.min(unit.core.limits.compile_effort))
                else {
                    break;
                };
                if unit.native(variant).claim() {
                    effort += more;
                    sources.push(source);
                    units.push(unit);
                }
            }
        }
        for (unit, kernel) in units.iter().zip(self.compiler.compile(&sources)) {
            self.record(unit, variant, kernel);
        }
    }

    fn record(&self, unit: &Unit, variant: Variant, kernel: Result<Arc<dyn Kernel>, Reason>) {
        (if kernel.is_ok() { &self.compiles } else { &self.fallbacks }).fetch_add(1, Relaxed);
        let _ = unit.native(variant).made.set(kernel.map_err(Box::new));
    }
}
