//! Prints findings.

use std::collections::HashMap;
use std::io::{self, BufWriter, Write};

use molang_jit::pack::Problem;
use serde_json::json;

use crate::diagnostic::{self, Finding, Source, printable};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    /// With the line that each is about, and repeats grouped
    #[default]
    Text,
    /// One object a line
    Json,
    /// Annotations for GitHub Actions
    Github,
}

pub fn write(problems: &[Problem], format: Format, lists_repeats: bool) -> io::Result<()> {
    let out = Box::new(BufWriter::new(io::stdout())) as Box<dyn Write>;
    let mut out = anstream::AutoStream::new(out, anstream::AutoStream::choice(&io::stdout()));
    match format {
        Format::Json => problems.iter().try_for_each(|problem| write_json(&mut out, problem))?,
        Format::Github => problems.iter().try_for_each(|problem| write_annotation(&mut out, problem))?,
        Format::Text => {
            let groups =
                if lists_repeats { problems.iter().map(|it| vec![it]).collect() } else { grouped(problems) };
            // Texts are told apart by address, as two archives may hold files of one path.
            let file = |group: &Vec<&Problem>| (group[0].text().map(str::as_ptr), group[0].path());
            groups
                .chunk_by(|a, b| file(a) == file(b))
                .try_for_each(|groups| write_snippets(&mut out, groups))?;
        }
    }
    out.flush()
}

/// Problems are alike if they have one code and one remedy, and are about the same text.
fn grouped(problems: &[Problem]) -> Vec<Vec<&Problem>> {
    let (mut groups, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
    for problem in problems {
        let text = problem.text().zip(problem.span()).and_then(|(text, span)| text.get(span));
        // A bracket or a sign says too little.
        let subject = text.filter(|text| text.contains(char::is_alphabetic)).unwrap_or(problem.message());
        let place = *places
            .entry((problem.code(), problem.severity(), problem.help(), subject))
            .or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(problem);
    }
    groups
}

/// Writes the groups whose first problems are in one file.
fn write_snippets(out: &mut impl Write, groups: &[Vec<&Problem>]) -> io::Result<()> {
    const MOST_PLACES: usize = 3;
    let path = groups[0][0].path();
    let source = Source::new(&path, groups[0][0].text().unwrap_or_default());
    for (problem, repeats) in groups.iter().filter_map(|group| group.split_first()) {
        let finding = Finding {
            severity: problem.severity(),
            code: &problem.code(),
            message: problem.message(),
            help: problem.help(),
            span: problem.span().unwrap_or_default(),
        };
        let mut text = match problem.line().zip(problem.column()) {
            Some(position) => source.render_at(&finding, Some(position)),
            None => diagnostic::render_whole(&path, &finding),
        };
        if !repeats.is_empty() {
            text += &format!("\nnote: {} more like this; `--all` shows each", repeats.len());
            let place = |it: &&Problem| format!("{}:{}", printable(&it.path()), it.line().unwrap_or(1));
            let mut places = Vec::from_iter(repeats.iter().map(place).filter(|it| *it != place(problem)));
            places.dedup();
            text.extend(places.iter().take(MOST_PLACES).map(|place| format!("\n      {place}")));
        }
        out.write_all(format!("{text}\n\n").as_bytes())?;
    }
    Ok(())
}

fn write_json(out: &mut impl Write, problem: &Problem) -> io::Result<()> {
    let mut object = json!({
        "severity": problem.severity().to_string(),
        "code": problem.code().to_string(),
        "message": problem.message(),
        "file": problem.path(),
        "line": problem.line().unwrap_or(1),
        "column": problem.column().unwrap_or(1),
    });
    if let Some(help) = problem.help() {
        object["help"] = help.into();
    }
    out.write_all(format!("{object}\n").as_bytes())
}

/// Each is one line, so that no text of a pack's can start a command of its own.
fn write_annotation(out: &mut impl Write, problem: &Problem) -> io::Result<()> {
    let data = |text: &str| printable(text).replace('%', "%25");
    let file = data(problem.path().trim_start_matches("./")).replace(':', "%3A").replace(',', "%2C");
    let (line, column) = (problem.line().unwrap_or(1), problem.column().unwrap_or(1));
    let help = problem.help().map_or_default(|help| format!("%0A{}", data(help)));
    let (severity, code, message) = (problem.severity(), problem.code(), data(problem.message()));
    writeln!(out, "::{severity} file={file},line={line},col={column},title={code}::{message}{help}")
}
