//! Reads animation controllers.

use super::{
    Reader,
    animation::{effects, seconds},
    entity::plays,
    molang::ScriptRules,
    reader::sort_distinct,
};
use crate::Version;
use crate::pack::{
    ProblemCode,
    defs::{
        Name, Role, Table,
        controller::{Controller, Curve, State, StateVariable},
        entity::Conditional,
    },
    json::{Json, JsonExt},
};

/// The formats from which these rules hold.
const KEEPS_CASE_IN_TRANSITIONS: Version = Version::new(1, 17, 30);
const ALWAYS_ENTERS: Version = Version::new(1, 18, 10);

const STATE_FIELDS: &[&str] = &[
    "animations",
    "transitions",
    "blend_transition",
    "blend_via_shortest_path",
    "on_entry",
    "on_exit",
    "variables",
    "particle_effects",
    "sound_effects",
];

pub(super) fn controller(r: &mut Reader<'_>, id: Name, json: &Json<'_>) -> Option<Controller> {
    r.only_fields(json, &["initial_state", "states"])?;
    let listed = r.required(json, "states")?;
    if r.object(listed)?.is_empty() {
        r.error(ProblemCode::MissingField, listed.span(), "there are no states");
    }
    r.least_version = r.format.unwrap_or(Version::OLDEST);
    let listed = r.named("state", listed, state);
    r.least_version = Version::OLDEST;
    let mut states = Table::with_capacity(listed.len());
    for state in listed {
        let name = state.name.clone();
        r.define(&mut states, &name.text, &name, state);
    }
    let initial_state = r.optional(json, "initial_state", Reader::name);
    let always_enters = !r.has_format_below(ALWAYS_ENTERS);
    (states.len() > 0).then_some(Controller { id, initial_state, states, always_enters })
}

fn state(r: &mut Reader<'_>, name: Name, json: &Json<'_>) -> Option<State> {
    r.only_fields(json, STATE_FIELDS)?;
    Some(State {
        name,
        animations: r.collection(json, "animations", plays),
        transitions: r.collection(json, "transitions", |r, json| {
            let rules =
                ScriptRules { role: Role::Value, lowers_case: r.has_format_below(KEEPS_CASE_IN_TRANSITIONS) };
            r.with_rules(rules, |r| r.rules(json, |name, condition| Conditional { name, condition }))
        }),
        on_entry: r.collection(json, "on_entry", Reader::statements),
        on_exit: r.collection(json, "on_exit", Reader::statements),
        blend_transition: r.optional(json, "blend_transition", blend),
        blend_via_shortest_path: r.flag(json, "blend_via_shortest_path"),
        variables: r.collection(json, "variables", |r, json| r.named("variable", json, variable)),
        particle_effects: r.collection(json, "particle_effects", effects),
        sound_effects: r.collection(json, "sound_effects", effects),
    })
}

/// A blend that takes no time gives `None` with no report.
fn blend(r: &mut Reader<'_>, json: &Json<'_>) -> Option<Curve> {
    let mut fade = match json {
        Json::Object(_) => curve(r, json)?,
        _ => Curve { points: vec![(0.0, 1.0), (seconds(r, json)?, 0.0)] },
    };
    if fade.points[0].0 > 0.0 {
        fade.points.insert(0, (0.0, 1.0));
    }
    Some(fade).filter(|fade| fade.points.last().is_some_and(|&(end, _)| end > 0.0))
}

fn variable(r: &mut Reader<'_>, name: Name, json: &Json<'_>) -> Option<StateVariable> {
    r.only_fields(json, &["input", "remap_curve"])?;
    let input = r.required(json, "input").and_then(|input| r.molang(input))?;
    let name = name.into_variable();
    if name.text.contains('.') {
        r.error(ProblemCode::InvalidField, name.location.range, "a state cannot set a member of a struct");
        return None;
    }
    Some(StateVariable { name, input, remap_curve: r.optional(json, "remap_curve", curve) })
}

/// An empty map gives `None` with no report.
fn curve(r: &mut Reader<'_>, json: &Json<'_>) -> Option<Curve> {
    let fields = r.object(json)?;
    let mut points = r.vec(fields.len())?;
    for field in fields {
        points.push((r.numeric_key(field)?, r.number(&field.value)?));
    }
    sort_distinct(&mut points, |&(input, _)| input);
    (!points.is_empty()).then_some(Curve { points })
}
