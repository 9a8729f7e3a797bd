//! How many frames a command plays, and how fast.

#[derive(Clone, Copy)]
pub struct Timing {
    pub frames: u32,
    pub fps: f64,
}

impl Timing {
    pub fn time(self, frame: u32) -> f32 {
        (f64::from(frame) / self.fps) as f32
    }

    /// The seconds from the frame before to this one.
    pub fn step(self, frame: u32) -> f32 {
        if frame == 0 { 0.0 } else { self.fps.recip() as f32 }
    }
}

/// The flags of a command that plays frames.
#[derive(clap::Args)]
pub struct Playback {
    /// Lay this folder of subpacks/ on top of each pack that has it
    #[arg(long, value_name = "FOLDER")]
    pub subpack: Option<String>,
    /// How many frames to play [default: 3 for the table, else 40]
    #[arg(long, value_name = "N")]
    frames: Option<u32>,
    /// Frames a second
    #[arg(long, value_name = "N", default_value = "20", value_parser = frame_rate)]
    fps: f64,
    /// Print one line of JSON a frame, in place of the table
    #[arg(long)]
    pub json: bool,
    /// Draw the frames, in place of the table: a sheet (.png) or an animation (.gif)
    #[arg(long, value_name = "FILE", value_parser = crate::preview::Destination::parse)]
    pub preview: Option<crate::preview::Destination>,
    #[command(flatten)]
    pub look: crate::preview::Look,
}

impl Playback {
    pub fn shows_table(&self) -> bool {
        !self.json && self.preview.is_none()
    }

    pub fn timing(&self, is_table: bool) -> Timing {
        Timing { frames: self.frames.unwrap_or(if is_table { 3 } else { 40 }), fps: self.fps }
    }
}

fn frame_rate(text: &str) -> Result<f64, &'static str> {
    let fps = text.parse().ok().filter(|fps| (1e-6..=1e6).contains(fps));
    fps.ok_or("expected a number from 0.000001 to 1000000")
}
