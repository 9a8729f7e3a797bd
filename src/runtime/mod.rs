//! What a running program touches: values, entity state, the host, and the routines that both
//! backends call for whatever is not plain arithmetic.

mod host;
mod layout;
mod limits;
mod machine;
mod meter;
mod names;
mod report;
mod routine;
mod store;
mod value;
mod word;

pub(crate) use host::Host;
pub use host::{Call, World};
pub(crate) use layout::{Keeper, LayoutFull, SlotId, SlotKind};
pub use layout::{Layout, Name, Slot};
pub use limits::Limits;
pub(crate) use machine::Machine;
pub(crate) use meter::Meter;
pub(crate) use names::{HostName, full_query_name, input_key, literal, literal_arguments};
#[cfg(feature = "pack")]
pub(crate) use report::Note;
pub use report::Report;
pub(crate) use routine::{Description, Purity, Reach, Routine, Signal};
pub use store::{Batch, State};
pub(crate) use store::{Destination, GROUP, Peers, Signals, TILE, Table, Tile};
pub use value::{Entity, Struct, Text, Value};
pub(crate) use word::{Tag, Word};
