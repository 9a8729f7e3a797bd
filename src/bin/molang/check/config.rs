//! The codes that are allowed and denied, and the file that holds such settings.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use jsonc_parser::JsonValue;
use molang_jit::pack::{Checker, ProblemCode};

use crate::diagnostic::printable;
use crate::suggest::did_you_mean;
use crate::target::Target;
use crate::{exit, lines, settings};

const FILE_NAME: &str = "molang-check.json";

/// What `--deny` takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Denied {
    Warnings,
    Code(ProblemCode),
}

pub fn code(text: &str) -> Result<ProblemCode, String> {
    code_or(text, None)
}

pub fn denied(text: &str) -> Result<Denied, String> {
    const ALL: &str = "warnings";
    if text == ALL { Ok(Denied::Warnings) } else { code_or(text, Some(ALL)).map(Denied::Code) }
}

/// `word` is another that may have been meant.
fn code_or(text: &str, word: Option<&str>) -> Result<ProblemCode, String> {
    let names = ProblemCode::all().map(|code| code.to_string()).chain(word.map(String::from));
    let found = ProblemCode::all().find(|code| code.to_string() == text);
    found.ok_or_else(|| format!("there is no code `{}`{}", printable(text), did_you_mean(text, names)))
}

/// Each layer has the last word on the codes that it names. `warnings` covers the others.
pub fn set_levels(mut checker: Checker, layers: [(&[ProblemCode], &[Denied]); 2]) -> Checker {
    if layers.iter().any(|layer| layer.1.contains(&Denied::Warnings)) {
        checker = ProblemCode::all().fold(checker, Checker::deny);
    }
    for (allowed, denied) in layers {
        checker = allowed.iter().copied().fold(checker, Checker::allow);
        let codes =
            denied.iter().filter_map(|it| if let Denied::Code(code) = it { Some(*code) } else { None });
        checker = codes.fold(checker, Checker::deny);
    }
    checker
}

#[derive(Default)]
pub struct Config {
    pub allow: Vec<ProblemCode>,
    pub deny: Vec<Denied>,
    pub base: Vec<PathBuf>,
    pub namespaces: Vec<String>,
    pub queries: Vec<Target>,
}

impl Config {
    /// It tells of a file that it finds by itself, as the current folder may be a stranger's pack.
    pub fn find(given: Option<&Path>) -> anyhow::Result<Config> {
        let nearest = || {
            std::env::current_dir()
                .ok()?
                .ancestors()
                .map(|folder| folder.join(FILE_NAME))
                .find(|it| it.is_file())
                .inspect(|path| {
                    _ = writeln!(io::stderr(), "note: settings from {}", printable(&path.to_string_lossy()))
                })
        };
        let Some(path) = given.map(Path::to_owned).or_else(nearest) else { return Ok(Config::default()) };
        Config::read(&path).map_err(|error| exit::usage(format_args!("{}: {error:#}", path.display())).into())
    }

    fn read(path: &Path) -> anyhow::Result<Config> {
        let (mut text, mut config) = (String::new(), Config::default());
        lines::for_each(path, |_, line| Ok(line.map(|line| text.extend([line, "\n"]))?))?;
        let Some(JsonValue::Object(fields)) = jsonc_parser::parse_to_value(&text, &Default::default())?
        else {
            bail!("expected a JSON object");
        };
        for (key, value) in fields {
            match &*key {
                "allow" => config.allow = list(&key, value, code)?,
                "deny" => config.deny = list(&key, value, denied)?,
                "base" => config.base = list(&key, value, |pack| Ok(path.with_file_name(pack)))?,
                "namespaces" => config.namespaces = list(&key, value, |text| Ok(settings::namespace(text)?))?,
                "queries" => config.queries = list(&key, value, super::query)?,
                _ => {
                    let known = ["allow", "deny", "base", "namespaces", "queries"];
                    bail!("there is no setting `{key}`{}", did_you_mean(&key, known))
                }
            }
        }
        Ok(config)
    }
}

fn list<T>(
    key: &str,
    value: JsonValue<'_>,
    parse: impl Fn(&str) -> Result<T, String>,
) -> anyhow::Result<Vec<T>> {
    let elements = if let JsonValue::Array(all) = value { all.take_inner() } else { vec![value] };
    let each = elements.iter().map(|element| match element {
        JsonValue::String(text) => parse(text).map_err(|cause| anyhow!(cause)),
        _ => Err(anyhow!("expected a list of strings")),
    });
    each.collect::<Result<_, _>>().with_context(|| format!("in `{key}`"))
}
