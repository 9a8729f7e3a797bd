//! Checks the uses of properties against the behaviour pack's entities.

use std::sync::Arc;

use hashbrown::HashSet;

use super::{queries, stack::Stack, users::describe};
use crate::{
    pack::{
        ProblemCode,
        defs::{
            Name, ScriptOwner,
            declared::{Member, Property, Reference},
        },
        file::Side,
        load::Analysed,
        problem::Quoted,
    },
    syntax::{Kind, NodeId, Tree},
};

/// One `q.property` with a literal name, `set_property` or filter.
pub(super) struct Use {
    owner: Name,
    context: Arc<str>,
    property: Name,
    /// The literal that it is compared with, and whether that is a string.
    compared: Option<(Name, bool)>,
    is_on_client: bool,
}

/// The uses in the events and filters of a behaviour pack's entity.
pub(super) fn outside_molang(references: &[Reference]) -> impl Iterator<Item = Use> {
    references.iter().filter(|it| it.member == Member::Property).map(|it| Use {
        owner: it.owner.clone(),
        context: format!("entity {}", Quoted(&it.owner.text)).into(),
        property: it.name.clone(),
        compared: it.value.clone().map(|value| (value, true)),
        is_on_client: false,
    })
}

/// The uses in one script, but for those of another entity, and those of a property that it asks about first.
pub(super) fn uses(Analysed { id, owner, script, .. }: &Analysed<'_>, tree: &Tree<'_>) -> Vec<Use> {
    if !matches!(owner, ScriptOwner::Entity | ScriptOwner::Behavior) || !tree.lower.contains("property") {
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
    let argument = |at: NodeId, name| match tree[at].kind {
        Kind::Query(query) if queries::name(tree, at) == Some(name) => {
            tree.list(query.args).first().filter(|&&first| is_string(first)).map(|&first| literal(first))
        }
        _ => None,
    };
    let optional =
        HashSet::<_>::from_iter(tree.ids().filter_map(|at| Some(argument(at, "has_property")?.text)));
    let foreign = HashSet::<_>::from_iter(tree.nodes.iter().filter_map(|node| match node.kind {
        Kind::Arrow { member, .. } => Some(tree.peel(member).index()),
        _ => None,
    }));
    let found = tree.ids().filter(|at| !foreign.contains(&at.index())).filter_map(|at| {
        Some(Use {
            owner: (*id).clone(),
            context: script.context.clone(),
            property: argument(at, "property").filter(|name| !optional.contains(&name.text))?,
            compared: compared[at.index()].map(|other| (literal(other), is_string(other))),
            is_on_client: *owner == ScriptOwner::Entity && script.file.pack.side == Side::Resources,
        })
    });
    found.collect()
}

pub(super) fn check(uses: &[Use], stack: &mut Stack<'_>) {
    for Use { owner, context, property, compared, is_on_client } in uses {
        let Some(declared) = stack.declared_by_users(owner, property) else { continue };
        let users = stack.users.of(owner);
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
