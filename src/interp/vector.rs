//! Runs a plan on one tile: its scopes and its calls. The arithmetic is in `wide`.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::spare::with_spare;
use super::wide::{Columns, Rows, Width};
use crate::backend::{Bailed, Kernel};
use crate::ir::plan::{Action, Column, Step};
use crate::ir::{Function, Plan};
use crate::runtime::{GROUP, Machine, TILE, Word};

/// Scratch columns start on a cache line, which is also the widest vector.
const ALIGNMENT: usize = 64;

#[derive(Clone)]
pub(crate) struct VectorInterpreter {
    pub plan: Arc<Plan>,
    width: Width,
    pub extent: Extent,
}

/// The memory that a plan names. Machine code for a small crowd would spend much of its time in
/// following pointers to the plan and its function, so this is kept at hand.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub slots: usize,
    /// Words in the scratch columns.
    pub scratch: usize,
    pub outputs: usize,
    pub boxed_outputs: bool,
}

impl VectorInterpreter {
    pub fn new(plan: Plan, width: Width) -> Self {
        let Function { slots, width: outputs, boxed_outputs, .. } = *plan.function;
        let (slots, scratch, outputs) = (slots as usize, plan.columns as usize * TILE, outputs as usize);
        Self { plan: Arc::new(plan), width, extent: Extent { slots, scratch, outputs, boxed_outputs } }
    }

    /// Sets up a pass over the machine's tile, and gives it to `run` with the window to start from.
    #[inline(always)]
    pub fn with_pass<T>(
        &self,
        machine: &mut Machine<'_>,
        out: &mut [f32],
        run: impl FnOnce(&mut Pass<'_, '_>, Range<usize>) -> T,
    ) -> T {
        let (plan, window) = (&*self.plan, 0..machine.table.active_end().next_multiple_of(GROUP));
        assert!(!window.is_empty() && window.end <= machine.table.stride().min(TILE));
        machine.table.reserve(self.extent.slots);

        // Rows are nearly always as long as the outputs, and finding that takes no division.
        let Extent { scratch, outputs, .. } = self.extent;
        let entities = machine.table.len();
        let row = if out.len() == outputs * entities { outputs } else { out.len() / entities };
        assert!(row >= outputs);
        let (words, slack) = (scratch + outputs, ALIGNMENT / size_of::<Word>());
        with_spare(words + slack, |memory| {
            let start = memory.as_ptr().align_offset(ALIGNMENT).min(slack);
            let scratch = &mut memory[start..start + words];
            run(&mut Pass { plan, width: self.width, machine, scratch, out, row }, window)
        })
    }
}

impl Kernel for VectorInterpreter {
    fn run(&self, machine: &mut Machine<'_>, _: Range<usize>, out: &mut [f32]) -> Result<(), Bailed> {
        self.with_pass(machine, out, |pass, window| pass.run(0..pass.plan.steps.len(), window))
    }

    fn boxed_outputs(&self) -> bool {
        self.extent.boxed_outputs
    }
}

/// The windows to go back to, each with the step that does so. A scope that leaves the window as it is
/// has none, so there are fewer than a tile has groups, however deep scopes go.
#[derive(Default)]
struct OuterWindows(SmallVec<(u32, Range<u8>), 32>);

impl OuterWindows {
    #[inline]
    fn narrow(&mut self, window: &mut Range<usize>, narrower: Range<usize>, leave: u32) {
        if narrower != *window && self.0.last().is_none_or(|outer| outer.0 != leave) {
            self.0.push((leave, window.start as u8..window.end as u8));
        }
        *window = narrower;
    }

    #[inline]
    fn restore(&mut self, window: &mut Range<usize>, leave: u32) {
        if let Some((_, outer)) = self.0.last().filter(|outer| outer.0 == leave) {
            *window = outer.start.into()..outer.end.into();
            self.0.pop();
        }
    }
}

/// One run of a plan on one tile. The table has every slot that the plan names.
pub(crate) struct Pass<'a, 'm> {
    plan: &'a Plan,
    width: Width,
    pub machine: &'a mut Machine<'m>,
    /// [`TILE`] words for each of the plan's columns, and then a row that machine code can discard outputs in.
    pub scratch: &'a mut [Word],
    /// A row for each entity.
    pub out: &'a mut [f32],
    /// The length of one, which has room for the plan's outputs.
    pub row: usize,
}

impl Pass<'_, '_> {
    /// Runs `steps`, which leave every scope that they enter, on a window of whole groups or one lane.
    pub fn run(&mut self, steps: Range<usize>, mut window: Range<usize>) -> Result<(), Bailed> {
        let (plan, width, mut at) = (self.plan, self.width, steps.start);
        let mut outer = OuterWindows::default();
        while let Some(step) = plan.steps[..steps.end].get(at) {
            match step.action {
                Action::Compute(_) | Action::ExpectNumber | Action::Bail => {
                    at += width.compute(&plan.steps[at..steps.end], &self.columns(&window))?;
                    continue;
                }
                Action::Output { .. } => {
                    let rows = Rows { out: self.out, width: self.row, lanes: window.clone() };
                    width.output(step, self.machine.table, self.scratch, rows);
                }
                Action::Call { site, .. } => self.call(step, site.index(), &window),
                Action::Enter { leave } => match self.columns(&window).span(step.args[0]) {
                    Some(narrower) => outer.narrow(&mut window, narrower, leave),
                    None => at = leave as usize,
                },
                Action::Repeat { enter } => {
                    if let Some(narrower) = self.columns(&window).span(step.args[0]) {
                        outer.narrow(&mut window, narrower, at as u32 + 1);
                        at = enter as usize;
                    }
                }
                Action::Leave => outer.restore(&mut window, at as u32),
                Action::InTurn { leave } => {
                    // Lanes that are not active take their turn too, which gives them their empty masks.
                    for lane in window.clone() {
                        self.run(at + 1..leave as usize, lane..lane + 1)?;
                    }
                    at = leave as usize;
                }
            }
            at += 1;
        }
        Ok(())
    }

    #[inline]
    fn columns(&mut self, window: &Range<usize>) -> Columns<'_> {
        Columns {
            stride: self.machine.table.stride(),
            slots: Cell::from_mut(self.machine.table.words()).as_slice_of_cells(),
            scratch: Cell::from_mut(self.scratch).as_slice_of_cells(),
            tables: &self.plan.function.tables,
            window: window.clone(),
        }
    }

    fn call(&mut self, step: &Step, site: usize, window: &Range<usize>) {
        let (plan, width) = (self.plan, self.width);
        let (routine, arguments) = (&plan.function.sites[site].routine, plan.arguments(step));
        let mut lanes = width.prepare_call(step, &self.columns(window));
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
            let Pass { machine, scratch, .. } = self;
            let result = machine.run(routine, lane, arguments, |table, column| match column {
                Column::Constant(word) => word,
                Column::Slot(slot) => table.word(slot, lane),
                Column::Scratch(index) => scratch[index as usize * TILE + lane],
            });
            if let Column::Scratch(index) = step.to {
                scratch[index as usize * TILE + lane] = result;
            }
        }
    }
}
