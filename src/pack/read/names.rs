//! Reads, for a check, the names in files that are never played: behaviour packs and the lists of sounds.

use std::sync::Arc;

use super::{Reader, declared::identifier, entity::described, other::select};
use crate::pack::{
    defs::{
        Name,
        declared::{Member, Reference, Sounds},
        entity::Entity,
    },
    json::{Json, JsonExt},
    source::SOUND_EVENTS,
};

/// The animations that a behaviour pack's entity names and plays. Its conditions are among the other scripts.
pub(in crate::pack) fn behavior_entity(r: &mut Reader<'_>, root: &Json<'_>) -> Option<Arc<Entity>> {
    let json = root.get("minecraft:entity")?.get("description")?;
    identifier(r, json).and_then(|id| described(r, "entity", id, json))
}

pub(super) fn has_sound_events(r: &Reader<'_>) -> bool {
    r.file.name.eq_ignore_ascii_case(SOUND_EVENTS)
}

/// What a file says of sounds, if it is `sound_definitions.json` or `sounds.json`.
pub(in crate::pack) fn sounds(r: &mut Reader<'_>, root: &Json<'_>) -> Sounds {
    let keys = |r: &mut Reader<'_>, tables: Vec<&Json<'_>>| {
        tables.into_iter().flat_map(JsonExt::fields).filter_map(|field| r.key(field)).collect()
    };
    // It may be checked alone, outside its folder.
    if r.file.name.to_ascii_lowercase().ends_with("sound_definitions.json") {
        return Sounds {
            defined: keys(r, vec![root.get("sound_definitions").unwrap_or(root)]),
            ..Sounds::default()
        };
    }
    if !has_sound_events(r) {
        return Sounds::default();
    }
    let tables = select(&[root], &["**/events", "individual_named_sounds/sounds"]);
    // An event has a sound, or an object with one, or one for each material that may be stepped on.
    let events = tables.into_iter().flat_map(JsonExt::fields).map(|field| &field.value);
    let played = events.flat_map(|event| match event.get("sound") {
        Some(sound) => vec![sound],
        None => [event]
            .into_iter()
            .chain(event.fields().iter().map(|it| it.value.get("sound").unwrap_or(&it.value)))
            .collect(),
    });
    Sounds {
        defined: Vec::new(),
        played: played
            .filter(|it| it.text().is_some_and(|text| !text.is_empty()))
            .filter_map(|it| r.name(it))
            .collect(),
        events: keys(
            r,
            select(&[root], &["individual_event_sounds/events", "individual_named_sounds/sounds"]),
        ),
    }
}

/// The properties, events and component groups that a file's entity, animations or controllers name outside Molang.
pub(in crate::pack) fn references(r: &mut Reader<'_>, root: &Json<'_>) -> Vec<Reference> {
    let mut found = root.get("minecraft:entity").and_then(|json| of_entity(r, json)).unwrap_or_default();
    let all = select(&[root], &["animations", "animation_controllers"]);
    for field in all.into_iter().flat_map(JsonExt::fields) {
        let lists = select(&[&field.value], &["timeline/*", "states/*/on_entry", "states/*/on_exit"]);
        for json in lists.into_iter().flat_map(JsonExt::one_or_many) {
            if let Some(event) = json.text().and_then(|text| text.trim().strip_prefix("@s "))
                && let Some((owner, name)) = r.key(field).zip(r.name(json))
            {
                let name = Name { text: event.trim().into(), ..name };
                found.push(Reference { owner, member: Member::Event, name, value: None });
            }
        }
    }
    found
}

fn of_entity(r: &mut Reader<'_>, json: &Json<'_>) -> Option<Vec<Reference>> {
    let (owner, mut found) = (identifier(r, json.get("description")?)?, Vec::new());
    let mut add = |member, name: Option<Name>, value| {
        found.extend(name.map(|name| Reference { owner: owner.clone(), member, name, value }));
    };
    let text = |r: &mut Reader<'_>, json: Option<&Json<'_>>| r.name(json.filter(|it| it.text().is_some())?);
    for field in select(&[json], &["events/**/set_property"]).into_iter().flat_map(JsonExt::fields) {
        let literal = text(r, Some(&field.value)).and_then(|value| {
            let inner = value.text.strip_circumfix('\'', '\'').filter(|it| !it.contains('\''))?;
            Some(Name { text: inner.into(), location: value.location })
        });
        add(Member::Property, r.key(field), literal);
    }
    let lists = select(&[json], &["events/**/add/component_groups", "events/**/remove/component_groups"]);
    for name in lists.into_iter().flat_map(JsonExt::one_or_many) {
        add(Member::ComponentGroup, text(r, Some(name)), None);
    }
    for name in select(&[json], &["events/**/trigger"]) {
        add(Member::Event, text(r, Some(name)), None);
    }
    // A test that is about the entity itself has no other subject.
    for test in select(&[json], &["**/filters"]).into_iter().flat_map(objects) {
        let word = |key| test.get(key).and_then(JsonExt::text);
        let kind = word("test").and_then(|name| name.strip_suffix("_property"));
        if kind.is_some_and(|kind| kind != "has") && word("subject").is_none_or(|subject| subject == "self") {
            let value = text(r, test.get("value").filter(|_| kind == Some("enum")));
            add(Member::Property, text(r, test.get("domain")), value);
        }
    }
    Some(found)
}

/// Every object in a filter.
fn objects<'j, 't>(filter: &'j Json<'t>) -> impl Iterator<Item = &'j Json<'t>> {
    let mut pending = Vec::from_iter(filter.one_or_many());
    std::iter::from_fn(move || {
        let json = pending.pop()?;
        pending.extend(json.fields().iter().flat_map(|field| field.value.one_or_many()));
        Some(json)
    })
}
