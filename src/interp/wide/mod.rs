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
use fearless_simd::{Level, dispatch};
pub(super) use output::Rows;

use crate::backend::{Bailed, Target};
use crate::ir::plan::Step;
use crate::runtime::{GROUP, Table, Word};

/// A set of vector instructions that this processor has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Width(Level);

impl Width {
    /// The widest that `target` is sure to have.
    pub fn of(target: Target) -> Width {
        Width(if target == Target::Host { Level::new() } else { Level::baseline() })
    }

    #[cfg(feature = "pack")]
    pub fn level(self) -> Level {
        self.0
    }

    /// Runs the steps at the start of `steps` that only compute or check, and gives their number.
    pub(super) fn compute(self, steps: &[Step], columns: &Columns<'_>) -> Result<usize, Bailed> {
        let start = columns.window.start;
        match columns.window.len() {
            1 => compute::run_one_lane(steps, columns),
            // A copy for one group, for small crowds and for the last entities in a long loop.
            // WebAssembly is downloaded, and does without.
            GROUP if !cfg!(target_family = "wasm") => {
                dispatch!(self.0, _simd => compute::run(steps, &Columns { window: start..start + GROUP, ..*columns }))
            }
            _ => dispatch!(self.0, _simd => compute::run(steps, columns)),
        }
    }

    /// Gives a call's result its default, and gives a bit for each lane that is to make the call.
    pub(super) fn prepare_call(self, step: &Step, columns: &Columns<'_>) -> u128 {
        dispatch!(self.0, _simd => compute::prepare_call(step, columns))
    }

    /// Runs a step that writes outputs, for the table's active entities.
    pub(super) fn output(self, step: &Step, table: &mut Table, scratch: &[Word], rows: Rows<'_>) {
        dispatch!(self.0, simd => output::run(simd, step, table, scratch, rows));
    }
}
