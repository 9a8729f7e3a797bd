//! The checks of a speculative kernel. It has no effects, so a check may come late, and several may
//! be made as one.

use cranelift_codegen::ir::condcodes::FloatCC;

use super::*;

pub(super) struct Guards {
    /// The values whose being NaN makes the kernel's result NaN, which its caller checks anyway.
    reach_result: Vec<bool>,
    /// A loaded word that waits for a second, as one comparison checks two.
    unchecked: Option<Value>,
    /// Bails out.
    exit: Option<ir::Block>,
}

impl Guards {
    pub fn new(function: &Function) -> Self {
        let mut reach_result = Vec::new();
        if function.is_speculative && function.width == 1 && !function.boxed_outputs {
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
        Guards { reach_result, unchecked: None, exit: None }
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
        let either = self.ops.b.ins().fcmp(FloatCC::Unordered, a, b);
        self.bail_if(either);
    }

    /// Makes the check that waits. It comes before the end of every block.
    pub(super) fn flush_guards(&mut self) {
        if let Some(word) = self.guards.unchecked.take() {
            self.guard_pair(word, word);
        }
    }

    pub(super) fn bail_if(&mut self, condition: Value) {
        let exit = *self.guards.exit.get_or_insert_with(|| self.ops.b.create_block());
        self.ops.leave_if(condition, exit);
    }

    /// `usual`, except where `is_rare` holds: there, `function` of `args`.
    pub(super) fn unless(
        &mut self,
        is_rare: Value,
        usual: Value,
        function: Library,
        args: [Value; 2],
    ) -> Value {
        if !self.function.is_speculative {
            return self.library_if(is_rare, function, args, usual);
        }
        self.bail_if(is_rare);
        usual
    }

    /// In a speculative kernel, bails out if any angle is large, and gives true. One check does for
    /// all. It passes over a NaN, which needs none.
    pub(super) fn guard_angles(&mut self, angles: impl ExactSizeIterator<Item = Value>) -> bool {
        if !self.function.is_speculative {
            return false;
        }
        let zero = (angles.len() > 1).then(|| self.ops.word_constant(Word::ZERO));
        let largest = angles.fold(zero, |largest, radians| {
            let Some(earlier) = largest else { return Some(radians) };
            let size = self.ops.flip_bits(radians, true);
            Some(self.ops.binary(Op::Max, size, earlier))
        });
        if let Some(largest) = largest {
            let is_large = math::angle_is_large(&mut self.ops, largest);
            self.bail_if(is_large);
        }
        true
    }

    pub(super) fn finish_guards(&mut self) {
        if let Some(exit) = self.guards.exit {
            self.ops.b.switch_to_block(exit);
            self.finish_with(Word::FAULT);
        }
    }
}
