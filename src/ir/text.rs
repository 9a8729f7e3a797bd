//! The text form of a function, for people and for tests.

use std::fmt::{self, Write};

use super::*;
use crate::runtime::{Layout, Routine, SlotId};

pub(super) struct Text<'a> {
    pub function: &'a Function,
    /// Gives slots and symbols their names.
    pub layout: Option<&'a Layout>,
}

impl Function {
    pub fn display<'a>(&'a self, layout: &'a Layout) -> impl fmt::Display {
        Text { function: self, layout: Some(layout) }
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Text { function: self, layout: None }.fmt(f)
    }
}

/// `LessOrEqual(..)` as `less_or_equal`.
pub(super) fn mnemonic(variant: impl fmt::Debug) -> String {
    let mut name = String::new();
    for c in format!("{variant:?}").chars().take_while(char::is_ascii_alphanumeric) {
        if c.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(c.to_ascii_lowercase());
    }
    name
}

impl Text<'_> {
    pub fn slot(&self, slot: SlotId) -> String {
        self.layout.map_or_else(
            || format!("slot{}", slot.0),
            |layout| layout.name(slot).as_str().replace(char::is_control, "?"),
        )
    }

    pub fn operand(&self, operand: Operand) -> String {
        match operand.as_constant() {
            None => format!("v{}", operand.value.0),
            Some(word) => self
                .layout
                .and_then(|layout| layout.symbol_value(word))
                .map_or_else(|| format!("{word:?}"), ToString::to_string),
        }
    }

    fn list(&self, operands: impl IntoIterator<Item = Operand>) -> String {
        operands.into_iter().map(|operand| self.operand(operand)).collect::<Vec<_>>().join(", ")
    }

    pub fn routine(&self, routine: &Routine) -> String {
        let joined =
            |names: &[crate::Text], by| names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(by);
        let detail = match routine {
            Routine::Member(slot)
            | Routine::Open(slot)
            | Routine::Snapshot(slot)
            | Routine::ArrowGet(slot) => self.slot(*slot),
            Routine::ArrowSet(slot, path) => format!("{} {}", self.slot(*slot), joined(path, ".")),
            Routine::GetMember(path) | Routine::SetMember(path) => joined(path, "."),
            Routine::ReportUnset(names) => joined(names, ", "),
            Routine::Query { callback, .. } => callback.0.to_string(),
            Routine::Raise(signal) | Routine::Note(signal) => signal.0.to_string(),
            _ => return mnemonic(routine),
        };
        format!("{}[{}]", mnemonic(routine), detail.trim_end())
    }

    fn instruction(&self, inst: &Inst) -> String {
        let [first, second, _] = inst.args.map(|arg| self.operand(arg));
        match inst.op {
            Op::Jump(target) => return format!("jump b{}({first})", target.0),
            Op::BranchIf(target) | Op::BranchUnless(target) => {
                return format!("{} {first}, b{}({second})", mnemonic(inst.op), target.0);
            }
            Op::Call(site) => {
                let site = &self.function.sites[site.index()];
                let mut text =
                    format!("call {}({})", self.routine(&site.routine), self.list(site.args.iter().copied()));
                if inst.args[0] != Operand::ONE {
                    let _ = write!(text, " if {first} else {second}");
                }
                return text;
            }
            Op::Store(SlotId::BUDGET) => return format!("budget {}", inst.args[0].constant.0),
            _ => {}
        }
        let operands = self.list(inst.args[..inst.op.signature().0.len()].iter().copied());
        Self::operation(inst.op, self.detail(inst.op), operands)
    }

    /// What an operation names, besides its operands.
    pub fn detail(&self, op: Op) -> Option<String> {
        match op {
            Op::Has(tag) => Some(mnemonic(tag)),
            Op::Load(slot) | Op::LoadNumber(slot) | Op::Store(slot) => Some(self.slot(slot)),
            Op::LoadLocal(local) | Op::StoreLocal(local) => Some(format!("l{}", local.0)),
            Op::Lookup(table) => Some(format!("t{}", table.0)),
            Op::Output(number) | Op::Spend(number) | Op::Debit(number) => Some(number.to_string()),
            _ => None,
        }
    }

    pub fn operation(op: Op, detail: Option<String>, operands: String) -> String {
        let name = if let Op::Library(function) = op { mnemonic(function) } else { mnemonic(op) };
        let rest: Vec<_> = detail.into_iter().chain([operands]).filter(|part| !part.is_empty()).collect();
        format!("{name} {}", rest.join(", "))
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, table) in self.function.tables.iter().enumerate() {
            writeln!(f, "t{index} = [{}]", self.list(table.iter().map(|&word| Operand::word(word))))?;
        }
        for (at, inst) in self.function.insts.iter().enumerate() {
            match inst.op {
                Op::Label if at == 0 => writeln!(f, "b0:")?,
                Op::Label => writeln!(f, "b{at}(v{at}: {}):", mnemonic(inst.ty))?,
                _ if inst.ty == Type::Void => writeln!(f, "    {}", self.instruction(inst))?,
                _ => writeln!(f, "    v{at}: {} = {}", mnemonic(inst.ty), self.instruction(inst))?,
            }
        }
        Ok(())
    }
}
