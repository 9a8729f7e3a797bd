//! The C interface of molang-jit. It holds no rule of the language or of packs.
//!
//! Handles cross the boundary as `Option<&T>` and `Option<Box<T>>`, which C sees as pointers that may be null. Only
//! `pointers` reads through raw ones. Every function runs in `guard`, so that no panic reaches its caller.

#![expect(clippy::missing_safety_doc, reason = "the README gives the rules, which are the same for all")]

mod crowd;
mod engine;
mod list;
mod packs;
mod particles;
mod pointers;
mod program;
mod state;
mod status;
mod value;

pub use {crowd::*, engine::*, list::*, packs::*, particles::*, program::*, state::*, status::*, value::*};
