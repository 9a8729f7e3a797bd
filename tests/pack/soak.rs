//! Reloading packs again and again while other threads pose.

#[path = "../support/process.rs"]
mod process;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use molang_jit::Engine;
use molang_jit::pack::{LoadOptions, Resources};

use crate::crowds::busy;
use crate::rig::{crowd_of, play};

/// Resident bytes and memory mappings, each 0 where the system does not tell.
fn footprint() -> (usize, usize) {
    let mappings = std::fs::read_to_string("/proc/self/maps").map_or(0, |maps| maps.lines().count());
    (memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem), mappings)
}

fn soak(test: &str, reloads: usize) {
    // Other tests in this process would move its footprint.
    if std::env::var_os("MOLANG_TEST_ALONE").is_none() {
        let mut alone = process::command(std::env::current_exe().unwrap());
        alone.args(["--exact", test, "--include-ignored", "--nocapture"]).env("MOLANG_TEST_ALONE", "1");
        let output = alone.output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
        println!("{text}");
        return assert!(output.status.success() && text.contains("1 passed"));
    }
    let engine = Engine::new();
    let load = |edition: usize| {
        let mob = busy().script("pre_animation", format!("v.edition{edition} = 'edition {edition}';"));
        Resources::load(&engine, &[mob.source()], &LoadOptions::new()).entity("test:mob").unwrap()
    };
    let (latest, done) = (Mutex::new(load(0)), AtomicBool::new(false));
    let pose = || {
        let mut crowd = crowd_of(&latest.lock().unwrap().clone(), 100);
        while !done.load(Relaxed) {
            let entity_type = latest.lock().unwrap().clone();
            if entity_type.layout() != crowd.entity_type().layout() {
                crowd.reload(&entity_type, &());
            }
            play(&mut crowd, 0.05);
            assert!(crowd.channels().iter().all(|channel| channel.is_finite()));
            std::thread::yield_now();
        }
    };
    let reload = |editions: std::ops::Range<usize>| {
        for edition in editions {
            let entity_type = load(edition);
            *latest.lock().unwrap() = entity_type.clone();
            entity_type.backend();
        }
        footprint()
    };
    let (before, after) = std::thread::scope(|scope| {
        scope.spawn(pose);
        scope.spawn(pose);
        let footprints = scope.spawn(|| (reload(0..20), reload(20..20 + reloads))).join();
        done.store(true, Relaxed);
        footprints.unwrap()
    });
    println!("resident bytes and mappings: {before:?}, then {after:?}");
    assert!(after.0 < before.0 + (8 << 20) && after.1 < before.1 + 24);
    drop(latest);
    assert_eq!(engine.statistics().code_bytes, 0);
}

#[test]
fn forty_reloads_leave_nothing_behind() {
    soak("soak::forty_reloads_leave_nothing_behind", 40);
}

#[test]
#[ignore = "slow"]
fn five_hundred_reloads_leave_nothing_behind() {
    soak("soak::five_hundred_reloads_leave_nothing_behind", 500);
}
