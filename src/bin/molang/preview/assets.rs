//! The decoded textures and the meshes of a preview. Each is made once.

use std::collections::HashMap;
use std::io::Cursor;
use std::rc::Rc;

use image::RgbaImage;
use molang_jit::pack::glam::{Vec2, Vec4};
use molang_jit::pack::{EntityType, Image, ImageFormat, Mesh, Model, Resources};

use super::warn;
use crate::diagnostic::head;

/// The most pixels of all the textures together.
const MOST_PIXELS: u64 = 1 << 25;

/// The most textures that a warning is given for.
const MOST_WARNINGS: usize = 5;

/// Once the meshes have this many vertices, no more are made.
const MOST_VERTICES: usize = 2_000_000;

pub struct Texture(RgbaImage);

impl Texture {
    /// The nearest pixel, from 0 to 1. The texture repeats.
    pub fn sample(&self, uv: Vec2) -> Vec4 {
        let size = Vec2::new(self.0.width() as f32, self.0.height() as f32);
        let at = ((uv - uv.floor()) * size).min(size - 1.0);
        self.0
            .get_pixel_checked(at.x as u32, at.y as u32)
            .map_or(Vec4::ZERO, |pixel| Vec4::from(pixel.0.map(f32::from)) / 255.0)
    }
}

pub struct Assets<'a> {
    resources: &'a Resources,
    textures: HashMap<String, Option<Rc<Texture>>>,
    /// By the model's address.
    meshes: HashMap<*const Model, Rc<Mesh>>,
    pixels_left: u64,
    vertices: usize,
    warnings: usize,
}

impl<'a> Assets<'a> {
    pub fn new(resources: &'a Resources) -> Self {
        Self {
            resources,
            textures: HashMap::new(),
            meshes: HashMap::new(),
            pixels_left: MOST_PIXELS,
            vertices: 0,
            warnings: 0,
        }
    }

    pub fn texture(&mut self, path: &str) -> Option<Rc<Texture>> {
        if !self.textures.contains_key(path) {
            let decoded = self.decode(path).inspect_err(|cause| {
                self.warnings += 1;
                if self.warnings <= MOST_WARNINGS {
                    warn(&format!("the preview lacks the texture `{}`: {cause}", head(path, 200)));
                }
            });
            self.textures.insert(path.to_owned(), decoded.ok().map(Rc::new));
        }
        self.textures[path].clone()
    }

    fn decode(&mut self, path: &str) -> anyhow::Result<Texture> {
        let file = self.resources.read_texture(path)?.ok_or_else(|| anyhow::anyhow!("no pack has it"))?;
        let reader = || match file.format {
            ImageFormat::Tga => {
                Ok(image::ImageReader::with_format(Cursor::new(&file.bytes), image::ImageFormat::Tga))
            }
            _ => image::ImageReader::new(Cursor::new(&file.bytes)).with_guessed_format(),
        };
        let (width, height) = reader()?.into_dimensions()?;
        let left = self.pixels_left.checked_sub(u64::from(width) * u64::from(height));
        self.pixels_left =
            left.ok_or_else(|| anyhow::anyhow!("the textures have more than {MOST_PIXELS} pixels"))?;
        Ok(Texture(reader()?.decode()?.into_rgba8()))
    }

    pub fn mesh(&mut self, entity_type: &EntityType, model: &Model) -> Option<Rc<Mesh>> {
        if let Some(known) = self.meshes.get(&std::ptr::from_ref(model)) {
            return Some(known.clone());
        }
        if self.vertices > MOST_VERTICES {
            return None;
        }
        let decode = |name| Some((name, self.texture(entity_type.texture(name)?)?));
        let images: HashMap<_, _> = model.mesh_textures().filter_map(decode).collect();
        let mesh = model.mesh_with(|name| {
            let Texture(image) = &**images.get(name)?;
            Some(Image { width: image.width() as usize, pixels: image.as_raw().as_chunks().0 })
        });
        self.vertices += mesh.vertices.len();
        Some(self.meshes.entry(model).or_insert(mesh.into()).clone())
    }
}
