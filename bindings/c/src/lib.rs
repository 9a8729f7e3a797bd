//! The C interface of molang-jit. It holds no rule of the language or of packs.
//!
//! Handles cross the boundary as `Option<&T>` and `Option<Box<T>>`, which C sees as pointers that may be null. Only
//! `pointers` reads through raw ones. Every function runs in `guard`, so that no panic reaches its caller.

#![expect(clippy::missing_safety_doc, reason = "the README gives the rules, which are the same for all")]

mod attachables;
mod crowd;
mod draws;
mod engine;
mod list;
mod models;
mod movement;
mod packs;
mod particles;
mod pointers;
mod program;
mod skins;
mod state;
mod status;
mod value;
/// cbindgen:ignore
#[cfg(target_family = "wasm")]
mod wasm;

pub use {
    attachables::*, crowd::*, draws::*, engine::*, list::*, models::*, movement::*, packs::*, particles::*,
    program::*, skins::*, state::*, status::*, value::*,
};
