//! What an evaluation has to tell its host, besides its value.

use std::fmt;

use super::{Text, Value};
use crate::syntax::Printable;

/// Something that happened while an expression ran.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Report {
    /// This name was read while it had no value, which ended the evaluation or a query's argument.
    Unset(Text),
    /// The evaluation used up [`Limits::work`](crate::Limits::work), or the frame
    /// [`Limits::frame_work`](crate::Limits::frame_work), and ended.
    BudgetSpent,
    /// A struct grew past [`Limits::struct_members`](crate::Limits::struct_members) or
    /// [`Limits::struct_depth`](crate::Limits::struct_depth), which ended the evaluation.
    StructTooLarge,
    /// The entity's structs and lists would have passed
    /// [`Limits::entity_bytes`](crate::Limits::entity_bytes). The evaluation that was making one
    /// ended, or a write to this entity through `->` was dropped.
    MemorySpent,
    /// The frame started [`Limits::frame_effects`](crate::Limits::frame_effects) effects, and the rest
    /// were dropped.
    TooManyEffects,
    /// Callbacks evaluated expressions within expressions more than 16 deep; the last gave 0.
    NestedTooDeep,
    /// `query.log` or `query.debug_output` was given this value.
    Log(Value),
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Report::Unset(name) => write!(f, "`{}` was read while it had no value", Printable(name)),
            Report::BudgetSpent => f.write_str("the budget for loop passes, die rolls and copies was spent"),
            Report::StructTooLarge => f.write_str("a struct grew past the limit on its members or depth"),
            Report::MemorySpent => {
                f.write_str("the entity's structs and lists reached the limit on their memory")
            }
            Report::TooManyEffects => {
                f.write_str("the frame started too many effects, and the rest were dropped")
            }
            Report::NestedTooDeep => f.write_str("callbacks nested too many evaluations"),
            Report::Log(value) => write!(f, "log: {value}"),
        }
    }
}

/// One entity's reports. A host that never collects them loses the later ones, not memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reports(Vec<Report>);

impl Reports {
    /// Logs stop at half of this, so that they cannot crowd out faults.
    const MOST: usize = 128;

    /// Unset reads stop here, which leaves room for a report of each limit.
    const MOST_UNSET: usize = Self::MOST - 8;

    /// Keeps every log, and each distinct fault once.
    pub fn add(&mut self, report: Report) {
        let wanted = match report {
            Report::Log(_) => self.0.len() < Self::MOST / 2,
            Report::Unset(ref name) => return self.add_unset(name),
            _ => self.0.len() < Self::MOST && !self.0.contains(&report),
        };
        if wanted {
            self.0.push(report);
        }
    }

    /// It does not touch the name's shared count when that is there already.
    pub fn add_unset(&mut self, name: &Text) {
        let is_known = |report: &Report| matches!(report, Report::Unset(known) if known == name);
        if self.0.len() < Self::MOST_UNSET && !self.0.iter().any(is_known) {
            self.0.push(Report::Unset(name.clone()));
        }
    }

    /// The values that were logged.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.0.iter().filter_map(|report| if let Report::Log(value) = report { Some(value) } else { None })
    }

    pub fn drain(&mut self) -> std::vec::Drain<'_, Report> {
        self.0.drain(..)
    }
}
