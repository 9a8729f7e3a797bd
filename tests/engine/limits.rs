//! Each limit on both sides of its edge, and the cost of content that stays within them.

use allocation_counter::measure;
use molang_jit::{Code, Engine, Limits, Options, Report, Value};

use crate::harness::{POLICIES, batch, engine, limited, run};

#[track_caller]
fn assert_past_limit<T>(result: Result<T, molang_jit::CompileError>) {
    assert_eq!(result.err().map(|error| error.first().code()), Some(Code::Limit));
}

/// Ways to nest: what is repeated before and after the innermost operand.
pub const NESTINGS: [(&str, &str); 25] = [
    ("(", ")"),
    ("[", "]"),
    ("{", ";}"),
    ("(return ", ";)"),
    ("!", ""),
    ("-(", ")"),
    ("", "+v.x"),
    ("", "/v.x"),
    ("", "&&v.x"),
    ("", "==v.x"),
    ("", "??v.x"),
    ("v.u??(", ")"),
    ("v.x?1:", ""),
    ("v.x?", ":q.echo(1)"),
    ("v.a=", ""),
    ("math.abs(", ")"),
    ("math.die_roll(1,1,", ")"),
    ("array.a[", "]"),
    ("q.echo(", ")"),
    ("q.any(1,2,", ")"),
    ("q.me->q.echo(", ")"),
    ("q.echo(", ")->v.x"),
    ("loop(1,", ")"),
    ("loop(1,{", ";})"),
    ("for_each(t.e,q.combine_entities(q.me),", ")"),
];

pub fn nested((before, after): (&str, &str), levels: usize) -> String {
    format!("v.x = this + 1; return {}v.x{};", before.repeat(levels), after.repeat(levels))
}

#[test]
fn the_deepest_accepted_nesting_fits_a_small_stack() {
    let builder = Engine::builder().query("echo", |(), call| call.number(0));
    let mut limits = Limits::default();
    // Cranelift checks its own work in debug builds, which is slow for the largest of these.
    limits.compile_effort /= if cfg!(debug_assertions) { 10 } else { 1 };
    let engine = builder.query("me", |(), call| call.entity()).limits(limits).build().unwrap();
    let options = Options::new().array("a", ["1", "2"]);
    let check = |nesting| {
        let compile = |levels| engine.compile_with(&nested(nesting, levels), &options);
        let deepest = Vec::from_iter(1..600).partition_point(|&levels| compile(levels).is_ok());
        assert!(deepest >= 255, "only {deepest} levels: {}", compile(deepest + 1).unwrap_err());
        assert_past_limit(compile(deepest + 1));
        assert_past_limit(compile(20_000));
        let program = compile(deepest).unwrap();
        let explanation = program.explain();
        assert!(explanation.grouping().contains("v.x") && explanation.plain_ir().contains("output"));
        program.compare_backends(&engine.state(), || ()).unwrap();
        program.eval_batch(&mut batch(engine.layout(), 1), &(), &mut [0.0]);
    };
    // Unoptimised frames are several times larger.
    let stack = if cfg!(debug_assertions) { 4 << 20 } else { 512 << 10 };
    for nesting in NESTINGS {
        let thread = std::thread::Builder::new().name(format!("{nesting:?}")).stack_size(stack);
        std::thread::scope(|scope| thread.spawn_scoped(scope, || check(nesting)).unwrap().join().unwrap());
    }
}

#[test]
fn source_length_and_depth() {
    let engine = limited(|limits| (limits.source_bytes, limits.depth) = (12, 3));
    assert!(engine.compile("123456789012").is_ok());
    assert_past_limit(engine.compile("1234567890123"));
    for (deepest, deeper) in [("(((1)))", "((((1))))"), ("1+1+1+1", "1+1+1+1+1"), ("!!!1", "!!!!1")] {
        assert!(engine.compile(deepest).is_ok());
        assert_past_limit(engine.compile(deeper));
    }
    assert_past_limit(engine.compile("(((("));
    assert!(engine.compile("'(((((('").is_ok());
}

#[test]
fn work() {
    let (engine, spent) = (limited(|limits| limits.work = 10), (Value::from(0.0), vec![Report::BudgetSpent]));
    for template in [
        "loop(N, { 1; }); return 1;",
        "math.die_roll(N - 5, 1, 1) > 0",
        "loop(1, { loop(N - 3, { 1; }); }); return 1;",
    ] {
        assert_eq!(run(&engine, &template.replace('N', "10")), (1.0.into(), vec![]), "{template}");
        assert_eq!(run(&engine, &template.replace('N', "11")), spent, "{template}");
    }
    assert_eq!(run(&engine, "v.s.a = 1; v.s.b = 1; loop(3, { v.t = v.s; }); return 1;"), spent);

    let endless = engine.compile("v.n = 0; loop(math.sqrt(-1), { v.n = v.n + 1; });").unwrap();
    let outcome = endless.compare_backends(&engine.state(), || ()).unwrap();
    assert_eq!(outcome.state.get(engine.layout().slot("v.n").unwrap()), Some(10.0.into()));
}

#[test]
fn struct_size_and_depth() {
    let engine = limited(|limits| (limits.struct_members, limits.struct_depth) = (4, 3));
    let (fits, too_large) = ((Value::from(1.0), vec![]), (Value::from(0.0), vec![Report::StructTooLarge]));
    let wide = "v.s.a = 1; v.s.b = 1; v.s.c = 1; v.s.d = 1;";
    assert_eq!(run(&engine, &format!("{wide} v.copy = v.s; return 1;")), fits);
    assert_eq!(run(&engine, &format!("{wide} v.s.e = 1; v.copy = v.s; return 1;")), too_large);
    assert_eq!(run(&engine, "t.s = 1; loop(3, { t.s.in = t.s; }); return 1;"), fits);
    assert_eq!(run(&engine, "t.s = 1; loop(4, { t.s.in = t.s; }); return 1;"), too_large);
    assert!(engine.compile("v.a.b.c.d").is_ok());
    assert_past_limit(engine.compile("v.a.b.c.d.e"));
    assert_eq!(run(&Engine::new(), "v.s = 1; loop(99, { v.s.a = v.s; v.s.b = v.s; });"), too_large);
}

#[test]
fn array_size_after_splicing() {
    let engine = limited(|limits| limits.array_elements = 4);
    let options = Options::new().array("two", ["1", "2"]).array("four", ["array.two"; 2]);
    assert!(engine.compile_with("array.four[0]", &options).is_ok());
    assert_past_limit(engine.compile_with("array.five[0]", &options.array("five", ["array.four", "5"])));

    let double = |options: Options, level: u32| {
        options.array(&format!("a{level}"), vec![format!("array.a{}", level - 1); 2])
    };
    let doubling = (1..=30).fold(Options::new().array("a0", [""; 0]), double);
    assert_past_limit(Engine::new().compile_with("array.a30[0]", &doubling));
}

#[test]
fn distinct_names_and_literals() {
    let engine = limited(|limits| limits.names = 2);
    assert!(engine.compile("v.a == 'a' || v.b == 'b'").is_ok());
    assert_past_limit(engine.compile("v.c"));
    assert_past_limit(engine.compile("'c'"));
    assert_eq!(run(&engine, "v.b = 'a'; return v.b;").0, "a".into());
}

#[test]
#[cfg(feature = "jit")]
fn compile_effort() {
    use molang_jit::{Backend, Reason};

    let source = "this * 2 + 1";
    for (effort, backend) in [(100, Backend::Native), (2, Backend::Interpreter(Reason::TooLarge))] {
        let engine = limited(|limits| limits.compile_effort = effort);
        let program = engine.compile(source).unwrap();
        assert_eq!((program.eval(&mut engine.state(), &()), program.backend()), (1.0, backend.clone()));
        let before = engine.statistics();
        assert_eq!(before.fallbacks == 0, backend == Backend::Native);
        assert_eq!((program.backend(), engine.statistics()), (backend, before), "it is not tried again");
    }
}

/// These have few instructions, but would take seconds to compile.
#[test]
#[cfg(feature = "jit")]
fn long_lived_values_and_deep_loops_count_as_effort() {
    use molang_jit::{Backend, Reason};

    for (count, backend) in [(100, Backend::Native), (2000, Backend::Interpreter(Reason::TooLarge))] {
        let each =
            |text: &str| (0..count).map(|index| text.replace('N', &index.to_string())).collect::<String>();
        let source = each("t.nN = math.exp(this + N);") + &each("v.nN = t.nN;");
        assert_eq!(Engine::new().compile(&source).unwrap().backend(), backend);
        let loops = nested(("loop(1,", ")"), count / 4);
        assert_eq!(Engine::new().compile(&loops).unwrap().backend(), backend);
    }
}

#[test]
fn the_defaults_are_far_above_real_content() {
    let megabyte = format!("v.n = 0; {} return v.n;", "v.n = v.n + math.abs(1);\n".repeat(42_000));
    let deep = format!("{}7{}", "(".repeat(255), ")".repeat(255));
    let passes = "t.n = 0; loop(1000000, { t.n = t.n + 1; }); return t.n;";
    for engine in POLICIES.map(engine) {
        for (source, value) in [(&*megabyte, 42_000.0), (&deep, 7.0), (passes, 1e6)] {
            let program = engine.compile_with(source, &Options::new().strict(true)).unwrap();
            assert_eq!(program.eval(&mut engine.state(), &()), value);
        }
    }
}

/// Allocation is a measure of work that does not vary between runs.
#[test]
fn loading_allocates_in_proportion_to_the_source() {
    let statements = [
        "v.nN = v.x * N;",
        "t.nN = v.x ? N : 1; v.x ? { v.y = t.nN; };",
        "v.s.mN = N; v.s.mN.x = v.x;",
        "v.x == N ? { return 'sN'; };",
        "loop(2, { t.nN = v.x; });",
        "q.unknownN + 'a';",
        "N % 2;",
        "array.a[v.x + N];",
    ];
    let options = Options::new().array("a", ["1"; 500]);
    for statement in statements {
        let [small, large] = [500, 4000].map(|count| {
            let source: String = (0..count).map(|index| statement.replace('N', &index.to_string())).collect();
            measure(|| drop(Engine::new().compile_with(&source, &options))).bytes_total
        });
        assert!(large < small * 16, "{statement} took {small} bytes, and 8 times as much took {large}");
    }
}

#[test]
fn a_call_with_very_many_arguments_is_interpreted() {
    let engine = Engine::<()>::builder().query("count", |_, call| call.arg_count() as f32).build().unwrap();
    let program = engine.compile(&format!("q.count({}1)", "1,".repeat(299_999))).unwrap();
    assert_eq!(program.eval(&mut engine.state(), &()), 300_000.0);
    assert_ne!(program.backend(), molang_jit::Backend::Native);
}

#[test]
fn program_size() {
    let (engine, options) = (limited(|limits| limits.program_size = 400), Options::new());
    let fuse = |count| engine.fuse(vec![("v.x * 2 + 1", &options); count]);
    assert!(fuse(2).is_ok());
    assert_past_limit(fuse(400));
}

#[test]
fn what_an_entity_holds() {
    let engine = limited(|limits| limits.entity_bytes = 20_000);
    let fill: String = (0..20).map(|index| format!("v.s.m{index} = 1;")).collect();
    let copies =
        |count| (0..count).map(|index| format!("v.s.m0 = {index}; v.c{index} = v.s;")).collect::<String>();
    assert_eq!(run(&engine, &format!("{fill} {} return 1;", copies(3))), (1.0.into(), vec![]));
    let too_many = format!("{fill} {} return 1;", copies(100));
    assert_eq!(run(&engine, &too_many), (0.0.into(), vec![Report::MemorySpent]));

    let churn =
        |passes| engine.compile(&format!("loop({passes}, {{ v.p.a = 1; v.q = v.p; }}); return 1;")).unwrap();
    let mut state = engine.state();
    assert_eq!([70, 150].map(|passes| churn(passes).eval(&mut state, &())), [1.0; 2]);

    // What an evaluation drops is free again in the next.
    let (program, mut state) =
        (engine.compile(&format!("{fill} {} return 1;", copies(3))).unwrap(), engine.state());
    assert!((0..1000).all(|_| program.eval(&mut state, &()) == 1.0));
}

#[test]
fn unset_reads_cannot_hide_a_spent_budget() {
    let source: String = (0..200).map(|index| format!("q.count(v.unset{index});")).collect();
    let (_, reports) = run(&limited(|limits| limits.work = 9), &(source + "loop(99, { 1; });"));
    assert!(reports.len() > 100 && reports.contains(&Report::BudgetSpent));
}
