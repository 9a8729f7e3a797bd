//! Any Molang value in 32 bits.
//!
//! A number is its own bits. Everything else is a *signalling* NaN, which arithmetic never
//! produces, so one unordered comparison tells a plain number from all that needs a closer look.
//! Numbers from outside pass through [`Word::number`], and so cannot forge a handle.

use std::fmt;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Word(pub u32);

/// The kinds of word that are not numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Tag {
    Unset,
    /// What a routine gives when a limit ends the evaluation.
    Fault,
    /// A string or resource that is a literal of some program: an index in the layout.
    Symbol,
    /// Any other value: an index in the entity's heap.
    Object,
    /// A struct whose members are in the slots below this one. They lie over the heap struct at
    /// its index, if that is not 0. A node never leaves its slot.
    Node,
}

impl Tag {
    /// A word has this tag if `word & mask == bits`.
    pub const fn mask_and_bits(self) -> (u32, u32) {
        match self {
            Tag::Unset => (!0, 0x7f80_0001),
            Tag::Fault => (!0, 0x7f80_0002),
            Tag::Symbol => (0xfff0_0000, 0x7f90_0000),
            Tag::Node => (0xffe0_0000, 0x7fa0_0000),
            Tag::Object => (0xffe0_0000, 0xffa0_0000),
        }
    }

    /// How many indices fit.
    pub const fn capacity(self) -> usize {
        !self.mask_and_bits().0 as usize + 1
    }
}

impl Word {
    pub const ZERO: Word = Word(0);
    pub const ONE: Word = Word(1f32.to_bits());
    pub const UNSET: Word = Word::tagged(Tag::Unset, 0);
    pub const FAULT: Word = Word::tagged(Tag::Fault, 0);

    #[inline]
    pub fn number(value: f32) -> Word {
        Word(if value.is_nan() { f32::NAN } else { value }.to_bits())
    }

    #[inline]
    pub fn truth(value: bool) -> Word {
        if value { Word::ONE } else { Word::ZERO }
    }

    /// A condition as vector code holds it: every bit set, or none.
    #[inline]
    pub const fn mask(holds: bool) -> Word {
        Word(if holds { !0 } else { 0 })
    }

    pub const fn tagged(tag: Tag, index: usize) -> Word {
        debug_assert!(index < tag.capacity());
        Word(tag.mask_and_bits().1 | index as u32)
    }

    /// The same bits as a float, which is some NaN if this is no number.
    #[inline]
    pub fn float(self) -> f32 {
        f32::from_bits(self.0)
    }

    #[inline]
    pub fn is(self, tag: Tag) -> bool {
        let (mask, bits) = tag.mask_and_bits();
        self.0 & mask == bits
    }

    #[inline]
    pub fn index(self, tag: Tag) -> Option<usize> {
        self.is(tag).then_some((self.0 & !tag.mask_and_bits().0) as usize)
    }

    #[inline]
    pub fn is_number(self) -> bool {
        const QUIET: u32 = 1 << 22;
        !self.float().is_nan() || self.0 & QUIET != 0
    }
}

impl fmt::Debug for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Word::UNSET => f.write_str("unset"),
            Word::FAULT => f.write_str("fault"),
            word => match word.index(Tag::Symbol) {
                Some(index) => write!(f, "symbol{index}"),
                None if word.is_number() => write!(f, "{:?}", word.float()),
                None => write!(f, "{:#x}", word.0),
            },
        }
    }
}
