//! SVG to PNG, with a font that is part of the program.

use anyhow::Context;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Font, FontData, FontKey, FontResolver, Options, Resolvers, Tree};

/// Pixels for each unit of the SVG.
const SCALE: u16 = 2;

/// Answers every request for a font with Hack.
struct OneFont;

impl FontResolver for OneFont {
    fn select_font(&self, _: &Font) -> Option<FontKey> {
        Some(FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, _: FontKey) -> Option<FontData> {
        Some(FontData::new(epaint_default_fonts::HACK_REGULAR, 0))
    }
}

pub fn from_svg(svg: &str) -> anyhow::Result<Vec<u8>> {
    let tree =
        Tree::from_str(svg, &Options::default(), &Resolvers { font: &OneFont, ..Resolvers::default() })?;
    let size = tree.size().to_int_size();
    let image = Pixmap::new(size.width() * u32::from(SCALE), size.height() * u32::from(SCALE));
    let mut image = image.context("the image is too large")?;
    resvg::render(&tree, Transform::from_scale(SCALE.into(), SCALE.into()), &mut image.as_mut());
    Ok(image.encode_png()?)
}
