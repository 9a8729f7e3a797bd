//! Executable memory. Pages are filled while writable, then sealed, and never both at once.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::{ExternalName, LibCall};
use cranelift_codegen::{CompiledCode, MachReloc, RelocTarget};
use region::{Allocation, Protection};

use crate::backend::Reason;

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
        LibCall::NearestF32 => address!(f32::round_ties_even),
        LibCall::FloorF64 => address!(f64::floor),
        LibCall::CeilF64 => address!(f64::ceil),
        LibCall::TruncF64 => address!(f64::trunc),
        LibCall::NearestF64 => address!(f64::round_ties_even),
        _ => None,
    }
}

/// The bytes that a relocation stands for. Only absolute addresses are accepted, so that code can be
/// linked before it has a place.
fn resolve(relocation: &MachReloc) -> Result<[u8; 8], Reason> {
    let target = match (relocation.kind, &relocation.target) {
        (Reloc::Abs8, RelocTarget::ExternalName(ExternalName::LibCall(call))) => library_call(*call),
        _ => None,
    };
    let target =
        target.ok_or_else(|| Reason::CompilerFailed(format!("cannot link {relocation:?}").into()))?;
    Ok((target.expose_provenance() as u64).wrapping_add_signed(relocation.addend).to_ne_bytes())
}

/// New pages that hold each part at its offset, and can be run but not written.
fn sealed_pages(len: usize, parts: &[(usize, &[u8])]) -> io::Result<Allocation> {
    let mut pages = region::alloc(len, Protection::READ_WRITE)?;
    // SAFETY: The pages are new, zeroed and writable, and nothing else refers to them.
    let bytes = unsafe { std::slice::from_raw_parts_mut(pages.as_mut_ptr::<u8>(), pages.len()) };
    for &(offset, part) in parts {
        bytes[offset..][..part.len()].copy_from_slice(part);
    }
    // Some Arm processors cannot clear the cache of a page that is already read-only.
    // SAFETY: The range lies within the pages.
    unsafe { icache_coherence::clear_cache(pages.as_ptr(), len) }.map_err(cache_error)?;
    // SAFETY: The range is exactly the pages, which are not written again.
    unsafe { region::protect(pages.as_ptr::<u8>(), pages.len(), Protection::READ_EXECUTE) }?;
    icache_coherence::pipeline_flush_mt().map_err(cache_error)?;
    Ok(pages)
}

fn cache_error(cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("the instruction cache cannot be flushed: {cause}"))
}

/// Linked functions laid end to end, before they have memory. They can run at any aligned address.
#[derive(Default)]
pub(super) struct Image {
    pub bytes: Vec<u8>,
    /// The largest that any of the functions asks for.
    alignment: usize,
}

impl Image {
    /// Gives the function's offset.
    pub fn append(&mut self, code: &CompiledCode) -> Result<usize, Reason> {
        let alignment = ALIGNMENT.max(code.buffer.min_alignment as usize);
        let start = self.bytes.len().next_multiple_of(alignment);
        self.alignment = self.alignment.max(alignment);
        self.bytes.resize(start, 0);
        self.bytes.extend_from_slice(code.code_buffer());
        for relocation in code.buffer.relocs() {
            let address = resolve(relocation).inspect_err(|_| self.bytes.truncate(start))?;
            self.bytes[start + relocation.offset as usize..][..address.len()].copy_from_slice(&address);
        }
        Ok(start)
    }

    /// Adds the image to the last page of `memory`, if it fits and the system allows. Gives its offset.
    pub fn add_to(&self, memory: &CodeMemory) -> Option<usize> {
        memory.extend(&self.bytes, self.alignment.max(ALIGNMENT))
    }

    /// Gives the image pages of its own, and counts it in `code_bytes` for as long as they last.
    pub fn seal(self, code_bytes: Arc<AtomicUsize>) -> Result<Arc<CodeMemory>, Reason> {
        let len = self.bytes.len();
        let pages = sealed_pages(len, &[(0, &self.bytes)])
            .map_err(|cause| Reason::NoExecutableMemory(cause.to_string().into()))?;
        code_bytes.fetch_add(len, Relaxed);
        Ok(Arc::new(CodeMemory { pages, len: Mutex::new(len), code_bytes }))
    }
}

/// A sealed image. Its code may be run for as long as this exists: only kernels call it, and each
/// keeps this alive and is borrowed for the whole of a call. Dropping it frees the pages.
pub(super) struct CodeMemory {
    pages: Allocation,
    /// Bytes of code. It is locked while more is added.
    len: Mutex<usize>,
    code_bytes: Arc<AtomicUsize>,
}

// SAFETY: The pages belong to the process, so any thread may free them.
unsafe impl Send for CodeMemory {}
// SAFETY: The pages are never written, and `extend` replaces one only while it holds the lock.
unsafe impl Sync for CodeMemory {}

impl CodeMemory {
    fn len(&self) -> MutexGuard<'_, usize> {
        self.len.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn address(&self, offset: usize) -> *const u8 {
        assert!(offset < *self.len());
        self.pages.as_ptr::<u8>().wrapping_add(offset)
    }

    /// Puts `bytes` after all the code so far, if that is within the last page, and gives their
    /// offset. Other threads may be running that page, so it is not unsealed: a sealed copy with the
    /// new code takes its place, which Linux does in one step.
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    fn extend(&self, bytes: &[u8], alignment: usize) -> Option<usize> {
        let (mut len, size) = (self.len(), region::page::size());
        let (last, offset) = (self.pages.len() - size, len.next_multiple_of(alignment));
        if offset + bytes.len() > self.pages.len() {
            return None;
        }
        let old = self.pages.as_ptr::<u8>().wrapping_add(last);
        // SAFETY: The code ends within the last page, which is readable and never written.
        let code = unsafe { std::slice::from_raw_parts(old, *len - last) };
        let mut new = sealed_pages(size, &[(0, code), (offset - last, bytes)]).ok()?;
        let flags = libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED;
        // SAFETY: Both are whole pages of ours, and the new one has the same bytes wherever the old one
        // has code. It is unmapped with the rest of `self.pages`.
        if unsafe { libc::mremap(new.as_mut_ptr(), size, size, flags, old) } == libc::MAP_FAILED {
            return None;
        }
        // Its former address is no longer ours to free.
        std::mem::forget(new);
        self.code_bytes.fetch_add(offset + bytes.len() - *len, Relaxed);
        *len = offset + bytes.len();
        Some(offset)
    }

    /// Elsewhere a sealed page stays as it is.
    #[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
    fn extend(&self, _: &[u8], _: usize) -> Option<usize> {
        None
    }
}

impl Drop for CodeMemory {
    fn drop(&mut self) {
        self.code_bytes.fetch_sub(*self.len(), Relaxed);
    }
}
