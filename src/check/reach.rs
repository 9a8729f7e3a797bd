//! Finds the controllers, states, transitions and events that nothing leads to, or that lead nowhere.

use hashbrown::{HashMap, HashSet};

use super::stack::Stack;
use crate::pack::{
    Problem, ProblemCode,
    defs::{Definitions, Molang, Name, controller::Controller, particle::ParticleEffect},
    load::Analysed,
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

/// `scripts` are the controller's.
pub(super) fn states(controller: &Controller, scripts: &[Analysed<'_>], problems: &mut ProblemList) {
    let states = &controller.states;
    let mut warn = |at: &Name, message: String, help: &str| {
        let message = format!("animation controller {}: {message}", Quoted(&controller.id.text));
        problems
            .push(Problem::warning(ProblemCode::NeverPlays, at.location.clone(), message).with_help(help));
    };
    let is_always = |condition: &Molang| condition.literal().is_some_and(|number| number != 0.0);
    // The expressions that give the same when they are evaluated again.
    let is_repeatable =
        |it: &&Analysed<'_>| it.analysis.parsed.as_ref().is_some_and(|parsed| parsed.is_repeatable);
    let texts = scripts.iter().filter(is_repeatable).map(|it| it.script.text.trim());
    let repeatable = HashSet::<_>::from_iter(texts.filter(|text| !text.contains(';')));
    let stable_text = |condition: &Molang| match condition {
        Molang::Source(script) if condition.literal().is_none() => {
            repeatable.get(script.text.trim()).copied()
        }
        _ => None,
    };
    for state in states.values() {
        // The transitions so far by their condition, and one that is always taken.
        let (mut by_condition, mut always) = (HashMap::new(), None);
        for later in state.transitions.iter().filter(|it| states.get(&it.name.text).is_some()) {
            let to = Quoted(&later.name.text);
            if let Some(first) = always {
                let message = format!(
                    "the transition to {to} is never taken, as the one to {first} before it always is"
                );
                warn(&later.name, message, &format!("put the one to {first} last, or give it a condition"));
                break;
            }
            always = is_always(&later.condition).then_some(Quoted(&later.name.text));
            let Some(text) = stable_text(&later.condition) else {
                // It may change what the earlier ones give.
                by_condition.clear();
                continue;
            };
            let first = *by_condition.entry(text).or_insert(&later.name);
            if !first.text.eq_ignore_ascii_case(&later.name.text) {
                let first = Quoted(&first.text);
                let message = format!(
                    "the transition to {to} is never taken, as the one to {first} has the same condition"
                );
                warn(&later.name, message, "the first transition whose condition holds is taken");
            }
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
    let named = HashSet::<_>::from_iter(
        states.values().flat_map(|state| &state.transitions).filter_map(|to| states.index_of(&to.name.text)),
    );
    for (index, state) in states.values().enumerate().filter(|&(index, _)| !is_reached[index]) {
        let message = format!("nothing leads from the initial state to {}", Quoted(&state.name.text));
        let help = match named.contains(&index) {
            true => "each transition to it has a condition of 0, or is from a state that is never reached",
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
