//! Translates a function to Cranelift's IR. One emitter serves scalars and vectors: a word is an
//! `f32` or four of them, and a condition is an `i8` or a mask.

mod branches;
mod calls;
mod guards;
mod lanes;
mod masks;
mod memory;
mod ops;
mod waves;

use cranelift_codegen::ir::{self, AbiParam, InstBuilder, MemFlagsData, Signature, StackSlot, Value, types};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};

pub(super) use calls::trampoline;

use super::Shape;
use crate::ir::{Function, Op, Operand, Tier, Type};
use crate::runtime::{GROUP, Word};

/// Both targets have 64-bit pointers.
const POINTER: ir::Type = types::I64;
const WORD_BYTES: usize = size_of::<Word>();

/// For memory that is known to be there, but may not be aligned for a vector.
const PRESENT: MemFlagsData = MemFlagsData::new().with_notrap();

macro_rules! field {
    ($name:ident) => {
        std::mem::offset_of!(crate::jit::kernel::Context<'static, 'static>, $name) as i32
    };
}
use field;

pub(super) fn kernel(
    isa: &dyn TargetIsa,
    out: &mut ir::Function,
    frontend: &mut FunctionBuilderContext,
    function: &Function,
    shape: Shape,
) {
    out.signature = Signature::new(isa.default_call_conv());
    out.signature.params.extend([AbiParam::new(POINTER); 3]);
    out.signature.returns.push(AbiParam::new(types::F32));

    let mut b = FunctionBuilder::new(out, frontend);
    let entry = b.create_block();
    b.append_block_params_for_function_params(entry);
    b.switch_to_block(entry);
    b.seal_block(entry);
    let &[first_slot, out, context] = b.block_params(entry) else {
        unreachable!("there are three parameters")
    };
    let slots = b.declare_var(POINTER);
    b.def_var(slots, first_slot);

    let mut emitter = Emitter {
        b,
        function,
        shape,
        slots,
        out,
        context,
        values: vec![first_slot; function.insts.len()],
        emitted: vec![false; function.insts.len()],
        sine_constants: None,
        mask: None,
        result: None,
        stop: None,
        guards: guards::Guards::new(function, shape),
        calls: calls::Calls::default(),
        memory: memory::Memory::default(),
    };
    emitter.prepare_calls();
    if shape == Shape::Vector {
        emitter.masked_body()
    } else {
        emitter.branching_body()
    }
    if let Some(stop) = emitter.stop {
        emitter.b.switch_to_block(stop);
        emitter.finish_with(Word::FAULT);
    }
    emitter.b.seal_all_blocks();
    emitter.b.finalize(isa.frontend_config());
}

struct Emitter<'a> {
    b: FunctionBuilder<'a>,
    function: &'a Function,
    shape: Shape,
    slots: Variable,
    out: Value,
    context: Value,
    /// By the IR's value ids.
    values: Vec<Value>,
    /// The instructions that are done, some of them ahead of their turn.
    emitted: Vec<bool>,
    /// While scalar sines are emitted, the address of their constants.
    sine_constants: Option<Value>,
    /// The lanes that the current block runs for. `None` is all of them.
    mask: Option<Value>,
    /// The one output of a scalar kernel.
    result: Option<Variable>,
    /// Returns early.
    stop: Option<ir::Block>,
    guards: guards::Guards,
    calls: calls::Calls,
    memory: memory::Memory,
}

impl Emitter<'_> {
    fn is_vector(&self) -> bool {
        self.shape == Shape::Vector
    }

    fn is_speculative(&self) -> bool {
        self.function.tier == Tier::Speculative
    }

    /// The type of a word in each lane.
    fn word_type(&self) -> ir::Type {
        if self.is_vector() { types::F32X4 } else { types::F32 }
    }

    /// The same, as integers.
    fn bits_type(&self) -> ir::Type {
        if self.is_vector() { types::I32X4 } else { types::I32 }
    }

    fn cast(&mut self, ty: ir::Type, value: Value) -> Value {
        let dfg = &self.b.func.dfg;
        // Undoing a cast would move a scalar between register files and back.
        let value = match dfg.value_def(value).inst().map(|inst| dfg.insts[inst]) {
            Some(ir::InstructionData::LoadNoOffset { opcode: ir::Opcode::Bitcast, arg, .. }) => arg,
            _ => value,
        };
        if dfg.value_type(value) == ty {
            return value;
        }
        self.b.ins().bitcast(ty, MemFlagsData::new().with_endianness(ir::Endianness::Little), value)
    }

    fn vector_constant(&mut self, ty: ir::Type, lane: &[u8]) -> Value {
        let handle = self.b.func.dfg.constants.insert(lane.repeat(GROUP * WORD_BYTES / lane.len()).into());
        self.b.ins().vconst(ty, handle)
    }

    /// Constants are made afresh at each use, so that none takes up a register in between.
    fn word_constant(&mut self, word: Word) -> Value {
        match self.is_vector() {
            true => self.vector_constant(types::F32X4, &word.0.to_le_bytes()),
            false => self.b.ins().f32const(ir::immediates::Ieee32::with_bits(word.0)),
        }
    }

    fn bits_constant(&mut self, bits: u32) -> Value {
        match self.is_vector() {
            true => self.vector_constant(types::I32X4, &bits.to_le_bytes()),
            false => self.b.ins().iconst(types::I32, i64::from(bits)),
        }
    }

    fn truth_constant(&mut self, holds: bool) -> Value {
        match self.is_vector() {
            true => self.bits_constant(if holds { !0 } else { 0 }),
            false => self.b.ins().iconst(types::I8, i64::from(holds)),
        }
    }

    /// An operand as a word. A condition becomes 1 or 0.
    fn word(&mut self, operand: Operand) -> Value {
        match (operand.as_constant(), self.function.type_of(operand)) {
            (Some(word), _) => self.word_constant(word),
            (None, Type::Bool) => self.number_of(self.values[operand.value.index()]),
            (None, _) => self.values[operand.value.index()],
        }
    }

    fn condition(&mut self, operand: Operand) -> Value {
        match operand.as_constant() {
            Some(word) => self.truth_constant(word != Word::ZERO),
            None => self.values[operand.value.index()],
        }
    }

    /// `condition`, in the lanes of the current block alone.
    fn masked(&mut self, condition: Value) -> Value {
        self.mask.map_or(condition, |mask| self.b.ins().band(condition, mask))
    }

    /// Something that is not zero if `condition` holds in any lane.
    fn any(&mut self, condition: Value) -> Value {
        if self.is_vector() { self.b.ins().vhigh_bits(types::I32, condition) } else { condition }
    }

    /// Starts a block that has all its edges.
    fn enter(&mut self, block: ir::Block) {
        self.b.switch_to_block(block);
        self.b.seal_block(block);
    }

    fn stop_if(&mut self, nonzero: Value) {
        let stop = *self.stop.get_or_insert_with(|| self.b.create_block());
        self.b.set_cold_block(stop);
        let next = self.b.create_block();
        self.b.ins().brif(nonzero, stop, &[], next, &[]);
        self.enter(next);
    }

    fn finish_with(&mut self, word: Word) {
        let result = self.b.ins().f32const(ir::immediates::Ieee32::with_bits(word.0));
        self.b.ins().return_(&[result]);
    }

    /// Emits an instruction that is no label or jump.
    fn instruction(&mut self, at: usize) {
        if std::mem::replace(&mut self.emitted[at], true) {
            return;
        }
        let inst = &self.function.insts[at];
        let [first, second, _] = inst.args;
        self.values[at] = match inst.op {
            Op::Sin | Op::Cos => return self.waves(at),
            Op::Load(slot) => self.load(slot),
            Op::LoadNumber(slot) => {
                let word = self.load(slot);
                self.guard_number(at, word);
                word
            }
            Op::LoadLocal(local) => self.load_local(local),
            Op::Lookup(table) => self.lookup(table, first),
            Op::Spend(steps) => self.spend(steps),
            Op::Call(site) => self.call(site, first, second),
            Op::Store(slot) => return self.store(slot, first),
            Op::StoreLocal(local) => return self.store_local(local, first),
            Op::Output(index) => return self.output(index, first),
            Op::Bail => {
                let condition = self.condition(first);
                return self.bail_if(condition);
            }
            _ => self.pure(inst),
        };
    }

    fn stack_slot(&mut self, rows: usize) -> StackSlot {
        let size = rows as u32 * self.word_type().bytes();
        self.b.create_sized_stack_slot(ir::StackSlotData::new(ir::StackSlotKind::ExplicitSlot, size, 4))
    }

    /// The offset of a row in a stack slot.
    fn row(&self, row: usize) -> i32 {
        row as i32 * self.word_type().bytes() as i32
    }
}
