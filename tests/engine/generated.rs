//! Generated programs do the same however they are run, and on every processor.
//!
//! `MOLANG_TEST_SCALE` multiplies the number of cases.

use std::panic::catch_unwind;

use molang_jit::Target;

use crate::support::case::Case;
use crate::support::choices::Seeded;

fn seeds(first: u64, count: u64) -> std::ops::Range<u64> {
    let scale = std::env::var("MOLANG_TEST_SCALE").map_or(1.0, |scale| scale.parse().expect("a number"));
    first..first + (count as f64 * scale) as u64
}

fn check(seed: u64, target: Target) -> Option<Vec<String>> {
    Case::generate(&mut Seeded::new(seed)).check(target)
}

fn check_all(seeds: std::ops::Range<u64>, target: Target) {
    let (count, mut discarded, mut failed) = (seeds.end - seeds.start, 0, Vec::new());
    for seed in seeds {
        match catch_unwind(|| check(seed, target)) {
            Ok(outcome) => discarded += u64::from(outcome.is_none()),
            Err(_) if failed.len() < 8 => failed.push(seed),
            Err(_) => break,
        }
    }
    assert_eq!(failed, [0; 0], "these seeds failed");
    assert!(discarded <= 3 + count / 16, "{discarded} of {count} cases were discarded");
}

#[test]
fn every_way_of_running_agrees() {
    check_all(seeds(1 << 32, 200), Target::Host);
}

#[test]
#[cfg(all(feature = "jit", target_arch = "x86_64"))]
fn baseline_x86_64_agrees() {
    check_all(seeds(2 << 32, 100), Target::X86_64);
}

/// The digest changes when the generator does, or when the engine's results do.
#[test]
fn results_are_the_same_on_every_processor() {
    let text = (0..150).filter_map(|seed| check(seed, Target::Host)).flatten();
    let fnv = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let digest = text.flat_map(String::into_bytes).fold(0xcbf2_9ce4_8422_2325, fnv);
    assert_eq!(format!("{digest:016x}"), "ea78a709b63bb601");
}

#[test]
#[cfg(feature = "jit")]
fn every_kind_of_instruction_compiles_for_both_processors() {
    let mut ir = String::new();
    for seed in (3 << 32)..(3 << 32) + 400 {
        let case = Case::generate(&mut Seeded::new(seed));
        let Ok(code) = case.compile(molang_jit::Compile::Never, Target::Host) else { continue };
        let explanation = code.fused.explain();
        ir += &explanation.optimised_ir();
        for target in [Target::Aarch64, Target::X86_64] {
            for listing in [explanation.assembly(target), explanation.batch_assembly(target)] {
                let listing = listing.unwrap_or_else(|reason| panic!("{reason} for {}", case.listing()));
                assert!(listing.contains("ret"), "{listing}");
            }
        }
    }
    let words: std::collections::HashSet<_> = ir.split([' ', '[', '(']).collect();
    let wanted = "add sub mul div min max mod copy_sign neg abs sqrt floor ceil trunc sin cos exp ln pow asin \
        acos atan atan2 less less_or_equal equal not_equal same_bits is_nan has not and or from_bool copy \
        select next_random random_unit lookup load load_number load_local store store_local output call spend \
        bail jump branch_if branch_unless reading is_number is_alive is_removed length entity_at \
        combine_entities log member open snapshot get_member set_member arrow_get arrow_set query report_unset \
        report_budget";
    let missing: Vec<_> = wanted.split_whitespace().filter(|word| !words.contains(word)).collect();
    assert_eq!(missing, [""; 0], "no generated program has these");
}
