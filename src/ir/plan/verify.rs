//! Checks all that machine code assumes of a plan.

use super::{Action, Column, Plan};
use crate::ir::Op;
use crate::ir::verify::Verified;
use crate::runtime::SlotId;

impl Plan {
    pub fn verify(&self) -> Result<Verified<'_, Plan>, String> {
        let exists = |column: &Column| match *column {
            Column::Constant(_) => true,
            Column::Slot(slot) => slot.0 < self.function.slots,
            Column::Scratch(index) => index < self.columns,
        };
        let mut open = Vec::new();
        for (at, step) in (0..).zip(&self.steps) {
            let is_sound = match step.action {
                Action::Compute(Op::Lookup(table)) => {
                    self.function.tables.get(table.index()).is_some_and(|table| !table.is_empty())
                        && scratch_or_slot(step.to)
                }
                Action::Compute(op) => op.is_pure() && scratch_or_slot(step.to),
                Action::Call { site, .. } => {
                    site.index() < self.function.sites.len()
                        && step.to != Column::ACTIVE
                        && self.argument_range(step).end <= self.arguments.len()
                }
                Action::ExpectNumber | Action::Bail => self.function.is_speculative,
                Action::Output { first, count } => {
                    first + u32::from(count) <= self.function.width && open.is_empty()
                }
                Action::Enter { leave } | Action::InTurn { leave } => {
                    open.push((at, leave));
                    true
                }
                Action::Repeat { enter } => open.last() == Some(&(enter, at + 1)),
                Action::Leave => open.pop().is_some_and(|(_, leave)| leave == at),
            };
            if !is_sound || !step.args.iter().chain([&step.to]).chain(self.arguments(step)).all(exists) {
                return Err(format!("step {at} names something out of range, or is out of place"));
            }
        }
        if open.is_empty() { Ok(Verified(self)) } else { Err("a scope is never left".into()) }
    }
}

/// Whether a step may write here.
fn scratch_or_slot(column: Column) -> bool {
    !matches!(column, Column::Constant(_) | Column::Slot(SlotId::ACTIVE))
}
