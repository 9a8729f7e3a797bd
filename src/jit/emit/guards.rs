//! The checks of a speculative kernel. It has no effects, so a check may come late, and several may
//! be made as one.

use cranelift_codegen::ir::condcodes::FloatCC;

use super::*;

pub(super) struct Guards {
    /// The values whose being NaN makes the kernel's result NaN, which its caller checks anyway.
    reach_result: Vec<bool>,
    /// A loaded word that waits for a second, as one comparison checks two.
    unchecked: Option<Value>,
    /// In vector code, the lanes that have failed a check so far.
    pub failed: Option<Value>,
}

impl Guards {
    pub fn new(function: &Function, shape: Shape) -> Self {
        let mut reach_result = Vec::new();
        if shape != Shape::Vector
            && function.tier == Tier::Speculative
            && function.width == 1
            && !function.boxed_outputs
        {
            reach_result.resize(function.insts.len(), false);
            for (at, inst) in
                function.insts.iter().enumerate().rev().take_while(|(_, inst)| inst.op != Op::Label)
            {
                use Op::*;
                let passes_nan = matches!(
                    inst.op,
                    Add | Sub | Mul | Div | Neg | Abs | Sqrt | Floor | Ceil | Trunc | Sin | Cos | Mod
                );
                if inst.op == Output(0) || passes_nan && reach_result[at] {
                    inst.args.iter().for_each(|arg| reach_result[arg.value.index()] = true);
                }
            }
        }
        Guards { reach_result, unchecked: None, failed: None }
    }
}

impl Emitter<'_> {
    /// Bails out, sooner or later, if `word`, the value of instruction `at`, is any kind of NaN.
    pub(super) fn guard_number(&mut self, at: usize, word: Value) {
        if self.guards.reach_result.get(at) == Some(&true) {
            return;
        }
        match self.guards.unchecked.take() {
            Some(other) => self.guard_pair(word, other),
            None => self.guards.unchecked = Some(word),
        }
    }

    fn guard_pair(&mut self, a: Value, b: Value) {
        let either = self.b.ins().fcmp(FloatCC::Unordered, a, b);
        self.bail_if(either);
    }

    /// Makes the check that waits. It comes before the end of every block.
    pub(super) fn flush_guards(&mut self) {
        if let Some(word) = self.guards.unchecked.take() {
            self.guard_pair(word, word);
        }
    }

    pub(super) fn bail_if(&mut self, condition: Value) {
        if !self.is_vector() {
            return self.stop_if(condition);
        }
        let lanes = self.masked(condition);
        self.guards.failed =
            Some(self.guards.failed.map_or(lanes, |earlier| self.b.ins().bor(earlier, lanes)));
    }
}
