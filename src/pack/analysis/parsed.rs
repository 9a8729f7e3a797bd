//! A script's tree, with what a frame needs to know of it.

use std::ops::BitOrAssign;

use crate::syntax::{BinaryOp, Binding, Kind, MathFunction, NodeId, Query, Tree};

/// The [`FRAME_QUERIES`](crate::pack::game::FRAME_QUERIES), in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FrameQuery {
    AnimTime,
    KeyFrameLerpTime,
    StateTime,
    AllFinished,
    AnyFinished,
}

/// A set of [`FrameQuery`]s.
#[derive(Clone, Copy, Default)]
pub(crate) struct QuerySet(u8);

impl QuerySet {
    fn of(kind: &Kind) -> QuerySet {
        match kind {
            Kind::Query(Query { binding: Binding::Supplied(index), .. }) => QuerySet(1 << index),
            _ => QuerySet(0),
        }
    }

    pub fn has(self, query: FrameQuery) -> bool {
        self.0 & 1 << query as u8 != 0
    }
}

impl BitOrAssign for QuerySet {
    fn bitor_assign(&mut self, other: QuerySet) {
        self.0 |= other.0;
    }
}

pub(crate) struct Parsed<'a> {
    pub tree: Tree<'a>,
    pub queries: QuerySet,
    pub reads_this: bool,
    /// It neither assigns nor draws random numbers, so it can run twice in a frame.
    pub is_repeatable: bool,
}

impl<'a> Parsed<'a> {
    pub fn new(tree: Tree<'a>) -> Self {
        let (mut queries, mut reads_this, mut is_repeatable) = (QuerySet::default(), false, true);
        for node in &tree.nodes {
            queries |= QuerySet::of(&node.kind);
            match node.kind {
                Kind::This => reads_this = true,
                Kind::Assign { .. } => is_repeatable = false,
                Kind::Math(function, _) => is_repeatable &= !function.is_random(),
                _ => {}
            }
        }
        Parsed { tree, queries, reads_this, is_repeatable }
    }

    /// Whether it has no more than one loop or die roll, and that of no more than `most` passes.
    pub fn repeats_at_most(&self, most: f32) -> bool {
        let (tree, mut count) = (&self.tree, 0);
        tree.nodes.iter().all(|node| {
            let passes = match node.kind {
                Kind::Loop { count, .. } => Some(count),
                Kind::ForEach { .. } => None,
                Kind::Math(MathFunction::DieRoll | MathFunction::DieRollInteger, args) => {
                    tree.list(args).first().copied()
                }
                _ => return true,
            };
            count += 1;
            count == 1
                && passes.is_some_and(
                    |id| matches!(tree[tree.peel(id)].kind, Kind::Number(passes) if passes <= most),
                )
        })
    }

    /// Whether it is one variable and nothing else.
    pub fn is_variable(&self) -> bool {
        matches!(self.tree[self.tree.peel(self.tree.root())].kind, Kind::Variable { .. })
    }

    /// Whether its value is `q.anim_time` plus terms that do not read it.
    pub fn adds_to_anim_time(&self) -> bool {
        let tree = &self.tree;
        let count = |wanted: fn(&Kind) -> bool| tree.nodes.iter().filter(|node| wanted(&node.kind)).count();
        let (result, returns) = match tree[tree.root()].kind {
            Kind::Block { statements, yields_last } => match tree.list(statements).last() {
                Some(&last) => match tree[last].kind {
                    Kind::Return(value) => (value, 1),
                    _ if yields_last => (last, 0),
                    _ => return false,
                },
                None => return false,
            },
            _ => (tree.root(), 0),
        };
        count(|kind| matches!(kind, Kind::Return(_) | Kind::Break | Kind::Continue)) == returns
            && count(|kind| QuerySet::of(kind).has(FrameQuery::AnimTime)) == 1
            && self.has_anim_time_as_term(result)
    }

    fn has_anim_time_as_term(&self, sum: NodeId) -> bool {
        match &self.tree[self.tree.peel(sum)].kind {
            &Kind::Binary(BinaryOp::Add, left, right) => {
                self.has_anim_time_as_term(left) || self.has_anim_time_as_term(right)
            }
            &Kind::Binary(BinaryOp::Subtract, left, _) => self.has_anim_time_as_term(left),
            kind @ Kind::Query(query) => {
                query.members.is_empty() && QuerySet::of(kind).has(FrameQuery::AnimTime)
            }
            _ => false,
        }
    }
}
