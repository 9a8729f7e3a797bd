//! Runs a job on the small stacks that game engines use.

const SMALL: usize = 32 << 10;

pub fn on_thread<T: Send>(bytes: usize, job: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(bytes);
    std::thread::scope(|scope| thread.spawn_scoped(scope, job).unwrap().join().unwrap())
}

#[cfg(any(
    all(unix, any(target_arch = "x86_64", target_arch = "aarch64")),
    all(windows, target_arch = "x86_64")
))]
fn on_fibers<T: Send>(job: &(impl Fn() -> T + Sync)) -> Vec<T> {
    use corosensei::stack::{DefaultStack, Stack};

    // Stacks are mapped before and after the thread's, until there is one on each side of it.
    let new_stack = || DefaultStack::new(SMALL).unwrap();
    let mut stacks = vec![new_stack()];
    on_thread(100 << 20, || {
        let thread = std::ptr::from_ref(&job).addr();
        let is_above = |stack: &DefaultStack| stack.base().get() > thread;
        while stacks.len() < 10_000 && stacks.last().map(is_above) == stacks.first().map(is_above) {
            stacks.push(new_stack());
        }
        let ends = [stacks.swap_remove(0), stacks.pop().unwrap()];
        drop(stacks);
        ends.map(|stack| corosensei::on_stack(stack, job)).into()
    })
}

#[cfg(not(any(
    all(unix, any(target_arch = "x86_64", target_arch = "aarch64")),
    all(windows, target_arch = "x86_64")
)))]
fn on_fibers<T>(_: &impl Fn() -> T) -> Vec<T> {
    Vec::new()
}

/// What `job` gives, which is the same on a large thread, a small one and small fibers.
#[track_caller]
pub fn everywhere<T: Send + PartialEq + std::fmt::Debug>(job: impl Fn() -> T + Sync) -> T {
    let expected = on_thread(64 << 20, &job);
    assert_eq!(on_thread(SMALL, &job), expected);
    for found in on_fibers(&job) {
        assert_eq!(found, expected);
    }
    expected
}
