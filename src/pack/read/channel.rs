//! Reads a bone's position, rotation or scale. The first fault in a channel costs all of it.

use super::{Reader, molang::is_versioned, reader::sort_distinct};
use crate::pack::{
    ProblemCode,
    defs::{
        Molang,
        animation::{Axis, AxisStep, Channel, Keyframe, LerpMode, Timed, Vector},
    },
    json::{FieldExt, Json, JsonExt},
    problem::Quoted,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ChannelKind {
    Position,
    Rotation,
    Scale,
}

pub(super) fn channel(r: &mut Reader<'_>, kind: ChannelKind, json: &Json<'_>) -> Option<Channel> {
    let mut reader = ChannelReader { r, kind, warned_of_easing: false };
    match json {
        Json::Array(array) if kind == ChannelKind::Rotation && array.elements.first().is_some_and(is_map) => {
            reader.steps(&array.elements).map(Channel::Steps)
        }
        _ if is_map(json) && json.get("vector").is_none() => reader.keyframes(json).map(Channel::Keyframes),
        _ => reader.vector(json).map(Channel::Fixed),
    }
}

/// Whether a value is an object, and not one that stands for an expression.
fn is_map(json: &Json<'_>) -> bool {
    json.as_object().is_some() && !is_versioned(json)
}

struct ChannelReader<'r, 'a> {
    r: &'r mut Reader<'a>,
    kind: ChannelKind,
    warned_of_easing: bool,
}

impl ChannelReader<'_, '_> {
    fn vector(&mut self, json: &Json<'_>) -> Option<Vector> {
        self.check_easing(json);
        let json = json.get("vector").unwrap_or(json);
        match json.one_or_many() {
            [all] => self.r.molang(all).map(Vector::Uniform),
            [_, _, _] => self.r.array(json, Reader::molang).map(Vector::PerAxis),
            _ => self.r.expected("one value or three", json),
        }
    }

    fn steps(&mut self, entries: &[Json<'_>]) -> Option<Vec<AxisStep>> {
        let mut steps = self.r.vec(entries.iter().map(|entry| entry.fields().len()).sum())?;
        for entry in entries {
            for field in self.r.object(entry)? {
                let axis = match field.key() {
                    "x" | "X" => Axis::X,
                    "y" | "Y" => Axis::Y,
                    "z" | "Z" => Axis::Z,
                    _ => return self.r.expected("a turn about `x`, `y` or `z`", entry),
                };
                steps.push(AxisStep { axis, degrees: self.r.molang(&field.value)? });
            }
        }
        Some(steps)
    }

    /// An empty map animates nothing, and gives `None` with no report.
    fn keyframes(&mut self, json: &Json<'_>) -> Option<Vec<Timed<Keyframe>>> {
        self.check_easing(json);
        let mut keys = self.r.vec(json.fields().len())?;
        for field in json.fields().iter().filter(|field| !matches!(field.key(), "easing" | "easingArgs")) {
            keys.push(Timed { time: self.r.numeric_key(field)?, value: self.keyframe(&field.value)? });
        }
        sort_distinct(&mut keys, |key| key.time);
        Some(keys).filter(|keys| !keys.is_empty())
    }

    fn keyframe(&mut self, json: &Json<'_>) -> Option<Keyframe> {
        let (distinct_pre, post) = match (json.get("pre"), json.get("post")) {
            (Some(pre), Some(post)) => (Some(self.vector(pre)?), self.vector(post)?),
            (None, Some(post)) => {
                let neutral = if self.kind == ChannelKind::Scale { 1.0 } else { 0.0 };
                (Some(Vector::Uniform(Molang::Number(neutral))), self.vector(post)?)
            }
            (Some(pre), None) => (None, self.vector(pre)?),
            (None, None) if is_map(json) && json.get("vector").is_none() => {
                return self.r.expected("a value, or a key with `pre` or `post`", json);
            }
            (None, None) => (None, self.vector(json)?),
        };
        if is_map(json) {
            self.r.only_fields(json, &["post", "lerp_mode", "pre", "vector", "easing", "easingArgs"]);
            self.check_easing(json);
        }
        let lerp_mode = match json.get("lerp_mode") {
            Some(mode) if mode.text() == Some("catmullrom") => LerpMode::CatmullRom,
            Some(mode) => {
                self.expect_linear(mode);
                LerpMode::Linear
            }
            None => LerpMode::Linear,
        };
        Some(Keyframe { distinct_pre, post, lerp_mode })
    }

    fn check_easing(&mut self, json: &Json<'_>) {
        if let Some(easing) = json.get("easing") {
            self.expect_linear(easing);
        }
    }

    /// Warns, once in a channel, of an easing that is played as a straight line.
    fn expect_linear(&mut self, easing: &Json<'_>) {
        let name = easing.text().unwrap_or(&self.r.file.text[easing.span()]);
        if !self.warned_of_easing && !name.eq_ignore_ascii_case("linear") {
            self.warned_of_easing = true;
            let message = format!("the easing {} is not implemented, and plays as linear", Quoted(name));
            self.r.warn(ProblemCode::UnsupportedEasing, easing.span(), message);
        }
    }
}
