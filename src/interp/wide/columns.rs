//! The columns of a tile, and loops over their lanes.

use std::cell::Cell;
use std::hint::black_box;
use std::ops::Range;

use crate::ir::plan::Column;
use crate::runtime::{GROUP, TILE, Word};

/// Lanes in the widest vector. Narrower ones take this many at a time too, which unrolls their loops.
pub(super) const WIDE: usize = 16;

/// The same for long bodies in doubles, of which the compiler would not unroll as many.
pub(super) const HALF: usize = 8;

/// The lanes of one column that are in the window. They are cells, as a result may replace an operand.
pub(super) type Lanes<'a> = &'a [Cell<Word>];

/// All the memory that steps compute on.
pub(in crate::interp) struct Columns<'a> {
    pub slots: Lanes<'a>,
    pub stride: usize,
    pub scratch: Lanes<'a>,
    pub tables: &'a [Box<[Word]>],
    pub window: Range<usize>,
}

impl<'a> Columns<'a> {
    /// The lanes of a column, or the word that is in them all.
    #[inline(always)]
    pub(super) fn get(&self, column: Column) -> Result<Lanes<'a>, Word> {
        let (memory, start) = match column {
            Column::Constant(word) => return Err(word),
            Column::Slot(slot) => (self.slots, slot.index() * self.stride),
            Column::Scratch(index) => (self.scratch, index as usize * TILE),
        };
        Ok(&memory[start + self.window.start..][..self.window.end - self.window.start])
    }

    /// The word in one lane, counted from the window's first.
    #[inline(always)]
    pub(super) fn word(&self, column: Column, lane: usize) -> Word {
        self.get(column).map_or_else(|word| word, |lanes| lanes[lane].get())
    }

    /// The part of the window from the first group to the last that has a lane of `mask`.
    pub fn span(&self, mask: Column) -> Option<Range<usize>> {
        let lanes = match self.get(mask) {
            Ok(lanes) if lanes.len() > 1 => lanes,
            _ => return (self.word(mask, 0) != Word::ZERO).then(|| self.window.clone()),
        };
        let groups = || lanes.as_chunks::<GROUP>().0.iter();
        let is_set = |group: &[Cell<Word>; GROUP]| group.iter().fold(0, |any, lane| any | lane.get().0) != 0;
        let (first, last) = (groups().position(is_set)?, groups().rposition(is_set)?);
        Some(self.window.start + first * GROUP..self.window.start + (last + 1) * GROUP)
    }
}

/// An operand of a loop.
pub(super) trait Source: Copy {
    /// Its first `len` lanes. Cutting every operand to one length lets the compiler drop the bounds checks.
    #[inline(always)]
    fn cut(self, len: usize) -> Self {
        let _ = len;
        self
    }

    fn load<const N: usize>(self, at: usize) -> [Word; N];
}

impl Source for Word {
    #[inline(always)]
    fn load<const N: usize>(self, _: usize) -> [Word; N] {
        [self; N]
    }
}

impl Source for Lanes<'_> {
    #[inline(always)]
    fn cut(self, len: usize) -> Self {
        &self[..len]
    }

    #[inline(always)]
    fn load<const N: usize>(self, at: usize) -> [Word; N] {
        // A build for size would not inline `array::from_fn`.
        let (lanes, mut words) = (&self[at..at + N], [Word::ZERO; N]);
        for lane in 0..N {
            words[lane] = lanes[lane].get();
        }
        words
    }
}

/// For operands that are seldom constant, or for loops that do enough to hide the test.
impl Source for Result<Lanes<'_>, Word> {
    #[inline(always)]
    fn cut(self, len: usize) -> Self {
        self.map(|lanes| lanes.cut(len))
    }

    #[inline(always)]
    fn load<const N: usize>(self, at: usize) -> [Word; N] {
        match self {
            Ok(lanes) => lanes.load(at),
            Err(word) => word.load(at),
        }
    }
}

/// What to do in each lane of a loop. It gives a word to store, and bits that the loop collects.
pub(super) trait Body: Fn([Word; 3]) -> (Word, u32) {}
impl<F: Fn([Word; 3]) -> (Word, u32)> Body for F {}

/// Runs `body` on `len` lanes, which are whole groups, `N` at a time. Stores its results in `to`, if
/// there is one, and gives whether it gave any bit.
#[inline(always)]
pub(super) fn for_lanes<const N: usize>(
    len: usize,
    to: Option<Lanes<'_>>,
    (a, b, c): (impl Source, impl Source, impl Source),
    body: impl Body,
) -> bool {
    let (to, sources) = (to.map(|to| to.cut(len)), (a.cut(len), b.cut(len), c.cut(len)));
    let (mut any, mut narrow) = (0, [0; GROUP]);
    if len >= N {
        let mut wide = [0; N];
        for vectors in 0..len / N {
            vector(vectors * N, to, sources, &body, &mut wide);
        }
        any = wide.into_iter().fold(0, |any, bits| any | bits);
    }
    for groups in len / N * (N / GROUP)..len / GROUP {
        vector(groups * GROUP, to, sources, &body, &mut narrow);
    }
    narrow.into_iter().fold(any, |any, bits| any | bits) != 0
}

#[inline(always)]
fn vector<const N: usize>(
    at: usize,
    to: Option<Lanes<'_>>,
    (a, b, c): (impl Source, impl Source, impl Source),
    body: &impl Body,
    bits: &mut [u32; N],
) {
    // This keeps the compiler from vectorising the loop around these lanes too, by gathering words.
    black_box(());
    // Every load comes before every store, so the lanes are independent even if the columns are one.
    let (a, b, c, mut results) = (a.load::<N>(at), b.load::<N>(at), c.load::<N>(at), [Word::ZERO; N]);
    for lane in 0..N {
        let (result, own_bits) = body([a[lane], b[lane], c[lane]]);
        (results[lane], bits[lane]) = (result, bits[lane] | own_bits);
    }
    if let Some(to) = to {
        let to = &to[at..at + N];
        for lane in 0..N {
            to[lane].set(results[lane]);
        }
    }
}
