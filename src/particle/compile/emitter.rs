//! An emitter's start, and its update, which ends in the number of its births.

use super::Phase;
use super::writer::{ROUNDING, Writer, has_reached};
use crate::ir::Term;
use crate::pack::defs::particle::{Emitter, ParticleEffect};
use crate::scripts::when;

impl<'a, 'b> Writer<'_, 'a, 'b> {
    fn is_in(&self, phase: Phase) -> Term<'b> {
        self.load(self.slots.phase).eq(phase.code())
    }

    fn draw_emitter_randoms(&self) {
        self.slots.emitter_random.into_iter().for_each(|slot| self.store(slot, self.random()));
    }

    /// It stops where a pre-effect script is to run, and goes on from there the next time.
    pub fn start_emitter(&self, ParticleEffect { emitter, .. }: &'a ParticleEffect) {
        let (slots, has_script) = (self.slots, self.is_in(Phase::NewWithScript));
        when(self.is_in(Phase::New) | has_script, || {
            self.draw_emitter_randoms();
            self.run(emitter.creation.as_ref());
            self.store(slots.phase, has_script.select(Phase::AwaitingScript.code(), Phase::Created.code()));
        });
        when(self.is_in(Phase::Created), || {
            if let Some(once) = &emitter.once {
                self.store(slots.time_left.unwrap_or(slots.emitter_lifetime), self.number(once, 0.0));
            }
            self.begin_loop(emitter);
            self.set(slots.phase, Phase::Running.code());
            self.fire(&emitter.events.creation);
        });
    }

    fn begin_loop(&self, emitter: &'a Emitter) {
        let slots = self.slots;
        if let Some([active, sleep]) = &emitter.looping {
            self.store(slots.emitter_lifetime, self.number(active, 0.0));
            self.store(slots.sleep, self.number(sleep, 0.0).max(0.0));
        }
        if let (Some([_, most]), Some([_, slot])) = (&emitter.steady, slots.credit) {
            self.store(slot, self.number(most, 50.0).floor());
        }
        self.set(slots.burst_is_due, 1.0);
    }

    pub fn update_emitter(&self, ParticleEffect { emitter, .. }: &'a ParticleEffect) {
        let (slots, step) = (self.slots, self.load(self.slots.delta_time));
        // The last update's births and events still belonged to the loop before.
        if emitter.looping.is_some() {
            when(self.load(slots.loop_is_due).is_true(), || {
                [slots.loop_is_due, Some(slots.emitter_age)].into_iter().for_each(|slot| self.set(slot, 0.0));
                self.draw_emitter_randoms();
                self.perhaps(|| self.begin_loop(emitter));
            });
        }
        let before = self.load(slots.emitter_age);
        let now = before + step;
        self.store(slots.emitter_age, now);
        self.set(slots.births, 0.0);
        when(self.is_in(Phase::Running), || {
            self.run(emitter.per_update.as_ref());
            let (is_timed, lifetime) =
                (emitter.once.is_some() || emitter.looping.is_some(), self.load(slots.emitter_lifetime));
            let is_in_time =
                if is_timed { !has_reached(before, lifetime) } else { self.b.number(1.0).is_true() };
            let (births, has_requests) = self.emit(emitter, before, is_in_time);
            self.timeline(&emitter.events.timeline, before, now);

            let mut ends = self.number(emitter.expiration.as_ref(), 0.0).is_true();
            if let Some(slot) = slots.time_left {
                self.store(slot, self.load(slot) - step);
                ends = ends | !self.load(slot).gt(0.0);
            }
            if is_timed {
                let is_over = has_reached(now, lifetime + self.load(slots.sleep));
                let repeats = self.load(emitter.looping.as_ref().map(|_| slots.is_bound)).is_true();
                ends = ends | is_over & !repeats;
                self.store(slots.loop_is_due, (is_over & !ends).to_number());
            }
            self.store(slots.phase, ends.select(Phase::Expiring.code(), Phase::Running.code()));
            self.store(slots.births, births.gt(0.0).select(births, (ends | has_requests).select(-1.0, 0.0)));
        });
    }

    /// Gives its births but for the manual ones, and whether there were requests for those.
    fn emit(&self, emitter: &'a Emitter, before: Term<'b>, is_in_time: Term<'b>) -> (Term<'b>, Term<'b>) {
        let (b, slots) = (self.b, self.slots);
        let is_activated = self.number(emitter.activation.as_ref(), 1.0).is_true();
        let (births, alive) = (b.local_number(b.number(0.0)), self.load(slots.alive));
        if let Some(count) = &emitter.instant {
            let is_due =
                self.load(slots.burst_is_due).is_true() & is_activated & (is_in_time | before.eq(0.0));
            self.store(slots.burst_is_due, (!is_activated).to_number());
            when(is_due, || self.perhaps(|| b.set(births, self.number(count, 10.0).trunc().max(0.0))));
        }
        if let (Some([rate, _]), Some([credit, most])) = (&emitter.steady, slots.credit) {
            when(is_activated & is_in_time, || {
                let earned = self.load(credit)
                    + (self.perhaps(|| self.number(rate, 1.0)) * self.load(slots.delta_time))
                        .max(0.0)
                        .min(f32::MAX);
                let whole = (earned + ROUNDING).floor();
                self.store(credit, earned - whole);
                b.set(births, b.get(births) + whole.min(self.load(most) - alive).max(0.0));
            });
        }
        let has_requests = self.load(slots.requests).is_true();
        if let Some(most) = &emitter.manual {
            when(has_requests, || {
                let room = (self.perhaps(|| self.number(most, 50.0)).floor() - alive).max(0.0);
                self.store(slots.requests, is_activated.select(self.load(slots.requests).min(room), 0.0));
            });
        }
        (b.get(births), has_requests)
    }
}
