//! Checks the uses of properties against the behaviour pack's entities.

use std::sync::Arc;

use super::{queries, stack::Stack, users::describe};
use crate::{
    pack::{
        ProblemCode,
        defs::{Name, ScriptOwner, declared::Property},
        file::Side,
        load::{Analysed, Content},
        problem::Quoted,
    },
    syntax::{Kind, NodeId, Tree},
};

/// One `q.property` with a literal name, or one `set_property`.
pub(super) struct Use {
    owner: Name,
    context: Arc<str>,
    property: Name,
    /// The literal that it is compared with, and whether that is a string.
    compared: Option<(Name, bool)>,
    is_on_client: bool,
}

/// The uses in the events of a behaviour pack's entity.
pub(super) fn set_by_events(content: &Content) -> Vec<Use> {
    let Some(entity) = &content.behavior_entity else { return Vec::new() };
    let context: Arc<str> = format!("entity {}", Quoted(&entity.id.text)).into();
    let each = |name: &Name| Use {
        owner: entity.id.clone(),
        context: context.clone(),
        property: name.clone(),
        compared: None,
        is_on_client: false,
    };
    content.set_properties.iter().map(each).collect()
}

/// The uses in one script. One that asks whether its entity has a property may be meant for any entity.
pub(super) fn uses(Analysed { id, owner, script, .. }: &Analysed<'_>, tree: &Tree<'_>) -> Vec<Use> {
    let is_optional = || {
        tree.ids().any(|id| {
            queries::name(tree, id) == Some("has_property") || matches!(tree[id].kind, Kind::Arrow { .. })
        })
    };
    if !matches!(owner, ScriptOwner::Entity | ScriptOwner::Behavior)
        || !tree.source.contains("property")
        || is_optional()
    {
        return Vec::new();
    }
    let literal = |id: NodeId| {
        let span = if let Kind::String(inner) = tree[id].kind { inner } else { tree[id].span };
        Name {
            text: script.text.get(span.range()).unwrap_or_default().into(),
            location: script.locate(span.range()),
        }
    };
    let is_string = |id: NodeId| matches!(tree[id].kind, Kind::String(_));
    let mut compared = vec![None; tree.nodes.len()];
    for (query, other) in queries::comparisons(tree)
        .filter(|&(_, other)| matches!(tree[other].kind, Kind::String(_) | Kind::Number(_)))
    {
        compared[query.index()] = Some(other);
    }
    let found = tree.ids().filter(|&id| queries::name(tree, id) == Some("property")).filter_map(|at| {
        let Kind::Query(query) = tree[at].kind else { return None };
        Some(Use {
            owner: (*id).clone(),
            context: script.context.clone(),
            property: literal(tree.list(query.args).first().copied().filter(|&first| is_string(first))?),
            compared: compared[at.index()].map(|other| (literal(other), is_string(other))),
            is_on_client: *owner == ScriptOwner::Entity && script.file.pack.side == Side::Resources,
        })
    });
    found.collect()
}

pub(super) fn check(uses: &[Use], stack: &mut Stack<'_>) {
    for Use { owner, context, property, compared, is_on_client } in uses {
        let (users, all) = (stack.users.of(owner), stack.all);
        if !stack.affords(property, users.len()) {
            return;
        }
        // Without its behaviour, nothing is known of an entity's properties.
        let declared = users.iter().map(|user| all.properties.get(&user.id.text)).collect::<Option<Vec<_>>>();
        let Some(declared) = declared.filter(|all| !all.is_empty()) else { continue };
        let found = Vec::<&Property>::from_iter(declared.iter().filter_map(|it| it.all.get(&property.text)));
        let (name, whose) = (Quoted(&property.text), || describe(users));
        if found.is_empty() {
            let help = stack.spelling(&property.text, declared.iter().flat_map(|it| it.all.keys()));
            let help = help.unwrap_or_else(|| "add it to `properties` in the behaviour pack's entity".into());
            stack.warn(
                ProblemCode::MissingProperty,
                property,
                format!("{context}: there is no property {name} in {}", whose()),
                help,
            );
        } else if *is_on_client && found.iter().all(|it| !it.is_synced) {
            let message = format!("{context}: the property {name} of {} is not sent to clients", whose());
            stack.warn(
                ProblemCode::UnsyncedProperty,
                property,
                message,
                "give it `\"client_sync\": true` in the behaviour pack",
            );
        } else if let Some((literal, is_string)) = compared {
            let values = || found.iter().flat_map(|it| it.values.values()).map(|value| &*value.text);
            let may_equal = |it: &&Property| match is_string {
                true => it.values.get(&literal.text).is_some_and(|value| value.text == literal.text),
                false => it.values.len() == 0,
            };
            if !found.iter().any(may_equal) {
                let some = Vec::from_iter(values().take(8).map(|value| Quoted(value).to_string())).join(", ");
                let advice = if some.is_empty() {
                    "it is a number; compare it with one".into()
                } else {
                    format!("its values are strings: {some}")
                };
                let help = stack.spelling(&literal.text, values()).unwrap_or(advice);
                let message = format!("{context}: the property {name} is never {}", Quoted(&literal.text));
                stack.warn(ProblemCode::NeverEqual, literal, message, help);
            }
        }
    }
}
