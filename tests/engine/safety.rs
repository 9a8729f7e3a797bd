//! Nothing that a host does in safe Rust, and nothing that it returns, can corrupt or bloat it.

use std::sync::Barrier;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use allocation_counter::measure;
use molang_jit::{Batch, Engine, Entity, Layout, Name, Options, State, Struct, Value, World};

use crate::harness::{POLICIES, batch, engine, panic_message};

struct Faulty;

impl World for Faulty {
    fn is_alive(&self, entity: Entity) -> bool {
        assert!(entity != Entity(666), "the host failed");
        true
    }

    fn get(&self, _: Entity, _: Name<'_>) -> Option<Value> {
        panic!("the host failed")
    }

    fn set(&self, _: Entity, _: Name<'_>, _: Value) {
        panic!("the host failed")
    }
}

#[test]
fn a_panic_in_the_host_reaches_the_caller_and_stops_the_evaluation() {
    for policy in POLICIES {
        let engine = Engine::<Faulty>::builder()
            .policy(policy)
            .query("fail", |_, _| -> f32 { panic!("the host failed") })
            .query("entity", |_, call| Entity(call.number(0) as u64))
            .build()
            .unwrap();
        let stage = engine.layout().slot("v.stage").unwrap();
        for fault in [
            "q.fail",
            "loop(3, { q.fail; })",
            "q.entity(666) ?? 1",
            "q.entity(666) == q.entity(666) ? { v.x = 1; }",
            "q.entity(500)->v.x",
            "q.entity(500)->v.x = 1",
            "q.combine_entities(q.entity(666))",
        ] {
            let program =
                engine.compile(&format!("v.stage = 1; v.result = ({fault}); v.stage = 2;")).unwrap();
            let (mut state, mut crowd) = (engine.state(), batch(engine.layout(), 6));
            assert_eq!(panic_message(|| program.eval(&mut state, &Faulty)), "the host failed");
            assert_eq!(
                panic_message(|| program.eval_batch(&mut crowd, &Faulty, &mut [0.0; 6])),
                "the host failed"
            );
            assert_eq!(
                [state.get(stage), crowd.get(0, stage)],
                [Some(1.0.into()), Some(1.0.into())],
                "{fault}"
            );
            assert_eq!(engine.compile("v.stage + 1").unwrap().eval(&mut state, &Faulty), 2.0);
        }
    }
}

#[test]
fn wrong_layouts_and_short_slices_panic_clearly() {
    for engine in POLICIES.map(engine) {
        let (options, other) = (Options::new(), Layout::new());
        let (program, fused) =
            (engine.compile("this").unwrap(), engine.fuse([("this", &options); 2]).unwrap());
        let (mut state, mut crowd) = (engine.state(), batch(engine.layout(), 5));
        let (mut stranger, foreign) = (State::new(&other, Entity(0)), other.slot("v.x").unwrap());
        let this = engine.layout().slot("this").unwrap();
        // The first use makes the machine code, which has a path of its own.
        program.eval(&mut state, &());
        fused.eval(&mut state, &(), &mut [0.0; 2]);

        for message in [
            panic_message(|| program.eval(&mut stranger, &())),
            panic_message(|| program.eval_value(&mut stranger, &())),
            panic_message(|| fused.eval(&mut stranger, &(), &mut [0.0; 2])),
            panic_message(|| program.eval_batch(&mut Batch::new(&other), &(), &mut [])),
            panic_message(|| state.set(foreign, 1.0)),
            panic_message(|| crowd.fill(foreign, &[0.0; 5])),
            panic_message(|| crowd.push(&stranger)),
            panic_message(|| engine.compile_with("this", &Options::new().this(foreign))),
        ] {
            assert!(message.ends_with("another layout"), "{message}");
        }
        assert_eq!(
            panic_message(|| fused.eval(&mut state, &(), &mut [0.0])),
            "expected room for 2 outputs, not 1"
        );
        let short = panic_message(|| fused.eval_batch(&mut crowd, &(), &mut [0.0; 9]));
        assert_eq!(short, "expected room for 10 outputs, not 9");
        assert_eq!(
            panic_message(|| crowd.fill(this, &[0.0])),
            "expected 5 values, one for each entity, not 1"
        );
        assert_eq!(panic_message(|| crowd.set(5, this, 0.0)), "there is no entity 5 in a batch of 5");
    }
}

#[test]
fn a_state_that_is_older_than_a_name_reads_it_as_unset() {
    for engine in POLICIES.map(engine) {
        let (mut old, mut crowd, mut out) = (engine.state(), batch(engine.layout(), 5), [0.0; 5]);
        (0..5000).for_each(|index| assert!(engine.layout().slot(&format!("v.n{index}")).is_ok()));
        let program = engine.compile("v.n4999 ?? 3").unwrap();
        assert_eq!([program.eval(&mut engine.state(), &()), program.eval(&mut old, &())], [3.0; 2]);
        program.eval_batch(&mut crowd, &(), &mut out);
        assert_eq!(out, [3.0; 5]);
    }
}

#[test]
fn an_engine_and_a_program_can_be_dropped_while_another_thread_runs() {
    static MEETING: Barrier = Barrier::new(2);
    for policy in POLICIES {
        let wait = |_: &(), _: &mut molang_jit::Call<'_>| [MEETING.wait(), MEETING.wait()].len() as f32;
        let engine = Engine::builder().policy(policy).query("wait", wait).build().unwrap();
        let (program, mut state) = (engine.compile("q.wait + math.cos(this)").unwrap(), engine.state());
        let shared = program.clone();
        let runner = std::thread::spawn(move || shared.eval(&mut state, &()));
        MEETING.wait();
        drop((engine, program));
        MEETING.wait();
        assert_eq!(runner.join().unwrap(), 3.0);
    }
}

#[test]
fn no_nan_from_the_host_becomes_a_handle() {
    // Every pattern of the top payload bits, with the low bits that a first few handles would have.
    let payloads = (0..1 << 8).flat_map(|high: u32| (0..6).map(move |low| high << 15 | low)).skip(1);
    let nans =
        payloads.flat_map(|payload| [0x7f80_0000, 0xff80_0000].map(|bits| f32::from_bits(bits | payload)));
    let nans: Vec<f32> = nans.collect();
    for policy in POLICIES {
        let current = std::sync::Arc::new(AtomicU64::new(0));
        let (bits, options) = (current.clone(), Options::new());
        let nan = move || f32::from_bits(bits.load(Relaxed) as u32);
        let builder = Engine::builder().policy(policy).query("boxed", {
            let nan = nan.clone();
            move |(), _| Struct::from_iter([("x", nan())])
        });
        let engine = builder.query("nan", move |(), _| nan()).build().unwrap();
        let sources = ["v.x ?? 'unset'", "-v.x", "math.abs(v.x)", "v.s.x", "q.nan", "-q.nan", "q.boxed.x"];
        let fused = engine.fuse(sources.map(|source| (source, &options))).unwrap();
        let [x, member, object] =
            ["v.x", "v.s.x", "v.object"].map(|name| engine.layout().slot(name).unwrap());
        let is_nan = |value: &Value| value.is_identical(&f32::NAN.into());

        let mut state = engine.state();
        state.set(object, "a string on the heap");
        for &nan in &nans {
            current.store(nan.to_bits().into(), Relaxed);
            [x, member].into_iter().for_each(|slot| state.set(slot, nan));
            assert!(fused.eval_values(&mut state, &()).iter().all(is_nan), "{:#x}", nan.to_bits());
        }
        let (mut crowd, mut out) =
            (batch(engine.layout(), nans.len()), vec![0.0; nans.len() * sources.len()]);
        [x, member].into_iter().for_each(|slot| crowd.fill(slot, &nans));
        fused.eval_batch(&mut crowd, &(), &mut out);
        assert!(out.iter().all(|result| result.is_nan()));
    }
}

#[test]
fn what_the_host_returns_does_not_accumulate() {
    static COUNTER: AtomicU64 = AtomicU64::new(0);
    let fresh = || COUNTER.fetch_add(1, Relaxed);
    for policy in POLICIES {
        let engine = Engine::<()>::builder()
            .policy(policy)
            .query("text", move |_, _| format!("text {}", fresh()))
            .query("record", move |_, _| Struct::from_iter([(format!("m{}", fresh()), 1.0)]))
            .query("entity", move |_, _| Entity(fresh()))
            .query("list", move |_, _| vec![Entity(fresh())])
            .build()
            .unwrap();
        let source =
            "v.a = q.text; v.b = q.record; v.b.x = q.entity; t.c = q.list; q.log(v.b); return q.text;";
        let (program, slot) = (engine.compile(source).unwrap(), engine.layout().slot("v.host").unwrap());
        let (mut state, mut crowd) = (engine.state(), batch(engine.layout(), 5));
        let mut frames = |count| {
            for _ in 0..count {
                state.set(slot, format!("set {}", fresh()));
                program.eval(&mut state, &());
                program.eval_value(&mut state, &());
                program.eval_batch(&mut crowd, &(), &mut [0.0; 5]);
                let moved = crowd.swap_remove(0);
                crowd.push(&moved);
            }
        };
        frames(200);
        let growth = measure(|| frames(3000)).bytes_current;
        assert!(growth < 20_000, "{policy:?} grew by {growth} bytes");
    }
}

#[cfg(feature = "jit")]
mod fallback {
    use molang_jit::{Backend, Reason, Target};

    use super::*;

    /// Runs singly and in a batch, and gives the reason for having no machine code.
    fn interpreted(engine: &Engine) -> Reason {
        let (program, mut out) = (engine.compile("math.cos(this) + (v.x ?? 1)").unwrap(), [0.0; 5]);
        program.eval_batch(&mut batch(engine.layout(), 5), &(), &mut out);
        assert_eq!((program.eval(&mut engine.state(), &()), out), (2.0, [2.0; 5]));
        let statistics = engine.statistics();
        assert!(statistics.fallbacks > 0 && statistics.compiles == 0 && statistics.code_bytes == 0);
        let Backend::Interpreter(reason) = program.backend() else { panic!("it has machine code") };
        reason
    }

    #[test]
    fn on_an_unsupported_processor() {
        let foreign = if cfg!(target_arch = "x86_64") { Target::Aarch64 } else { Target::X86_64 };
        assert_eq!(
            interpreted(&Engine::builder().target(foreign).build().unwrap()),
            Reason::UnsupportedProcessor
        );
    }

    /// A seccomp filter binds only the thread that installs it.
    #[test]
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    fn when_the_system_refuses_executable_memory() {
        use seccompiler::*;

        let executable = libc::PROT_EXEC as u64;
        let condition =
            SeccompCondition::new(2, SeccompCmpArgLen::Dword, SeccompCmpOp::MaskedEq(executable), executable);
        let rule = SeccompRule::new(vec![condition.unwrap()]).unwrap();
        let rules = [libc::SYS_mprotect, libc::SYS_mmap].map(|call| (call, vec![rule.clone()]));
        let refusal = SeccompAction::Errno(libc::EACCES as u32);
        let filter =
            SeccompFilter::new(rules.into(), SeccompAction::Allow, refusal, TargetArch::x86_64).unwrap();
        let confined = std::thread::spawn(|| {
            apply_filter(&BpfProgram::try_from(filter).unwrap()).unwrap();
            let engine = Engine::new();
            let mismatch =
                engine.compile("this").unwrap().compare_backends(&engine.state(), || ()).unwrap_err();
            (interpreted(&engine), mismatch)
        });
        let (reason, mismatch) = confined.join().unwrap();
        assert_eq!(mismatch.reason(), Some(&reason), "there was no machine code to compare");
        assert!(matches!(reason, Reason::NoExecutableMemory(_)), "{reason}");
        assert!(reason.to_string().contains("Permission denied"), "{reason}");
    }
}
