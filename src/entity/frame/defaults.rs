//! What a new entity starts with, in place of the game.

use super::render::{COLORS, color_variable};
use super::scripts::Scripts;
use crate::model::Skeleton;
use crate::pack::defs::entity::Entity;
use crate::pack::game;
use crate::runtime::{self, Name, SlotKind, State, Value};

/// Publishes the entity's variables, and gives a state with a default for each name of the game's
/// that its scripts use.
pub(super) fn initial_state(scripts: &Scripts<'_>, entity: Option<&Entity>, skeleton: &Skeleton) -> State {
    let layout = scripts.layout;
    for (name, _) in entity.iter().flat_map(|entity| entity.scripts.is_public.iter()).filter(|it| *it.1) {
        let root = name.split('.').next().unwrap_or_default();
        layout.publish(layout.handle(scripts.named_slot(SlotKind::Variable, root)));
    }
    // A pack that sets up a variable for itself does not mean the game's one of the same name.
    let own = scripts.self_initialised();
    let mut state = State::new(layout, runtime::Entity::NONE);
    for name in layout.names() {
        let value = match (name.info().kind, name.key()) {
            (SlotKind::Variable, "gliding_speed_value") => Some(1.0.into()),
            (SlotKind::Variable, path) => {
                (game::is_entity_variable(path) && !own.contains(path)).then(Value::default)
            }
            (SlotKind::Context, "item_slot") => Some("main_hand".into()),
            (SlotKind::Input, "item_slot_to_bone_name") => Some("rightitem".into()),
            (SlotKind::Context, "is_first_person" | "player_offhand_arm_height" | "owning_entity") => {
                Some(0.0.into())
            }
            (SlotKind::Context, path) => color(path).map(Value::from),
            (SlotKind::Input, "is_alive" | "is_on_ground" | "model_scale") => Some(1.0.into()),
            _ => default_pivot(name, skeleton).map(Value::from),
        };
        if let Some(value) = value {
            state.set(name.slot(), value);
        }
    }
    state
}

fn color(path: &str) -> Option<f32> {
    let name = path.rsplit_once('_')?.0;
    let color = COLORS.iter().position(|color| color.0 == name)?;
    (0..4)
        .find(|&component| color_variable(color, component) == path)
        .map(|component| COLORS[color].1[component])
}

/// The answer to `q.get_default_bone_pivot('bone', axis)`.
fn default_pivot(name: Name<'_>, skeleton: &Skeleton) -> Option<f32> {
    let (Some("query.get_default_bone_pivot"), [Value::String(bone), Value::Number(axis)]) =
        (name.query(), name.args())
    else {
        return None;
    };
    // The default model's bones come first, in order.
    let bone = skeleton.models[0].bones.get(skeleton.bones.get_index_of(&*bone.to_ascii_lowercase())?)?;
    bone.definition().pivot.to_array().get(*axis as usize).copied()
}
