//! Unfolds an entity's `animate` list into a tree, and gives each use of an animation or controller
//! the slots that it needs, and no more: every slot is memory that each frame must touch.

use std::ptr;
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashMap;
use indexmap::IndexMap;

use super::FrameValue;
use super::clock::Clock;
use super::state::{ControllerUse, StateId};
use super::summary::{AnimationSummary, ControllerSummary, has_entry_actions};
use crate::pack::analysis::FrameQuery;
use crate::pack::defs::animation::{Animation, Looping};
use crate::pack::defs::controller::Controller;
use crate::pack::defs::entity::{Entity, Play};
use crate::pack::defs::{Definitions, Molang, Name};
use crate::runtime::{SlotId, Word};
use crate::scripts::Scripts;

/// An entry of an `animate` list or of a state.
pub(super) struct Entry<'a> {
    pub weight: Option<&'a Molang>,
    /// Not zero if its own weight was 0 when it last played, so that nothing waits for it to finish.
    pub idle: Option<SlotId>,
    pub node: Node<'a>,
}

pub(super) enum Node<'a> {
    Animation(AnimationNode<'a>),
    Controller(ControllerNode<'a>),
}

pub(super) struct AnimationNode<'a> {
    pub summary: Rc<AnimationSummary<'a>>,
    pub clock: Clock,
    /// Its clock moves on from where it was, by itself or through a script's variable.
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
    pub summary: ControllerSummary,
    /// Its [`CurrentState`](super::state::CurrentState), unless it can never leave the first.
    pub state: Option<SlotId>,
    pub started: Option<SlotId>,
    /// `q.state_time`.
    pub clock: Clock,
    /// The [`OptionalState`](super::state::OptionalState) that is fading out.
    pub fading: Option<SlotId>,
    /// By state.
    pub states: Vec<Vec<Entry<'a>>>,
}

pub(super) struct Playlist<'a> {
    pub entries: Vec<Entry<'a>>,
    /// Each animation that plays, in the order of their first uses.
    pub animations: Vec<Rc<AnimationSummary<'a>>>,
    /// Each use of a controller, parents first.
    pub controllers: Vec<ControllerUse>,
    /// The clock of the first animation whose `anim_time_update` is a plain variable. A script that
    /// drives such an animation reads it as `q.anim_time`, as vanilla's armadillo does.
    pub script_clock: Option<SlotId>,
}

struct Unfolder<'s, 'a> {
    scripts: &'s Scripts<'a>,
    definitions: &'a Definitions,
    entity: Option<&'a Entity>,
    animation_summaries: HashMap<*const Animation, Rc<AnimationSummary<'a>>>,
    controller_summaries: HashMap<*const Controller, ControllerSummary>,
    played: IndexMap<*const Animation, Rc<AnimationSummary<'a>>, foldhash::fast::RandomState>,
    controllers: Vec<ControllerUse>,
    /// The controllers around the current entry.
    path: Vec<&'a Arc<Controller>>,
    /// Whether an entity script reads `q.anim_time`, and no animation has been found to give it.
    wants_script_clock: bool,
    script_clock: Option<SlotId>,
}

impl<'a> Playlist<'a> {
    pub fn new(
        scripts: &Scripts<'a>,
        definitions: &'a Definitions,
        entity: Option<&'a Entity>,
        solo: Option<&'a Animation>,
    ) -> Self {
        let mut unfolder = Unfolder::new(scripts, definitions, entity);
        unfolder.wants_script_clock = entity
            .is_some_and(|entity| scripts.queries(&entity.scripts.pre_animation).has(FrameQuery::AnimTime));
        let entries = match solo {
            Some(animation) => {
                vec![Entry { weight: None, idle: None, node: unfolder.animation(animation, false) }]
            }
            None => unfolder.entries(entity.map_or(&[], |entity| &entity.scripts.animate), false),
        };
        unfolder.finish(entries)
    }

    /// The one animation or controller with this identifier, which tells when it has finished.
    pub fn of_one(
        scripts: &Scripts<'a>,
        definitions: &'a Definitions,
        entity: Option<&'a Entity>,
        id: &str,
    ) -> Self {
        let mut unfolder = Unfolder::new(scripts, definitions, entity);
        let entry = unfolder.node(id, true).map(|node| Entry { weight: None, idle: None, node });
        unfolder.finish(entry.into_iter().collect())
    }
}

impl<'s, 'a> Unfolder<'s, 'a> {
    fn new(scripts: &'s Scripts<'a>, definitions: &'a Definitions, entity: Option<&'a Entity>) -> Self {
        Unfolder {
            scripts,
            definitions,
            entity,
            animation_summaries: HashMap::new(),
            controller_summaries: HashMap::new(),
            played: IndexMap::default(),
            controllers: Vec::new(),
            path: Vec::new(),
            wants_script_clock: false,
            script_clock: None,
        }
    }

    fn finish(self, entries: Vec<Entry<'a>>) -> Playlist<'a> {
        let Unfolder { played, controllers, script_clock, .. } = self;
        Playlist { entries, animations: played.into_values().collect(), controllers, script_clock }
    }

    /// A slot whose absence changes what is computed.
    fn slot_if(&self, wanted: bool) -> Option<SlotId> {
        wanted.then(|| self.scripts.slot())
    }

    /// A slot that only saves time by its absence. The plain build has them all.
    fn slot_if_used(&self, used: bool) -> Option<SlotId> {
        self.slot_if(used || !self.scripts.optimises())
    }

    /// The identifier that an entry plays, if the entity has its short name.
    fn resolve(&self, play: &'a Play) -> Option<&'a Name> {
        self.entity?.animation_id(play).filter(|id| self.scripts.count_bytes(id.text.len()))
    }

    /// Entries that name nothing, close a cycle or lie too deep are left out; loading has reported them.
    fn entries(&mut self, plays: &'a [Play], tracks_finished: bool) -> Vec<Entry<'a>> {
        let scripts = self.scripts;
        if !scripts.count_bytes(size_of::<Vec<Entry<'_>>>() + plays.len() * size_of::<Entry<'_>>()) {
            return Vec::new();
        }
        let mut entries = Vec::with_capacity(plays.len());
        for play in scripts.metered_by_name(plays, |play| &play.name) {
            let Some(node) = self.resolve(play).and_then(|id| self.node(&id.text, tracks_finished)) else {
                continue;
            };
            let may_idle = !matches!(play.weight, Molang::Number(f32::EPSILON..));
            entries.push(Entry {
                weight: Some(&play.weight),
                idle: self.slot_if(tracks_finished && may_idle),
                node,
            });
        }
        entries
    }

    fn node(&mut self, id: &str, tracks_finished: bool) -> Option<Node<'a>> {
        if let Some(animation) = self.definitions.animations.get(id) {
            return Some(self.animation(animation.get(), tracks_finished));
        }
        let controller = self.definitions.controllers.get(id)?;
        let is_cycle = self.path.iter().any(|outer| Arc::ptr_eq(outer, controller));
        (!is_cycle && self.path.len() < self.scripts.core.limits.controller_depth)
            .then(|| self.controller(controller, tracks_finished))
    }

    fn animation_summary(&mut self, animation: &'a Animation) -> Rc<AnimationSummary<'a>> {
        let summarise = || Rc::new(AnimationSummary::new(self.scripts, animation));
        self.animation_summaries.entry(ptr::from_ref(animation)).or_insert_with(summarise).clone()
    }

    fn controller_summary(&mut self, controller: &'a Controller) -> ControllerSummary {
        if let Some(&known) = self.controller_summaries.get(&ptr::from_ref(controller)) {
            return known;
        }
        let mut queries = self.scripts.queries(controller);
        for play in controller.states.values().flat_map(|state| &state.animations) {
            if let Some(animation) =
                self.resolve(play).and_then(|id| self.definitions.animations.get(&id.text))
            {
                queries |= self.animation_summary(animation.get()).queries;
            }
        }
        let summary = ControllerSummary::new(controller, queries);
        self.controller_summaries.insert(ptr::from_ref(controller), summary);
        summary
    }

    /// `tracks_finished` is whether a controller asks if it has finished.
    fn animation(&mut self, animation: &'a Animation, tracks_finished: bool) -> Node<'a> {
        let summary = self.animation_summary(animation);
        self.played.entry(ptr::from_ref(animation)).or_insert_with(|| summary.clone());

        let gives_script_clock = self.wants_script_clock && summary.follows_variable;
        let delays = animation.start_delay.is_some() || summary.has_loop_delay;
        let is_read = summary.has_keyframes
            || tracks_finished
            || animation.looping == Looping::Once
            || summary.queries.has(FrameQuery::AnimTime);
        // A clock that is set outright, as a walk's is, need not be kept from one frame to the next.
        let is_kept = summary.has_events || delays || gives_script_clock || summary.accumulates && is_read;
        let time = self.slot_if_used(is_kept);
        if gives_script_clock {
            (self.wants_script_clock, self.script_clock) = (false, time);
        }
        Node::Animation(AnimationNode {
            clock: Clock { time, residual: self.slot_if(time.is_some() && summary.needs_residual) },
            accumulates: gives_script_clock || summary.accumulates,
            started: self.slot_if_used(summary.has_events || animation.start_delay.is_some()),
            finished: self.slot_if_used(tracks_finished),
            wait: self.slot_if_used(delays),
            looped: self.slot_if(summary.has_loop_delay),
            summary,
        })
    }

    fn controller(&mut self, controller: &'a Arc<Controller>, tracks_finished: bool) -> Node<'a> {
        let summary @ ControllerSummary { initial, queries, .. } = self.controller_summary(controller);
        let tracks_finished = tracks_finished || summary.asks_if_finished();
        let is_timed = summary.fades || queries.has(FrameQuery::StateTime);

        let state = self.slot_if(summary.has_transitions);
        let started = self.slot_if_used(
            is_timed || has_entry_actions(&controller.states[initial.0]) || summary.may_skip_initial,
        );
        let clock =
            Clock { time: self.slot_if_used(is_timed), residual: self.slot_if(summary.needs_residual) };
        let fading = self.slot_if_used(summary.fades);
        let current = state.map_or(FrameValue::Constant(Word::ZERO), FrameValue::Slot);
        self.controllers.push(ControllerUse {
            controller: controller.clone(),
            initial,
            current,
            effects: Vec::new(),
        });

        let scripts = self.scripts;
        self.path.push(controller);
        let states = scripts.metered(controller.states.values());
        let states = states.map(|state| self.entries(&state.animations, tracks_finished)).collect();
        self.path.pop();
        Node::Controller(ControllerNode { controller, summary, state, started, clock, fading, states })
    }
}

impl<'a> ControllerNode<'a> {
    /// Each state, with the entries that it plays.
    pub fn entries(&self) -> impl Iterator<Item = (StateId, &[Entry<'a>])> {
        self.states.iter().enumerate().map(|(index, entries)| (StateId(index), &**entries))
    }
}

impl Entry<'_> {
    /// Its own slots. Setting them to 0 restarts it.
    pub fn slots(&self) -> impl Iterator<Item = SlotId> {
        let (clock, others) = match &self.node {
            Node::Animation(node) => (node.clock, [node.started, node.finished, node.wait, node.looped]),
            Node::Controller(node) => (node.clock, [node.state, node.started, node.fading, None]),
        };
        [self.idle, clock.time, clock.residual].into_iter().chain(others).flatten()
    }
}

/// Visits every entry in `entries`, parents first.
pub(super) fn for_each_entry<'n, 'a>(
    scripts: &Scripts<'_>,
    entries: &'n [Entry<'a>],
    visit: &mut dyn FnMut(&'n Entry<'a>),
) {
    for entry in scripts.metered(entries) {
        visit(entry);
        if let Node::Controller(node) = &entry.node {
            scripts.metered(&node.states).for_each(|entries| for_each_entry(scripts, entries, visit));
        }
    }
}
