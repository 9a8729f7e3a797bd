//! Reads animations, and the effects that controllers share with them.

use super::{
    Reader,
    channel::{ChannelKind, channel},
};
use crate::pack::{
    defs::{
        Molang, Name, Role,
        animation::{Animation, BoneAnimation, Channel, EffectCue, Looping, Timed},
    },
    json::{FieldExt, Json, JsonExt},
};

const FIELDS: &[&str] = &[
    "loop",
    "animation_length",
    "bones",
    "anim_time_update",
    "blend_weight",
    "start_delay",
    "loop_delay",
    "override_previous_animation",
    "timeline",
    "particle_effects",
    "sound_effects",
];

pub(super) fn animation(r: &mut Reader<'_>, id: Name, json: &Json<'_>) -> Option<Animation> {
    r.only_fields(json, FIELDS)?;
    let is_cobblemon = r.is_java() && crate::pack::source::is_cobblemons(r.file);
    let looping = r.optional(json, "loop", looping).filter(|&it| !is_cobblemon || it == Looping::Repeat);
    let mut animation = Animation {
        id,
        looping: looping.unwrap_or(Looping::Once),
        anim_time_is_age: is_cobblemon,
        length: 0.0,
        anim_time_update: r.optional(json, "anim_time_update", Reader::molang),
        blend_weight: r.optional(json, "blend_weight", Reader::molang),
        start_delay: r.optional(json, "start_delay", Reader::molang),
        loop_delay: r.optional(json, "loop_delay", Reader::molang),
        override_previous_animation: r.flag(json, "override_previous_animation"),
        bones: r.collection(json, "bones", |r, json| r.named("bone", json, bone)),
        timeline: r.collection(json, "timeline", |r, json| events(r, json, timeline_scripts)),
        particle_effects: r.collection(json, "particle_effects", |r, json| events(r, json, effects)),
        sound_effects: r.collection(json, "sound_effects", |r, json| events(r, json, effects)),
        texts: Vec::new(),
        timeline_end: 0.0,
    };
    let stated = r.optional(json, "animation_length", seconds);
    let times = stated.and(json.get("timeline")).into_iter().flat_map(JsonExt::fields);
    animation.timeline_end = times.filter_map(|field| field.key().parse().ok()).fold(0.0, f32::max);
    if r.is_java() {
        let last_key = Some(last_key(&animation)).filter(|&time| time > 0.0 && !is_cobblemon);
        animation.length = stated.or(last_key).unwrap_or(f32::INFINITY);
        animation.texts = animation.timeline.iter().filter_map(text).collect();
    } else {
        let events =
            [last(&animation.timeline), last(&animation.particle_effects), last(&animation.sound_effects)];
        animation.length = stated.unwrap_or_else(|| events.into_iter().fold(last_key(&animation), f32::max));
    }
    Some(animation)
}

/// Reads a duration.
pub(super) fn seconds(r: &mut Reader<'_>, json: &Json<'_>) -> Option<f32> {
    Some(r.number(json)?).filter(|&seconds| seconds >= 0.0).or_else(|| r.expected("0 or more seconds", json))
}

fn last<T>(items: &[Timed<T>]) -> f32 {
    items.last().map_or(0.0, |item| item.time)
}

fn last_key(animation: &Animation) -> f32 {
    let channels = animation.bones.iter().flat_map(|bone| [&bone.position, &bone.rotation, &bone.scale]);
    let keys = channels.filter_map(|channel| match channel {
        Some(Channel::Keyframes(keys)) => Some(last(keys)),
        _ => None,
    });
    keys.fold(0.0, f32::max)
}

/// Reads what a timeline has at one time. In a Java mod it need not be Molang.
fn timeline_scripts(r: &mut Reader<'_>, json: &Json<'_>) -> Vec<Molang> {
    if r.is_java() { r.with_rules(Role::Event, |r| r.list(json, Reader::molang)) } else { r.statements(json) }
}

fn text(entry: &Timed<Molang>) -> Option<Timed<EffectCue>> {
    let Molang::Source(script) = &entry.value else { return None };
    let name = Name { text: script.text.clone(), location: script.location() };
    let cue = EffectCue { name, locator: None, pre_effect_script: None, bind_to_actor: true };
    Some(Timed { time: entry.time, value: cue })
}

fn looping(r: &mut Reader<'_>, json: &Json<'_>) -> Option<Looping> {
    // `loop` and `play_once` are GeckoLib's words.
    match (json.as_boolean_lit().map(|boolean| boolean.value), json.text()) {
        (Some(true), _) | (_, Some("true" | "loop")) => Some(Looping::Repeat),
        (Some(false), _) | (_, Some("false" | "play_once")) => Some(Looping::Once),
        (_, Some("hold_on_last_frame")) => Some(Looping::HoldOnLastFrame),
        _ if r.is_java() => Some(Looping::Once),
        _ => r.expected_word(json, ["true", "false", "hold_on_last_frame"].into_iter()),
    }
}

fn bone(r: &mut Reader<'_>, name: Name, json: &Json<'_>) -> Option<BoneAnimation> {
    r.only_fields(json, &["rotation", "position", "scale", "relative_to"])?;
    Some(BoneAnimation {
        name,
        position: r.optional(json, "position", |r, json| channel(r, ChannelKind::Position, json)),
        rotation: r.optional(json, "rotation", |r, json| channel(r, ChannelKind::Rotation, json)),
        scale: r.optional(json, "scale", |r, json| channel(r, ChannelKind::Scale, json)),
        rotation_relative_to_entity: r.optional(json, "relative_to", is_relative_to_entity).unwrap_or(false),
    })
}

fn is_relative_to_entity(r: &mut Reader<'_>, json: &Json<'_>) -> Option<bool> {
    r.only_fields(json, &["rotation"])?;
    r.optional(json, "rotation", |r, frame| match frame.text() {
        Some("entity") => Some(true),
        Some("parent") => Some(false),
        _ => r.expected("\"entity\"", frame),
    })
}

/// Reads a map from times to one event or several.
fn events<'a, T>(
    r: &mut Reader<'a>,
    json: &Json<'_>,
    read: fn(&mut Reader<'a>, &Json<'_>) -> Vec<T>,
) -> Vec<Timed<T>> {
    let mut events = Vec::new();
    for field in r.object(json).unwrap_or_default() {
        if let Some(time) = r.numeric_key(field) {
            let values = r.within("event at", field.key(), |r| read(r, &field.value));
            events.extend(values.into_iter().map(|value| Timed { time, value }));
        }
    }
    crate::sort::by(&mut events, |a, b| a.time.total_cmp(&b.time));
    events
}

/// Reads one particle or sound effect, or a list of them.
pub(super) fn effects(r: &mut Reader<'_>, json: &Json<'_>) -> Vec<EffectCue> {
    r.list(json, |r, json| {
        let name = if json.text().is_some() { json } else { r.required(json, "effect")? };
        r.no_misspelt_fields(json, "locator pre_effect_script bind_to_actor");
        // Blockbench writes an empty string for a script or locator that was left blank.
        let filled = |key| json.get(key).filter(|value| value.text() != Some(""));
        Some(EffectCue {
            name: r.name(name)?,
            locator: filled("locator").and_then(|locator| r.name(locator)),
            pre_effect_script: filled("pre_effect_script")
                .and_then(|script| r.with_rules(Role::Action, |r| r.program(script))),
            bind_to_actor: r.optional(json, "bind_to_actor", Reader::boolean).unwrap_or(true),
        })
    })
}
