//! One use of an animation: its clock, its delays and its events.

use super::plan::AnimationNode;
use super::pose::{Poser, once};
use super::scripts::{FrameQuery, Place};
use super::when;
use crate::entity::EffectKind;
use crate::ir::Term;
use crate::pack::defs::animation::{Animation, Looping};

/// A delay is over when less than this many seconds are left, which absorbs rounding in the sum.
const DELAY_TOLERANCE: f32 = 1e-6;

impl<'a, 'b> Poser<'_, 'a, 'b> {
    pub fn animation(&self, node: &AnimationNode<'a>, weight: Term<'b>, place: &Place<'_, 'b>) {
        let (b, animation) = (self.b, node.animation);
        let (length, before) = (animation.length, self.load(node.time));
        let outer = place.with(FrameQuery::AnimTime, before);
        if let (Some(started), Some(delay)) = (node.started, &animation.start_delay) {
            once(b, started, || self.store(node.wait, self.scripts.number(delay, &outer, 0.0).max(0.0)));
        }

        // The part of the frame that a delay takes does not count for the clock.
        let wait = self.load(node.wait);
        let waiting = (wait - self.delta_time).gt(DELAY_TOLERANCE) & wait.gt(0.0);
        self.store(node.wait, waiting.select(wait - self.delta_time, 0.0));
        let step = if node.wait.is_some() {
            self.delta_time - wait.min(self.delta_time.max(0.0))
        } else {
            self.delta_time
        };

        // During a loop delay the last frame holds, and before the start there is no pose.
        let (time, visible) = (b.local_number(b.number(length)), b.local_number(self.load(node.looped)));
        when(!waiting, || {
            let raw = match &animation.anim_time_update {
                Some(update) => self.scripts.number(update, &outer, 0.0),
                None => before + step,
            };
            b.set(time, self.advance(node, before, raw, place));
            b.set(
                visible,
                if animation.looping == Looping::Once {
                    (!raw.gt(length)).to_number()
                } else {
                    b.number(1.0)
                },
            );
        });

        when(b.get(visible).is_true(), || {
            let place = place.with(FrameQuery::AnimTime, b.get(time));
            let Some(blend_weight) = &animation.blend_weight else {
                return self.channels(animation, b.get(time), weight, &place);
            };
            let weight = weight * self.scripts.number(blend_weight, &place, 1.0);
            when(weight.ge(f32::EPSILON), || self.channels(animation, b.get(time), weight, &place));
        });
    }

    /// Moves the clock from `before` to `raw`, wrapped or held as the animation says, and passes the
    /// events between. Gives the time to pose at.
    fn advance(
        &self,
        node: &AnimationNode<'a>,
        before: Term<'b>,
        raw: Term<'b>,
        place: &Place<'_, 'b>,
    ) -> Term<'b> {
        let (b, animation, length) = (self.b, node.animation, node.animation.length);
        let repeats = animation.looping == Looping::Repeat && length > 0.0;
        let past_end = if repeats { raw.gt(length) } else { b.number(0.0) };
        let mut time = match animation.looping {
            Looping::Repeat if repeats => past_end.select(raw % length, raw),
            Looping::HoldOnLastFrame => raw.min(length),
            _ => raw,
        };
        self.store(node.finished, (self.load(node.finished).is_true() | raw.ge(length)).to_number());
        // A clock that is set from outside is past the end in every frame, but seldom goes round.
        let wraps = if node.accumulates { past_end } else { past_end & time.lt(before) };

        // `started` is 2 once events have been passed up to `before`; until then, time 0 lies ahead.
        let from = self.load(node.started).eq(2.0).select(before, f32::NEG_INFINITY);
        let (mut pausing, at) = (b.number(0.0), place.with(FrameQuery::AnimTime, time));
        if node.looped.is_some() {
            let delay = b.local_number(b.number(0.0));
            when(wraps, || {
                b.set(delay, self.scripts.number(animation.loop_delay.as_ref(), &at, 0.0).max(0.0));
                self.store(node.looped, b.number(1.0));
            });
            let left = b.get(delay) - time;
            pausing = wraps & left.gt(DELAY_TOLERANCE);
            self.store(node.wait, pausing.select(left, 0.0));
            time = wraps.select((-left).max(0.0), time);
        }
        self.store(node.time, time);
        self.store(node.started, pausing.select(1.0, 2.0));

        let at = place.with(FrameQuery::AnimTime, time);
        if repeats {
            when(wraps, || self.events(animation, from, b.number(length), &at));
        }
        let until = if length > 0.0 { b.number(length).min(time) } else { time };
        when(!pausing, || self.events(animation, wraps.select(f32::NEG_INFINITY, from), until, &at));
        pausing.select(length, time)
    }

    /// Runs the timeline and raises the effects that lie after `from`, up to and including `until`.
    fn events(&self, animation: &'a Animation, from: Term<'b>, until: Term<'b>, place: &Place<'_, 'b>) {
        let passed = |time: f32| from.lt(time) & until.ge(time);
        for together in animation.timeline.chunk_by(|a, b| a.time == b.time) {
            when(passed(together[0].time), || {
                self.scripts.run(together.iter().map(|entry| &entry.value), place)
            });
        }
        let particles = animation.particle_effects.iter().map(|effect| (EffectKind::Particle, effect));
        let mut effects: Vec<_> = particles
            .chain(animation.sound_effects.iter().map(|effect| (EffectKind::Sound, effect)))
            .collect();
        effects.sort_by(|a, b| a.1.time.total_cmp(&b.1.time));
        for (kind, effect) in effects {
            when(passed(effect.time), || self.raise(kind, &effect.value));
        }
    }
}
