//! Work on the small stacks that game engines run jobs on gives the same as on a large one.
//!
//! `--features pest/std` runs these with pest's stack guard, which any crate of a host can turn on.

use molang_jit::{Backend, Compile, Engine, Limits, Options};

use crate::harness::{POLICIES, batch, limited};
use crate::limits::{NESTINGS, nested};
use crate::small_stacks::{everywhere, on_thread};

#[test]
fn a_small_expression_runs_with_its_variable_set_or_not() {
    for policy in [Compile::Never, Compile::OnFirstUse, Compile::Now] {
        let (values, backend) = everywhere(|| {
            let engine = crate::harness::engine(policy);
            let (program, mut state) = (engine.compile("v.x + 1").unwrap(), engine.state());
            let unset = program.eval(&mut state, &());
            state.set(engine.layout().slot("v.x").unwrap(), 2.0);
            ([unset, program.eval(&mut state, &())], program.backend())
        });
        assert_eq!(values, [0.0, 3.0]);
        assert_eq!(backend == Backend::Native, cfg!(feature = "jit") && policy != Compile::Never);
    }
}

#[test]
fn a_batch_runs() {
    for policy in POLICIES {
        let values = everywhere(|| {
            let (engine, mut out) = (crate::harness::engine(policy), [0.0; 9]);
            let program = engine.compile("math.cos(this) + (v.x ?? 1)").unwrap();
            program.eval_batch(&mut batch(engine.layout(), 9), &(), &mut out);
            out
        });
        assert_eq!(values, [2.0; 9]);
    }
}

#[test]
fn faults_are_worded_alike() {
    let too_deep = "(".repeat(600);
    for source in ["1 +", "(((1 2)))", "((((((v.x,))))))", "'open", "q.is_babby", "math.sine(1)", &too_deep] {
        let error = everywhere(|| Engine::new().compile(source).unwrap_err().to_string());
        assert!(!error.contains("pest"), "{error}");
    }
}

#[test]
fn every_nesting_compiles_and_runs_at_any_depth() {
    let mut limits = Limits::default();
    // Cranelift checks its own work in debug builds, which is slow for the largest of these.
    limits.compile_effort /= if cfg!(debug_assertions) { 10 } else { 1 };
    let options = Options::new().array("a", ["1", "2"]);
    let engine = || {
        let builder = Engine::builder().limits(limits.clone()).query("echo", |(), call| call.number(0));
        builder.query("me", |(), call| call.entity()).build().unwrap()
    };
    for nesting in NESTINGS {
        let accepts = |&levels: &usize| engine().compile_with(&nested(nesting, levels), &options).is_ok();
        let deepest = Vec::from_iter(1..600).partition_point(accepts);
        let outcomes = everywhere(|| {
            [1, 3, 4, deepest, deepest + 1].map(|levels| {
                let engine = engine();
                let program = engine.compile_with(&nested(nesting, levels), &options);
                let program = program.map_err(|error| error.to_string())?;
                let value = program.eval(&mut engine.state(), &());
                Ok::<_, String>((value.to_bits(), program.explain().grouping()))
            })
        });
        assert_eq!(outcomes.map(|outcome| outcome.is_ok()), [true, true, true, true, false], "{nesting:?}");
    }
}

#[test]
fn a_raised_limit_gets_the_stack_that_it_needs() {
    for depth in [20_000, usize::MAX] {
        let value = everywhere(|| {
            let engine = limited(|limits| limits.depth = depth);
            let source = format!("{}this - 2{}", "math.abs(".repeat(19_000), ")".repeat(19_000));
            engine.compile(&source).unwrap().eval(&mut engine.state(), &())
        });
        assert_eq!(value, 2.0);
    }
}

#[test]
fn a_thread_that_is_ending_can_compile() {
    struct Last(std::sync::mpsc::Sender<f32>);
    impl Drop for Last {
        fn drop(&mut self) {
            let engine = Engine::new();
            self.0.send(engine.compile("this + 2").unwrap().eval(&mut engine.state(), &())).unwrap();
        }
    }
    thread_local!(static LAST: std::cell::Cell<Option<Last>> = const { std::cell::Cell::new(None) });

    let (sender, receiver) = std::sync::mpsc::channel();
    on_thread(1 << 20, || {
        LAST.set(Some(Last(sender)));
        Engine::new().compile("1").unwrap();
    });
    assert_eq!(receiver.recv(), Ok(2.0));
}
