//! `molang animate`: one entity of a stack of packs, frame by frame.

mod channels;
mod json;
mod player;
mod preview;
mod problems;
mod subject;
mod table;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use molang_jit::Severity;
use molang_jit::pack::{LoadOptions, Resources};

use self::player::{Player, Timing};
use crate::diagnostic;
use crate::exit::usage;
use crate::inputs::Assignments;
use crate::settings::Settings;

/// Play an entity or an animation, and print or draw each frame
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Folders, archives or loose files, the lowest pack first [default: a sample mob]
    #[arg(value_name = "PACK")]
    packs: Vec<PathBuf>,
    /// The client entity or attachable to play [default: the only one]
    #[arg(long, value_name = "ID")]
    entity: Option<String>,
    /// Play this animation alone, in place of the entity's `animate` list
    #[arg(long, value_name = "FULL_ID")]
    animation: Option<String>,
    /// Lay this folder of subpacks/ on top of each pack that has it
    #[arg(long, value_name = "FOLDER")]
    subpack: Option<String>,
    /// How many frames to play [default: 3 for the table, else 40]
    #[arg(long, value_name = "N")]
    frames: Option<u32>,
    /// Frames a second
    #[arg(long, value_name = "N", default_value = "20", value_parser = frame_rate)]
    fps: f64,
    /// Print one line of JSON a frame, in place of the table
    #[arg(long)]
    json: bool,
    /// Draw the frames, in place of the table: a sheet (.png) or an animation (.gif)
    #[arg(long, value_name = "FILE", value_parser = preview::Destination::parse)]
    preview: Option<preview::Destination>,
    /// Where the preview is seen from, in degrees: from the entity's front to its right, and up
    #[arg(long, value_name = "AROUND,UP", default_value = "40,20", value_parser = preview::View::parse)]
    #[arg(requires = "preview", allow_hyphen_values = true)]
    view: preview::View,
    #[command(flatten)]
    assignments: Assignments,
    #[command(flatten)]
    settings: Settings,
}

const EXAMPLES: &str = "\
Examples:
  molang animate
  molang animate --preview snuffler.gif -q 'target_y_rotation=math.sin(q.life_time * 180) * 30'
  molang animate vanilla my.mcpack --entity minecraft:pig --json \\
      -q modified_move_speed=1 -q 'modified_distance_moved=q.life_time * 4'
  molang animate walk.animation.json --animation animation.my.walk --frames 10";

fn frame_rate(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|fps| (1e-6..=1e6).contains(fps))
        .ok_or("expected a number from 0.000001 to 1000000")
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let Args { settings, assignments, .. } = args;
    let engine = assignments.declare(settings.builder().all_inputs()).build().map_err(usage)?;
    let options = LoadOptions::new().strict(settings.strict).unset_is_zero(settings.unset_is_zero);
    let options = settings.engine_version.into_iter().fold(options, LoadOptions::version);
    let options = settings.dialect.into_iter().map(Into::into).fold(options, LoadOptions::dialect);
    let options = args.subpack.as_deref().into_iter().fold(options, LoadOptions::subpack);
    let resources = Resources::load(&engine, &subject::sources(&args.packs), &options);

    let subject = subject::choose(&resources, args);
    problems::show(&resources, subject.as_ref().ok());
    let subject = subject.map_err(|subject::Refusal(exit, message)| {
        diagnostic::say(Severity::Error, message);
        exit
    })?;
    anyhow::ensure!(!subject.is_left_out(), "`{}` is too large to play", subject.entity_type.id());

    let shows_table = !args.json && args.preview.is_none();
    let timing = Timing { frames: args.frames.unwrap_or(if shows_table { 3 } else { 40 }), fps: args.fps };
    let mut player = Player::new(&engine, subject.entity_type, timing, settings, assignments)?;
    // The picture comes first, as a reader that has had enough of the text ends the program.
    if let Some(destination) = &args.preview {
        preview::write(&mut player, destination, args.view)?;
    }
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    if args.json {
        let mut lines = json::Lines::new(player.entity_type());
        player.play(|frame| Ok(lines.write(&mut out, frame)?))?;
    } else if shows_table {
        let mut table = table::Table::new(player.entity_type());
        player.play(|frame| Ok(table.write(&mut out, frame)?))?;
    }
    Ok(out.flush()?)
}
