//! The function that runs an entity's render controllers, and the rest of what is decided after the
//! pose. Its results stay in slots until the host asks for them.

use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashMap;

use super::FrameValue;
use super::bone_rules::{BoneRules, Case, RuleList};
use super::value::Exports;
use crate::engine::Unit;
use crate::entity::catalog::Catalog;
use crate::ir::{Arrays, Term, This, Want};
use crate::model::Skeleton;
use crate::pack::defs::entity::Entity;
use crate::pack::defs::geometry::Geometry;
use crate::pack::defs::render::{RenderController, ResourceKind};
use crate::pack::defs::{Definitions, Molang, Name};
use crate::runtime::{SlotKind, Table, Value, Word};
use crate::scripts::when;
use crate::scripts::{ScriptContext, Scripts};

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
pub(in crate::entity) fn geometries(entity: Option<&Entity>) -> Vec<(&str, &Name)> {
    let mut named: Vec<_> = entity.iter().flat_map(|entity| entity.geometries.iter()).collect();
    crate::sort::by_key(&mut named, |(short, _)| *short != "default");
    named
}

/// What a short name stands for.
pub(in crate::entity) struct Resource {
    kind: ResourceKind,
    /// Its place among those of its kind, which for a geometry is its model's.
    pub index: usize,
    pub id: Arc<str>,
    /// A texture's or a material's place among those of the whole stack.
    pub number: u32,
}

/// The entity's short names, by the words that stand for them.
#[derive(Default)]
pub(in crate::entity) struct Symbols {
    resources: HashMap<Word, Resource>,
    geometries: Vec<Word>,
}

impl Symbols {
    pub(super) fn new(scripts: &Scripts<'_>, catalog: &Catalog, entity: Option<&Entity>) -> Self {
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
                symbols.resources.insert(
                    word,
                    Resource { kind, index, id: id.text.clone(), number: catalog.number(kind, &id.text) },
                );
                symbols.geometries.extend((kind == ResourceKind::Geometry).then_some(word));
            }
        }
        symbols
    }

    pub(super) fn geometry_words(&self) -> impl Iterator<Item = Word> {
        self.geometries.iter().copied()
    }

    /// What the resource in `value` stands for, if the entity has it and it is of this kind.
    pub fn resolve(
        &self,
        kind: ResourceKind,
        value: FrameValue,
        table: &Table,
        lane: usize,
    ) -> Option<&Resource> {
        let word = value.word(table, lane);
        let from_host = || match table.object(word)? {
            Value::Resource(name) => self.resources.get(&table.layout().find_symbol(true, name)?),
            _ => None,
        };
        self.resources.get(&word).or_else(from_host).filter(|resource| resource.kind == kind)
    }
}

/// An entry of an entity's `render_controllers`.
pub(super) struct ListedController<'a> {
    pub definition: &'a Arc<RenderController>,
    pub arrays: Rc<Arrays>,
    condition: &'a Molang,
}

/// The render controllers that exist, of those that an entity lists.
pub(super) fn controllers<'a>(
    scripts: &Scripts<'a>,
    definitions: &'a Definitions,
    entity: Option<&'a Entity>,
) -> Vec<ListedController<'a>> {
    let mut parsed_arrays = HashMap::new();
    let listed = entity.map_or(&[][..], |entity| &entity.render_controllers);
    let found = scripts.metered_by_name(listed, |entry| &entry.name).filter_map(|entry| {
        let definition = definitions.render_controllers.get(&entry.name.text)?;
        let parse = || Rc::new(definition.molang_arrays());
        let arrays = parsed_arrays.entry(Arc::as_ptr(definition)).or_insert_with(parse).clone();
        Some(ListedController { definition, arrays, condition: &entry.condition })
    });
    found.collect()
}

/// Where one render controller leaves its results.
pub(in crate::entity) struct RenderUse {
    pub definition: Arc<RenderController>,
    pub active: FrameValue,
    pub geometry: Option<FrameValue>,
    pub textures: Vec<FrameValue>,
    pub materials: Option<RuleList>,
    pub visibility: Option<RuleList>,
    pub colors: [Option<[FrameValue; 4]>; COLORS.len()],
    /// The offset, then the scale.
    pub uv: Option<[[FrameValue; 2]; 2]>,
    pub light_color_multiplier: FrameValue,
}

pub(in crate::entity) struct Rendering {
    pub unit: Arc<Unit>,
    pub symbols: Symbols,
    pub uses: Vec<RenderUse>,
    pub bone_rules: BoneRules,
    pub hide_held_items: FrameValue,
    pub held_item_scale: FrameValue,
    pub bones_offscreen: FrameValue,
    pub effects_offscreen: FrameValue,
    /// The conditions of an attachable's items.
    pub items: Vec<FrameValue>,
    /// By the bone's index.
    pub bindings: HashMap<usize, FrameValue>,
}

/// Gives `None` if the meter is spent.
pub(super) fn build<'a>(
    scripts: &Scripts<'a>,
    geometries: &[Option<&'a Arc<Geometry>>],
    entity: Option<&'a Entity>,
    skeleton: &Skeleton,
    symbols: Symbols,
    controllers: &[ListedController<'a>],
) -> Option<Rendering> {
    let b = scripts.builder(64);
    let context = ScriptContext::outside(&b);
    let mut bone_rules = BoneRules::new(skeleton.models.iter().map(|model| model.bones()));
    let affordable = controllers.iter().take_while(|_| scripts.count_bytes(size_of::<RenderUse>()));
    let uses = affordable.map(|controller| render(scripts, controller, &mut bone_rules, &context)).collect();

    let exports = Exports::new(scripts);
    let number =
        |molang: Option<&'a Molang>, default| exports.export(scripts.number(molang, &context, default));
    let own = entity.map(|entity| &entity.scripts);
    let hide_held_items = number(own.and_then(|own| own.hide_held_items.as_ref()), 0.0);
    let held_item_scale = number(entity.and_then(|entity| entity.held_item_scale.as_ref()), 1.0);
    let bones_offscreen =
        number(own.and_then(|own| own.should_update_bones_and_effects_offscreen.as_ref()), 0.0);
    let effects_offscreen = number(own.and_then(|own| own.should_update_effects_offscreen.as_ref()), 0.0);
    let items = entity
        .iter()
        .flat_map(|entity| entity.items.values())
        .map(|item| number(Some(&item.condition), 0.0))
        .collect();

    let mut bindings = HashMap::new();
    for bone in geometries.iter().flatten().flat_map(|geometry| &geometry.bones) {
        if let Some(binding) = &bone.binding
            && let Some(index) = skeleton.find(&bone.name)
        {
            bindings.entry(index).or_insert_with(|| exports.export(resource(scripts, binding, &context)));
        }
    }
    let unit = Unit::from_function(scripts.core, scripts.layout, b.finish()?);
    Some(Rendering {
        unit,
        symbols,
        uses,
        bone_rules,
        hide_held_items,
        held_item_scale,
        bones_offscreen,
        effects_offscreen,
        items,
        bindings,
    })
}

fn resource<'a, 'b>(scripts: &Scripts<'a>, molang: &'a Molang, context: &ScriptContext<'_, 'b>) -> Term<'b> {
    scripts.lower(molang, context, Want::Kept).unwrap_or(context.b.number(0.0))
}

fn render<'a>(
    scripts: &Scripts<'a>,
    controller: &ListedController<'a>,
    rules: &mut BoneRules,
    outside: &ScriptContext<'_, '_>,
) -> RenderUse {
    let definition = &**controller.definition;
    let active = scripts.number(controller.condition, outside, 0.0).is_true();
    let mut context = *outside;
    context.arrays = Some(&*controller.arrays);
    let exports = Exports::new(scripts);
    let number =
        |molang: Option<&'a Molang>, default| exports.export(scripts.number(molang, &context, default));
    let exported_resource = |molang| exports.export(resource(scripts, molang, &context));
    let color = |index: usize| {
        let color = [
            &definition.color,
            &definition.overlay_color,
            &definition.is_hurt_color,
            &definition.on_fire_color,
        ][index]
            .as_ref()?;
        Some([0, 1, 2, 3].map(|component| {
            let mut context = context;
            let slot = scripts.named_slot(SlotKind::Context, &color_variable(index, component));
            context.this = This::Slot(slot);
            let value = color.rgba[component]
                .as_ref()
                .and_then(|molang| scripts.lower(molang, &context, Want::Number));
            value.map_or(FrameValue::Slot(slot), |value| exports.export(value))
        }))
    };

    let (is_active, mut results) = (exports.export(active.to_number()), None);
    when(active, || {
        results = Some(RenderUse {
            definition: controller.definition.clone(),
            active: is_active,
            geometry: definition.geometry.as_ref().map(exported_resource),
            textures: scripts.metered(&definition.textures).map(exported_resource).collect(),
            materials: rules.add(scripts, (&definition.materials, Case::Heeded), &exports, |molang| {
                resource(scripts, molang, &context)
            }),
            visibility: rules.add(
                scripts,
                (&definition.part_visibility, Case::Ignored),
                &exports,
                |molang| scripts.number(molang, &context, 1.0),
            ),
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
