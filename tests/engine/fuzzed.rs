//! The fuzz targets' checks, on inputs that once failed them and on a few that never did.

use crate::support::fuzzed;

#[test]
fn sources() {
    for source in ["v.a.b = 1; t.c = v.a; return t.c.b + q.echo('x', [2]);", "(texture.a(1", "'\u{1b}' +"] {
        (0..=255).step_by(5).for_each(|flags| fuzzed::source(&[source.as_bytes(), &[flags]].concat()));
    }
}

#[test]
fn programs() {
    // A batch and the host once held such a struct differently, and so spent the budget differently.
    fuzzed::programs(include_bytes!("finds/struct-written-through-arrow.bin"));
    fuzzed::programs(b"");
    fuzzed::programs(b"any bytes at all make a valid program");
}

#[test]
#[cfg(feature = "pack")]
fn packs() {
    let sample = walkdir::WalkDir::new("examples/sample-pack").into_iter();
    let files: Vec<_> = sample.filter_map(|file| std::fs::read(file.unwrap().path()).ok()).collect();
    fuzzed::packs(&[b"{}\x0c".as_slice(), &files.join(&0x0c)].concat());
    fuzzed::packs(b"PK\x03\x04");
}
