//! Reads a bone's position, rotation or scale. The first fault in a channel costs all of it.

use std::mem::replace;

use super::{Reader, molang::is_versioned, reader::sort_distinct};
use crate::ir::KeyEasing;
use crate::pack::{
    ProblemCode,
    defs::{
        Molang,
        animation::{Axis, AxisStep, Channel, Interpolation, Keyframe, Timed, Vector},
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
        // Each key, and whether it asks for a spline.
        let mut keys = self.r.vec(json.fields().len())?;
        for field in json.fields().iter().filter(|field| !matches!(field.key(), "easing" | "easingArgs")) {
            let is_spline =
                field.value.get("lerp_mode").is_some_and(|mode| mode.text() == Some("catmullrom"));
            let time = self.r.numeric_key(field)?;
            keys.push((Timed { time, value: self.keyframe(&field.value, is_spline)? }, is_spline));
        }
        sort_distinct(&mut keys, |key| key.0.time);
        if self.r.is_java() {
            apply_java_rules(&mut keys);
        }
        (!keys.is_empty()).then(|| keys.into_iter().map(|key| key.0).collect())
    }

    fn keyframe(&mut self, json: &Json<'_>, is_spline: bool) -> Option<Keyframe> {
        let (distinct_pre, post) = match (json.get("pre"), json.get("post")) {
            (Some(pre), Some(post)) => (Some(self.vector(pre)?), self.vector(post)?),
            (None, Some(post)) if self.r.is_java() => (None, self.vector(post)?),
            (None, Some(post)) => {
                let neutral = if self.kind == ChannelKind::Scale { 1.0 } else { 0.0 };
                (Some(Vector::Uniform(Molang::Number(neutral))), self.vector(post)?)
            }
            (Some(pre), None) => (None, self.vector(pre)?),
            (None, None) if is_map(json) && json.get("vector").is_none() => {
                self.r.no_misspelt_fields(json, "pre post");
                return self.r.expected("a value, or a key with `pre` or `post`", json);
            }
            (None, None) => (None, self.vector(json)?),
        };
        if is_map(json) {
            self.r.only_fields(json, &["post", "lerp_mode", "pre", "vector", "easing", "easingArgs"]);
            self.check_easing(json);
        }
        let mode = json.get("lerp_mode");
        let interpolation = match self.r.is_java().then(|| self.easing(json)).flatten() {
            Some(eased) => eased,
            None if is_spline => Interpolation::CatmullRom,
            None => {
                mode.filter(|_| !self.r.is_java()).inspect(|mode| self.expect_linear(mode));
                Interpolation::Linear
            }
        };
        self.r.meter.keep(distinct_pre.as_ref().map_or(0, size_of_val));
        let lacks_pre = distinct_pre.is_some() && json.get("pre").is_none();
        Some(Keyframe { distinct_pre: distinct_pre.map(Box::new), lacks_pre, post, interpolation })
    }

    /// The easing of a Java mod's key, unless it is linear.
    fn easing(&mut self, key: &Json<'_>) -> Option<Interpolation> {
        let places = [Some(key), key.get("pre"), key.get("post")];
        let (owner, name) = places.into_iter().flatten().find_map(|it| Some((it, it.get("easing")?)))?;
        let Some(easing) = KeyEasing::from_name(&name.text()?.to_ascii_lowercase()) else {
            self.expect_linear(name);
            return None;
        };
        let first = owner.get("easingArgs").and_then(|args| args.one_or_many().first());
        let argument = first.filter(|it| it.as_null_keyword().is_none()).and_then(|it| self.r.molang(it));
        match (easing, &argument, first) {
            (KeyEasing::Step, &Some(Molang::Number(..2.0)), Some(json)) => {
                self.r.expected("2 or more steps", json)
            }
            _ => Some(Interpolation::Eased(easing, argument.map(Box::new))),
        }
    }

    fn check_easing(&mut self, json: &Json<'_>) {
        if let Some(easing) = json.get("easing").filter(|_| !self.r.is_java()) {
            self.expect_linear(easing);
        }
    }

    /// Warns, once in a channel, of an easing that is played as a straight line.
    fn expect_linear(&mut self, easing: &Json<'_>) {
        let name = easing.text().unwrap_or(&self.r.text[easing.span()]);
        if !self.warned_of_easing && !["linear", "none"].iter().any(|it| name.eq_ignore_ascii_case(it)) {
            self.warned_of_easing = true;
            let cause = if self.r.is_java() {
                "is not one of GeckoLib's curves between two keys"
            } else {
                "is not the game's"
            };
            let message = format!("the easing {} {cause}, and plays as linear", Quoted(name));
            self.r.warn(ProblemCode::UnsupportedEasing, easing.span(), message);
            self.r.suggest(name, ["linear", "catmullrom"].into_iter().filter(|&word| word != name));
        }
    }
}

/// Gives each key the interpolation of the segment that leaves it. In Java mods that is the easing of
/// the key being reached, or else a spline if either end asks for one.
fn apply_java_rules(keys: &mut [(Timed<Keyframe>, bool)]) {
    for at in 1..keys.len() {
        let is_spline = keys[at - 1].1 || keys[at].1;
        keys[at - 1].0.value.interpolation =
            match replace(&mut keys[at].0.value.interpolation, Interpolation::Linear) {
                eased @ Interpolation::Eased(..) => eased,
                _ if is_spline => Interpolation::CatmullRomToPre,
                _ => Interpolation::Linear,
            };
    }
}
