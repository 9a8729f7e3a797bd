//! Sines and cosines, several at a time.
//!
//! One sine is a chain of some twenty dependent steps, and a processor looks ahead over little more
//! than one. So nearby sines are emitted stage by stage, which puts independent work side by side.

use smallvec::SmallVec;

use super::*;
use crate::math::{self, Arithmetic, Lanes};

/// More sines at once than this run out of registers.
const TOGETHER: usize = 6;

/// How many instructions ahead to look for them.
const LOOKAHEAD: usize = 128;

impl Emitter<'_> {
    /// Emits the sine or cosine at `first`, with those after it that can be brought forward.
    pub(super) fn waves(&mut self, first: usize) {
        let insts = &self.function.insts;
        let mut group: SmallVec<[usize; TOGETHER]> = SmallVec::from_slice(&[first]);
        // For each instruction from `first` on: whether it can be computed before any of the group.
        let mut early: SmallVec<[bool; LOOKAHEAD]> = SmallVec::from_slice(&[false]);
        for (at, inst) in insts.iter().enumerate().skip(first + 1).take(LOOKAHEAD - 1) {
            let acts = inst.ty == Type::Void && !matches!(inst.op, Op::Output(_) | Op::Bail);
            if acts || matches!(inst.op, Op::Call(_) | Op::Spend(_)) || group.len() == TOGETHER {
                break;
            }
            let ready = inst
                .args
                .iter()
                .all(|arg| arg.value.index().checked_sub(first).is_none_or(|place| early[place]));
            let is_wave = matches!(inst.op, Op::Sin | Op::Cos) && !self.emitted[at];
            early.push(ready && !is_wave);
            if ready && is_wave {
                group.push(at);
            }
        }

        group.iter().for_each(|&at| self.bring_forward(insts[at].args[0], first));
        let table = math::SINE_CONSTANTS.as_ptr().expose_provenance() as i64;
        self.sine_constants = (!self.is_vector()).then(|| {
            // Cranelift would load a plain constant anew for every use.
            let inverse = self.b.ins().iconst(POINTER, !table);
            self.b.ins().bnot(inverse)
        });
        let (mut reduced, mut largest) = (SmallVec::<[_; TOGETHER]>::new(), None);
        for &at in &group {
            let radians = self.word(insts[at].args[0]);
            reduced.push(math::reduce_angle(self, radians, insts[at].op == Op::Cos));
            // One check for bailing out does for all. It passes over a NaN, which needs none.
            if self.is_speculative() {
                let (size, earlier) = (
                    self.flip_bits(radians, true),
                    largest.or_else(|| (group.len() > 1).then(|| self.word(Operand::ZERO))),
                );
                largest = Some(earlier.map_or(size, |earlier| self.binary(Op::Max, size, earlier, None)));
            }
        }
        if let Some(largest) = largest {
            let limit = self.constant(math::LARGEST_INLINE_ANGLE);
            let too_large = self.at_least(largest, limit);
            self.bail_if(too_large);
        }
        for (at, quarters) in group.into_iter().zip(reduced) {
            let mut sine = math::sine_of_quarters(self, quarters);
            if !self.is_speculative() {
                let radians = self.word(insts[at].args[0]);
                sine = math::unless_angle_is_large(self, sine, radians, insts[at].op == Op::Cos);
            }
            (self.values[at], self.emitted[at]) = (sine, true);
        }
        self.sine_constants = None;
    }

    /// Emits what `operand` needs of the instructions after `position`.
    fn bring_forward(&mut self, operand: Operand, position: usize) {
        let at = operand.value.index();
        if at > position && !self.emitted[at] {
            self.function.insts[at].args.into_iter().for_each(|arg| self.bring_forward(arg, position));
            self.instruction(at);
        }
    }
}
