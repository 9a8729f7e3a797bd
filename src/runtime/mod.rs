//! What a running program touches: values, entity state, the host, and the routines that both
//! backends call for whatever is not plain arithmetic.

mod batch;
mod heap;
mod host;
mod layout;
mod limits;
mod machine;
mod meter;
mod names;
mod report;
mod routine;
mod state;
mod structs;
mod table;
mod value;
mod word;

pub use batch::Batch;
pub(crate) use batch::{GROUP, TILE};
pub(crate) use host::Host;
pub use host::{Call, World};
pub use layout::{Layout, Name, Slot};
pub(crate) use layout::{LayoutFull, SlotId, SlotKind};
pub use limits::Limits;
pub(crate) use machine::{Machine, Peers};
pub(crate) use meter::Meter;
pub(crate) use names::{HostName, full_query_name, input_key, literal, literal_arguments};
pub use report::Report;
pub(crate) use routine::{Purity, Routine, Signal};
pub use state::State;
pub(crate) use table::Table;
pub use value::{Entity, Struct, Text, Value};
pub(crate) use word::{Tag, Word};
