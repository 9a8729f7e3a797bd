//! Starts a program that was built with the tests.

use std::ffi::OsStr;
use std::process::Command;

/// Where cargo runs the tests through an emulator, the program needs it too.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let runner = std::env::var("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER").unwrap_or_default();
    let emulator = runner.split_whitespace().filter(|_| cfg!(target_arch = "aarch64")).map(OsStr::new);
    let words: Vec<_> = emulator.chain([program.as_ref()]).collect();
    let mut command = Command::new(words[0]);
    command.args(&words[1..]);
    command
}
