//! Plays a controller's current state, blended with the one that is fading out.

use indexmap::IndexMap;

use super::channels::Property;
use super::playlist::{self, ControllerNode, Entry, Node};
use super::pose::PoseBuilder;
use super::state::{OptionalState, StateId};
use super::summary::{duration, fade_of};
use crate::ir::{LocalId, Term, Type};
use crate::scripts::{ScriptContext, curve, when};

/// A channel during a blend by the shortest path: its value before the controller, and after each
/// of the two states alone.
#[derive(Clone, Copy)]
struct BlendChannel {
    channel: usize,
    base: LocalId,
    old: LocalId,
    new: LocalId,
}

impl<'a, 'b> PoseBuilder<'_, 'a, 'b> {
    pub fn blend(&self, node: &ControllerNode<'a>, weight: Term<'b>, context: &ScriptContext<'_, 'b>) {
        let (b, scripts) = (self.b, self.scripts);
        let (old_weight, shortest) = self.fade(node);
        let (current, fading) = (self.current_state(node), OptionalState(self.load(node.fading)));

        // By the shortest path, each state is posed alone, and the two poses are mixed afterwards.
        let posed_alone = node.states.iter().filter(|_| node.summary.fades_by_shortest_path);
        let changed: Vec<_> = posed_alone.map(|entries| self.changed_channels(entries)).collect();
        let all = crate::sort::distinct(changed.concat());
        let declare = || b.declare(Type::Number);
        let copies = |&channel| BlendChannel { channel, base: declare(), old: declare(), new: declare() };
        let mixed: Vec<_> = all.iter().map(copies).collect();
        let when_shortest = |body: &dyn Fn()| {
            if !mixed.is_empty() {
                when(shortest, body);
            }
        };
        when_shortest(&|| {
            for &BlendChannel { channel, base, old, new } in scripts.metered(&mixed) {
                [base, old, new].into_iter().for_each(|copy| b.set(copy, self.offset(channel)));
            }
        });

        for (id, entries) in scripts.metered(node.entries()).filter(|(_, entries)| !entries.is_empty()) {
            let (is_new, is_old) = (current.is(id), fading.is(id));
            let fades = fade_of(&node.controller.states[id.0]).is_some() || !scripts.optimises();
            let is_old = if fades { is_old } else { b.number(0.0) };
            when(is_new | is_old, || {
                let share = match node.fading {
                    Some(_) if fades => is_new.select(1.0 - old_weight, 0.0) + is_old.select(old_weight, 0.0),
                    _ => 1.0 - old_weight,
                };
                let context = self.state_context(node, id, context);
                let context = if scripts.is_traced() {
                    context.with_share(shortest.select(share, 1.0))
                } else {
                    context
                };
                self.play(entries, weight * shortest.select(1.0, share), &context);
                when_shortest(&|| {
                    for at in changed[id.0].iter().filter_map(|channel| all.binary_search(channel).ok()) {
                        let BlendChannel { channel, base, old, new } = mixed[at];
                        let posed = self.offset(channel);
                        b.set(old, is_old.select(posed, b.get(old)));
                        b.set(new, is_new.select(posed, b.get(new)));
                        self.set_offset(channel, b.get(base));
                    }
                });
            });
        }

        when_shortest(&|| {
            for &BlendChannel { channel, old, new, .. } in scripts.metered(&mixed) {
                let (old, change) = (b.get(old), b.get(new) - b.get(old));
                let is_angle = Property::of_channel(channel) == Property::Rotation;
                let change = if is_angle { change.min_angle() } else { change };
                self.set_offset(channel, old + change * (1.0 - old_weight));
            }
        });
    }

    /// The weight of the state that is fading out, and whether it asks for the shortest path. Ends
    /// the fade when its time is up.
    fn fade(&self, node: &ControllerNode<'a>) -> (Term<'b>, Term<'b>) {
        let (b, scripts) = (self.b, self.scripts);
        // States that fade alike share their code.
        let mut groups = IndexMap::<_, (_, Vec<StateId>), foldhash::fast::RandomState>::default();
        for (id, state) in scripts.metered(StateId::all(node.controller)) {
            let Some(curve) = fade_of(state) else { continue };
            let bits = scripts.metered(&curve.points).map(|point| [point.0.to_bits(), point.1.to_bits()]);
            let own = (!scripts.optimises()).then_some(id.0);
            let key = (bits.collect::<Vec<_>>(), state.blend_via_shortest_path, own);
            groups.entry(key).or_insert((curve, Vec::new())).1.push(id);
        }
        if groups.is_empty() {
            return (b.number(0.0), b.number(0.0));
        }

        let (fading, elapsed) = (OptionalState(self.load(node.fading)), self.load(node.clock.time));
        let [weight, shortest] = [(); 2].map(|()| b.local_number(b.number(0.0)));
        when(fading.is_some(), || {
            for (&(_, by_shortest_path, _), (curve, states)) in scripts.metered(&groups) {
                let applies = match groups.len() {
                    1 => b.number(1.0),
                    _ => states.iter().fold(b.number(0.0), |any, &id| any | fading.is(id)),
                };
                when(applies, || {
                    let going = elapsed.lt(duration(curve));
                    self.store(node.fading, fading.filter(going).0);
                    b.set(weight, going.select(curve::remap(elapsed, &curve.points), 0.0));
                    if by_shortest_path {
                        b.set(shortest, going.to_number());
                    }
                });
            }
        });
        (b.get(weight), b.get(shortest).is_true())
    }

    /// The channels that `entries` can change, in order.
    fn changed_channels(&self, entries: &[Entry<'a>]) -> Vec<usize> {
        let mut channels = Vec::new();
        playlist::for_each_entry(self.scripts, entries, &mut |entry| {
            let Node::Animation(node) = &entry.node else { return };
            let resets = node.summary.animation.override_previous_animation;
            for (index, _, moved) in self.bones_of(&node.summary) {
                let changed = if resets { self.moved[index] } else { moved };
                channels.extend(self.scripts.metered(changed.of_bone(index)));
            }
        });
        crate::sort::distinct(channels)
    }
}
