//! Generated programs, a host to run them on, and the comparison of every way of running them.
//! It uses only the public API, so that a fuzz target can include it too.

pub mod arena;
pub mod case;
pub mod choices;
pub mod fuzzed;
#[cfg(feature = "pack")]
#[allow(dead_code, unused_imports, reason = "each includer uses a part")]
pub mod packs;
pub mod source;
