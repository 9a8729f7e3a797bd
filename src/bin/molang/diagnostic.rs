//! Compiler-style messages. Whatever the text holds, they are short and cannot steer a terminal.

use std::fmt::Display;
use std::io::Write;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use molang_jit::{Diagnostic, Engine, Options, Printable, Program, Severity, World};

/// The most characters of a line that are shown on each side of the fault, and of the fault itself.
const CONTEXT: usize = 40;
const UNDERLINED: usize = 80;

/// One thing to say about a [`Source`].
pub struct Finding<'a> {
    pub severity: Severity,
    pub code: &'a dyn Display,
    pub message: &'a str,
    pub help: Option<&'a str>,
    /// The bytes at fault. It may be empty, or reach past the end.
    pub span: Range<usize>,
}

/// A named text. Make it once for all of its findings.
pub struct Source<'a> {
    name: &'a str,
    text: &'a str,
    line_starts: Vec<usize>,
}

impl<'a> Source<'a> {
    pub fn new(name: &'a str, text: &'a str) -> Self {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { name, text, line_starts }
    }

    /// The message, with colours that an `anstream` stream removes where they are not wanted.
    pub fn render(&self, finding: &Finding<'_>) -> String {
        self.render_at(finding, None)
    }

    /// The same, without counting along the line if the finding's line and column are known.
    pub fn render_at(&self, finding: &Finding<'_>, position: Option<(usize, usize)>) -> String {
        let start = self.text.floor_char_boundary(finding.span.start);
        let line = self.line_starts.partition_point(|&line_start| line_start <= start);
        let line_end = self.line_starts.get(line).map_or(self.text.len(), |next| next - 1);
        let before = &self.text[self.line_starts[line - 1]..start];
        let rest = self.text[start..line_end].trim_end_matches('\r');
        let (fault, after) = rest.split_at(rest.ceil_char_boundary(finding.span.end.saturating_sub(start)));

        let mut excerpt = printable(&tail(before, CONTEXT));
        let underline_start = excerpt.len();
        excerpt += &printable(&head(fault, UNDERLINED));
        let underline = underline_start..excerpt.len();
        excerpt += &printable(&head(after, CONTEXT));

        let (line, column) = position.unwrap_or_else(|| (line, before.chars().count() + 1));
        let group = title(finding.severity, finding.message)
            .id(finding.code.to_string())
            .element(Origin::path(printable(self.name)).line(line).char_column(column))
            .element(
                Snippet::source(excerpt).line_start(line).annotation(AnnotationKind::Primary.span(underline)),
            )
            .elements(finding.help.map(|help| Level::HELP.message(printable(help))));
        // The place is given apart, as the excerpt's own columns are not the file's. The renderer
        // then heads the excerpt with a second place, which is empty.
        let is_empty_place = |line: &str| anstream::adapter::strip_str(line).to_string().trim() == ":::";
        draw(group).lines().filter(|line| !is_empty_place(line)).collect::<Vec<_>>().join("\n")
    }

    /// Compiles the text as an expression, and shows its errors and warnings.
    pub fn compile<W: World>(&self, engine: &Engine<W>, options: &Options) -> Option<Program<W>> {
        let compiled = engine.compile_with(self.text, options);
        self.show(compiled.as_ref().map_or_else(|error| error.diagnostics(), Program::warnings));
        compiled.ok()
    }

    fn show(&self, diagnostics: &[Diagnostic]) {
        for found in diagnostics {
            to_stderr(&self.render(&Finding {
                severity: found.severity(),
                code: &found.code(),
                message: found.message(),
                help: found.help(),
                span: found.span(),
            }));
        }
    }
}

/// The message for a finding about a file or folder as a whole.
pub fn render_whole(name: &str, finding: &Finding<'_>) -> String {
    let title = title(finding.severity, finding.message).id(finding.code.to_string());
    draw(title.element(Origin::path(printable(name))))
}

/// Writes a message that has no place in a text to standard error.
pub fn say(severity: Severity, message: impl Display) {
    to_stderr(&draw(Group::with_title(title(severity, &message.to_string()))));
}

/// [`Printable`] text on one line. Scripts are laid out with tabs and line breaks, so those become spaces.
pub fn printable(text: &str) -> String {
    Printable(&text.replace(['\t', '\n', '\r'], " ")).to_string()
}

/// The first `most` characters, and `…` if there are more.
pub fn head(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.to_owned(), |(cut, _)| format!("{}…", &text[..cut]))
}

fn tail(text: &str, most: usize) -> String {
    let cut = text.char_indices().nth_back(most).map(|(at, c)| at + c.len_utf8());
    cut.map_or_else(|| text.to_owned(), |cut| format!("…{}", &text[cut..]))
}

fn title(severity: Severity, message: &str) -> annotate_snippets::Title<'static> {
    let level = if severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    level.primary_title(printable(message))
}

fn draw(group: Group<'_>) -> String {
    // The excerpt is cut already, so the renderer must not cut it again.
    Renderer::styled().term_width(8 * (2 * CONTEXT + UNDERLINED)).render(&[group])
}

fn to_stderr(message: &str) {
    // A message that cannot be shown must not cost the results.
    let _ = anstream::stderr().write_all(format!("{message}\n").as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(text: &str, span: Range<usize>) -> String {
        let finding = Finding { severity: Severity::Error, code: &"code", message: "bad", help: None, span };
        anstream::adapter::strip_str(&Source::new("a.json", text).render(&finding)).to_string()
    }

    #[test]
    fn a_long_line_is_cut_and_keeps_its_column() {
        let text = format!("first\r\n{0}fault{0}", "é".repeat(1_000_000));
        let shown = render(&text, 2_000_007..2_000_012);
        assert!(shown.contains("a.json:2:1000001") && shown.contains("éfaulté"), "{shown}");
        assert!(shown.contains(" ^^^^^") && shown.len() < 500, "{shown}");
    }

    #[test]
    fn every_span_renders_without_control_characters() {
        let text = "é\u{7}\u{9b}\t\r\n\n漢\u{202e}\r";
        for start in 0..text.len() + 2 {
            for end in 0..text.len() + 2 {
                let shown = render(text, start..end);
                assert!(shown.starts_with("error[code]: bad"), "{shown}");
                assert!(shown.chars().all(|c| c == '\n' || !c.is_control() && c != '\u{202e}'), "{shown:?}");
            }
        }
    }
}
