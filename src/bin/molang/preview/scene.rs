//! The triangles that a frame shows, in model space, and how to paint them.

use std::ops::Range;
use std::rc::Rc;

use molang_jit::pack::glam::{Mat4, Vec2, Vec3, Vec4};
use molang_jit::pack::{Blend, ColorKind, Crowd, Draw, Layering, Material, Model, Quad, Sprites};

use super::Shot;
use super::assets::{Assets, Texture};

/// The most triangles of one frame that are looked at.
const MOST_TRIANGLES: usize = 240_000;

/// A corner that is further off than this, in sixteenths of a block, would hide the rest.
const FURTHEST: f32 = 1e5;

/// The colours that bones take in turn, where there is no texture.
const HUES: [[u8; 3]; 7] = [
    [226, 140, 84],
    [244, 190, 128],
    [238, 142, 150],
    [186, 140, 204],
    [124, 170, 224],
    [112, 196, 176],
    [184, 204, 112],
];

fn is_near(corner: &Vec3) -> bool {
    corner.abs().cmple(Vec3::splat(FURTHEST)).all()
}

pub struct Triangle {
    pub corners: [Vec3; 3],
    pub uvs: [Vec2; 3],
}

/// The triangles of one bone in one draw.
pub struct Part {
    pub triangles: Range<usize>,
    pub material: Material,
    textures: [Option<Rc<Texture>>; 3],
    layers: usize,
    /// What stands in for a missing first texture.
    hue: Vec4,
    dyes: [Vec3; 2],
    overlay: Vec4,
    tint: Vec4,
    ignores_lighting: bool,
}

impl Part {
    /// The colour and alpha of a pixel that gets this much `light`, unless it is discarded.
    pub fn paint(&self, uv: Vec2, light: f32) -> Option<Vec4> {
        let sample =
            |layer: usize, missing| self.textures[layer].as_ref().map_or(missing, |it| it.sample(uv));
        let texels = [sample(0, self.hue), sample(1, Vec4::ZERO), sample(2, Vec4::ZERO)];
        let shade = self.material.shade(&texels[..self.layers], self.dyes)?;
        let lighting = if self.ignores_lighting { 0.0 } else { shade.lighting };
        let overlay = if self.material.blend == Blend::Additive { 0.0 } else { self.overlay.w };
        let color = shade.color.lerp(self.overlay.truncate(), overlay) * self.tint.truncate();
        Some((color * (1.0 + (light - 1.0) * lighting)).extend(shade.alpha * self.tint.w.clamp(0.0, 1.0)))
    }
}

/// What any frame so far has had, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Nothing,
    /// A render controller has chosen a model.
    Draw,
    Shapes,
    VisibleShapes,
    /// Some are not scaled to nothing.
    Triangles,
}

pub struct Scene<'a> {
    assets: Assets<'a>,
    dyes: [Vec3; 2],
    /// It shows the whole of the body, whatever the render controllers draw.
    pub shows_body: bool,
    pub triangles: Vec<Triangle>,
    /// Those that blend come last.
    pub parts: Vec<Part>,
    matrices: Vec<Mat4>,
    /// How many more bones and triangles this frame may look at.
    room: usize,
    pub reach: Reach,
    pub has_particles: bool,
    /// Some frame so far has passed a bound.
    pub has_lost_shapes: bool,
}

impl<'a> Scene<'a> {
    pub fn new(assets: Assets<'a>, dyes: [Vec3; 2]) -> Self {
        let (shows_body, triangles, parts, matrices, room, has_lost_shapes) = Default::default();
        Self {
            assets,
            dyes,
            shows_body,
            triangles,
            parts,
            matrices,
            room,
            reach: Reach::Nothing,
            has_particles: false,
            has_lost_shapes,
        }
    }

    /// Replaces the triangles with those of `shot`. `camera` takes the camera's space to the world's.
    pub fn show(&mut self, shot: &Shot<'_>, camera: Mat4) {
        self.triangles.clear();
        self.parts.clear();
        self.room = MOST_TRIANGLES;
        for (at, crowd) in shot.crowds.iter().enumerate() {
            if at == 0 && self.shows_body {
                self.add(crowd, crowd.pose(0).body(), None);
                continue;
            }
            for (draw, model) in crowd.appearance(0).draws().filter_map(|draw| Some((draw, draw.model()?))) {
                self.add(crowd, model, Some(draw));
            }
        }
        shot.particles.sprites().for_each(|sprites| self.add_sprites(sprites, camera));
        self.parts.sort_by_key(|part| part.material.blend);
    }

    fn add(&mut self, crowd: &Crowd, model: &Model, draw: Option<Draw<'_>>) {
        if !self.take_room(model.bones().len()) {
            return;
        }
        let Some(mesh) = self.assets.mesh(crowd.entity_type(), model) else {
            self.has_lost_shapes = true;
            return;
        };
        self.reach = self.reach.max(if mesh.indices.is_empty() { Reach::Draw } else { Reach::Shapes });
        crowd.pose(0).matrices(model, &mut self.matrices);
        let color = |kind| draw.and_then(|draw| draw.color(kind)).map(Vec4::from);
        let (offset, scale) =
            draw.map_or((Vec2::ZERO, Vec2::ONE), |it| (it.uv_offset().into(), it.uv_scale().into()));
        for (at, (bone, indices)) in model.bones().iter().zip(&mesh.bone_indices).enumerate() {
            if indices.is_empty()
                || draw.is_some_and(|draw| !draw.is_visible(bone))
                || !self.take_room(indices.len() / 3)
            {
                continue;
            }
            self.reach = self.reach.max(Reach::VisibleShapes);
            let first = self.triangles.len();
            for indices in mesh.indices[indices.clone()].as_chunks::<3>().0 {
                let vertices = indices.map(|index| &mesh.vertices[index as usize]);
                let corners =
                    vertices.map(|vertex| self.matrices[at].transform_point3(vertex.position.into()));
                if !corners.iter().all(is_near) {
                    self.has_lost_shapes = true;
                // Packs hide a bone by scaling it to nothing, and then it must not widen the picture.
                } else if (corners[1] - corners[0]).cross(corners[2] - corners[0]) != Vec3::ZERO {
                    self.triangles.push(Triangle {
                        corners,
                        uvs: vertices.map(|it| Vec2::from(it.uv) * scale + offset),
                    });
                    self.reach = Reach::Triangles;
                }
            }
            let material = draw
                .and_then(|draw| draw.shading(bone))
                .map_or(Material::named("entity_alphatest"), |it| it.1);
            let paths = draw.iter().flat_map(|draw| draw.textures());
            let own = crowd.entity_type().texture("default").filter(|_| draw.is_none());
            let wanted = if matches!(material.layering, Layering::Single | Layering::Glint) { 1 } else { 3 };
            let (mut textures, mut layers) = ([None, None, None], 1);
            for (layer, path) in paths.chain(own.map(Some)).take(wanted).enumerate() {
                (textures[layer], layers) = (path.and_then(|path| self.assets.texture(path)), layer + 1);
            }
            self.parts.push(Part {
                triangles: first..self.triangles.len(),
                material,
                textures,
                layers,
                hue: (Vec3::from(HUES[bone.index() % HUES.len()].map(f32::from)) / 255.0).extend(1.0),
                dyes: [self.dyes[0] * color(ColorKind::Base).map_or(Vec3::ONE, Vec4::truncate), self.dyes[1]],
                overlay: color(ColorKind::Overlay).unwrap_or_default().clamp(Vec4::ZERO, Vec4::ONE),
                tint: Vec4::ONE,
                ignores_lighting: draw.is_some_and(|draw| draw.ignores_lighting()),
            });
        }
    }

    fn add_sprites(&mut self, sprites: Sprites<'_>, camera: Mat4) {
        let texture = sprites.texture().and_then(|path| self.assets.texture(path));
        let mut quads = Vec::from_iter(sprites.quads(camera).take(self.room / 2 + 1));
        let depth = |quad: &Quad| camera.z_axis.truncate().dot(quad.corners[0] + quad.corners[2]);
        quads.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
        for Quad { corners, uvs, color } in quads {
            let corners = corners.map(|corner| corner * 16.0);
            if !corners.iter().all(is_near) || !self.take_room(2) {
                self.has_lost_shapes = true;
                continue;
            }
            let first = self.triangles.len();
            let halves = [[0, 1, 2], [0, 2, 3]];
            self.triangles.extend(
                halves.map(|half| Triangle {
                    corners: half.map(|at| corners[at]),
                    uvs: half.map(|at| uvs[at]),
                }),
            );
            self.has_particles = true;
            self.parts.push(Part {
                triangles: first..first + 2,
                material: sprites.material().1,
                textures: [texture.clone(), None, None],
                layers: 1,
                hue: Vec4::ONE,
                dyes: [Vec3::ONE; 2],
                overlay: Vec4::ZERO,
                tint: color.into(),
                ignores_lighting: true,
            });
        }
    }

    fn take_room(&mut self, wanted: usize) -> bool {
        let left = self.room.checked_sub(wanted);
        (self.room, self.has_lost_shapes) = (left.unwrap_or(0), self.has_lost_shapes || left.is_none());
        left.is_some()
    }
}
