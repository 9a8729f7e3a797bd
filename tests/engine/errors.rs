//! Compile errors point at their cause, in Molang's words.

use molang_jit::{Code, Engine, Options, Severity};

use crate::support::arena::Arena;
use crate::support::choices::{Choices, Seeded};
use crate::support::source::{Reach, source};

/// Each line is a source, then after `=>` the same with its error's span in `«»`, and the message.
#[test]
fn spans_and_wording() {
    let engine = Engine::<()>::builder().query("ysm.food_level", |_, _| 0.0).build().unwrap();
    let options = Options::new().strict(true).array("skins", ["texture.a"]).array("cycle", ["array.cycle"]);
    let describe = |line: &str| {
        let source = line.split("  =>  ").next().unwrap().replace(['«', '»'], "");
        let error = engine.compile_with(&source, &options).expect_err(&source);
        let (span, code) = (error.first().span(), error.first().code());
        format!(
            "{}«{}»{}  =>  {code}: {error}",
            &source[..span.start],
            &source[span.clone()],
            &source[span.end..]
        )
    };
    let lines = include_str!("errors.txt").lines();
    let wrong: Vec<_> = lines.filter_map(|line| Some(describe(line)).filter(|found| found != line)).collect();
    assert!(wrong.is_empty(), "found instead:\n{}", wrong.join("\n"));
}

#[test]
fn damaged_sources_get_a_printable_error_with_a_span_inside_them() {
    let (engine, mut refused) = (Arena::builder().build().unwrap(), 0);
    for seed in 0..4000 {
        let choices = &mut Seeded::new(seed);
        let mut text: Vec<char> = source(choices, Reach::Everything).chars().take(200).collect();
        for _ in 0..=choices.below(2) {
            let at = choices.below(text.len() as u32) as usize;
            text[at] = choices.pick(&"()[]{};,.'\"\\?:=->! \u{1b}\0é\u{feff}e1".chars().collect::<Vec<_>>());
        }
        let text = String::from_iter(text);
        let options = Options::new().version(choices.pick(&["1.12", "1.26"]).parse().unwrap());
        let Err(error) = engine.compile_with(&text, &options) else { continue };
        refused += 1;
        for found in error.diagnostics() {
            let message = found.to_string();
            assert!(text.get(found.span()).is_some(), "{text}");
            assert!(!message.contains(char::is_control), "{message:?}");
            let prose: String = message.split('`').step_by(2).collect();
            for rule in ["EOI", "_word", "curly", "round ", "square", "atom", "semicolon", "Rule"] {
                assert!(!prose.contains(rule), "{message}");
            }
        }
    }
    assert!(refused > 2000, "{refused}");
}

#[test]
fn lenient_mode_warns_where_strict_mode_fails() {
    let engine = Engine::new();
    let program = engine.compile("5 % 3 + q.is_baby + q.is_baby + q.in_range(1)").unwrap();
    let found: Vec<_> = program.warnings().iter().map(|found| (found.severity(), found.code())).collect();
    assert_eq!(
        found,
        [Code::Refused, Code::UnboundQuery, Code::ArgumentCount].map(|code| (Severity::Warning, code))
    );
    assert_eq!(program.eval(&mut engine.state(), &()), 2.0);
    assert!(engine.compile_with("5 % 3", &Options::new().strict(true)).is_err());
}

#[test]
fn a_fused_list_names_the_expression_at_fault() {
    let options = Options::new();
    let error =
        Engine::new().fuse(["1", "2", "q.nope + q.nada"].map(|source| (source, &options))).unwrap_err();
    let places: Vec<_> = error.diagnostics().iter().map(|found| (found.expression(), found.span())).collect();
    assert_eq!(places, [(2, 0..6), (2, 9..15)]);
}

#[test]
fn a_host_cannot_bind_or_look_up_what_is_no_name() {
    for name in ["", "v.x", "math.sin", "q.a(1).b", "a b", "f(1)"] {
        let error = Engine::<()>::builder().query(name, |_, _| 0.0).build().unwrap_err();
        assert_eq!(error.to_string(), format!("`{name}` cannot be bound: it is no name for a query"));
    }
    let engine =
        Engine::<()>::builder().query("c.npc.twice", |_, call| 2.0 * call.number(0)).build().unwrap();
    let java = molang_jit::Options::new().dialect(molang_jit::Dialect::Java);
    assert_eq!(
        engine.compile_with("context.npc.twice(4)", &java).unwrap().eval(&mut engine.state(), &()),
        8.0
    );
    for name in ["", "x", "t.x", "1", "q.f(v.x)", "v.x + 1"] {
        assert!(Engine::new().layout().slot(name).is_err(), "{name}");
    }
}
