//! The function that poses an entity: its scripts, then its animations, then the channels.

use std::cell::RefCell;
use std::collections::BTreeMap;

use hashbrown::HashMap;
use indexmap::IndexMap;

use super::channels::ChannelSet;
use super::clock::is_finite;
use super::parsed::FrameQuery;
use super::playlist::{Entry, Node, Playlist};
use super::render::{ListedController, Symbols};
use super::rest::RestPose;
use super::scripts::{ScriptContext, Scripts};
use super::value::Exports;
use super::{FrameValue, Posing, when};
use crate::engine::{Options, Unit, analyse};
use crate::entity::{Effect, EffectKind};
use crate::ir::{Builder, LocalId, Term, Type, Want};
use crate::model::Skeleton;
use crate::pack::defs::animation::EffectCue;
use crate::pack::defs::entity::Entity;
use crate::pack::game;
use crate::runtime::{GROUP, Routine, Signal, SlotId, Word};

/// All that the parts of a pose share.
pub(super) struct PoseBuilder<'s, 'a, 'b> {
    pub b: &'b Builder,
    pub scripts: &'s Scripts<'a>,
    pub skeleton: &'s Skeleton,
    entity: Option<&'a Entity>,
    /// Always finite.
    pub delta_time: Term<'b>,
    rest: RestPose<'s, 'b>,
    /// By bone: the channels that some animation can change.
    pub moved: Vec<ChannelSet>,
    /// The sum so far of each of those channels. The others stay at rest.
    sums: HashMap<usize, LocalId>,
    /// Whether a bone's rotation is relative to the entity, for those that an animation makes so.
    pub detached: BTreeMap<usize, LocalId>,
    /// By signal. All uses of a cue share one.
    effects: RefCell<IndexMap<*const EffectCue, Effect, foldhash::fast::RandomState>>,
}

/// Gives `None` if the meter is spent.
pub(super) fn build<'a>(
    scripts: &Scripts<'a>,
    entity: Option<&'a Entity>,
    playlist: Playlist<'a>,
    skeleton: &Skeleton,
    symbols: &Symbols,
    render_controllers: &[ListedController<'a>],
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

    let rest = RestPose::new(scripts, &context, skeleton, symbols, render_controllers);
    let mut pose = PoseBuilder {
        b,
        scripts,
        skeleton,
        entity,
        delta_time: delta_time(scripts, &context),
        rest,
        moved: Vec::new(),
        sums: HashMap::new(),
        detached: BTreeMap::new(),
        effects: RefCell::default(),
    };
    pose.declare_locals(&playlist);
    pose.play(&playlist.entries, b.number(1.0), &ScriptContext::outside(b));

    let exports = Exports::new(scripts);
    let overall = scripts.number(own.and_then(|own| own.scale.as_ref()), &context, 1.0);
    let along = |axis: usize| {
        overall * scripts.number(own.and_then(|own| own.axis_scale[axis].as_ref()), &context, 1.0)
    };
    let scale = [0, 1, 2].map(|axis| exports.export(along(axis)));
    let mut detached = vec![FrameValue::Constant(Word::ZERO); skeleton.bones.len()];
    pose.detached.iter().for_each(|(&bone, &local)| detached[bone] = exports.export(b.get(local)));
    let body = exports.export(pose.rest.body);
    pose.write_channels();

    let effects = pose.effects.take().into_values().collect();
    drop(pose);
    let unit = Unit::from_function(scripts.core, scripts.layout, builder.finish()?);
    Some(Posing { unit, initialized, body, scale, detached, controllers: playlist.controllers, effects })
}

/// Builds `body` so that it runs while `flag` is 0, and sets the flag.
pub(super) fn once(b: &Builder, flag: SlotId, body: impl FnOnce()) {
    when(b.load(flag, Type::Number).eq(0.0), || {
        b.store(flag, b.number(1.0));
        body();
    });
}

/// `q.delta_time`, however the host has bound it, or 0 if that is not finite.
fn delta_time<'b>(scripts: &Scripts<'_>, context: &ScriptContext<'_, 'b>) -> Term<'b> {
    let core = scripts.core;
    let analysed = analyse(
        "q.delta_time",
        &Options::new(),
        &game::resolver(&core.bindings, None),
        &crate::Limits::default(),
    );
    let given = analysed
        .ok()
        .and_then(|(tree, _)| scripts.lower_tree(&tree, context, Want::Number).ok())
        .unwrap_or(context.b.number(0.0));
    is_finite(given).select(given, 0.0)
}

impl<'a, 'b> PoseBuilder<'_, 'a, 'b> {
    /// Gives a local to all that an animation can change, or in the plain build to every channel.
    fn declare_locals(&mut self, playlist: &Playlist<'a>) {
        let (b, scripts) = (self.b, self.scripts);
        let (mut moved, mut detached) =
            (vec![ChannelSet::default(); self.skeleton.bones.len()], BTreeMap::new());
        for (index, bone, channels) in playlist.animations.iter().flat_map(|summary| self.bones_of(summary)) {
            moved[index] |= channels;
            if bone.rotation_relative_to_entity {
                detached.entry(index).or_insert_with(|| b.local_number(b.number(0.0)));
            }
        }
        let or_all = |moved| if scripts.optimises() { moved } else { ChannelSet::ALL };
        let summed = moved.iter().enumerate().flat_map(|(bone, &moved)| or_all(moved).of_bone(bone));
        self.sums =
            scripts.metered(summed).map(|channel| (channel, b.local_number(self.rest(channel)))).collect();
        (self.moved, self.detached) = (moved, detached);
    }

    /// A channel of the rest pose.
    pub fn rest(&self, channel: usize) -> Term<'b> {
        self.rest.channel(channel)
    }

    /// A channel of the pose so far.
    pub fn channel(&self, channel: usize) -> Term<'b> {
        self.sums.get(&channel).map_or_else(|| self.rest(channel), |&sum| self.b.get(sum))
    }

    /// Sets a channel that is one of those [`moved`](Self::moved).
    pub fn set_channel(&self, channel: usize, value: Term<'b>) {
        match self.sums.get(&channel) {
            Some(&sum) => self.b.set(sum, value),
            None => debug_assert!(self.scripts.meter.is_spent()),
        }
    }

    /// Plays a list of entries. One whose weight is below epsilon is skipped, and its clock stands.
    pub fn play(&self, entries: &[Entry<'a>], inherited: Term<'b>, context: &ScriptContext<'_, 'b>) {
        for entry in self.scripts.metered(entries) {
            let weight = inherited
                * entry.weight.map_or(self.b.number(1.0), |weight| self.scripts.number(weight, context, 0.0));
            when(weight.ge(f32::EPSILON), || match &entry.node {
                Node::Animation(node) => self.animation(node, weight, context),
                Node::Controller(node) => self.controller(node, weight, context),
            });
        }
    }

    /// The number in a slot, or 0 if the playlist found none needed.
    pub fn load(&self, slot: Option<SlotId>) -> Term<'b> {
        slot.map_or(self.b.number(0.0), |slot| self.b.load(slot, Type::Number))
    }

    pub fn store(&self, slot: Option<SlotId>, value: Term<'b>) {
        slot.inspect(|&slot| self.b.store(slot, value));
    }

    /// Tells the host to start a particle or sound effect.
    pub fn raise(&self, kind: EffectKind, cue: &EffectCue) {
        let effects = &mut *self.effects.borrow_mut();
        let entry = effects.entry(std::ptr::from_ref(cue));
        self.b.call(Routine::Raise(Signal(entry.index() as u32)), &[], Type::Number);
        entry.or_insert_with(|| Effect::new(kind, cue, self.entity));
    }

    /// Writes the channels that can differ from the default rest pose, which the buffer holds
    /// already. Their neighbours go along, as vector code stores four for the price of one.
    fn write_channels(&self) {
        let (b, resting) = (self.b, &self.skeleton.models[0].rest);
        let moves = |&channel: &usize| {
            !self.scripts.optimises()
                || self.channel(channel).operand().as_constant() != Some(Word::number(resting[channel]))
        };
        let mut next = 0;
        while let Some(first) = (next..resting.len()).find(moves).filter(|_| !self.scripts.meter.is_spent()) {
            let first = first.min(resting.len().saturating_sub(GROUP)).max(next);
            next = resting.len().min(first + GROUP);
            (first..next).for_each(|channel| b.output(channel as u32, self.channel(channel)));
        }
    }
}
