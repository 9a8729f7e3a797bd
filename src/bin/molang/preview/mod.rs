//! `--preview`: textured models and particles, as a sheet of frames or an animation.
//!
//! The frames are played twice, first to aim the camera and then to draw, so that memory does not
//! grow with their number.

mod assets;
mod camera;
mod canvas;
mod scene;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::Context;
use molang_jit::Severity;
use molang_jit::pack::glam::{Mat4, Vec3};
use molang_jit::pack::{Crowd, Particles, Resources};

use self::assets::Assets;
use self::camera::{Camera, Framing, View};
use self::canvas::{Backdrop, Canvas};
use self::scene::{Reach, Scene};
use crate::diagnostic;
use crate::exit::usage;
use crate::timing::Timing;

/// The most pictures on a sheet, in a row of it, and in an animation.
const SHEET_PICTURES: u32 = 20;
const SHEET_COLUMNS: usize = 5;
const GIF_PICTURES: u32 = 1000;

/// Viewers slow down a GIF that is faster than this.
const GIF_FPS: f64 = 50.0;

/// What one frame shows. Each crowd has one entity, and the first holds the others.
pub struct Shot<'a> {
    pub number: u32,
    pub crowds: Vec<&'a Crowd>,
    pub particles: &'a Particles,
}

/// Something that can be played again and again, with the same frames.
pub trait Show {
    fn timing(&self) -> Timing;
    fn shoot(&mut self, each: &mut dyn FnMut(&Shot<'_>) -> anyhow::Result<()>) -> anyhow::Result<()>;
}

/// How a preview looks.
#[derive(clap::Args)]
pub struct Look {
    /// Where the preview is seen from, in degrees: from the entity's front to its right, and up
    #[arg(long, value_name = "AROUND,UP", default_value = "40,20", value_parser = View::parse)]
    #[arg(requires = "preview", allow_hyphen_values = true)]
    view: View,
    /// The width and height of each of the preview's pictures
    #[arg(long, value_name = "PIXELS", default_value = "320", requires = "preview")]
    #[arg(value_parser = clap::value_parser!(u16).range(16..=2048))]
    size: u16,
    /// The entity's dye in the preview, as for a sheep; a tropical fish takes two
    #[arg(long, value_name = "RRGGBB", value_parser = dye, requires = "preview")]
    dye: Vec<Vec3>,
}

fn dye(text: &str) -> Result<Vec3, &'static str> {
    let digits = Some(text.trim_start_matches('#')).filter(|digits| digits.len() == 6);
    let value = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let [_, color @ ..] = value.ok_or("expected six hexadecimal digits, such as f38baa")?.to_be_bytes();
    Ok(Vec3::from(color.map(f32::from)) / 255.0)
}

#[derive(Clone, Copy)]
enum Format {
    Png,
    Gif,
}

#[derive(Clone)]
pub struct Destination {
    path: PathBuf,
    format: Format,
}

impl Destination {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let path = PathBuf::from(text);
        let format = match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("png") => Format::Png,
            Some(extension) if extension.eq_ignore_ascii_case("gif") => Format::Gif,
            _ => return Err("expected a name that ends in .png or .gif"),
        };
        Ok(Self { path, format })
    }
}

pub fn write(
    player: &mut dyn Show,
    resources: &Resources,
    Destination { path, format }: &Destination,
    look: &Look,
) -> anyhow::Result<()> {
    let Timing { frames, fps } = player.timing();
    if frames == 0 {
        return Err(usage("--preview needs at least one frame").into());
    }
    let stride = match format {
        Format::Png => frames.div_ceil(SHEET_PICTURES),
        Format::Gif => frames.div_ceil(GIF_PICTURES).max((fps / GIF_FPS).ceil() as u32),
    };
    let mut film = Film::new(player, resources, stride, look)?;
    let write_file = |film: &mut Film<'_>| {
        let mut file = BufWriter::new(File::create(path)?);
        match format {
            Format::Png => write_sheet(film, &mut file)?,
            Format::Gif => write_animation(film, &mut file)?,
        }
        anyhow::Ok(file.flush()?)
    };
    write_file(&mut film).with_context(|| format!("cannot write {}", path.display()))?;

    let share = if stride == 1 { String::new() } else { format!(", one in every {stride}") };
    let path = diagnostic::printable(&path.to_string_lossy());
    let _ = writeln!(std::io::stderr(), "drew {} of {frames} frames to {path}{share}", film.len());
    Ok(())
}

/// Every `stride`th frame, seen through one camera.
struct Film<'a> {
    player: &'a mut dyn Show,
    stride: u32,
    side: u16,
    scene: Scene<'a>,
    camera: Camera,
    eye: Mat4,
    backdrop: Backdrop,
}

impl<'a> Film<'a> {
    fn new(
        player: &'a mut dyn Show,
        resources: &'a Resources,
        stride: u32,
        look: &Look,
    ) -> anyhow::Result<Self> {
        let mut scene = Scene::new(
            Assets::new(resources),
            [0, 1].map(|at| look.dye.get(at).copied().unwrap_or(Vec3::ONE)),
        );
        let (mut framing, mut has_size) = (Framing::new(look.view), false);
        let (eye, mut subject) = (framing.eye(), None);
        let mut frame_all = |scene: &mut Scene<'_>| {
            player.shoot(&mut |frame| {
                if frame.number.is_multiple_of(stride) {
                    scene.show(frame, eye);
                    scene
                        .triangles
                        .iter()
                        .flat_map(|it| it.corners)
                        .for_each(|corner| framing.include(corner));
                    for crowd in frame.crowds.iter().take(1) {
                        has_size |= crowd.pose(0).scale().cmpne(Vec3::ZERO).all();
                        subject.get_or_insert_with(|| crowd.entity_type().clone());
                    }
                }
                Ok(())
            })
        };
        frame_all(&mut scene)?;
        if scene.reach == Reach::Nothing {
            scene.shows_body = true;
            frame_all(&mut scene)?;
            let is_entity = resources
                .entity_ids()
                .chain(resources.attachable_ids())
                .any(|id| subject.as_ref().is_some_and(|it| it.id() == id));
            if scene.reach == Reach::Triangles && is_entity {
                warn("no render controller draws a geometry, so the preview shows the default one");
            }
        }
        let blank = |cause: &str| warn(&format!("the preview is blank, as {cause}"));
        match scene.reach {
            _ if scene.has_lost_shapes => {
                warn("the preview leaves out shapes that are too many, too far away or not finite")
            }
            _ if scene.has_particles => {}
            _ if subject.is_none() => blank(
                "no particle with a size is alive in its frames; one that starts on the --floor needs --at",
            ),
            Reach::Nothing | Reach::Draw => {
                blank("there is no geometry with a shape; load its pack, or give --geometry")
            }
            Reach::Shapes => blank("nothing is visible: `part_visibility` hides every bone that has a shape"),
            Reach::VisibleShapes if has_size => blank("the animations give every visible bone a scale of 0"),
            Reach::VisibleShapes => blank("the entity's scale is 0"),
            Reach::Triangles => {}
        }
        let backdrop = if subject.is_some() { Backdrop::DAY } else { Backdrop::DUSK };
        Ok(Self {
            player,
            stride,
            side: look.size,
            eye,
            backdrop,
            scene,
            camera: framing.camera(look.size.into()),
        })
    }

    fn len(&self) -> usize {
        self.player.timing().frames.div_ceil(self.stride) as usize
    }

    /// Gives each picture's place in the film, and its pixels.
    fn draw(&mut self, mut each: impl FnMut(usize, &[[u8; 3]]) -> anyhow::Result<()>) -> anyhow::Result<()> {
        let (mut canvas, mut is_whole) = (Canvas::new(self.side.into(), self.backdrop), true);
        self.player.shoot(&mut |frame| {
            if !frame.number.is_multiple_of(self.stride) {
                return Ok(());
            }
            self.scene.show(frame, self.eye);
            is_whole &= canvas.draw(&self.camera, &self.scene);
            each((frame.number / self.stride) as usize, canvas.pixels())
        })?;
        if !is_whole {
            warn("the preview leaves out shapes, as too many overlap");
        } else if !canvas.has_painted && self.scene.reach == Reach::Triangles {
            warn(
                "the preview is blank, as nothing is visible: the textures are clear, or the faces point away",
            );
        }
        Ok(())
    }
}

fn warn(message: &str) {
    diagnostic::say(Severity::Warning, message);
}

fn write_sheet(film: &mut Film<'_>, out: impl Write) -> anyhow::Result<()> {
    let rows = film.len().div_ceil(SHEET_COLUMNS);
    let columns = film.len().div_ceil(rows);
    let side = usize::from(film.side);
    let (width, height) = (columns * side, rows * side);
    let mut sheet = vec![film.backdrop.sky; width * height];
    film.draw(|index, pixels| {
        let corner = index / columns * side * width + index % columns * side;
        for (to, from) in sheet[corner..].chunks_mut(width).zip(pixels.chunks(side)) {
            to[..side].copy_from_slice(from);
        }
        Ok(())
    })?;
    let mut encoder = png::Encoder::new(out, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(sheet.as_flattened())?;
    Ok(writer.finish()?)
}

fn write_animation(film: &mut Film<'_>, out: impl Write) -> anyhow::Result<()> {
    let side = film.side;
    let mut encoder = gif::Encoder::new(out, side, side, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    // Delays are in whole hundredths of a second. Rounding the times keeps their sum true.
    let period = 100.0 * f64::from(film.stride) / film.player.timing().fps;
    let start = |index: usize| (index as f64 * period).round();
    film.draw(|index, pixels| {
        let delay = (start(index + 1) - start(index)) as u16;
        let frame = gif::Frame { delay, ..gif::Frame::from_rgb_speed(side, side, pixels.as_flattened(), 10) };
        Ok(encoder.write_frame(&frame)?)
    })?;
    encoder.into_inner()?;
    Ok(())
}
