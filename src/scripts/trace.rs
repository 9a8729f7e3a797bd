//! What a traced type tells of its frames.
//!
//! A traced function has a *probe* wherever it decides something. Passing one leaves a note with the entity, and
//! [`Probes::events`] puts the notes together.

use std::sync::Arc;

use super::{ScriptContext, Scripts};
use crate::ir::{Term, Type, Want};
use crate::pack::defs::{Molang, Script};
use crate::pack::{Problem, ProblemCode, problem::Quoted};
use crate::runtime::{Note, Routine, Signal, Value};
use crate::syntax::{Diagnostic, Kind, Span, Tree};

/// Something that a frame decided, from [`Crowd::take_trace`](crate::pack::Crowd::take_trace).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TraceEvent {
    /// The same in every frame, for one place in the entity's definitions.
    pub key: TraceKey,
    /// What was decided.
    pub kind: TraceKind,
    /// The condition or weight that decided it, unless that is a plain number.
    pub expression: Option<Arc<str>>,
    /// The variables and queries that the expression read, as it spells them. An unset one has no value. One with a loop lists none.
    pub reads: Vec<(Arc<str>, Option<Value>)>,
}

/// Tells the [`TraceEvent`]s of one place from those of others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TraceKey(u32);

/// What a [`TraceEvent`] is about.
#[derive(Clone, Debug)]
pub enum TraceKind {
    /// An entry of the `animate` list or of a state came up.
    Entry {
        /// The identifier of its animation or controller.
        id: Arc<str>,
        /// With those of the controllers around it, of a blend, and its own `blend_weight`.
        weight: f32,
        /// What came of it.
        status: EntryStatus,
    },
    /// A controller tried a transition.
    Transition {
        /// Its identifier.
        controller: Arc<str>,
        /// The current state.
        from: Arc<str>,
        /// The transition's target.
        to: Arc<str>,
        /// Whether the condition held.
        is_taken: bool,
    },
    /// A script read a name that has no value, which ended it. The problem has the name and the place.
    CutShort(Problem),
}

/// Whether an entry plays, or why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryStatus {
    /// It plays.
    Playing,
    /// It plays, and resets its bones first, as `override_previous_animation` asks.
    Overriding,
    /// It plays, but the model has none of its bones.
    NoBones,
    /// Its weight is 0 or less.
    NoWeight,
    /// Its `start_delay` is not over.
    Delayed,
    /// It has played once, and neither loops nor holds its last frame.
    Finished,
}

pub(crate) enum Probe {
    /// A read by the expression of the next probe.
    Read(Arc<str>),
    /// It is given the weight of an entry, or whether a transition is taken.
    Event(TraceKind, Option<Arc<str>>),
    /// It is given the last entry's weight after this `blend_weight`.
    BlendWeight(Option<Arc<str>>),
    /// The last entry turns out to have this status.
    Status(EntryStatus),
    /// The entry just noted is left out, as its state has no share of a blend yet.
    Withdraw,
}

/// The text of a field, for a probe.
pub(crate) fn text_of(molang: &Molang) -> Option<Arc<str>> {
    if let Molang::Source(script) = molang { Some(script.text.clone()) } else { None }
}

/// The probes of a type, by signal. Played animations add theirs.
#[derive(Default)]
pub(crate) struct Probes(boxcar::Vec<Probe>);

impl Probes {
    pub fn events(&self, notes: Vec<Note>) -> Vec<TraceEvent> {
        let (mut events, mut reads) = (Vec::<TraceEvent>::new(), Vec::new());
        let mut last_entry = usize::MAX;
        for (signal, value) in notes {
            let number = value.as_ref().map_or(0.0, Value::to_f32);
            match (&self.0[signal.0 as usize], events.get_mut(last_entry)) {
                (Probe::Read(name), _) => reads.push((name.clone(), value)),
                (Probe::Event(kind, expression), _) => {
                    let (key, mut kind, expression) = (TraceKey(signal.0), kind.clone(), expression.clone());
                    match &mut kind {
                        TraceKind::Entry { weight, status, .. } => {
                            last_entry = events.len();
                            weigh(weight, status, number);
                        }
                        TraceKind::Transition { is_taken, .. } => *is_taken = number != 0.0,
                        TraceKind::CutShort(_) => {}
                    }
                    let reads = if expression.is_some() { std::mem::take(&mut reads) } else { Vec::new() };
                    events.push(TraceEvent { key, kind, expression, reads });
                }
                (Probe::BlendWeight(text), Some(entry)) => {
                    let reads = std::mem::take(&mut reads);
                    if let TraceKind::Entry { weight, status, .. } = &mut entry.kind
                        && !weigh(weight, status, number)
                    {
                        (entry.expression, entry.reads) = (text.clone(), reads);
                    }
                }
                (Probe::Status(new), Some(TraceEvent { kind: TraceKind::Entry { status, .. }, .. })) => {
                    *status = *new;
                }
                (Probe::Withdraw, _) => events.truncate(last_entry),
                _ => {}
            }
        }
        events
    }
}

/// Gives an entry its weight, and tells whether that lets it play.
fn weigh(weight: &mut f32, status: &mut EntryStatus, new: f32) -> bool {
    let plays = new >= f32::EPSILON;
    *weight = new;
    *status = if plays { *status } else { EntryStatus::NoWeight };
    plays
}

impl Scripts<'_> {
    /// If the type is traced, adds a probe that notes `value`. `make` gives it, and the condition for passing it.
    pub fn probe<'b>(&self, value: Term<'b>, make: impl FnOnce() -> (Probe, Term<'b>)) {
        let Some(Probes(probes)) = self.probes.filter(|_| self.count_bytes(size_of::<Probe>())) else {
            return;
        };
        let (b, (probe, condition)) = (value.builder(), make());
        let note = Routine::Note(Signal(probes.push(probe) as u32));
        b.call_if(condition, note, &[value], b.number(0.0), Type::Number);
    }

    /// Appends a script, with probes at its unset reads and, if it decides something, at its other reads.
    pub(super) fn lower_observed<'b>(
        &self,
        script: &Script,
        tree: &Tree<'_>,
        context: &ScriptContext<'_, 'b>,
        want: Want,
    ) -> Result<Term<'b>, Diagnostic> {
        let always = context.b.number(1.0);
        let text = |span: Span| {
            self.count_bytes(span.range().len() + script.context.len());
            &script.text[span.range()]
        };
        let on_read = |span, value| self.probe(value, || (Probe::Read(text(span).into()), always));
        let on_unset = |span: Span, ends| {
            self.probe(always, || {
                let message =
                    format!("{}: cut short, as {} has no value", script.context, Quoted(text(span)));
                let problem =
                    Problem::warning(ProblemCode::UnsetVariable, script.locate(span.range()), message);
                (Probe::Event(TraceKind::CutShort(problem), None), ends)
            });
        };
        // The reads of a loop would crowd out the events.
        let has_loop =
            || tree.nodes.iter().any(|node| matches!(node.kind, Kind::Loop { .. } | Kind::ForEach { .. }));
        let notes_reads = context.notes_reads && !has_loop();
        self.lower_tree(tree, context, want, [notes_reads.then_some(&on_read), Some(&on_unset)])
    }
}
