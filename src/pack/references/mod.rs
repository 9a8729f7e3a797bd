//! Finds the names in a definition that lead nowhere, and controllers that play themselves.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::{
    Problem, ProblemCode,
    defs::{
        Definition, Definitions, Name, VisitScripts,
        controller::{Controller, State},
        entity::{Entity, Play},
    },
    known::{Known, NameKind},
    problem::Quoted,
    problem_list::ProblemList,
    suggest,
};
use crate::{Limits, runtime::Meter};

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

/// What an entity plays.
pub(crate) struct Walked {
    pub(crate) entity: Arc<Entity>,
    pub(crate) extent: Extent,
    /// The controllers that it reaches, by their places, unless one of its entries leads somewhere unknown.
    pub(crate) controllers: Option<HashSet<usize>>,
}

/// About the text of a state or of an entry, without its scripts.
const ENTRY_BYTES: usize = 32;

/// Checks each of `owners` in turn, until too much has been visited. Gives what each entity plays.
pub(crate) fn check_all(
    definitions: &Definitions,
    owners: impl Iterator<Item = Definition>,
    underneath: &Known,
    limits: &Limits,
    problems: &mut Vec<Problem>,
) -> Vec<Walked> {
    let mut walked = Vec::new();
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
        let (visited, extent, controllers) = checker.plays();
        visits.count(visited);
        if extent.depth > limits.controller_depth {
            let message = format!(
                "{}: controllers nest more than {} deep, and the deeper ones are left out (limit `controller_depth`)",
                checker.owner, limits.controller_depth
            );
            list.push(Problem::error(ProblemCode::LimitExceeded, entity.id.location.clone(), message));
        }
        walked.push(Walked { entity: entity.clone(), extent, controllers });
    }
    *problems = list.into_vec();
    walked
}

fn states(controller: &Controller, problems: &mut ProblemList) {
    for name in controller.named_states() {
        if controller.states.get(&name.text).is_none() {
            let (id, state) = (Quoted(&controller.id.text), Quoted(&name.text));
            let message = format!("animation controller {id}: there is no state {state}");
            let help = suggest::spelling(&name.text, controller.states.keys(), problems);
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
    underneath: &'a Known,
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
                let known = all.controllers.keys().chain(all.animations.keys());
                self.undefined(NameKind::Animation, id, known);
            }
        }
        for id in entity.render_controllers.iter().map(|listed| &listed.name) {
            if all.render_controllers.get(&id.text).is_none() {
                let known = all.render_controllers.keys();
                self.undefined(NameKind::RenderController, id, known);
            }
        }
        for id in entity.geometries.values().filter(|id| all.geometries.get(&id.text).is_none()) {
            self.undefined(NameKind::Geometry, id, all.geometries.keys());
        }
    }

    fn undefined(&mut self, kind: NameKind, id: &Name, loaded: impl Iterator<Item = &'a str>) {
        if self.underneath.has(kind, &id.text) {
            return;
        }
        let (code, noun) = match kind {
            NameKind::Geometry => (ProblemCode::MissingGeometry, "geometry"),
            NameKind::RenderController => (ProblemCode::MissingRenderController, "render controller"),
            _ => (ProblemCode::MissingAnimation, "animation or controller"),
        };
        let message = format!("{}: no loaded pack defines the {noun} {}", self.owner, Quoted(&id.text));
        let known = loaded.chain(self.underneath.names(kind).iter().copied());
        let help = suggest::spelling(&id.text, known, self.problems)
            .unwrap_or_else(|| "define it, or load the pack that does underneath this one".into());
        self.problems.push(Problem::warning(code, id.location.clone(), message).with_help(help));
    }

    /// Walks depth first from `animate`, entering each controller once. Gives how many visits it took, the
    /// entity's extent, and its controllers.
    fn plays(&mut self) -> (usize, Extent, Option<HashSet<usize>>) {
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
        let (mut visited, mut faults, mut is_complete) = (0, 0, true);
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
                is_complete = false;
                let name = &entry.play.name.text;
                if !self.has_short_name_underneath(name)
                    && reported.insert((*current, name.to_ascii_lowercase()))
                {
                    faults += 1;
                    self.unknown_short_name(entry);
                }
                continue;
            };
            let animation = self.definitions.animations.get(&id.text);
            so_far.add(Extent { depth: 0, bytes: ENTRY_BYTES + animation.map_or(0, |it| it.bytes()) });
            let Some(index) = controllers.index_of(&id.text).filter(|_| animation.is_none()) else {
                is_complete &= animation.is_some() || id.text.starts_with("animation.");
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
        (visited, whole, (is_complete && faults == 0).then(|| extents.into_keys().collect()))
    }

    fn has_short_name_underneath(&self, name: &str) -> bool {
        self.entity.lower_files.is_empty() && self.underneath.has_short_name(&self.entity.id.text, name)
    }

    fn unknown_short_name(&mut self, entry: PlayEntry<'_>) {
        let help = suggest::spelling(&entry.play.name.text, self.entity.animations.keys(), self.problems);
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
