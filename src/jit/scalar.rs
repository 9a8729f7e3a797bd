//! The boundary between Rust and machine code for one entity, in both directions.
//!
//! The code touches only: one lane of the slots below `Function::slots`; `width` outputs; its
//! function's tables, at clamped indices; its [`Context`]; and its own stack frame. The methods here
//! check that the first two exist before every call, and the code finds the slots anew after each of
//! its own.

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::{ptr, slice};

use super::memory::CodeMemory;
use crate::backend::{Bailed, Kernel};
use crate::ir::Function;
use crate::math::Library;
use crate::runtime::{Machine, Word};

/// It takes its lane's slot 0, and the first output. With one output it returns that instead of
/// storing it, and otherwise 0. It returns [`Word::FAULT`] if it bails out.
type Entry = unsafe extern "C" fn(slots: *mut Word, out: *mut f32, context: *mut Context<'_, '_>) -> f32;

/// Site numbers from here up stand for the library's functions.
pub(super) const FIRST_LIBRARY_SITE: u32 = 1 << 30;

/// Positions in the buffer through which the code calls the helper.
pub(super) const RESULT: usize = 0;
pub(super) const FIRST_ARGUMENT: usize = 1;

#[repr(C)]
pub(super) struct Context<'k, 'm> {
    /// Slot 0 of the lane. The helper may change it.
    pub slots: *mut Word,
    /// The bytes from one slot to the next.
    pub stride: usize,
    /// The code's buffer for calls.
    pub buffer: *mut Word,
    pub helper: unsafe extern "C" fn(*mut Context<'_, '_>, u32),
    /// Calls `helper` and preserves every register, so that rare calls cost the usual path nothing.
    pub trampoline: *const u8,
    lane: usize,
    code: &'k ScalarCode,
    machine: &'k mut Machine<'m>,
    panic: Option<Box<Panic>>,
}

/// Machine code has no unwind tables, so it runs on to its end after a panic. It then has zeros in
/// place of the entity's slots, which leave it no budget, and the helper does nothing for it.
struct Panic {
    payload: Box<dyn Any + Send>,
    slots: Vec<Word>,
}

/// Machine code for one function and one entity.
pub(super) struct ScalarCode {
    entry: Entry,
    /// Its address, or 0 for a speculative function.
    trampoline: usize,
    slots: u32,
    width: u32,
    is_speculative: bool,
    boxed_outputs: bool,
    /// The function, if the code uses its sites or tables.
    function: Option<Arc<Function>>,
    _memory: Arc<CodeMemory>,
}

impl ScalarCode {
    /// The code at `offset` is what the scalar emitter made of `function`.
    pub fn new(
        function: Arc<Function>,
        memory: Arc<CodeMemory>,
        offset: usize,
        trampoline: Option<usize>,
    ) -> Self {
        // SAFETY: The emitter gives the code the signature of `Entry`, in the platform's C convention,
        // and `memory` is executable for as long as this holds it.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(memory.address(offset)) };
        let trampoline = trampoline.map_or(0, |offset| memory.address(offset).expose_provenance());
        assert!(trampoline != 0 || function.is_speculative);
        let Function { slots, width, is_speculative, boxed_outputs, .. } = *function;
        let function =
            Some(function).filter(|function| !function.sites.is_empty() || !function.tables.is_empty());
        Self { entry, trampoline, slots, width, is_speculative, boxed_outputs, function, _memory: memory }
    }
}

impl Kernel for ScalarCode {
    /// A panic of the host's code resumes from here.
    fn run(&self, machine: &mut Machine<'_>, lanes: Range<usize>, out: &mut [f32]) -> Result<(), Bailed> {
        let (lane, stride) = (lanes.start, machine.table.stride());
        assert!(lane < stride && out.len() >= self.width as usize && (stride == 1 || !self.is_speculative));
        machine.table.reserve(self.slots as usize);

        let mut context = Context {
            slots: machine.table.words()[lane..].as_mut_ptr(),
            stride: stride * size_of::<Word>(),
            buffer: ptr::null_mut(),
            helper,
            trampoline: ptr::with_exposed_provenance(self.trampoline),
            lane,
            code: self,
            machine,
            panic: None,
        };
        // SAFETY: The table has the lane, and every slot that the verified function names, at the
        // stride that the code reads or assumes. `out` has room. The context outlives the call, and has
        // a trampoline unless the function is speculative, which uses none.
        let result = unsafe { (self.entry)(context.slots, out.as_mut_ptr(), &raw mut context) };
        if let Some(panic) = context.panic {
            resume_unwind(panic.payload);
        }
        if self.width == 1 {
            out[0] = result;
        }
        // Speculative code leaves it to this check to catch what a NaN is sure to reach.
        let is_suspect = result.is_nan() && (!self.boxed_outputs || result.to_bits() == Word::FAULT.0);
        if self.is_speculative && is_suspect { Err(Bailed) } else { Ok(()) }
    }

    fn leaf(self: Arc<Self>) -> Option<Leaf> {
        let Self { is_speculative, boxed_outputs, slots, width, .. } = *self;
        (is_speculative && !boxed_outputs).then(|| Leaf { entry: self.entry, slots, width, _code: self })
    }
}

/// Speculative code whose outputs are numbers. It calls nothing, and so needs no context.
#[derive(Clone)]
pub(crate) struct Leaf {
    entry: Entry,
    slots: u32,
    width: u32,
    _code: Arc<ScalarCode>,
}

impl Leaf {
    /// The one output for a state's words, unless it bails out or gives any kind of NaN.
    #[inline(always)]
    pub fn eval(&self, words: &mut [Word]) -> Option<f32> {
        if words.len() < self.slots as usize || self.width != 1 {
            return None;
        }
        // SAFETY: The slots are there, and code with one output stores none.
        let result = unsafe { (self.entry)(words.as_mut_ptr(), ptr::null_mut(), ptr::null_mut()) };
        (!result.is_nan()).then_some(result)
    }

    /// Writes several outputs, and gives whether that worked.
    #[inline(always)]
    pub fn eval_into(&self, words: &mut [Word], out: &mut [f32]) -> bool {
        if words.len() < self.slots as usize || self.width == 1 || out.len() != self.width as usize {
            return false;
        }
        // SAFETY: The slots and the outputs are there.
        !unsafe { (self.entry)(words.as_mut_ptr(), out.as_mut_ptr(), ptr::null_mut()) }.is_nan()
    }
}

/// What machine code calls to run a routine, or a function of the library.
///
/// # Safety
///
/// `context` is the one that the running code was given, and the code has put the arguments for `site`
/// in its `buffer`.
unsafe extern "C" fn helper(context: *mut Context<'_, '_>, site: u32) {
    // SAFETY: The context lives in `ScalarCode::run`, which does not touch it until the code returns.
    let Context { slots, stride, buffer, lane, code, machine, panic, .. } = unsafe { &mut *context };
    let sites = code.function.as_ref().map_or(&[][..], |function| &function.sites);
    let library = site.checked_sub(FIRST_LIBRARY_SITE);
    let count = library.map_or_else(|| sites[site as usize].args.len(), |_| 2);
    // SAFETY: The buffer is in the code's frame, and has room for the result and for any site's arguments.
    let (result, args) =
        unsafe { (buffer.add(RESULT), slice::from_raw_parts(buffer.add(FIRST_ARGUMENT), count)) };
    let call = AssertUnwindSafe(|| match library {
        _ if panic.is_some() => Word::ZERO,
        Some(index) => {
            Word(Library::ALL[index as usize].function()(args[0].float(), args[1].float()).to_bits())
        }
        None => machine.dispatch(&sites[site as usize].routine, *lane, args),
    });
    let word = catch_unwind(call).unwrap_or_else(|payload| {
        let slots = vec![Word::ZERO; code.slots as usize * *stride / size_of::<Word>()];
        *panic = Some(Box::new(Panic { payload, slots }));
        Word::ZERO
    });
    // SAFETY: As above.
    unsafe { result.write(word) };
    *slots = match panic {
        Some(panic) => panic.slots.as_mut_ptr(),
        // A table never loses slots, and keeps its stride while a program runs.
        None => machine.table.words()[*lane..].as_mut_ptr(),
    };
}
