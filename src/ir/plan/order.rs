//! Finds the instructions for which the entities of a batch must take turns.
//!
//! A batch gives the results of evaluating for one entity after another. Most instructions touch only
//! what is private to their entity, and so can run for all at once. The exceptions are those that
//! reach a variable which one entity may write and another may see.

use hashbrown::HashSet;

use crate::ir::{Function, Op};
use crate::runtime::{Layout, Reach, SlotKind};

/// How the entities of a batch depend on each other, for one function.
#[derive(Debug)]
pub(crate) struct Order {
    /// The instructions that must keep their order between entities, rising.
    shared: Vec<usize>,
    /// [`Layout::published`] when this was worked out.
    published: u32,
}

fn reach(function: &Function, op: Op) -> Reach {
    match op {
        Op::Load(slot) => Reach::ReadsOwn(slot),
        Op::Store(slot) => Reach::WritesOwn(slot),
        _ => function.describe(op).map_or(Reach::Nothing, |routine| routine.reach),
    }
}

impl Order {
    /// Whether a function can look at other entities at all.
    pub fn may_matter(function: &Function) -> bool {
        let stays = |reach| matches!(reach, Reach::Nothing | Reach::ReadsOwn(_) | Reach::WritesOwn(_));
        !function.sites.iter().all(|site| stays(site.routine.describe().reach))
    }

    pub fn of(function: &Function, layout: &Layout) -> Order {
        let published = layout.published();
        let (mut writes_peers, mut read) = (false, HashSet::new());
        for site in &function.sites {
            match site.routine.describe().reach {
                Reach::Nothing | Reach::ReadsOwn(_) | Reach::WritesOwn(_) => {}
                Reach::ReadsOther(slot) => read.extend(layout.is_public(slot).then_some(slot)),
                Reach::WritesOther => writes_peers = true,
                Reach::Callback { pure } => writes_peers |= !pure && published > 0,
            }
        }
        if !writes_peers && read.is_empty() {
            return Order { shared: Vec::new(), published };
        }

        let reaches = || function.insts.iter().map(|inst| reach(function, inst.op));
        let written = |reach| if let Reach::WritesOwn(slot) = reach { Some(layout.root(slot)) } else { None };
        let contested: HashSet<_> =
            reaches().filter_map(written).filter(|root| read.contains(root)).collect();
        let is_shared = |reach| match reach {
            Reach::Nothing | Reach::Callback { pure: true } => false,
            Reach::ReadsOwn(slot) | Reach::WritesOwn(slot) if writes_peers => layout.is_public(slot),
            // The host may pass on what one entity writes to another that reads it.
            Reach::ReadsOther(slot) if writes_peers => layout.info(slot).kind == SlotKind::Variable,
            Reach::WritesOther | Reach::Callback { pure: false } => writes_peers,
            Reach::ReadsOwn(_) => false,
            Reach::WritesOwn(slot) | Reach::ReadsOther(slot) => contested.contains(&layout.root(slot)),
        };
        let shared = reaches().enumerate().filter(|&(_, reach)| is_shared(reach)).map(|(at, _)| at).collect();
        Order { shared, published }
    }

    /// Whether it still holds: a variable that has been published since may change it.
    #[inline]
    pub fn is_current(&self, layout: &Layout) -> bool {
        self.published == layout.published()
    }

    /// Whether the entities may be evaluated in any order, and so on several threads.
    #[cfg(feature = "rayon")]
    pub fn is_free(&self) -> bool {
        self.shared.is_empty()
    }

    /// Whether a plan that takes no turns keeps it. One instruction that runs once has no other to keep
    /// its order with.
    pub fn needs_no_turns(&self, function: &Function) -> bool {
        self.shared.len() <= usize::from(!function.has_loop)
    }

    pub(super) fn shared(&self) -> &[usize] {
        &self.shared
    }
}
