//! One use of an animation: its clock, its delays and its events.

use super::clock::{compensated_sum, is_finite};
use super::playlist::AnimationNode;
use super::pose::{PoseBuilder, once};
use crate::entity::effect::{Edge, EffectKind};
use crate::ir::Term;
use crate::pack::analysis::{Clock, FrameQuery};
use crate::pack::defs::animation::{Animation, Looping};
use crate::scripts::trace::{EntryStatus, Probe, text_of};
use crate::scripts::{ScriptContext, when};

/// A delay is over when less than this many seconds are left, which absorbs rounding in the sum.
const DELAY_TOLERANCE: f32 = 1e-6;

impl<'a, 'b> PoseBuilder<'_, 'a, 'b> {
    pub fn animation(&self, node: &AnimationNode<'a>, weight: Term<'b>, context: &ScriptContext<'_, 'b>) {
        let (b, animation) = (self.b, node.summary.animation);
        let (length, before) = (animation.length, self.load(node.clock.time));
        if let (Some(started), Some(delay)) = (node.started, &animation.start_delay) {
            let outer = context.with(FrameQuery::AnimTime, before);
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
            let raw = self.next_time(node, before, step, context);
            b.set(time, self.advance(node, before, raw, context));
            b.set(
                visible,
                if animation.looping == Looping::Once {
                    (!raw.gt(length)).to_number()
                } else {
                    b.number(1.0)
                },
            );
        });

        let is_visible = b.get(visible).is_true();
        self.scripts.probe(weight, || (Probe::Status(EntryStatus::Delayed), waiting & !is_visible));
        self.scripts.probe(weight, || (Probe::Status(EntryStatus::Finished), !waiting & !is_visible));
        when(is_visible, || {
            let context = self.at_time(node, b.get(time), context);
            let Some(blend_weight) = &animation.blend_weight else {
                return self.channels(&node.summary, b.get(time), weight, &context);
            };
            let weight = weight * self.scripts.number(blend_weight, &context.deciding(), 1.0);
            self.scripts
                .probe(context.shared(weight), || (Probe::BlendWeight(text_of(blend_weight)), b.number(1.0)));
            when(weight.ge(f32::EPSILON), || self.channels(&node.summary, b.get(time), weight, &context));
        });
    }

    /// What an animation's channels and events see when its clock is at `time`.
    fn at_time<'c>(
        &self,
        node: &AnimationNode<'a>,
        time: Term<'b>,
        outer: &ScriptContext<'c, 'b>,
    ) -> ScriptContext<'c, 'b> {
        let is_age =
            node.summary.animation.anim_time_is_age && node.summary.queries.has(FrameQuery::AnimTime);
        outer.with(
            FrameQuery::AnimTime,
            if is_age { self.scripts.clock(Clock::LifeTime, self.b) } else { time },
        )
    }

    /// Where the clock goes from `before`, until it is wrapped or held. One that accumulates stands
    /// still rather than take a value that is not finite, which it would never lose.
    fn next_time(
        &self,
        node: &AnimationNode<'a>,
        before: Term<'b>,
        step: Term<'b>,
        context: &ScriptContext<'_, 'b>,
    ) -> Term<'b> {
        let Some(update) = &node.summary.animation.anim_time_update else {
            return self.tick(node.clock, step);
        };
        let update = |from| self.scripts.number(update, &context.with(FrameQuery::AnimTime, from), 0.0);
        if node.clock.residual.is_none() {
            let time = update(before);
            return if node.accumulates { is_finite(time).select(time, before) } else { time };
        }
        // The update is `q.anim_time` plus a step, so from the residual it gives the step to add.
        let carried = self.load(node.clock.residual);
        let (time, residual) = compensated_sum(before, update(carried));
        let is_valid = is_finite(time);
        self.store(node.clock.residual, is_valid.select(residual, carried));
        is_valid.select(time, before)
    }

    /// Moves the clock from `before` to `raw`, wrapped or held as the animation says, and passes the
    /// events between. Gives the time to pose at.
    fn advance(
        &self,
        node: &AnimationNode<'a>,
        before: Term<'b>,
        raw: Term<'b>,
        context: &ScriptContext<'_, 'b>,
    ) -> Term<'b> {
        let (b, animation, length) = (self.b, node.summary.animation, node.summary.animation.length);
        let repeats = animation.looping == Looping::Repeat && length > 0.0;
        let past_end = if repeats { raw.gt(length) } else { b.number(0.0) };
        let mut time = match animation.looping {
            Looping::Repeat if repeats => past_end.select(raw % length, raw),
            Looping::HoldOnLastFrame => raw.min(length),
            _ => raw,
        };
        self.store(node.finished, raw.ge(length).select(1.0, self.load(node.finished)));
        // A clock that is set from outside is past the end in every frame, but seldom goes round.
        let wraps = if node.accumulates { past_end } else { past_end & time.lt(before) };

        // `started` is 2 once events have been passed up to `before`; until then, time 0 lies ahead.
        let from = self.load(node.started).eq(2.0).select(before, f32::NEG_INFINITY);
        let (mut pausing, at) = (b.number(0.0), context.with(FrameQuery::AnimTime, time));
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
        self.store(node.clock.time, time);
        self.store(node.started, pausing.select(1.0, 2.0));

        if node.summary.has_events {
            let at = self.at_time(node, time, context);
            if repeats {
                when(wraps, || self.events(animation, from, b.number(length), &at));
            }
            let until = if length > 0.0 { b.number(length).min(time) } else { time };
            when(!pausing, || self.events(animation, wraps.select(f32::NEG_INFINITY, from), until, &at));
        }
        pausing.select(length, time)
    }

    /// Runs the timeline and raises the effects that lie after `from`, up to and including `until`.
    fn events(
        &self,
        animation: &'a Animation,
        from: Term<'b>,
        until: Term<'b>,
        context: &ScriptContext<'_, 'b>,
    ) {
        let passed = |time: f32| from.lt(time) & until.ge(time);
        for together in self.scripts.metered(animation.timeline.chunk_by(|a, b| a.time == b.time)) {
            when(passed(together[0].time), || {
                self.scripts.run(together.iter().map(|entry| &entry.value), context)
            });
        }
        let particles = animation.particle_effects.iter().map(|effect| (EffectKind::Particle, effect));
        let sounds = animation.sound_effects.iter().map(|effect| (EffectKind::Sound, effect));
        let texts = animation.texts.iter().map(|text| (EffectKind::Event, text));
        let mut effects: Vec<_> = self.scripts.metered(particles.chain(sounds).chain(texts)).collect();
        crate::sort::by(&mut effects, |a, b| a.1.time.total_cmp(&b.1.time));
        for together in self.scripts.metered(effects.chunk_by(|a, b| a.1.time == b.1.time)) {
            when(passed(together[0].1.time), || {
                together.iter().for_each(|(kind, effect)| self.raise(*kind, &effect.value, Edge::Start));
            });
        }
    }
}
