//! JSON that is taken apart on demand, so that a number is rounded once, from its text to an f32.

use std::collections::BTreeMap;
use std::str::Utf8Error;

use anyhow::{Context, anyhow};
use serde::Deserialize;
use serde_json::value::RawValue;

/// An object whose values are still text.
#[derive(Default)]
pub struct Object<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Object<'a> {
    pub fn from_line(line: Result<&'a str, Utf8Error>) -> anyhow::Result<Self> {
        let members = serde_json::from_str(line.context("the line is not UTF-8")?);
        members.map(Self).map_err(|error| anyhow!("bad JSON at byte {}: {}", error.column(), cause(&error)))
    }

    pub fn new(raw: &'a RawValue) -> anyhow::Result<Self> {
        parse(raw).map(Self)
    }

    /// The value of `id` as JSON, whatever its kind.
    pub fn id(&self) -> &'a str {
        self.get("id").map_or("null", RawValue::get)
    }

    /// The value of a key, unless it is missing or `null`.
    pub fn get(&self, key: &str) -> Option<&'a RawValue> {
        self.0.get(key).copied().filter(|raw| raw.get() != "null")
    }

    pub fn parse<T: Deserialize<'a>>(&self, key: &str) -> anyhow::Result<Option<T>> {
        self.get(key).map(parse).transpose().with_context(|| format!("in `{key}`"))
    }

    /// The object at a key, or an empty one.
    pub fn object(&self, key: &str) -> anyhow::Result<Object<'a>> {
        Ok(Object(self.parse(key)?.unwrap_or_default()))
    }

    /// The members, in order of name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &'a RawValue)> {
        self.0.iter().map(|(key, raw)| (key.as_str(), *raw))
    }
}

pub fn parse<'a, T: Deserialize<'a>>(raw: &'a RawValue) -> anyhow::Result<T> {
    serde_json::from_str(raw.get()).map_err(|error| anyhow!(cause(&error)))
}

/// The message without its position, which is not the one in the file.
fn cause(error: &serde_json::Error) -> String {
    let position = format!(" at line {} column {}", error.line(), error.column());
    error.to_string().trim_end_matches(&position).to_owned()
}

pub fn number(raw: &RawValue) -> Option<f32> {
    raw.get().parse().ok()
}

pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
