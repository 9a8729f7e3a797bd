//! What all of an effect's functions are written with.

use std::cell::RefCell;
use std::sync::Arc;

use hashbrown::HashSet;

use super::{Action, Slots};
use crate::engine::Unit;
use crate::ir::{self, Builder, Term, Type, Want};
use crate::pack::analysis::{VariableUses, variable_uses};
use crate::pack::defs::particle::{ParticleEffect, Triggers};
use crate::pack::defs::{Molang, Name};
use crate::runtime::SlotId;
use crate::scripts::{ScriptContext, Scripts, when};

/// The variables of a function's scripts, by the names of their roots.
#[derive(Default)]
pub(super) struct Uses {
    /// Those that it may read before it has written them.
    pub exposed: HashSet<Box<str>>,
    /// Those that it writes on every path.
    pub definite: HashSet<Box<str>>,
    /// Some loop may have more passes than [`SHORT_LOOP`].
    pub has_long_loop: bool,
}

pub(super) const SHORT_LOOP: usize = 16;

pub(super) struct Writer<'s, 'a, 'b> {
    pub b: &'b Builder,
    pub scripts: &'s Scripts<'a>,
    pub slots: &'s Slots,
    /// It has the curves and events.
    pub effect: Option<&'a ParticleEffect>,
    /// What the signals of all the effect's functions stand for.
    pub actions: &'s RefCell<Vec<Action>>,
    uses: RefCell<Uses>,
    /// The curves that are being read, the innermost last.
    pub open_curves: RefCell<Vec<usize>>,
}

impl<'s, 'a> Writer<'s, 'a, '_> {
    /// Gives `None` if the meter is spent.
    pub fn function(
        scripts: &'s Scripts<'a>,
        effect: Option<&'a ParticleEffect>,
        (slots, actions): (&'s Slots, &'s RefCell<Vec<Action>>),
        body: &mut dyn FnMut(&Writer<'_, 'a, '_>),
    ) -> Option<(Arc<Unit>, Uses)> {
        let b = scripts.builder_within(64, scripts.core.limits.particle_work);
        let writer = Writer {
            b: &b,
            actions,
            scripts,
            slots,
            effect,
            uses: RefCell::default(),
            open_curves: RefCell::default(),
        };
        body(&writer);
        let uses = writer.uses.take();
        Some((Unit::from_function(scripts.core, scripts.layout, b.finish()?), uses))
    }
}

impl<'a, 'b> Writer<'_, 'a, 'b> {
    fn lower(&self, molang: &'a Molang, want: Want) -> Option<Term<'b>> {
        let parsed = self.scripts.parsed(molang, None);
        let VariableUses { read, read_perhaps, written } =
            parsed.as_ref().map_or_default(|it| variable_uses(&it.tree));
        let may_stop_for_some = {
            let Uses { exposed, definite, has_long_loop } = &mut *self.uses.borrow_mut();
            exposed.extend(read.into_iter().filter(|&name| !definite.contains(name)).map(Box::from));
            *has_long_loop |=
                parsed.as_ref().is_some_and(|parsed| !parsed.repeats_at_most(SHORT_LOOP as f32));
            // An unset read ends the script, and one that only some particles make ends it only for them.
            read_perhaps.iter().any(|&name| !definite.contains(name) && self.slots.built_in(name).is_none())
        };
        let computed =
            |name: &str| self.slots.built_in(name).map(|slot| self.load(slot)).or_else(|| self.curve(name));
        let value =
            self.scripts.lower(molang, &ScriptContext::outside(self.b).with_computed(&computed), want);
        // A curve may be read on only some paths.
        if self.open_curves.borrow().is_empty() && !may_stop_for_some {
            self.uses.borrow_mut().definite.extend(written.into_iter().map(Box::from));
        }
        value
    }

    /// Writes code that may not run.
    pub fn perhaps<T>(&self, body: impl FnOnce() -> T) -> T {
        let definite = self.uses.borrow().definite.clone();
        self.scripts.meter.count(definite.len());
        let result = body();
        self.uses.borrow_mut().definite = definite;
        result
    }

    /// The number that a field gives, or `default` if it is absent or does not compile.
    pub fn number(&self, molang: impl Into<Option<&'a Molang>>, default: f32) -> Term<'b> {
        molang.into().and_then(|molang| self.lower(molang, Want::Number)).unwrap_or(self.b.number(default))
    }

    pub fn vector<const N: usize>(
        &self,
        vector: impl Into<Option<&'a [Molang; N]>>,
        default: f32,
    ) -> [Term<'b>; N] {
        let vector = vector.into();
        std::array::from_fn(|axis| self.number(vector.map(|vector| &vector[axis]), default))
    }

    pub fn run(&self, script: Option<&'a Molang>) {
        script.map(|script| self.lower(script, Want::Inspected));
    }

    /// The number in a slot, or 0 if the effect has no use for the slot.
    pub fn load(&self, slot: impl Into<Option<SlotId>>) -> Term<'b> {
        slot.into().map_or(self.b.number(0.0), |slot| self.b.load(slot, Type::Number))
    }

    pub fn load_all<const N: usize>(&self, slots: impl Into<Option<[SlotId; N]>>) -> [Term<'b>; N] {
        slots.into().map_or([self.b.number(0.0); N], |slots| slots.map(|slot| self.load(slot)))
    }

    pub fn store(&self, slot: impl Into<Option<SlotId>>, value: Term<'b>) {
        slot.into().inspect(|&slot| self.b.store(slot, value));
    }

    pub fn set(&self, slot: impl Into<Option<SlotId>>, value: f32) {
        self.store(slot, self.b.number(value));
    }

    pub fn store_all<const N: usize>(&self, slots: impl Into<Option<[SlotId; N]>>, values: [Term<'b>; N]) {
        slots.into().into_iter().flatten().zip(values).for_each(|(slot, value)| self.store(slot, value));
    }

    /// A number from 0 up to 1.
    pub fn random(&self) -> Term<'b> {
        ir::random_unit(self.b)
    }

    /// Runs each of these events that exists.
    pub fn fire(&self, names: &[Name]) {
        for name in self.scripts.metered_by_name(names, |name| name) {
            self.effect
                .and_then(|effect| effect.events.get(&name.text))
                .inspect(|event| self.perhaps(|| self.event(event)));
        }
    }

    /// Fires the events whose times are from `before` up to `now`.
    pub fn timeline(&self, timeline: &Triggers, before: Term<'b>, now: Term<'b>) {
        for (time, names) in self.scripts.metered(timeline) {
            when(before.le(*time) & now.gt(*time), || self.fire(names));
        }
    }
}

pub(super) fn dot<'b>(a: [Term<'b>; 3], b: [Term<'b>; 3]) -> Term<'b> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// Zero stays zero.
pub(super) fn normalized(vector: [Term<'_>; 3]) -> [Term<'_>; 3] {
    let length = dot(vector, vector).sqrt();
    let scale = length.gt(0.0).select(1.0 / length, 0.0);
    vector.map(|part| part * scale)
}

/// Whether a clock that is a sum of steps has come to `time`, but for rounding.
pub(super) fn has_reached<'b>(clock: Term<'b>, time: Term<'b>) -> Term<'b> {
    !clock.lt(time * (1.0 - ROUNDING))
}

/// The part of a sum of steps that may be lost to rounding.
pub(super) const ROUNDING: f32 = 1e-5;
