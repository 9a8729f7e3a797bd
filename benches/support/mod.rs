//! What the benchmarks share.

use std::time::{Duration, Instant};

/// The arguments that are no flags. Cargo adds `--bench`.
pub fn arguments() -> Vec<String> {
    std::env::args().skip(1).filter(|arg| !arg.starts_with("--")).collect()
}

/// The shortest of the times that `round` reports, over about `seconds` and at least three rounds.
pub fn fastest(seconds: f64, mut round: impl FnMut() -> Duration) -> Duration {
    let (begun, mut best, mut rounds) = (Instant::now(), Duration::MAX, 0);
    while rounds < 3 || begun.elapsed().as_secs_f64() < seconds {
        (best, rounds) = (best.min(round()), rounds + 1);
    }
    best
}

pub fn timed(job: impl FnOnce()) -> Duration {
    let start = Instant::now();
    job();
    start.elapsed()
}

/// Nanoseconds for each of `count`, to three decimals.
pub fn nanoseconds_each(time: Duration, count: usize) -> f64 {
    (time.as_secs_f64() * 1e12 / count.max(1) as f64).round() / 1e3
}

/// The 32-bit FNV-1a hash.
pub fn hash(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
