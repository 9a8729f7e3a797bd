//! Each kind of cost that a load counts, within small limits.

use std::fmt::Write;

use crate::{
    Limits, Severity,
    pack::{
        PackSource,
        load::Loaded,
        problem_list::{MAX_LISTED, MAX_LISTED_PER_FILE},
        testing::*,
    },
};

const RESERVE: usize = 1 << 20;

fn small() -> Limits {
    Limits { load_reserve: RESERVE as u64, ..Limits::default() }
}

fn archive<N: AsRef<str>, B: AsRef<[u8]>>(files: &[(N, B)]) -> PackSource {
    let files: Vec<_> = files.iter().map(|(name, bytes)| (name.as_ref(), bytes)).collect();
    PackSource::archive("x.zip", zip(&files))
}

fn cubes(id: usize, count: usize) -> String {
    format!(r#"{{"geometry.{id}": {{"bones": [{{"name": "b", "cubes": [{}]}}]}}}}"#, "{},".repeat(count))
}

fn with_field(field: &str, value: &str) -> String {
    format!(r#"{{"animations": {{"big": {{"{field}": {value}}}}}}}"#)
}

/// Files that each take about half of the reserve.
fn large_files(count: usize) -> Vec<(String, String)> {
    (0..count).map(|n| (format!("{n}.json"), cubes(n, RESERVE / 500))).collect()
}

#[track_caller]
fn assert_one_error(loaded: &Loaded, file: &str, limit: &str) {
    let [problem] = &loaded.problems[..] else { panic!("{:?}", messages(loaded)) };
    assert_eq!((problem.severity(), problem.file()), (Severity::Error, Some(file)), "{problem}");
    assert!(problem.message().contains(limit), "{problem}");
}

#[test]
fn a_file_that_is_dear_for_its_packed_size_costs_only_itself() {
    let name = format!(r#""{}","#, "n".repeat(1000));
    let statements =
        |each: &str, count| with_field("timeline", &format!(r#"{{"0": [{}]}}"#, each.repeat(count)));
    let kinds: [(&str, Vec<u8>); 9] = [
        ("text", " ".repeat(2 * RESERVE).into()),
        ("replaced bytes", vec![0xfe; RESERVE / 2]),
        ("tree", format!("[{}]", "0,".repeat(RESERVE / 20)).into()),
        ("cubes", cubes(0, RESERVE / 150).into()),
        ("names", with_field("sound_effects", &format!(r#"{{"0": [{}]}}"#, name.repeat(500))).into()),
        ("scripts", statements(r#""","#, RESERVE / 150).into()),
        ("escapes", with_field("blend_weight", &format!(r#""{}""#, r"\u0020".repeat(RESERVE / 70))).into()),
        ("parsing", with_field("blend_weight", &format!(r#""{}""#, "1;".repeat(RESERVE / 50))).into()),
        ("raw tabs", with_field("unused", &format!(r#""{}""#, "\t".repeat(RESERVE / 2))).into()),
    ];
    for (kind, bytes) in kinds {
        println!("{kind}");
        let source = [archive(&[
            ("a.json", animation("a").into()),
            ("m.json", bytes),
            ("z.json", animation("z").into()),
        ])];
        for loaded in [load_within(&source, &small()), survey_within(&[], &source, &small()).loaded] {
            assert_one_error(&loaded, "m.json", "`load_ratio`");
            assert_eq!(animation_ids(&loaded), ["a", "z"]);
        }
        assert!(!codes(&load_stack(&source)).contains(&"limit-exceeded"));
    }
}

#[test]
fn file_values_bounds_the_tree_of_any_file() {
    let source = [pack(&[("a.json", "[0, [1], {\"a\": 2}]"), ("b.json", &animation("b"))])];
    let within = |file_values| load_within(&source, &Limits { file_values, ..Limits::default() });
    assert_eq!(messages(&within(5)), [""; 0]);
    assert_one_error(&within(4), "a.json", "`file_values`");
    assert_eq!(animation_ids(&within(4)), ["b"]);
}

#[test]
fn files_sources_and_nested_archives_share_one_reserve() {
    let files = large_files(20);
    let in_one = vec![archive(&files)];
    let apart: Vec<_> = files.chunks(1).map(archive).collect();
    let inner: Vec<_> =
        files.iter().map(|(name, text)| (format!("{name}.zip"), zip(&[(&**name, text)]))).collect();
    for mut sources in [in_one, apart, vec![archive(&inner)]] {
        sources.push(archive(&[("plain.json", animation("plain"))]));
        let loaded = load_within(&sources, &small());
        let kept = loaded.definitions.geometries.len();
        assert!((1..5).contains(&kept), "{kept}");
        assert_eq!(
            (codes(&loaded), animation_ids(&loaded)),
            (vec!["limit-exceeded"; 20 - kept], vec!["plain"])
        );
    }
}

#[test]
fn trees_that_nothing_keeps_still_take_time() {
    let files: Vec<_> =
        (0..20).map(|n| (format!("{n}.json"), format!("[{}]", "0,".repeat(RESERVE / 100)))).collect();
    let found = messages(&load_within(&[archive(&files)], &small()));
    assert!(
        (10..20).contains(&found.len()) && found.iter().all(|it| it.contains("too much time")),
        "{found:?}"
    );
}

#[test]
fn an_archive_gains_nothing_from_files_that_are_not_read() {
    let mut random = fastrand::Rng::with_seed(1);
    let texture: Vec<u8> = (0..RESERVE / 4).map(|_| random.u8(..)).collect();
    let loaded =
        load_within(&[archive(&[("a.png", texture), ("b.json", cubes(0, RESERVE / 50).into())])], &small());
    assert_one_error(&loaded, "b.json", "`load_ratio`");
}

#[test]
fn ordinary_files_need_no_reserve() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut file = |id| {
        let mut bones = String::new();
        for bone in 0..100 {
            let angle = format!("math.sin(q.life_time * {}) * {}", random.u8(..), random.f32());
            write!(bones, r#""bone{bone}": {{"rotation": ["{angle}", 0, 0]}},"#).unwrap();
        }
        (format!("{id}.json"), format!(r#"{{"animations": {{"{id}": {{"bones": {{{bones}}}}}}}}}"#))
    };
    let files: Vec<_> = (0..20).map(&mut file).collect();
    let options = Limits { load_reserve: 0, ..Limits::default() };
    for source in [archive(&files), PackSource::files("pack", files)] {
        let loaded = load_within(&[source], &options);
        assert_eq!((messages(&loaded), animation_ids(&loaded).len()), (vec![], 20));
    }
}

#[test]
fn load_bytes_bounds_the_whole_stack() {
    let options = Limits { load_bytes: RESERVE as u64, ..Limits::default() };
    let loaded = load_within(
        &[PackSource::files("low", large_files(10)), pack(&[("a.json", &animation("a"))])],
        &options,
    );
    let (kept, found) = (loaded.definitions.geometries.len(), messages(&loaded));
    assert!((1..5).contains(&kept) && found.iter().all(|it| it.contains("`load_bytes`")), "{found:?}");
    assert_eq!((found.len(), animation_ids(&loaded)), (10 - kept, vec!["a"]));
}

#[test]
fn the_directory_of_a_nested_archive_is_counted() {
    let many: Vec<_> = (0..20).map(|n| format!("{n}/{}manifest.json", "a/".repeat(480))).collect();
    let inner = zip(&many.iter().map(|name| (&**name, "{}")).collect::<Vec<_>>());
    let loaded = load_within(&[archive(&[("a.json", animation("a").into()), ("in.zip", inner)])], &small());
    assert_eq!((codes(&loaded), animation_ids(&loaded)), (vec!["limit-exceeded"], vec!["a"]));
    assert_eq!(loaded.problems[0].pack(), "x.zip/in.zip");
}

#[test]
fn each_entry_that_is_unpacked_is_counted() {
    let blanks: Vec<_> = (0..200).map(|n| (format!("{n}.json"), "{}")).collect();
    let found = codes(&load_within(&[archive(&blanks)], &small()));
    assert!(
        (100..200).contains(&found.len()) && found.iter().all(|&code| code == "limit-exceeded"),
        "{found:?}"
    );
    assert_eq!(messages(&load_stack(&[archive(&blanks)])), [""; 0]);
}

#[test]
fn a_long_path_costs_its_file() {
    let loaded = load_stack(&[archive(&[
        ("p".repeat(1020) + ".json", animation("long")),
        ("a.json".into(), animation("a")),
    ])]);
    assert_eq!((codes(&loaded), animation_ids(&loaded)), (vec!["limit-exceeded"], vec!["a"]));
}

#[test]
fn what_a_stack_inherits_is_bounded() {
    let heirs: String = (1..=20).map(|n| format!(r#""geometry.{n}:geometry.0": {{}},"#)).collect();
    let source = [pack(&[("a.json", &cubes(0, 1000)), ("b.json", &format!("{{{heirs}}}"))])];
    let loaded = load_within(&source, &small());
    let kept = loaded.definitions.geometries.len() - 1;
    assert!((1..10).contains(&kept), "{kept}");
    assert_eq!(codes(&loaded), vec!["limit-exceeded"; 20 - kept]);
    assert_eq!(load_stack(&source).definitions.geometries.len(), 21);
}

#[test]
fn floods_of_warnings_are_cut_short_and_hide_no_error() {
    let twins = r#"{"name": "b"},"#.repeat(MAX_LISTED_PER_FILE + 10);
    let flood = |n| (format!("{n}.json"), format!(r#"{{"geometry.{n}": {{"bones": [{twins}]}}}}"#));
    let cycle = ("z.json".to_owned(), r#"{"geometry.z:geometry.z": {}}"#.to_owned());
    let problems = |files| {
        load_stack(&[PackSource::files("pack", (0..files).map(flood).chain([cycle.clone()]))]).problems
    };
    for (files, listed, whose) in
        [(1, MAX_LISTED_PER_FILE, "the file has"), (7, MAX_LISTED, "the packs have")]
    {
        let problems = problems(files);
        let [note, error] = &problems[listed..] else { panic!("{}", problems.len()) };
        assert!(note.message().starts_with(whose) && note.severity() == Severity::Warning, "{note}");
        assert_eq!(error.code().to_string(), "parent-cycle");
    }
}
