//! The function that poses an entity: its scripts, and then its animations.

use std::cell::RefCell;
use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::channels::{ChannelSet, Property};
use super::clock::is_finite;
use super::playlist::{self, AnimationNode, Entry, Node, Playlist};
use super::render::{ListedController, Symbols};
use super::rest::{OwnRest, RestPose};
use super::value::Exports;
use super::{FrameValue, Motions, Posing};
use crate::engine::Unit;
use crate::entity::effect::{Edge, EffectKey, EffectKind, Effects, cues};
use crate::ir::{Builder, LocalId, Term, Type};
use crate::model::{CHANNELS_PER_BONE, Skeleton};
use crate::pack::analysis::{Clock, FrameQuery};
use crate::pack::defs::animation::EffectCue;
use crate::pack::defs::controller::State;
use crate::pack::defs::entity::Entity;
use crate::runtime::{Routine, SlotId, Word};
use crate::scripts::trace::{EntryStatus, Probe, TraceKind, text_of};
use crate::scripts::{ScriptContext, Scripts, when};

/// All that the parts of a pose share.
pub(super) struct PoseBuilder<'s, 'a, 'b> {
    pub b: &'b Builder,
    pub scripts: &'s Scripts<'a>,
    pub skeleton: &'s Skeleton,
    entity: Option<&'a Entity>,
    /// Always finite.
    pub delta_time: Term<'b>,
    pub rest: RestPose<'s, 'b>,
    /// By bone: the channels that some animation can change.
    pub moved: Vec<ChannelSet>,
    /// The offset so far of each of those channels. The others stay at rest.
    pub sums: BTreeMap<usize, LocalId>,
    /// Whether a bone's rotation is relative to the entity, for those that an animation makes so.
    pub detached: BTreeMap<usize, LocalId>,
    effects: &'s Effects,
    /// All uses of a cue share one.
    keys: RefCell<HashMap<*const EffectCue, EffectKey>>,
}

/// Gives `None` if the meter is spent.
pub(super) fn build<'a>(
    scripts: &Scripts<'a>,
    entity: Option<&'a Entity>,
    mut playlist: Playlist<'a>,
    skeleton: &Skeleton,
    symbols: &Symbols,
    render_controllers: &[ListedController<'a>],
    has_own_rest: bool,
) -> Option<Posing> {
    let builder = scripts.builder(256);
    let b = &builder;
    let mut context = ScriptContext::outside(b);
    if let Some(clock) = playlist.script_clock {
        context = context.with(FrameQuery::AnimTime, b.load(clock, Type::Number));
    }
    let own = entity.map(|entity| &entity.scripts);
    let initialized = own.and_then(|own| own.initialize.as_ref()).map(|script| {
        let initialized = scripts.slot();
        once(b, initialized, || scripts.run([script], &context));
        initialized
    });
    scripts.run(own.and_then(|own| own.pre_animation.as_ref()), &context);

    let mut rest = RestPose::new(scripts, &context, skeleton, symbols, render_controllers);
    let own_body = has_own_rest.then(|| scripts.slot()).inspect(|&slot| rest.allow_own(slot));
    let effects = Effects::default();
    let mut pose = PoseBuilder::new(b, scripts, entity, (skeleton, rest), &effects);
    pose.declare_locals(&playlist, false);
    pose.play(&playlist.entries, b.number(1.0), &ScriptContext::outside(b));

    let exports = Exports::new(scripts);
    let overall = scripts.number(own.and_then(|own| own.scale.as_ref()), &context, 1.0);
    let along = |axis: usize| {
        overall * scripts.number(own.and_then(|own| own.axis_scale[axis].as_ref()), &context, 1.0)
    };
    let scale = [0, 1, 2].map(|axis| exports.export(along(axis)));
    let (body, motions) = (exports.export(pose.rest.body), pose.motions(&exports));
    let posed = motions.iter().next().map(|_| scripts.slot()).inspect(|&slot| b.store(slot, b.number(1.0)));

    let own_rest = own_body.map(|body| OwnRest { body, channels: pose.rest.own_slots() });
    let mut uses = playlist.controllers.iter_mut();
    playlist::for_each_entry(scripts, &playlist.entries, &mut |entry| {
        let Node::Controller(node) = &entry.node else { return };
        let Some(used) = uses.next() else { return };
        for (at, (state, entries)) in node.controller.states.values().zip(&node.states).enumerate() {
            used.effects.extend(pose.keys_of(state).chain(pose.effects_within(entries)).map(|key| (at, key)));
        }
    });
    drop(pose);
    let unit = Unit::from_function(scripts.core, scripts.layout, builder.finish()?);
    let posed = posed.map_or(FrameValue::Constant(Word::ONE), FrameValue::Slot);
    Some(Posing {
        unit,
        initialized,
        body,
        scale,
        posed,
        motions,
        controllers: playlist.controllers,
        effects,
        own_rest,
    })
}

/// Builds `body` so that it runs while `flag` is 0, and sets the flag.
pub(super) fn once(b: &Builder, flag: SlotId, body: impl FnOnce()) {
    when(b.load(flag, Type::Number).eq(0.0), || {
        b.store(flag, b.number(1.0));
        body();
    });
}

impl<'s, 'a, 'b> PoseBuilder<'s, 'a, 'b> {
    pub fn new(
        b: &'b Builder,
        scripts: &'s Scripts<'a>,
        entity: Option<&'a Entity>,
        (skeleton, rest): (&'s Skeleton, RestPose<'s, 'b>),
        effects: &'s Effects,
    ) -> Self {
        let (step, (moved, sums, detached, keys)) = (scripts.clock(Clock::DeltaTime, b), Default::default());
        let delta_time = is_finite(step).select(step, 0.0);
        Self { b, scripts, skeleton, entity, delta_time, rest, moved, sums, detached, effects, keys }
    }

    /// Gives a local to all that an animation can change, or in the plain build to every channel.
    /// `is_on_top` is whether the playlist starts from a pose, which an animation may override.
    pub fn declare_locals(&mut self, playlist: &Playlist<'a>, is_on_top: bool) {
        let (b, scripts) = (self.b, self.scripts);
        let (mut moved, mut detached) =
            (vec![ChannelSet::default(); self.skeleton.bones.len()], BTreeMap::new());
        for summary in &playlist.animations {
            let resets = is_on_top && summary.animation.override_previous_animation;
            for (index, bone, channels) in self.bones_of(summary) {
                moved[index] |= if resets { ChannelSet::ALL } else { channels };
                if resets || bone.rotation_relative_to_entity {
                    detached.entry(index).or_insert_with(|| b.local_number(b.number(0.0)));
                }
            }
        }
        let summed = moved.iter().enumerate().flat_map(|(bone, &moved)| self.or_all(moved).of_bone(bone));
        self.sums =
            scripts.metered(summed).map(|channel| (channel, b.local_number(self.unmoved(channel)))).collect();
        (self.moved, self.detached) = (moved, detached);
    }

    /// A channel of the pose so far, with the rest pose.
    pub fn channel(&self, channel: usize) -> Term<'b> {
        match Property::of_channel(channel) {
            Property::Scale => self.offset(channel),
            _ => self.rest.channel(self.scripts, channel) + self.offset(channel),
        }
    }

    /// What has been added to a position or rotation so far, or the scale so far.
    pub fn offset(&self, channel: usize) -> Term<'b> {
        self.sums.get(&channel).map_or_else(|| self.unmoved(channel), |&sum| self.b.get(sum))
    }

    /// The offset of a channel at rest. It is a negative zero, as adding to that takes no instruction.
    pub fn unmoved(&self, channel: usize) -> Term<'b> {
        self.b.number(if Property::of_channel(channel) == Property::Scale { 1.0 } else { -0.0 })
    }

    /// `moved`, or every channel in the plain build.
    pub fn or_all(&self, moved: ChannelSet) -> ChannelSet {
        if self.scripts.optimises() { moved } else { ChannelSet::ALL }
    }

    /// Sets the offset of a channel that is one of those [`moved`](Self::moved).
    pub fn set_offset(&self, channel: usize, value: Term<'b>) {
        match self.sums.get(&channel) {
            Some(&sum) => self.b.set(sum, value),
            None => debug_assert!(self.scripts.meter.is_spent()),
        }
    }

    /// Plays a list of entries. One whose weight is below epsilon is skipped, and its clock stands.
    pub fn play(&self, entries: &[Entry<'a>], inherited: Term<'b>, context: &ScriptContext<'_, 'b>) {
        for entry in self.scripts.metered(entries) {
            let own = entry
                .weight
                .map_or(self.b.number(1.0), |weight| self.scripts.number(weight, &context.deciding(), 0.0));
            let weight = inherited * own;
            self.note_entry(entry, own, context.shared(weight));
            entry.idle.inspect(|&idle| self.b.store(idle, (!own.ge(f32::EPSILON)).to_number()));
            when(weight.ge(f32::EPSILON), || match &entry.node {
                Node::Animation(node) => self.animation(node, weight, context),
                Node::Controller(node) => self.controller(node, weight, context),
            });
        }
    }

    fn note_entry(&self, entry: &Entry<'a>, own: Term<'b>, weight: Term<'b>) {
        self.scripts.probe(weight, || {
            let (id, status) = match &entry.node {
                Node::Animation(AnimationNode { summary, .. }) => {
                    let status = match summary.animation {
                        animation if animation.bones.is_empty() => EntryStatus::Playing,
                        _ if self.bones_of(summary).next().is_none() => EntryStatus::NoBones,
                        animation if animation.override_previous_animation => EntryStatus::Overriding,
                        _ => EntryStatus::Playing,
                    };
                    (&summary.animation.id, status)
                }
                Node::Controller(node) => (&node.controller.id, EntryStatus::Playing),
            };
            let kind = TraceKind::Entry { id: id.text.clone(), weight: 0.0, status };
            (Probe::Event(kind, entry.weight.and_then(text_of)), self.b.number(1.0))
        });
        self.scripts.probe(weight, || (Probe::Withdraw, own.ge(f32::EPSILON) & !weight.ge(f32::EPSILON)));
    }

    /// The number in a slot, or 0 if the playlist found none needed.
    pub fn load(&self, slot: Option<SlotId>) -> Term<'b> {
        slot.map_or(self.b.number(0.0), |slot| self.b.load(slot, Type::Number))
    }

    pub fn store(&self, slot: Option<SlotId>, value: Term<'b>) {
        slot.inspect(|&slot| self.b.store(slot, value));
    }

    /// Tells the host to start or end an effect.
    pub fn raise(&self, kind: EffectKind, cue: &EffectCue, edge: Edge) {
        let add = || self.effects.add(kind, cue, self.entity);
        let key = *self.keys.borrow_mut().entry(std::ptr::from_ref(cue)).or_insert_with(add);
        self.b.call(Routine::Raise(key.signal(edge)), &[], Type::Number);
    }

    fn keys_of(&self, state: &State) -> impl Iterator<Item = EffectKey> {
        self.scripts
            .metered(cues(state))
            .filter_map(|(_, cue)| self.keys.borrow().get(&std::ptr::from_ref(cue)).copied())
    }

    /// The effects of every state of the controllers among `entries`.
    pub fn effects_within(&self, entries: &[Entry<'a>]) -> Vec<EffectKey> {
        let mut keys = Vec::new();
        playlist::for_each_entry(self.scripts, entries, &mut |entry| {
            if let Node::Controller(node) = &entry.node {
                keys.extend(node.controller.states.values().flat_map(|state| self.keys_of(state)));
            }
        });
        keys
    }

    /// Leaves in slots the offsets that are not constant.
    fn motions(&self, exports: &Exports<'_, 'a>) -> Motions {
        let (b, mut motions) = (self.b, Motions::default());
        for (&channel, &sum) in self.scripts.metered(&self.sums) {
            let neutral = Property::of_channel(channel).neutral();
            if b.get(sum).constant() != Some(neutral) {
                motions
                    .entry(channel / CHANNELS_PER_BONE)
                    .set(channel % CHANNELS_PER_BONE, exports.export(b.get(sum)));
            }
        }
        for (&bone, &local) in &self.detached {
            motions.entry(bone).detached = Some(exports.export(b.get(local)));
        }
        motions
    }
}
