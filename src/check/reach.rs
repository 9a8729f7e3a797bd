//! Finds the controllers, states, transitions and events that nothing leads to, or that lead nowhere.

use hashbrown::HashSet;

use super::stack::Stack;
use crate::pack::{
    Problem, ProblemCode,
    defs::{Definitions, Molang, Name, controller::Controller, particle::ParticleEffect},
    problem::Quoted,
    problem_list::ProblemList,
    references::Walked,
    suggest,
};

/// `all` has the controllers of the entity's half of the add-on.
pub(super) fn controllers(
    Walked { entity, controllers, .. }: &Walked,
    all: &Definitions,
    stack: &mut Stack<'_>,
) {
    let Some(reached) = controllers.as_ref().filter(|_| !stack.may_be_partial(entity)) else { return };
    let is_idle = entity.scripts.animate.is_empty();
    for (short_name, id) in entity.animations.iter() {
        // A command may play an animation, so one is only missed where the entity plays nothing at all.
        if all.controllers.index_of(&id.text).map_or(is_idle, |index| !reached.contains(&index)) {
            let message = format!("entity {}: nothing plays {}", Quoted(&entity.id.text), Quoted(&id.text));
            stack.warn(
                ProblemCode::NeverPlays,
                id,
                message,
                format!("add {} to `animate`, in `scripts`", Quoted(short_name)),
            );
            if is_idle {
                return;
            }
        }
    }
}

pub(super) fn states(controller: &Controller, problems: &mut ProblemList) {
    let states = &controller.states;
    let mut warn = |at: &Name, message: String, help: &str| {
        let message = format!("animation controller {}: {message}", Quoted(&controller.id.text));
        problems
            .push(Problem::warning(ProblemCode::NeverPlays, at.location.clone(), message).with_help(help));
    };
    let is_always = |condition: &Molang| condition.literal().is_some_and(|number| number != 0.0);
    for state in states.values() {
        if let Some([first, later]) =
            state.transitions.array_windows().find(|[first, _]| is_always(&first.condition))
        {
            let [first, to] = [first, later].map(|it| Quoted(&it.name.text));
            let message =
                format!("the transition to {to} is never taken, as the one to {first} before it always is");
            warn(&later.name, message, "put it first");
        }
    }

    // A misspelt state is reported where it is named.
    if controller.named_states().any(|name| states.get(&name.text).is_none()) {
        return;
    }
    let (mut is_reached, mut pending) = (vec![false; states.len()], vec![controller.start()]);
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_reached[index], true) {
            let open = states[index].transitions.iter().filter(|to| to.condition.literal() != Some(0.0));
            pending.extend(open.filter_map(|to| states.index_of(&to.name.text)));
        }
    }
    let reached = states.values().zip(&is_reached).filter(|(_, is_reached)| **is_reached);
    let closed = HashSet::<_>::from_iter(
        reached.flat_map(|(state, _)| &state.transitions).filter_map(|to| states.index_of(&to.name.text)),
    );
    for (index, state) in states.values().enumerate().filter(|&(index, _)| !is_reached[index]) {
        let message = format!("no transition leads from the initial state to {}", Quoted(&state.name.text));
        let help = match closed.contains(&index) {
            true => "the condition of the transition to it is always false",
            false => "add a transition to it, or remove it",
        };
        warn(&state.name, message, help);
    }
}

pub(super) fn events(id: &Name, effect: &ParticleEffect, problems: &mut ProblemList) {
    let (emitter, particle) = (&effect.emitter, &effect.particle);
    let lifetimes = [&emitter.events, &particle.events];
    let timed =
        [&emitter.at_distances, &emitter.at_intervals].into_iter().chain(lifetimes.map(|it| &it.timeline));
    let timed = timed.chain(particle.collision.iter().map(|it| &it.events)).flatten().flat_map(|it| &it.1);
    for name in timed.chain(lifetimes.into_iter().flat_map(|it| it.creation.iter().chain(&it.expiration))) {
        if !name.text.is_empty() && effect.events.get(&name.text).is_none() {
            let message = format!("particle {}: there is no event {}", Quoted(&id.text), Quoted(&name.text));
            let help = suggest::spelling(&name.text, effect.events.keys(), problems)
                .unwrap_or_else(|| "add it to `events`".into());
            problems.push(
                Problem::warning(ProblemCode::MissingEvent, name.location.clone(), message).with_help(help),
            );
        }
    }
}
