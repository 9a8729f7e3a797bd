//! How a command's result becomes a last message and an exit status.
//!
//! Commands write with `writeln!(..)?`, never `println!`, so that a closed pipe arrives here.

use std::process::ExitCode;
use std::{fmt, io};

use molang_jit::Severity;

use crate::diagnostic;

/// An error that has been shown already, and only decides the exit status.
#[derive(Clone, Copy, Debug)]
pub enum Exit {
    /// The input has errors, or a check failed.
    Failed = 1,
    /// The command line is wrong.
    Usage = 2,
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "exit status {}", *self as u8)
    }
}

impl std::error::Error for Exit {}

/// Shows what is wrong with the command line.
pub fn usage(message: impl fmt::Display) -> Exit {
    diagnostic::say(Severity::Error, message);
    Exit::Usage
}

/// Any error but an [`Exit`] is shown, and gives status 1. A reader that has had enough is no error.
pub fn status(result: anyhow::Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let exit = error.downcast_ref::<Exit>().copied().unwrap_or_else(|| {
        diagnostic::say(Severity::Error, format_args!("{error:#}"));
        Exit::Failed
    });
    ExitCode::from(exit as u8)
}
