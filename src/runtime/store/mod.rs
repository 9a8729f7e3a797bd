//! How states are stored. Nothing outside this folder knows more of it than [`Table`] tells.
//!
//! A [`State`] is a table of one lane. A [`Batch`] is a list of *tiles*, which are tables of up to
//! [`TILE`] lanes, with the results that it keeps for its entities.

mod batch;
mod heap;
mod outputs;
mod state;
mod structs;
mod table;
mod tiles;

pub use batch::Batch;
pub(crate) use outputs::Signals;
pub use state::State;
pub(super) use structs::with_member;
#[cfg(feature = "pack")]
use table::Marks;
pub(crate) use table::Table;
pub(crate) use tiles::{Destination, Peers, Tile};

/// Lanes in the narrowest vector. A tile has room for a whole number of these.
pub(crate) const GROUP: usize = 4;

/// Lanes in a full tile.
pub(crate) const TILE: usize = 112;
