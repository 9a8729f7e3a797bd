//! Shares numbered jobs out among threads.

use std::sync::{
    Mutex, PoisonError,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use crate::stack;

/// Runs the jobs below `count`, in about that order, on this thread and on those of rayon. Each thread
/// has a state of its own, and stack for `levels`. `progress` is called here, with the jobs begun.
pub(super) fn run_all<S, T: Send>(
    count: usize,
    levels: usize,
    state: impl Fn() -> S + Sync,
    job: impl Fn(&mut S, usize) -> Option<T> + Sync,
    progress: &mut dyn FnMut(usize),
) -> Vec<Option<T>> {
    let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::from_fn(count, |_| None)));
    let work = |progress: &mut dyn FnMut(usize)| {
        stack::on_new_stack(levels, || {
            let mut state = state();
            for index in std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&it| it < count) {
                let result = job(&mut state, index);
                results.lock().unwrap_or_else(PoisonError::into_inner)[index] = result;
                progress(index + 1);
            }
        })
    };
    cfg_select! {
        all(feature = "rayon", not(target_family = "wasm")) => {
            /// Fewer jobs than this for each thread are not worth waking it.
            const LEAST_JOBS: usize = 4;
            match count / LEAST_JOBS {
                0 | 1 => work(progress),
                most => rayon::in_place_scope(|scope| {
                    (1..rayon::current_num_threads().min(most)).for_each(|_| scope.spawn(|_| work(&mut |_| {})));
                    work(progress);
                }),
            }
        }
        _ => work(progress),
    }
    results.into_inner().unwrap_or_else(PoisonError::into_inner)
}
