//! Shows a stranger's text so that it stays text.

use std::fmt::{self, Write};

/// Displays text from a pack on one line, for a terminal or a log.
///
/// A character that could command a terminal, break or reorder the line, or hide in it, is written as its escape.
/// The library's own errors and problems display this way already.
///
/// ```
/// assert_eq!(molang_jit::Printable("tête\n\x1b[2J").to_string(), r"tête\n\u{1b}[2J");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Printable<'a>(pub &'a str);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| {
            let reorders =
                matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            let hides = matches!(c, '\u{ad}' | '\u{200b}' | '\u{2060}'..='\u{2064}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}');
            let is_no_xml = matches!(c, '\u{fffe}' | '\u{ffff}');
            match c.is_control() || reorders || hides || is_no_xml {
                true => write!(f, "{}", c.escape_default()),
                false => f.write_char(c),
            }
        })
    }
}

/// The [`Printable`] start of a text, which keeps a message short.
pub(crate) struct Excerpt<'a>(pub &'a str);

impl fmt::Display for Excerpt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST: usize = 100;
        match self.0.char_indices().nth(LONGEST) {
            Some((cut, _)) => write!(f, "{}…", Printable(&self.0[..cut])),
            None => Printable(self.0).fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_misleads_is_escaped() {
        let kept = "e\u{301}\u{3000}漢 'a' \"b\" C:\\c 👩\u{200d}🌾";
        assert_eq!(Printable(kept).to_string(), kept);
        let shown = Printable("\t\r\u{9b}\u{202e}\u{200b}\u{ffff}").to_string();
        assert_eq!(shown, r"\t\r\u{9b}\u{202e}\u{200b}\u{ffff}");
        assert_eq!(Excerpt(&"é".repeat(101)).to_string(), "é".repeat(100) + "…");
    }
}
