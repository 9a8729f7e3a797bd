//! `--trace`: what changes from one frame to the next, and why.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use molang_jit::Value;
use molang_jit::pack::{Crowd, EntryStatus, TraceEvent, TraceKey, TraceKind};

use super::player::{Frame, effect_label};
use crate::cases::{EntityNames, quoted, write_number};
use crate::diagnostic::{head, printable};

/// The most characters of a name, an expression or a value that a line of text shows, and the most reads.
const LONGEST_TEXT: usize = 200;
const MOST_READS: usize = 12;

/// One change, in both of its forms.
struct Change {
    event: &'static str,
    text: String,
    /// Its other keys, with their values as JSON.
    fields: Vec<(&'static str, String)>,
}

/// The text leaves out a variable that has changed in this many frames in a row, until it stops.
const LONGEST_STREAK: usize = 3;

/// What one entity was like in the last frame.
#[derive(Default)]
struct Past {
    events: BTreeMap<TraceKey, TraceEvent>,
    /// Each with the number of frames in a row that have changed it.
    variables: BTreeMap<String, (Value, usize)>,
    /// The animations and controllers that have come up in any frame, in lower case.
    met: HashSet<String>,
}

pub struct Trace {
    is_json: bool,
    /// By crowd.
    pasts: Vec<Past>,
}

impl Trace {
    pub fn new(is_json: bool) -> Self {
        Self { is_json, pasts: Vec::new() }
    }

    /// With `lists_unused`, it also names the animations that no frame so far has come to.
    pub fn write(&mut self, out: &mut impl Write, frame: &Frame<'_>, lists_unused: bool) -> io::Result<()> {
        self.pasts.resize_with(frame.traces.len(), Past::default);
        let mut has_heading = false;
        for (at, (crowd, events)) in frame.crowds().zip(frame.traces).enumerate() {
            let (past, id) = (&mut self.pasts[at], crowd.entity_type().id());
            let changes = [past.variables(crowd, self.is_json), past.events(events), effects(crowd)];
            let unused = lists_unused.then(|| past.unused(crowd)).flatten();
            for Change { event, text, fields } in changes.into_iter().flatten().chain(unused) {
                if self.is_json {
                    let (time, id) = (write_number(frame.time), quoted(id));
                    write!(
                        out,
                        r#"{{"frame":{},"time":{time},"entity":{id},"event":"{event}""#,
                        frame.number
                    )?;
                    fields.iter().try_for_each(|(key, value)| write!(out, r#","{key}":{value}"#))?;
                    writeln!(out, "}}")?;
                    continue;
                }
                if !std::mem::replace(&mut has_heading, true) {
                    writeln!(out, "frame {}, time {} s", frame.number, frame.time)?;
                }
                let owner = if at == 0 { String::new() } else { format!("[{}] ", short(id)) };
                writeln!(out, "  {event:7}{}", printable(&(owner + &text)))?;
            }
        }
        Ok(())
    }
}

impl Past {
    fn variables(&mut self, crowd: &Crowd, shows_all: bool) -> Vec<Change> {
        let (state, mut changes) = (crowd.states().state(0), Vec::new());
        for (name, value) in state.variables() {
            let known = self.variables.remove(name.as_str());
            let (old, streak) =
                known.map_or_else(|| (crowd.entity_type().default_of(name), 0), |it| (Some(it.0), it.1));
            // Texts are compared, so that NaN equals itself.
            let has_changed = old.as_ref() != Some(&value) && json(old.as_ref()) != json(Some(&value));
            let remark = match (has_changed, streak + 1) {
                _ if shows_all => has_changed.then_some(""),
                (true, ..LONGEST_STREAK) => Some(""),
                (true, LONGEST_STREAK) => Some(", and so on for as long as it changes in every frame"),
                (false, _) if streak >= LONGEST_STREAK => Some(", where it stays"),
                _ => None,
            };
            changes.extend(remark.map(|remark| Change {
                event: "set",
                text: binding(name.as_str(), Some(&value)) + remark,
                fields: vec![("name", quoted(name.as_str())), ("value", json(Some(&value)))],
            }));
            self.variables.insert(name.to_string(), (value, if has_changed { streak + 1 } else { 0 }));
        }
        changes.sort_by(|a, b| a.text.cmp(&b.text));
        changes
    }

    fn events(&mut self, events: &[TraceEvent]) -> Vec<Change> {
        let (mut now, mut changes) = (BTreeMap::new(), Vec::new());
        for event in events {
            if now.insert(event.key, event.clone()).is_none() {
                let before = self.events.remove(&event.key);
                if let (TraceKind::Entry { id, .. }, None) = (&event.kind, &before) {
                    self.met.insert(id.to_lowercase());
                }
                changes.extend(change(event, before));
            }
        }
        for event in std::mem::replace(&mut self.events, now).into_values() {
            if let TraceKind::Entry { id, weight, status } = event.kind
                && plays(status)
            {
                changes.push(entry(
                    "end",
                    &id,
                    weight,
                    "left",
                    "its state was left, or what played it has stopped",
                ));
            }
        }
        changes
    }

    fn unused(&self, crowd: &Crowd) -> Option<Change> {
        let unused =
            crowd.entity_type().animations().filter(|(_, id)| !self.met.contains(&id.to_lowercase()));
        let (shown, names): (Vec<_>, Vec<_>) = unused.map(|(name, _)| (short(name), quoted(name))).unzip();
        let text = format!(
            "{}: not defined, or listed neither in `animate` nor in a state that played",
            shown.join(", ")
        );
        let fields = vec![("names", format!("[{}]", names.join(",")))];
        (!names.is_empty()).then_some(Change { event: "unused", text, fields })
    }
}

fn plays(status: EntryStatus) -> bool {
    matches!(status, EntryStatus::Playing | EntryStatus::Overriding | EntryStatus::NoBones)
}

/// What is new in an event, given that of the same place in the last frame.
fn change(event: &TraceEvent, before: Option<TraceEvent>) -> Option<Change> {
    // An expression that reads other names than it did fails for another reason.
    let is_same_cause = before
        .as_ref()
        .is_some_and(|it| it.reads.iter().map(|read| &read.0).eq(event.reads.iter().map(|read| &read.0)));
    let mut change = match (&event.kind, before.map(|it| it.kind)) {
        (&TraceKind::Entry { ref id, weight, status }, before) => {
            let before = before.and_then(|kind| match kind {
                TraceKind::Entry { weight, status, .. } => Some((weight, status)),
                _ => None,
            });
            let (event, weight) = match before {
                Some((_, old)) if old == status && (plays(old) || is_same_cause) => return None,
                Some((last, old)) if plays(old) => ("end", last),
                _ => (if plays(status) { "start" } else { "skip" }, weight),
            };
            let (reason, words) = match status {
                EntryStatus::Playing => ("weight", ""),
                EntryStatus::Overriding => {
                    ("overriding", "it overrides what earlier animations did to its bones")
                }
                EntryStatus::NoBones => ("no-bones", "the model has none of its bones"),
                EntryStatus::NoWeight => ("no-weight", "its weight is 0"),
                EntryStatus::Delayed => ("delayed", "its start_delay is not over"),
                EntryStatus::Finished => ("finished", "it is past its end, and does not loop"),
            };
            entry(event, id, weight, reason, words)
        }
        (TraceKind::Transition { controller, from, to, is_taken }, _) if *is_taken || !is_same_cause => {
            let (event, arrow) = if *is_taken { ("enter", "->") } else { ("wait", "does not go to") };
            let text = format!("{}: {} {arrow} {}", short(controller), short(from), short(to));
            let fields = [("controller", controller), ("from", from), ("to", to)];
            Change { event, text, fields: fields.map(|(key, value)| (key, quoted(value))).into() }
        }
        (TraceKind::CutShort(problem), None) => {
            let (path, line, column) = (problem.path(), problem.line()?, problem.column()?);
            let text = format!("{} ({path}:{line}:{column})", problem.message());
            let (message, file) = (("message", quoted(problem.message())), ("file", quoted(&path)));
            let fields = vec![message, file, ("line", line.to_string()), ("column", column.to_string())];
            Change { event: "unset", text, fields }
        }
        _ => return None,
    };
    if let Some(expression) = &event.expression {
        // A name that is read twice is listed once, with its first value.
        let mut seen = HashSet::new();
        let reads = Vec::from_iter(event.reads.iter().filter(|read| seen.insert(&read.0)));
        let shown = Vec::from_iter(reads.iter().take(MOST_READS).map(|it| binding(&it.0, it.1.as_ref())));
        let label = if matches!(event.kind, TraceKind::Entry { .. }) { "weight" } else { "condition" };
        change.text += &format!("; {label} `{}`", short(expression.trim()));
        if !shown.is_empty() {
            let more = if reads.len() > shown.len() { ", …" } else { "" };
            change.text += &format!(" with {}{more}", shown.join(", "));
        }
        let reads =
            Vec::from_iter(reads.iter().map(|it| format!("{}:{}", quoted(&it.0), json(it.1.as_ref()))));
        change
            .fields
            .extend([("expression", quoted(expression)), ("reads", format!("{{{}}}", reads.join(",")))]);
    }
    Some(change)
}

fn entry(event: &'static str, id: &str, weight: f32, reason: &str, words: &str) -> Change {
    let at = match event {
        "start" => format!(" at weight {weight}"),
        "end" => format!(" from weight {weight}"),
        _ => String::new(),
    };
    let text = format!("{}{at}{}{words}", short(id), if words.is_empty() { "" } else { ": " });
    let fields = vec![("id", quoted(id)), ("weight", write_number(weight)), ("reason", quoted(reason))];
    Change { event, text, fields }
}

fn effects(crowd: &Crowd) -> Vec<Change> {
    Vec::from_iter(crowd.effects().map(|(_, effect)| {
        let (kind, id) = (effect_label(effect.kind), effect.id.as_ref().unwrap_or(&effect.name));
        let fields = vec![("kind", quoted(kind)), ("id", quoted(id))];
        Change { event: "effect", text: format!("{kind} {}", short(id)), fields }
    }))
}

fn short(text: &str) -> String {
    head(text, LONGEST_TEXT)
}

/// A name with its value, for people to read.
pub fn binding(name: &str, value: Option<&Value>) -> String {
    match value {
        Some(value) => format!("{} = {}", short(name), short(&value.to_string())),
        None => format!("{} unset", short(name)),
    }
}

pub fn json(value: Option<&Value>) -> String {
    value.map_or("null".to_owned(), |value| EntityNames::default().write(value))
}
