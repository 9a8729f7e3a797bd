//! Loads packs from disk, beside parsing their JSON from memory on one thread.
//!
//! Usage: `cargo bench --bench load [-- PACK...]`. With no pack, two add-ons of 80 MB are generated.

#[path = "support/addon.rs"]
mod addon;
#[expect(dead_code, reason = "other benchmarks need the rest")]
mod support;

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Duration;

use molang_jit::Engine;
use molang_jit::pack::{Checker, LoadOptions, PackSource, Resources};
use serde_json::json;
use support::{fastest, timed};

/// The folders of a resource pack's definitions.
const FOLDERS: [&str; 7] = [
    "entity",
    "attachables",
    "animations",
    "animation_controllers",
    "render_controllers",
    "models",
    "particles",
];

/// The bytes of the pack's JSON, and the time that the parser alone takes for them.
fn json_alone(root: &Path) -> (usize, Duration) {
    let files =
        FOLDERS.iter().flat_map(|folder| walkdir::WalkDir::new(root.join(folder))).filter_map(Result::ok);
    let files = files.filter(|file| file.path().extension().is_some_and(|ending| ending == "json"));
    let texts: Vec<_> = files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect();
    let parse = |text: &String| _ = black_box(jsonc_parser::parse_to_value(text, &Default::default()));
    (texts.iter().map(String::len).sum(), fastest(1.0, || timed(|| texts.iter().for_each(parse))))
}

fn report(name: &str, root: &Path) {
    let (engine, packs) = (Engine::new(), [PackSource::path(root)]);
    let load = || Resources::load(&engine, &packs, &LoadOptions::new());
    // Allocations are counted by thread, so this load has only one.
    let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started");
    let kept = alone.install(|| {
        let mut loaded = None;
        allocation_counter::measure(|| loaded = Some(load())).bytes_current
    });
    let time_load = || {
        let mut loaded = None;
        timed(|| loaded = Some(load()))
    };
    let (loading, on_one_thread) = (fastest(2.0, time_load), alone.install(|| fastest(1.0, time_load)));
    let checking = fastest(1.0, || timed(|| drop(Checker::new(&engine).check(&packs))));
    let ((bytes, parsing), rounded) = (json_alone(root), |number: f64| (number * 100.0).round() / 100.0);
    let ms = |time: Duration| rounded(time.as_secs_f64() * 1e3);
    let line = json!({
        "name": name,
        "json_mb": rounded(bytes as f64 / 1e6),
        "parse_ms": ms(parsing),
        "load_ms": ms(loading),
        "load_on_one_thread_ms": ms(on_one_thread),
        "check_ms": ms(checking),
        "time_ratio": rounded(loading.div_duration_f64(parsing)),
        "memory_ratio": rounded(kept as f64 / bytes as f64),
    });
    println!("{line}");
}

fn main() -> std::io::Result<()> {
    let paths: Vec<PathBuf> = support::arguments().iter().map(PathBuf::from).collect();
    paths.iter().for_each(|path| report(&path.to_string_lossy(), path));
    for (name, mobs, is_indented) in [("indented", 1720, true), ("minified", 5900, false)] {
        if paths.is_empty() {
            let root = tempfile::tempdir()?;
            addon::write(root.path(), &addon::Shape { mobs, bones: 40, is_indented })?;
            report(name, root.path());
        }
    }
    Ok(())
}
