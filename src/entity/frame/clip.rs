//! An animation that a host plays on one entity, as a function of its own on the type's layout.
//!
//! All of a type's clips share their slots. Before each run, the caller puts there the pose so far and what
//! the clip remembers, and takes them out after it. So a type's entities do not grow with its emotes.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hashbrown::HashMap;

use super::Frame;
use super::playlist::{self, Playlist};
use super::pose::PoseBuilder;
use super::rest::RestPose;
use crate::engine::Unit;
use crate::entity::{EffectKey, PlayError};
use crate::ir::{Builder, LocalId, Type};
use crate::pack::analysis::FrameQuery;
use crate::runtime::{SlotId, SlotKind, Value};
use crate::scripts::{ScriptContext, Scripts};
use crate::syntax::Language;
use crate::{Dialect, Version, stack};

/// Servers choose stop expressions, so only this many are kept for a type.
const MOST_STOPS: usize = 256;

/// The bytes of one, and the names and literals that they may add to a type's layout together.
const LONGEST_STOP: usize = 4096;
const MOST_STOP_NAMES: usize = 1024;

/// A played animation, or a stop expression.
pub(in crate::entity) struct Clip {
    pub unit: Arc<Unit>,
    /// What it keeps from one frame to the next. It starts with zeros.
    pub memory: Vec<SlotId>,
    /// By channel: the offsets that it reads and writes, and the rest pose that it reads.
    pub offsets: BTreeMap<usize, SlotId>,
    pub rest: BTreeMap<usize, SlotId>,
    /// By bone.
    pub detached: BTreeMap<usize, SlotId>,
    /// For the game's names that it reads, and the type itself does not.
    pub defaults: Vec<(SlotId, Value)>,
    /// Those of its controllers' states, which end when it does.
    pub effects: Vec<EffectKey>,
}

/// The slots that every clip has.
#[derive(Clone, Copy)]
pub(in crate::entity) struct ClipSlots {
    pub weight: SlotId,
    /// The seconds since it began.
    pub time: SlotId,
    /// Whether all, and any, of its animations have finished.
    pub finished: [SlotId; 2],
    /// What a stop expression gives.
    pub stops: SlotId,
}

type Cache<K, V> = Mutex<HashMap<K, V>>;

#[derive(Default)]
pub(in crate::entity) struct Clips {
    slots: OnceLock<ClipSlots>,
    stop_names: AtomicUsize,
    /// By identifier.
    animations: Cache<Arc<str>, Result<Arc<Clip>, PlayError>>,
    stops: Cache<(Arc<str>, Version), Arc<Clip>>,
}

impl Clips {
    /// Those that have been compiled so far.
    pub fn units(&self) -> Vec<Arc<Unit>> {
        let animations = self.animations.lock().unwrap_or_else(PoisonError::into_inner);
        let stops = self.stops.lock().unwrap_or_else(PoisonError::into_inner);
        animations.values().flatten().chain(stops.values()).map(|clip| clip.unit.clone()).collect()
    }
}

impl Frame {
    pub fn clip_slots(&self) -> ClipSlots {
        *self.clips.slots.get_or_init(|| {
            let [weight, time, all, any, stops] =
                ["<weight>", "<time>", "<all>", "<any>", "<stops>"].map(|name| {
                    self.layout.intern(SlotKind::Engine, name, &[], usize::MAX).unwrap_or(SlotId::THIS)
                });
            ClipSlots { weight, time, finished: [all, any], stops }
        })
    }

    /// The animation or controller with this short name or identifier, which is compiled only once.
    pub fn clip(&self, name: &str) -> Result<Arc<Clip>, PlayError> {
        let (all, entity) = (&self.packs.definitions, self.definition());
        let id = entity.and_then(|entity| entity.animations.get(name)).map_or(name, |id| &id.text);
        let found = self.packs.animation(id).map(|it| &it.id).or_else(|| Some(&all.controllers.get(id)?.id));
        let id = &found.ok_or_else(|| PlayError::UnknownAnimation(name.into()))?.text;
        let build = || {
            self.build_clip(true, |scripts, b, slots| {
                let playlist = Playlist::of_one(scripts, all, entity, id);
                scripts.keep_temps();
                let rest = RestPose::in_slots(b, &self.skeleton);
                let mut pose =
                    PoseBuilder::new(b, scripts, entity, (&self.skeleton, rest), &self.posing.effects);
                pose.declare_locals(&playlist, true);
                let place = |locals: &BTreeMap<usize, LocalId>| -> BTreeMap<_, _> {
                    scripts.metered(locals.keys()).map(|&key| (key, scripts.slot())).collect()
                };
                let (offsets, detached) = (place(&pose.sums), place(&pose.detached));
                let locals = || {
                    pose.sums
                        .values()
                        .zip(offsets.values())
                        .chain(pose.detached.values().zip(detached.values()))
                };
                locals().for_each(|(&local, &slot)| b.set(local, b.load(slot, Type::Number)));
                pose.play(&playlist.entries, b.load(slots.weight, Type::Number), &ScriptContext::outside(b));
                locals().for_each(|(&local, &slot)| b.store(slot, b.get(local)));
                let finished: [_; 2] = pose.finished(&playlist.entries).into();
                slots
                    .finished
                    .into_iter()
                    .zip(finished)
                    .for_each(|(slot, holds)| b.store(slot, holds.to_number()));
                let mut memory = Vec::new();
                playlist::for_each_entry(scripts, &playlist.entries, &mut |entry| {
                    memory.extend(entry.slots())
                });
                Ok((
                    memory,
                    [offsets, pose.rest.own_slots(), detached],
                    pose.effects_within(&playlist.entries),
                ))
            })
        };
        let mut known = self.clips.animations.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(id.clone()).or_insert_with(build).clone()
    }

    pub fn stop_expression(&self, text: &Arc<str>, version: Version) -> Result<Arc<Clip>, PlayError> {
        let mut known = self.clips.stops.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(clip) = known.get(&(text.clone(), version)) {
            return Ok(clip.clone());
        }
        if text.len() > LONGEST_STOP {
            return Err(PlayError::TooLarge(
                format!("has a stop expression of more than {LONGEST_STOP} bytes").into(),
            ));
        }
        let (before, has_room) = (self.layout.size(), self.clips.stop_names.load(Relaxed) < MOST_STOP_NAMES);
        let clip =
            self.build_clip(has_room, |scripts, b, ClipSlots { time, finished: [all, any], stops, .. }| {
                use FrameQuery::*;
                let supplied = [(AnimTime, time), (StateTime, time), (AllFinished, all), (AnyFinished, any)];
                let context = (supplied.into_iter())
                    .fold(ScriptContext::outside(b), |context, (query, slot)| {
                        context.with(query, b.load(slot, Type::Number))
                    });
                let value = scripts.text(text, Language::new(version, Dialect::Bedrock), &context);
                b.store(stops, value.map_err(PlayError::StopExpression)?);
                Ok(Default::default())
            });
        self.clips.stop_names.fetch_add(self.layout.size() - before, Relaxed);
        let clip = clip?;
        if known.len() == MOST_STOPS {
            known.clear();
        }
        known.insert((text.clone(), version), clip.clone());
        Ok(clip)
    }

    /// `body` gives the clip's memory, its offsets, rest pose and detached bones, and its effects.
    fn build_clip<'a>(
        &'a self,
        may_add_names: bool,
        body: impl FnOnce(
            &Scripts<'a>,
            &Builder,
            ClipSlots,
        )
            -> Result<(Vec<SlotId>, [BTreeMap<usize, SlotId>; 3], Vec<EffectKey>), PlayError>,
    ) -> Result<Arc<Clip>, PlayError> {
        let limits = &self.packs.analyser.core.limits;
        stack::on_new_stack(limits.depth.saturating_add(limits.controller_depth), || {
            let scripts = self.scripts(limits.entity_size).with_scratch_slots();
            let scripts = if may_add_names { scripts } else { scripts.with_most_names(0) };
            let b = scripts.builder(64);
            let (memory, [offsets, rest, detached], effects) = body(&scripts, &b, self.clip_slots())?;
            let function = b.finish().filter(|_| !scripts.meter.is_spent());
            let function = function.ok_or_else(|| PlayError::TooLarge(scripts.limit_passed().into()))?;
            let subject = self.subject();
            let mut own_variables = scripts.self_initialised();
            own_variables.extend(self.defaults.own_variables.iter().cloned());
            let new = function.reads(&self.layout).filter(|&slot| slot.index() >= self.defaults.slots);
            let defaults = (new.filter(|&slot| self.layout.info(slot).kind.is_for_hosts()))
                .filter_map(|slot| Some((slot, subject.default(self.layout.name(slot), &own_variables)?)))
                .collect();
            let unit = Unit::from_function(scripts.core, &self.layout, function);
            Ok(Arc::new(Clip { unit, memory, offsets, rest, detached, defaults, effects }))
        })
    }
}
