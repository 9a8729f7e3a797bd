//! Finds the names in a definition that lead nowhere, and controllers that play themselves.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::{
    Problem, ProblemCode,
    defs::{
        Definition, Definitions, Name, Table, VisitScripts,
        controller::{Controller, State},
        entity::{Entity, Play},
    },
    problem::Quoted,
    problem_list::ProblemList,
    suggest,
};
use crate::{Limits, runtime::Meter};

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

/// How large an entity is, with its controllers unfolded.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    /// Levels of controllers.
    depth: usize,
    /// About how much text its animations and controllers have, counted at each use.
    pub(crate) bytes: usize,
}

impl Extent {
    fn add(&mut self, entry: Extent) {
        *self = Extent { depth: self.depth.max(entry.depth), bytes: self.bytes.saturating_add(entry.bytes) };
    }
}

/// About the text of a state or of an entry, without its scripts.
const ENTRY_BYTES: usize = 32;

/// Checks each of `owners` in turn, until too much has been visited. Gives the extent of each entity.
pub(crate) fn check_all(
    definitions: &Definitions,
    owners: impl Iterator<Item = Definition>,
    underneath: Underneath,
    limits: &Limits,
    problems: &mut Vec<Problem>,
) -> Vec<(Arc<Entity>, Extent)> {
    let mut extents = Vec::new();
    let mut list = ProblemList::from_iter(std::mem::take(problems));
    let visits = Meter::new(MOST_VISITS);
    for owner in owners {
        if visits.is_spent() {
            let message = "the entities play too many controllers' entries for the rest to be checked";
            list.push(Problem::warning(ProblemCode::LimitExceeded, owner.id().location.clone(), message));
            break;
        }
        let (kind, entity) = match &owner {
            Definition::Entity(entity) => ("entity", entity),
            Definition::Attachable(entity) => ("attachable", entity),
            Definition::Controller(controller) => {
                states(controller, &mut list);
                visits.count(controller.states.len());
                continue;
            }
            _ => continue,
        };
        let owner = format!("{kind} {}", Quoted(&entity.id.text));
        let mut checker = EntityChecker { definitions, entity, owner, underneath, problems: &mut list };
        checker.identifiers();
        let (visited, extent) = checker.plays();
        visits.count(visited);
        if extent.depth > limits.controller_depth {
            let message = format!(
                "{}: controllers nest more than {} deep, and the deeper ones are left out (limit `controller_depth`)",
                checker.owner, limits.controller_depth
            );
            list.push(Problem::error(ProblemCode::LimitExceeded, entity.id.location.clone(), message));
        }
        extents.push((entity.clone(), extent));
    }
    *problems = list.into_vec();
    extents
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
        for id in entity.animation_ids() {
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

    /// Walks depth first from `animate`, entering each controller once. Gives how many visits it took, and
    /// the entity's extent.
    fn plays(&mut self) -> (usize, Extent) {
        /// Many entities may share a controller, so each stops after this many problems.
        const MOST_PROBLEMS: usize = 64;
        type PlayEntries<'a> = Box<dyn Iterator<Item = PlayEntry<'a>> + 'a>;
        let (controllers, entity) = (&self.definitions.controllers, self.entity);
        let roots = entity.scripts.animate.iter().map(|play| PlayEntry { play, within: None });
        let mut path: Vec<(Option<usize>, PlayEntries<'a>, Extent)> =
            vec![(None, Box::new(roots), Extent::default())];
        // A controller has no extent yet while it is on the path.
        let (mut extents, mut whole) = (HashMap::new(), Extent::default());
        let mut reported = HashSet::new();
        let (mut visited, mut faults) = (0, 0);
        while let Some((current, entries, so_far)) = path.last_mut().filter(|_| faults < MOST_PROBLEMS) {
            visited += 1;
            let Some(entry) = entries.next() else {
                let extent = Extent { depth: so_far.depth + usize::from(current.is_some()), ..*so_far };
                extents.extend(current.map(|index| (index, Some(extent))));
                path.pop();
                path.last_mut().map_or(&mut whole, |outer| &mut outer.2).add(extent);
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
            let animation = self.definitions.animations.get(&id.text);
            so_far.add(Extent { depth: 0, bytes: ENTRY_BYTES + animation.map_or(0, |it| it.bytes()) });
            let Some(index) = controllers.index_of(&id.text).filter(|_| animation.is_none()) else {
                continue;
            };
            match extents.get(&index) {
                Some(None) => {
                    faults += 1;
                    self.cycle(entry, id);
                }
                Some(&Some(extent)) => so_far.add(extent),
                None => {
                    extents.insert(index, None);
                    let controller = &*controllers[index];
                    visited += controller.states.len();
                    let entries = controller.states.values().flat_map(move |state| {
                        let within = Some((controller, state, id));
                        state.animations.iter().map(move |play| PlayEntry { play, within })
                    });
                    let mut own = Extent { depth: 0, bytes: controller.states.len() * ENTRY_BYTES };
                    controller.visit_scripts(&mut |script| {
                        (visited, own.bytes) = (visited + 1, own.bytes + ENTRY_BYTES + script.text.len());
                    });
                    path.push((Some(index), Box::new(entries), own));
                }
            }
        }
        (visited, whole)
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
