//! `molang eval` with one expression, and what all commands share.

use crate::{command, finish, molang};

fn eval(args: &[&str]) -> String {
    molang(&[&["eval"], args].concat()).ok().trim_end().to_owned()
}

#[test]
fn an_expression_may_begin_with_a_minus() {
    assert_eq!(eval(&["-1.5"]), "-1.5");
    assert_eq!(eval(&["-q.life_time", "-q", "life_time=2"]), "-2");
    assert_eq!(eval(&["-vx=3", "-variable.x"]), "-3");
    molang(&["eval", "--stirct"]).fails(2, "--strict");
}

#[test]
fn values_read_each_other_in_any_order() {
    assert_eq!(eval(&["q.a + c.k", "-q", "a=q.b*2", "-c", "k=q.a", "-q", "b=v.s.x", "-v", "s.x=3"]), "12");
    assert_eq!(eval(&["v.s", "-v", "s.x=1", "-v", "s.y=v.s.x+1", "-v", "s.y=v.s.y*5"]), "{x: 1, y: 10}");
    assert_eq!(eval(&["q.position(0) + q.position(1)", "-q", "position(1)=5", "-q", "position=1"]), "6");
    assert_eq!(eval(&["q.get_name", "-q", "get_name='a=b'"]), "'a=b'");
    molang(&["eval", "1", "-q", "a=q.b", "-q", "b=q.a"])
        .fails(2, "`query.a` needs `query.b` needs `query.a`");
    molang(&["eval", "1", "-v", "x=1+"]).fails(2, "<value of variable.x>:1:3");
}

#[test]
fn a_query_has_every_spelling_that_an_engine_binds() {
    for name in ["lean", "Q.Lean", "query.lean"] {
        assert_eq!(eval(&["q.lean", "-q", &format!("{name}=2")]), "2");
    }
    assert_eq!(
        eval(&["c.npc.size(1) + q.mod.lean", "--dialect", "java", "-q", "c.npc.size=2", "-q", "mod.lean=3"]),
        "5"
    );
    assert_eq!(eval(&["c.npc.size ?? 7", "--dialect", "java", "-q", "c.npc.size=2"]), "7");
    for name in ["v.x", "math.pi", "t.a.b", "1"] {
        molang(&["eval", "1", "-q", &format!("{name}=2")]).fails(2, "for '--query");
    }
}

#[test]
fn a_misspelt_input_gets_the_nearest_name() {
    let warned = |args: &[&str]| {
        molang(args).err.lines().find(|line| line.contains("nothing reads")).map(String::from)
    };
    assert!(warned(&["eval", "q.is_baby", "-q", "is_babby=1"]).unwrap().contains("`query.is_baby`?"));
    assert_eq!(warned(&["eval", "q.is_baby + (v.a ?? 3)", "-q", "my_speed=2", "-v", "b=1"]), None);
    assert!(warned(&["eval", "v.speed", "-v", "sped=1"]).unwrap().contains("`variable.speed`?"));
    assert!(
        warned(&["plot", "q.anim_time", "--over", "q.anim_tim=0..2"]).unwrap().contains("`query.anim_time`?")
    );
    assert_eq!(
        warned(&["eval", "v.x + q.mine", "-v", "x=1", "-v", "y=1", "-q", "mine=1", "-q", "is_baby=1"]),
        None
    );
}

#[test]
fn settings_change_the_rules() {
    assert_eq!(eval(&["1 ? 0 : 1 ? 2 : 3", "--engine-version", "1.16.0"]), "3");
    assert_eq!(eval(&["v.x + 1"]), "0");
    assert_eq!(eval(&["v.x + 1", "--unset-is-zero"]), "1");
    assert_eq!(eval(&["ysm.a + ysm.b", "--namespace", "ysm", "-q", "ysm.b=2"]), "2");
    molang(&["eval", "5 % 3", "--strict"]).fails(1, "error[refused]");
    let draw = |seed, backend| eval(&["math.random(0, 1)", "--seed", seed, "--backend", backend]);
    assert_eq!(draw("1", "jit"), draw("1", "interpreter"));
    assert_ne!(draw("1", "jit"), draw("2", "jit"));
}

#[test]
fn an_error_is_underlined_and_coloured_only_if_wanted() {
    let args = ["eval", "1 + math.sine(1)"];
    molang(&args).fails(1, "<expression>:1:5\n  |\n1 | 1 + math.sine(1)\n  |     ^^^^^^^^^\n");
    assert!(finish(command(&args).env("CLICOLOR_FORCE", "1")).err.contains('\x1b'));
    assert!(!finish(command(&args).env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1")).err.contains('\x1b'));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let plot = ["plot", "v.x", "--over", "v.x=0..1"];
    for args in [&["eval", "1"][..], &["explain", "1"], &["completions", "bash"], &["--help"], &plot] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = finish(command(args).stdout(writer));
        assert_eq!((ran.status, &*ran.err), (0, ""), "{args:?}");
    }
}
