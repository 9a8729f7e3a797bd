//! Finds the variables that a behaviour pack's JavaScript or commands pass to a client.

use crate::syntax::Scope;

const SETTERS: [&str; 5] = ["setFloat", "setVector3", "setColorRGB", "setColorRGBA", "setSpeedAndDirection"];
const QUOTES: [char; 3] = ['"', '\'', '`'];

/// The dotted names and numbers in a text that is not parsed.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '.'))
        .filter(|word| !word.is_empty())
}

/// Each variable that is assigned or quoted whole, and each name that is given to a setter of `MolangVariableMap`.
pub(super) fn variables(text: &str) -> impl Iterator<Item = &str> {
    let mut follows_setter = false;
    words(text).filter_map(move |word| {
        let is_setter = word.rsplit('.').next().is_some_and(|method| SETTERS.contains(&method));
        let is_argument = std::mem::replace(&mut follows_setter, is_setter);
        let place = text.substr_range(word)?;
        let (before, after) = (&text[..place.start], text[place.end..].trim_start_matches(' '));
        let is_quoted = before.ends_with(QUOTES) && after.starts_with(QUOTES);
        match word.split_once('.').filter(|it| Scope::from_prefix(it.0) == Some(Scope::Variable)) {
            Some((_, path)) => {
                (is_quoted || after.starts_with('=') && !after.starts_with("==")).then_some(path)
            }
            None => (is_quoted && is_argument).then_some(word),
        }
    })
}
