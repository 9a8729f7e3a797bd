//! Small packs for tests, and short forms of what they load to.

use std::{
    io::{Cursor, Write},
    path::PathBuf,
    sync::Arc,
};

use super::{
    PackSource, Problem, ProblemCode,
    analysis::Analyser,
    defs::{Molang, Script, ScriptOwner, VisitScripts},
    file::Location,
    load::{Analysed, Content, LoadSettings, Loaded, Purpose, Survey, load, survey},
};
use crate::{Engine, Limits};

/// The folder of real packs, which must exist.
pub(crate) fn real_packs() -> PathBuf {
    let root = PathBuf::from(std::env::var_os("MOLANG_TEST_PACKS").expect("MOLANG_TEST_PACKS is not set"));
    assert!(root.join("vanilla").is_dir(), "{} has no folder `vanilla`", root.display());
    root
}

pub(crate) fn manifest(version: &str) -> String {
    format!(r#"{{"header": {{"min_engine_version": [{}]}}}}"#, version.replace('.', ","))
}

/// A file with one empty animation.
pub(crate) fn animation(id: &str) -> String {
    format!(r#"{{"animations": {{"{id}": {{}}}}}}"#)
}

pub(crate) fn pack(files: &[(&str, &str)]) -> PackSource {
    PackSource::files("pack", files.iter().copied())
}

pub(crate) fn load_stack(sources: &[PackSource]) -> Loaded {
    load_within(sources, &Limits::default())
}

fn analyser(limits: &Limits) -> Analyser {
    Analyser::new(Engine::<()>::builder().limits(limits.clone()).build().unwrap().core, false)
}

pub(crate) fn load_within(sources: &[PackSource], limits: &Limits) -> Loaded {
    without_molang(load(sources, &analyser(limits), &LoadSettings::default()))
}

pub(crate) fn load_with(sources: &[PackSource], settings: &LoadSettings) -> Loaded {
    without_molang(load(sources, &analyser(&Limits::default()), settings))
}

/// Tests of reading have letters in place of scripts.
fn without_molang(mut loaded: Loaded) -> Loaded {
    loaded.problems.retain(|problem| !matches!(problem.code(), ProblemCode::Molang(_)));
    loaded
}

/// Its findings are the scripts of each checked file.
pub(crate) fn survey_within(
    base: &[PackSource],
    checked: &[PackSource],
    limits: &Limits,
) -> Survey<Vec<(ScriptOwner, Arc<Script>)>> {
    let inspect = |_: &super::file::SourceFile, _: &Content, scripts: &[Analysed<'_>], purpose| {
        scripts.iter().filter(|_| purpose == Purpose::Check).map(|it| (it.owner, it.script.clone())).collect()
    };
    let found =
        survey(base, checked, &analyser(limits), &LoadSettings::default(), Some(&inspect), &mut |_| {});
    Survey { loaded: without_molang(found.loaded), ..found }
}

/// Loads one loose file, called `a.json`.
pub(crate) fn load_file(content: impl Into<Vec<u8>>) -> Loaded {
    load_stack(&[PackSource::files("pack", [("a.json", content)])])
}

pub(crate) fn zip<B: AsRef<[u8]>>(files: &[(&str, B)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes.as_ref()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub(crate) fn codes(loaded: &Loaded) -> Vec<&'static str> {
    loaded.problems.iter().map(|problem| &*problem.code().to_string().leak()).collect()
}

pub(crate) fn messages(loaded: &Loaded) -> Vec<String> {
    loaded.problems.iter().map(Problem::to_string).collect()
}

pub(crate) fn animation_ids(loaded: &Loaded) -> Vec<&str> {
    loaded.definitions.animations.iter().map(|(id, _)| id).collect()
}

pub(crate) fn show(molang: &Molang) -> String {
    match molang {
        Molang::Number(number) => number.to_string(),
        Molang::Source(script) => script.text.to_string(),
    }
}

pub(crate) fn scripts(owner: &impl VisitScripts) -> Vec<String> {
    let mut texts = Vec::new();
    owner.visit_scripts(&mut |script| texts.push(script.text.to_string()));
    texts
}

/// The part of its file that a location covers.
pub(crate) fn saved(location: &Location) -> &str {
    &location.file.text[location.range.clone()]
}
