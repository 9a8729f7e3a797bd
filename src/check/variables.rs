//! Finds variables and temps that are read but written nowhere.
//!
//! A write anywhere in the stack counts, since variables pass between entities, their attachables
//! and their particles, and temps outlive their script.

use std::{cell::LazyCell, collections::BTreeSet, ops::Bound, sync::Arc};

use hashbrown::HashSet;

use super::{late_writes::late_writes, vanilla::VANILLA};
use crate::{
    pack::{
        Problem, ProblemCode,
        defs::{Definition, Definitions, Name, Script, ScriptOwner, entity::Entity, fold},
        file::Side,
        game,
        known::NameKind,
        load::Analysed,
        problem::Quoted,
        problem_list::ProblemList,
        suggest,
    },
    syntax::{Kind, NodeId, Scope, Span, Tree},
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
    /// With packs missing underneath, the suppliers of a client entity's variables are known only if its
    /// animations are all loaded or the game's own. Gives the identifiers, in lower case, of those entities and of what they
    /// alone use, or `None` if all are known.
    pub(super) fn of_entities(
        all: &Definitions,
        checked: &[Definition],
        has_base: bool,
    ) -> Option<HashSet<String>> {
        let is_complete = |entity: &Entity| {
            let is_loaded = |id: &Name| {
                all.animations.get(&id.text).is_some()
                    || all.controllers.get(&id.text).is_some()
                    || VANILLA.has(NameKind::Animation, &id.text)
            };
            entity.animation_ids().all(is_loaded)
        };
        let (mut in_complete, mut in_incomplete) = (HashSet::new(), HashSet::new());
        for entity in checked.iter().filter_map(Definition::as_entity) {
            let ids = entity.used_ids().map(|id| id.text.to_ascii_lowercase());
            if is_complete(entity) { in_complete.extend(ids) } else { in_incomplete.extend(ids) }
        }
        in_complete.retain(|id| !in_incomplete.contains(id));
        (!has_base).then_some(in_complete)
    }

    /// `None` for a client entity's script, where it depends on the other files.
    fn of(Analysed { id, owner, .. }: &Analysed<'_>) -> Option<Self> {
        match owner {
            ScriptOwner::Particle if id.text.starts_with("minecraft:") => Some(Self::StockParticle),
            ScriptOwner::Particle => Some(Self::Particle),
            ScriptOwner::Behavior | ScriptOwner::WorldGeneration | ScriptOwner::Descriptor => {
                Some(Self::Behavior)
            }
            ScriptOwner::File => Some(Self::Known),
            ScriptOwner::Entity => (id.location.file.pack.side == Side::Behavior).then_some(Self::Behavior),
        }
    }
}

const SET_IT: &str = "set it first, or give it a default with `??`; an unset read ends the script with 0";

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

    fn add_from(&mut self, tree: &Tree<'_>, wanted: Scope, writes: impl Iterator<Item = NodeId>) {
        for id in writes.filter_map(|id| target(tree, id)) {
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

/// A script's first unguarded read of a variable or temp.
struct Read {
    script: Arc<Script>,
    /// The identifier of the definition that has the script.
    owner: Arc<str>,
    span: Span,
    scope: Scope,
    path: Box<str>,
    suppliers: Option<Suppliers>,
    /// The script goes on to assign it.
    is_early: bool,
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
    /// By [`late_writes`].
    written_late: Written,
    temps: Written,
    reads: Vec<Read>,
}

impl Variables {
    pub(super) fn write(&mut self, path: &str) {
        self.written.0.insert(path.into());
    }

    /// Counts every variable in a script that does not parse as written, so that one fault gives
    /// one finding.
    fn unparsed(&mut self, script: &Script) {
        let text = script.text.to_ascii_lowercase();
        for word in super::passed::words(&text) {
            match word.split_once('.').and_then(|(prefix, path)| Some((Scope::from_prefix(prefix)?, path))) {
                Some((Scope::Variable, path)) => self.write(path),
                Some((Scope::Temp, path)) => _ = self.temps.0.insert(path.into()),
                _ => {}
            }
        }
    }

    #[cfg(test)]
    pub(super) fn written(&self) -> impl Iterator<Item = &str> {
        self.written.0.iter().map(|name| &**name)
    }

    pub(super) fn append(&mut self, other: Variables) {
        self.written.0.extend(other.written.0);
        self.written_late.0.extend(other.written_late.0);
        self.temps.0.extend(other.temps.0);
        self.reads.extend(other.reads);
    }

    pub(super) fn add_writes(&mut self, Analysed { script, analysis, .. }: &Analysed<'_>) {
        let Some(parsed) = &analysis.parsed else { return self.unparsed(script) };
        let (tree, late) = (&parsed.tree, late_writes(&parsed.tree));
        self.written.add_from(tree, Scope::Variable, tree.ids().filter(|id| !late.contains(id)));
        self.written_late.add_from(tree, Scope::Variable, late.iter().copied());
        self.temps.add_from(tree, Scope::Temp, tree.ids());
    }

    /// Notes what a script reads that no script so far writes.
    pub(super) fn add_reads(&mut self, analysed: &Analysed<'_>, tree: &Tree<'_>) {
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
        let late = LazyCell::new(|| {
            let mut late = Written::default();
            late.add_from(tree, Scope::Variable, late_writes(tree).into_iter());
            late
        });
        for (id, enclosure) in tree.ids().zip(enclosures).filter(|(_, enclosure)| !enclosure.is_guarded) {
            let Kind::Variable { scope, path } = tree[id].kind else { continue };
            let path = tree.name(path);
            if scope != Scope::Context
                && !self.written_in(scope).covers(path)
                && seen.insert((scope.prefix(), path))
            {
                self.reads.push(Read {
                    script: analysed.script.clone(),
                    owner: analysed.id.text.clone(),
                    span: tree[id].span,
                    scope,
                    path: path.into(),
                    is_early: scope == Scope::Variable && late.0.contains(path),
                    suppliers: if enclosure.is_foreign {
                        Some(Suppliers::Unknown)
                    } else {
                        Suppliers::of(analysed)
                    },
                });
            }
        }
    }

    fn written_in(&self, scope: Scope) -> &Written {
        if scope == Scope::Temp { &self.temps } else { &self.written }
    }

    /// Reports the reads that no script, state or game supplies. `known` is from [`Suppliers::of_entities`].
    pub(super) fn unset(self, all: &Definitions, known: &Option<HashSet<String>>) -> ProblemList {
        let of_the_game =
            Written(VANILLA.names(NameKind::Variable).iter().map(|&name| name.into()).collect());
        let mut problems = ProblemList::default();
        let mut searches = 0..suggest::SUGGESTED_PROBLEMS;
        for Read { script, owner, span, scope, path, suppliers, is_early } in &self.reads {
            if problems.is_full_of_warnings() {
                break;
            }
            let (name, written) =
                (|path: &str| format!("{}.{path}", scope.prefix()), self.written_in(*scope));
            let warning = |code, help: String| {
                let fault = match (is_early, *scope == Scope::Variable && self.written_late.0.contains(path))
                {
                    (true, _) => "is read before it is first set, so the script ends here",
                    (_, true) => "is read, but the script that sets it reads it first, and so never does",
                    _ => "is read, but nothing in these packs gives it a value",
                };
                let message = format!("{}: {} {fault}", script.context, Quoted(&name(path)));
                Problem::warning(code, script.locate(span.range()), message).with_help(help)
            };
            let did_you_mean = |meant| suggest::did_you_mean(&name(meant));
            // An entity of the pack's own that assigns a variable does not count on one of the game's to do so.
            let is_own = *is_early && all.entities.get(owner).is_some() && !VANILLA.has_entity(owner);
            if written.covers(path) || *scope == Scope::Variable && !is_own && of_the_game.covers(path) {
                continue;
            }
            if *scope == Scope::Temp {
                let spelling =
                    searches.next().and_then(|_| suggest::closest(path, written.0.iter().map(|it| &**it)));
                problems.push(warning(
                    ProblemCode::UnsetTemp,
                    spelling.map_or_else(|| SET_IT.into(), did_you_mean),
                ));
                continue;
            }
            let is_known = || known.as_ref().is_none_or(|known| known.contains(&*fold(owner)));
            let suppliers =
                &suppliers.unwrap_or_else(|| if is_known() { Suppliers::Known } else { Suppliers::Unknown });
            // Without a search, a read that an unseen pack may supply is never reported.
            let is_excused = *suppliers == Suppliers::Unknown && searches.is_empty();
            if is_excused || is_supplied(path, *suppliers) {
                continue;
            }
            let known =
                self.written.0.iter().chain(&of_the_game.0).map(|name| &**name).chain(supplied(*suppliers));
            let spelling = searches.next().and_then(|_| suggest::closest(path, known));
            if *suppliers == Suppliers::Unknown && !spelling.is_some_and(|meant| is_miskeyed(path, meant)) {
                continue;
            }
            let help = match (spelling, suppliers) {
                (meant, Suppliers::Known)
                    if *is_early && !meant.is_some_and(|meant| is_miskeyed(path, meant)) =>
                {
                    "set it earlier, such as in `initialize`, or give it a default with `??`".into()
                }
                (Some(meant), _) => did_you_mean(meant),
                (None, Suppliers::Particle | Suppliers::StockParticle) => {
                    "unless what spawns the particle supplies it, set it in `creation_expression`".into()
                }
                (None, _) => SET_IT.into(),
            };
            problems.push(warning(ProblemCode::UnsetVariable, help));
        }
        problems
    }
}

/// Patterns for the variables that the game gives to a script.
fn supplied<'a>(suppliers: Suppliers) -> impl Iterator<Item = &'a str> {
    let own: [&[&str]; 2] = match suppliers {
        Suppliers::Particle => [&game::PARTICLE_VARIABLES, &[]],
        Suppliers::StockParticle => [&game::PARTICLE_VARIABLES, &game::SPAWNER_VARIABLES],
        Suppliers::Behavior => [&game::BEHAVIOR_VARIABLES, &[]],
        Suppliers::Known | Suppliers::Unknown => [&[], &[]],
    };
    own.into_iter().flatten().chain(&*game::ENTITY_VARIABLES).copied()
}

fn is_supplied(path: &str, suppliers: Suppliers) -> bool {
    supplied(suppliers).any(|pattern| {
        game::matches_wildcard(pattern, path)
            || pattern.strip_prefix(path).is_some_and(|rest| rest.starts_with('.'))
    })
}

/// Whether `path` is `meant` with one letter added, dropped or swapped. One that is changed more often makes a sibling,
/// such as `leg_y` of `leg_x`.
fn is_miskeyed(path: &str, meant: &str) -> bool {
    strsim::osa_distance(path, meant) == 1 && path.len() > 3 && strsim::hamming(path, meant) != Ok(1)
}
