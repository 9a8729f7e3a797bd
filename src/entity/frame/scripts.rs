//! A pack's expressions as values of an open function, and the budget on an entity type's size.

use std::cell::{self, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::Cell;
use crate::engine::Core;
use crate::entity::LoadOptions;
use crate::ir::{self, Arrays, Builder, Environment, Expression, Term, This, Want};
use crate::pack::Problem;
use crate::pack::defs::{Molang, Script, VisitScripts};
use crate::pack::game::FRAME_QUERIES;
use crate::runtime::{Layout, SlotId, SlotKind};
use crate::syntax::{Binding, Kind, Query, Scope, Tree};

/// The [`FRAME_QUERIES`], in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FrameQuery {
    AnimTime,
    KeyFrameLerpTime,
    StateTime,
    AllFinished,
    AnyFinished,
}

/// What an expression sees where it stands.
#[derive(Clone, Copy)]
pub(super) struct Place<'a, 'b> {
    pub b: &'b Builder,
    pub this: This<'b>,
    pub arrays: Option<&'a Arrays>,
    /// Unset reads are 0, and are not reported.
    pub forgiving: bool,
    supplied: [Term<'b>; FRAME_QUERIES.len()],
}

impl<'b> Place<'_, 'b> {
    /// Outside any animation or controller.
    pub fn outside(b: &'b Builder) -> Self {
        let zero = b.number(0.0);
        Place {
            b,
            this: This::Number(zero),
            arrays: None,
            forgiving: false,
            supplied: [zero; FRAME_QUERIES.len()],
        }
    }

    pub fn with(mut self, query: FrameQuery, value: Term<'b>) -> Self {
        self.supplied[query as usize] = value;
        self
    }

    pub fn with_this(self, this: Term<'b>) -> Self {
        Self { this: This::Number(this), ..self }
    }
}

pub(super) struct Scripts<'a> {
    pub core: &'a Arc<Core>,
    pub layout: &'a Layout,
    options: &'a LoadOptions,
    /// `None` for a script that does not compile, which loading has reported.
    trees: RefCell<HashMap<*const Script, Option<Rc<Tree<'a>>>>>,
    size: cell::Cell<usize>,
    out_of_names: cell::Cell<bool>,
    problems: RefCell<Vec<Problem>>,
}

impl<'a> Scripts<'a> {
    pub fn new(core: &'a Arc<Core>, options: &'a LoadOptions, layout: &'a Layout) -> Self {
        let (trees, size, out_of_names, problems) = Default::default();
        Self { core, layout, options, trees, size, out_of_names, problems }
    }

    /// Adds to the type's size, and gives whether that is still within the limit.
    pub fn charge(&self, amount: usize) -> bool {
        self.size.set(self.size.get().saturating_add(amount));
        self.size.get() <= self.core.limits.entity_size
    }

    /// If not, the type must be given up, for the reason given.
    pub fn within_limits(&self) -> Result<(), String> {
        let limits = &self.core.limits;
        match (self.charge(0), self.out_of_names.get()) {
            (false, _) => {
                Err(format!("has more than {} operators, keys, bones and animation uses", limits.entity_size))
            }
            (_, true) => Err(format!("has more than {} names, clocks and controllers", limits.names)),
            _ => Ok(()),
        }
    }

    /// Keeps the first few problems; an entity type's are repeated for every use of their cause.
    pub fn report(&self, problem: Problem) {
        let place = |problem: &Problem| problem.location().map(|at| (Arc::as_ptr(&at.file), at.range.start));
        let problems = &mut *self.problems.borrow_mut();
        if problems.len() < 32 && !problems.iter().any(|known| place(known) == place(&problem)) {
            problems.push(problem);
        }
    }

    pub fn into_problems(self) -> Vec<Problem> {
        self.problems.into_inner()
    }

    pub fn named_slot(&self, kind: SlotKind, key: &str) -> SlotId {
        self.layout.intern(kind, key, &[], self.core.limits.names).unwrap_or_else(|_| {
            self.out_of_names.set(true);
            SlotId::THIS
        })
    }

    /// A new slot that no expression can name. It starts at 0.
    pub fn slot(&self) -> SlotId {
        self.named_slot(SlotKind::Engine, &format!("<frame {}>", self.layout.len()))
    }

    /// Leaves a value where Rust can read it after the frame.
    pub fn keep(&self, value: Term<'_>) -> Cell {
        value.operand().as_constant().map(Cell::Constant).unwrap_or_else(|| {
            let slot = self.slot();
            value.builder().store(slot, value);
            Cell::Slot(slot)
        })
    }

    pub fn tree(&self, molang: &'a Molang, arrays: Option<&Arrays>) -> Option<Rc<Tree<'a>>> {
        let Molang::Source(script) = molang else { return None };
        self.script_tree(script, arrays)
    }

    fn script_tree(&self, script: &'a Arc<Script>, arrays: Option<&Arrays>) -> Option<Rc<Tree<'a>>> {
        let analyse =
            || self.options.analyse(self.core, script, arrays, false).ok().map(|(tree, _)| Rc::new(tree));
        self.trees.borrow_mut().entry(Arc::as_ptr(script)).or_insert_with(analyse).clone()
    }

    /// Whether any script of `owner` uses one of `queries`.
    pub fn reads(&self, owner: &'a (impl VisitScripts + ?Sized), queries: &[FrameQuery]) -> bool {
        let wanted = |kind| matches!(kind, Kind::Query(Query { binding: Binding::Supplied(index), .. }) if queries.iter().any(|&query| query as u8 == index));
        let mut found = false;
        owner.visit_scripts(&mut |script| {
            let tree =
                self.script_tree(script, None).filter(|tree| !found && self.charge(tree.nodes.len() / 8));
            found |= tree.is_some_and(|tree| tree.nodes.iter().any(|node| wanted(node.kind)));
        });
        found
    }

    /// The variables that the scripts so far both guard with `??` and assign.
    pub fn self_initialised(&self) -> HashSet<String> {
        let (mut guarded, mut assigned) = (HashSet::new(), HashSet::new());
        for tree in self.trees.borrow().values().flatten() {
            for node in &tree.nodes {
                let (set, target) = match node.kind {
                    Kind::Coalesce(left, _) => (&mut guarded, left),
                    Kind::Assign { target, .. } => (&mut assigned, target),
                    _ => continue,
                };
                if let Kind::Variable { scope: Scope::Variable, path } = tree[tree.peel(target)].kind {
                    set.insert(tree.name(path).to_owned());
                }
            }
        }
        &guarded & &assigned
    }

    /// Appends an expression. One that does not compile gives `None`.
    pub fn lower<'b>(&self, molang: &'a Molang, place: &Place<'_, 'b>, want: Want) -> Option<Term<'b>> {
        let script = match molang {
            Molang::Number(number) => return self.charge(1).then(|| place.b.number(*number)),
            Molang::Source(script) => script,
        };
        // Names and strings are looked up at every use, so long ones count for more.
        let size = |tree: &Tree<'_>| tree.nodes.len().max(script.text.len() / 64);
        let tree = self.script_tree(script, place.arrays).filter(|tree| self.charge(size(tree)))?;
        let value = self
            .lower_tree(&tree, place, want)
            .map_err(|error| self.report(Problem::in_script(script, &error)));
        value.ok()
    }

    pub fn lower_tree<'b>(
        &self,
        tree: &Tree<'_>,
        place: &Place<'_, 'b>,
        want: Want,
    ) -> Result<Term<'b>, crate::Diagnostic> {
        let unset_is_zero = self.options.unset_is_zero || place.forgiving;
        let expression = Expression {
            tree,
            arrays: place.arrays,
            unset_is_zero,
            this: place.this,
            supplied: &place.supplied,
        };
        ir::lower(place.b, Environment { layout: self.layout, limits: &self.core.limits }, &expression, want)
    }

    /// The number that a field gives, or `default` if it is absent or does not compile.
    pub fn number<'b>(
        &self,
        molang: impl Into<Option<&'a Molang>>,
        place: &Place<'_, 'b>,
        default: f32,
    ) -> Term<'b> {
        molang
            .into()
            .and_then(|molang| self.lower(molang, place, Want::Number))
            .unwrap_or(place.b.number(default))
    }

    /// Appends scripts for their effects.
    pub fn run(&self, scripts: impl IntoIterator<Item = &'a Molang>, place: &Place<'_, '_>) {
        for script in scripts {
            self.lower(script, place, Want::Inspected);
        }
    }

    /// The value of a field that is the same in every frame. `default` stands for a faulty one.
    pub fn constant(&self, molang: &'a Molang, b: &Builder, default: f32) -> Option<f32> {
        if self.tree(molang, None).is_some_and(|tree| !tree[tree.root()].constant) {
            return None;
        }
        Some(self.number(molang, &Place::outside(b), default).operand().as_constant()?.float())
    }
}
