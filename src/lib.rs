//! A fast, faithful engine for Molang.

mod engine;
mod interp;
mod ir;
#[cfg_attr(not(feature = "jit"), path = "jit/absent.rs")]
mod jit;
mod math;
#[cfg(feature = "pack")]
pub mod pack;
mod runtime;
mod syntax;

pub use engine::{
    Backend, Compile, Engine, EngineBuilder, Explanation, Fused, Mismatch, Options, Outcome, Program,
    Statistics,
};
pub use jit::{Reason, Target};
pub use runtime::{
    Batch, Call, Entity, Layout, Limits, Name, Report, Slot, State, Struct, Text, Value, World,
};
pub use syntax::{Code, CompileError, Diagnostic, ParseVersionError, Severity, Version, documented_names};
