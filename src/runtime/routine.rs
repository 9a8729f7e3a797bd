//! The operations that compiled code leaves to the runtime. [`Machine`](super::Machine) runs them.

use super::{SlotId, Text};
use crate::syntax::CallbackId;

/// A notice from a program to the code that built it, which alone knows its meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Signal(pub u32);

/// Each takes and gives words. Those that can pass a limit report it, and give a fault.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Routine {
    /// The numeric reading of a value.
    Reading,
    Equal,
    IsNumber,
    /// Whether the value is a living entity.
    IsAlive,
    /// Whether the value is an entity that no longer lives.
    IsRemoved,
    /// The length of an entity list, or the second argument for any other value.
    Length,
    /// The entity of a list at an index, or unset if it no longer lives.
    EntityAt,
    CombineEntities,
    Log,
    /// The word of this member slot, given the word of its struct.
    Member(SlotId),
    /// Makes this slot a node, given its word.
    Open(SlotId),
    /// This slot's node as a struct that can be stored or passed on.
    Snapshot(SlotId),
    /// The member of a struct value at this path, or unset.
    GetMember(Box<[Text]>),
    /// A struct value with the second argument put at this path.
    SetMember(Box<[Text]>),
    /// What a living entity has under this slot's name.
    ArrowGet(SlotId),
    /// Assigns, on a living entity, the member at this path below this slot's name.
    ArrowSet(SlotId, Box<[Text]>),
    /// Calls the host. After `->`, the first argument is the entity.
    Query {
        callback: CallbackId,
        pure: bool,
        arrow: bool,
    },
    /// The input of a query for these arguments, or else its input without any, which is `query`.
    /// After `->`, the first argument is the entity.
    Input {
        query: SlotId,
        arrow: bool,
    },
    /// Reports the name of the first argument that is true.
    ReportUnset(Box<[Text]>),
    ReportBudget,
    #[cfg_attr(not(feature = "pack"), allow(dead_code))]
    Raise(Signal),
    /// Leaves its argument with the entity, as a [`Note`](super::Note).
    #[cfg_attr(not(feature = "pack"), allow(dead_code))]
    Note(Signal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Purity {
    /// The same arguments give the same result.
    Pure,
    /// It can be left out if its result is unused.
    Observes,
    /// It must run, but changes no slot that programs load.
    Acts,
    /// It may change any slot.
    Writes,
}

/// The slots that a routine reaches, which decides whether the entities of a batch must take turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    Nothing,
    /// It reads this slot of its own entity, and the members below.
    ReadsOwn(SlotId),
    WritesOwn(SlotId),
    /// It reads this slot of any entity.
    ReadsOther(SlotId),
    WritesOther,
    /// It runs a callback, which may evaluate a program that reads any entity. Unless the callback
    /// is pure, that program may also write.
    Callback {
        pure: bool,
    },
}

/// All that the optimiser and the backends know of a routine. Memory safety rests on none of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Description {
    pub purity: Purity,
    pub reach: Reach,
    /// It may take steps from the budget.
    pub spends: bool,
    /// Where a call of it has a condition, that seldom holds.
    #[cfg_attr(not(feature = "jit"), expect(dead_code))]
    pub is_rare: bool,
}

impl Routine {
    #[inline]
    pub fn describe(&self) -> Description {
        use {Purity::*, Reach::*, Routine::*};
        let (purity, reach, spends) = match *self {
            Reading | IsNumber | Length | GetMember(_) => (Pure, Nothing, false),
            Member(slot) => (Pure, ReadsOwn(slot), false),
            Equal | IsAlive | IsRemoved | EntityAt => (Observes, Nothing, false),
            Log | ReportUnset(_) | ReportBudget | Raise(_) | Note(_) => (Acts, Nothing, false),
            CombineEntities | SetMember(_) => (Acts, Nothing, true),
            Snapshot(slot) => (Acts, ReadsOwn(slot), true),
            ArrowGet(slot) => (Acts, ReadsOther(slot), true),
            Input { arrow: false, .. } => (Acts, Nothing, true),
            Input { query, arrow: true } => (Acts, ReadsOther(query), true),
            Open(slot) => (Writes, WritesOwn(slot), true),
            ArrowSet(..) => (Writes, WritesOther, true),
            Query { pure, .. } => (if pure { Pure } else { Writes }, Callback { pure }, true),
        };
        Description { purity, reach, spends, is_rare: !matches!(self, IsAlive | Length) }
    }
}
