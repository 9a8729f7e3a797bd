//! The forms that a Molang field takes, and the language version of each.

use std::sync::Arc;

use super::Reader;
use crate::{
    Version,
    pack::{
        ProblemCode,
        defs::{Molang, Name, Role, Script, ScriptText, entity::Conditional},
        json::{self, Json, JsonExt, StringLit},
    },
    syntax::Language,
};

/// The release that introduced each of the game's numbered language versions.
const NUMBERED_VERSIONS: [Version; 14] = [
    Version::new(1, 16, 0),
    Version::new(1, 17, 0),
    Version::new(1, 17, 30),
    Version::new(1, 17, 40),
    Version::new(1, 17, 40),
    Version::new(1, 18, 10),
    Version::new(1, 18, 20),
    Version::new(1, 19, 60),
    Version::new(1, 20, 0),
    Version::new(1, 20, 10),
    Version::new(1, 20, 40),
    Version::new(1, 20, 50),
    Version::new(1, 20, 70),
    Version::new(1, 21, 100),
];

/// Steps to parse and check a script: for each one, and for each of its bytes.
const SCRIPT_STEPS: usize = 256;
const SCRIPT_BYTE_STEPS: usize = 96;

/// Bytes that checking keeps of each dotted name in a script.
const DOTTED_NAME_BYTES: usize = 64;

/// How the scripts that are being read are to be taken.
#[derive(Clone, Copy, Default)]
pub(super) struct ScriptRules {
    pub role: Role,
    /// Their strings become lower case.
    pub lowers_case: bool,
}

impl From<Role> for ScriptRules {
    fn from(role: Role) -> Self {
        Self { role, lowers_case: false }
    }
}

/// Whether a value is `{"expression": ..., "version": ...}`.
pub(super) fn is_versioned(json: &Json<'_>) -> bool {
    json.get("expression").is_some()
}

impl Reader<'_> {
    pub(super) fn with_rules<T>(
        &mut self,
        rules: impl Into<ScriptRules>,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.script_rules, rules.into());
        let value = read(self);
        self.script_rules = outer;
        value
    }

    /// Reads a number, a boolean, a string or a versioned expression.
    pub(super) fn molang(&mut self, json: &Json<'_>) -> Option<Molang> {
        match json {
            Json::NumberLit(_) => self.number(json).map(Molang::Number),
            Json::BooleanLit(boolean) => Some(Molang::Number(boolean.value.into())),
            _ => self.script(std::slice::from_ref(json)).map(Molang::Source),
        }
    }

    /// Reads one value, or an array of strings as one program. An empty array gives nothing.
    pub(super) fn program(&mut self, json: &Json<'_>) -> Option<Molang> {
        match json.one_or_many() {
            [] => None,
            [only] => self.molang(only),
            pieces => self.script(pieces).map(Molang::Source),
        }
    }

    /// Reads one statement or a list of separate ones, leaving out `/` commands and `@` events.
    pub(super) fn statements(&mut self, json: &Json<'_>) -> Vec<Molang> {
        self.list(json, |r, statement| match statement.text() {
            Some(text) if text.trim_start().starts_with(['/', '@']) => None,
            _ => r.with_rules(Role::Action, |r| r.molang(statement)),
        })
    }

    /// Reads a list of names and `{name: molang}` objects, which may have several keys each.
    pub(super) fn conditionals(&mut self, json: &Json<'_>) -> Vec<Conditional> {
        let mut entries = Vec::new();
        for entry in json.one_or_many() {
            if entry.as_object().is_none() {
                entries.extend(
                    self.name(entry).map(|name| Conditional { name, condition: Molang::Number(1.0) }),
                );
            }
            entries.extend(self.pairs(entry).map(|(name, condition)| Conditional { name, condition }));
        }
        entries.shrink_to_fit();
        entries
    }

    /// Reads a list of `{name: molang}` objects, which may have several keys each.
    pub(super) fn rules<T>(&mut self, json: &Json<'_>, rule: impl Fn(Name, Molang) -> T) -> Vec<T> {
        let mut rules = Vec::new();
        for entry in json.one_or_many() {
            if self.object(entry).is_some() {
                rules.extend(self.pairs(entry).map(|(name, value)| rule(name, value)));
            }
        }
        rules.shrink_to_fit();
        rules
    }

    fn pairs(&mut self, json: &Json<'_>) -> impl Iterator<Item = (Name, Molang)> {
        json.fields().iter().filter_map(|field| Some((self.key(field)?, self.molang(&field.value)?)))
    }

    /// Joins strings and versioned expressions into one script.
    pub(super) fn script(&mut self, pieces: &[Json<'_>]) -> Option<Arc<Script>> {
        let mut text = ScriptText::default();
        let mut own_version = None;
        for piece in pieces {
            let source = piece.get("expression").unwrap_or(piece);
            let Some(string) = source.as_string_lit() else {
                return self.expected("a Molang expression", source);
            };
            if let Some(number) = piece.get("version") {
                let version = self.numbered_version(number)?;
                if own_version.replace(version).is_some_and(|earlier| earlier != version) {
                    self.error(
                        ProblemCode::InvalidField,
                        number.span(),
                        "the parts of one script differ in version",
                    );
                    return None;
                }
            }
            self.append(&mut text, string)?;
        }
        self.finish_script(text, own_version)
    }

    /// Counts the analysis of the script too.
    pub(super) fn finish_script(
        &mut self,
        mut text: ScriptText,
        own_version: Option<Version>,
    ) -> Option<Arc<Script>> {
        let source = text.as_str();
        // A longer one is refused unread.
        let parsed = if source.len() <= self.meter.limits.source_bytes { source } else { "" };
        let names = parsed.bytes().filter(|&byte| byte == b'.').count();
        let is_affordable = self.meter.keep(size_of::<Script>() + source.len())
            && self.meter.keep(names.saturating_mul(DOTTED_NAME_BYTES))
            && self.meter.work(SCRIPT_BYTE_STEPS.saturating_mul(parsed.len()).saturating_add(SCRIPT_STEPS));
        let (pack, ScriptRules { role, lowers_case }) = (&self.file.pack, self.script_rules);
        let stated = pack.version.unwrap_or_default();
        let version = match pack.is_version_forced {
            true => stated,
            false => own_version.unwrap_or(stated.max(self.least_version)),
        };
        if lowers_case {
            text.make_lowercase();
        }
        let language = Language::new(version, pack.dialect);
        let script = is_affordable.then(|| text.finish(language, role, self.context(), self.file.clone()))?;
        self.collected.iter_mut().for_each(|collected| collected.push(script.clone()));
        Some(script)
    }

    fn append(&self, text: &mut ScriptText, string: &StringLit<'_>) -> Option<()> {
        let saved = json::content_range(string);
        // Every escape is longer than the character that it stands for.
        let most_escapes = saved.len() - string.value.len();
        self.meter.keep((1 + most_escapes).saturating_mul(ScriptText::ANCHOR_BYTES)).then_some(())?;
        text.start_piece(self.base + saved.start);
        if most_escapes == 0 {
            text.push_verbatim(&string.value);
        } else {
            for (c, saved) in json::saved_chars(string, self.text) {
                text.push_char(c, self.base + saved.start..self.base + saved.end);
            }
        }
        Some(())
    }

    fn numbered_version(&mut self, json: &Json<'_>) -> Option<Version> {
        match json.as_number_lit().and_then(|number| number.value.parse::<usize>().ok()) {
            Some(number) => Some(NUMBERED_VERSIONS.get(number).copied().unwrap_or(Version::LATEST)),
            None => self.expected("a language version such as 6", json),
        }
    }
}
