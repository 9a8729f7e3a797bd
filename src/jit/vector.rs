//! The boundary between Rust and machine code for a tile, in both directions.
//!
//! The code touches only: the window that it is given, of the slots and scratch columns that its
//! verified plan names; the start of each active lane's row, and the spare one; its plan's constants;
//! its function's tables, at clamped indices; its [`Context`]; and its own stack frame. A [`Pass`]
//! holds the slots and columns, and the code finds them anew after each of its own calls.

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::memory::CodeMemory;
use crate::backend::{Bailed, Kernel};
use crate::interp::{Extent, Pass, VectorInterpreter};
use crate::runtime::{GROUP, Machine, SlotId, TILE, Word};

/// It takes the end of the window, in bytes, and returns 0 unless it stops early.
type Entry = unsafe extern "C" fn(context: *mut Context<'_, '_, '_>, end: usize) -> usize;

type Helper = unsafe extern "C" fn(*mut Context<'_, '_, '_>, usize, usize, usize, usize) -> usize;

#[repr(C)]
pub(super) struct Context<'c, 'p, 'm> {
    /// Lane 0 of slot 0, and of the first scratch column. The helper may change them.
    pub slots: *mut Word,
    pub scratch: *mut Word,
    /// The bytes from one slot to the next.
    pub stride: usize,
    pub constants: *const [Word; GROUP],
    pub helper: Helper,
    /// The first row, and the words in each.
    pub out: *mut f32,
    pub row: usize,
    /// A row for the outputs of lanes that are not active.
    pub spare: *mut Word,
    pass: &'c mut Pass<'p, 'm>,
    panic: Option<Box<dyn Any + Send>>,
}

/// Machine code for one plan.
pub(super) struct VectorCode {
    entry: Entry,
    interpreter: VectorInterpreter,
    /// The address of its plan's constants.
    constants: usize,
    _memory: Arc<CodeMemory>,
}

impl VectorCode {
    /// The code at `offset` is what the vector emitter made of the interpreter's plan.
    pub fn new(interpreter: VectorInterpreter, memory: Arc<CodeMemory>, offset: usize) -> Self {
        // SAFETY: The emitter gives the code the signature of `Entry`, in the platform's C convention,
        // and `memory` is executable for as long as this holds it.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(memory.address(offset)) };
        Self {
            entry,
            constants: interpreter.plan.constants.as_ptr().expose_provenance(),
            interpreter,
            _memory: memory,
        }
    }
}

impl Kernel for VectorCode {
    /// A panic of the host's code resumes from here.
    fn run(&self, machine: &mut Machine<'_>, _: Range<usize>, out: &mut [f32]) -> Result<(), Bailed> {
        let Extent { slots: slot_count, scratch: columns, outputs, .. } = self.interpreter.extent;
        self.interpreter.with_pass(machine, out, |pass, Range { end, .. }| {
            let table = &mut *pass.machine.table;
            let (entities, stride, words) = (table.len(), table.stride(), table.words());
            assert!(end > 0 && end.is_multiple_of(GROUP) && end <= stride.min(TILE));
            assert!(words.len() >= slot_count * stride && pass.scratch.len() >= columns + outputs);
            let active = &words[SlotId::ACTIVE.index() * stride..][entities.min(end)..end];
            assert!(active.iter().all(|&word| word == Word::ZERO));
            let (slots, scratch) = (words.as_mut_ptr(), pass.scratch.as_mut_ptr());

            let row = pass.row;
            assert!(row >= outputs && (outputs != 1 || row == 1) && pass.out.len() >= entities * row);

            let mut context = Context {
                slots,
                scratch,
                stride: stride * size_of::<Word>(),
                constants: std::ptr::with_exposed_provenance(self.constants),
                helper,
                out: pass.out.as_mut_ptr(),
                row,
                spare: scratch.wrapping_add(columns),
                pass,
                panic: None,
            };
            // SAFETY: The assertions show that the window is whole groups, and lies in every column
            // that the plan names, and that each active lane has a row. Nothing that is verified makes a
            // lane active. The context outlives the call.
            let stopped = unsafe { (self.entry)(&raw mut context, end * size_of::<Word>()) };
            match context.panic {
                Some(payload) => resume_unwind(payload),
                None if stopped != 0 => Err(Bailed),
                None => Ok(()),
            }
        })
    }

    fn boxed_outputs(&self) -> bool {
        self.interpreter.boxed_outputs()
    }
}

/// What machine code calls to have the steps from `first` to `past` interpreted, on a window in bytes.
/// Gives 0 unless the code must stop.
///
/// # Safety
///
/// `context` is the one that the running code was given.
unsafe extern "C" fn helper(
    context: *mut Context<'_, '_, '_>,
    first: usize,
    past: usize,
    start: usize,
    end: usize,
) -> usize {
    // SAFETY: The context lives in `VectorCode::run`, which does not touch it until the code returns.
    let Context { slots, scratch, out, spare, pass, panic, .. } = unsafe { &mut *context };
    let window = start / size_of::<Word>()..end / size_of::<Word>();
    // Machine code has no unwind tables, so a panic must not reach its frame.
    let result = catch_unwind(AssertUnwindSafe(|| pass.run(first..past, window)))
        .map_err(|payload| *panic = Some(payload));
    // A table never loses slots, and keeps its stride while a program runs.
    (*slots, *scratch) = (pass.machine.table.words().as_mut_ptr(), pass.scratch.as_mut_ptr());
    (*out, *spare) = (pass.out.as_mut_ptr(), scratch.with_addr(spare.addr()));
    usize::from(!matches!(result, Ok(Ok(()))))
}
