//! Where a generator's decisions come from.

/// A source of decisions. Generators make their simplest choice for 0, so one that has run dry can
/// answer 0 for ever.
pub trait Choices {
    /// A number in `0..count`.
    fn below(&mut self, count: u32) -> u32;

    fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == count - 1
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u32) as usize].clone()
    }

    /// One of some words, which have spaces between them.
    fn word(&mut self, words: &str) -> String {
        self.pick(&Vec::from_iter(words.split_whitespace())).to_owned()
    }
}

/// A linear congruential generator. Recorded digests depend on it, so it is no library's.
pub struct Seeded(u64);

impl Seeded {
    pub fn new(seed: u64) -> Self {
        Self(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29))
    }
}

impl Choices for Seeded {
    fn below(&mut self, count: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * u64::from(count)) >> 32) as u32
    }
}
