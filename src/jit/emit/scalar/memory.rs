//! Slots, locals, tables and outputs.

use cranelift_codegen::ir::condcodes::IntCC;
use hashbrown::HashMap;

use super::super::ops::Offsets;
use super::*;
use crate::ir::{LocalId, TableId};
use crate::runtime::SlotId;

#[derive(Default)]
pub(super) struct Memory {
    locals: Option<StackSlot>,
    /// In the current block, by an index and a table's length.
    offsets: HashMap<(Operand, usize), Offsets>,
}

impl Emitter<'_> {
    fn address(&mut self, slot: SlotId) -> (Value, i32) {
        let base = self.ops.b.use_var(self.slots);
        let Some(stride) = self.stride else { return (base, offset(slot.index())) };
        let distance = self.ops.b.ins().imul_imm_u(stride, i64::from(slot.0));
        (self.ops.b.ins().iadd(base, distance), 0)
    }

    pub(super) fn load(&mut self, slot: SlotId) -> Value {
        let (base, offset) = self.address(slot);
        self.ops.b.ins().load(types::F32, PRESENT, base, offset)
    }

    pub(super) fn store(&mut self, slot: SlotId, operand: Operand) {
        let (word, (base, offset)) = (self.word(operand), self.address(slot));
        self.ops.b.ins().store(PRESENT, word, base, offset);
    }

    pub(super) fn spend(&mut self, steps: u32) -> Value {
        let (base, offset) = self.address(SlotId::BUDGET);
        let (before, steps) =
            (self.ops.b.ins().load(types::I32, PRESENT, base, offset), self.ops.bits_constant(steps));
        let after = self.ops.b.ins().isub(before, steps);
        self.ops.b.ins().store(PRESENT, after, base, offset);
        self.ops.b.ins().icmp_imm_s(IntCC::SignedLessThan, after, 0)
    }

    fn locals(&mut self) -> StackSlot {
        *self
            .memory
            .locals
            .get_or_insert_with(|| self.ops.stack_slot(self.function.locals as usize * WORD_BYTES))
    }

    pub(super) fn load_local(&mut self, local: LocalId) -> Value {
        let locals = self.locals();
        self.ops.b.ins().stack_load(POINTER, types::F32, locals, offset(local.index()))
    }

    pub(super) fn store_local(&mut self, local: LocalId, operand: Operand) {
        let (word, locals) = (self.word(operand), self.locals());
        self.ops.b.ins().stack_store(POINTER, word, locals, offset(local.index()));
    }

    pub(super) fn lookup(&mut self, table: TableId, index: Operand) -> Value {
        let (table, input) = (&self.function.tables[table.index()], self.input(index));
        let offsets = self
            .memory
            .offsets
            .entry((index, table.len()))
            .or_insert_with(|| self.ops.offsets(input, table.len()));
        self.ops.gather(table, offsets)
    }

    /// Forgets what holds only in the block that is ending.
    pub(super) fn leave_block(&mut self) {
        self.flush_guards();
        self.memory.offsets.clear();
    }

    pub(super) fn output(&mut self, index: u32, operand: Operand) {
        let word = self.word(operand);
        match self.result {
            Some(result) => self.ops.b.def_var(result, word),
            None => _ = self.ops.b.ins().store(PRESENT, word, self.out, offset(index as usize)),
        }
    }
}
