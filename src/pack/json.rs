//! JSON as people save it: comments, trailing commas, raw control characters in strings and
//! duplicate keys. Every value keeps its byte range in the text, and objects keep their order.

use std::{borrow::Cow, ops::Range};

use hashbrown::HashSet;
pub(super) use jsonc_parser::ast::{ObjectProp as Field, StringLit, Value as Json};
use jsonc_parser::{
    CollectOptions, ParseOptions, ParseStringErrorKind,
    ast::ObjectPropName,
    common::Ranged,
    errors::{ParseError, ParseErrorKind},
};

use super::{ProblemCode, budget::FileMeter};

/// Levels of arrays and objects in a file. Code that walks a tree may recurse this far.
pub(super) const MAX_DEPTH: usize = 128;

/// Objects up to this size are searched for duplicate keys without hashing.
const SMALL_OBJECT: usize = 12;

const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: true,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Why a file has no tree.
pub(super) struct JsonError {
    pub(super) code: ProblemCode,
    pub(super) range: Range<usize>,
    pub(super) message: String,
}

impl JsonError {
    fn too_deep(at: usize) -> Self {
        let message = format!("the JSON is nested more than {MAX_DEPTH} levels deep");
        Self { code: ProblemCode::LimitExceeded, range: at..at + 1, message }
    }
}

impl From<ParseError> for JsonError {
    fn from(error: ParseError) -> Self {
        let range = error.range().start..error.range().end;
        match error.kind() {
            ParseErrorKind::NestingDepthExceeded => Self::too_deep(range.start),
            kind => Self { code: ProblemCode::InvalidJson, range, message: format!("invalid JSON: {kind}") },
        }
    }
}

/// Parses `text`, which gives `None` if it holds only space and comments, or if `meter` cannot
/// afford the tree. Of duplicate keys only the last is kept. The tree may borrow from `scratch`.
pub(super) fn parse<'a>(
    text: &'a str,
    scratch: &'a mut String,
    meter: &FileMeter<'_>,
) -> Result<Option<Json<'a>>, JsonError> {
    let (values, keys) = count_values_and_keys(text);
    if values > meter.limits.file_values {
        let message =
            format!("the file has more than {} values (limit `file_values`)", meter.limits.file_values);
        return Err(JsonError { code: ProblemCode::LimitExceeded, range: 0..0, message });
    }
    // A string with an escape is copied.
    let tree_bytes = (values.saturating_mul(size_of::<Json<'_>>()))
        .saturating_add(keys.saturating_mul(size_of::<ObjectPropName<'_>>()))
        .saturating_add(text.len());
    if !meter.hold(tree_bytes) {
        return Ok(None);
    }
    let tree = |text| jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &OPTIONS);
    let (mut root, blanked_from) = match tree(text) {
        Ok(parsed) => (parsed.value, None),
        Err(error) if is_raw_control(&error) => {
            // The parser has no option for these, so it reads a copy with spaces in their place.
            if !(meter.hold(text.len()) && meter.work(text.len())) {
                return Ok(None);
            }
            *scratch = blank_controls_in_strings(text);
            let blanked: &'a str = scratch;
            (tree(blanked).map_err(|error| blame_open_string(error.into(), text, blanked))?.value, Some(text))
        }
        Err(error) => return Err(error.into()),
    };
    if let Some(root) = &mut root {
        tidy(root, blanked_from, 0)?;
    }
    Ok(root)
}

/// No fewer than the text has below its root, found without parsing: each value follows a comma or
/// an opening bracket, and each key is followed by a colon.
fn count_values_and_keys(text: &str) -> (usize, usize) {
    // Sums that fit in a byte let the compiler take a vector at a time.
    const CHUNK: usize = 128;
    text.as_bytes().chunks(CHUNK).fold((0, 0), |(values, keys), chunk| {
        let (mut more_values, mut more_keys) = (0_u8, 0_u8);
        for &byte in chunk {
            more_values =
                more_values.wrapping_add(u8::from((byte == b',') | (byte == b'[') | (byte == b'{')));
            more_keys = more_keys.wrapping_add(u8::from(byte == b':'));
        }
        (values + usize::from(more_values), keys + usize::from(more_keys))
    })
}

fn is_raw_control(error: &ParseError) -> bool {
    matches!(error.kind(), ParseErrorKind::String(ParseStringErrorKind::UnexpectedControlCharacter))
}

fn blank_controls_in_strings(text: &str) -> String {
    #[derive(Clone, Copy, PartialEq)]
    enum In {
        Structure,
        String,
        Escape,
        Slash,
        LineComment,
        BlockComment,
        BlockCommentStar,
    }
    let mut state = In::Structure;
    let blank = |c| {
        state = match (state, c) {
            (In::Structure, '"') | (In::Escape, _) => In::String,
            (In::Structure, '/') => In::Slash,
            (In::String, '\\') => In::Escape,
            (In::Slash, '/') => In::LineComment,
            (In::Slash, '*') => In::BlockComment,
            (In::BlockComment | In::BlockCommentStar, '*') => In::BlockCommentStar,
            (In::String, '"') | (In::LineComment, '\n' | '\r') | (In::BlockCommentStar, '/') => In::Structure,
            (In::BlockCommentStar, _) => In::BlockComment,
            (same, _) => same,
        };
        if state == In::String && c < ' ' { ' ' } else { c }
    };
    text.chars().map(blank).collect()
}

/// An error just after a string that ran over a line's end most likely means a missing quote.
fn blame_open_string(error: JsonError, text: &str, blanked: &str) -> JsonError {
    match text.get(..error.range.start).and_then(|before| before.rfind('\n')) {
        Some(line_end) if error.code == ProblemCode::InvalidJson && blanked.as_bytes()[line_end] == b' ' => {
            let at = text[..line_end].trim_end_matches('\r').len();
            let message =
                format!("{}, after a string that is still open at the end of this line", error.message);
            JsonError { range: at..at, message, ..error }
        }
        _ => error,
    }
}

/// Bounds the depth, drops duplicate keys, and puts back what was blanked.
fn tidy(json: &mut Json<'_>, blanked_from: Option<&str>, depth: usize) -> Result<(), JsonError> {
    match json {
        Json::Object(_) | Json::Array(_) if depth == MAX_DEPTH => {
            return Err(JsonError::too_deep(json.start()));
        }
        Json::Object(object) => {
            for field in &mut object.properties {
                if let (ObjectPropName::String(key), Some(text)) = (&mut field.name, blanked_from) {
                    restore_controls(key, text);
                }
                tidy(&mut field.value, blanked_from, depth + 1)?;
            }
            keep_last_of_each_key(&mut object.properties);
        }
        Json::Array(array) => {
            for element in &mut array.elements {
                tidy(element, blanked_from, depth + 1)?;
            }
        }
        Json::StringLit(string) => {
            if let Some(text) = blanked_from {
                restore_controls(string, text);
            }
        }
        _ => {}
    }
    Ok(())
}

fn keep_last_of_each_key(fields: &mut Vec<Field<'_>>) {
    let repeats = |at: usize| fields[..at].iter().any(|earlier| earlier.key() == fields[at].key());
    if fields.len() <= SMALL_OBJECT && !(1..fields.len()).any(repeats) {
        return;
    }
    let mut keep: Vec<bool> = {
        let mut seen = HashSet::with_capacity(fields.len());
        fields.iter().rev().map(|field| seen.insert(field.key())).collect()
    };
    fields.retain(|_| keep.pop() == Some(true));
}

fn restore_controls(string: &mut StringLit<'_>, text: &str) {
    if text[content_range(string)].bytes().any(|byte| byte < b' ') {
        let saved = |(c, range): (char, Range<usize>)| match text.as_bytes()[range.start] {
            byte @ ..b' ' => char::from(byte),
            _ => c,
        };
        string.value = Cow::Owned(saved_chars(string, text).map(saved).collect());
    }
}

/// The bytes between a string's quotes.
pub(super) fn content_range(string: &StringLit<'_>) -> Range<usize> {
    string.range.start + 1..string.range.end - 1
}

/// Each character of a string, with the bytes of `text` that spell it.
pub(super) fn saved_chars(string: &StringLit<'_>, text: &str) -> impl Iterator<Item = (char, Range<usize>)> {
    let mut at = content_range(string).start;
    string.value.chars().map(move |c| {
        let start = at;
        at += match text.as_bytes()[at..] {
            [b'\\', b'u', ..] => r"\u0000".len() * c.len_utf16(),
            [b'\\', ..] => 2,
            _ => c.len_utf8(),
        };
        (c, start..at)
    })
}

/// Look-ups that find nothing in a value of another kind.
pub(super) trait JsonExt<'a> {
    fn fields(&self) -> &[Field<'a>];
    fn text(&self) -> Option<&str>;
    /// An array's elements, or else the value itself.
    fn one_or_many(&self) -> &[Json<'a>];
    fn span(&self) -> Range<usize>;

    fn get(&self, key: &str) -> Option<&Json<'a>> {
        self.fields().iter().find(|field| field.key() == key).map(|field| &field.value)
    }
}

impl<'a> JsonExt<'a> for Json<'a> {
    fn fields(&self) -> &[Field<'a>] {
        self.as_object().map_or(&[], |object| &object.properties)
    }

    fn text(&self) -> Option<&str> {
        self.as_string_lit().map(|string| &*string.value)
    }

    fn one_or_many(&self) -> &[Json<'a>] {
        self.as_array().map_or(std::slice::from_ref(self), |array| &array.elements)
    }

    fn span(&self) -> Range<usize> {
        self.start()..self.end()
    }
}

/// The key of an object's field.
pub(super) trait FieldExt {
    fn key(&self) -> &str;
    /// The bytes between the key's quotes.
    fn key_span(&self) -> Range<usize>;
}

impl FieldExt for Field<'_> {
    fn key(&self) -> &str {
        self.name.as_str()
    }

    fn key_span(&self) -> Range<usize> {
        self.name.start() + 1..self.name.end() - 1
    }
}
