//! A function as a list of steps on *columns*, which hold one word for each lane of a tile. Every
//! vector backend runs this, and none sees a branch.
//!
//! Each block of the function runs under a *mask* of the lanes that reach it. Arithmetic ignores the
//! mask, since nothing reads its result in the other lanes; stores and calls heed it. A condition is
//! a [mask](Word::mask) too.
//!
//! Steps act on a *window* of lanes, at first the whole tile. A *scope* narrows the window to the
//! lanes of one mask, and is skipped if there are none, so a loop or a large branch costs only the
//! entities that take it. Leaving out a lane that is not in a scope's mask never changes a result.

mod allocate;
mod build;
mod flow;
mod order;
mod text;
mod values;
mod verify;

use std::sync::Arc;

pub(crate) use order::Order;

use super::{Function, Op, SiteId};
use crate::runtime::{GROUP, SlotId, Word};

/// Scratch columns take 448 bytes each. A function that needs more than this many has no plan.
const MOST_COLUMNS: u32 = 1 << 15;

/// Where a step finds an operand, or puts its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Column {
    /// The same word in every lane.
    Constant(Word),
    Slot(SlotId),
    /// Memory that lasts for one run of the plan.
    Scratch(u32),
}

impl Column {
    /// Also stands for an operand or a result that a step does not have.
    pub const ZERO: Column = Column::Constant(Word::ZERO);
    pub const ACTIVE: Column = Column::Slot(SlotId::ACTIVE);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    /// A pure operation. For a costly one, or a remainder, the last operand is the mask of the lanes
    /// that matter.
    Compute(Op),
    /// Its operands are a condition, a mask and a default. Runs a routine for each lane in both of the
    /// first two, in order; the others get the default. Its arguments start at `first` in
    /// [`Plan::arguments`].
    Call { site: SiteId, first: u32 },
    /// Bails out if the operand is any kind of NaN in any lane.
    ExpectNumber,
    /// Bails out if the two operands hold together in any lane.
    Bail,
    /// Writes the operands to `count` outputs from `first` on, for the active lanes. It is in no scope,
    /// and its operands are no constants.
    Output { first: u32, count: u8 },
    /// Narrows the window to the lanes of a mask. If there are none, goes on after step `leave`.
    Enter { leave: u32 },
    /// Narrows the window again, and goes on after step `enter` unless that leaves no lane. The next
    /// step leaves the scope.
    Repeat { enter: u32 },
    /// Runs the steps up to `leave` for one lane after another.
    InTurn { leave: u32 },
    /// Ends a scope, and restores the window.
    Leave,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub action: Action,
    /// It may be one of the operands only for an operation that is not costly, and no remainder.
    pub to: Column,
    pub args: [Column; 4],
    /// The last step that may read the result, if that is in a scratch column.
    pub needed_until: u32,
}

impl Step {
    fn new<const N: usize>(action: Action, to: Column, args: [Column; N]) -> Self {
        let args = std::array::from_fn(|position| args.get(position).copied().unwrap_or(Column::ZERO));
        Step { action, to, args, needed_until: 0 }
    }
}

#[derive(Debug)]
pub(crate) struct Plan {
    /// Gives the routines, the tables, and the number of slots and of outputs.
    pub function: Arc<Function>,
    pub steps: Box<[Step]>,
    pub arguments: Box<[Column]>,
    /// Each constant operand as a group, which machine code can use straight from memory.
    #[cfg_attr(not(feature = "jit"), expect(dead_code))]
    pub constants: Box<[[Word; GROUP]]>,
    /// How many scratch columns there are.
    pub columns: u32,
}

impl Plan {
    /// `None` if entities are better run one by one, as when they must take turns for much of the
    /// function.
    pub fn new(function: &Arc<Function>, order: &Order) -> Option<Plan> {
        /// A step for one entity takes about this many times as long as one in scalar machine code.
        const COST_OF_TURNS: usize = 8;

        let mut plan = build::build(function, order);
        let in_turn = |(at, step): (usize, &Step)| match step.action {
            Action::InTurn { leave } => leave as usize - at,
            _ => 0,
        };
        if plan.steps.iter().enumerate().map(in_turn).sum::<usize>() * COST_OF_TURNS > plan.steps.len() {
            return None;
        }
        allocate::allocate(&mut plan);
        debug_assert_eq!(plan.verify().err(), None, "in\n{plan}");
        (plan.columns <= MOST_COLUMNS).then_some(plan)
    }

    /// The arguments that a step passes to a routine.
    #[inline]
    pub fn arguments(&self, step: &Step) -> &[Column] {
        &self.arguments[self.argument_range(step)]
    }

    #[inline]
    fn argument_range(&self, step: &Step) -> std::ops::Range<usize> {
        match step.action {
            Action::Call { site, first } => {
                first as usize..first as usize + self.function.sites[site.index()].args.len()
            }
            _ => 0..0,
        }
    }

    /// The time that making machine code takes, in the unit of [`Function::effort`].
    pub fn effort(&self) -> usize {
        let each = |step: &Step| match step.action {
            Action::Compute(Op::Mod | Op::Lookup(_)) | Action::Enter { .. } | Action::Repeat { .. } => 8,
            Action::Output { .. } => 6,
            _ => 1,
        };
        self.steps.iter().map(each).sum()
    }
}
