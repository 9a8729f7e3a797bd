//! The one interface of the interpreters and of machine code, and why there may be none of the latter.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::runtime::Machine;

/// What one run of a kernel works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// One entity, of a state or of a tile. Its caller opens the budget.
    Scalar,
    /// All the active entities of a tile, by a [`Plan`](crate::ir::Plan).
    Vector,
}

/// A speculative function's guess was wrong. It has had no effect, but may have written outputs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bailed;

/// A function in a form that can run, in one [`Shape`].
pub(crate) trait Kernel: Send + Sync {
    /// Runs `lanes` of the machine's table, which are one or all, as the shape says. `out` has a row for
    /// each, and gets raw words.
    fn run(&self, machine: &mut Machine<'_>, lanes: Range<usize>, out: &mut [f32]) -> Result<(), Bailed>;

    /// Whether an output may be a word that is no number.
    fn boxed_outputs(&self) -> bool {
        true
    }

    /// A way to run it on a state that needs no machine, if there is one.
    #[cfg(feature = "jit")]
    fn leaf(self: Arc<Self>) -> Option<crate::jit::Leaf> {
        None
    }
}

/// The processor that machine code is for. It also sets the width of the interpreter's vectors.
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
