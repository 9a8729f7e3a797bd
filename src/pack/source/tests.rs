//! Folders, archives and their limits.

use std::fs;

use super::gather::{MAX_ARCHIVE_DEPTH, MAX_PATH};
use crate::{
    Limits,
    pack::{PackSource, load::Loaded, testing::*},
};

fn load_limited(source: &PackSource, set: impl FnOnce(&mut Limits)) -> Loaded {
    let mut limits = Limits::default();
    set(&mut limits);
    load_within(std::slice::from_ref(source), &limits)
}

fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

/// The same files in memory, in an archive and in a folder, which lasts as long as the guard.
fn every_source(files: &[(&str, &str)]) -> ([PackSource; 3], tempfile::TempDir) {
    let root = folder(files);
    ([pack(files), PackSource::archive("pack", zip(files)), PackSource::path(&root)], root)
}

#[test]
fn every_kind_of_source_finds_the_same_packs() {
    let (sources, _guard) = every_source(&[
        ("Z/deep/Manifest.JSON", &manifest("1.18.10")),
        ("Z/deep/Animations/Z.JSON", &animation("z")),
        ("Z/deep/Textures/broken.json", "{"),
        ("Z/deep/items/broken.json", "{"),
        ("Z/deep/Animations/._Z.json", "{"),
        ("__MACOSX/Z/manifest.json", "{"),
        ("a/manifest.json", &manifest("1.16.0")),
        ("a/animations/b.json", &animation("b")),
        ("a/animations/A.json", &animation("a")),
        ("bp/manifest.json", r#"{"modules": [{"type": "data"}]}"#),
        ("bp/animations/a.json", &animation("server")),
        ("loose.json", &animation("loose")),
    ]);
    for source in sources {
        let loaded = load_stack(&[source]);
        assert_eq!((messages(&loaded), animation_ids(&loaded)), (vec![], vec!["loose", "a", "b", "z"]));
        let file = &loaded.definitions.animations[3].id.location.file;
        assert_eq!((&*file.name, file.pack.version), ("Animations/Z.JSON", "1.18.10".parse().ok()));
        assert!(file.pack.name.ends_with("/Z/deep"));
    }
}

#[test]
fn a_path_may_be_an_addon_or_one_file() {
    let root = folder(&[("one.txt", &animation("one"))]);
    let inner =
        zip(&[("rp\\manifest.json", manifest("1.20.0")), ("rp\\animations\\a.json", animation("two"))]);
    fs::write(root.path().join("x.McAddon"), zip(&[("rp.mcpack", inner)])).unwrap();
    let loaded = load_stack(
        &["one.txt", "x.McAddon", "absent", "absent.zip"]
            .map(|name| PackSource::path(root.path().join(name))),
    );
    assert_eq!((codes(&loaded), animation_ids(&loaded)), (vec!["unreadable"; 2], vec!["one", "two"]));
    assert!(
        loaded.definitions.animations.values().any(|found| found
            .id
            .location
            .file
            .pack
            .name
            .ends_with("x.McAddon/rp.mcpack/rp"))
    );
}

#[test]
fn subpacks_and_backups_are_passed_over_aloud() {
    let loaded = load_stack(&[pack(&[
        ("manifest.json", "{}"),
        ("backup.zip", "never opened"),
        ("SubPacks/x/manifest.json", "{}"),
        ("SubPacks/x/a.json", &animation("a")),
    ])]);
    assert_eq!((codes(&loaded), animation_ids(&loaded)), (vec!["skipped"; 2], vec![]));
}

#[test]
fn an_empty_or_broken_source_is_reported() {
    let loaded = load_stack(&[pack(&[("a.ogg", "")]), PackSource::archive("a.zip", "no archive")]);
    assert_eq!(codes(&loaded), ["no-content", "unreadable"]);
}

#[test]
fn file_bytes_costs_the_large_file_alone() {
    let large = animation("large");
    let (sources, _guard) = every_source(&[("a.json", &large), ("b.json", &animation("b"))]);
    for source in &sources {
        let at = load_limited(source, |limits| limits.file_bytes = large.len() as u64);
        assert_eq!((codes(&at), animation_ids(&at)), (vec![], vec!["large", "b"]));
        let past = load_limited(source, |limits| limits.file_bytes = large.len() as u64 - 1);
        assert_eq!((codes(&past), animation_ids(&past)), (vec!["limit-exceeded"], vec!["b"]));
    }
}

#[test]
fn archive_limits_count_nested_archives_and_refuse_the_whole() {
    let text = animation("a");
    let inner = zip(&[("a.json", &*text), ("unread.png", &"x".repeat(100_000))]);
    let bytes = (inner.len() + 2 * text.len()) as u64;
    let source = PackSource::archive(
        "x.mcaddon",
        zip(&[("b.json", animation("b").into_bytes()), ("a.mcpack", inner)]),
    );
    let at = load_limited(&source, |limits| (limits.archive_bytes, limits.archive_entries) = (bytes, 4));
    assert_eq!((codes(&at), animation_ids(&at)), (vec![], vec!["b", "a"]));
    for past in [(bytes - 1, 4), (bytes, 3)] {
        let past = load_limited(&source, |limits| (limits.archive_bytes, limits.archive_entries) = past);
        assert_eq!(
            (codes(&past), animation_ids(&past), past.problems[0].pack()),
            (vec!["limit-exceeded"], vec![], "x.mcaddon")
        );
    }
}

/// Overwrites a four-byte field of an archive's first entry, given its offset in the local header.
fn misstate(archive: &mut [u8], local_offset: usize, value: u32) {
    let central = archive.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    for at in [local_offset, central + local_offset + 2] {
        archive[at..at + 4].copy_from_slice(&value.to_le_bytes());
    }
}

#[test]
fn a_header_that_misstates_a_size_gains_nothing() {
    const PACKED_SIZE: usize = 18;
    const UNPACKED_SIZE: usize = 22;
    for (field, value) in [(UNPACKED_SIZE, 10), (PACKED_SIZE, 1 << 30)] {
        let mut archive = zip(&[("a.json", animation("a") + &" ".repeat(1 << 20))]);
        misstate(&mut archive, field, value);
        let loaded = load_limited(&PackSource::archive("x.zip", archive), |limits| limits.file_bytes = 1000);
        assert_eq!((loaded.problems.len(), animation_ids(&loaded)), (1, vec![]));
    }
}

#[test]
fn archives_nest_to_a_bound() {
    let nested = |depth| {
        let archive =
            (1..depth).fold(zip(&[("a.json", animation("a"))]), |inner, _| zip(&[("in.zip", inner)]));
        codes(&load_stack(&[PackSource::archive("x.zip", archive)]))
    };
    assert_eq!((nested(MAX_ARCHIVE_DEPTH), nested(MAX_ARCHIVE_DEPTH + 1)), (vec![], vec!["limit-exceeded"]));
}

#[test]
fn the_path_to_a_nested_archive_is_bounded() {
    let with_path = |bytes: usize| {
        let name = "n".repeat(bytes - "x/.zip".len()) + ".zip";
        codes(&load_stack(&[PackSource::archive("x", zip(&[(&*name, zip(&[("a.json", animation("a"))]))]))]))
    };
    assert_eq!((with_path(MAX_PATH), with_path(MAX_PATH + 1)), (vec![], vec!["limit-exceeded"]));
}

#[cfg(unix)]
#[test]
fn link_loops_and_pipes_do_not_hang() {
    use std::os::unix::fs::symlink;
    let root = folder(&[("a/a.json", &animation("a"))]);
    symlink(root.path(), root.path().join("a/loop")).unwrap();
    symlink(root.path().join("a"), root.path().join("again")).unwrap();
    symlink("nowhere", root.path().join("broken.png")).unwrap();
    let pipe = root.path().join("pipe.json");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let loaded = load_stack(&[PackSource::path(&root), PackSource::path(pipe)]);
    assert_eq!(
        (codes(&loaded), animation_ids(&loaded)),
        (vec!["skipped", "skipped", "unreadable", "unreadable"], vec!["a"])
    );
}

#[test]
#[cfg(target_os = "linux")]
fn folders_are_entered_up_to_the_limit_on_paths() {
    let deep = |levels| format!("{}a.json", "d/".repeat(levels));
    let animation = |name| format!(r#"{{"animations": {{"animation.{name}": {{}}}}}}"#);
    let root = folder(&[(&deep(300), &animation("kept")), (&deep(MAX_PATH), &animation("lost"))]);
    let Loaded { definitions, problems, .. } = load_limited(&PackSource::path(root.path()), |_| {});
    assert_eq!(Vec::from_iter(definitions.animations.keys()), ["animation.kept"]);
    assert!(matches!(&problems[..], [only] if only.message().contains("folder's path")), "{problems:?}");
}
