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
use crate::ir::{Function, Tier};
use crate::math::Library;
use crate::runtime::{GROUP, Machine, TILE, Table, Word};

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
    kernel: &'k Kernel,
    machine: &'k mut Machine<'m>,
    panic: Option<Box<dyn Any + Send>>,
}

/// Machine code for one function, in one shape.
#[repr(C)]
pub(crate) struct Kernel {
    entry: Entry,
    /// The slots that a call without a context needs; no table has that many if it needs a context.
    quick_slots: u32,
    width: u32,
    shape: Shape,
    trampoline: Option<usize>,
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
        let quick = shape == Shape::Row && function.tier == Tier::Speculative;
        let quick_slots = if quick { function.slots } else { u32::MAX };
        Self { entry, quick_slots, width: function.width, shape, trampoline, function, memory }
    }

    /// The shortest way to run a speculative function of one output. It gives `None` if the general
    /// way is needed, which includes any result that is not a plain number.
    #[inline(always)]
    pub fn quick(&self, table: &mut Table) -> Option<f32> {
        if table.words.len() < self.quick_slots as usize || self.width != 1 {
            return None;
        }
        // SAFETY: The slots are there. A speculative row kernel never uses its context, and with one
        // output it stores none.
        let result = unsafe { (self.entry)(table.words.as_mut_ptr(), ptr::null_mut(), ptr::null_mut()) };
        (!result.is_nan()).then_some(result)
    }

    /// [`Kernel::quick`] for several outputs, which are raw words. Gives whether it worked.
    #[inline(always)]
    pub fn quick_into(&self, table: &mut Table, out: &mut [f32]) -> bool {
        if table.words.len() < self.quick_slots as usize
            || self.width == 1
            || out.len() != self.width as usize
        {
            return false;
        }
        // SAFETY: The slots and the outputs are there, and a speculative row kernel never uses its
        // context.
        !unsafe { (self.entry)(table.words.as_mut_ptr(), out.as_mut_ptr(), ptr::null_mut()) }.is_nan()
    }

    /// Runs one lane, or for a vector kernel whole groups of them, and writes the outputs as raw
    /// words, entity by entity. A panic of the host's code resumes from here.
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
            helper,
            trampoline: self.trampoline.map_or(ptr::null(), |offset| self.memory.address(offset)),
            stopped: 0,
            kernel: self,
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

/// What machine code calls to run a routine, or a library function over a vector.
///
/// # Safety
///
/// `context` is the one that the running kernel was given, and the kernel has pointed its `buffer`
/// at rows that it filled for `site`.
unsafe extern "C" fn helper(context: *mut Context<'_, '_>, site: u32) {
    // SAFETY: The context lives in `Kernel::run`, which does not touch it until the kernel returns.
    let context = unsafe { &mut *context };
    if context.stopped != 0 {
        return;
    }
    let (kernel, buffer) = (context.kernel, context.buffer);
    let lanes = if kernel.shape == Shape::Vector { GROUP } else { 1 };
    let row = |row: usize| {
        // SAFETY: The buffer is in the kernel's frame, and only rows that it filled are asked for.
        // No row is borrowed while the result is written.
        unsafe { slice::from_raw_parts(buffer.add(row * lanes), lanes) }
    };
    let (machine, first) = (&mut *context.machine, context.lane);
    let call = AssertUnwindSafe(|| {
        for lane in 0..lanes.min(machine.table.lanes.len().saturating_sub(first)) {
            if lanes > 1 && row(MASK_ROW)[lane] == Word::ZERO {
                continue;
            }
            let arg = |position| row(FIRST_ARGUMENT_ROW + position)[lane];
            let result = match site.checked_sub(FIRST_LIBRARY_SITE) {
                Some(index) => {
                    Word(Library::ALL[index as usize].function()(arg(0).float(), arg(1).float()).to_bits())
                }
                None => {
                    let site = &kernel.function.sites[site as usize];
                    machine.run(&site.routine, first + lane, (0..site.args.len()).map(arg))
                }
            };
            // SAFETY: The result row is in the kernel's frame, and has a word for this lane.
            unsafe { buffer.add(RESULT_ROW * lanes + lane).write(result) };
        }
    });
    // Machine code has no unwind tables, so a panic must not reach its frame.
    if let Err(payload) = catch_unwind(call) {
        (context.panic, context.stopped) = (Some(payload), 1);
    }
    context.slots = context.machine.table.words.as_mut_ptr().wrapping_add(first);
}
