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
    /// In the unit of [`Limits::compile_effort`](crate::Limits::compile_effort). In `masked` code,
    /// each block that an earlier one leads to also keeps a mask alive.
    pub fn effort(&self, masked: bool) -> usize {
        let mut first_edge = vec![None; if masked { self.insts.len() } else { 0 }];
        for (at, inst) in self.insts.iter().enumerate().filter(|_| masked) {
            if let Some((target, _)) = inst.op.edge().filter(|edge| edge.0.index() > at) {
                first_edge[target.index()].get_or_insert(at);
            }
        }
        let first_edge_to = |label: usize| first_edge.get(label).copied().flatten();
        let (mut used, mut live) = (vec![false; self.insts.len()], 0);
        let (mut instructions, mut crossings) = (0, 0usize);
        let mut loops = Vec::new();
        for (at, inst) in self.insts.iter().enumerate().rev() {
            loops.extend(inst.op.edge().map(|edge| edge.0.index()).filter(|&header| header < at));
            loops.pop_if(|header| *header == at);
            instructions += loops.len().pow(2) / DOUBLING_DEPTH.pow(2);
            live -= usize::from(used[at]);
            live += usize::from(first_edge_to(at).is_some());
            live -= usize::from(inst.op.edge().is_some_and(|edge| first_edge_to(edge.0.index()) == Some(at)));
            let inlined =
                matches!(inst.op, Op::Sin | Op::Cos | Op::Mod | Op::Exp | Op::Library(Library::PowerOf));
            instructions += if inlined { INLINED } else { 1 };
            if inlined
                || matches!(inst.op, Op::Label | Op::Call(_) | Op::Library(_) | Op::LoadNumber(_) | Op::Bail)
            {
                crossings = crossings.saturating_add(live);
            }
            let passed = if let Op::Call(site) = inst.op { &self.sites[site.index()].args[..] } else { &[] };
            for arg in inst.args.iter().chain(passed).filter(|arg| arg.as_constant().is_none()) {
                live += usize::from(!std::mem::replace(&mut used[arg.value.index()], true));
            }
        }
        instructions + crossings / CROSSINGS_PER_INSTRUCTION
    }
}
