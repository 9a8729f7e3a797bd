//! Calls out of machine code. Arguments and results pass through a buffer in the kernel's frame.

use cranelift_codegen::ir::SigRef;
use cranelift_codegen::isa::CallConv;

use super::*;
use crate::ir::SiteId;
use crate::jit::kernel::{FIRST_ARGUMENT_ROW, FIRST_LIBRARY_SITE, MASK_ROW, RESULT_ROW};
use crate::math::Library;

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

/// What the helper is to run.
struct Request<'a> {
    site: u32,
    args: &'a [Argument],
    calls_host: bool,
    /// It is seldom made, so the code around it should not pay for it.
    cold: bool,
}

/// An operand is turned into a word only on the path that makes the call.
#[derive(Clone, Copy)]
enum Argument {
    Operand(Operand),
    Word(Value),
}

impl Emitter<'_> {
    /// Sets up the buffer, in a kernel that may use the helper.
    pub(super) fn prepare_calls(&mut self) {
        let uses_helper = |op| match op {
            Op::Call(_) => true,
            Op::Library(_) => self.is_vector(),
            Op::Sin | Op::Cos | Op::Mod => !self.is_speculative(),
            _ => false,
        };
        if self.function.insts.iter().any(|inst| uses_helper(inst.op)) {
            let most_args = self.function.sites.iter().map(|site| site.args.len()).fold(2, usize::max);
            let buffer = self.stack_slot(FIRST_ARGUMENT_ROW + most_args);
            let address = self.b.ins().stack_addr(POINTER, buffer, 0);
            self.b.ins().store(PRESENT, address, self.context, field!(buffer));
            self.calls.buffer = Some(buffer);
        }
    }

    pub(super) fn call(&mut self, id: SiteId, condition: Operand, otherwise: Operand) -> Value {
        let site = &self.function.sites[id.index()];
        let args: Vec<_> = site.args.iter().copied().map(Argument::Operand).collect();
        let request = Request {
            site: id.0,
            args: &args,
            calls_host: site.routine.calls_host(),
            cold: condition != Operand::ONE && !site.routine.is_usual(),
        };
        let otherwise = self.word(otherwise);
        if condition == Operand::ONE {
            return self.call_helper(&request, self.mask, otherwise);
        }
        let condition = self.condition(condition);
        self.call_if(condition, &request, otherwise)
    }

    pub(super) fn library(&mut self, function: Library, args: [Value; 2]) -> Value {
        if self.is_vector() {
            let request = Request {
                site: FIRST_LIBRARY_SITE + function as u32,
                args: &args.map(Argument::Word),
                calls_host: false,
                cold: false,
            };
            return self.call_helper(&request, self.mask, args[0]);
        }
        let convention = self.b.func.signature.call_conv;
        let signature = *self.calls.signatures[2].get_or_insert_with(|| {
            let word = AbiParam::new(types::F32);
            self.b.import_signature(Signature {
                params: vec![word; 2],
                returns: vec![word],
                call_conv: convention,
            })
        });
        let address = self.b.ins().iconst(POINTER, function.function() as usize as i64);
        let call = self.b.ins().call_indirect(signature, address, &args);
        self.b.inst_results(call)[0]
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
            calls_host: false,
            cold: true,
        };
        self.call_if(condition, &request, otherwise)
    }

    fn call_if(&mut self, condition: Value, request: &Request<'_>, otherwise: Value) -> Value {
        let lanes = self.masked(condition);
        let any = self.any(lanes);
        let (rare, next) = (self.b.create_block(), self.b.create_block());
        let result = self.b.append_block_param(next, self.word_type());
        if request.cold {
            self.b.set_cold_block(rare);
        }
        self.b.ins().brif(any, rare, &[], next, &[otherwise.into()]);
        self.enter(rare);
        let answer = self.call_helper(request, Some(lanes), otherwise);
        self.b.ins().jump(next, &[answer.into()]);
        self.enter(next);
        result
    }

    /// Runs a request in `lanes`, or in all. The others keep `otherwise`.
    fn call_helper(&mut self, request: &Request<'_>, lanes: Option<Value>, otherwise: Value) -> Value {
        let cold = request.cold;
        let buffer = self.calls.buffer.expect("`prepare_calls` knows every use of the helper");
        let put = |this: &mut Self, row, word| {
            let offset = this.row(row);
            this.b.ins().stack_store(POINTER, word, buffer, offset);
        };
        put(self, RESULT_ROW, otherwise);
        if self.is_vector() {
            let lanes = lanes.unwrap_or_else(|| self.truth_constant(true));
            put(self, MASK_ROW, lanes);
        }
        for (row, &arg) in (FIRST_ARGUMENT_ROW..).zip(request.args) {
            let word = match arg {
                Argument::Operand(operand) => self.word(operand),
                Argument::Word(word) => word,
            };
            put(self, row, word);
        }

        let (convention, pointer) = match cold {
            true => (CallConv::PreserveAll, field!(trampoline)),
            false => (self.b.func.signature.call_conv, field!(helper)),
        };
        let signature = *self.calls.signatures[usize::from(cold)]
            .get_or_insert_with(|| self.b.import_signature(helper_signature(convention)));
        let callee = self.b.ins().load(POINTER, PRESENT, self.context, pointer);
        let site = self.b.ins().iconst(types::I32, i64::from(request.site));
        self.b.ins().call_indirect(signature, callee, &[self.context, site]);

        if request.calls_host {
            let stopped = self.b.ins().load(POINTER, PRESENT, self.context, field!(stopped));
            self.stop_if(stopped);
            if let Some(block) = self.b.current_block().filter(|_| cold) {
                self.b.set_cold_block(block);
            }
            let slots = self.b.ins().load(POINTER, PRESENT, self.context, field!(slots));
            self.b.def_var(self.slots, slots);
        }
        let (ty, offset) = (self.word_type(), self.row(RESULT_ROW));
        self.b.ins().stack_load(POINTER, ty, buffer, offset)
    }
}
