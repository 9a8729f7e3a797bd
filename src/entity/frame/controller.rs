//! One use of an animation controller: its transitions, and the blend of its states.

use super::channels::Property;
use super::plan::{self, ControllerNode, Entry, Node, code};
use super::pose::{Poser, once};
use super::scripts::{FrameQuery, Place};
use super::{curve, when};
use crate::entity::EffectKind;
use crate::ir::{LocalId, Term, Type, Want};
use crate::model::CHANNELS_PER_BONE;
use crate::pack::defs::controller::State;
use crate::pack::{Problem, ProblemCode};
use crate::runtime::SlotKind;

/// A channel during a blend by the shortest path: its value before the controller, and after each
/// of the two states alone.
struct Apart {
    channel: usize,
    base: LocalId,
    old: LocalId,
    new: LocalId,
}

impl<'a, 'b> Poser<'_, 'a, 'b> {
    pub fn controller(&self, node: &ControllerNode<'a>, weight: Term<'b>, place: &Place<'_, 'b>) {
        let (b, controller, start) = (self.b, &**node.controller, node.controller.start());
        let running = self.load(node.started).is_true();
        self.store(node.state_time, self.load(node.state_time) + running.select(self.delta_time, 0.0));
        if let Some(started) = node.started {
            once(b, started, || self.enter(&controller.states[start], &self.inside(node, start, place)));
        }

        // One more than the index of the state to go to, or 0 to stay.
        let (current, decided) = (self.load(node.state), b.block());
        let mut reachable = vec![false; node.states.len()];
        for (index, state) in controller.states.values().enumerate() {
            if state.variables.is_empty() && state.transitions.is_empty() {
                continue;
            }
            when(current.eq(code(start, index)), || {
                let place = self.inside(node, index, place);
                self.set_variables(state, &place);
                let leaving = b.block();
                for transition in &state.transitions {
                    let Some(target) = controller.states.index_of(&transition.name.text) else { continue };
                    reachable[target] = true;
                    b.branch_if(
                        self.scripts.number(&transition.condition, &place, 0.0).is_true(),
                        leaving,
                        b.number((target + 1) as f32),
                    );
                }
                let target = b.join(leaving, b.number(0.0));
                when(target.is_true(), || {
                    self.scripts.run(&state.on_exit, &place);
                    self.store(
                        node.fading,
                        b.number(if state.blend_transition.is_some() { (index + 1) as f32 } else { 0.0 }),
                    );
                    b.jump(decided, target);
                });
            });
        }
        let target = b.join(decided, b.number(0.0));
        when(target.is_true(), || {
            self.store(node.state, target.eq((start + 1) as f32).select(0.0, target));
            self.store(node.state_time, b.number(0.0));
            for (index, state) in
                controller.states.values().enumerate().filter(|&(index, _)| reachable[index])
            {
                when(target.eq((index + 1) as f32), || {
                    self.restart(&node.states[index]);
                    let place = self.inside(node, index, place);
                    self.enter(state, &place);
                    self.set_variables(state, &place);
                });
            }
        });
        self.blend(node, weight, place);
    }

    /// The place of a state's expressions.
    fn inside<'p>(&self, node: &ControllerNode<'a>, state: usize, outer: &Place<'p, 'b>) -> Place<'p, 'b> {
        let place = outer.with(FrameQuery::StateTime, self.load(node.state_time));
        if !node.watched {
            return place;
        }
        let (all, any) = self.finished(&node.states[state]);
        place.with(FrameQuery::AllFinished, all.to_number()).with(FrameQuery::AnyFinished, any.to_number())
    }

    /// Whether all, and any, of `entries` have played through. A controller has when all the
    /// entries of its current state have.
    fn finished(&self, entries: &[Entry<'a>]) -> (Term<'b>, Term<'b>) {
        let (always, never) = (self.b.number(1.0), self.b.number(0.0));
        let each = entries.iter().take_while(|_| self.scripts.charge(1)).map(|entry| match &entry.node {
            Node::Animation(node) => self.load(node.finished).is_true(),
            Node::Controller(node) => {
                let start = node.controller.start();
                let states = node.states.iter().enumerate().take_while(|_| self.scripts.charge(1));
                states.fold(never, |done, (index, entries)| {
                    done | self.load(node.state).eq(code(start, index)) & self.finished(entries).0
                })
            }
        });
        each.fold((always, never), |(all, any), done| (all & done, any | done))
    }

    fn restart(&self, entries: &[Entry<'a>]) {
        plan::for_each_node(entries, &mut |node| {
            node.slots()
                .filter(|_| self.scripts.charge(1))
                .for_each(|slot| self.b.store(slot, self.b.number(0.0)));
        });
    }

    fn enter(&self, state: &'a State, place: &Place<'_, 'b>) {
        self.scripts.run(&state.on_entry, place);
        state.particle_effects.iter().for_each(|effect| self.raise(EffectKind::Particle, effect));
        state.sound_effects.iter().for_each(|effect| self.raise(EffectKind::Sound, effect));
    }

    fn set_variables(&self, state: &'a State, place: &Place<'_, 'b>) {
        for variable in &state.variables {
            if variable.name.text.contains('.') {
                let message = "a state cannot set a member of a struct";
                self.scripts.report(Problem::error(
                    ProblemCode::InvalidField,
                    variable.name.location.clone(),
                    message,
                ));
                continue;
            }
            let want = if variable.remap_curve.is_some() { Want::Number } else { Want::Kept };
            let Some(input) = self.scripts.lower(&variable.input, place, want) else { continue };
            let curve = variable.remap_curve.as_ref().filter(|curve| self.scripts.charge(curve.points.len()));
            let value = curve.map_or(input, |curve| curve::remap(input, &curve.points));
            self.b.store(self.scripts.named_slot(SlotKind::Variable, &variable.name.text), value);
        }
    }

    /// The weight of the state that is fading out, and whether it asks for the shortest path. Ends
    /// the fade when its time is up.
    fn fade(&self, node: &ControllerNode<'a>) -> (Term<'b>, Term<'b>) {
        let (b, fading, elapsed) = (self.b, self.load(node.fading), self.load(node.state_time));
        let [weight, shortest] = [(); 2].map(|()| b.local_number(b.number(0.0)));
        when(fading.is_true(), || {
            for (index, state) in node.controller.states.values().enumerate() {
                let Some(curve) =
                    state.blend_transition.as_ref().filter(|curve| self.scripts.charge(curve.points.len()))
                else {
                    continue;
                };
                when(fading.eq((index + 1) as f32), || {
                    let going = elapsed.lt(curve.points[curve.points.len() - 1].0);
                    self.store(node.fading, going.select(fading, 0.0));
                    b.set(weight, going.select(curve::remap(elapsed, &curve.points), 0.0));
                    if state.blend_via_shortest_path {
                        b.set(shortest, going.to_number());
                    }
                });
            }
        });
        (b.get(weight), b.get(shortest).is_true())
    }

    /// The channels of the bones that `entries` name.
    fn channels_of(&self, entries: &[Entry<'a>]) -> Vec<usize> {
        let mut bones = Vec::new();
        plan::for_each_animation(entries, &mut |animation| {
            let named = animation.bones.iter().take_while(|_| self.scripts.charge(CHANNELS_PER_BONE));
            bones.extend(named.filter_map(|bone| self.skeleton.bones.get_index_of(&bone.name.text)));
        });
        bones.sort_unstable();
        bones.dedup();
        bones.into_iter().flat_map(|bone| bone * CHANNELS_PER_BONE..(bone + 1) * CHANNELS_PER_BONE).collect()
    }

    /// Plays the current state, and the one that is fading out.
    fn blend(&self, node: &ControllerNode<'a>, weight: Term<'b>, place: &Place<'_, 'b>) {
        let b = self.b;
        let (old_weight, shortest) = self.fade(node);
        let (current, fading) = (self.load(node.state), self.load(node.fading));
        let posed_apart = shortest.operand().as_constant().is_none();
        let touched: Vec<_> = node
            .states
            .iter()
            .map(|entries| if posed_apart { self.channels_of(entries) } else { Vec::new() })
            .collect();
        let mut all = touched.concat();
        all.sort_unstable();
        all.dedup();
        let declare = || b.declare(Type::Number);
        let apart: Vec<_> = all
            .iter()
            .map(|&channel| Apart { channel, base: declare(), old: declare(), new: declare() })
            .collect();
        when(shortest, || {
            for Apart { channel, base, old, new } in &apart {
                [base, old, new].into_iter().for_each(|&copy| b.set(copy, b.get(self.sums[*channel])));
            }
        });

        for (index, entries) in node.states.iter().enumerate().filter(|(_, entries)| !entries.is_empty()) {
            let (is_new, is_old) =
                (current.eq(code(node.controller.start(), index)), fading.eq((index + 1) as f32));
            when(is_new | is_old, || {
                let share = match node.fading {
                    Some(_) => shortest
                        .select(1.0, is_new.select(1.0 - old_weight, 0.0) + is_old.select(old_weight, 0.0)),
                    None => b.number(1.0),
                };
                self.play(entries, weight * share, &self.inside(node, index, place));
                when(shortest, || {
                    for at in touched[index].iter().filter_map(|channel| all.binary_search(channel).ok()) {
                        let Apart { channel, base, old, new } = apart[at];
                        let posed = b.get(self.sums[channel]);
                        b.set(old, is_old.select(posed, b.get(old)));
                        b.set(new, is_new.select(posed, b.get(new)));
                        b.set(self.sums[channel], b.get(base));
                    }
                });
            });
        }

        when(shortest, || {
            for &Apart { channel, old, new, .. } in &apart {
                let (old, change) = (b.get(old), b.get(new) - b.get(old));
                let change = if Property::of_channel(channel) == Property::Rotation {
                    change.min_angle()
                } else {
                    change
                };
                b.set(self.sums[channel], old + change * (1.0 - old_weight));
            }
        });
    }
}
