//! Generated packs, played in every way.
//!
//! `MOLANG_TEST_SCALE` multiplies the number of cases.

use crate::choices::Seeded;
use crate::packs::{CROWD_SIZES, Coverage, GeneratedPack};

#[test]
fn crowds_agree_with_the_plain_build_played_one_entity_at_a_time() {
    let scale: usize = std::env::var("MOLANG_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap());
    let mut coverage = Coverage::default();
    for (seed, size) in (0..).zip(CROWD_SIZES.repeat(24 * scale)) {
        println!("seed {seed}");
        GeneratedPack::generate(&mut Seeded::new(seed)).check(size, seed, &mut coverage);
    }
    println!("{coverage:?}");
    let Coverage { poses, finite, diverged, effects, spent_budgets } = coverage;
    assert!(finite > poses / 2 && diverged > poses / 8, "{coverage:?}");
    assert!(effects > poses / 20 && spent_budgets > 0, "{coverage:?}");
}
