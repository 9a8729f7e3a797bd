//! Animation controllers: state machines that choose animations.

use super::{
    Molang, Name, Table,
    animation::EffectCue,
    entity::{Conditional, Play},
    script::scripts_in,
};

/// An animation controller.
#[derive(Debug)]
pub(crate) struct Controller {
    pub(crate) id: Name,
    /// As written, so it may name no state.
    pub(crate) initial_state: Option<Name>,
    /// At least one.
    pub(crate) states: Table<State>,
    /// If not, the initial state's `on_entry` and `on_exit` are skipped when it is left at once.
    pub(crate) always_enters: bool,
}
scripts_in!(Controller: states);

impl Controller {
    /// `initial_state`, and the target of each transition.
    pub(crate) fn named_states(&self) -> impl Iterator<Item = &Name> {
        let targets = self.states.values().flat_map(|state| &state.transitions).map(|to| &to.name);
        self.initial_state.iter().chain(targets)
    }

    /// The index of the state to start in: `initial_state`, else `default`, else the first.
    pub(crate) fn start(&self) -> usize {
        let named = self.initial_state.as_ref().and_then(|name| self.states.index_of(&name.text));
        named.or_else(|| self.states.index_of("default")).unwrap_or(0)
    }
}

/// One state of a controller.
#[derive(Debug)]
pub(crate) struct State {
    pub(crate) name: Name,
    pub(crate) animations: Vec<Play>,
    /// Target states in the order that they are tried. A target may name no state.
    pub(crate) transitions: Vec<Conditional>,
    pub(crate) on_entry: Vec<Molang>,
    pub(crate) on_exit: Vec<Molang>,
    /// This state's weight by the seconds since it was left, if it fades out. It ends at the last
    /// point. A plain duration `d` is the line from (0, 1) to (d, 0).
    pub(crate) blend_transition: Option<Curve>,
    pub(crate) blend_via_shortest_path: bool,
    pub(crate) variables: Vec<StateVariable>,
    pub(crate) particle_effects: Vec<EffectCue>,
    pub(crate) sound_effects: Vec<EffectCue>,
}
scripts_in!(State: animations, transitions, on_entry, on_exit, variables, particle_effects, sound_effects);

/// A variable that a state sets.
#[derive(Debug)]
pub(crate) struct StateVariable {
    /// In lower case and without its namespace.
    pub(crate) name: Name,
    pub(crate) input: Molang,
    pub(crate) remap_curve: Option<Curve>,
}
scripts_in!(StateVariable: input);

/// A piecewise-linear map.
#[derive(Debug, PartialEq)]
pub(crate) struct Curve {
    /// At least one `(input, output)`, with strictly rising inputs.
    pub(crate) points: Vec<(f32, f32)>,
}
