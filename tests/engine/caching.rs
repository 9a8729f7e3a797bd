//! When programs are compiled, shared and freed, and what steady use allocates.

use allocation_counter::measure;
use molang_jit::{Backend, Compile, Engine, Layout, Options, Reason, Version};

use crate::harness::{POLICIES, batch, engine};

#[test]
fn a_cache_hit_allocates_nothing() {
    let engine = Engine::new();
    let options = Options::new().layout(&Layout::new()).array("a", ["1"]);
    let load = || {
        engine.compile("Math.Sin(v.x) * 2").unwrap();
        engine.compile_with("array.a[v.x]", &options).unwrap();
        engine.fuse([("1", &options), ("v.x", &options)]).unwrap();
    };
    assert!(measure(load).count_total > 0);
    assert_eq!(measure(load).count_total, 0);
    let statistics = engine.statistics();
    assert_eq!((statistics.hits, statistics.misses, statistics.cached, statistics.compiles), (3, 3, 3, 0));
}

#[test]
fn every_option_is_part_of_the_cache_key() {
    let (engine, new) = (Engine::new(), Options::new);
    let this = engine.layout().slot("v.x").unwrap();
    let all = [
        new(),
        new().version(Version::new(1, 16, 0)),
        new().strict(true),
        new().unset_is_zero(true),
        new().layout(&Layout::new()),
        new().this(this),
        new().array("a", ["1"]),
        new().array("a", ["2"]),
    ];
    all.iter().for_each(|options| drop(engine.compile_with("this", options).unwrap()));
    assert_eq!(engine.statistics().cached, all.len());
}

#[test]
fn numeric_evaluation_allocates_nothing() {
    let sources = [
        "math.sin(v.x * 38) * math.pow(v.x, v.x) + math.mod(v.x, 7)".to_owned(),
        "v.s.x = math.random(0, v.x); t.a = q.twice(v.x, 'text'); return v.s.x + t.a;".to_owned(),
        "t.n = 0; loop(9, { t.n = t.n + math.die_roll(2, 1, 6); }); return t.n;".to_owned(),
        "(v.unset ?? 1) + (v.name == 'a') + v.unset".to_owned(),
        "v.x * 1.5 + ".repeat(100) + "1",
        format!("q.twice({}1)", "v.x, ".repeat(40)),
    ];
    for policy in POLICIES {
        let builder = Engine::builder().policy(policy).query("twice", |(), call| call.number(0) * 2.0);
        let (engine, options) = (builder.build().unwrap(), Options::new());
        let [x, name] = ["v.x", "v.name"].map(|name| engine.layout().slot(name).unwrap());
        for source in &sources {
            let program = engine.compile(source).unwrap();
            let fused = engine.fuse([(source.as_str(), &options), ("v.x", &options)]).unwrap();
            let (mut state, mut crowd) = (engine.state(), batch(engine.layout(), 83));
            state.set(name, "a");
            let mut frame = || {
                state.set(x, 1.5);
                crowd.fill(x, &[2.5; 83]);
                program.eval(&mut state, &());
                fused.eval(&mut state, &(), &mut [0.0; 2]);
                program.eval_batch(&mut crowd, &(), &mut [0.0; 83]);
                fused.eval_batch(&mut crowd, &(), &mut [0.0; 166]);
            };
            frame();
            assert_eq!(measure(frame).count_total, 0, "{policy:?}: {source}");
        }
    }
}

#[test]
fn the_cache_is_bounded_and_keeps_what_is_held_or_used() {
    let engine = Engine::<()>::builder().cache_capacity(64).build().unwrap();
    let _held = engine.compile("v.held").unwrap();
    for index in 0..2000 {
        engine.compile("v.used").unwrap();
        engine.compile(&index.to_string()).unwrap();
        assert!(engine.statistics().cached <= 80);
    }
    engine.compile("v.held").unwrap();
    assert_eq!(engine.statistics().misses, 2002);
}

#[test]
fn a_dropped_layout_takes_its_programs_out_of_the_cache() {
    let (engine, layout) = (Engine::new(), Layout::new());
    engine.compile("v.kept").unwrap();
    let held = engine.compile_with("v.x ?? 3", &Options::new().layout(&layout)).unwrap();
    let mut state = molang_jit::State::new(&layout, molang_jit::Entity(0));
    assert_eq!((held.eval(&mut state, &()), engine.statistics().cached), (3.0, 2));
    drop((layout, state, held));
    assert_eq!(engine.statistics().cached, 1);
}

#[test]
fn the_interpreter_says_why_it_runs() {
    let never = engine(Compile::Never);
    assert_eq!(never.compile("1").unwrap().backend(), Backend::Interpreter(Reason::Policy));
    assert_eq!(never.statistics().code_bytes, 0);
    let usual = if cfg!(feature = "jit") { Backend::Native } else { Backend::Interpreter(Reason::NotBuilt) };
    assert_eq!(Engine::new().compile("1").unwrap().backend(), usual);
}

#[cfg(feature = "jit")]
mod machine_code {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn a_first_use_compiles_once_when_threads_race() {
        for (policy, functions) in [(Compile::OnFirstUse, 1), (Compile::Now, 3)].repeat(20) {
            let (engine, barrier) = (engine(policy), Barrier::new(6));
            let race = || {
                barrier.wait();
                assert_eq!(engine.compile("this + 2").unwrap().eval(&mut engine.state(), &()), 2.0);
            };
            std::thread::scope(|scope| (0..6).for_each(|_| drop(scope.spawn(race))));
            assert_eq!((engine.statistics().compiles, engine.statistics().cached), (functions, 1));
        }
    }

    #[test]
    fn a_first_use_compiles_few_other_programs() {
        let engine = Engine::new();
        let programs: Vec<_> =
            (0..1000).map(|index| engine.compile(&format!("this + {index}")).unwrap()).collect();
        assert_eq!(engine.statistics().compiles, 0);
        assert_eq!(programs[500].eval(&mut engine.state(), &()), 500.0);
        assert!((1..=64).contains(&engine.statistics().compiles));
    }

    #[test]
    fn policies_compile_while_loading_or_in_the_background() {
        let now = engine(Compile::Now);
        now.compile("this").unwrap();
        assert_eq!(now.statistics().compiles, 3);

        let later = engine(Compile::InBackground);
        let (program, mut state) =
            (later.compile("v.n = (v.n ?? 0) + 1; return v.n > 0;").unwrap(), later.state());
        while program.backend() == Backend::Interpreter(Reason::Compiling) {
            assert_eq!(program.eval(&mut state, &()), 1.0);
            std::thread::yield_now();
        }
        assert_eq!((program.backend(), program.eval(&mut state, &())), (Backend::Native, 1.0));
        assert_eq!(later.statistics().compiles, 2);
    }

    #[test]
    fn asking_for_the_backend_leaves_nothing_to_compile_or_parse() {
        for policy in [Compile::OnFirstUse, Compile::Now] {
            let engine = engine(policy);
            let program = engine.compile("v.unset * 2").unwrap();
            assert!(policy == Compile::Now || program.backend() == Backend::Native);
            let before = engine.statistics();
            assert_eq!(program.eval(&mut engine.state(), &()), 0.0);
            program.eval_batch(&mut batch(engine.layout(), 9), &(), &mut [0.0; 9]);
            engine.finish_compiling();
            assert_eq!(engine.statistics(), before);
        }
    }

    #[test]
    fn a_large_program_is_compiled_on_another_thread() {
        let engine = Engine::new();
        let source: String = (0..400).map(|index| format!("v.x = math.sin(this + {index});")).collect();
        let (program, mut state) = (engine.compile(&(source + "return 1;")).unwrap(), engine.state());
        // Cranelift allocates thousands of times.
        let here = measure(|| assert_eq!(program.eval(&mut state, &()), 1.0)).count_total;
        assert!(here < 100, "{here} allocations");
        engine.finish_compiling();
        assert_eq!((engine.statistics().compiles, program.eval(&mut state, &())), (1, 1.0));
    }

    #[test]
    fn code_is_freed_with_its_last_user() {
        let engine = engine(Compile::Now);
        let program = engine.compile("this + 1").unwrap();
        engine.clear_cache();
        assert!(engine.statistics().code_bytes > 0);
        assert_eq!(program.eval(&mut engine.state(), &()), 1.0);
        drop(program);
        assert_eq!((engine.statistics().code_bytes, engine.statistics().cached), (0, 0));
    }
}
