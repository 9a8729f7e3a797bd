//! Loops over columns, compiled once for each vector width and chosen at run time.
//!
//! Each loop applies the scalar definition of an operation to an array of lanes, which the compiler
//! turns into vector instructions. So no operation is defined here, and every width gives the same
//! bits.

mod columns;
mod compute;
mod output;
#[cfg(test)]
mod tests;

pub(super) use columns::Columns;
use fearless_simd::{Level, Simd, SimdBase, dispatch};

use crate::backend::{Bailed, Target};
use crate::ir::plan::Step;

/// A set of vector instructions that this processor has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Width(Level);

/// Evaluates `$body` with the instructions of a level, as `$simd`, and with their number of lanes, as `$lanes`.
macro_rules! widely {
    ($level:expr, $simd:ident, $lanes:ident => $body:expr) => {
        dispatch!($level, $simd => match lanes($simd) {
            16 => { const $lanes: usize = 16; $body }
            8 => { const $lanes: usize = 8; $body }
            _ => { const $lanes: usize = 4; $body }
        })
    };
}

#[inline(always)]
fn lanes<S: Simd>(_: S) -> usize {
    S::f32s::LEN
}

impl Width {
    /// The widest that `target` is sure to have.
    pub fn of(target: Target) -> Width {
        Width(if target == Target::Host { Level::new() } else { Level::baseline() })
    }

    /// Runs the steps at the start of `steps` that only compute or check, and gives their number.
    pub(super) fn compute(self, steps: &[Step], columns: &Columns<'_>) -> Result<usize, Bailed> {
        if columns.window.len() == 1 {
            return compute::run_one_lane(steps, columns);
        }
        widely!(self.0, _simd, LANES => compute::run::<LANES>(steps, columns))
    }

    /// Gives a call's result its default, and gives a bit for each lane that is to make the call.
    pub(super) fn prepare_call(self, step: &Step, columns: &Columns<'_>) -> u128 {
        widely!(self.0, _simd, LANES => compute::prepare_call::<LANES>(step, columns))
    }

    /// Runs steps that all write outputs. `active` is the number of entities, and whether all are active.
    pub(super) fn output(
        self,
        steps: &[Step],
        columns: &Columns<'_>,
        active: (usize, bool),
        out: &mut [f32],
    ) {
        dispatch!(self.0, simd => output::run(simd, steps, columns, active, out));
    }
}
