//! The text form of a plan, for people and for tests.

use std::fmt;

use super::{Action, Column, Plan};
use crate::ir::text::{Text, mnemonic};
use crate::runtime::Layout;

struct PlanText<'a> {
    plan: &'a Plan,
    names: Text<'a>,
}

impl Plan {
    pub fn display<'a>(&'a self, layout: &'a Layout) -> impl fmt::Display {
        PlanText { plan: self, names: Text { function: &self.function, layout: Some(layout) } }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        PlanText { plan: self, names: Text { function: &self.function, layout: None } }.fmt(f)
    }
}

impl PlanText<'_> {
    fn list(&self, columns: &[Column]) -> String {
        let name = |column: &Column| match *column {
            Column::Constant(word) => self.names.operand(crate::ir::Operand::word(word)),
            Column::Slot(slot) => self.names.slot(slot),
            Column::Scratch(index) => format!("c{index}"),
        };
        columns.iter().map(name).collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for PlanText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut depth = 0;
        for step in &self.plan.steps {
            let operands = |count: usize| self.list(&step.args[..count]);
            let text = match step.action {
                Action::Compute(op) => {
                    Text::operation(op, self.names.detail(op), operands(op.signature().0.len()))
                }
                Action::Call { site, .. } => {
                    let routine = self.names.routine(&self.plan.function.sites[site.index()].routine);
                    let (arguments, default) =
                        (self.list(self.plan.arguments(step)), self.list(&step.args[2..3]));
                    format!("call {routine}({arguments}) if {} else {default}", operands(2))
                }
                Action::Output { first, count } => format!("output {first}, {}", operands(count.into())),
                Action::Bail => format!("bail {}", operands(2)),
                Action::InTurn { .. } | Action::Leave => mnemonic(step.action),
                action => format!("{} {}", mnemonic(action), operands(1)),
            };
            depth -= usize::from(step.action == Action::Leave);
            let result = if step.to == Column::ZERO { String::new() } else { self.list(&[step.to]) + " = " };
            writeln!(f, "{}{result}{text}", "    ".repeat(depth.min(16)))?;
            depth += usize::from(matches!(step.action, Action::Enter { .. } | Action::InTurn { .. }));
        }
        Ok(())
    }
}
