//! Resident memory and mappings. They belong to the whole process, so these checks have one to
//! themselves, and take turns.

#![cfg(all(target_os = "linux", feature = "jit"))]

use std::fs::read_to_string;
use std::sync::Mutex;

use molang_jit::{Engine, Program};

static TURN: Mutex<()> = Mutex::new(());

fn resident_bytes() -> usize {
    let status = read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<usize>().unwrap() * 1024
}

/// Also checks that none is both writable and executable.
fn mapping_count() -> usize {
    let maps = read_to_string("/proc/self/maps").unwrap();
    assert_eq!(maps.lines().find(|line| line.contains(" rwx")), None);
    maps.lines().count()
}

fn expression(index: usize) -> String {
    format!("math.cos(q.anim_time * 38.17 + {index}) * q.modified_move_speed * 80 - this")
}

fn engine(cache_capacity: usize) -> Engine {
    Engine::builder().all_inputs().cache_capacity(cache_capacity).build().unwrap()
}

/// With `one_by_one`, each program runs before the next is loaded. Gives them, so that their memory is
/// not reused.
fn programs_are_small(one_by_one: bool) -> Vec<Program> {
    const COUNT: usize = 12_000;
    let engine = engine(0);
    let (mut state, before) = (engine.state(), resident_bytes());
    let mut load = |index| {
        let program = engine.compile(&expression(index)).unwrap();
        assert!(!one_by_one || program.eval(&mut state, &()) == 0.0);
        program
    };
    let programs: Vec<_> = (0..COUNT).map(&mut load).collect();
    assert!(programs.iter().all(|program| program.eval(&mut state, &()) == 0.0));
    assert_eq!(engine.statistics().compiles, COUNT as u64);
    let each = (resident_bytes() - before) / COUNT;
    println!("{each} resident bytes for each program, {} mappings", mapping_count());
    assert!(each <= 2048, "{each} bytes for each program");
    programs
}

fn soak(cycles: usize) {
    let engine = engine(16);
    let mut state = engine.state();
    let mut run = |indices: std::ops::Range<usize>| {
        for index in indices {
            assert_eq!(engine.compile(&expression(index)).unwrap().eval(&mut state, &()), 0.0);
        }
        (resident_bytes(), mapping_count())
    };
    let (before, after) = (run(0..500), run(500..cycles));
    println!("resident bytes and mappings went from {before:?} to {after:?}");
    assert_eq!(engine.statistics().compiles, cycles as u64);
    assert!(after.0 < before.0 + (1 << 20) && after.1 < before.1 + 32, "from {before:?} to {after:?}");
}

/// The soak comes first: it frees little, and would not notice a leak into memory freed before it.
#[test]
fn memory_is_flat_and_programs_are_small() {
    let _turn = TURN.lock();
    soak(4000);
    let _kept = programs_are_small(false);
    if cfg!(target_arch = "x86_64") {
        programs_are_small(true);
    }
}

#[test]
#[ignore = "takes a minute"]
fn memory_is_flat_over_a_long_soak() {
    let _turn = TURN.lock();
    soak(200_000);
}
