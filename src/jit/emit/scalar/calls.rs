//! Calls out of machine code. Arguments and results pass through a buffer in the kernel's frame.

use cranelift_codegen::ir::SigRef;
use cranelift_codegen::isa::CallConv;

use super::*;
use crate::ir::SiteId;
use crate::jit::scalar::{FIRST_ARGUMENT, FIRST_LIBRARY_SITE, RESULT};

#[derive(Default)]
pub(super) struct Calls {
    buffer: Option<StackSlot>,
    /// Of the helper, the trampoline and a library function.
    signatures: [Option<SigRef>; 3],
}

fn helper_signature(convention: CallConv) -> Signature {
    Signature {
        params: vec![AbiParam::new(POINTER), AbiParam::new(types::I32)],
        ..Signature::new(convention)
    }
}

/// Emits the function that calls the helper and preserves every register.
pub(in crate::jit) fn trampoline(
    isa: &dyn TargetIsa,
    out: &mut ir::Function,
    frontend: &mut FunctionBuilderContext,
) {
    out.signature = helper_signature(CallConv::PreserveAll);
    let mut b = FunctionBuilder::new(out, frontend);
    let entry = b.create_block();
    b.append_block_params_for_function_params(entry);
    b.switch_to_block(entry);
    let args = b.block_params(entry).to_vec();
    let helper = b.ins().load(POINTER, PRESENT, args[0], field!(helper));
    let signature = b.import_signature(helper_signature(isa.default_call_conv()));
    b.ins().call_indirect(signature, helper, &args);
    b.ins().return_(&[]);
    b.seal_all_blocks();
    b.finalize(isa.frontend_config());
}

/// An operand is turned into a word only on the path that makes the call.
#[derive(Clone, Copy)]
enum Argument {
    Operand(Operand),
    Word(Value),
}

/// What the helper is to run.
struct Request<'a> {
    site: u32,
    args: &'a [Argument],
    /// It is seldom made, so the code around it should not pay for it.
    cold: bool,
}

impl Emitter<'_> {
    /// Sets up the buffer, in a kernel that may use the helper.
    pub(super) fn prepare_calls(&mut self) {
        let uses_helper =
            |inst: &crate::ir::Inst| matches!(inst.op, Op::Call(_) | Op::Sin | Op::Cos | Op::Mod);
        if !self.function.is_speculative && self.function.insts.iter().any(uses_helper) {
            let most_args = self.function.sites.iter().map(|site| site.args.len()).fold(2, usize::max);
            let buffer = self.ops.stack_slot((FIRST_ARGUMENT + most_args) * WORD_BYTES);
            let address = self.ops.b.ins().stack_addr(POINTER, buffer, 0);
            self.ops.b.ins().store(PRESENT, address, self.context, field!(buffer));
            self.calls.buffer = Some(buffer);
        }
    }

    pub(super) fn call(&mut self, id: SiteId, condition: Operand, otherwise: Operand) -> Value {
        let site = &self.function.sites[id.index()];
        let args: Vec<_> = site.args.iter().copied().map(Argument::Operand).collect();
        let request = Request {
            site: id.0,
            args: &args,
            cold: condition != Operand::ONE && site.routine.describe().is_rare,
        };
        if condition == Operand::ONE {
            return self.call_helper(&request);
        }
        let (condition, otherwise) = (self.condition(condition), self.word(otherwise));
        self.call_if(condition, &request, otherwise)
    }

    pub(super) fn library(&mut self, function: Library, args: [Value; 2]) -> Value {
        let b = &mut self.ops.b;
        let signature = *self.calls.signatures[2].get_or_insert_with(|| {
            let (word, call_conv) = (AbiParam::new(types::F32), b.func.signature.call_conv);
            b.import_signature(Signature { params: vec![word; 2], returns: vec![word], call_conv })
        });
        let address = b.ins().iconst(POINTER, function.function() as usize as i64);
        let call = b.ins().call_indirect(signature, address, &args);
        b.inst_results(call)[0]
    }

    pub(super) fn library_if(
        &mut self,
        condition: Value,
        function: Library,
        args: [Value; 2],
        otherwise: Value,
    ) -> Value {
        let request = Request {
            site: FIRST_LIBRARY_SITE + function as u32,
            args: &args.map(Argument::Word),
            cold: true,
        };
        self.call_if(condition, &request, otherwise)
    }

    fn call_if(&mut self, condition: Value, request: &Request<'_>, otherwise: Value) -> Value {
        let b = &mut self.ops.b;
        let (rare, next) = (b.create_block(), b.create_block());
        let result = b.append_block_param(next, types::F32);
        if request.cold {
            b.set_cold_block(rare);
        }
        b.ins().brif(condition, rare, &[], next, &[otherwise.into()]);
        self.ops.enter(rare);
        let answer = self.call_helper(request);
        self.ops.b.ins().jump(next, &[answer.into()]);
        self.ops.enter(next);
        result
    }

    fn call_helper(&mut self, request: &Request<'_>) -> Value {
        let buffer = self.calls.buffer.expect("`prepare_calls` knows every use of the helper");
        for (position, &arg) in (FIRST_ARGUMENT..).zip(request.args) {
            let word = match arg {
                Argument::Operand(operand) => self.word(operand),
                Argument::Word(word) => word,
            };
            self.ops.b.ins().stack_store(POINTER, word, buffer, offset(position));
        }

        let b = &mut self.ops.b;
        let (convention, pointer) = match request.cold {
            true => (CallConv::PreserveAll, field!(trampoline)),
            false => (b.func.signature.call_conv, field!(helper)),
        };
        let signature = *self.calls.signatures[usize::from(request.cold)]
            .get_or_insert_with(|| b.import_signature(helper_signature(convention)));
        let callee = b.ins().load(POINTER, PRESENT, self.context, pointer);
        let site = b.ins().iconst(types::I32, i64::from(request.site));
        b.ins().call_indirect(signature, callee, &[self.context, site]);

        // Whatever the helper did, it may have moved the slots.
        let slots = b.ins().load(POINTER, PRESENT, self.context, field!(slots));
        b.def_var(self.slots, slots);
        b.ins().stack_load(POINTER, types::F32, buffer, offset(RESULT))
    }
}
