//! Code for one entity. It keeps values in registers and branches as the function does.

mod branches;
mod calls;
mod guards;
mod memory;
mod sines;

use cranelift_frontend::Variable;

pub(in crate::jit) use calls::trampoline;

use super::ops::Input;
use super::*;
use crate::ir::{Function, Operand, Verified};
use crate::math::{self, Library};

macro_rules! field {
    ($name:ident) => {
        std::mem::offset_of!(crate::jit::scalar::Context<'static, 'static>, $name) as i32
    };
}
use field;

pub(in crate::jit) fn kernel(
    isa: &dyn TargetIsa,
    out: &mut ir::Function,
    frontend: &mut FunctionBuilderContext,
    function: &Verified<'_, Function>,
) {
    let (mut ops, [first_slot, out, context]) =
        Ops::open(isa, out, frontend, Shape::Scalar, Some(types::F32));
    let slots = ops.b.declare_var(POINTER);
    ops.b.def_var(slots, first_slot);
    let mut emitter = Emitter {
        function,
        slots,
        stride: (!function.is_speculative)
            .then(|| ops.b.ins().load(POINTER, PRESENT, context, field!(stride))),
        out,
        context,
        values: vec![first_slot; function.insts.len()],
        result: (function.width == 1).then(|| ops.b.declare_var(types::F32)),
        guards: guards::Guards::new(function),
        calls: calls::Calls::default(),
        memory: memory::Memory::default(),
        ops,
    };
    emitter.prepare_calls();
    emitter.body();
    emitter.finish_guards();
    emitter.ops.close(isa);
}

struct Emitter<'a> {
    ops: Ops<'a>,
    function: &'a Function,
    slots: Variable,
    /// The bytes from one slot to the next, unless the code is for states alone.
    stride: Option<Value>,
    out: Value,
    context: Value,
    /// By the IR's value ids.
    values: Vec<Value>,
    /// The output, if there is just one.
    result: Option<Variable>,
    guards: guards::Guards,
    calls: calls::Calls,
    memory: memory::Memory,
}

impl Emitter<'_> {
    fn input(&self, operand: Operand) -> Input {
        operand.as_constant().map_or(Input::Value(self.values[operand.value.index()]), Input::Constant)
    }

    /// An operand as a word. A condition becomes 1 or 0.
    fn word(&mut self, operand: Operand) -> Value {
        match (self.input(operand), self.function.type_of(operand)) {
            (Input::Value(condition), Type::Bool) => self.ops.number_of(condition),
            (input, _) => self.ops.word(input),
        }
    }

    fn condition(&mut self, operand: Operand) -> Value {
        self.ops.condition(self.input(operand))
    }

    fn finish_with(&mut self, word: Word) {
        let result = self.ops.word_constant(word);
        self.ops.b.ins().return_(&[result]);
    }

    /// Emits an instruction that is no label, jump or sine.
    fn instruction(&mut self, at: usize) {
        let inst = &self.function.insts[at];
        let ([first, second, _], inputs) = (inst.args, inst.args.map(|arg| self.input(arg)));
        self.values[at] = match inst.op {
            Op::Load(slot) => self.load(slot),
            Op::LoadNumber(slot) => {
                let word = self.load(slot);
                self.guard_number(at, word);
                word
            }
            Op::LoadLocal(local) => self.load_local(local),
            Op::Lookup(table) => self.lookup(table, first),
            Op::Spend(steps) => self.spend(steps),
            Op::Call(site) => self.call(site, first, second),
            Op::Store(slot) => return self.store(slot, first),
            Op::StoreLocal(local) => return self.store_local(local, first),
            Op::Output(index) => return self.output(index, first),
            Op::Bail => {
                let condition = self.condition(first);
                return self.bail_if(condition);
            }
            Op::Library(function) => {
                self.ops.inline_power(function, inputs[0], inputs[1]).unwrap_or_else(|| {
                    let args = [self.word(first), self.word(second)];
                    self.library(function, args)
                })
            }
            Op::Mod => {
                let (usual, a, b) = (self.ops.pure(Op::Mod, inputs), self.word(first), self.word(second));
                let is_rare = math::quotient_is_large(&mut self.ops, a, b, inputs[1].known());
                self.unless(is_rare, usual, Library::Mod, [a, b])
            }
            op => self.ops.pure(op, inputs),
        };
    }
}
