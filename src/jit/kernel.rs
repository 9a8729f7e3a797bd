//! The boundary between Rust and machine code, in both directions.
//!
//! A kernel touches only: the slots below `Function::slots` of the lanes that it is given; `width`
//! outputs for each of those lanes; its function's tables, at clamped indices; its [`Context`]; and
//! its own stack frame. The methods here check that the first two exist before every call.

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::{ptr, slice};

use super::Shape;
use super::memory::CodeMemory;
use crate::interp::Bailed;
use crate::ir::{CallSite, Function, Tier};
use crate::math::Library;
use crate::runtime::{GROUP, Machine, TILE, Word};

/// It takes the first lane's slot 0 and first output. A scalar kernel of one output returns that
/// instead of storing it; any other returns 0. Each returns [`Word::FAULT`] if it stops early.
type Entry = unsafe extern "C" fn(slots: *mut Word, out: *mut f32, context: *mut Context<'_, '_>) -> f32;

/// Site numbers from here up stand for the library's functions.
pub(super) const FIRST_LIBRARY_SITE: u32 = 1 << 30;

/// A call's buffer is in rows of one word for each lane: the result, which the caller fills with
/// the default; for vectors, the mask of lanes to run; then the arguments.
pub(super) const RESULT_ROW: usize = 0;
pub(super) const MASK_ROW: usize = 1;
pub(super) const FIRST_ARGUMENT_ROW: usize = 2;

#[repr(C)]
pub(super) struct Context<'k, 'm> {
    /// Slot 0 of `lane`. The host's code may move the slots, so a kernel reloads this after it. Other
    /// routines cannot: they write only slots below `Function::slots`, which are there already.
    pub slots: *mut Word,
    /// The lane being run, or the first of its group. A vector kernel advances it up to `end`.
    pub lane: usize,
    pub end: usize,
    /// The kernel's buffer for calls.
    pub buffer: *mut Word,
    pub helper: unsafe extern "C" fn(*mut Context<'_, '_>, u32),
    /// Calls `helper` and preserves every register, so that rare calls cost the usual path nothing.
    pub trampoline: *const u8,
    /// Not zero once `panic` is set. The kernel then returns at once.
    pub stopped: usize,
    sites: &'k [CallSite],
    machine: &'k mut Machine<'m>,
    panic: Option<Box<dyn Any + Send>>,
}

/// Machine code for one function, in one shape.
pub(crate) struct Kernel {
    entry: Entry,
    width: u32,
    shape: Shape,
    /// Its address, or 0 for a speculative function.
    trampoline: usize,
    function: Arc<Function>,
    memory: Arc<CodeMemory>,
}

impl Kernel {
    /// The code at `offset` is what the emitter made of `function` in `shape`.
    pub(super) fn new(
        function: Arc<Function>,
        shape: Shape,
        offset: usize,
        trampoline: Option<usize>,
        memory: Arc<CodeMemory>,
    ) -> Self {
        // SAFETY: The emitter gives every kernel the signature of `Entry`, in the platform's C
        // convention, and `memory` is executable for as long as this kernel holds it.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(memory.address(offset)) };
        let trampoline = trampoline.map_or(0, |offset| memory.address(offset).expose_provenance());
        Self { entry, width: function.width, shape, trampoline, function, memory }
    }

    /// A way to call it with no context, if it needs none.
    pub fn quick(&self) -> Option<Quick> {
        let Kernel { entry, width, shape, function, memory, .. } = self;
        (*shape == Shape::Row && function.tier == Tier::Speculative).then(|| Quick {
            entry: *entry,
            slots: function.slots,
            width: *width,
            _alive: (function.clone(), memory.clone()),
        })
    }

    /// Runs one lane, or for a vector kernel whole groups of them, and writes the outputs as raw
    /// words, entity by entity. A panic of the host's code resumes from here.
    #[inline(always)]
    pub fn run(&self, machine: &mut Machine<'_>, lanes: Range<usize>, out: &mut [f32]) -> Result<(), Bailed> {
        let stride = machine.table.stride();
        let fits = match self.shape {
            Shape::Row => stride == 1 && lanes.len() == 1,
            Shape::Lane => stride == TILE && lanes.len() == 1,
            Shape::Vector => stride == TILE && !lanes.is_empty() && lanes.len().is_multiple_of(GROUP),
        };
        assert!(fits && lanes.end <= stride && out.len() >= lanes.len() * self.width as usize);
        machine.table.reserve(self.function.slots as usize);

        let mut context = Context {
            slots: machine.table.words[lanes.start..].as_mut_ptr(),
            lane: lanes.start,
            end: lanes.end,
            buffer: ptr::null_mut(),
            helper: if self.shape == Shape::Vector { helper::<GROUP> } else { helper::<1> },
            trampoline: ptr::with_exposed_provenance(self.trampoline),
            stopped: 0,
            sites: &self.function.sites,
            machine,
            panic: None,
        };
        // SAFETY: The table has the stride that the code was made for and every slot that it names,
        // the lanes are inside the table, and `out` has room for them. The context outlives the
        // call, and has a trampoline unless the function is speculative, which uses none.
        let result = unsafe { (self.entry)(context.slots, out.as_mut_ptr(), &raw mut context) };
        if let Some(payload) = context.panic {
            resume_unwind(payload);
        }
        let returns_output = self.shape != Shape::Vector && self.width == 1;
        if returns_output {
            out[0] = result;
        }
        // A speculative kernel leaves it to this check to catch what a NaN is sure to reach.
        let suspect =
            returns_output && self.function.tier == Tier::Speculative && !self.function.boxed_outputs;
        if result.to_bits() == Word::FAULT.0 || suspect && result.is_nan() {
            return Err(Bailed { lane: context.lane });
        }
        Ok(())
    }
}

/// A speculative row kernel, which never uses its context.
#[derive(Clone)]
pub(crate) struct Quick {
    entry: Entry,
    slots: u32,
    width: u32,
    /// The code, and the tables that it reads.
    _alive: (Arc<Function>, Arc<CodeMemory>),
}

impl Quick {
    /// The one output, unless it bails out or gives any kind of NaN.
    #[inline(always)]
    pub fn eval(&self, words: &mut [Word]) -> Option<f32> {
        if words.len() < self.slots as usize || self.width != 1 {
            return None;
        }
        // SAFETY: The slots are there, and a kernel with one output stores none.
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

/// What machine code calls to run a routine, or a library function over a vector.
///
/// # Safety
///
/// `context` is the one that the running kernel was given, and the kernel has pointed its `buffer`
/// at rows that it filled for `site`.
unsafe extern "C" fn helper<const LANES: usize>(context: *mut Context<'_, '_>, site: u32) {
    // SAFETY: The context lives in `Kernel::run`, which does not touch it until the kernel returns.
    let context = unsafe { &mut *context };
    if context.stopped != 0 {
        return;
    }
    let (machine, first, sites) = (&mut *context.machine, context.lane, context.sites);
    let (library, rows) = (site.checked_sub(FIRST_LIBRARY_SITE), context.buffer.cast::<[Word; LANES]>());
    let call = AssertUnwindSafe(|| {
        let count = library.map_or_else(|| sites[site as usize].args.len(), |_| 2);
        // SAFETY: These rows are in the kernel's frame, and do not overlap. The kernel has filled the
        // result and the arguments, and for a vector the mask.
        let (results, mask, args) = unsafe {
            let mask = if LANES > 1 { *rows.add(MASK_ROW) } else { [Word::ONE; LANES] };
            (&mut *rows.add(RESULT_ROW), mask, slice::from_raw_parts(rows.add(FIRST_ARGUMENT_ROW), count))
        };
        let entities = if LANES > 1 { machine.table.lanes.len().saturating_sub(first) } else { 1 };
        for lane in (0..LANES).filter(|&lane| lane < entities && mask[lane] != Word::ZERO) {
            results[lane] = match library {
                Some(index) => {
                    let function = Library::ALL[index as usize].function();
                    Word(function(args[0][lane].float(), args[1][lane].float()).to_bits())
                }
                None if LANES == 1 => {
                    machine.dispatch(&sites[site as usize].routine, first, args.as_flattened())
                }
                None => {
                    machine.run(&sites[site as usize].routine, first + lane, args.iter().map(|row| row[lane]))
                }
            };
        }
    });
    // Machine code has no unwind tables, so a panic must not reach its frame.
    if let Err(payload) = catch_unwind(call) {
        (context.panic, context.stopped) = (Some(payload), 1);
    }
    context.slots = context.machine.table.words.as_mut_ptr().wrapping_add(first);
}
