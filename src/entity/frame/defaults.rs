//! What a new entity starts with, in place of the game.

use std::sync::Arc;

use hashbrown::HashSet;

use super::render::{COLORS, color_variable};
use crate::engine::Unit;
use crate::ir::Want;
use crate::model::{Model, queries};
use crate::pack::defs::declared::{Properties, PropertyDefault};
use crate::pack::defs::{Definitions, Molang, entity::Entity};
use crate::pack::game;
use crate::runtime::{self, Name, SlotKind, State, Value};
use crate::scripts::{ScriptContext, Scripts};

/// What vanilla's behaviour pack gives the properties whose default is not 0.
const VANILLA_PROPERTIES: [(&str, &str); 6] = [
    ("minecraft:climate_variant", "temperate"),
    ("minecraft:armadillo_state", "unrolled"),
    ("minecraft:creaking_state", "neutral"),
    ("minecraft:oxidation_level", "unoxidized"),
    ("minecraft:sound_variant", "default"),
    ("minecraft:chest_interaction", "none"),
];

pub(in crate::entity) struct Defaults {
    /// It has a default for each name of the game's that the type's scripts use.
    pub state: State,
    /// Gives a new entity the properties whose defaults are Molang.
    pub properties: Option<Arc<Unit>>,
    /// How many slots there were to give a default to.
    pub slots: usize,
    /// A pack that sets up a variable for itself does not mean the game's one of the same name.
    pub own_variables: HashSet<String>,
}

impl Defaults {
    /// Also publishes the entity's variables. Gives `None` if the meter is spent.
    pub(super) fn new<'a>(
        scripts: &Scripts<'a>,
        definitions: &'a Definitions,
        entity: Option<&Entity>,
        model: &Model,
    ) -> Option<Self> {
        let layout = scripts.layout;
        for (name, _) in entity.iter().flat_map(|entity| entity.scripts.is_public.iter()).filter(|it| *it.1) {
            let root = name.split('.').next().unwrap_or_default();
            layout.publish(layout.handle(scripts.named_slot(SlotKind::Variable, root)));
        }
        let subject = Subject::new(definitions, entity, model);
        let scripted: Vec<_> = (layout.names())
            .filter_map(|name| match subject.property(name, "query.property")? {
                PropertyDefault::Value(script @ Molang::Source(_)) => Some((name.slot().id, script)),
                _ => None,
            })
            .collect();
        let mut properties = None;
        if !scripted.is_empty() {
            let b = scripts.builder(16);
            for (slot, script) in scripted {
                scripts
                    .lower(script, &ScriptContext::outside(&b), Want::Kept)
                    .inspect(|&value| b.store(slot, value));
            }
            properties = Some(Unit::from_function(scripts.core, layout, b.finish()?));
        }

        let (own_variables, mut state) =
            (scripts.self_initialised(), State::new(layout, runtime::Entity::NONE));
        for name in layout.names() {
            subject.default(name, &own_variables).into_iter().for_each(|value| state.set(name.slot(), value));
        }
        Some(Self { state, properties, slots: layout.len(), own_variables })
    }
}

/// All that an entity's defaults depend on.
pub(in crate::entity) struct Subject<'a, 'm> {
    /// In lower case.
    id: String,
    properties: Option<&'a Properties>,
    model: &'m Model,
}

impl super::Frame {
    pub fn subject(&self) -> Subject<'_, '_> {
        Subject::new(&self.packs.definitions, self.definition(), &self.skeleton.models[0])
    }
}

impl<'a, 'm> Subject<'a, 'm> {
    pub fn new(definitions: &'a Definitions, entity: Option<&Entity>, model: &'m Model) -> Self {
        let id = entity.map_or_default(|entity| entity.id.text.to_ascii_lowercase());
        Self { properties: definitions.properties.get(&id).map(|it| &**it), id, model }
    }

    /// The declared property that `name` asks `query` about.
    fn property(&self, name: Name<'_>, query: &str) -> Option<&'a PropertyDefault> {
        self.properties?.defaults.get(name.args().first().filter(|_| name.query() == Some(query))?.as_str()?)
    }

    pub fn default(&self, name: Name<'_>, own_variables: &HashSet<String>) -> Option<Value> {
        Some(match (name.info().kind, name.key(), &*self.id) {
            (SlotKind::Variable, "gliding_speed_value", _) => 1.0.into(),
            (SlotKind::Variable, path, _)
                if !game::is_entity_variable(path) || own_variables.contains(path) =>
            {
                return None;
            }
            (SlotKind::Variable, "state", "minecraft:cat" | "minecraft:ocelot") => 3.0.into(),
            (SlotKind::Variable, ..) => 0.0.into(),
            (SlotKind::Context, "item_slot", _) => "main_hand".into(),
            (SlotKind::Context, "is_first_person" | "player_offhand_arm_height" | "owning_entity", _) => {
                0.0.into()
            }
            (SlotKind::Context, path, _) => color(path)?.into(),
            (_, "is_alive" | "is_on_ground", _)
            | (_, "variant", "minecraft:slime" | "minecraft:magma_cube") => 1.0.into(),
            (_, "model_scale", _) => (1.0 / 16.0).into(),
            _ if self.property(name, "query.has_property").is_some() => 1.0.into(),
            _ => match self.property(name, "query.property") {
                Some(PropertyDefault::Text(text)) => (*text.text).into(),
                Some(&PropertyDefault::Value(Molang::Number(number))) => number.into(),
                Some(PropertyDefault::Value(Molang::Source(_))) => return None,
                None => vanilla_property(name).or_else(|| queries::answer(name, self.model, None))?,
            },
        })
    }
}

fn vanilla_property(name: Name<'_>) -> Option<Value> {
    match name.args().first().filter(|_| name.query() == Some("query.property"))?.as_str()? {
        "minecraft:can_move" => Some(1.0.into()),
        property => VANILLA_PROPERTIES.iter().find(|known| known.0 == property).map(|known| known.1.into()),
    }
}

fn color(path: &str) -> Option<f32> {
    let name = path.rsplit_once('_')?.0;
    let color = COLORS.iter().position(|color| color.0 == name)?;
    (0..4)
        .find(|&component| color_variable(color, component) == path)
        .map(|component| COLORS[color].1[component])
}
