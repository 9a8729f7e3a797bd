//! What an evaluation has to tell its host, besides its value.

use std::fmt;

use super::{Signal, Text, Value};
use crate::syntax::Excerpt;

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
            Report::Unset(name) => write!(f, "`{}` was read while it had no value", Excerpt(name)),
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

/// What a traced function passed, and the value that it had there, unless that was unset.
pub(crate) type Note = (Signal, Option<Value>);

/// One entity's reports and notes. A host that never collects them loses the later ones, not memory.
/// Few entities have any, so they lie apart.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reports(Option<Box<Waiting>>);

#[derive(Clone, Debug, Default)]
struct Waiting {
    reports: Vec<Report>,
    notes: Vec<Note>,
}

impl Reports {
    /// Logs stop at half of this, so that they cannot crowd out faults.
    const MOST: usize = 128;

    /// Unset reads stop here, which leaves room for a report of each limit.
    const MOST_UNSET: usize = Self::MOST - 8;

    const MOST_NOTES: usize = 100_000;

    /// Keeps every log, and each distinct fault once. Unset reads go to [`Reports::add_unset`].
    pub fn add(&mut self, report: Report) {
        let reports = &mut self.0.get_or_insert_default().reports;
        let wanted = match report {
            Report::Log(_) => reports.len() < Self::MOST / 2,
            _ => reports.len() < Self::MOST && !reports.contains(&report),
        };
        reports.extend(wanted.then_some(report));
    }

    /// It does not touch the name's shared count when that is there already.
    pub fn add_unset(&mut self, name: &Text) {
        let reports = &mut self.0.get_or_insert_default().reports;
        let is_known = |report: &Report| matches!(report, Report::Unset(known) if known == name);
        if reports.len() < Self::MOST_UNSET && !reports.iter().any(is_known) {
            reports.push(Report::Unset(name.clone()));
        }
    }

    pub fn note(&mut self, note: Note) {
        let notes = &mut self.0.get_or_insert_default().notes;
        notes.extend((notes.len() < Self::MOST_NOTES).then_some(note));
    }

    /// The values that were logged.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        let reports = self.0.iter().flat_map(|waiting| &waiting.reports);
        reports.filter_map(|report| if let Report::Log(value) = report { Some(value) } else { None })
    }

    pub fn is_empty(&self) -> bool {
        self.0.as_ref().is_none_or(|waiting| waiting.reports.is_empty())
    }

    pub fn drain(&mut self) -> impl Iterator<Item = Report> {
        self.0.as_mut().map(|waiting| waiting.reports.drain(..)).into_iter().flatten()
    }

    #[cfg(feature = "pack")]
    pub fn take_notes(&mut self) -> Vec<Note> {
        self.0.as_mut().map_or_default(|waiting| std::mem::take(&mut waiting.notes))
    }
}
