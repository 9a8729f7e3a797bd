//! Writes a group's outputs to its rows. Those of lanes that are not active go to a spare row.

use super::*;

/// A group's lane, and the address of its words in [`Column::ACTIVE`].
type GroupAt = (Value, (Value, i32));

impl Emitter<'_> {
    /// Writes up to four columns, from output `first` on. `rows` keeps the rows for the next time.
    pub(super) fn output(
        &mut self,
        group: GroupAt,
        rows: &mut Option<[Value; GROUP]>,
        first: u32,
        columns: &[Value],
    ) {
        if self.plan.function.width == 1 {
            return self.lone_output(group, columns[0]);
        }
        let rows = *rows.get_or_insert_with(|| self.rows(group));
        let offset = offset(first as usize);
        let [a, b, c, d] = *columns else {
            let offsets = (offset..).step_by(WORD_BYTES);
            return columns
                .iter()
                .zip(offsets)
                .for_each(|(&words, offset)| self.scatter(words, rows, offset));
        };
        let ([ac_low, ac_high], [bd_low, bd_high]) = (self.ops.interleave(a, c), self.ops.interleave(b, d));
        let transposed = [self.ops.interleave(ac_low, bd_low), self.ops.interleave(ac_high, bd_high)];
        for (words, row) in transposed.into_iter().flatten().zip(rows) {
            self.ops.b.ins().store(PRESENT, words, row, offset);
        }
    }

    /// Rows of one word make a column, so a group that is all active takes one store.
    fn lone_output(&mut self, group @ (lane, (active, offset)): GroupAt, words: Value) {
        let [some, done] = [(); 2].map(|()| self.ops.b.create_block());
        let active = self.ops.b.ins().load(types::I32X4, PRESENT, active, offset);
        let active = self.ops.b.ins().vhigh_bits(types::I32, active);
        let lacks_some = self.ops.b.ins().icmp_imm_u(IntCC::NotEqual, active, (1 << GROUP) - 1);
        self.ops.leave_if(lacks_some, some);
        let out = self.field(field!(out));
        let address = self.ops.b.ins().iadd(out, lane);
        self.ops.b.ins().store(PRESENT, words, address, 0);
        self.ops.b.ins().jump(done, &[]);

        self.ops.enter(some);
        let rows = self.rows(group);
        self.scatter(words, rows, 0);
        self.ops.b.ins().jump(done, &[]);
        self.ops.enter(done);
    }

    fn rows(&mut self, (lane, (active, offset)): GroupAt) -> [Value; GROUP] {
        let [out, length, spare] = [field!(out), field!(row), field!(spare)].map(|offset| self.field(offset));
        let b = &mut self.ops.b;
        let (distance, step) = (b.ins().imul(lane, length), b.ins().imul_imm_u(length, WORD_BYTES as i64));
        let mut row = b.ins().iadd(out, distance);
        std::array::from_fn(|lane| {
            row = if lane == 0 { row } else { b.ins().iadd(row, step) };
            let is_active = b.ins().load(types::I32, PRESENT, active, offset + (lane * WORD_BYTES) as i32);
            b.ins().select(is_active, row, spare)
        })
    }

    fn scatter(&mut self, words: Value, rows: [Value; GROUP], offset: i32) {
        for (lane, row) in (0..).zip(rows) {
            let word = self.ops.b.ins().extractlane(words, lane);
            self.ops.b.ins().store(PRESENT, word, row, offset);
        }
    }
}
