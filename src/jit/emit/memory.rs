//! Slots, locals, tables and outputs.

use cranelift_codegen::ir::condcodes::IntCC;
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::*;
use crate::ir::{LocalId, TableId};
use crate::runtime::{SlotId, TILE};

#[derive(Default)]
pub(super) struct Memory {
    /// The stack slot of all locals, and which have been stored to.
    locals: Option<(StackSlot, Vec<bool>)>,
    /// In the current block: for an index and a table length, each lane's offset in bytes.
    offsets: HashMap<(Operand, usize), SmallVec<[Value; GROUP]>>,
    /// In vector code, consecutive outputs that wait to be stored together, and the first's index.
    waiting: (u32, SmallVec<[Operand; GROUP]>),
}

impl Emitter<'_> {
    fn address(&mut self, slot: SlotId) -> (Value, i32) {
        let stride = if self.shape == Shape::Row { 1 } else { TILE };
        let offset =
            i32::try_from(slot.index() * stride * WORD_BYTES).expect("layouts are smaller than this");
        (self.b.use_var(self.slots), offset)
    }

    pub(super) fn load(&mut self, slot: SlotId) -> Value {
        let (ty, (base, offset)) = (self.word_type(), self.address(slot));
        self.b.ins().load(ty, PRESENT, base, offset)
    }

    pub(super) fn store(&mut self, slot: SlotId, operand: Operand) {
        let mut word = self.word(operand);
        if let Some(mask) = self.mask {
            let old = self.load(slot);
            word = self.select(mask, word, old);
        }
        let (base, offset) = self.address(slot);
        self.b.ins().store(PRESENT, word, base, offset);
    }

    /// Only loops spend, so this is never vector code.
    pub(super) fn spend(&mut self, steps: u32) -> Value {
        let (base, offset) = self.address(SlotId::BUDGET);
        let (before, steps) =
            (self.b.ins().load(types::I32, PRESENT, base, offset), self.bits_constant(steps));
        let after = self.b.ins().isub(before, steps);
        self.b.ins().store(PRESENT, after, base, offset);
        self.b.ins().icmp_imm_s(IntCC::SignedLessThan, after, 0)
    }

    fn locals(&mut self) -> &mut (StackSlot, Vec<bool>) {
        let count = self.function.locals as usize;
        let locals =
            self.memory.locals.take().unwrap_or_else(|| (self.stack_slot(count), vec![false; count]));
        self.memory.locals.insert(locals)
    }

    pub(super) fn load_local(&mut self, local: LocalId) -> Value {
        let (ty, slot, offset) = (self.word_type(), self.locals().0, self.row(local.index()));
        self.b.ins().stack_load(POINTER, ty, slot, offset)
    }

    pub(super) fn store_local(&mut self, local: LocalId, operand: Operand) {
        let mut word = self.word(operand);
        // Before the first store, there are no other lanes to preserve.
        let stored_before = std::mem::replace(&mut self.locals().1[local.index()], true);
        if let Some(mask) = self.mask.filter(|_| stored_before) {
            let old = self.load_local(local);
            word = self.select(mask, word, old);
        }
        let (slot, offset) = (self.locals().0, self.row(local.index()));
        self.b.ins().stack_store(POINTER, word, slot, offset);
    }

    pub(super) fn lookup(&mut self, table: TableId, index: Operand) -> Value {
        let table = &self.function.tables[table.index()];
        let key = (index, table.len());
        let offsets =
            self.memory.offsets.get(&key).cloned().unwrap_or_else(|| self.offsets(index, table.len()));
        self.memory.offsets.insert(key, offsets.clone());

        // The kernel keeps its function, and so the table, alive and in place.
        let base = self.b.ins().iconst(POINTER, table.as_ptr().expose_provenance() as i64);
        let mut gathered = None;
        for (lane, &offset) in offsets.iter().enumerate() {
            let address = self.b.ins().iadd(base, offset);
            let word = self.b.ins().load(types::F32, PRESENT, address, 0);
            gathered = Some(match gathered {
                Some(vector) => self.b.ins().insertlane(vector, word, lane as u8),
                None if offsets.len() > 1 => self.b.ins().scalar_to_vector(types::F32X4, word),
                None => word,
            });
        }
        gathered.expect("there is at least one lane")
    }

    /// The offsets of `index` in a table. Whatever its bits are, they are inside the table.
    fn offsets(&mut self, index: Operand, length: usize) -> SmallVec<[Value; GROUP]> {
        // Adding 2²³ leaves a whole number in the low bits.
        let shifter = Word::number((1 << 23) as f32);
        let (index, addend) = (self.word(index), self.word_constant(shifter));
        let shifted = self.b.ins().fadd(index, addend);
        let (bits, excess) = (self.cast(self.bits_type(), shifted), self.bits_constant(shifter.0));
        let whole = self.b.ins().isub(bits, excess);
        let last = self.bits_constant((length - 1).min(1 << 23) as u32);
        let clamped = self.b.ins().umin(whole, last);
        let bytes = self.b.ins().ishl_imm_u(clamped, i64::from(WORD_BYTES.ilog2()));
        let lanes = if self.is_vector() { GROUP } else { 1 };
        let offset = |lane| {
            let offset = if lanes > 1 { self.b.ins().extractlane(bytes, lane as u8) } else { bytes };
            self.b.ins().uextend(POINTER, offset)
        };
        (0..lanes).map(offset).collect()
    }

    /// Forgets what holds only in the block that is ending.
    pub(super) fn leave_block(&mut self) {
        self.flush_guards();
        self.memory.offsets.clear();
    }

    pub(super) fn output(&mut self, index: u32, operand: Operand) {
        if self.is_vector() {
            assert!(self.mask.is_none(), "every path writes every output");
            if index != self.memory.waiting.0 + self.memory.waiting.1.len() as u32 {
                self.flush_outputs();
                self.memory.waiting.0 = index;
            }
            self.memory.waiting.1.push(operand);
            if self.memory.waiting.1.len() == GROUP {
                self.flush_outputs();
            }
            return;
        }
        let word = self.word(operand);
        match self.result {
            Some(result) => self.b.def_var(result, word),
            None => {
                let offset = self.output_offset(0, index);
                self.b.ins().store(PRESENT, word, self.out, offset);
            }
        }
    }

    fn output_offset(&self, lane: usize, index: u32) -> i32 {
        i32::try_from((lane * self.function.width as usize + index as usize) * WORD_BYTES)
            .expect("functions are narrower than this")
    }

    /// Stores the outputs that wait. Each entity's outputs are adjacent, so four are transposed.
    pub(super) fn flush_outputs(&mut self) {
        let (first, operands) = (self.memory.waiting.0, std::mem::take(&mut self.memory.waiting.1));
        self.memory.waiting.0 += operands.len() as u32;
        let words: SmallVec<[Value; GROUP]> = operands.iter().map(|&operand| self.word(operand)).collect();
        match words[..] {
            [word] if self.function.width == 1 => {
                self.b.ins().store(PRESENT, word, self.out, 0);
            }
            [a, b, c, d] => {
                for (half, pairs) in [[0, 4, 1, 5], [2, 6, 3, 7]].into_iter().enumerate() {
                    let (ab, cd) = (self.shuffle(a, b, pairs), self.shuffle(c, d, pairs));
                    for (lane, halves) in [[0, 1, 4, 5], [2, 3, 6, 7]].into_iter().enumerate() {
                        let (entity, offset) =
                            (self.shuffle(ab, cd, halves), self.output_offset(2 * half + lane, first));
                        self.b.ins().store(PRESENT, entity, self.out, offset);
                    }
                }
            }
            _ => {
                for (index, &word) in (first..).zip(&words) {
                    for lane in 0..GROUP {
                        let (one, offset) =
                            (self.b.ins().extractlane(word, lane as u8), self.output_offset(lane, index));
                        self.b.ins().store(PRESENT, one, self.out, offset);
                    }
                }
            }
        }
    }
}
