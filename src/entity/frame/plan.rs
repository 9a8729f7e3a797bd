//! Unfolds an entity's `animate` list into a tree, and gives each use of an animation or controller
//! the slots that it needs, and no more: every slot is memory that each frame must touch.

use std::sync::Arc;

use super::Cell;
use super::scripts::{FrameQuery, Scripts};
use crate::pack::defs::animation::{Animation, Channel, Looping};
use crate::pack::defs::controller::{Controller, State};
use crate::pack::defs::entity::{Entity, Play};
use crate::pack::defs::{Definitions, Molang};
use crate::pack::problem::Quoted;
use crate::pack::{Problem, ProblemCode};
use crate::runtime::{SlotId, Word};
use crate::syntax::Kind;

/// An entry of an `animate` list or of a state.
pub(super) struct Entry<'a> {
    pub weight: Option<&'a Molang>,
    pub node: Node<'a>,
}

pub(super) enum Node<'a> {
    Animation(AnimationNode<'a>),
    Controller(ControllerNode<'a>),
}

pub(super) struct AnimationNode<'a> {
    pub animation: &'a Animation,
    pub time: Option<SlotId>,
    /// Its clock moves on from where it was, rather than being set outright.
    pub accumulates: bool,
    /// Not zero once it has played a frame.
    pub started: Option<SlotId>,
    pub finished: Option<SlotId>,
    /// The seconds of delay that are left.
    pub wait: Option<SlotId>,
    /// Not zero once it has wrapped round.
    pub looped: Option<SlotId>,
}

pub(super) struct ControllerNode<'a> {
    pub controller: &'a Arc<Controller>,
    /// The [`code`] of the current state, unless it can never leave the first.
    pub state: Option<SlotId>,
    pub started: Option<SlotId>,
    pub state_time: Option<SlotId>,
    /// While one state fades out, one more than its index.
    pub fading: Option<SlotId>,
    /// Whether anything asks if its states' entries have finished.
    pub watched: bool,
    /// By state.
    pub states: Vec<Vec<Entry<'a>>>,
}

/// How a slot names a state, so that a slot of 0 is the state to start in.
pub(super) fn code(start: usize, state: usize) -> f32 {
    if state == start { 0.0 } else { (state + 1) as f32 }
}

/// One use of a controller, for telling its state.
pub(in crate::entity) struct ControllerUse {
    pub controller: Arc<Controller>,
    pub code: Cell,
}

impl ControllerUse {
    pub fn state(&self, code: f32) -> &State {
        let states = &self.controller.states;
        &states[(code as usize)
            .checked_sub(1)
            .filter(|&state| state < states.len())
            .unwrap_or(self.controller.start())]
    }
}

pub(super) struct Plan<'a> {
    pub entries: Vec<Entry<'a>>,
    /// The clock of the first animation whose `anim_time_update` is a plain variable. A script that
    /// drives such an animation reads it as `q.anim_time`, as vanilla's armadillo does.
    pub leading_clock: Option<SlotId>,
}

/// How many parts an animation has.
struct Parts {
    keys: usize,
    events: usize,
    /// Everything that is visited at each use of it.
    all: usize,
}

impl Parts {
    fn of(animation: &Animation) -> Parts {
        let events =
            animation.timeline.len() + animation.particle_effects.len() + animation.sound_effects.len();
        let (mut keys, mut steps) = (0, 0);
        for channel in animation.bones.iter().flat_map(|bone| [&bone.position, &bone.rotation, &bone.scale]) {
            match channel {
                Some(Channel::Keyframes(listed)) => keys += listed.len(),
                Some(Channel::Steps(listed)) => steps += listed.len(),
                _ => {}
            }
        }
        Parts { keys, events, all: animation.bones.len() + keys + steps + events }
    }
}

struct Planner<'s, 'a> {
    scripts: &'s Scripts<'a>,
    definitions: &'a Definitions,
    entity: Option<&'a Entity>,
    /// The controllers around the current entry.
    path: Vec<&'a Arc<Controller>>,
    /// Whether an entity script reads `q.anim_time`, and no animation has been found to give it.
    wants_leader: bool,
    leading_clock: Option<SlotId>,
}

impl<'a> Plan<'a> {
    pub fn new(
        scripts: &Scripts<'a>,
        definitions: &'a Definitions,
        entity: Option<&'a Entity>,
        solo: Option<&'a Animation>,
    ) -> Self {
        let wants_leader = entity
            .is_some_and(|entity| scripts.reads(&entity.scripts.pre_animation, &[FrameQuery::AnimTime]));
        let mut planner =
            Planner { scripts, definitions, entity, path: Vec::new(), wants_leader, leading_clock: None };
        let entries = match solo {
            Some(animation) => vec![Entry { weight: None, node: planner.animation(animation, false) }],
            None => planner.entries(entity.map_or(&[], |entity| &entity.scripts.animate), false),
        };
        Plan { entries, leading_clock: planner.leading_clock }
    }

    pub fn controllers(&self) -> Vec<ControllerUse> {
        let mut uses = Vec::new();
        for_each_node(&self.entries, &mut |node| {
            if let Node::Controller(node) = node {
                let code = node.state.map_or(Cell::Constant(Word::ZERO), Cell::Slot);
                uses.push(ControllerUse { controller: node.controller.clone(), code });
            }
        });
        uses
    }
}

impl<'a> Planner<'_, 'a> {
    fn slot_if(&self, needed: bool) -> Option<SlotId> {
        needed.then(|| self.scripts.slot())
    }

    /// Entries that name nothing, or close a cycle, are left out; loading has reported them.
    fn entries(&mut self, plays: &'a [Play], watched: bool) -> Vec<Entry<'a>> {
        let mut entries = Vec::new();
        for play in plays.iter().take_while(|_| self.scripts.charge(1)) {
            let Some(id) = self.entity.and_then(|entity| entity.animation_id(play)) else { continue };
            let node =
                match (self.definitions.animations.get(&id.text), self.definitions.controllers.get(&id.text))
                {
                    (Some(animation), _) => self.animation(animation, watched),
                    (_, Some(controller)) if self.path.iter().any(|outer| Arc::ptr_eq(outer, controller)) => {
                        continue;
                    }
                    (_, Some(_)) if self.path.len() >= self.scripts.core.limits.controller_depth => {
                        let message = format!(
                            "with {}, controllers nest more than {} deep",
                            Quoted(&id.text),
                            self.path.len()
                        );
                        self.scripts.report(Problem::error(
                            ProblemCode::LimitExceeded,
                            play.name.location.clone(),
                            message,
                        ));
                        continue;
                    }
                    (_, Some(controller)) => self.controller(controller, watched),
                    (None, None) => continue,
                };
            entries.push(Entry { weight: Some(&play.weight), node });
        }
        entries
    }

    /// `watched` is whether a controller asks if it has finished.
    fn animation(&mut self, animation: &'a Animation, watched: bool) -> Node<'a> {
        let Parts { keys, events, all } = Parts::of(animation);
        let affordable = self.scripts.charge(all);

        let update = animation.anim_time_update.as_ref().and_then(|update| self.scripts.tree(update, None));
        let leads = self.wants_leader
            && update.is_some_and(|tree| matches!(tree[tree.peel(tree.root())].kind, Kind::Variable { .. }));
        let loop_delay =
            animation.loop_delay.is_some() && animation.looping == Looping::Repeat && animation.length > 0.0;
        let delays = animation.start_delay.is_some() || loop_delay;
        // A clock that is set outright, as a walk's is, need not be kept from one frame to the next.
        let accumulates = leads
            || animation.anim_time_update.is_none()
            || self.scripts.reads(&animation.anim_time_update, &[FrameQuery::AnimTime]);
        let is_read = || {
            keys > 0
                || watched
                || animation.looping == Looping::Once
                || self.scripts.reads(animation, &[FrameQuery::AnimTime])
        };
        let time = self.slot_if(affordable && (events > 0 || delays || leads || accumulates && is_read()));
        if leads {
            (self.wants_leader, self.leading_clock) = (false, time);
        }
        Node::Animation(AnimationNode {
            animation,
            time,
            accumulates,
            started: self.slot_if(events > 0 || animation.start_delay.is_some()),
            finished: self.slot_if(watched),
            wait: self.slot_if(delays),
            looped: self.slot_if(loop_delay),
        })
    }

    fn controller(&mut self, controller: &'a Arc<Controller>, watched: bool) -> Node<'a> {
        let states = || controller.states.values();
        let size = |state: &State| {
            let scripts = state.on_entry.len() + state.on_exit.len() + state.variables.len();
            1 + scripts + state.transitions.len() + state.particle_effects.len() + state.sound_effects.len()
        };
        let affordable = self.scripts.charge(states().map(size).sum());
        let reads = |queries: &[FrameQuery]| {
            let played = states()
                .flat_map(|state| &state.animations)
                .filter_map(|play| self.entity?.animation_id(play));
            let mut animations = played.filter_map(|id| self.definitions.animations.get(&id.text));
            self.scripts.reads(&**controller, queries)
                || animations.any(|animation| {
                    !self.scripts.charge(Parts::of(animation).all)
                        || self.scripts.reads(&**animation, queries)
                })
        };
        let watched = watched || affordable && reads(&[FrameQuery::AllFinished, FrameQuery::AnyFinished]);
        let moves = states().any(|state| !state.transitions.is_empty());
        let fades = moves && states().any(|state| state.blend_transition.is_some());
        let timed = fades || affordable && reads(&[FrameQuery::StateTime]);
        let first = &controller.states[controller.start()];
        let greets = !(first.on_entry.is_empty()
            && first.particle_effects.is_empty()
            && first.sound_effects.is_empty());

        let (state, started) = (self.slot_if(moves), self.slot_if(greets || timed));
        let (state_time, fading) = (self.slot_if(timed), self.slot_if(fades));
        self.path.push(controller);
        let states = states().map(|state| self.entries(&state.animations, watched)).collect();
        self.path.pop();
        Node::Controller(ControllerNode { controller, state, started, state_time, fading, watched, states })
    }
}

impl Node<'_> {
    /// Its own slots. Setting them to 0 restarts it.
    pub fn slots(&self) -> impl Iterator<Item = SlotId> {
        let slots = match self {
            Node::Animation(node) => [node.time, node.started, node.finished, node.wait, node.looped],
            Node::Controller(node) => [node.state, node.started, node.state_time, node.fading, None],
        };
        slots.into_iter().flatten()
    }
}

/// Visits every node of `entries`, parents first.
pub(super) fn for_each_node<'n, 'a>(entries: &'n [Entry<'a>], visit: &mut dyn FnMut(&'n Node<'a>)) {
    for entry in entries {
        visit(&entry.node);
        if let Node::Controller(node) = &entry.node {
            node.states.iter().for_each(|entries| for_each_node(entries, visit));
        }
    }
}

pub(super) fn for_each_animation<'a>(entries: &[Entry<'a>], visit: &mut dyn FnMut(&'a Animation)) {
    for_each_node(entries, &mut |node| {
        if let Node::Animation(node) = node {
            visit(node.animation);
        }
    });
}
