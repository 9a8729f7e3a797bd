//! Typed access to JSON values, which reports each mismatch with its position and context.
//!
//! What is made of the values is counted here, on the file's meter. Once that is spent, collections,
//! names and scripts read as empty, and [`Reader::read`] throws the result away.

use std::{fmt::Display, ops::Range, sync::Arc};

use super::molang::ScriptRules;
use crate::{
    Dialect, Severity, Version,
    pack::{
        Problem, ProblemCode,
        budget::FileMeter,
        defs::{Name, Table},
        file::{Location, SourceFile},
        json::{self, Field, FieldExt, Json, JsonExt},
        problem::Quoted,
        source::Placement,
        suggest,
    },
};

/// Problems reported for one file. One more says that the rest are left out.
pub(super) const MAX_PROBLEMS: usize = 1000;

/// Bytes that a name takes besides its text: its allocation, and its entry in a list or table.
const NAME_BYTES: usize = 128;

/// Steps to add a part to the context.
const CONTEXT_STEPS: usize = 32;

/// Reads the values of one file.
pub(in crate::pack) struct Reader<'a> {
    pub(super) file: &'a Arc<SourceFile>,
    /// The part of the file that is read, and its offset there.
    pub(super) text: &'a str,
    pub(super) base: usize,
    pub(super) placement: Placement,
    /// The file's `format_version`.
    pub(super) format: Option<Version>,
    /// Scripts follow at least this version.
    pub(super) least_version: Version,
    pub(super) script_rules: ScriptRules,
    /// An optional field may be `null`, as in the geometry of players' skins.
    pub(super) null_is_absent: bool,
    /// It also looks for slips that cost nothing but their own field, which takes time.
    pub(in crate::pack) is_checking: bool,
    /// While it is some, it gets every script that is read.
    pub(super) collected: Option<Vec<Arc<crate::pack::defs::Script>>>,
    pub(super) meter: &'a FileMeter<'a>,
    problems: Vec<Problem>,
    reported: usize,
    /// The definition and the parts of it that are being read.
    context: String,
    /// `context`, once a script has asked for it.
    shared_context: Option<Arc<str>>,
}

impl<'a> Reader<'a> {
    /// What `read` makes of a file, and the file's problems. A file that `meter` cannot afford gives
    /// one error and nothing else.
    pub(in crate::pack) fn read<T>(
        file: &'a Arc<SourceFile>,
        placement: Placement,
        meter: &'a FileMeter<'a>,
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> (Option<T>, Vec<Problem>) {
        let mut reader = Self::new(file, 0..file.text.len(), placement, meter);
        let content = read(&mut reader);
        if meter.is_spent() {
            return (None, vec![Problem::error(ProblemCode::LimitExceeded, &**file, meter.refusal())]);
        }
        (content, reader.problems)
    }

    /// Reads again the value at `range`, whose problems and cost have been counted.
    pub(super) fn read_part<T>(
        file: &Arc<SourceFile>,
        range: Range<usize>,
        read: impl FnOnce(&mut Reader<'_>, &Json<'_>) -> T,
    ) -> Option<T> {
        Reader::new(file, range, Placement::Free, &FileMeter::unlimited()).with_json(read)
    }

    fn new(
        file: &'a Arc<SourceFile>,
        part: Range<usize>,
        placement: Placement,
        meter: &'a FileMeter<'a>,
    ) -> Self {
        Self {
            file,
            base: part.start,
            text: &file.text[part],
            placement,
            format: None,
            least_version: Version::OLDEST,
            script_rules: ScriptRules::default(),
            meter,
            problems: Vec::new(),
            reported: 0,
            null_is_absent: false,
            is_checking: false,
            collected: None,
            context: String::new(),
            shared_context: None,
        }
    }

    pub(super) fn is_java(&self) -> bool {
        self.file.pack.dialect == Dialect::Java
    }

    /// Whether the file asks for the game's rules from before `version`.
    pub(super) fn has_format_below(&self, version: Version) -> bool {
        self.format.is_some_and(|format| format < version) && !self.is_java()
    }

    /// The identifier of the animation or geometry with this key. In a Java mod, names are per file.
    pub(super) fn identifier(&self, key: Name) -> Name {
        if !self.is_java() {
            return key;
        }
        self.meter.keep(NAME_BYTES + 2 * self.file.name.len());
        Name { text: format!("{}#{}", self.file.name, key.text).into(), ..key }
    }

    /// Parses the file and hands its root to `read`.
    pub(in crate::pack) fn with_json<T>(
        &mut self,
        read: impl FnOnce(&mut Self, &Json<'_>) -> T,
    ) -> Option<T> {
        match json::parse(self.text, &mut String::new(), self.meter) {
            Ok(Some(root)) => return Some(read(self, &root)),
            _ if !self.placement.needs_json() => {}
            Ok(None) => self.warn(ProblemCode::NoContent, 0..0, "the file is empty"),
            Err(error) => self.error(error.code, error.range, error.message),
        }
        None
    }

    /// Runs `read` with a part such as ``bone `leg0` `` added to the context.
    pub(super) fn within<T>(&mut self, kind: &str, name: &str, read: impl FnOnce(&mut Self) -> T) -> T {
        self.meter.work(CONTEXT_STEPS);
        let (outer_len, outer_shared) = (self.context.len(), self.shared_context.take());
        self.context.extend([if outer_len == 0 { "" } else { ", " }, kind, " "]);
        self.context.extend(Quoted(name).pieces());
        let value = read(self);
        self.context.truncate(outer_len);
        self.shared_context = outer_shared;
        value
    }

    pub(super) fn context(&mut self) -> Arc<str> {
        let share = || {
            self.meter.keep(self.context.len());
            self.context.as_str().into()
        };
        self.shared_context.get_or_insert_with(share).clone()
    }

    pub(super) fn locate(&self, range: Range<usize>) -> Location {
        Location { file: self.file.clone(), range: self.base + range.start..self.base + range.end }
    }

    pub(super) fn error(&mut self, code: ProblemCode, range: Range<usize>, message: impl Display) {
        self.report(Severity::Error, code, range, &message);
    }

    pub(super) fn warn(&mut self, code: ProblemCode, range: Range<usize>, message: impl Display) {
        self.report(Severity::Warning, code, range, &message);
    }

    fn report(&mut self, severity: Severity, code: ProblemCode, range: Range<usize>, message: &dyn Display) {
        self.reported += 1;
        if self.reported <= MAX_PROBLEMS {
            let separator = if self.context.is_empty() { "" } else { ": " };
            let message = format!("{}{separator}{message}", self.context);
            self.meter.keep(size_of::<Problem>() + message.capacity());
            self.problems.push(Problem::new(severity, code, self.locate(range), message));
        } else if self.reported == MAX_PROBLEMS + 1 {
            let message = format!("the file has more than {MAX_PROBLEMS} problems; the rest are not listed");
            self.problems.push(Problem::error(ProblemCode::LimitExceeded, self.locate(range), message));
        }
    }

    /// Suggests one of `known` for what was just reported, if one is near.
    pub(super) fn suggest<'k>(&mut self, written: &str, known: impl Iterator<Item = &'k str> + Clone) {
        if self.reported <= MAX_PROBLEMS {
            let help = suggest::keyword(written, known).map(suggest::did_you_mean);
            let last = self.problems.pop();
            self.problems.extend(last.map(|problem| problem.with_any_help(help)));
        }
    }

    /// Reports that `json` is not what its place calls for.
    pub(super) fn expected<T>(&mut self, what: &str, json: &Json<'_>) -> Option<T> {
        let found = match json {
            Json::Object(_) => "an object".to_owned(),
            Json::Array(array) => format!("an array of {}", array.elements.len()),
            _ => Quoted(&self.text[json.span()]).to_string(),
        };
        self.error(ProblemCode::InvalidField, json.span(), format_args!("expected {what}, found {found}"));
        None
    }

    /// Warns of each field whose key is not in `known`. It gives `None` if `json` is no object.
    pub(super) fn only_fields(&mut self, json: &Json<'_>, known: &[&str]) -> Option<()> {
        // Mods and their exporters add fields of their own.
        let is_java = self.is_java();
        for field in self.object(json)?.iter().filter(|field| !is_java && !known.contains(&field.key())) {
            self.unknown_field(field, known.iter().copied());
        }
        Some(())
    }

    /// For an object that may have fields besides `known`, which have spaces between them. When checking, it warns of
    /// each that is nearly one of those that is absent.
    pub(super) fn no_misspelt_fields(&mut self, json: &Json<'_>, known: &str) {
        /// Each is compared with all the others.
        const MOST_FIELDS: usize = 64;
        if !self.is_checking || self.is_java() {
            return;
        }
        let known = known.split_ascii_whitespace();
        for field in
            json.fields().iter().take(MOST_FIELDS).filter(|field| known.clone().all(|key| key != field.key()))
        {
            let meant =
                suggest::keyword(field.key(), known.clone()).filter(|&meant| json.get(meant).is_none());
            meant.inspect(|&meant| self.unknown_field(field, [meant].into_iter()));
        }
    }

    fn unknown_field<'k>(&mut self, field: &Field<'_>, known: impl Iterator<Item = &'k str> + Clone) {
        let message = format_args!("the unknown field {} is ignored", Quoted(field.key()));
        self.warn(ProblemCode::UnknownField, field.key_span(), message);
        self.suggest(field.key(), known);
    }

    /// Reports that `json` is none of these words.
    pub(super) fn expected_word<'k, T>(
        &mut self,
        json: &Json<'_>,
        words: impl Iterator<Item = &'k str> + Clone,
    ) -> Option<T> {
        self.expected::<()>(&format!("one of {}", Vec::from_iter(words.clone()).join(", ")), json);
        self.suggest(json.text().unwrap_or_default(), words);
        None
    }

    pub(super) fn object<'j, 't>(&mut self, json: &'j Json<'t>) -> Option<&'j [Field<'t>]> {
        json.as_object().map(|object| &*object.properties).or_else(|| self.expected("an object", json))
    }

    pub(super) fn required<'j, 't>(&mut self, json: &'j Json<'t>, key: &str) -> Option<&'j Json<'t>> {
        self.object(json)?;
        let value = json.get(key);
        if value.is_none() {
            let slip =
                json.fields().iter().find(|field| suggest::keyword(field.key(), [key].into_iter()).is_some());
            let brace = json.span().start;
            let at = slip.map_or(brace..brace + 1, FieldExt::key_span);
            self.error(ProblemCode::MissingField, at, format_args!("`{key}` is missing"));
            slip.inspect(|field| self.suggest(field.key(), [key].into_iter()));
        }
        value
    }

    /// Reads a field that may be absent.
    pub(super) fn optional<T>(
        &mut self,
        json: &Json<'_>,
        key: &str,
        read: impl FnOnce(&mut Self, &Json<'_>) -> Option<T>,
    ) -> Option<T> {
        read(self, json.get(key).filter(|value| !self.is_absent(value))?)
    }

    fn is_absent(&self, value: &Json<'_>) -> bool {
        self.null_is_absent && value.as_null_keyword().is_some()
    }

    /// Reads a collection that is empty when its field is absent.
    pub(super) fn collection<T: Default>(
        &mut self,
        json: &Json<'_>,
        key: &str,
        read: impl FnOnce(&mut Self, &Json<'_>) -> T,
    ) -> T {
        self.optional(json, key, |r, value| Some(read(r, value))).unwrap_or_default()
    }

    /// An empty vector with room for `len` items, if the file can afford it.
    pub(super) fn vec<T>(&self, len: usize) -> Option<Vec<T>> {
        self.meter.keep(len.saturating_mul(size_of::<T>())).then(|| Vec::with_capacity(len))
    }

    /// Reads the sound elements of an array. A lone value stands for an array of one.
    pub(super) fn list<T>(
        &mut self,
        json: &Json<'_>,
        mut read: impl FnMut(&mut Self, &Json<'_>) -> Option<T>,
    ) -> Vec<T> {
        let elements = json.one_or_many();
        let Some(mut items) = self.vec(elements.len()) else { return Vec::new() };
        items.extend(elements.iter().filter_map(|element| read(self, element)));
        items
    }

    /// Reads the sound values of an object, each with its key added to the context as a `kind`.
    pub(super) fn named<T>(
        &mut self,
        kind: &str,
        json: &Json<'_>,
        mut read: impl FnMut(&mut Self, Name, &Json<'_>) -> Option<T>,
    ) -> Vec<T> {
        let fields = self.object(json).unwrap_or_default();
        let Some(mut items) = self.vec(fields.len()) else { return Vec::new() };
        items.extend(fields.iter().filter_map(|field| {
            let name = self.key(field)?;
            self.within(kind, field.key(), |r| read(r, name, &field.value))
        }));
        items
    }

    /// Adds to a table, and warns if that replaces an entry.
    pub(super) fn define<T>(&mut self, table: &mut Table<T>, key: &str, written: &Name, value: T) {
        if table.insert(key, value).is_some() {
            let message = format_args!("{} is defined twice; the last is used", Quoted(&written.text));
            self.warn(ProblemCode::DuplicateDefinition, written.location.range.clone(), message);
        }
    }

    pub(super) fn key(&mut self, field: &Field<'_>) -> Option<Name> {
        self.name_at(field.key(), field.key_span())
    }

    fn name_at(&mut self, text: &str, range: Range<usize>) -> Option<Name> {
        /// A name is looked up at every use of its definition, so its length multiplies that cost.
        const LONGEST_NAME: usize = 1024;
        if text.len() > LONGEST_NAME {
            let message = format_args!("the name {} is longer than {LONGEST_NAME} bytes", Quoted(text));
            self.error(ProblemCode::LimitExceeded, range, message);
            return None;
        }
        // A table keeps the text again, in lower case.
        let is_affordable = self.meter.keep(NAME_BYTES + 2 * text.len());
        is_affordable.then(|| Name { text: text.into(), location: self.locate(range) })
    }

    pub(super) fn name(&mut self, json: &Json<'_>) -> Option<Name> {
        let Some(string) = json.as_string_lit() else { return self.expected("a name", json) };
        self.name_at(&string.value, json::content_range(string))
    }

    /// Reads a finite number, which may stand in quotes.
    pub(super) fn number(&mut self, json: &Json<'_>) -> Option<f32> {
        let text = json.as_number_lit().map(|number| number.value).or_else(|| json.text());
        text.and_then(finite_number).or_else(|| self.expected("a finite number", json))
    }

    /// Reads a boolean, which may stand in quotes or be written 0 or 1.
    pub(super) fn boolean(&mut self, json: &Json<'_>) -> Option<bool> {
        match json.text().unwrap_or(&self.text[json.span()]) {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => self.expected("`true` or `false`", json),
        }
    }

    /// Reads a boolean field that is false when absent.
    pub(super) fn flag(&mut self, json: &Json<'_>, key: &str) -> bool {
        self.optional(json, key, Self::boolean).unwrap_or(false)
    }

    /// Reads an array of exactly `N` values, and stops at the first faulty one.
    pub(super) fn array<T, const N: usize>(
        &mut self,
        json: &Json<'_>,
        mut read: impl FnMut(&mut Self, &Json<'_>) -> Option<T>,
    ) -> Option<[T; N]> {
        let Ok(elements) = <&[Json<'_>; N]>::try_from(json.one_or_many()) else {
            return self.expected(&format!("an array of {N}"), json);
        };
        let mut sound = true;
        let values = elements.each_ref().map(|element| {
            let value = if sound { read(self, element) } else { None };
            sound = value.is_some();
            value
        });
        sound.then(|| values.map(|value| value.expect("every element was sound")))
    }

    /// Reads a key that is a time, or the input of a curve.
    pub(super) fn numeric_key(&mut self, field: &Field<'_>) -> Option<f32> {
        let number = finite_number(field.key());
        if number.is_none() {
            let message =
                format_args!("expected a number such as 0.5 as the key, found {}", Quoted(field.key()));
            self.error(ProblemCode::InvalidField, field.key_span(), message);
        }
        // Adding zero turns -0 into 0, so that the two sort as equals.
        number.map(|number| number + 0.0)
    }
}

fn finite_number(text: &str) -> Option<f32> {
    text.trim().parse().ok().filter(|number: &f32| number.is_finite())
}

/// Sorts by a number, and keeps only the last of the items that share one.
pub(super) fn sort_distinct<T>(items: &mut Vec<T>, key: impl Fn(&T) -> f32) {
    crate::sort::by(items, |a, b| key(a).total_cmp(&key(b)));
    items.dedup_by(|later, kept| {
        let same = key(later) == key(kept);
        if same {
            std::mem::swap(later, kept);
        }
        same
    });
}
