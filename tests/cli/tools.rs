//! `molang repl`, `explain`, `completions`, `--help` and `--version`.

use crate::{molang, piped};

#[test]
fn the_repl_keeps_variables_past_errors() {
    let lines = "v.x = v.x + 1;\n1 +\n:query life_time=v.x*2\nq.life_time\n:vars\n:reset\nv.x\n:quit\n9\n";
    let ran = piped(&["repl", "-v", "x=2"], lines);
    assert_eq!(ran.out, "0\n6\nvariable.x = 3\n2\n");
    ran.fails(1, "expected an operand");
}

#[test]
fn explain_shows_each_stage() {
    let out = molang(&["explain", "v.c = v.a * q.life_time / 2;", "--ir", "--backend", "interpreter"]).ok();
    let brief = molang(&["explain", "1 + v.a * 2"]).ok();
    assert!(brief.starts_with("Grouping:\n  (1 + (v.a * 2))") && !brief.contains("IR"), "{brief}");
    let parts = [
        "/ 2)",
        "  query.life_time\n",
        "Writes:\n  variable.c\n",
        "IR after",
        "interpreter: machine code is turned off",
    ];
    parts.iter().for_each(|part| assert!(out.contains(part), "{part}: {out}"));
}

#[cfg(feature = "jit")]
#[test]
fn explain_lists_machine_code_for_any_target() {
    let listing = |flags: &[&str]| molang(&[&["explain", "q.life_time * 3"], flags].concat()).ok();
    assert!(listing(&["--asm"]).contains("Machine code for one entity on this processor"));
    assert!(listing(&["--target", "aarch64"]).contains("fmul"));
    assert!(listing(&["--target", "x86_64", "--batch"]).contains("mulps"));
}

#[test]
fn the_program_describes_itself() {
    assert_eq!(molang(&["--version"]).ok(), concat!("molang ", env!("CARGO_PKG_VERSION"), "\n"));
    assert!(molang(&["completions", "zsh"]).ok().contains("--engine-version"));
    for name in ["eval", "test", "repl", "explain", "plot", "completions"] {
        assert!(molang(&[name, "--help"]).ok().contains("Examples:"), "{name}");
    }
}
