//! Counts what untrusted content costs, against one of the [`Limits`](super::Limits).
//!
//! Work is counted by the code that does it: the IR builder counts each instruction that it is
//! asked for, and the loader each byte that it keeps. Callers only ask, at the end, whether the
//! meter is spent. Once it is, whatever was being made is incomplete, and must be thrown away.

use std::cell::Cell;
use std::rc::Rc;

/// An allowance that runs down. Clones share it.
#[derive(Clone, Debug)]
pub(crate) struct Meter(Rc<Cell<Option<usize>>>);

impl Meter {
    pub fn new(limit: usize) -> Self {
        Self(Rc::new(Cell::new(Some(limit))))
    }

    /// Counts `amount`, and gives whether all so far is within the limit.
    #[inline]
    pub fn count(&self, amount: usize) -> bool {
        self.0.set(self.0.get().and_then(|left| left.checked_sub(amount)));
        !self.is_spent()
    }

    /// How much more can be counted.
    #[cfg(feature = "pack")]
    pub fn left(&self) -> usize {
        self.0.get().unwrap_or(0)
    }

    #[inline]
    pub fn is_spent(&self) -> bool {
        self.0.get().is_none()
    }
}
