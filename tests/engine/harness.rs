//! Small things that many of these tests need.

use std::panic::{AssertUnwindSafe, catch_unwind};

use molang_jit::{Batch, Compile, Engine, Entity, Layout, Limits, Report, State, Value};

/// The interpreter, then machine code where the build has it.
pub const POLICIES: [Compile; 2] = [Compile::Never, Compile::Now];

pub fn engine(policy: Compile) -> Engine {
    Engine::builder().policy(policy).build().unwrap()
}

pub fn limited(change: impl FnOnce(&mut Limits)) -> Engine {
    let mut limits = Limits::default();
    change(&mut limits);
    Engine::builder().limits(limits).build().unwrap()
}

/// Entities numbered from 0, with nothing set.
pub fn batch(layout: &Layout, count: usize) -> Batch {
    let mut batch = Batch::new(layout);
    for id in 0..count {
        batch.push(&State::new(layout, Entity(id as u64)));
    }
    batch
}

/// The value and reports on a new state, on which all backends agree.
#[track_caller]
pub fn run(engine: &Engine, source: &str) -> (Value, Vec<Report>) {
    let mut outcome = engine.compile(source).unwrap().compare_backends(&engine.state(), || ()).unwrap();
    (outcome.values.remove(0), outcome.reports)
}

#[track_caller]
pub fn panic_message<T>(action: impl FnOnce() -> T) -> String {
    let payload = catch_unwind(AssertUnwindSafe(action)).err().expect("it should have panicked");
    payload
        .downcast_ref::<&str>()
        .map_or_else(|| payload.downcast_ref::<String>().unwrap().clone(), |&text| text.into())
}
