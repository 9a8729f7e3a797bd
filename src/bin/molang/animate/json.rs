//! One line of JSON a frame.

use std::collections::HashSet;
use std::io::{self, Write};

use molang_jit::pack::EntityType;

use super::channels::ChannelTexts;
use super::player::{Frame, effect_label};
use crate::cases::{quoted, write_number};

pub struct Lines {
    /// The names of the bones, as JSON.
    names: Vec<String>,
    channels: ChannelTexts,
}

impl Lines {
    pub fn new(entity_type: &EntityType) -> Self {
        let names: Vec<_> = entity_type.bones().map(quoted).collect();
        Self { channels: ChannelTexts::new(names.len(), write_number), names }
    }

    pub fn write(&mut self, out: &mut impl Write, frame: &Frame<'_>) -> io::Result<()> {
        let (time, [x, y, z]) = (write_number(frame.time), frame.pose.scale().to_array().map(write_number));
        write!(out, r#"{{"frame":{},"time":{time},"scale":[{x},{y},{z}],"bones":{{"#, frame.number)?;
        list(out, frame.bones(), |out, bone| {
            const BEFORE: [&str; 9] =
                [r#":{"position":["#, ",", ",", r#"],"rotation":["#, ",", ",", r#"],"scale":["#, ",", ","];
            out.write_all(self.names[bone].as_bytes())?;
            for (before, text) in BEFORE.iter().zip(self.channels.of(bone, frame.pose.channels()[bone])) {
                out.write_all(before.as_bytes())?;
                out.write_all(text.as_bytes())?;
            }
            out.write_all(b"]}")
        })?;

        out.write_all(br#"},"states":{"#)?;
        // A controller may be played twice, and an object has room for one.
        let mut seen = HashSet::new();
        list(out, frame.pose.states().filter(|&(id, _)| seen.insert(id)), |out, (controller, state)| {
            field(out, "", Some(controller))?;
            field(out, ":", Some(state))
        })?;

        out.write_all(br#"},"render":["#)?;
        list(out, frame.appearance.draws(), |out, draw| {
            field(out, r#"{"controller":"#, Some(draw.controller()))?;
            field(out, r#","geometry":"#, draw.model().map(|model| model.id()))?;
            out.write_all(br#","textures":["#)?;
            list(out, draw.textures(), |out, texture| field(out, "", texture))?;
            out.write_all(b"]}")
        })?;

        if frame.effects().next().is_some() {
            out.write_all(br#"],"effects":["#)?;
            list(out, frame.effects(), |out, effect| {
                let kind = effect_label(effect.kind);
                field(out, r#"{"kind":"#, Some(kind))?;
                field(out, r#","name":"#, Some(&effect.name))?;
                field(out, r#","id":"#, effect.id.as_deref())?;
                field(out, r#","locator":"#, effect.locator.as_deref())?;
                out.write_all(b"}")
            })?;
        }
        out.write_all(b"]}\n")
    }
}

/// Writes `items` with commas between them.
fn list<W: Write, T>(
    out: &mut W,
    items: impl Iterator<Item = T>,
    mut write: impl FnMut(&mut W, T) -> io::Result<()>,
) -> io::Result<()> {
    items.enumerate().try_for_each(|(index, item)| {
        out.write_all(if index == 0 { b"" } else { b"," })?;
        write(out, item)
    })
}

/// Writes `before` as it is, and then a string or `null`.
fn field(out: &mut impl Write, before: &str, text: Option<&str>) -> io::Result<()> {
    out.write_all(before.as_bytes())?;
    Ok(serde_json::to_writer(out, &text)?)
}
