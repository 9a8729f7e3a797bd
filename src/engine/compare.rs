//! Runs a program on every backend, and compares all that can be seen of each run.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use super::direct::Formula;
use super::kernels::Batching;
use super::{Access, Bindings, Callbacks, Unit};
use crate::backend::{Kernel, Reason, Shape};
use crate::interp::Interpreter;
use crate::runtime::{
    Batch, Call, Destination, Entity, Host, Machine, Name, Report, SlotId, State, Value, Word, World,
};
use crate::syntax::CallbackId;

/// All that one evaluation did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The result of each expression.
    pub values: Vec<Value>,
    /// The state afterwards, without its reports.
    pub state: State,
    /// The state's reports.
    pub reports: Vec<Report>,
    /// Each call of a callback that is not pure, and each write through `->`, in order, as text.
    pub calls: Vec<String>,
    /// The state of its random numbers afterwards.
    random: Word,
}

impl Outcome {
    /// Each aspect, as text in which only NaNs that differ look alike.
    fn aspects(&self) -> [(&'static str, String); 5] {
        [
            ("values", format!("{:?}", self.values)),
            ("variables", format!("{:?}", self.state.variables().collect::<Vec<_>>())),
            ("calls", format!("{:?}", self.calls)),
            ("random draws", format!("state {:#x}", self.random.0)),
            ("reports", format!("{:?}", self.reports)),
        ]
    }
}

/// Two backends disagreed, or one could not be made.
#[derive(Clone, Debug)]
pub struct Mismatch {
    backend: &'static str,
    reason: Option<Reason>,
    /// The reference's, then the other's.
    outcomes: Box<[Outcome; 2]>,
}

impl Mismatch {
    /// What the interpreter did with unoptimised IR.
    pub fn expected(&self) -> &Outcome {
        &self.outcomes[0]
    }

    /// Why the other backend could not be made, if that is the fault.
    pub fn reason(&self) -> Option<&Reason> {
        self.reason.as_ref()
    }

    /// What the other backend did. If it could not be made, this is the reference's outcome.
    pub fn found(&self) -> &Outcome {
        &self.outcomes[1]
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(reason) = &self.reason {
            return write!(f, "{} could not be compared: {reason}", self.backend);
        }
        write!(f, "{} differs from the reference", self.backend)?;
        let aspects = self.expected().aspects().into_iter().zip(self.found().aspects());
        aspects.filter(|(expected, found)| expected != found).try_for_each(
            |((name, expected), (_, found))| write!(f, "; {name}: expected {expected}, found {found}"),
        )
    }
}

impl std::error::Error for Mismatch {}

/// Runs a kernel of some shape, and gives what it did unless it bailed out.
type Observer<'a> = dyn FnMut(&dyn Kernel, Shape) -> Option<Outcome> + 'a;

/// Passes everything on to the real host, and notes what has an effect.
struct Recorder<'a> {
    host: &'a dyn Host,
    bindings: &'a Bindings,
    calls: RefCell<Vec<String>>,
}

impl World for Recorder<'_> {
    fn is_alive(&self, entity: Entity) -> bool {
        self.host.world().is_alive(entity)
    }

    fn get(&self, entity: Entity, name: Name<'_>) -> Option<Value> {
        self.host.world().get(entity, name)
    }

    fn set(&self, entity: Entity, name: Name<'_>, value: Value) {
        self.calls.borrow_mut().push(format!("{}->{name} = {value}", Value::Entity(entity)));
        self.host.world().set(entity, name, value);
    }
}

impl Host for Recorder<'_> {
    fn world(&self) -> &dyn World {
        self
    }

    fn call(&self, callback: CallbackId, call: &mut Call<'_>) -> Value {
        let info = &self.bindings.callbacks[callback.0 as usize];
        if !info.pure {
            let args: Vec<_> =
                (0..call.arg_count()).filter_map(|index| Some(call.value(index)?.to_string())).collect();
            let subject = if call.entity() == Entity::NONE {
                String::new()
            } else {
                format!("{}->", Value::Entity(call.entity()))
            };
            self.calls.borrow_mut().push(format!("{subject}{}({})", info.name, args.join(", ")));
        }
        self.host.call(callback, call)
    }
}

impl Unit {
    #[track_caller]
    pub(super) fn compare<'w, W: World, A: Access<W>, B: Borrow<A::World<'w>>>(
        &self,
        callbacks: &Callbacks<W, A>,
        state: &State,
        mut world: impl FnMut() -> B,
    ) -> Result<Outcome, Mismatch> {
        self.check_layout(state.layout());
        let expected = self.compare_kernels(&mut |kernel, shape| {
            let world = world();
            self.observe(kernel, shape, state, &callbacks.with(world.borrow()))
        })?;
        let formula = Formula::of(self);
        match formula.and_then(|formula| formula.eval(state.clone().table().words())).map(Value::Number) {
            Some(value) if !value.is_identical(&expected.values[0]) => {
                let found = Outcome { values: vec![value], ..expected.clone() };
                Err(Mismatch {
                    backend: "the inline formula",
                    reason: None,
                    outcomes: Box::new([expected, found]),
                })
            }
            _ => Ok(expected),
        }
    }

    fn compare_kernels(&self, observe: &mut Observer<'_>) -> Result<Outcome, Mismatch> {
        let expected =
            observe(&self.analysed().plain(), Shape::Scalar).expect("only speculative functions bail out");
        let aspects = expected.aspects();
        let mut check = |backend, shape, kernel: Result<&dyn Kernel, &Reason>| {
            let (reason, found) = match kernel.map(|kernel| observe(kernel, shape)) {
                Ok(Some(found)) if found.aspects() != aspects => (None, found),
                // No evaluation will use machine code for these two, so there is none to compare.
                Ok(_) | Err(Reason::NotBuilt | Reason::TooLarge) => return Ok(()),
                Err(reason) => (Some(reason.clone()), expected.clone()),
            };
            Err(Mismatch { backend, reason, outcomes: Box::new([expected.clone(), found]) })
        };

        let compiler = &self.core.scheduler.compiler;
        let speculative = self.speculates.then(|| self.derive(true));
        for function in speculative.iter().chain([&self.derive(false)]) {
            let vector =
                Batching::new(function, &self.layout, compiler.target).interpreter.map(Interpreter::Vector);
            for (interpreter, shape, [interpreted, native]) in [
                (
                    Some(Interpreter::Scalar(Arc::clone(function))),
                    Shape::Scalar,
                    ["the interpreter on optimised IR", "machine code"],
                ),
                (vector, Shape::Vector, ["the interpreter for batches", "machine code for batches"]),
            ] {
                let Some(interpreter) = interpreter else { continue };
                check(interpreted, shape, Ok(interpreter.kernel()))?;
                if interpreter.effort() <= self.core.limits.compile_effort {
                    compiler
                        .compile(&[interpreter])
                        .iter()
                        .try_for_each(|made| check(native, shape, made.as_deref()))?;
                }
            }
        }
        Ok(expected)
    }

    /// One run on a copy of `state`, or `None` if it bails out.
    fn observe(&self, kernel: &dyn Kernel, shape: Shape, state: &State, host: &dyn Host) -> Option<Outcome> {
        let recorder = Recorder { host, bindings: &self.core.bindings, calls: RefCell::default() };
        let (mut state, mut values) = (state.clone(), None);
        let mut run = |table: &mut _| {
            let (mut machine, mut words) =
                (Machine::new(table, &recorder, &self.core.limits), vec![0.0; self.width()]);
            machine.open_budget(0, self.function().budget);
            let ran = kernel.run(&mut machine, 0..1, &mut words);
            let value = |word: &f32| machine.table.value(Word(word.to_bits())).into_owned();
            values = ran.ok().map(|()| words.iter().map(value).collect());
        };
        if shape == Shape::Scalar {
            run(state.table());
        } else {
            let mut batch = Batch::new(state.layout());
            batch.push(&state);
            batch.for_each_tile(Destination::Rows(&mut []), |tile| run(tile.table));
            state = batch.state(0);
        }
        let (reports, random) = (state.take_reports().collect(), state.table().word(SlotId::RANDOM, 0));
        Some(Outcome { values: values?, state, reports, calls: recorder.calls.into_inner(), random })
    }
}
