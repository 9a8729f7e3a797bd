//! Finds queries in places where the game does not answer them, and comparisons with them that never hold.

use super::Lint;
use crate::{
    pack::{ProblemCode, defs::ScriptOwner, file::Side, game::matches_wildcard, problem::Quoted},
    syntax::{BinaryOp, Binding, Kind, NodeId, Tree},
};

/// The one place where some queries work.
#[derive(Clone, Copy)]
enum Home {
    WorldGeneration,
    Descriptors,
    BehaviorPacks,
    ResourcePacks,
    Nowhere,
}

/// A `*` stands for any run of characters.
const HOMES: [(Home, &[&str]); 5] = [
    (Home::WorldGeneration, &["above_top_solid", "has_biome_tag", "heightmap", "noise"]),
    (Home::Descriptors, &["all_tags", "any_tag"]),
    (Home::BehaviorPacks, &["scoreboard", "server_memory_tier", "had_component_group"]),
    (
        Home::ResourcePacks,
        &[
            "client_max_render_distance",
            "client_memory_tier",
            "entity_biome_has_*",
            "get_pack_setting",
            "is_pack_setting_*",
            "graphics_mode_is_any",
            "heartbeat_phase",
            "is_attached",
            "last_input_mode_is_any",
            "surface_particle_*",
            "time_since_last_vibration_detection",
            "touch_only_affects_hotbar",
        ],
    ),
    (Home::Nowhere, &["get_nearby_entities", "get_ride", "is_cooldown_type", "trade_experience"]),
];

/// Queries that give a number, and that authors often take for text.
const NUMBERS: [&str; 8] =
    ["is_*", "has_*", "can_*", "variant", "mark_variant", "skin_id", "health", "trade_tier"];

/// Queries whose strings have capitals.
const NAMES: [&str; 2] = ["get_name", "property"];

/// The name of a query of the game's, without its prefix.
pub(super) fn name<'t>(tree: &'t Tree<'_>, id: NodeId) -> Option<&'t str> {
    let Kind::Query(query) = tree[id].kind else { return None };
    (tree.namespace(&query) == "query" && query.members.is_empty()).then(|| tree.name(query.name))
}

/// The operands of each `==` and `!=`, in both orders.
pub(super) fn comparisons(tree: &Tree<'_>) -> impl Iterator<Item = (NodeId, NodeId)> {
    let operands = |id: NodeId| match tree[id].kind {
        Kind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, a, b) => Some([a, b].map(|it| tree.peel(it))),
        _ => None,
    };
    tree.ids().filter_map(operands).flat_map(|[a, b]| [(a, b), (b, a)])
}

pub(super) fn check(lint: &mut Lint<'_>, owner: ScriptOwner) {
    let tree = lint.tree;
    for (id, node) in tree.ids().zip(&tree.nodes) {
        let (Kind::Query(query), Some(name)) = (node.kind, name(tree, id)) else { continue };
        if !matches!(query.binding, Binding::Callback { .. }) {
            place(lint, id, name, owner);
        }
        if name == "is_name_any" {
            tree.list(query.args).iter().for_each(|&argument| lower_cased(lint, argument));
        }
    }
    for (query, other) in comparisons(tree).filter(|&(_, other)| matches!(tree[other].kind, Kind::String(_)))
    {
        let Some(name) = name(tree, query) else { continue };
        if NUMBERS.iter().any(|pattern| matches_wildcard(pattern, name)) {
            let message = format!("`query.{name}` is a number, which never equals a string");
            lint.warn(
                ProblemCode::NeverEqual,
                other,
                &message,
                "compare it with a number, `true` or `false`, with no quotes",
            );
        } else if NAMES.contains(&name) {
            lower_cased(lint, other);
        }
    }
}

fn place(lint: &mut Lint<'_>, id: NodeId, name: &str, owner: ScriptOwner) {
    let Some((home, _)) = HOMES.iter().find(|it| it.1.iter().any(|pattern| matches_wildcard(pattern, name)))
    else {
        return;
    };
    let pack = &lint.script.file.pack;
    // With no manifest, an animation may be of either half.
    let side = match owner {
        ScriptOwner::File => None,
        ScriptOwner::Entity => pack.version.map(|_| pack.side),
        ScriptOwner::Particle => Some(Side::Resources),
        _ => Some(Side::Behavior),
    };
    let is_elsewhere = |home| owner != home && owner != ScriptOwner::File;
    let (lack, help) = match home {
        Home::WorldGeneration if is_elsewhere(ScriptOwner::WorldGeneration) => {
            ("works only in biomes and features", "remove it")
        }
        Home::Descriptors if is_elsewhere(ScriptOwner::Descriptor) => {
            ("works only in the `tags` of an item or a block", "remove it")
        }
        Home::BehaviorPacks if side == Some(Side::Resources) => {
            ("works only in behaviour packs", "put its value in a property with `client_sync`, and read that")
        }
        Home::ResourcePacks if side == Some(Side::Behavior) => ("works only in resource packs", "remove it"),
        Home::Nowhere => ("is documented, but today's game refuses it", "remove it"),
        _ => return,
    };
    lint.warn(ProblemCode::UnavailableQuery, id, &format!("`query.{name}` {lack}"), help);
}

/// Warns of a string with capitals in a script that the game turns to lower case.
fn lower_cased(lint: &mut Lint<'_>, literal: NodeId) {
    let Kind::String(span) = lint.tree[literal].kind else { return };
    let (script, at) = (lint.script, lint.script.locate(span.range()));
    let (read, written) =
        (script.text.get(span.range()).unwrap_or_default(), at.file.text.get(at.range).unwrap_or_default());
    if read != written && read.eq_ignore_ascii_case(written) {
        let message = format!(
            "at this file's `format_version`, the game reads {} as {}",
            Quoted(written),
            Quoted(read)
        );
        let help = "if the value has capitals, raise it to 1.17.30 for a controller or 1.18.20 for an entity; if not, write it in lower case";
        lint.warn(ProblemCode::NeverEqual, literal, &message, help);
    }
}
