//! Finds the names in a definition that lead nowhere, and controllers that play themselves.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::{
    Problem, ProblemCode,
    defs::{
        Definition, Definitions, Name, Table,
        controller::{Controller, State},
        entity::{Entity, Play},
    },
    problem::Quoted,
    problem_list::ProblemList,
    suggest,
};
use crate::runtime::Meter;

/// Whether the loaded packs are all that there is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Underneath {
    Loaded,
    /// Packs that were not loaded may define what is missing.
    Unknown,
}

/// The states and entries that checking a stack's references may visit. Without a bound, many
/// entities that share a large controller would take quadratic time.
const MOST_VISITS: usize = 1 << 22;

/// Bytes of names that take as long to look up as one visit does.
pub(crate) const NAME_BYTES_PER_VISIT: usize = 64;

/// Checks each of `owners` in turn, until too much has been visited.
pub(crate) fn check_all(
    definitions: &Definitions,
    owners: impl Iterator<Item = Definition>,
    underneath: Underneath,
    problems: &mut Vec<Problem>,
) {
    let mut list = ProblemList::from_iter(std::mem::take(problems));
    let visits = Meter::new(MOST_VISITS);
    for owner in owners {
        if visits.is_spent() {
            let message = "the entities play too many controllers' entries for the rest to be checked";
            list.push(Problem::warning(ProblemCode::LimitExceeded, owner.id().location.clone(), message));
            break;
        }
        visits.count(check(definitions, &owner, underneath, &mut list));
    }
    *problems = list.into_vec();
}

/// Adds a warning for each broken reference of `definition`, and an error for each cycle among the
/// controllers that an entity plays. The time is linear in the definition and those controllers, and the
/// result is how many visits it took.
fn check(
    definitions: &Definitions,
    definition: &Definition,
    underneath: Underneath,
    problems: &mut ProblemList,
) -> usize {
    let (kind, entity) = match definition {
        Definition::Entity(entity) => ("entity", entity),
        Definition::Attachable(entity) => ("attachable", entity),
        Definition::Controller(controller) => {
            states(controller, problems);
            return controller.states.len();
        }
        _ => return 0,
    };
    let owner = format!("{kind} {}", Quoted(&entity.id.text));
    let mut checker = EntityChecker { definitions, entity, owner, underneath, problems };
    checker.identifiers();
    checker.plays()
}

fn keys<T>(table: &Table<T>) -> impl Iterator<Item = &str> {
    table.iter().map(|(name, _)| name)
}

fn states(controller: &Controller, problems: &mut ProblemList) {
    let targets = controller.states.values().flat_map(|state| &state.transitions).map(|to| &to.name);
    for name in controller.initial_state.iter().chain(targets) {
        if controller.states.get(&name.text).is_none() {
            let (id, state) = (Quoted(&controller.id.text), Quoted(&name.text));
            let message = format!("animation controller {id}: there is no state {state}");
            let help = suggest::spelling(&name.text, keys(&controller.states), problems);
            problems.push(
                Problem::warning(ProblemCode::MissingState, name.location.clone(), message)
                    .with_help(help.unwrap_or_else(|| "add it to `states`".into())),
            );
        }
    }
}

struct EntityChecker<'a> {
    definitions: &'a Definitions,
    entity: &'a Entity,
    /// The entity, as messages call it.
    owner: String,
    underneath: Underneath,
    problems: &'a mut ProblemList,
}

/// A state's entry, and the entity's reference to the controller that has the state.
#[derive(Clone, Copy)]
struct PlayEntry<'a> {
    play: &'a Play,
    within: Option<(&'a Controller, &'a State, &'a Name)>,
}

impl<'a> EntityChecker<'a> {
    fn identifiers(&mut self) {
        let (all, entity) = (self.definitions, self.entity);
        let listed = entity.scripts.animate.iter().filter_map(|play| play.id.as_ref());
        for id in entity.animations.values().chain(listed) {
            if all.animations.get(&id.text).is_none() && all.controllers.get(&id.text).is_none() {
                let known = keys(&all.controllers).chain(keys(&all.animations));
                self.undefined(ProblemCode::MissingAnimation, "animation or controller", id, known);
            }
        }
        for id in entity.render_controllers.iter().map(|listed| &listed.name) {
            if all.render_controllers.get(&id.text).is_none() {
                let known = keys(&all.render_controllers);
                self.undefined(ProblemCode::MissingRenderController, "render controller", id, known);
            }
        }
        for id in entity.geometries.values().filter(|id| all.geometries.get(&id.text).is_none()) {
            self.undefined(ProblemCode::MissingGeometry, "geometry", id, keys(&all.geometries));
        }
    }

    fn undefined(&mut self, code: ProblemCode, kind: &str, id: &Name, known: impl Iterator<Item = &'a str>) {
        let (packs, advice) = match self.underneath {
            Underneath::Loaded => ("loaded", "define it, or remove the reference"),
            Underneath::Unknown => ("checked", "if a pack underneath defines it, give that pack as a base"),
        };
        let message = format!("{}: no {packs} pack defines the {kind} {}", self.owner, Quoted(&id.text));
        let help = match (suggest::spelling(&id.text, known, self.problems), self.underneath) {
            (Some(spelling), Underneath::Loaded) => spelling,
            (Some(spelling), Underneath::Unknown) => format!("{spelling} Or, {advice}"),
            (None, _) => advice.into(),
        };
        self.problems.push(Problem::warning(code, id.location.clone(), message).with_help(help));
    }

    /// Walks depth first from `animate`, entering each controller once. Gives how many visits it took.
    fn plays(&mut self) -> usize {
        /// Many entities may share a controller, so each stops after this many problems.
        const MOST_PROBLEMS: usize = 64;
        type PlayEntries<'a> = Box<dyn Iterator<Item = PlayEntry<'a>> + 'a>;
        let (controllers, entity) = (&self.definitions.controllers, self.entity);
        let roots = entity.scripts.animate.iter().map(|play| PlayEntry { play, within: None });
        let mut path: Vec<(Option<usize>, PlayEntries<'a>)> = vec![(None, Box::new(roots))];
        let mut is_on_path = HashMap::new();
        let mut reported = HashSet::new();
        let (mut visited, mut faults) = (0, 0);
        while let Some((current, entries)) = path.last_mut().filter(|_| faults < MOST_PROBLEMS) {
            visited += 1;
            let Some(entry) = entries.next() else {
                is_on_path.extend(current.map(|index| (index, false)));
                path.pop();
                continue;
            };
            let id = entity.animation_id(entry.play);
            visited += (entry.play.name.text.len() + id.map_or(0, |id| id.text.len())) / NAME_BYTES_PER_VISIT;
            let Some(id) = id else {
                if reported.insert((*current, entry.play.name.text.to_ascii_lowercase())) {
                    faults += 1;
                    self.unknown_short_name(entry);
                }
                continue;
            };
            let Some(index) = controllers.index_of(&id.text) else { continue };
            match is_on_path.get(&index) {
                Some(true) => {
                    faults += 1;
                    self.cycle(entry, id);
                }
                Some(false) => {}
                None => {
                    is_on_path.insert(index, true);
                    let controller = &*controllers[index];
                    visited += controller.states.len();
                    let entries = controller.states.values().flat_map(move |state| {
                        let within = Some((controller, state, id));
                        state.animations.iter().map(move |play| PlayEntry { play, within })
                    });
                    path.push((Some(index), Box::new(entries)));
                }
            }
        }
        visited
    }

    fn unknown_short_name(&mut self, entry: PlayEntry<'_>) {
        let help = suggest::spelling(&entry.play.name.text, keys(&self.entity.animations), self.problems);
        let (at, subject) = self.describe(entry);
        let message = format!("{subject}, which is not among the entity's `animations`");
        self.problems.push(
            Problem::warning(ProblemCode::MissingAnimation, at.location.clone(), message)
                .with_help(help.unwrap_or_else(|| "add the short name to the entity's `animations`".into())),
        );
    }

    fn cycle(&mut self, entry: PlayEntry<'_>, id: &Name) {
        let (at, subject) = self.describe(entry);
        let message = format!("{subject}, so that {} plays itself", Quoted(&id.text));
        self.problems.push(
            Problem::error(ProblemCode::ControllerCycle, at.location.clone(), message)
                .with_help("remove the entry, or give its short name to an animation"),
        );
    }

    /// Where to report an entry, and the start of the message. An entry in another pack than the
    /// entity's is reported where the entity names its controller.
    fn describe<'e>(&self, entry: PlayEntry<'e>) -> (&'e Name, String) {
        let (owner, name) = (&self.owner, &entry.play.name);
        let Some((controller, state, reference)) = entry.within else {
            return (name, format!("{owner}: `animate` plays {}", Quoted(&name.text)));
        };
        let is_own = Arc::ptr_eq(&name.location.file.pack, &reference.location.file.pack);
        let [state, controller, played] = [&state.name, &controller.id, name].map(|name| Quoted(&name.text));
        (
            if is_own { name } else { reference },
            format!("{owner}: state {state} of {controller} plays {played}"),
        )
    }
}
