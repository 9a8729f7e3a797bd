//! The protection of pages on Windows. It is a matter of the whole process, so this has one to itself.

#![cfg(all(windows, feature = "jit"))]

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use molang_jit::{Backend, Engine};
use region::Protection;

/// Bytes of the process that allow at least `protection`.
fn bytes_that_allow(protection: Protection) -> usize {
    let regions = region::query_range(std::ptr::null::<u8>(), usize::MAX >> 1).unwrap().map(Result::unwrap);
    regions.filter(|region| region.protection().contains(protection)).map(|region| region.len()).sum()
}

#[test]
fn code_is_never_writable_and_is_freed() {
    const PROGRAMS: usize = 200;
    let (done, before) = (AtomicBool::new(false), bytes_that_allow(Protection::EXECUTE));
    let engine = Engine::new();
    let compile = |index: usize| {
        let program = engine.compile(&format!("math.cos(this) + {index}")).unwrap();
        (program.eval(&mut engine.state(), &()), program.backend())
    };
    // The watcher looks for pages that are both only for a moment.
    let watch = || {
        while !done.load(Relaxed) {
            assert_eq!(bytes_that_allow(Protection::WRITE_EXECUTE), 0);
        }
    };
    let outcomes = std::thread::scope(|scope| {
        scope.spawn(watch);
        let outcomes = scope.spawn(|| Vec::from_iter((0..PROGRAMS).map(compile))).join();
        done.store(true, Relaxed);
        outcomes.unwrap()
    });
    assert_eq!(outcomes, Vec::from_iter((1..=PROGRAMS).map(|value| (value as f32, Backend::Native))));
    assert_eq!(bytes_that_allow(Protection::WRITE_EXECUTE), 0);

    let (with_code, code_bytes) = (bytes_that_allow(Protection::EXECUTE), engine.statistics().code_bytes);
    assert!(code_bytes > 0 && with_code >= before + code_bytes);
    drop(engine);
    assert!(bytes_that_allow(Protection::EXECUTE) <= with_code - code_bytes);
}
