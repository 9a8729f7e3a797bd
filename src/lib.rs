//! A fast, faithful engine for Molang, Minecraft Bedrock's expression language.
//!
//! ```
//! let engine = molang_jit::Engine::new();
//! let program = engine.compile("v.turns = 3; return math.cos(v.turns * 360) * 80;")?;
//! assert_eq!(program.eval(&mut engine.state(), &()), 80.0);
//! # Ok::<(), molang_jit::CompileError>(())
//! ```
//!
//! An [`Engine`] holds the host's queries and compiles [`Program`]s, which become machine code at
//! their first use. They run on a [`State`] for one entity, or a [`Batch`] for many; a [`Fused`] list
//! runs several expressions in one call. The `pack` module poses whole entities from resource packs.
//! The `docs` folder of the package is the manual.
//!
//! # Untrusted content
//!
//! No source text or pack makes the engine panic, hang or grow without bound: past one of the
//! [`Limits`] comes a [`CompileError`] or a [`Report`].
//!
//! # Panics
//!
//! Mistakes of the host panic: a state, slot or batch of another [`Layout`], an index out of range,
//! or a slice of the wrong length. A callback's panic reaches the caller, and the engine stays usable.
//!
//! # Features
//!
//! All are on by default.
//!
//! - `jit`: machine code, through Cranelift. Without it the API is the same, and all is interpreted.
//! - `pack`: resource packs.
//! - `rayon`: batches and crowds split across threads.
//! - `cli`: the `molang` program, which a library does not need.

mod backend;
#[cfg(feature = "pack")]
mod check;
mod engine;
#[cfg(feature = "pack")]
mod entity;
mod interp;
mod ir;
#[cfg(feature = "jit")]
mod jit;
mod math;
#[cfg(feature = "pack")]
mod model;
#[cfg(feature = "pack")]
pub mod pack;
#[cfg(feature = "pack")]
mod particle;
mod runtime;
#[cfg(feature = "pack")]
mod scripts;
mod sort;
mod stack;
mod syntax;

pub use backend::{Reason, Target};
pub use engine::{
    Access, Backend, Borrowed, Borrows, Compile, Engine, EngineBuilder, Explanation, Fused, Mismatch,
    Options, Outcome, Owned, Program, Statistics,
};
pub use runtime::{
    Batch, Call, Entity, Layout, Limits, Name, Report, Slot, State, Struct, Text, Value, World,
};
pub use syntax::{
    Code, CompileError, Diagnostic, Dialect, ParseVersionError, Printable, Severity, Version,
    documented_names, nearest_name,
};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct Embedding;
