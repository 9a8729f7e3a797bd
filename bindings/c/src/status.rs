//! How a call ends.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// For any but `OK`, `molang_last_error` tells more.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum MolangStatus {
    Ok,
    /// A pointer is null, a text is not UTF-8, an index is out of range, or handles do not belong together.
    BadArgument,
    /// A buffer is too short. Its count has been set to the length that it needs.
    ShortBuffer,
    /// An expression, a name or a file is faulty.
    BadContent,
    /// The packs have nothing of that name.
    NotFound,
    /// A limit refuses it.
    Refused,
    /// A callback gave false, which ended the call.
    CallbackFailed,
    /// A fault of the library.
    Internal,
}

/// One pointer, so that a call that succeeds ends with next to no work.
pub(crate) struct Failure(Box<(MolangStatus, String)>);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl MolangStatus {
    #[cold]
    pub(crate) fn because(self, cause: impl Display) -> Failure {
        Failure((self, cause.to_string()).into())
    }
}

#[inline]
pub(crate) fn require(holds: bool, otherwise: &str) -> Outcome {
    holds.ok_or_else(|| MolangStatus::BadArgument.because(otherwise))
}

pub(crate) fn content<T>(result: Result<T, impl Display>) -> Outcome<T> {
    result.map_err(|error| MolangStatus::BadContent.because(error))
}

pub(crate) fn found<T>(thing: Option<T>, name: &str) -> Outcome<T> {
    thing.ok_or_else(|| MolangStatus::NotFound.because(format_args!("the packs have no {name:?}")))
}

/// Leaves the engine from within a callback.
pub(crate) fn abandon(failure: Failure) -> ! {
    std::panic::resume_unwind(Box::new(failure))
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

#[inline]
pub(crate) fn guard(body: impl FnOnce() -> Outcome) -> MolangStatus {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => MolangStatus::Ok,
        Ok(Err(failure)) => record(failure),
        Err(panic) => record(panic.downcast::<Failure>().map_or_else(
            |other| {
                MolangStatus::Internal
                    .because(other.downcast_ref::<String>().map_or("a panic", String::as_str))
            },
            |failure| *failure,
        )),
    }
}

#[cold]
fn record(failure: Failure) -> MolangStatus {
    let (status, message) = *failure.0;
    let _ = LAST_ERROR
        .try_with(|last| last.replace(CString::new(message.replace('\0', "\\0")).unwrap_or_default()));
    status
}

/// Why the last call that failed on this thread did so. It lasts until the next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn molang_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}
