//! The memory and time that one load may take.
//!
//! Each file has an allowance in proportion to the space that it takes in its source, which for an
//! archive is its packed size. Ordinary content needs a fraction of that, whatever other files do.
//! A file that needs more draws on a reserve, which the whole load shares and which unused
//! allowances fill up again. So a load costs at most the reserve plus a multiple of its input, and
//! never keeps more than [`Limits::load_bytes`].
//!
//! The code that allocates counts on the [`FileMeter`] of the file at hand. Only the [`Budget`] adds
//! files together, in the order of the stack, and no clock is read: every load of one input agrees.

use std::cell::Cell;

use crate::{Limits, runtime::Meter};

/// The steps that a file is allowed for each byte of memory that it is allowed.
const STEPS_PER_ALLOWED_BYTE: usize = 2;

/// Bytes that take one step to allocate and fill.
const BYTES_PER_STEP: usize = 2;

/// Each entry of an archive gets a new, aligned decompressor of about this size, whose place glibc
/// may fail to use for the next.
const DECOMPRESSOR_BYTES: usize = 40 << 10;

/// The bytes of that which an entry's own size covers, for each byte that it is allowed.
const DECOMPRESSOR_BYTES_PER_ALLOWED_BYTE: usize = 2;

/// An amount of memory and time.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cost {
    bytes: usize,
    /// A step is a few nanoseconds.
    steps: usize,
}

impl Cost {
    fn zip(self, other: Self, combine: fn(usize, usize) -> usize) -> Self {
        Self { bytes: combine(self.bytes, other.bytes), steps: combine(self.steps, other.steps) }
    }
}

/// What a load has left.
pub(super) struct Budget<'a> {
    pub(super) limits: &'a Limits,
    reserve: Cost,
    /// What is left of `load_bytes`.
    free_bytes: usize,
    /// The decompressors of tiny entries, which have a reserve that no other cost can use up.
    decompressors: Meter,
}

impl<'a> Budget<'a> {
    pub(super) fn new(limits: &'a Limits) -> Self {
        let reserve = full_reserve(limits);
        Self {
            limits,
            reserve,
            free_bytes: clamp(limits.load_bytes),
            decompressors: Meter::new(reserve.bytes),
        }
    }

    /// Counts the decompressor of an entry of this packed size, and gives whether to unpack it.
    pub(super) fn count_decompressor(&self, packed_bytes: u64) -> bool {
        let covered =
            allowance(self.limits, packed_bytes).bytes.saturating_mul(DECOMPRESSOR_BYTES_PER_ALLOWED_BYTE);
        covered >= DECOMPRESSOR_BYTES || self.decompressors.count(DECOMPRESSOR_BYTES - covered)
    }

    /// A meter for something of this packed size, to [`settle`](Self::settle) before the next is made.
    pub(super) fn meter(&self, packed_bytes: u64) -> FileMeter<'a> {
        FileMeter::new(self.limits, allowance(self.limits, packed_bytes), self.reserve, self.free_bytes)
    }

    /// Whether a file that was read [alone](FileMeter::alone) would have fared the same here.
    pub(super) fn affords(&self, spending: &Spending) -> bool {
        !spending.is_refused && spending.most_bytes <= self.free_bytes
    }

    /// Adds what a file cost, and puts what it has left of its allowance in the reserve.
    pub(super) fn settle(&mut self, &Spending { allowance, used, .. }: &Spending) {
        let reserve = self.reserve.zip(allowance, usize::saturating_add).zip(used, usize::saturating_sub);
        self.reserve = reserve.zip(full_reserve(self.limits), usize::min);
        self.free_bytes -= used.bytes;
    }

    /// Runs `read` on a meter for this packed size, and settles that.
    pub(super) fn spend<T, E>(
        &mut self,
        packed_bytes: u64,
        read: impl FnOnce(&FileMeter<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let meter = self.meter(packed_bytes);
        let outcome = read(&meter);
        self.settle(&meter.spending(outcome.is_ok()));
        outcome
    }

    /// A meter for the bytes that geometries inherit. They follow no file's size, so they have half
    /// a reserve of their own, which no file can use up.
    pub(super) fn inheritance(&self) -> Meter {
        Meter::new((full_reserve(self.limits).bytes / 2).min(self.free_bytes))
    }
}

/// The allowance of something that takes this many bytes of the outermost archive.
fn allowance(limits: &Limits, packed_bytes: u64) -> Cost {
    let bytes = clamp(packed_bytes.saturating_mul(limits.load_ratio));
    Cost { bytes, steps: bytes.saturating_mul(STEPS_PER_ALLOWED_BYTE) }
}

fn full_reserve(limits: &Limits) -> Cost {
    let size = clamp(limits.load_reserve);
    Cost { bytes: size, steps: size }
}

/// A size that stays too large to afford where addresses have 32 bits.
pub(super) fn clamp(size: u64) -> usize {
    usize::try_from(size).unwrap_or(usize::MAX)
}

/// Counts what one file costs, before it is spent. Each method gives whether to go ahead; after one
/// refusal all refuse, and what was made of the file must be thrown away.
pub(super) struct FileMeter<'a> {
    pub(super) limits: &'a Limits,
    allowance: Cost,
    bytes: Meter,
    steps: Meter,
    /// Whether `load_bytes` leaves less than the allowance and the reserve do.
    is_load_full: bool,
    used: Cell<Cost>,
    /// The bytes that have been kept or held.
    most_bytes: Cell<usize>,
}

/// What a file has cost.
#[derive(Default)]
pub(super) struct Spending {
    allowance: Cost,
    used: Cost,
    most_bytes: usize,
    is_refused: bool,
}

impl Spending {
    pub(super) fn kept_bytes(&self) -> usize {
        self.used.bytes
    }
}

impl<'a> FileMeter<'a> {
    fn new(limits: &'a Limits, allowance: Cost, reserve: Cost, free_bytes: usize) -> Self {
        let most = allowance.zip(reserve, usize::saturating_add);
        FileMeter {
            limits,
            allowance,
            bytes: Meter::new(most.bytes.min(free_bytes)),
            steps: Meter::new(most.steps),
            is_load_full: free_bytes <= most.bytes,
            used: Cell::default(),
            most_bytes: Cell::default(),
        }
    }

    /// A meter that needs no other file's cost, as it has no reserve.
    pub(super) fn alone(limits: &'a Limits, packed_bytes: u64) -> Self {
        Self::new(limits, allowance(limits, packed_bytes), Cost::default(), clamp(limits.load_bytes))
    }

    /// A meter for text that has been paid for.
    pub(super) fn unlimited() -> Self {
        const LIMITS: Limits = Limits { file_values: usize::MAX, ..Limits::DEFAULT };
        Self::new(&LIMITS, Cost { bytes: usize::MAX, steps: usize::MAX }, Cost::default(), usize::MAX)
    }

    /// Counts memory that the load keeps.
    pub(super) fn keep(&self, bytes: usize) -> bool {
        self.hold(bytes) && self.record(Cost { bytes, steps: 0 })
    }

    /// Counts memory that is freed once the file is read.
    pub(super) fn hold(&self, bytes: usize) -> bool {
        self.most_bytes.set(self.most_bytes.get().saturating_add(bytes));
        self.bytes.count(bytes) && self.work(bytes / BYTES_PER_STEP)
    }

    /// Counts time.
    pub(super) fn work(&self, steps: usize) -> bool {
        !self.bytes.is_spent() && self.steps.count(steps) && self.record(Cost { bytes: 0, steps })
    }

    /// A file that is refused, or not kept, takes no memory, but has taken its time.
    pub(super) fn spending(&self, is_kept: bool) -> Spending {
        let (used, is_refused) = (self.used.get(), self.is_spent());
        let used = Cost { bytes: if is_kept && !is_refused { used.bytes } else { 0 }, ..used };
        Spending { allowance: self.allowance, used, most_bytes: self.most_bytes.get(), is_refused }
    }

    fn record(&self, cost: Cost) -> bool {
        self.used.set(self.used.get().zip(cost, usize::saturating_add));
        true
    }

    pub(super) fn is_spent(&self) -> bool {
        self.bytes.is_spent() || self.steps.is_spent()
    }

    /// Why a spent meter refused.
    pub(super) fn refusal(&self) -> String {
        let Limits { load_bytes, load_ratio, load_reserve, .. } = self.limits;
        if self.bytes.is_spent() && self.is_load_full {
            return format!(
                "it is left out, as the packs would take more than {load_bytes} bytes of memory (limit `load_bytes`)"
            );
        }
        let resource = if self.bytes.is_spent() { "memory" } else { "time" };
        format!(
            "it is left out, as it would take too much {resource} for its size on disk \
             (limits `load_ratio`, {load_ratio}, and `load_reserve`, {load_reserve})"
        )
    }
}
