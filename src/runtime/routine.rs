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
    /// Reports the name of the first argument that is true.
    ReportUnset(Box<[Text]>),
    ReportBudget,
    #[cfg_attr(not(feature = "pack"), allow(dead_code))]
    Raise(Signal),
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

impl Routine {
    pub fn purity(&self) -> Purity {
        use Routine::*;
        match self {
            Reading | IsNumber | Length | Member(_) | GetMember(_) | Query { pure: true, .. } => Purity::Pure,
            Equal | IsAlive | IsRemoved | EntityAt => Purity::Observes,
            CombineEntities | Log | Snapshot(_) | SetMember(_) | ArrowGet(_) => Purity::Acts,
            ReportUnset(_) | ReportBudget | Raise(_) => Purity::Acts,
            Open(_) | ArrowSet(..) | Query { .. } => Purity::Writes,
        }
    }

    /// Whether it runs the host's code, which may panic.
    #[cfg(feature = "jit")]
    pub fn calls_host(&self) -> bool {
        use Routine::*;
        matches!(
            self,
            Equal
                | IsAlive
                | IsRemoved
                | EntityAt
                | CombineEntities
                | ArrowGet(_)
                | ArrowSet(..)
                | Query { .. }
        )
    }

    /// Whether a call of it is the usual case, even where it has a condition.
    #[cfg(feature = "jit")]
    pub fn is_usual(&self) -> bool {
        matches!(self, Routine::IsAlive | Routine::Length)
    }

    /// Whether it reaches other entities' slots, so that a batch must run in entity order.
    pub fn sees_peers(&self) -> bool {
        matches!(self, Routine::ArrowGet(_) | Routine::ArrowSet(..))
    }
}
