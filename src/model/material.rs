//! What the game's materials do to a texture. The rules are those that the community has recorded of an
//! older release.

use glam::{Vec3, Vec4, Vec4Swizzles};

use crate::pack::defs::declared::DeclaredMaterial;

/// How a material's colour joins what is behind it. Draw those that are not opaque last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Blend {
    /// It replaces it.
    Opaque,
    /// It is mixed in by its alpha.
    Alpha,
    /// It is added.
    Additive,
}

/// Which pixels a material discards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cutout {
    /// None.
    Never,
    /// Those with an alpha below a half.
    BelowHalf,
    /// Those with an alpha of 0.
    Clear,
    /// Those whose red, green, blue and alpha are all 0.
    Empty,
}

/// What a material does with the textures after the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Layering {
    /// Nothing.
    Single,
    /// The second is an enchantment's shimmer, and no layer.
    Glint,
    /// The second and third are mixed in by their alpha, as for a llama.
    Mixed,
    /// The second is mixed in. The third takes their place where it is not clear, dyed, as for a horse.
    DyedThird,
    /// The second is used, but the first where the second is neither black nor solid, as for a villager.
    Masked,
    /// The first is dyed, and the second is mixed in times the second dye, as for a tropical fish.
    TwoDyes,
}

/// What a material does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Material {
    /// If not, faces that point away are culled.
    pub is_two_sided: bool,
    /// How it joins what is behind it.
    pub blend: Blend,
    /// Which pixels it discards.
    pub cutout: Cutout,
    /// The lower a pixel's alpha, the less lighting darkens it.
    pub is_emissive: bool,
    /// The higher a pixel's alpha, the more it takes the entity's dye.
    pub is_dyed: bool,
    /// What it does with further textures.
    pub layering: Layering,
}

/// What [`Material::shade`] makes of one pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shade {
    /// Before lighting, and before the draw's overlay colour is mixed in.
    pub color: Vec3,
    /// What to blend by.
    pub alpha: f32,
    /// How much lighting applies, from 0 to 1.
    pub lighting: f32,
}

const PLAIN: Material = Material {
    is_two_sided: false,
    blend: Blend::Opaque,
    cutout: Cutout::Never,
    is_emissive: false,
    is_dyed: false,
    layering: Layering::Single,
};
const TWO_SIDED: Material = Material { is_two_sided: true, ..PLAIN };
const ALPHA_TEST: Material = Material { cutout: Cutout::BelowHalf, ..TWO_SIDED };
const EMISSIVE_ALPHA: Material = Material { is_emissive: true, cutout: Cutout::Empty, ..TWO_SIDED };

/// Each with its names, which have spaces between them.
const KNOWN: [(Material, &str); 14] = [
    (PLAIN, "entity entity_static cow chicken creeper fox squid"),
    (TWO_SIDED, "entity_nocull particles_opaque particles_base"),
    (
        Material { blend: Blend::Alpha, ..PLAIN },
        "entity_alphablend slime_outer sulfur_cube_outer guardian_ghost player_spectator",
    ),
    (
        Material { blend: Blend::Alpha, ..TWO_SIDED },
        "particles_blend breeze_wind warden_bioluminescent_layer",
    ),
    (Material { is_emissive: true, ..PLAIN }, "entity_emissive blaze_body glow_squid"),
    (EMISSIVE_ALPHA, "entity_emissive_alpha spider enderman drowned ghast phantom magma_cube blaze_head"),
    (Material { is_two_sided: false, ..EMISSIVE_ALPHA }, "ender_dragon"),
    (Material { is_dyed: true, ..TWO_SIDED }, "entity_change_color sheep wolf"),
    (
        Material { is_dyed: true, cutout: Cutout::Clear, ..TWO_SIDED },
        "entity_alphatest_change_color cat armor_leather",
    ),
    (Material { layering: Layering::Mixed, ..PLAIN }, "entity_multitexture llama"),
    (
        Material { layering: Layering::DyedThird, ..ALPHA_TEST },
        "entity_multitexture_alpha_test_color_mask horse horse_leather_armor",
    ),
    (
        Material { layering: Layering::Masked, ..ALPHA_TEST },
        "entity_multitexture_masked villager_v2_masked zombie_villager_v2_masked",
    ),
    (
        Material { layering: Layering::TwoDyes, cutout: Cutout::Clear, ..TWO_SIDED },
        "entity_multitexture_multiplicative_blend tropicalfish",
    ),
    (
        Material { blend: Blend::Additive, ..TWO_SIDED },
        "particles_add charged_creeper wither_boss_armor entity_beam_additive",
    ),
];

impl Material {
    /// The game's material of this name. One that is not known is `entity_alphatest`.
    pub fn named(name: &str) -> Material {
        let name = name.to_ascii_lowercase();
        let without = |name, suffixes: &[&str]| suffixes.iter().find_map(|it| str::strip_suffix(name, it));
        let unglinted = without(&name, &["_glint", "_enchanted"]);
        let unculled = without(unglinted.unwrap_or(&name), &["_one_sided"]);
        let stem = unculled.or(unglinted).unwrap_or(&name);
        let known =
            KNOWN.iter().find(|it| it.1.split(' ').any(|known| known == stem)).map_or(ALPHA_TEST, |it| it.0);
        let layering = if unglinted.is_some() { Layering::Glint } else { known.layering };
        Material { is_two_sided: known.is_two_sided && unculled.is_none(), layering, ..known }
    }

    /// This, as changed by a pack's material that inherits from it.
    pub(crate) fn changed_by(mut self, declared: &DeclaredMaterial) -> Material {
        for (switch, is_on) in &declared.switches {
            match (&*switch.text, *is_on) {
                ("DisableCulling", is_on) => self.is_two_sided = is_on,
                ("Blending", is_on) => self.blend = if is_on { Blend::Alpha } else { Blend::Opaque },
                ("ALPHA_TEST", is_on) => self.cutout = if is_on { Cutout::BelowHalf } else { Cutout::Never },
                ("USE_EMISSIVE", is_on) => self.is_emissive = is_on,
                ("USE_COLOR_MASK", is_on) => self.is_dyed = is_on,
                _ => {}
            }
        }
        // With these, alpha means something else than a gap.
        if self.cutout == Cutout::BelowHalf && (self.is_emissive || self.is_dyed) {
            self.cutout = if self.is_emissive { Cutout::Empty } else { Cutout::Clear };
        }
        let is_additive = declared.is_additive && self.blend != Blend::Opaque;
        Material { blend: if is_additive { Blend::Additive } else { self.blend }, ..self }
    }

    /// What a shader does for one pixel, or `None` where it discards. `texels` has one for each of the
    /// draw's textures, from 0 to 1 and not premultiplied. `dyes` are the entity's two colours.
    pub fn shade(&self, texels: &[Vec4], dyes: [Vec3; 2]) -> Option<Shade> {
        let [first, second, third] = [0, 1, 2].map(|layer| texels.get(layer).copied().unwrap_or_default());
        let over = |under: Vec4, top: Vec4| under.xyz().lerp(top.xyz(), top.w).extend(under.w);
        let dyed = |texel: Vec4| over(texel, texel * dyes[0].extend(1.0));
        let texel = match self.layering {
            Layering::Mixed => over(over(first, second), third),
            Layering::DyedThird => {
                let color = if third.w > 0.0 { dyed(third) } else { over(first, second) };
                color.with_w(if second.w > 0.0 { 1.0 } else { first.w })
            }
            Layering::Masked if texels.len() > 1 && (second.xyz() == Vec3::ZERO || second.w == 1.0) => second,
            Layering::TwoDyes => {
                over(dyed(first), second * dyes[1].extend(1.0)).with_w(first.w.max(second.w))
            }
            _ if self.is_dyed => dyed(first),
            _ => first,
        };
        let is_discarded = match self.cutout {
            Cutout::Never => false,
            Cutout::BelowHalf => texel.w < 0.5,
            Cutout::Clear => texel.w == 0.0,
            Cutout::Empty => texel == Vec4::ZERO,
        };
        (!is_discarded).then_some(Shade {
            color: texel.xyz(),
            alpha: if self.blend == Blend::Alpha { texel.w } else { 1.0 },
            lighting: if self.is_emissive { texel.w } else { 1.0 },
        })
    }
}
