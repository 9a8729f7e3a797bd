//! `--preview`: the posed cubes, as a sheet of frames or an animation.
//!
//! The frames are played twice, first to aim the camera and then to draw, so that memory does not
//! grow with their number.

mod camera;
mod canvas;
mod scene;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::Context;
use molang_jit::Severity;

pub use self::camera::View;
use self::camera::{Camera, Framing};
use self::canvas::{Canvas, SIDE};
use self::scene::Scene;
use super::player::{Player, Timing};
use crate::diagnostic;
use crate::exit::usage;

/// The most pictures on a sheet, in a row of it, and in an animation.
const SHEET_PICTURES: u32 = 20;
const SHEET_COLUMNS: usize = 5;
const GIF_PICTURES: u32 = 1000;

/// Viewers slow down a GIF that is faster than this.
const GIF_FPS: f64 = 50.0;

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
    player: &mut Player,
    Destination { path, format }: &Destination,
    view: View,
) -> anyhow::Result<()> {
    let Timing { frames, fps } = player.timing();
    if frames == 0 {
        return Err(usage("--preview needs at least one frame").into());
    }
    let stride = match format {
        Format::Png => frames.div_ceil(SHEET_PICTURES),
        Format::Gif => frames.div_ceil(GIF_PICTURES).max((fps / GIF_FPS).ceil() as u32),
    };
    let mut film = Film::new(player, stride, view)?;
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
    player: &'a mut Player,
    stride: u32,
    scene: Scene,
    camera: Camera,
}

impl<'a> Film<'a> {
    fn new(player: &'a mut Player, stride: u32, view: View) -> anyhow::Result<Self> {
        let mut frame_all = |mut scene: Scene| {
            let mut framing = Framing::new(view);
            player.play(|frame| {
                if frame.number.is_multiple_of(stride) {
                    scene.cubes(frame).iter().for_each(|cube| framing.include(cube.placement));
                }
                Ok(())
            })?;
            anyhow::Ok((scene, framing))
        };
        let (mut scene, mut framing) = frame_all(Scene::of_draws())?;
        if !scene.has_drawn() {
            (scene, framing) = frame_all(Scene::of_body())?;
            if !framing.is_empty() {
                warn("no render controller draws a geometry, so the preview shows the default one");
            }
        }
        if scene.has_lost_cubes() {
            warn("the preview leaves out cubes that are too many, too far away or not finite");
        } else if framing.is_empty() {
            warn("the preview is blank, as no cube is visible; is the pack with the geometry loaded?");
        }
        Ok(Self { player, stride, scene, camera: framing.camera(SIDE as f32) })
    }

    fn len(&self) -> usize {
        self.player.timing().frames.div_ceil(self.stride) as usize
    }

    /// Gives each picture's place in the film, and its pixels.
    fn draw(&mut self, mut each: impl FnMut(usize, &[u8]) -> anyhow::Result<()>) -> anyhow::Result<()> {
        let (mut canvas, mut is_whole) = (Canvas::new(), true);
        self.player.play(|frame| {
            if !frame.number.is_multiple_of(self.stride) {
                return Ok(());
            }
            is_whole &= canvas.draw(&self.camera, self.scene.cubes(frame));
            each((frame.number / self.stride) as usize, canvas.pixels())
        })?;
        if !is_whole {
            warn("the preview leaves out cubes, as too many overlap");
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
    let (width, height) = (columns * SIDE, rows * SIDE);
    let mut sheet = vec![canvas::BACKGROUND; width * height];
    film.draw(|index, pixels| {
        let corner = index / columns * SIDE * width + index % columns * SIDE;
        for (to, from) in sheet[corner..].chunks_mut(width).zip(pixels.chunks(SIDE)) {
            to[..SIDE].copy_from_slice(from);
        }
        Ok(())
    })?;
    let mut encoder = png::Encoder::new(out, width as u32, height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(canvas::palette());
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&sheet)?;
    Ok(writer.finish()?)
}

fn write_animation(film: &mut Film<'_>, out: impl Write) -> anyhow::Result<()> {
    let side = SIDE as u16;
    let mut encoder = gif::Encoder::new(out, side, side, &canvas::palette())?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    // Delays are in whole hundredths of a second. Rounding the times keeps their sum true.
    let period = 100.0 * f64::from(film.stride) / film.player.timing().fps;
    let start = |index: usize| (index as f64 * period).round();
    film.draw(|index, pixels| {
        let delay = (start(index + 1) - start(index)) as u16;
        let frame =
            gif::Frame { width: side, height: side, delay, buffer: pixels.into(), ..Default::default() };
        Ok(encoder.write_frame(&frame)?)
    })?;
    encoder.into_inner()?;
    Ok(())
}
