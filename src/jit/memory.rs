//! Executable memory. Pages are filled while writable, then sealed, and never both at once.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use cranelift_codegen::ir::{ExternalName, LibCall};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::{CompiledCode, FinalizedRelocTarget};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, ModuleError, ModuleReloc, ModuleRelocTarget, default_libcall_names};

use super::Reason;

/// Enough for the vector constants that follow each function.
const ALIGNMENT: usize = 16;

/// What Cranelift calls for rounding on an x86-64 without SSE4.1.
fn library_call(call: LibCall) -> Option<*const u8> {
    macro_rules! address {
        ($float:ident::$method:ident) => {{
            extern "C" fn function(x: $float) -> $float {
                x.$method()
            }
            Some(function as *const u8)
        }};
    }
    match call {
        LibCall::FloorF32 => address!(f32::floor),
        LibCall::CeilF32 => address!(f32::ceil),
        LibCall::TruncF32 => address!(f32::trunc),
        LibCall::TruncF64 => address!(f64::trunc),
        _ => None,
    }
}

/// The operating system's own words, which Cranelift wraps in its.
fn root_cause(error: ModuleError) -> String {
    let causes = std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source());
    causes.last().unwrap_or(&error).to_string()
}

/// Functions laid end to end, before they have memory.
#[derive(Default)]
pub(super) struct Image {
    bytes: Vec<u8>,
    relocations: Vec<ModuleReloc>,
}

impl Image {
    /// Gives the function's offset.
    pub fn append(&mut self, code: &CompiledCode) -> Result<usize, Reason> {
        let start = self.bytes.len().next_multiple_of(ALIGNMENT.max(code.buffer.alignment as usize));
        let relocation = |relocation: &cranelift_codegen::FinalizedMachReloc| match relocation.target {
            FinalizedRelocTarget::ExternalName(ExternalName::LibCall(call))
                if library_call(call).is_some() =>
            {
                Ok(ModuleReloc {
                    offset: start as u32 + relocation.offset,
                    kind: relocation.kind,
                    name: ModuleRelocTarget::LibCall(call),
                    addend: relocation.addend,
                })
            }
            ref other => Err(Reason::CompilerFailed(format!("unknown symbol {other:?}").into())),
        };
        self.relocations.extend(code.buffer.relocs().iter().map(relocation).collect::<Result<Vec<_>, _>>()?);
        self.bytes.resize(start, 0);
        self.bytes.extend_from_slice(code.code_buffer());
        Ok(start)
    }

    /// Adds the image to the last page of `memory`, if it fits and the system allows. Gives its offset.
    pub fn add_to(&self, memory: &CodeMemory) -> Option<usize> {
        let len = memory.len.load(Relaxed);
        let offset = len.next_multiple_of(ALIGNMENT);
        (self.relocations.is_empty() && memory.extend(offset, &self.bytes)).then(|| {
            memory.len.store(offset + self.bytes.len(), Relaxed);
            memory.code_bytes.fetch_add(offset + self.bytes.len() - len, Relaxed);
            offset
        })
    }

    pub fn seal(self, isa: OwnedTargetIsa, code_bytes: Arc<AtomicUsize>) -> Result<Arc<CodeMemory>, Reason> {
        let mut builder = JITBuilder::with_isa(isa, default_libcall_names());
        for relocation in &self.relocations {
            if let ModuleRelocTarget::LibCall(call) = relocation.name {
                builder.symbols(library_call(call).map(|address| (default_libcall_names()(call), address)));
            }
        }
        let mut module = JITModule::new(builder);
        let load = AssertUnwindSafe(|| {
            let id = module.declare_anonymous_function(&module.make_signature()).map_err(root_cause)?;
            module.define_function_bytes(id, 64, &self.bytes, &self.relocations).map_err(root_cause)?;
            module.finalize_definitions().map_err(root_cause)?;
            Ok(module.get_finalized_function(id).expose_provenance())
        });
        let start =
            catch_unwind(load).unwrap_or_else(|_| Err("the instruction cache cannot be flushed".to_owned()));

        // Made before the result is looked at, so that a failure frees the pages too.
        code_bytes.fetch_add(self.bytes.len(), Relaxed);
        let mut memory = CodeMemory {
            module: Mutex::new(Some(module)),
            start: 0,
            len: self.bytes.len().into(),
            code_bytes,
        };
        memory.start = start.map_err(|cause: String| Reason::NoExecutableMemory(cause.into()))?;
        Ok(Arc::new(memory))
    }
}

/// A sealed image. Its code may be run for as long as this exists.
pub(super) struct CodeMemory {
    /// The mutex is never contended. It is here because a module is not `Sync`.
    module: Mutex<Option<JITModule>>,
    start: usize,
    len: AtomicUsize,
    code_bytes: Arc<AtomicUsize>,
}

impl CodeMemory {
    pub fn address(&self, offset: usize) -> *const u8 {
        assert!(offset < self.len.load(Relaxed));
        std::ptr::with_exposed_provenance(self.start + offset)
    }

    /// Puts `bytes` at `offset`, past all the code so far, if that is within the last page. Other
    /// threads may be running that page, so it is not unsealed: a sealed copy with the new code takes
    /// its place, which Linux does in one step. Callers take turns.
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    fn extend(&self, offset: usize, bytes: &[u8]) -> bool {
        const PAGE: usize = 4096;
        let len = self.len.load(Relaxed);
        let page = len / PAGE * PAGE;
        if len == page
            || !self.start.is_multiple_of(PAGE)
            || offset < len
            || offset + bytes.len() > page + PAGE
        {
            return false;
        }
        let (old, anonymous) = (self.address(page), libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: `old` is a whole, readable page that only this object's module maps, and `new` is a
        // fresh one that both copies fit. The replacement has the same bytes wherever there is code,
        // and the module unmaps it like the original.
        unsafe {
            let new =
                libc::mmap(std::ptr::null_mut(), PAGE, libc::PROT_READ | libc::PROT_WRITE, anonymous, -1, 0);
            if new == libc::MAP_FAILED {
                return false;
            }
            new.cast::<u8>().copy_from_nonoverlapping(old, len - page);
            new.cast::<u8>().add(offset - page).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            let replaced = libc::mprotect(new, PAGE, libc::PROT_READ | libc::PROT_EXEC) == 0
                && libc::mremap(new, PAGE, PAGE, libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED, old)
                    != libc::MAP_FAILED;
            if !replaced {
                libc::munmap(new, PAGE);
            }
            replaced
        }
    }

    /// Elsewhere a sealed page stays as it is.
    #[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
    fn extend(&self, _: usize, _: &[u8]) -> bool {
        false
    }
}

impl Drop for CodeMemory {
    fn drop(&mut self) {
        self.code_bytes.fetch_sub(*self.len.get_mut(), Relaxed);
        if let Some(module) = self.module.get_mut().unwrap_or_else(PoisonError::into_inner).take() {
            // SAFETY: Only kernels call this code. Each keeps this object alive, and is borrowed
            // for the whole of a call, so nothing runs the code now or will later.
            unsafe { module.free_memory() }
        }
    }
}
