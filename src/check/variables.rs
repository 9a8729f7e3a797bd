//! Finds variables and temps that are read but written nowhere.
//!
//! A write anywhere in the stack counts, since variables pass between entities, their attachables
//! and their particles. A temp must be written in the script that reads it.

use std::{
    collections::BTreeSet,
    ops::Bound,
    sync::{Arc, LazyLock},
};

use hashbrown::HashSet;

use super::Lint;
use crate::{
    Limits,
    pack::{
        Problem, ProblemCode,
        defs::{Definition, Definitions, Script, VisitScripts, entity::Entity},
        file::Side,
        game,
        problem::Quoted,
        problem_list::ProblemList,
        references::Underneath,
        suggest,
    },
    syntax::{self, Kind, NodeId, Scope, Span, Tree},
};

/// What may set a script's variables, besides the loaded scripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Suppliers {
    /// Only the game, as it does for entities.
    Known,
    /// A pack that is not loaded, so only a likely misspelling is reported.
    Unknown,
    Particle,
    /// A particle that the game itself spawns.
    StockParticle,
    Behavior,
}

impl Suppliers {
    /// For each of `checked`. With packs missing underneath, they are known only for an
    /// entity whose animations are all loaded, and for what such entities alone use.
    pub(super) fn of_definitions(
        all: &Definitions,
        checked: &[Definition],
        underneath: Underneath,
    ) -> Vec<Self> {
        fn animations(entity: &Entity) -> impl Iterator<Item = &str> {
            let listed = entity.scripts.animate.iter().filter_map(|play| play.id.as_ref());
            entity.animations.values().chain(listed).map(|id| &*id.text)
        }
        let is_complete = |entity| {
            animations(entity).all(|id| all.animations.get(id).is_some() || all.controllers.get(id).is_some())
        };
        let (mut in_complete, mut in_incomplete) = (HashSet::new(), HashSet::new());
        for entity in checked.iter().filter_map(Definition::as_entity) {
            let drawn = entity.render_controllers.iter().map(|listed| &listed.name);
            let others = drawn.chain(entity.geometries.values()).chain([&entity.id]).map(|id| &*id.text);
            let ids = animations(entity).chain(others).map(str::to_ascii_lowercase);
            if is_complete(entity) { in_complete.extend(ids) } else { in_incomplete.extend(ids) }
        }
        let suppliers = |definition: &Definition| {
            let id = definition.id().text.to_ascii_lowercase();
            if definition.id().location.file.pack.side == Side::Behavior {
                Self::Behavior
            } else if underneath == Underneath::Loaded
                || (in_complete.contains(&id) && !in_incomplete.contains(&id))
            {
                Self::Known
            } else {
                Self::Unknown
            }
        };
        checked.iter().map(suppliers).collect()
    }
}

/// The outermost structs of a dotted name that are looked for. Trying all would take quadratic time.
const MAX_HOLDERS: usize = 64;

/// Dotted names that are written, without their prefix.
#[derive(Default)]
struct Written(BTreeSet<Box<str>>);

impl Written {
    /// Whether `path`, a struct that holds it or one of its members is written.
    fn covers(&self, path: &str) -> bool {
        let members = format!("{path}.");
        let next = self.0.range::<str, _>((Bound::Included(&*members), Bound::Unbounded)).next();
        next.is_some_and(|next| next.starts_with(&members))
            || self.0.contains(path)
            || path.match_indices('.').take(MAX_HOLDERS).any(|(dot, _)| self.0.contains(&path[..dot]))
    }

    fn add_from(&mut self, tree: &Tree<'_>, wanted: Scope) {
        for id in tree.ids().filter_map(|id| target(tree, id)) {
            if let Kind::Variable { scope, path } = tree[id].kind
                && scope == wanted
            {
                self.0.insert(tree.name(path).into());
            }
        }
    }
}

/// The name that a node writes.
fn target(tree: &Tree<'_>, id: NodeId) -> Option<NodeId> {
    let (Kind::Assign { target, .. } | Kind::ForEach { variable: target, .. }) = tree[id].kind else {
        return None;
    };
    match tree[tree.peel(target)].kind {
        Kind::Arrow { member, .. } => Some(tree.peel(member)),
        _ => Some(tree.peel(target)),
    }
}

/// A script's first unguarded read of a variable.
struct Read {
    script: Arc<Script>,
    span: Span,
    path: Box<str>,
    suppliers: Suppliers,
}

/// What encloses a name.
#[derive(Clone, Copy, Default)]
struct Enclosure {
    /// The left of a `??`.
    is_guarded: bool,
    /// The right of a `->`.
    is_foreign: bool,
}

/// The reads and writes of the scripts so far.
#[derive(Default)]
pub(super) struct Variables {
    written: Written,
    reads: Vec<Read>,
}

impl Variables {
    pub(super) fn write(&mut self, path: &str) {
        self.written.0.insert(path.into());
    }

    /// Counts every variable in a script that does not parse as written, so that one fault gives
    /// one finding.
    pub(super) fn unparsed(&mut self, script: &Script) {
        let text = script.text.to_ascii_lowercase();
        for word in text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '.')) {
            if let Some(("variable" | "v", path)) = word.split_once('.') {
                self.write(path);
            }
        }
    }

    /// Notes a script's variables, and reports its temps.
    pub(super) fn script(&mut self, script: &Arc<Script>, suppliers: Suppliers, lint: &mut Lint<'_>) {
        let tree = lint.tree;
        let mut temps = Written::default();
        temps.add_from(tree, Scope::Temp);
        self.written.add_from(tree, Scope::Variable);
        let mut enclosures = vec![Enclosure::default(); tree.nodes.len()];
        for id in tree.ids().rev() {
            let (enclosure, kind) = (enclosures[id.index()], &tree[id].kind);
            tree.for_each_child(kind, |child| {
                enclosures[child.index()] = match *kind {
                    Kind::Coalesce(left, _) if left == child => Enclosure { is_guarded: true, ..enclosure },
                    Kind::Arrow { member, .. } if member == child => {
                        Enclosure { is_foreign: true, ..enclosure }
                    }
                    _ => enclosure,
                };
            });
        }
        let mut seen = HashSet::new();
        for (id, enclosure) in tree.ids().zip(enclosures).filter(|(_, enclosure)| !enclosure.is_guarded) {
            let Kind::Variable { scope, path } = tree[id].kind else { continue };
            let path = tree.name(path);
            match scope {
                _ if !seen.insert((scope.prefix(), path)) => {}
                Scope::Temp if !temps.covers(path) => {
                    let known = temps.0.iter().map(|name| format!("temp.{name}"));
                    let name = format!("temp.{path}");
                    let help = suggest::spelling(&name, known, lint.problems);
                    let message = format!("{} is read, but this script never writes it", Quoted(&name));
                    let advice = "a temp lasts for one script; use a `variable.` to pass a value on";
                    lint.warn(ProblemCode::UnsetTemp, id, &message, help.as_deref().unwrap_or(advice));
                }
                Scope::Variable if !self.written.covers(path) => {
                    let suppliers = if enclosure.is_foreign { Suppliers::Unknown } else { suppliers };
                    self.reads.push(Read {
                        script: script.clone(),
                        span: tree[id].span,
                        path: path.into(),
                        suppliers,
                    });
                }
                _ => {}
            }
        }
    }

    /// Reports the reads that no script, state or game supplies.
    pub(super) fn unset(
        mut self,
        checked: &[Definition],
        base: &[Definition],
        limits: &Limits,
    ) -> ProblemList {
        for definition in checked.iter().chain(base) {
            if let Definition::Controller(controller) = definition {
                let variables = controller.states.values().flat_map(|state| &state.variables);
                variables.for_each(|variable| self.write(&variable.name.text));
            }
        }
        base.visit_scripts(&mut |script| {
            // Nothing is written without a `;` or an `=`.
            if script.text.contains([';', '=']) && script.text.len() <= limits.source_bytes {
                match syntax::parse(&script.text, script.version, limits.depth, &mut Vec::new()) {
                    Ok(tree) => self.written.add_from(&tree, Scope::Variable),
                    Err(_) => self.unparsed(script),
                }
            }
        });
        let mut problems = ProblemList::default();
        let mut searches = 0..suggest::SUGGESTED_PROBLEMS;
        for Read { script, span, path, suppliers } in &self.reads {
            if problems.is_full_of_warnings() {
                break;
            }
            // Without a search, a read that an unseen pack may supply is never reported.
            let is_excused = *suppliers == Suppliers::Unknown && searches.is_empty();
            if is_excused || self.written.covers(path) || is_supplied(path, *suppliers) {
                continue;
            }
            let name = format!("variable.{path}");
            let known = self.written.0.iter().map(|name| &**name).chain(supplied(*suppliers));
            let spelling = searches.next().and_then(|_| suggest::closest(path, known));
            if *suppliers == Suppliers::Unknown && !spelling.is_some_and(|meant| is_slip(path, meant)) {
                continue;
            }
            let help = match (spelling, suppliers) {
                (Some(meant), _) => format!("did you mean {}?", Quoted(&format!("variable.{meant}"))),
                (None, Suppliers::Particle | Suppliers::StockParticle) => {
                    "unless what spawns the particle supplies it, set it in `creation_expression`".into()
                }
                (None, _) => {
                    "set it first, or give it a default with `??`; an unset read ends the script with 0"
                        .into()
                }
            };
            let message = format!(
                "{}: {} is read, but nothing in these packs writes it",
                script.context,
                Quoted(&name)
            );
            problems.push(
                Problem::warning(ProblemCode::UnsetVariable, script.locate(span.range()), message)
                    .with_help(help),
            );
        }
        problems
    }
}

/// Patterns for the variables that the game gives to a script.
fn supplied<'a>(suppliers: Suppliers) -> impl Iterator<Item = &'a str> {
    type Patterns = LazyLock<Vec<&'static str>>;
    static ENTITY: Patterns = LazyLock::new(|| game::ENTITY_VARIABLES.split_whitespace().collect());
    static PARTICLE: Patterns = LazyLock::new(|| game::PARTICLE_VARIABLES.split_whitespace().collect());
    static SPAWNER: Patterns = LazyLock::new(|| game::SPAWNER_VARIABLES.split_whitespace().collect());
    static BEHAVIOR: Patterns = LazyLock::new(|| game::BEHAVIOR_VARIABLES.split_whitespace().collect());
    let own: [&[&str]; 2] = match suppliers {
        Suppliers::Particle => [&PARTICLE, &[]],
        Suppliers::StockParticle => [&PARTICLE, &SPAWNER],
        Suppliers::Behavior => [&BEHAVIOR, &[]],
        Suppliers::Known | Suppliers::Unknown => [&[], &[]],
    };
    own.into_iter().flatten().chain(&*ENTITY).copied()
}

fn is_supplied(path: &str, suppliers: Suppliers) -> bool {
    supplied(suppliers).any(|pattern| {
        game::matches_wildcard(pattern, path)
            || pattern.strip_prefix(path).is_some_and(|rest| rest.starts_with('.'))
    })
}

/// Whether `path` looks like a slip for `meant`, and not like a sibling such as `leg_y` of `leg_x`.
fn is_slip(path: &str, meant: &str) -> bool {
    strsim::osa_distance(path, meant) == 1 && path.len() > 3 && strsim::hamming(path, meant) != Ok(1)
}
