//! Working memory that each thread keeps between runs.

use std::cell::Cell;

use crate::runtime::Word;

/// A callback that evaluates again takes a second buffer, so they form a stack.
#[derive(Default)]
struct Buffer {
    words: Vec<Word>,
    below: Option<Box<Buffer>>,
}

thread_local! {
    static TOP: Cell<Option<Box<Buffer>>> = const { Cell::new(None) };
}

/// Lends `run` `len` words, which hold anything. Nothing of the thread is borrowed meanwhile, as a
/// callback on a fiber may go on elsewhere.
#[inline(always)]
pub(super) fn with_spare<T>(len: usize, run: impl FnOnce(&mut [Word]) -> T) -> T {
    let pop = |top: &Cell<Option<Box<Buffer>>>| {
        let mut buffer = top.take()?;
        if buffer.below.is_some() {
            top.set(buffer.below.take());
        }
        Some(buffer)
    };
    let mut buffer = TOP.try_with(pop).ok().flatten().unwrap_or_default();
    if buffer.words.len() < len {
        buffer.words.resize(len, Word::ZERO);
    }
    let result = run(&mut buffer.words[..len]);
    let _ = TOP.try_with(|top| {
        if let Some(below) = top.take() {
            buffer.below = Some(below);
        }
        top.set(Some(buffer));
    });
    result
}
