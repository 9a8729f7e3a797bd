//! One use of an animation controller: its transitions, and what entering a state does.

use super::playlist::{self, ControllerNode, Entry, Node};
use super::pose::{PoseBuilder, once};
use super::state::{CurrentState, OptionalState, StateId};
use super::summary::{fade_of, has_entry_actions};
use crate::entity::effect::{Edge, cues};
use crate::ir::{Term, Want};
use crate::pack::analysis::FrameQuery;
use crate::pack::defs::{Molang, controller::State};
use crate::runtime::SlotKind;
use crate::scripts::trace::{Probe, TraceKind, text_of};
use crate::scripts::{ScriptContext, curve, when};

impl<'a, 'b> PoseBuilder<'_, 'a, 'b> {
    pub fn controller(&self, node: &ControllerNode<'a>, weight: Term<'b>, context: &ScriptContext<'_, 'b>) {
        let (b, initial) = (self.b, node.summary.initial);
        // Where the initial state's scripts wait to see whether it is left at once.
        let is_undecided =
            self.load(node.started).eq(0.0) & b.number(node.summary.may_skip_initial.into()).is_true();
        let state = &node.controller.states[initial.0];
        if let Some(started) = node.started {
            let step = self.load(node.started).is_true().select(self.delta_time, 0.0);
            self.store(node.clock.time, self.tick(node.clock, step));
            once(b, started, || match node.summary.may_skip_initial {
                true => self.start_effects(state),
                false => self.enter(state, &self.state_context(node, initial, context)),
            });
        }

        let target = self.leave(node, is_undecided, context);
        if node.summary.may_skip_initial {
            let context = self.state_context(node, initial, context);
            when(is_undecided & !target.is_some(), || self.scripts.run(&state.on_entry, &context));
        }
        when(target.is_some(), || {
            self.store(node.state, CurrentState::new(target, initial).stored);
            self.store(node.clock.time, b.number(0.0));
            self.store(node.clock.residual, b.number(0.0));
            for (id, state) in self.scripts.metered(StateId::all(node.controller)) {
                let mut slots = Vec::new();
                playlist::for_each_entry(self.scripts, &node.states[id.0], &mut |entry| {
                    slots.extend(entry.slots())
                });
                if slots.is_empty() && state.variables.is_empty() && !has_entry_actions(state) {
                    continue;
                }
                when(target.is(id), || {
                    slots.into_iter().for_each(|slot| b.store(slot, b.number(0.0)));
                    let context = self.state_context(node, id, context);
                    self.enter(state, &context);
                    self.set_variables(state, &context);
                });
            }
        });
        self.blend(node, weight, context);
    }

    pub fn current_state(&self, node: &ControllerNode<'a>) -> CurrentState<'b> {
        CurrentState { stored: self.load(node.state), initial: node.summary.initial }
    }

    /// Sets the current state's variables and tries its transitions. If one holds, leaves the state.
    /// Gives the state to go to.
    fn leave(
        &self,
        node: &ControllerNode<'a>,
        skips_exit: Term<'b>,
        context: &ScriptContext<'_, 'b>,
    ) -> OptionalState<'b> {
        let (b, scripts) = (self.b, self.scripts);
        let (current, decided, none) =
            (self.current_state(node), b.block(), OptionalState::constant(b, None));
        let (is_handed_back, target) = current.handed_back();
        b.branch_if(is_handed_back, decided, target.0);
        for (id, state) in scripts.metered(StateId::all(node.controller)) {
            if state.variables.is_empty() && state.transitions.is_empty() {
                continue;
            }
            when(current.is(id), || {
                let context = self.state_context(node, id, context);
                self.set_variables(state, &context);
                // With nothing to do on the way out, a transition goes straight to its target.
                let has_effects = self.has_effects(state, &node.states[id.0]);
                let has_exit_actions = has_effects || !state.on_exit.is_empty() || node.fading.is_some();
                let leaving = if has_exit_actions { b.block() } else { decided };
                for transition in scripts.metered_by_name(&state.transitions, |transition| &transition.name) {
                    let Some(target) = node.controller.states.index_of(&transition.name.text) else {
                        continue;
                    };
                    let holds = scripts.number(&transition.condition, &context.deciding(), 0.0).is_true();
                    self.note_transition(
                        node,
                        [state, &node.controller.states[target]],
                        &transition.condition,
                        holds,
                    );
                    b.branch_if(holds, leaving, OptionalState::constant(b, Some(StateId(target))).0);
                }
                if has_exit_actions {
                    b.jump(decided, none.0);
                    let target = b.join(leaving, none.0);
                    when(!skips_exit, || scripts.run(&state.on_exit, &context));
                    if has_effects {
                        self.end_effects(state, &node.states[id.0]);
                    }
                    self.store(node.fading, OptionalState::constant(b, fade_of(state).map(|_| id)).0);
                    b.jump(decided, target);
                }
            });
        }
        OptionalState(b.join(decided, none.0))
    }

    fn note_transition(
        &self,
        node: &ControllerNode<'a>,
        [from, to]: [&State; 2],
        condition: &Molang,
        holds: Term<'b>,
    ) {
        if self.scripts.is_traced() {
            let [controller, from, to] =
                [&node.controller.id, &from.name, &to.name].map(|name| name.text.clone());
            let kind = TraceKind::Transition { controller, from, to, is_taken: false };
            self.scripts
                .probe(holds.to_number(), || (Probe::Event(kind, text_of(condition)), self.b.number(1.0)));
        }
    }

    /// What a state's expressions see.
    pub fn state_context<'c>(
        &self,
        node: &ControllerNode<'a>,
        state: StateId,
        outer: &ScriptContext<'c, 'b>,
    ) -> ScriptContext<'c, 'b> {
        let context = outer.with(FrameQuery::StateTime, self.load(node.clock.time));
        if !node.summary.asks_if_finished() && self.scripts.optimises() {
            return context;
        }
        let (all, any) = self.finished(&node.states[state.0]);
        context.with(FrameQuery::AllFinished, all.to_number()).with(FrameQuery::AnyFinished, any.to_number())
    }

    /// Whether all, and any, of `entries` have played through. A controller has when all the
    /// entries of its current state have. One that is idle holds nothing up.
    pub fn finished(&self, entries: &[Entry<'a>]) -> (Term<'b>, Term<'b>) {
        let (always, never) = (self.b.number(1.0), self.b.number(0.0));
        let each = self.scripts.metered(entries).map(|entry| {
            (
                self.load(entry.idle).is_true(),
                match &entry.node {
                    Node::Animation(node) => self.load(node.finished).is_true(),
                    Node::Controller(node) => {
                        self.scripts.metered(node.entries()).fold(never, |done, (id, entries)| {
                            done | self.current_state(node).is(id) & self.finished(entries).0
                        })
                    }
                },
            )
        });
        each.fold((always, never), |(all, any), (is_idle, done)| (all & (done | is_idle), any | done))
    }

    fn enter(&self, state: &'a State, context: &ScriptContext<'_, 'b>) {
        self.scripts.run(&state.on_entry, context);
        self.start_effects(state);
    }

    fn start_effects(&self, state: &State) {
        self.scripts.metered(cues(state)).for_each(|(kind, cue)| self.raise(kind, cue, Edge::Start));
    }

    /// Whether a state has effects, or a state of a controller among its `entries` has.
    fn has_effects(&self, state: &State, entries: &[Entry<'a>]) -> bool {
        let mut found = cues(state).next().is_some();
        playlist::for_each_entry(self.scripts, entries, &mut |entry| {
            if let Node::Controller(node) = &entry.node {
                found |= node.controller.states.values().any(|state| cues(state).next().is_some());
            }
        });
        found
    }

    /// Ends the effects of a state, and those of the current states of the controllers within it.
    fn end_effects(&self, state: &State, entries: &[Entry<'a>]) {
        self.scripts.metered(cues(state)).for_each(|(kind, cue)| self.raise(kind, cue, Edge::End));
        for entry in self.scripts.metered(entries) {
            let Node::Controller(node) = &entry.node else { continue };
            let has_started = node.started.map_or(self.b.number(1.0), |slot| self.load(Some(slot)).is_true());
            for (id, entries) in self.scripts.metered(node.entries()) {
                let state = &node.controller.states[id.0];
                if self.has_effects(state, entries) {
                    when(has_started & self.current_state(node).is(id), || self.end_effects(state, entries));
                }
            }
        }
    }

    fn set_variables(&self, state: &'a State, context: &ScriptContext<'_, 'b>) {
        for variable in self.scripts.metered_by_name(&state.variables, |variable| &variable.name) {
            let want = if variable.remap_curve.is_some() { Want::Number } else { Want::Kept };
            let Some(input) = self.scripts.lower(&variable.input, context, want) else { continue };
            let value =
                variable.remap_curve.as_ref().map_or(input, |curve| curve::remap(input, &curve.points));
            self.b.store(self.scripts.named_slot(SlotKind::Variable, &variable.name.text), value);
        }
    }
}
