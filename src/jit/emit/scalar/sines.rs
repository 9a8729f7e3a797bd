//! Sines and cosines, several at a time.
//!
//! One sine is a chain of some twenty dependent steps, and a processor looks ahead over little more
//! than one. So nearby sines are emitted stage by stage, which puts independent work side by side.

use smallvec::SmallVec;

use super::*;

/// More sines at once than this run out of registers.
pub(super) const TOGETHER: usize = 6;

impl Emitter<'_> {
    /// Emits sines and cosines that do not depend on each other.
    pub(super) fn sines(&mut self, group: &[usize]) {
        let insts = &self.function.insts;
        // Cranelift would load a plain constant anew for every use.
        let inverse =
            self.ops.b.ins().iconst(POINTER, !(math::SINE_CONSTANTS.as_ptr().expose_provenance() as i64));
        self.ops.sine_constants = Some(self.ops.b.ins().bnot(inverse));
        let mut reduced = SmallVec::<_, TOGETHER>::new();
        for &at in group {
            let radians = self.word(insts[at].args[0]);
            reduced.push((radians, math::reduce_angle(&mut self.ops, radians, insts[at].op == Op::Cos)));
        }
        let is_guarded = self.guard_angles(reduced.iter().map(|angles| angles.0));
        for (&at, (radians, quarters)) in group.iter().zip(reduced) {
            self.values[at] = math::sine_of_quarters(&mut self.ops, quarters);
            if !is_guarded {
                let is_rare = math::angle_is_large(&mut self.ops, radians);
                let function = if insts[at].op == Op::Cos { Library::Cos } else { Library::Sin };
                self.values[at] = self.unless(is_rare, self.values[at], function, [radians; 2]);
            }
        }
        self.ops.sine_constants = None;
    }
}
