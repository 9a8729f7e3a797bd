//! Finds the events and component groups that a behaviour pack's entity lacks, and its client entity if that is misspelt.

use super::{assets::is_slip, stack::Stack, users::describe, vanilla::VANILLA};
use crate::pack::{
    ProblemCode,
    defs::{
        declared::{Member, Reference},
        fold,
    },
    problem::Quoted,
    suggest,
};

pub(super) fn members(references: &[Reference], stack: &mut Stack<'_>) {
    // The game sends its own events whether or not an entity defines them.
    let is_own = |it: &&Reference| it.member != Member::Property && !it.name.text.starts_with("minecraft:");
    for Reference { owner, member, name, .. } in references.iter().filter(is_own) {
        let Some(declared) = stack.declared_by_users(owner, name) else { continue };
        let is_event = *member == Member::Event;
        let tables = || declared.iter().map(|it| if is_event { &it.events } else { &it.groups });
        if tables().all(|table| table.get(&name.text).is_none()) {
            let (code, noun, key) = match is_event {
                true => (ProblemCode::MissingEvent, "event", "events"),
                false => (ProblemCode::MissingComponentGroup, "component group", "component_groups"),
            };
            let help = stack.spelling(&name.text, tables().flat_map(|table| table.keys()));
            let message =
                format!("there is no {noun} {} in {}", Quoted(&name.text), describe(stack.users.of(owner)));
            stack.warn(
                code,
                name,
                message,
                help.unwrap_or_else(|| format!("add it to the entity's `{key}`")),
            );
        }
    }
}

/// Warns of a client entity with no behaviour, whose identifier is nearly that of a behaviour with no client entity.
pub(super) fn identifiers(stack: &mut Stack<'_>) {
    let all = stack.all;
    let is_alone = |id: &&str| all.entities.get(id).is_none() && !VANILLA.has_entity(id);
    let alone = Vec::from_iter(all.properties.keys().filter(is_alone));
    for id in all.entities.values().map(|entity| &entity.id) {
        if alone.is_empty() || all.properties.get(&id.text).is_some() || VANILLA.has_entity(&id.text) {
            continue;
        }
        let key = fold(&id.text);
        let near = stack.closest(id, &key, &alone);
        if let Some(meant) = near.filter(|near| is_slip(&key, near) || is_slip(near, &key)) {
            let message = format!("no behaviour pack defines the entity {}", Quoted(&id.text));
            stack.warn(ProblemCode::MissingEntity, id, message, suggest::did_you_mean(meant));
        }
    }
}
