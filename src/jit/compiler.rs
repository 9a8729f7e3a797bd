//! Drives Cranelift over a group of functions, and packs their code together.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::{self, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CompiledCode, Context};
use cranelift_frontend::FunctionBuilderContext;
use target_lexicon::{Aarch64Architecture, Architecture, Triple};

use super::emit;
use super::memory::{CodeMemory, Image};
use super::scalar::ScalarCode;
use super::vector::VectorCode;
use crate::backend::{Kernel, Reason, Target};
use crate::interp::Interpreter;
use crate::stack;

/// The most stack that one kernel may take. It runs on the host's, which may be a small fiber's.
const LARGEST_FRAME: u32 = 12 << 10;

/// Compiling more bytes of code than this leaves buffers that are not worth keeping.
const SMALL_IMAGE: usize = 16 << 10;

fn failed(cause: impl std::fmt::Debug) -> Reason {
    Reason::CompilerFailed(format!("{cause:?}").into())
}

fn isa_for(target: Target) -> Result<OwnedTargetIsa, Reason> {
    let lookup = |architecture| isa::lookup(Triple { architecture, ..Triple::host() }).ok();
    let builder = match target {
        Target::Host => cranelift_native::builder().ok(),
        Target::X86_64 => lookup(Architecture::X86_64),
        Target::Aarch64 => lookup(Architecture::Aarch64(Aarch64Architecture::Aarch64)),
    };
    let mut flags = settings::builder();
    for (name, value) in [
        // The IR arrives optimised, and Cranelift's own pass only adds compile time.
        ("opt_level", "none"),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value).map_err(failed)?;
    }
    builder.ok_or(Reason::UnsupportedProcessor)?.finish(settings::Flags::new(flags)).map_err(failed)
}

/// Cranelift's buffers, reused from one function to the next.
struct Workspace {
    context: Context,
    frontend: FunctionBuilderContext,
}

impl Workspace {
    fn new() -> Box<Self> {
        Box::new(Self { context: Context::new(), frontend: FunctionBuilderContext::new() })
    }

    /// Compiles what an interpreter runs, or with none, the trampoline for cold calls.
    fn compile(
        &mut self,
        isa: &dyn TargetIsa,
        source: Option<&Interpreter>,
        listing: bool,
    ) -> Result<CompiledCode, Reason> {
        let Self { context, frontend } = self;
        let attempt = catch_unwind(AssertUnwindSafe(|| {
            context.clear();
            context.set_disasm(listing);
            let out = &mut context.func;
            match source {
                Some(Interpreter::Scalar(function)) => {
                    emit::scalar::kernel(isa, out, frontend, &function.verify().map_err(failed)?)
                }
                Some(Interpreter::Vector(vector)) => {
                    emit::vector::kernel(isa, out, frontend, &vector.plan.verify().map_err(failed)?)
                }
                None => emit::scalar::trampoline(isa, out, frontend),
            }
            context.compile(isa, &mut ControlPlane::default()).map_err(|error| failed(error.inner))?;
            context.take_compiled_code().ok_or_else(|| failed("no code"))
        }));
        let code = attempt.unwrap_or_else(|_| {
            *self = *Self::new();
            Err(failed("it panicked"))
        })?;
        match code.buffer.frame_layout() {
            Some(frame) if frame.frame_to_fp_offset > LARGEST_FRAME => Err(Reason::TooLarge),
            _ => Ok(code),
        }
    }
}

/// The listing of a function's machine code, for any target.
pub(crate) fn assembly(source: &Interpreter, target: Target) -> Result<String, Reason> {
    stack::with_room(0, || {
        let isa = isa_for(target)?;
        Ok(Workspace::new().compile(&*isa, Some(source), true)?.vcode.unwrap_or_default())
    })
}

/// Makes code that runs on this machine.
pub(crate) struct Compiler {
    isa: OwnedTargetIsa,
    /// Boxed, since it is kilobytes that every move of an engine's parts would copy on the stack.
    trampoline: OnceLock<Result<Box<CompiledCode>, Reason>>,
    latest: Mutex<Weak<CodeMemory>>,
    /// The last workspace, unless it has grown large.
    spare: Mutex<Option<Box<Workspace>>>,
    /// Counts the bytes of code that exist.
    code_bytes: Arc<AtomicUsize>,
}

impl Compiler {
    pub fn new(target: Target, code_bytes: Arc<AtomicUsize>) -> Result<Self, Reason> {
        let runs_here = match target {
            Target::Host => cfg!(any(target_arch = "x86_64", target_arch = "aarch64")),
            Target::X86_64 => cfg!(target_arch = "x86_64"),
            Target::Aarch64 => cfg!(target_arch = "aarch64"),
        };
        if !runs_here || cfg!(any(target_endian = "big", not(target_pointer_width = "64"))) {
            return Err(Reason::UnsupportedProcessor);
        }
        let isa = stack::with_room(0, || isa_for(target))?;
        Ok(Self {
            isa,
            trampoline: OnceLock::new(),
            latest: Mutex::default(),
            spare: Mutex::default(),
            code_bytes,
        })
    }

    /// Machine code that does what each interpreter does. They share pages, which are freed with the
    /// last of them.
    pub fn compile(&self, sources: &[Interpreter]) -> Vec<Result<Arc<dyn Kernel>, Reason>> {
        stack::with_room(0, || self.compile_here(sources))
    }

    fn compile_here(&self, sources: &[Interpreter]) -> Vec<Result<Arc<dyn Kernel>, Reason>> {
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = spare().take();
        let (mut workspace, mut image, mut trampoline) =
            (kept.unwrap_or_else(Workspace::new), Image::default(), None);
        let mut place = |source: &Interpreter| {
            if trampoline.is_none()
                && matches!(source, Interpreter::Scalar(function) if !function.is_speculative)
            {
                let code =
                    self.trampoline.get_or_init(|| workspace.compile(&*self.isa, None, false).map(Box::new));
                trampoline = Some(image.append(code.as_ref().map_err(Reason::clone)?)?);
            }
            image.append(&workspace.compile(&*self.isa, Some(source), false)?)
        };
        let offsets: Vec<_> = sources.iter().map(&mut place).collect();
        if offsets.iter().all(Result::is_ok) && image.bytes.len() <= SMALL_IMAGE {
            *spare() = Some(workspace);
        }
        let placed = if offsets.iter().any(Result::is_ok) { self.load(image) } else { Err(Reason::TooLarge) };
        let kernel = |(source, offset): (&Interpreter, Result<usize, Reason>)| {
            let (offset, (memory, start)) = (offset?, placed.clone()?);
            Ok(match source.clone() {
                Interpreter::Scalar(function) => {
                    let trampoline = trampoline.map(|offset| start + offset);
                    Arc::new(ScalarCode::new(function, memory, start + offset, trampoline)) as Arc<dyn Kernel>
                }
                Interpreter::Vector(interpreter) => {
                    Arc::new(VectorCode::new(interpreter, memory, start + offset))
                }
            })
        };
        sources.iter().zip(offsets).map(kernel).collect()
    }

    /// Makes an image executable, in the room that the last one left if it can. Gives its offset.
    fn load(&self, image: Image) -> Result<(Arc<CodeMemory>, usize), Reason> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(shared) =
            latest.upgrade().and_then(|memory| image.add_to(&memory).map(|offset| (memory, offset)))
        {
            return Ok(shared);
        }
        let memory = image.seal(self.code_bytes.clone())?;
        *latest = Arc::downgrade(&memory);
        Ok((memory, 0))
    }
}
