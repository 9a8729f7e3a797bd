//! `--trace`: what changes from one frame to the next, and why.

use std::collections::BTreeMap;
use std::io::{self, Write};

use molang_jit::pack::{Crowd, EntryStatus, TraceEvent, TraceKey, TraceKind};
use molang_jit::{Name, Value};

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

/// What one entity was like in the last frame.
#[derive(Default)]
struct Past {
    events: BTreeMap<TraceKey, TraceKind>,
    variables: BTreeMap<String, Value>,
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

    pub fn write(&mut self, out: &mut impl Write, frame: &Frame<'_>) -> io::Result<()> {
        self.pasts.resize_with(frame.traces.len(), Past::default);
        let mut has_heading = false;
        for (at, (crowd, events)) in frame.crowds().zip(frame.traces).enumerate() {
            let (past, id) = (&mut self.pasts[at], crowd.entity_type().id());
            let changes = [past.variables(crowd), past.events(events), effects(crowd)];
            for Change { event, text, fields } in changes.into_iter().flatten() {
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
    fn variables(&mut self, crowd: &Crowd) -> Vec<Change> {
        let state = crowd.states().state(0);
        let now = BTreeMap::from_iter(state.variables().map(|(name, value)| (name.to_string(), value)));
        if self.variables.is_empty() {
            let default = |(name, _)| Some((Name::to_string(&name), crowd.entity_type().default_of(name)?));
            self.variables = state.variables().filter_map(default).collect();
        }
        // Texts are compared, so that NaN equals itself.
        let changed = now.iter().filter(|&(name, value)| {
            self.variables.get(name).is_none_or(|old| old != value && json(Some(old)) != json(Some(value)))
        });
        let changes = Vec::from_iter(changed.map(|(name, value)| Change {
            event: "set",
            text: binding(name, Some(value)),
            fields: vec![("name", quoted(name)), ("value", json(Some(value)))],
        }));
        self.variables = now;
        changes
    }

    fn events(&mut self, events: &[TraceEvent]) -> Vec<Change> {
        let (mut now, mut changes) = (BTreeMap::new(), Vec::new());
        for event in events {
            if now.insert(event.key, event.kind.clone()).is_none() {
                changes.extend(change(event, self.events.remove(&event.key)));
            }
        }
        for kind in std::mem::replace(&mut self.events, now).into_values() {
            if let TraceKind::Entry { id, weight, status } = kind
                && plays(status)
            {
                changes.push(entry("end", &id, weight, "left", "its state or controller no longer plays"));
            }
        }
        changes
    }
}

fn plays(status: EntryStatus) -> bool {
    matches!(status, EntryStatus::Playing | EntryStatus::NoBones)
}

/// What is new in an event, given that of the same place in the last frame.
fn change(event: &TraceEvent, before: Option<TraceKind>) -> Option<Change> {
    let mut change = match (&event.kind, before) {
        (&TraceKind::Entry { ref id, weight, status }, before) => {
            let before = before.and_then(|kind| match kind {
                TraceKind::Entry { weight, status, .. } => Some((weight, status)),
                _ => None,
            });
            let (event, weight) = match before {
                Some((_, old)) if old == status => return None,
                Some((last, old)) if plays(old) => ("end", last),
                _ => (if plays(status) { "start" } else { "skip" }, weight),
            };
            let (reason, words) = match status {
                EntryStatus::Playing => ("weight", ""),
                EntryStatus::NoBones => ("no-bones", "the model has none of its bones"),
                EntryStatus::NoWeight => ("no-weight", "it has no weight"),
                EntryStatus::Delayed => ("delayed", "its start_delay is not over"),
                EntryStatus::Finished => ("finished", "it is past its end, and does not loop"),
            };
            entry(event, id, weight, reason, words)
        }
        (TraceKind::Transition { controller, from, to, is_taken }, before)
            if *is_taken || before.is_none() =>
        {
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
        let mut seen = std::collections::HashSet::new();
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
