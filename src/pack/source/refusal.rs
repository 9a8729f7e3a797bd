//! Why a file or an archive was not read.

use std::io;

use zip::result::ZipError;

use crate::pack::{Problem, ProblemCode, budget::FileMeter, problem::Origin};

#[derive(Clone)]
pub(in crate::pack) struct Refusal {
    code: ProblemCode,
    message: String,
    /// Whether it costs the outermost archive, and not just one file.
    pub(super) is_fatal: bool,
}

impl Refusal {
    pub(super) fn unreadable(cause: impl std::fmt::Display) -> Self {
        Self { code: ProblemCode::Unreadable, message: format!("cannot be read: {cause}"), is_fatal: false }
    }

    pub(super) fn past_limit(message: String) -> Self {
        Self { code: ProblemCode::LimitExceeded, message, is_fatal: false }
    }

    /// Passes if `meter` has afforded all so far.
    pub(super) fn unless_affordable(meter: &FileMeter<'_>) -> Result<(), Self> {
        if meter.is_spent() { Err(Self::past_limit(meter.refusal())) } else { Ok(()) }
    }

    pub(in crate::pack) fn at(self, origin: Origin) -> Problem {
        Problem::error(self.code, origin, self.message)
    }

    pub(super) fn fatal(self) -> Self {
        Self { is_fatal: true, ..self }
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self::unreadable(error)
    }
}

impl From<ZipError> for Refusal {
    fn from(error: ZipError) -> Self {
        Self::unreadable(error)
    }
}
