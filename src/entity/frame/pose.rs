//! The function that poses an entity: its scripts, then its animations, then the channels.

use std::cell::RefCell;

use super::plan::{Entry, Node, Plan};
use super::render::{Controller, Symbols};
use super::scripts::{FrameQuery, Place, Scripts};
use super::{Cell, Posing, curve, when};
use crate::engine::{Options, Unit, analyse};
use crate::entity::{Effect, EffectKind};
use crate::ir::{Builder, LocalId, Term, Tier, Type, Want};
use crate::model::Skeleton;
use crate::pack::defs::animation;
use crate::pack::defs::entity::Entity;
use crate::pack::game;
use crate::runtime::{GROUP, Routine, Signal, SlotId, Word};
use crate::syntax::Kind;

/// All that the parts of a pose share.
pub(super) struct Poser<'s, 'a, 'b> {
    pub b: &'b Builder,
    pub scripts: &'s Scripts<'a>,
    pub skeleton: &'s Skeleton,
    entity: Option<&'a Entity>,
    pub delta_time: Term<'b>,
    /// The rest pose, and the sums so far, by channel.
    pub rest: Vec<Term<'b>>,
    pub sums: Vec<LocalId>,
    /// By bone: whether an animation has made its rotation relative to the entity.
    pub detached: Vec<LocalId>,
    effects: RefCell<Vec<Effect>>,
}

pub(super) fn build<'a>(
    scripts: &Scripts<'a>,
    entity: Option<&'a Entity>,
    plan: &Plan<'a>,
    skeleton: &Skeleton,
    symbols: &Symbols,
    render_controllers: &[Controller<'a>],
) -> Posing {
    let builder = Builder::new(Tier::General, 256, &crate::runtime::Meter::new(usize::MAX));
    let b = &builder;
    b.open_budget(scripts.core.limits.frame_work);
    let mut place = Place::outside(b);
    if let Some(clock) = plan.leading_clock {
        place = place.with(FrameQuery::AnimTime, b.load(clock, Type::Number));
    }
    let own = entity.map(|entity| &entity.scripts);
    let initialized = own.and_then(|own| own.initialize.as_ref()).map(|script| {
        let initialized = scripts.slot();
        once(b, initialized, || scripts.run([script], &place));
        initialized
    });
    scripts.run(own.and_then(|own| own.pre_animation.as_ref()), &place);

    let body = choose_body(scripts, &place, symbols, render_controllers);
    let models = &skeleton.models;
    let at_rest = |channel: usize| {
        curve::pick(body, &models.iter().map(|model| model.rest[channel]).collect::<Vec<_>>())
    };
    let rest: Vec<_> = (0..models[0].rest.len()).map(at_rest).collect();
    let poser = Poser {
        b,
        scripts,
        skeleton,
        entity,
        delta_time: delta_time(scripts, &place),
        sums: rest.iter().map(|&value| b.local_number(value)).collect(),
        rest,
        detached: skeleton.bones.iter().map(|_| b.local_number(b.number(0.0))).collect(),
        effects: RefCell::default(),
    };
    poser.play(&plan.entries, b.number(1.0), &Place::outside(b));

    let overall = scripts.number(own.and_then(|own| own.scale.as_ref()), &place, 1.0);
    let along = |axis: usize| {
        overall * scripts.number(own.and_then(|own| own.axis_scale[axis].as_ref()), &place, 1.0)
    };
    let scale = [0, 1, 2].map(|axis| scripts.keep(along(axis)));
    let detached: Vec<Cell> = poser.detached.iter().map(|&local| scripts.keep(b.get(local))).collect();
    let body = scripts.keep(body);
    poser.write_channels();

    let effects = poser.effects.take();
    let unit = Unit::from_function(scripts.core, scripts.layout, builder.finish().expect("it has no limit"));
    Posing { unit, initialized, body, scale, detached, controllers: plan.controllers(), effects }
}

/// Builds `body` so that it runs while `flag` is 0, and sets the flag.
pub(super) fn once(b: &Builder, flag: SlotId, body: impl FnOnce()) {
    when(b.load(flag, Type::Number).eq(0.0), || {
        b.store(flag, b.number(1.0));
        body();
    });
}

/// `q.delta_time`, however the host has bound it.
fn delta_time<'b>(scripts: &Scripts<'_>, place: &Place<'_, 'b>) -> Term<'b> {
    let core = scripts.core;
    let analysed = analyse(
        "q.delta_time",
        &Options::new(),
        &game::resolver(&core.bindings, None),
        &crate::Limits::default(),
    );
    analysed
        .ok()
        .and_then(|(tree, _)| scripts.lower_tree(&tree, place, Want::Number).ok())
        .unwrap_or(place.b.number(0.0))
}

/// The index of the model whose rest pose the entity takes: the choice of the first render
/// controller that chooses among geometries, as between a baby's and an adult's.
fn choose_body<'a, 'b>(
    scripts: &Scripts<'a>,
    place: &Place<'_, 'b>,
    symbols: &Symbols,
    controllers: &[Controller<'a>],
) -> Term<'b> {
    let repeatable = |kind: Kind| {
        !matches!(kind, Kind::Assign { .. })
            && !matches!(kind, Kind::Math(function, _) if function.is_random())
    };
    let chosen = controllers.iter().find_map(|controller| {
        let (geometry, arrays) = (controller.definition.geometry.as_ref()?, Some(&controller.arrays));
        scripts.tree(geometry, arrays).filter(|tree| {
            !tree.is_fixed(tree.root()) && tree.nodes.iter().all(|node| repeatable(node.kind))
        })?;
        let mut place = *place;
        (place.arrays, place.forgiving) = (arrays, true);
        scripts.lower(geometry, &place, Want::Inspected)
    });
    let first = place.b.number(0.0);
    let Some(chosen) = chosen else { return first };
    let models = symbols.geometry_words().enumerate().skip(1);
    models.fold(first, |body, (index, word): (usize, Word)| {
        chosen.same_bits(place.b.word(word)).select(index as f32, body)
    })
}

impl<'a, 'b> Poser<'_, 'a, 'b> {
    /// Plays a list of entries. One whose weight is below epsilon is skipped, and its clock stands.
    pub fn play(&self, entries: &[Entry<'a>], inherited: Term<'b>, place: &Place<'_, 'b>) {
        for entry in entries {
            let weight = inherited
                * entry.weight.map_or(self.b.number(1.0), |weight| self.scripts.number(weight, place, 0.0));
            when(weight.ge(f32::EPSILON), || match &entry.node {
                Node::Animation(node) => self.animation(node, weight, place),
                Node::Controller(node) => self.controller(node, weight, place),
            });
        }
    }

    /// The number in a slot, or 0 if the plan found none needed.
    pub fn load(&self, slot: Option<SlotId>) -> Term<'b> {
        slot.map_or(self.b.number(0.0), |slot| self.b.load(slot, Type::Number))
    }

    pub fn store(&self, slot: Option<SlotId>, value: Term<'b>) {
        slot.inspect(|&slot| self.b.store(slot, value));
    }

    /// Tells the host to start a particle or sound effect.
    pub fn raise(&self, kind: EffectKind, effect: &animation::EffectCue) {
        let effects = &mut *self.effects.borrow_mut();
        self.b.call(Routine::Raise(Signal(effects.len() as u32)), &[], Type::Number);
        effects.push(Effect::new(kind, effect, self.entity));
    }

    /// Writes the channels that can differ from the default rest pose, which the buffer holds
    /// already. Their neighbours go along, as vector code stores four for the price of one.
    fn write_channels(&self) {
        let values: Vec<_> = self.sums.iter().map(|&sum| self.b.get(sum)).collect();
        let resting = &self.skeleton.models[0].rest;
        let moves =
            |channel: usize| values[channel].operand().as_constant() != Some(Word::number(resting[channel]));
        let mut next = 0;
        while let Some(first) = (next..values.len()).find(|&channel| moves(channel)) {
            let first = first.min(values.len().saturating_sub(GROUP)).max(next);
            next = values.len().min(first + GROUP);
            (first..next).for_each(|channel| self.b.output(channel as u32, values[channel]));
        }
    }
}
