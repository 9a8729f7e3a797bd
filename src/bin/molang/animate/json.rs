//! One line of JSON a frame.

use std::collections::HashSet;
use std::io::{self, Write};

use molang_jit::pack::{ColorKind, Draw, EntityType};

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
        list(out, frame.crowds().flat_map(|crowd| crowd.appearance(0).draws()), |out, draw| {
            field(out, r#"{"controller":"#, Some(draw.controller()))?;
            field(out, r#","geometry":"#, draw.model().map(|model| model.id()))?;
            out.write_all(br#","textures":["#)?;
            list(out, draw.textures(), |out, texture| field(out, "", texture))?;
            out.write_all(b"]")?;
            details(out, &draw)?;
            out.write_all(b"}")
        })?;

        if frame.effects().next().is_some() {
            out.write_all(br#"],"effects":["#)?;
            list(out, frame.effects(), |out, (effect, position)| {
                let kind = effect_label(effect.kind);
                field(out, r#"{"kind":"#, Some(kind))?;
                field(out, r#","name":"#, Some(&effect.name))?;
                field(out, r#","id":"#, effect.id.as_deref())?;
                field(out, r#","locator":"#, effect.locator.as_deref())?;
                numbers(out, r#","position":"#, &(position + 0.0).to_array())?;
                out.write_all(b"}")
            })?;
        }
        out.write_all(b"]}\n")
    }
}

const COLORS: [(ColorKind, &str); 4] = [
    (ColorKind::Base, r#","color":"#),
    (ColorKind::Overlay, r#","overlay_color":"#),
    (ColorKind::Hurt, r#","is_hurt_color":"#),
    (ColorKind::OnFire, r#","on_fire_color":"#),
];

/// Writes a draw's hidden bones, colours and `uv_anim`, if it has any.
fn details(out: &mut impl Write, draw: &Draw<'_>) -> io::Result<()> {
    let bones = draw.model().into_iter().flat_map(|model| model.bones());
    let mut hidden = bones.filter(|bone| !draw.is_visible(bone)).peekable();
    if hidden.peek().is_some() {
        out.write_all(br#","hidden":["#)?;
        list(out, hidden, |out, bone| field(out, "", Some(bone.name())))?;
        out.write_all(b"]")?;
    }
    for (kind, key) in COLORS {
        draw.color(kind).map_or(Ok(()), |color| numbers(out, key, &color))?;
    }
    if (draw.uv_offset(), draw.uv_scale()) != ([0.0; 2], [1.0; 2]) {
        numbers(out, r#","uv_anim":{"offset":"#, &draw.uv_offset())?;
        numbers(out, r#","scale":"#, &draw.uv_scale())?;
        out.write_all(b"}")?;
    }
    Ok(())
}

/// Writes `before` as it is, and then a list.
pub fn numbers(out: &mut impl Write, before: &str, numbers: &[f32]) -> io::Result<()> {
    write!(out, "{before}[")?;
    list(out, numbers.iter(), |out, &number| out.write_all(write_number(number).as_bytes()))?;
    out.write_all(b"]")
}

/// Writes `items` with commas between them.
pub fn list<W: Write, T>(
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
