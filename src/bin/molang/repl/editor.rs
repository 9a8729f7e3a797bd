//! The prompt on a terminal: line editing, history and the completion of names.

use std::collections::BTreeSet;
use std::env;
use std::path::PathBuf;

use molang_jit::{Severity, Value};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Context, Editor};

use super::{HELP, Repl};
use crate::diagnostic;

const KEYWORDS: [&str; 8] = ["this", "return", "loop", "for_each", "break", "continue", "true", "false"];
const SHORT_PREFIXES: [(&str, &str); 3] = [("q.", "query."), ("v.", "variable."), ("c.", "context.")];

pub fn run(repl: &mut Repl<'_>) -> anyhow::Result<()> {
    let config = Config::builder().completion_type(CompletionType::List).max_history_size(1000)?.build();
    let mut editor = Editor::<Names, FileHistory>::with_config(config)?;
    let mut history = history_file();
    let forget = |path: PathBuf, error| {
        diagnostic::say(
            Severity::Warning,
            format_args!("history is not kept in {}: {error}", path.display()),
        );
    };
    if let Some(Err(error)) =
        history.as_ref().filter(|path| path.exists()).map(|path| editor.load_history(path))
    {
        history.take().into_iter().for_each(|path| forget(path, error.to_string()));
    }
    loop {
        editor.set_helper(Some(Names::of(repl)));
        let line = match editor.readline("molang> ") {
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            line => line?,
        };
        editor.add_history_entry(&line)?;
        if let Some(Err(error)) = history.as_ref().map(|path| editor.append_history(path)) {
            history.take().into_iter().for_each(|path| forget(path, error.to_string()));
        }
        if repl.enter(Ok(&line))?.is_break() {
            return Ok(());
        }
    }
}

/// An empty `MOLANG_HISTORY` turns the file off.
fn history_file() -> Option<PathBuf> {
    match env::var_os("MOLANG_HISTORY") {
        Some(path) => (!path.is_empty()).then(|| path.into()),
        None => Some(env::home_dir()?.join(".molang_history")),
    }
}

/// All that can be completed, with full prefixes.
struct Names(BTreeSet<String>);

impl Names {
    fn of(repl: &Repl<'_>) -> Self {
        let commands = HELP.split_whitespace().filter(|word| word.starts_with(':'));
        let mut names = Self(commands.chain(KEYWORDS).map(str::to_owned).collect());
        names.0.extend(molang_jit::documented_names());
        names.0.extend(repl.assignments.iter().map(|assignment| assignment.target.name.clone()));
        for (name, value) in repl.session.state.variables() {
            names.add(name.to_string(), &value);
        }
        names
    }

    fn add(&mut self, name: String, value: &Value) {
        for (member, value) in value.as_struct().into_iter().flat_map(|members| members.iter()) {
            self.add(format!("{name}.{member}"), value);
        }
        self.0.insert(name);
    }

    /// Where the last word of `line` starts, and the names that it may become, with its own prefix.
    fn candidates(&self, line: &str) -> (usize, Vec<String>) {
        let is_command = |c| c == ':' && !line.contains(' ') && line.starts_with(':');
        let start = line
            .trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_.".contains(c) || is_command(c))
            .len();
        let word = line[start..].to_ascii_lowercase();
        let (short, full) =
            SHORT_PREFIXES.into_iter().find(|(short, _)| word.starts_with(short)).unwrap_or_default();
        let spelled = self.0.iter().filter_map(|name| Some(format!("{short}{}", name.strip_prefix(full)?)));
        (start, spelled.filter(|name| name.starts_with(&word)).collect())
    }
}

impl Completer for Names {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.candidates(&line[..cursor]))
    }
}

impl Validator for Names {
    /// A block may go on over several lines.
    fn validate(&self, context: &mut ValidationContext<'_>) -> rustyline::Result<ValidationResult> {
        let count =
            |brace| context.input().split('\'').step_by(2).flat_map(|code| code.matches(brace)).count();
        Ok(if count('{') > count('}') { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl rustyline::hint::Hinter for Names {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Names {}

impl rustyline::Helper for Names {}

#[cfg(test)]
mod tests {
    use molang_jit::Struct;

    use super::*;

    #[test]
    fn names_complete_in_the_spelling_that_was_begun() {
        let mut names = Names(molang_jit::documented_names().chain([":vars".to_owned()]).collect());
        names.add("variable.home".to_owned(), &Struct::from_iter([("x", 1.0)]).into());
        assert_eq!(names.candidates("1+Math.sq"), (2, vec!["math.sqrt".to_owned()]));
        assert_eq!(names.candidates("a?b:q.is_bab"), (4, vec!["q.is_baby".to_owned()]));
        assert_eq!(names.candidates("'é'==v.ho").1, ["v.home", "v.home.x"]);
        assert_eq!(names.candidates(":v"), (0, vec![":vars".to_owned()]));
    }
}
