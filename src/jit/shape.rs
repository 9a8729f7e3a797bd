//! What machine code is made for, and why there may be none.

use std::fmt;
use std::sync::Arc;

use crate::ir::Function;

/// The entities that one call of a kernel works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// The entity of a state.
    Row,
    /// One entity of a tile.
    Lane,
    /// A run of a tile's entities, four at a time.
    Vector,
}

impl Shape {
    /// How to run a function over a tile. Masks cannot express loops, and entities that see each
    /// other's variables must take turns.
    pub fn for_tiles(function: &Function) -> Shape {
        if function.has_loop || function.sees_peers() { Shape::Lane } else { Shape::Vector }
    }
}

/// The processor that machine code is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// This one, with every extension that it has.
    #[default]
    Host,
    /// Any x86-64: SSE2 and nothing later.
    X86_64,
    /// Any 64-bit Arm.
    Aarch64,
}

/// Why a program is interpreted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The engine's policy is [`Compile::Never`](crate::Compile::Never).
    Policy,
    /// The machine code is being made in the background.
    Compiling,
    /// The crate was built without its `jit` feature.
    NotBuilt,
    /// The program is past [`Limits::compile_effort`](crate::Limits::compile_effort), or its
    /// machine code would need too much stack.
    TooLarge,
    /// This processor cannot run the code that the engine makes.
    UnsupportedProcessor,
    /// The operating system refused executable memory, with this message.
    NoExecutableMemory(Arc<str>),
    /// Cranelift failed, with this message.
    CompilerFailed(Arc<str>),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Reason::Policy => f.write_str("machine code is turned off"),
            Reason::Compiling => f.write_str("the machine code is not ready yet"),
            Reason::NotBuilt => f.write_str("this build has no `jit` feature"),
            Reason::TooLarge => f.write_str("the program is too large to compile"),
            Reason::UnsupportedProcessor => f.write_str("there is no machine code for this processor"),
            Reason::NoExecutableMemory(cause) => write!(f, "the system refused executable memory: {cause}"),
            Reason::CompilerFailed(cause) => write!(f, "the code generator failed: {cause}"),
        }
    }
}

impl std::error::Error for Reason {}
