//! Attachables, joined to the entities that hold or wear them.

use std::cell::LazyCell;
use std::sync::{Arc, Weak};

use glam::Mat4;
use hashbrown::HashMap;

use super::extra::Extra;
use super::frame::{Frame, Recipe};
use super::{Appearance, Crowd, EntityType, Pose, Resources, Skin};
use crate::model::{Bone, Model};
use crate::runtime::{Call, Host, SlotId, SlotKind};
use crate::syntax::CallbackId;
use crate::{Access, Entity, Name, Value, World};

/// Where an item is on its holder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum ItemSlot {
    MainHand,
    OffHand,
    Head,
    Chest,
    Legs,
    Feet,
    Body,
}

impl ItemSlot {
    /// Every slot.
    pub const ALL: [ItemSlot; 7] =
        [Self::MainHand, Self::OffHand, Self::Head, Self::Chest, Self::Legs, Self::Feet, Self::Body];

    /// What `c.item_slot` is for it.
    pub fn name(self) -> &'static str {
        ["main_hand", "off_hand", "head", "chest", "legs", "feet", "body"][self as usize]
    }
}

/// The entity that an attachable is on, as of the last [`Crowd::follow`].
#[derive(Clone)]
pub(super) struct Holder {
    entity: Entity,
    slot: ItemSlot,
    /// Its type, its skin, and the index of its body.
    look: Option<(Arc<Frame>, Option<Skin>, usize)>,
    /// The scale of its whole model.
    pub root: Mat4,
    matrices: Vec<Mat4>,
    /// The token of its crowd.
    crowd: Weak<()>,
    /// It was first met in the last frame, before the attachable's bindings were evaluated.
    was_new: bool,
}

impl Holder {
    pub fn body(&self) -> Option<&Model> {
        self.look.as_ref().and_then(|(frame, skin, body)| frame.model(skin.as_ref(), *body))
    }

    /// The frame of the holder's bone that `bone` follows, and whether its own rest pose counts.
    pub fn anchor(&self, appearance: Appearance<'_>, bone: &Bone) -> Option<(Mat4, bool)> {
        let (at, is_bound) = self.bone_for(appearance, bone.index(), bone.name())?;
        Some((*self.matrices.get(at)? * Mat4::from_translation(self.body()?.bones()[at].pivot()), is_bound))
    }

    /// The place in its body of the bone that one of the attachable's follows, and whether a binding names it.
    pub fn bone_for(&self, appearance: Appearance<'_>, index: usize, name: &str) -> Option<(usize, bool)> {
        let body = self.body()?;
        let bound = appearance.binding_of(index).and_then(|name| body.find_bone(name));
        Some((bound.or_else(|| body.find_bone(name))?, bound.is_some()))
    }
}

/// What a crowd of attachables reads of its holders through `->`.
#[derive(Default)]
pub(super) struct HolderValues {
    values: HashMap<(Entity, SlotId), Option<Value>>,
    /// The slots that are read so, and the inputs that are copied. They hold for a layout of this length.
    slots: Option<[Vec<SlotId>; 2]>,
    layout_len: usize,
    /// The poses have been updated since the values were taken.
    pub is_used: bool,
}

/// A host, whose world also has the holders.
pub(super) struct WithHolders<'a, H> {
    pub host: H,
    pub holders: &'a HolderValues,
}

impl<H: Host> World for WithHolders<'_, H> {
    fn is_alive(&self, entity: Entity) -> bool {
        self.host.world().is_alive(entity)
    }

    fn get(&self, entity: Entity, name: Name<'_>) -> Option<Value> {
        let known = self.holders.values.get(&(entity, name.slot().id)).cloned().flatten();
        known.or_else(|| self.host.world().get(entity, name))
    }

    fn set(&self, entity: Entity, name: Name<'_>, value: Value) {
        self.host.world().set(entity, name, value);
    }
}

impl<H: Host> Host for WithHolders<'_, H> {
    fn world(&self) -> &dyn World {
        self
    }

    #[inline]
    fn call(&self, callback: CallbackId, call: &mut Call<'_>) -> Value {
        self.host.call(callback, call)
    }
}

impl<'w, W: World, A: Access<W>> Crowd<W, A> {
    /// Puts one of this crowd's attachables on `holder`, an entity of another crowd, which this one is then
    /// to [`follow`](Self::follow).
    #[track_caller]
    pub fn attach(&mut self, index: usize, holder: Entity, slot: ItemSlot) {
        self.set_named(index, SlotKind::Context, "item_slot", slot.name().into());
        self.set_named(index, SlotKind::Context, "owning_entity", holder.into());
        let holder = Holder {
            entity: holder,
            slot,
            look: None,
            root: Mat4::IDENTITY,
            matrices: Vec::new(),
            crowd: Weak::new(),
            was_new: false,
        };
        Extra::change(&mut self.states, index, |extra, _| extra.holder = Some(holder));
    }

    /// Where an attachable is [attached](Self::attach).
    #[track_caller]
    pub fn held_at(&self, index: usize) -> Option<(Entity, ItemSlot)> {
        let (table, lane) = self.states.lane(index);
        Extra::of(table, lane)?.holder.as_ref().map(|holder| (holder.entity, holder.slot))
    }

    fn set_named(&mut self, index: usize, kind: SlotKind, key: &str, value: Value) {
        let (table, lane) = self.states.lane_mut(index);
        self.entity_type
            .layout()
            .find(kind, key)
            .into_iter()
            .for_each(|slot| table.set_any(slot, lane, value.clone()));
    }

    /// Joins this crowd's attachables to those of their holders that are in `holders`. Call it in each frame,
    /// after their poses are updated and before their appearances are, and then update this crowd.
    ///
    /// Each attachable runs its `parent_setup` on its holder, and is seen if that is seen and has not left the crowd. It takes the holder's
    /// bones, what it reads of the holder through `->`, and those of its own inputs that the holder has too.
    /// Its matrices are then in the holder's model space.
    pub fn follow(&mut self, holders: &mut Crowd<W, A>, world: &A::World<'w>) {
        self.check_states();
        let kind = self.entity_type.clone();
        let (frame, theirs) = (&kind.frame, holders.entity_type.frame.clone());
        if std::mem::take(&mut self.holder_values.is_used) {
            self.holder_values.values.clear();
        }
        let is_current =
            std::mem::replace(&mut self.holder_values.layout_len, frame.layout.len()) == frame.layout.len();
        let [read, inputs] = self.holder_values.slots.take().filter(|_| is_current).unwrap_or_else(|| {
            let is_copied = |name: &Name<'_>| name.query().is_some() && !frame.is_of_model(*name);
            let inputs = kind.reads().into_iter().filter(is_copied).collect();
            [kind.reads_of_others(), inputs].map(|names| names.iter().map(|name| name.slot().id).collect())
        });
        let pair = |&slot: &SlotId| Some((slot, theirs.layout.visible(frame.layout.name(slot))?));
        // Most crowds hold none of this one's attachables.
        let pairs = LazyCell::new(|| {
            [&read, &inputs].map(|slots| slots.iter().filter_map(pair).collect::<smallvec::SmallVec<_, 32>>())
        });
        for index in 0..self.states.len() {
            let Some((entity, at)) =
                self.held_at(index).and_then(|(it, _)| Some((it, holders.states.index_of(it)?)))
            else {
                let (table, lane) = self.states.lane(index);
                let holder = Extra::of(table, lane).and_then(|extra| extra.holder.as_ref());
                if holder.is_some_and(|holder| holder.crowd.as_ptr() == Arc::as_ptr(holders.token())) {
                    self.set_seen(index, false);
                }
                continue;
            };
            self.set_seen(index, holders.is_seen(at));
            let (table, lane) = self.states.lane(index);
            if !table.is_active(lane) {
                continue;
            }
            holders.equip(at, &kind, world);
            let [read_pairs, input_pairs] = &*pairs;
            let ((from, from_lane), (to, lane)) = (holders.states.lane(at), self.states.lane_mut(index));
            self.holder_values
                .values
                .extend(read_pairs.iter().map(|&(own, slot)| ((entity, own), from.read(slot, from_lane))));
            for &(own, slot) in input_pairs {
                to.set(frame.layout.handle(own), lane, from.read(slot, from_lane).unwrap_or_default());
            }
            let pose = Pose::new(&theirs, &holders.states, at);
            let is_new = Extra::change(&mut self.states, index, |extra, states| {
                let Some(holder) = &mut extra.holder else { return false };
                holder.root = Mat4::from_scale(pose.scale());
                pose.matrices(pose.body(), &mut holder.matrices);
                let is_new = holder.body().is_none_or(|known| !std::ptr::eq(known, pose.body()));
                if std::mem::replace(&mut holder.was_new, is_new) || is_new {
                    holder.crowd = Arc::downgrade(holders.token());
                    holder.look = Some((theirs.clone(), pose.skin().cloned(), pose.body().index()));
                    frame.fit(states, index, extra);
                }
                is_new
            });
            if is_new {
                self.set_named(index, SlotKind::Input, "owner_identifier", (*theirs.id).into());
            }
        }
        drop(pairs);
        self.holder_values.slots = Some([read, inputs]);
    }
}

impl<'w, W: World, A: Access<W>> Resources<W, A> {
    /// The attachable that shows an item on entities of this type: one that lists the item under a condition
    /// that holds for them, or else the one with the item's identifier.
    pub fn attachable_for(
        &self,
        item: &str,
        holder: &EntityType<W, A>,
        world: &A::World<'w>,
    ) -> Option<EntityType<W, A>> {
        let listing =
            self.packs.definitions.attachables.values().rev().filter(|it| it.items.get(item).is_some());
        let applies = |kind: &EntityType<W, A>| {
            let mut crowd = Crowd::new(kind);
            let index = crowd.spawn(Entity::NONE);
            crowd.set_named(index, SlotKind::Input, "owner_identifier", holder.id().into());
            crowd.run_on(index, &kind.frame.rendering.unit, world);
            crowd.appearance(index).items().any(|listed| listed.eq_ignore_ascii_case(item))
        };
        listing.filter_map(|it| self.attachable(&it.id.text)).find(applies).or_else(|| self.attachable(item))
    }
}

/// The path of the texture that babies' armour has in place of this one.
pub(super) fn baby_texture(adult: &str) -> Option<String> {
    let stem = adult
        .strip_suffix("_1")
        .or(adult.strip_suffix("_2"))
        .filter(|it| it.starts_with("textures/models/armor/"))?;
    let longer =
        [("/chain", "mail"), ("/turtle", "_scute")].into_iter().find(|short| stem.ends_with(short.0));
    Some(format!("{stem}{}_baby", longer.map_or("", |it| it.1)))
}

impl<W: World, A: Access<W>> Resources<W, A> {
    /// A new type like a piece of vanilla's armour, with the model and texture that the game gives it on a baby.
    /// Gives `None` for an attachable that has no such model.
    pub fn for_baby(&self, armor: &EntityType<W, A>) -> Option<EntityType<W, A>> {
        let mut entity = armor.frame.definition()?.clone();
        let piece = entity.geometries.get("default")?.text.split_once(".armor.")?.1;
        let geometry =
            self.packs.definitions.geometries.get(&format!("geometry.humanoid.baby.armor.{piece}"))?.clone();
        if let Some(path) = entity.textures.get_mut("default") {
            baby_texture(&path.text).into_iter().for_each(|baby| path.text = baby.into());
        }
        Some(self.build(&Recipe {
            entity: Some(entity.into()),
            geometry: Some(geometry),
            ..armor.frame.recipe.clone()
        }))
    }
}
