//! Clocks that are summed from frame to frame.
//!
//! An `f32` that has counted a few hours can no longer add a frame's step: most of it is rounded
//! away. A clock that may run for long therefore keeps what was lost in a *residual*, and adds it to
//! the next step. That is Kahan's compensated sum.

use std::ops::{Add, Sub};

use super::pose::PoseBuilder;
use crate::ir::Term;
use crate::runtime::SlotId;

/// A clock that stays below this many seconds needs no residual: at 144 frames a second, rounding
/// changes its pace by less than one part in 7,000.
pub(super) const LONGEST_UNCOMPENSATED: f32 = 32.0;

/// The slots of a clock. One that nothing reads has none.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub time: Option<SlotId>,
    pub residual: Option<SlotId>,
}

pub(super) fn is_finite(value: Term<'_>) -> Term<'_> {
    value.abs().lt(f32::INFINITY)
}

/// `before + step`, and what rounding has left out of that.
#[inline]
pub(in crate::entity) fn compensated_sum<T: Copy + Add<Output = T> + Sub<Output = T>>(
    before: T,
    step: T,
) -> (T, T) {
    let sum = before + step;
    (sum, step - (sum - before))
}

impl<'b> PoseBuilder<'_, '_, 'b> {
    /// The time of `clock` after a finite `step`. It is for the caller to store.
    pub fn tick(&self, clock: Clock, step: Term<'b>) -> Term<'b> {
        let before = self.load(clock.time);
        if clock.residual.is_none() {
            return before + step;
        }
        let (time, residual) = compensated_sum(before, self.load(clock.residual) + step);
        self.store(clock.residual, residual);
        time
    }
}
