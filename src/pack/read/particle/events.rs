//! Reads an effect's `events`, and the lists of those that its components fire.

use super::{Reader, action, word};
use crate::pack::{
    defs::{Name, Table, particle::*},
    json::{Json, JsonExt},
};

/// A collision that is slower than this fires nothing.
const LEAST_SPEED: f32 = 2.0;

const CHILD_KINDS: [(&str, ChildKind); 4] = [
    ("emitter", ChildKind::Emitter),
    ("emitter_bound", ChildKind::EmitterBound),
    ("particle", ChildKind::Particle),
    ("particle_with_velocity", ChildKind::ParticleWithVelocity),
];

pub(super) fn named(r: &mut Reader<'_>, json: &Json<'_>) -> Table<Event> {
    let mut table = Table::default();
    for (name, event) in r.named("event", json, |r, name, json| Some((name, event(r, json)?))) {
        r.define(&mut table, &name.text, &name, event);
    }
    table
}

/// It recurses no deeper than JSON may nest.
fn event(r: &mut Reader<'_>, json: &Json<'_>) -> Option<Event> {
    r.no_misspelt_fields(json, "sequence randomize expression sound_effect particle_effect log weight");
    r.object(json)?;
    let weighted = |r: &mut Reader<'_>, json: &Json<'_>| {
        Some((r.optional(json, "weight", Reader::number).unwrap_or(1.0).max(0.0), event(r, json)?))
    };
    Some(Event {
        sequence: r.collection(json, "sequence", |r, json| r.list(json, event)),
        randomize: r.collection(json, "randomize", |r, json| r.list(json, weighted)),
        expression: r.optional(json, "expression", action),
        sound: r.optional(json, "sound_effect", |r, json| {
            r.required(json, "event_name").and_then(|name| r.name(name))
        }),
        child: r.optional(json, "particle_effect", |r, json| {
            Some(Child {
                effect: r.required(json, "effect").and_then(|effect| r.name(effect))?,
                kind: json
                    .get("type")
                    .map_or(Some(ChildKind::Emitter), |kind| word(r, kind, &CHILD_KINDS))?,
                pre_effect: r.optional(json, "pre_effect_expression", action),
            })
        }),
        log: r.optional(json, "log", Reader::name),
    })
}

fn names(r: &mut Reader<'_>, json: &Json<'_>) -> Vec<Name> {
    r.list(json, Reader::name)
}

pub(super) fn of_lifetime(r: &mut Reader<'_>, json: &Json<'_>) -> LifetimeEvents {
    r.no_misspelt_fields(
        json,
        "creation_event expiration_event timeline travel_distance_events looping_travel_distance_events",
    );
    let [creation, expiration] =
        ["creation_event", "expiration_event"].map(|key| r.collection(json, key, names));
    LifetimeEvents { creation, expiration, timeline: r.collection(json, "timeline", by_key) }
}

/// Reads names by a time or a distance, and sorts them by that.
pub(super) fn by_key(r: &mut Reader<'_>, json: &Json<'_>) -> Triggers {
    let fields = r.object(json).unwrap_or_default().iter();
    let mut triggers: Triggers =
        fields.filter_map(|field| Some((r.numeric_key(field)?, names(r, &field.value)))).collect();
    crate::sort::by(&mut triggers, |a, b| a.0.total_cmp(&b.0));
    triggers
}

pub(super) fn by_interval(r: &mut Reader<'_>, json: &Json<'_>) -> Triggers {
    r.list(json, |r, json| {
        let written = r.required(json, "distance")?;
        let distance = r.number(written)?;
        if distance <= 0.0 {
            return r.expected("a distance above 0", written);
        }
        Some((distance, r.collection(json, "effects", names)))
    })
}

/// The slowest come first.
pub(super) fn by_speed(r: &mut Reader<'_>, json: &Json<'_>) -> Triggers {
    let mut triggers = r.list(json, |r, json| {
        let fired = r.required(json, "event")?;
        Some((r.optional(json, "min_speed", Reader::number).unwrap_or(0.0).max(LEAST_SPEED), names(r, fired)))
    });
    triggers.retain(|trigger| !trigger.1.is_empty());
    crate::sort::by(&mut triggers, |a, b| a.0.total_cmp(&b.0));
    triggers
}
