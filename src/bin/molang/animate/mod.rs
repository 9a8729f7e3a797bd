//! `molang animate`: one entity of a stack of packs, frame by frame.

mod channels;
mod equipment;
mod json;
mod player;
mod preview;
mod problems;
mod subject;
mod table;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use molang_jit::Severity;
use molang_jit::pack::{LoadOptions, Play, Resources};

use self::player::{Cast, Player, Timing};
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
    /// Play this animation on top, from the first frame, as /playanimation does
    #[arg(long, value_name = "ANIMATION")]
    play: Vec<String>,
    /// Use this model in place of the default one: an identifier, or a file that has one
    #[arg(long, value_name = "ID|FILE")]
    geometry: Option<String>,
    /// Give the entity an item that has an attachable: --equip minecraft:bow, --equip head=minecraft:iron_helmet
    #[arg(long, value_name = "[SLOT=]ITEM", value_parser = equipment::Item::parse)]
    equip: Vec<equipment::Item>,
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
    #[command(flatten)]
    look: preview::Look,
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
  molang animate vanilla --entity minecraft:zombie --equip minecraft:bow --frames 1 --preview zombie.png
  molang animate walk.animation.json my.geo.json --frames 10";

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
    let geometry = subject::Geometry::of(args, &engine, &options)?;
    let resources = Resources::load(&engine, &subject::sources(&args.packs, &geometry), &options);

    let subject = subject::choose(&resources, args, &geometry);
    problems::show(&resources, subject.as_ref().ok());
    let subject = subject.map_err(|subject::Refusal(exit, message)| {
        diagnostic::say(Severity::Error, message);
        exit
    })?;
    anyhow::ensure!(!subject.is_left_out(), "`{}` is too large to play", subject.entity_type.id());

    let shows_table = !args.json && args.preview.is_none();
    let timing = Timing { frames: args.frames.unwrap_or(if shows_table { 3 } else { 40 }), fps: args.fps };
    let equipment = equipment::find(&resources, &subject.entity_type, &args.equip)?;
    // Each has a layer of its own, so that they add up.
    let layered = args.play.iter().enumerate().map(|(at, name)| match at {
        0 => Play::new(name),
        _ => Play::new(name).layer(&format!("layer {}", at + 1)),
    });
    let cast = Cast { entity_type: subject.entity_type, equipment, plays: layered.collect() };
    let mut player = Player::new(&engine, cast, timing, settings, assignments)?;
    // The picture comes first, as a reader that has had enough of the text ends the program.
    if let Some(destination) = &args.preview {
        preview::write(&mut player, &resources, destination, &args.look)?;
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
