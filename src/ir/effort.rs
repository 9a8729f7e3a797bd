//! An estimate of the time that making machine code for a function takes.
//!
//! Most of that time is proportional to the instructions. But register allocation also pays for each
//! value that lives across each call or branch, which grows with the square of a script's length,
//! and loops within loops cost the cube of their depth.

use super::{Function, Op};
use crate::math::Library;

/// This many values that live across one call or branch cost as much as an instruction.
const CROSSINGS_PER_INSTRUCTION: usize = 16;

/// Within this many loops, an instruction costs double.
const DOUBLING_DEPTH: usize = 64;

/// What an operation that is inlined as a long sequence costs, in instructions.
const INLINED: usize = 6;

impl Function {
    /// In the unit of [`Limits::compile_effort`](crate::Limits::compile_effort).
    pub fn effort(&self) -> usize {
        let (mut used, mut live) = (vec![false; self.insts.len()], 0);
        let (mut instructions, mut crossings) = (0, 0usize);
        let mut loops = Vec::new();
        for (at, inst) in self.insts.iter().enumerate().rev() {
            loops.extend(inst.op.edge().map(|edge| edge.0.index()).filter(|&header| header < at));
            loops.pop_if(|header| *header == at);
            instructions += loops.len().pow(2) / DOUBLING_DEPTH.pow(2);
            live -= usize::from(used[at]);
            let inlined =
                matches!(inst.op, Op::Sin | Op::Cos | Op::Mod | Op::Exp | Op::Library(Library::PowerOf));
            instructions += if inlined { INLINED } else { 1 };
            if inlined
                || matches!(inst.op, Op::Label | Op::Call(_) | Op::Library(_) | Op::LoadNumber(_) | Op::Bail)
            {
                crossings = crossings.saturating_add(live);
            }
            if let Op::Call(site) = inst.op {
                instructions += self.sites[site.index()].args.len();
            }
            for value in self.operands(inst) {
                live += usize::from(!std::mem::replace(&mut used[value.index()], true));
            }
        }
        instructions + crossings / CROSSINGS_PER_INSTRUCTION
    }
}
