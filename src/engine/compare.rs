//! Runs a program on every backend, and compares all that can be seen of each run.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use super::run::execute;
use super::unit::Role;
use super::{Bindings, Bound, Callbacks, Unit};
use crate::interp::Linear;
use crate::ir::{Function, Tier};
use crate::jit::{Kernel, Shape};
use crate::runtime::{Batch, Call, Entity, Host, Machine, Name, Report, SlotId, State, Value, Word, World};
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
}

impl Outcome {
    /// Each aspect, as text in which only NaNs that differ look alike.
    fn aspects(&self) -> [(&'static str, String); 5] {
        [
            ("values", format!("{:?}", self.values)),
            ("variables", format!("{:?}", self.state.variables().collect::<Vec<_>>())),
            ("calls", format!("{:?}", self.calls)),
            ("random draws", format!("state {:#x}", self.state.table.word(SlotId::RANDOM, 0).0)),
            ("reports", format!("{:?}", self.reports)),
        ]
    }
}

/// Two backends disagreed.
#[derive(Clone, Debug)]
pub struct Mismatch {
    backend: &'static str,
    /// The reference's, then the other's.
    outcomes: Box<[Outcome; 2]>,
}

impl Mismatch {
    /// What the interpreter did with unoptimised IR.
    pub fn expected(&self) -> &Outcome {
        &self.outcomes[0]
    }

    /// What the other backend did.
    pub fn found(&self) -> &Outcome {
        &self.outcomes[1]
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} differs from the reference", self.backend)?;
        let aspects = self.expected().aspects().into_iter().zip(self.found().aspects());
        aspects.filter(|(expected, found)| expected != found).try_for_each(
            |((name, expected), (_, found))| write!(f, "; {name}: expected {expected}, found {found}"),
        )
    }
}

impl std::error::Error for Mismatch {}

/// Runs a function, in the interpreter unless it is given code.
type Observer<'a> = dyn FnMut(&Function, Option<(&Kernel, Shape)>) -> Option<Outcome> + 'a;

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
    pub(super) fn compare<W: World, B: Borrow<W>>(
        &self,
        callbacks: &Callbacks<W>,
        state: &State,
        mut world: impl FnMut() -> B,
    ) -> Result<Outcome, Mismatch> {
        self.check_layout(&state.table.layout);
        let expected = self.compare_erased(&mut |function, code| {
            let world = world();
            self.observe(function, code, state, &Bound { world: world.borrow(), callbacks })
        })?;
        match Linear::of(&self.primary).and_then(|linear| linear.eval(&state.table.words)).map(Value::Number)
        {
            Some(value) if !value.is_identical(&expected.values[0]) => {
                let found = Outcome { values: vec![value], ..expected.clone() };
                Err(Mismatch { backend: "the inline formula", outcomes: Box::new([expected, found]) })
            }
            _ => Ok(expected),
        }
    }

    fn compare_erased(&self, observe: &mut Observer<'_>) -> Result<Outcome, Mismatch> {
        let mut functions: Vec<Arc<Function>> = vec![self.primary.clone()];
        functions
            .extend((self.primary.tier == Tier::Speculative).then(|| self.function(Role::Backup).clone()));
        let expected = observe(&self.lower(Tier::Plain), None).expect("only speculative functions bail out");
        let aspects = expected.aspects();
        let mut check =
            |backend, function: &Function, code: Option<(&Kernel, Shape)>| match observe(function, code) {
                Some(found) if found.aspects() != aspects => {
                    Err(Mismatch { backend, outcomes: Box::new([expected.clone(), found]) })
                }
                _ => Ok(()),
            };

        functions.iter().try_for_each(|function| check("the interpreter on optimised IR", function, None))?;
        if let Ok(compiler) = self.core.scheduler.compiler() {
            for (backend, shape) in
                [("machine code", Shape::Row), ("machine code for batches", self.tile_shape)]
            {
                functions.retain(|function| {
                    function.effort(shape == Shape::Vector) <= self.core.limits.compile_effort
                });
                for (function, kernel) in functions.iter().zip(compiler.compile(&functions, shape)) {
                    kernel.map_or(Ok(()), |kernel| check(backend, function, Some((&kernel, shape))))?;
                }
            }
        }
        Ok(expected)
    }

    /// One run on a copy of `state`, or `None` if it bails out.
    fn observe(
        &self,
        function: &Function,
        code: Option<(&Kernel, Shape)>,
        state: &State,
        host: &dyn Host,
    ) -> Option<Outcome> {
        let mut table = state.table.clone();
        if code.is_some_and(|(_, shape)| shape != Shape::Row) {
            let mut batch = Batch::new(&self.layout);
            batch.push(state);
            table = batch.tiles.remove(0);
        }
        let recorder = Recorder { host, bindings: &self.core.bindings, calls: RefCell::default() };
        let mut words = vec![0.0; self.width()];
        if !words.is_empty() {
            execute(
                function,
                code,
                &mut Machine::new(&mut table, &recorder, &self.core.limits),
                0..1,
                &mut words,
            )
            .ok()?;
        }
        let values = words.iter().map(|word| table.value(Word(word.to_bits())).into_owned()).collect();
        let mut state = State { table: table.extract(0) };
        let reports = state.take_reports().collect();
        Some(Outcome { values, state, reports, calls: recorder.calls.into_inner() })
    }
}
