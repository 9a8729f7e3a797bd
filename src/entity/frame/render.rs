//! The function that runs an entity's render controllers, and the rest of what is decided after the
//! pose. Its results stay in slots until the host asks for them.

use std::sync::Arc;

use hashbrown::HashMap;

use super::scripts::{Place, Scripts};
use super::{Cell, when};
use crate::engine::Unit;
use crate::ir::{Arrays, Builder, Term, This, Tier, Want};
use crate::model::Skeleton;
use crate::pack::defs::entity::Entity;
use crate::pack::defs::render::{BoneRule, RenderController, ResourceKind};
use crate::pack::defs::{Definitions, Molang, Name};
use crate::pack::game::matches_wildcard;
use crate::runtime::{SlotKind, Table, Value, Word};

/// A render controller's colours, with what `this` is in each until the host says otherwise.
pub(super) const COLORS: [(&str, [f32; 4]); 4] = [
    ("color", [1.0; 4]),
    ("overlay_color", [0.0; 4]),
    ("is_hurt_color", [1.0, 0.0, 0.0, 0.25]),
    ("on_fire_color", [0.0; 4]),
];

/// The context variable that holds `this` for a component of a colour.
pub(super) fn color_variable(color: usize, component: usize) -> String {
    format!("{}_{}", COLORS[color].0, ["r", "g", "b", "a"][component])
}

/// An entity's short names for geometries, the default first.
pub(super) fn geometries(entity: Option<&Entity>) -> Vec<(&str, &Name)> {
    let mut named: Vec<_> = entity.iter().flat_map(|entity| entity.geometries.iter()).collect();
    named.sort_by_key(|(short, _)| *short != "default");
    named
}

/// What a short name stands for.
pub(in crate::entity) struct Resource {
    kind: ResourceKind,
    /// Its place among those of its kind, which for a geometry is its model's.
    pub index: usize,
    pub id: Arc<str>,
}

/// The entity's short names, by the words that stand for them.
#[derive(Default)]
pub(in crate::entity) struct Symbols {
    resources: HashMap<Word, Resource>,
    geometries: Vec<Word>,
}

impl Symbols {
    pub(super) fn new(scripts: &Scripts<'_>, entity: Option<&Entity>) -> Self {
        let mut symbols = Symbols::default();
        let Some(described) = entity else { return symbols };
        for (kind, prefix, names) in [
            (ResourceKind::Geometry, "geometry", geometries(entity)),
            (ResourceKind::Material, "material", described.materials.iter().collect()),
            (ResourceKind::Texture, "texture", described.textures.iter().collect()),
        ] {
            for (index, (short, id)) in names.into_iter().enumerate() {
                let Ok(word) =
                    scripts.layout.symbol(true, &format!("{prefix}.{short}"), scripts.core.limits.names)
                else {
                    break;
                };
                symbols.resources.insert(word, Resource { kind, index, id: id.text.clone() });
                symbols.geometries.extend((kind == ResourceKind::Geometry).then_some(word));
            }
        }
        symbols
    }

    pub(super) fn geometry_words(&self) -> impl Iterator<Item = Word> {
        self.geometries.iter().copied()
    }

    /// What the resource in `cell` stands for, if the entity has it and it is of this kind.
    pub fn resolve(&self, kind: ResourceKind, cell: Cell, table: &Table, lane: usize) -> Option<&Resource> {
        let word = cell.word(table, lane);
        let from_host = || match table.object(word)? {
            Value::Resource(name) => self.resources.get(&table.layout().find_symbol(true, name)?),
            _ => None,
        };
        self.resources.get(&word).or_else(from_host).filter(|resource| resource.kind == kind)
    }
}

/// An entry of an entity's `render_controllers`.
pub(super) struct Controller<'a> {
    pub definition: &'a Arc<RenderController>,
    pub arrays: Arrays,
    condition: &'a Molang,
}

/// The render controllers that exist, of those that an entity lists.
pub(super) fn controllers<'a>(
    scripts: &Scripts<'a>,
    definitions: &'a Definitions,
    entity: Option<&'a Entity>,
) -> Vec<Controller<'a>> {
    let listed = entity.iter().flat_map(|entity| &entity.render_controllers);
    let found = listed.filter_map(|entry| {
        let definition = definitions.render_controllers.get(&entry.name.text)?;
        let elements: usize = definition.arrays.values().map(|array| 1 + array.elements.len()).sum();
        let size = 32 + elements + definition.textures.len();
        scripts.charge(size).then(|| Controller {
            definition,
            arrays: definition.molang_arrays(),
            condition: &entry.condition,
        })
    });
    found.collect()
}

/// Where one render controller leaves its results.
pub(in crate::entity) struct RenderUse {
    pub definition: Arc<RenderController>,
    pub active: Cell,
    pub geometry: Option<Cell>,
    pub textures: Vec<Cell>,
    /// By bone: the result of the last rule that matches it.
    pub materials: Vec<Option<Cell>>,
    pub visibility: Vec<Option<Cell>>,
    pub colors: [Option<[Cell; 4]>; COLORS.len()],
    /// The offset, then the scale.
    pub uv: Option<[[Cell; 2]; 2]>,
    pub light_color_multiplier: Cell,
}

pub(in crate::entity) struct Rendering {
    pub unit: Arc<Unit>,
    pub symbols: Symbols,
    pub uses: Vec<RenderUse>,
    pub hide_held_items: Cell,
    pub held_item_scale: Cell,
    pub bones_offscreen: Cell,
    pub effects_offscreen: Cell,
    /// The conditions of an attachable's items.
    pub items: Vec<Cell>,
    /// By the bone's index.
    pub bindings: HashMap<usize, Cell>,
}

pub(super) fn build<'a>(
    scripts: &Scripts<'a>,
    definitions: &'a Definitions,
    entity: Option<&'a Entity>,
    skeleton: &Skeleton,
    symbols: Symbols,
    controllers: &[Controller<'a>],
) -> Rendering {
    let b = Builder::new(Tier::General, 64, &crate::runtime::Meter::new(usize::MAX));
    b.open_budget(scripts.core.limits.frame_work);
    let place = Place::outside(&b);
    let mut written_names = vec![""; skeleton.bones.len()];
    for bone in skeleton.models.iter().rev().flat_map(|model| &model.bones) {
        written_names[bone.index] = &bone.definition().written_name;
    }
    let bytes = skeleton.bones.iter().map(|name| name.len()).sum();
    let names = BoneNames { skeleton, written: &written_names, bytes };
    let affordable = controllers.iter().take_while(|_| scripts.charge(written_names.len()));
    let uses = affordable.map(|controller| render(scripts, controller, &names, &place)).collect();

    let number = |molang: Option<&'a Molang>, default| scripts.keep(scripts.number(molang, &place, default));
    let own = entity.map(|entity| &entity.scripts);
    let hide_held_items = number(own.and_then(|own| own.hide_held_items.as_ref()), 0.0);
    let held_item_scale = number(entity.and_then(|entity| entity.held_item_scale.as_ref()), 1.0);
    let bones_offscreen =
        number(own.and_then(|own| own.should_update_bones_and_effects_offscreen.as_ref()), 0.0);
    let effects_offscreen = number(own.and_then(|own| own.should_update_effects_offscreen.as_ref()), 0.0);
    let items = entity
        .iter()
        .flat_map(|entity| &entity.items)
        .map(|item| number(Some(&item.condition), 0.0))
        .collect();

    let mut bindings = HashMap::new();
    for bone in skeleton
        .models
        .iter()
        .filter_map(|model| definitions.geometries.get(model.id()))
        .flat_map(|geometry| &geometry.bones)
    {
        if let (Some(binding), Some(index)) = (&bone.binding, skeleton.bones.get_index_of(&bone.name.text)) {
            bindings.entry(index).or_insert_with(|| scripts.keep(resource(scripts, binding, &place)));
        }
    }
    let unit = Unit::from_function(scripts.core, scripts.layout, b.finish().expect("it has no limit"));
    Rendering {
        unit,
        symbols,
        uses,
        hide_held_items,
        held_item_scale,
        bones_offscreen,
        effects_offscreen,
        items,
        bindings,
    }
}

fn resource<'a, 'b>(scripts: &Scripts<'a>, molang: &'a Molang, place: &Place<'_, 'b>) -> Term<'b> {
    scripts.lower(molang, place, Want::Kept).unwrap_or(place.b.number(0.0))
}

struct BoneNames<'a> {
    skeleton: &'a Skeleton,
    written: &'a [&'a str],
    /// The length of all the names together.
    bytes: usize,
}

fn render<'a>(
    scripts: &Scripts<'a>,
    controller: &Controller<'a>,
    bones: &BoneNames<'_>,
    outside: &Place<'_, '_>,
) -> RenderUse {
    let definition = &**controller.definition;
    let active = scripts.number(controller.condition, outside, 0.0).is_true();
    let mut place = *outside;
    place.arrays = Some(&controller.arrays);
    let number = |molang: Option<&'a Molang>, default| scripts.keep(scripts.number(molang, &place, default));
    let resource = |molang| scripts.keep(resource(scripts, molang, &place));
    let by_bone = |rules: &'a [BoneRule], heed_case: bool, value: &dyn Fn(&'a Molang) -> Cell| {
        let mut cells = vec![None; bones.written.len()];
        for rule in rules.iter().take_while(|rule| {
            scripts.charge(1 + (bones.written.len() * (64 + rule.pattern.text.len()) + bones.bytes) / 256)
        }) {
            let (cell, lower) = (value(&rule.value), rule.pattern.text.to_ascii_lowercase());
            for (bone, name) in bones.skeleton.bones.iter().enumerate() {
                let (pattern, name) =
                    if heed_case { (&*rule.pattern.text, bones.written[bone]) } else { (&*lower, &**name) };
                if matches_wildcard(pattern, name) {
                    cells[bone] = Some(cell);
                }
            }
        }
        cells
    };
    let color = |index: usize| {
        let color = [
            &definition.color,
            &definition.overlay_color,
            &definition.is_hurt_color,
            &definition.on_fire_color,
        ][index]
            .as_ref()?;
        Some([0, 1, 2, 3].map(|component| {
            let mut place = place;
            let slot = scripts.named_slot(SlotKind::Context, &color_variable(index, component));
            place.this = This::Slot(slot);
            let value =
                color.rgba[component].as_ref().and_then(|molang| scripts.lower(molang, &place, Want::Number));
            value.map_or(Cell::Slot(slot), |value| scripts.keep(value))
        }))
    };

    let (kept, mut results) = (scripts.keep(active.to_number()), None);
    when(active, || {
        results = Some(RenderUse {
            definition: controller.definition.clone(),
            active: kept,
            geometry: definition.geometry.as_ref().map(resource),
            textures: definition.textures.iter().map(resource).collect(),
            materials: by_bone(&definition.materials, true, &resource),
            visibility: by_bone(&definition.part_visibility, false, &|molang| number(Some(molang), 1.0)),
            colors: std::array::from_fn(color),
            uv: definition.uv_anim.as_ref().map(|uv| {
                [(&uv.offset, 0.0), (&uv.scale, 1.0)]
                    .map(|(pair, default)| pair.each_ref().map(|molang| number(Some(molang), default)))
            }),
            light_color_multiplier: number(definition.light_color_multiplier.as_ref(), 1.0),
        });
    });
    results.expect("the body is always built")
}
