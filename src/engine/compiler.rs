//! The engine's way to machine code, in builds that have it and in those that do not.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use crate::backend::{Kernel, Reason, Target};
use crate::interp::Interpreter;

pub(super) struct Compiler {
    pub target: Target,
    /// Counts the bytes of code that exist.
    pub code_bytes: Arc<AtomicUsize>,
    #[cfg(feature = "jit")]
    cranelift: std::sync::OnceLock<Result<crate::jit::Compiler, Reason>>,
}

impl Compiler {
    pub fn new(target: Target) -> Self {
        Self {
            target,
            code_bytes: Arc::default(),
            #[cfg(feature = "jit")]
            cranelift: std::sync::OnceLock::new(),
        }
    }

    /// Machine code that does what each interpreter does.
    pub fn compile(&self, sources: &[Interpreter]) -> Vec<Result<Arc<dyn Kernel>, Reason>> {
        let reason = cfg_select! {
            feature = "jit" => {
                match self.cranelift.get_or_init(|| crate::jit::Compiler::new(self.target, self.code_bytes.clone())) {
                    Ok(cranelift) => return cranelift.compile(sources),
                    Err(reason) => reason,
                }
            }
            _ => &Reason::NotBuilt,
        };
        sources.iter().map(|_| Err(reason.clone())).collect()
    }

    /// The listing of that machine code, for any target.
    pub fn assembly(source: &Interpreter, target: Target) -> Result<String, Reason> {
        cfg_select! {
            feature = "jit" => crate::jit::assembly(source, target),
            _ => {
                let _ = (source, target);
                Err(Reason::NotBuilt)
            }
        }
    }
}
