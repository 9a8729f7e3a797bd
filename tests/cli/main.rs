//! The `molang` program, run as a user runs it. Each module covers one command.
#![cfg(feature = "cli")]

mod animate;
mod cases;
mod check;
mod eval;
mod particles;
mod plot;
#[path = "../support/process.rs"]
mod process;
mod tools;

use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;

struct Ran {
    status: i32,
    out: String,
    err: String,
}

/// The folder of real packs, which must exist.
fn real_packs() -> PathBuf {
    let root = PathBuf::from(std::env::var_os("MOLANG_TEST_PACKS").expect("MOLANG_TEST_PACKS is not set"));
    assert!(root.join("vanilla").is_dir(), "{} has no folder `vanilla`", root.display());
    root
}

fn command(args: &[&str]) -> Command {
    let mut command = process::command(env!("CARGO_BIN_EXE_molang"));
    command.args(args).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command
}

fn finish(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

fn molang(args: &[&str]) -> Ran {
    finish(&mut command(args))
}

fn piped(args: &[&str], input: impl AsRef<[u8]>) -> Ran {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).unwrap();
    file.rewind().unwrap();
    finish(command(args).stdin(file))
}

impl Ran {
    /// The output of a run that must have succeeded.
    #[track_caller]
    fn ok(self) -> String {
        assert_eq!(self.status, 0, "{}{}", self.out, self.err);
        self.out
    }

    #[track_caller]
    fn fails(self, status: i32, message: &str) {
        assert!(self.status == status && self.err.contains(message), "{}: {}", self.status, self.err);
    }
}
