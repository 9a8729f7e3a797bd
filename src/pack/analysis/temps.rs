//! Finds the temps and variables that a script may read before it has written them.
//!
//! In the game a temp outlives its expression, and packs rely on it. Only these temps can tell, so
//! only they need a slot. Naming one too many would cost time, and change no result.

use indexmap::IndexSet;

use crate::syntax::{BinaryOp, Kind, NodeId, Scope, Tree};

type Names<'t> = IndexSet<&'t str, foldhash::fast::RandomState>;

/// Their names, without the prefix or any members. It recurses as deep as the tree is.
pub(crate) fn temps_read_early<'t>(tree: &'t Tree<'_>) -> impl Iterator<Item = &'t str> {
    let mut walk = Walk::new(tree, Scope::Temp);
    if tree.nodes.iter().any(|node| matches!(node.kind, Kind::Variable { scope: Scope::Temp, .. })) {
        walk.visit(tree.root());
    }
    walk.early.into_iter()
}

/// How a script uses variables, by the names of their roots.
#[derive(Default)]
pub(crate) struct VariableUses<'t> {
    /// Those that it may read before it has written them, and of those the ones that only some paths read.
    pub read: Vec<&'t str>,
    pub read_perhaps: Vec<&'t str>,
    /// Those that it writes on every path, unless a read ends it.
    pub written: Vec<&'t str>,
}

pub(crate) fn variable_uses<'t>(tree: &'t Tree<'_>) -> VariableUses<'t> {
    let mut walk = Walk::new(tree, Scope::Variable);
    walk.visit(tree.root());
    let last = match tree[tree.root()].kind {
        Kind::Block { statements, .. } => tree.list(statements).last().copied(),
        _ => Some(tree.root()),
    };
    let leaves_early = tree.ids().any(|id| match tree[id].kind {
        Kind::Return(_) => Some(id) != last,
        _ => matches!(tree[id].kind, Kind::Arrow { .. }),
    });
    let written = walk.written.into_iter().filter(|_| !leaves_early).collect();
    VariableUses { read: walk.early.into_iter().collect(), read_perhaps: walk.early_perhaps, written }
}

struct Walk<'t> {
    tree: &'t Tree<'t>,
    scope: Scope,
    /// Those that are written on every path to here, in that order.
    written: Names<'t>,
    early: Names<'t>,
    early_perhaps: Vec<&'t str>,
    /// The code here may not run.
    is_perhaps: bool,
}

impl<'t> Walk<'t> {
    fn new(tree: &'t Tree<'t>, scope: Scope) -> Self {
        let (written, early, early_perhaps, is_perhaps) = Default::default();
        Self { tree, scope, written, early, early_perhaps, is_perhaps }
    }

    fn visit(&mut self, id: NodeId) {
        let tree = self.tree;
        match tree[id].kind {
            Kind::Variable { scope, path } if scope == self.scope => {
                let name = tree.name(path).split('.').next().unwrap_or_default();
                if !self.written.contains(name) && self.early.insert(name) && self.is_perhaps {
                    self.early_perhaps.push(name);
                }
            }
            Kind::Assign { target, value } => {
                self.visit(value);
                self.write(target);
            }
            Kind::Conditional { condition, then, otherwise } => {
                self.visit(condition);
                let in_then = self.perhaps(|this| this.visit(then));
                let in_otherwise = self.perhaps(|this| otherwise.into_iter().for_each(|arm| this.visit(arm)));
                self.written.extend(in_then.intersection(&in_otherwise));
            }
            Kind::Binary(BinaryOp::And | BinaryOp::Or, first, second)
            | Kind::Arrow { entity: first, member: second }
            | Kind::Loop { count: first, body: second } => {
                self.visit(first);
                self.perhaps(|this| this.visit(second));
            }
            Kind::ForEach { variable, list, body } => {
                self.visit(list);
                self.perhaps(|this| {
                    this.write(variable);
                    this.visit(body);
                });
            }
            // Any of these operands may be skipped, or cut short while the script goes on.
            ref kind @ (Kind::Binary(BinaryOp::Divide, ..) | Kind::Coalesce(..) | Kind::Query(_)) => {
                tree.for_each_child(kind, |child| drop(self.perhaps(|this| this.visit(child))));
            }
            ref kind => tree.for_each_child(kind, |child| self.visit(child)),
        }
    }

    fn write(&mut self, target: NodeId) {
        match self.tree[self.tree.peel(target)].kind {
            Kind::Variable { scope, path } if scope == self.scope && !self.tree.name(path).contains('.') => {
                self.written.insert(self.tree.name(path));
            }
            // Writing a member keeps the others, and so reads them.
            _ => self.visit(target),
        }
    }

    /// Walks code that may not run, and gives what it writes.
    fn perhaps(&mut self, walk: impl FnOnce(&mut Self)) -> Names<'t> {
        let (before, outer) = (self.written.len(), std::mem::replace(&mut self.is_perhaps, true));
        walk(self);
        self.is_perhaps = outer;
        let mut written = Names::default();
        while self.written.len() > before {
            written.extend(self.written.pop());
        }
        written
    }
}
