//! A table for each frame, for people to read.

use std::io::{self, Write};

use molang_jit::pack::EntityType;

use super::channels::ChannelTexts;
use super::player::{Frame, effect_label};
use crate::diagnostic::{head, printable};

/// The most characters of a bone's name that are shown.
const LONGEST_NAME: usize = 40;

pub struct Table {
    heading: String,
    /// The names of the bones, all of one width.
    names: Vec<String>,
    channels: ChannelTexts,
}

impl Table {
    pub fn new(entity_type: &EntityType) -> Self {
        let names: Vec<_> = entity_type.bones().map(|name| printable(&head(name, LONGEST_NAME))).collect();
        let width = names.iter().map(|name| name.chars().count()).fold("bone".len(), usize::max);
        let groups = ["position", "rotation", "scale"]
            .map(|name| format!("{:>11}{:>8}{:>8}", format!("{name} x"), "y", "z"));
        Self {
            heading: format!("  {:width$}{}", "bone", groups.concat()),
            channels: ChannelTexts::new(names.len(), |value| format!(" {:>7}", rounded(value))),
            names: names.iter().map(|name| format!("  {name:width$}")).collect(),
        }
    }

    pub fn write(&mut self, out: &mut impl Write, frame: &Frame<'_>) -> io::Result<()> {
        let gap = if frame.number == 0 { "" } else { "\n" };
        let [x, y, z] = frame.pose.scale().to_array().map(rounded);
        writeln!(
            out,
            "{gap}frame {}, time {} s, scale {x} {y} {z}\n{}",
            frame.number, frame.time, self.heading
        )?;
        for bone in frame.bones() {
            out.write_all(self.names[bone].as_bytes())?;
            for group in self.channels.of(bone, frame.pose.channels()[bone]).chunks(3) {
                ["   "].iter().chain(group).try_for_each(|text| out.write_all(text.as_bytes()))?;
            }
            writeln!(out)?;
        }
        for (controller, state) in frame.pose.states() {
            writeln!(out, "  state   {}: {}", printable(controller), printable(state))?;
        }
        for draw in frame.appearance.draws() {
            let resources = [draw.model().map(|model| model.id())].into_iter().chain(draw.textures());
            let resources: Vec<_> = resources.map(|id| printable(id.unwrap_or("(none)"))).collect();
            writeln!(out, "  render  {}: {}", printable(draw.controller()), resources.join(", "))?;
        }
        for (effect, _) in frame.effects() {
            let kind = effect_label(effect.kind);
            writeln!(out, "  effect  {kind}: {}", printable(effect.id.as_ref().unwrap_or(&effect.name)))?;
        }
        Ok(())
    }
}

/// At most two decimals, and no sign on zero.
fn rounded(value: f32) -> String {
    match value.abs() {
        ..0.005 => "0".to_owned(),
        ..1e6 => ((f64::from(value) * 100.0).round() / 100.0).to_string(),
        _ => format!("{value:.1e}"),
    }
}
