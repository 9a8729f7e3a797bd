//! Translates to Cranelift's IR: a function into `scalar` code, and a plan into `vector` code. Both
//! take their arithmetic from [`Ops`], where a word is an `f32` or four of them, and a condition is an
//! `i8` or a mask.

mod lanes;
mod ops;
pub(super) mod scalar;
pub(super) mod vector;

use cranelift_codegen::ir::{self, AbiParam, InstBuilder, MemFlagsData, Signature, StackSlot, Value, types};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};

use crate::backend::Shape;
use crate::ir::{Op, Type};
use crate::runtime::{GROUP, Word};

/// Both targets have 64-bit pointers.
const POINTER: ir::Type = types::I64;
const WORD_BYTES: usize = size_of::<Word>();

/// The offset of a word in an array of them.
fn offset(index: usize) -> i32 {
    i32::try_from(index * WORD_BYTES).expect("functions are smaller than this")
}

/// For memory that is known to be there, but may not be aligned for a vector.
const PRESENT: MemFlagsData = MemFlagsData::new().with_notrap();

/// An open function of Cranelift's, and the arithmetic of one shape in it.
struct Ops<'a> {
    b: FunctionBuilder<'a>,
    shape: Shape,
    /// The processor can select by a mask in one instruction.
    blends: bool,
    /// While scalar sines are emitted, the address of their constants.
    sine_constants: Option<Value>,
    /// While a phase is emitted, the address of its plan's constants. An operation can load its operand
    /// from there itself, which it cannot from Cranelift's own pool.
    constants: Option<Value>,
    constant_offsets: hashbrown::HashMap<Word, i32>,
}

impl<'a> Ops<'a> {
    /// Opens a function that takes `N` pointers, and gives those too.
    fn open<const N: usize>(
        isa: &dyn TargetIsa,
        out: &'a mut ir::Function,
        frontend: &'a mut FunctionBuilderContext,
        shape: Shape,
        result: Option<ir::Type>,
    ) -> (Self, [Value; N]) {
        out.signature = Signature::new(isa.default_call_conv());
        out.signature.params.extend([AbiParam::new(POINTER); N]);
        out.signature.returns.extend(result.map(AbiParam::new));
        let mut b = FunctionBuilder::new(out, frontend);
        let entry = b.create_block();
        b.append_block_params_for_function_params(entry);
        let parameters = std::array::from_fn(|position| b.block_params(entry)[position]);
        let (blends, (sine_constants, constants, constant_offsets)) =
            (isa.has_blendv_lowering(types::I32X4), Default::default());
        let mut ops = Ops { b, shape, blends, sine_constants, constants, constant_offsets };
        ops.enter(entry);
        (ops, parameters)
    }

    fn close(mut self, isa: &dyn TargetIsa) {
        self.b.seal_all_blocks();
        self.b.finalize(isa.frontend_config());
    }

    fn is_vector(&self) -> bool {
        self.shape == Shape::Vector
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
        if dfg.value_type(value) == ty {
            return value;
        }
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
        if let Some(table) = self.constants
            && let Some(&offset) = self.constant_offsets.get(&word)
        {
            return self.b.ins().load(types::F32X4, PRESENT, table, offset);
        }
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
            true => self.bits_constant(Word::mask(holds).0),
            false => self.b.ins().iconst(types::I8, i64::from(holds)),
        }
    }

    /// Starts a block that has all its edges.
    fn enter(&mut self, block: ir::Block) {
        self.b.switch_to_block(block);
        self.b.seal_block(block);
    }

    /// Goes to `target`, which is seldom, if `nonzero` is. Otherwise carries on.
    fn leave_if(&mut self, nonzero: Value, target: ir::Block) {
        let next = self.b.create_block();
        self.b.set_cold_block(target);
        self.b.ins().brif(nonzero, target, &[], next, &[]);
        self.enter(next);
    }

    fn stack_slot(&mut self, bytes: usize) -> StackSlot {
        let size = u32::try_from(bytes).expect("functions are smaller than this");
        self.b.create_sized_stack_slot(ir::StackSlotData::new(ir::StackSlotKind::ExplicitSlot, size, 3))
    }
}
