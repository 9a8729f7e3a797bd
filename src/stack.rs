//! Stack for the work that needs much of it: parsing, lowering, Cranelift, and reading packs.
//!
//! A host may call from a small thread or a fiber. Nothing tells how much of a fiber's stack is left,
//! or even that it is one, so such work moves to a stack of ours on the same thread. Each thread keeps
//! one, which makes the move cost about as much as a call. Only the pages in use take memory.
//!
//! The work must not call the host, which could suspend its fiber there. A panic reaches the caller.

/// Runs `work` with stack for Cranelift, or for any pass that recurses through `levels` levels of
/// expressions, controllers or JSON. Within other such work it is a plain call, if there is room.
pub(crate) fn with_room<T>(levels: usize, work: impl FnOnce() -> T) -> T {
    through(switch::with_room, levels, work)
}

/// The same on a newly mapped stack, which takes some microseconds, but is the one kind that pest's
/// stack guard can measure. It suits a long job that parses many sources.
pub(crate) fn on_new_stack<T>(levels: usize, work: impl FnOnce() -> T) -> T {
    through(switch::on_new_stack, levels, work)
}

#[inline(always)]
fn through<T>(switch: fn(usize, &mut dyn FnMut()), levels: usize, work: impl FnOnce() -> T) -> T {
    let (mut work, mut result) = (Some(work), None);
    switch(levels, &mut || result = work.take().map(|work| work()));
    result.expect("the work has run")
}

#[cfg(not(target_family = "wasm"))]
mod switch {
    use std::cell::Cell;

    /// These two leave a wide margin even for a build with no optimisation.
    const BASE_BYTES: usize = 1 << 20;
    const LEVEL_BYTES: usize = 16 << 10;
    /// Enough for the default limits: the deepest expression in the deepest controller.
    const USUAL_BYTES: usize = 12 << 20;
    /// A host that lifts a limit altogether must not ask the system for more than it will map.
    const MOST_BYTES: usize = 1 << 30;

    thread_local! {
        /// The lowest and highest address of the stack of ours that is in use.
        static IN_USE: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
    }

    fn bytes_for(levels: usize) -> usize {
        levels.saturating_mul(LEVEL_BYTES).saturating_add(BASE_BYTES).min(MOST_BYTES)
    }

    #[inline(always)]
    fn stack_pointer() -> usize {
        let local = 0u8;
        std::ptr::from_ref(std::hint::black_box(&local)).addr()
    }

    /// Runs `work` at the top of a stack of `bytes`, and records its bounds meanwhile.
    fn enter(bytes: usize, work: &mut dyn FnMut()) {
        let top = stack_pointer();
        let _outer = std::mem::DropGuard::new(IN_USE.replace((top.saturating_sub(bytes), top)), |outer| {
            IN_USE.set(outer)
        });
        work();
    }

    pub fn with_room(levels: usize, work: &mut dyn FnMut()) {
        let (bytes, here, (bottom, top)) = (bytes_for(levels), stack_pointer(), IN_USE.get());
        if (bottom + bytes..top).contains(&here) {
            work();
        } else if bytes > USUAL_BYTES || !on_kept_stack(work) {
            on_new_stack(levels, work);
        }
    }

    pub fn on_new_stack(levels: usize, work: &mut dyn FnMut()) {
        // The surplus lets work inside ask for as many levels again without another move.
        let bytes = (bytes_for(levels) + BASE_BYTES).max(USUAL_BYTES);
        stacker::grow(bytes, || enter(bytes, work));
    }

    cfg_select! {
        any(
            all(unix, any(target_arch = "x86_64", target_arch = "aarch64")),
            all(windows, target_arch = "x86_64"),
        ) => {
            /// Gives false, without running `work`, if there can be no such stack.
            fn on_kept_stack(work: &mut dyn FnMut()) -> bool {
                use corosensei::stack::DefaultStack;

                thread_local! {
                    /// It is taken out while in use.
                    static KEPT: Cell<Option<DefaultStack>> = const { Cell::new(None) };
                }
                let kept = KEPT.try_with(Cell::take).ok().flatten();
                let Some(mut stack) = kept.or_else(|| DefaultStack::new(USUAL_BYTES).ok()) else {
                    return false;
                };
                corosensei::on_stack(&mut stack, || enter(USUAL_BYTES, work));
                // A thread that is ending has nowhere to keep it.
                let _ = KEPT.try_with(|kept| kept.set(Some(stack)));
                true
            }
        }
        _ => {
            fn on_kept_stack(_: &mut dyn FnMut()) -> bool {
                false
            }
        }
    }
}

/// WebAssembly cannot leave its call stack.
#[cfg(target_family = "wasm")]
mod switch {
    pub use with_room as on_new_stack;

    pub fn with_room(_: usize, work: &mut dyn FnMut()) {
        work();
    }
}
