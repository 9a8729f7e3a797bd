//! `molang animate`: one entity of a stack of packs, frame by frame.

mod channels;
mod equipment;
pub mod json;
mod player;
pub mod subject;
mod supplied;
mod table;
mod trace;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use molang_jit::Severity;
use molang_jit::pack::{Play, Resources};

use self::player::{Cast, Player};
use crate::exit::usage;
use crate::inputs::Assignments;
use crate::settings::Settings;
use crate::timing::Playback;
use crate::{diagnostic, preview, problems};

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
    /// Play this animation alone, in place of the entity's `animate` list: a short name or an identifier
    #[arg(long, value_name = "ANIMATION")]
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
    /// Print what changes and why, in place of the poses: states, animations, variables and unset reads
    #[arg(long)]
    trace: bool,
    /// List the inputs that the entity reads, with their values in the last frame, in place of the poses
    #[arg(long)]
    inputs: bool,
    #[command(flatten)]
    playback: Playback,
    #[command(flatten)]
    assignments: Assignments,
    #[command(flatten)]
    settings: Settings,
}

const EXAMPLES: &str = "\
Examples:
  molang animate
  molang animate --trace --inputs
  molang animate --preview snuffler.gif -q 'target_y_rotation=math.sin(q.life_time * 180) * 30'
  molang animate vanilla my.mcpack --entity minecraft:pig --json \\
      -q modified_move_speed=1 -q 'modified_distance_moved=q.life_time * 4'
  molang animate vanilla --entity minecraft:zombie --equip minecraft:bow --frames 1 --preview zombie.png
  molang animate walk.animation.json my.geo.json --frames 10";

pub fn run(args: &Args) -> anyhow::Result<()> {
    let Args { settings, assignments, playback, .. } = args;
    let engine = assignments.declare(settings.builder().all_inputs()).build().map_err(usage)?;
    let options = settings.load_options(playback.subpack.as_deref());
    let geometry = subject::Geometry::of(args, &engine, &options)?;
    let resources = Resources::load(&engine, &subject::sources(&args.packs, &geometry), &options);

    let subject = subject::choose(&resources, args, &geometry);
    let ids = subject.iter().flat_map(|it| [Some(it.entity_type.id()), it.animation.as_deref()]).flatten();
    problems::show(
        &resources,
        &Vec::from_iter(ids),
        subject.as_ref().map_or(&[], |it| it.entity_type.problems()),
    );
    let subject = subject.map_err(|subject::Refusal(exit, message)| {
        diagnostic::say(Severity::Error, message);
        exit
    })?;
    anyhow::ensure!(
        !subject.entity_type.is_left_out(),
        "`{}` is too large to play",
        subject.entity_type.id()
    );

    let is_baby = assignments
        .queries
        .iter()
        .any(|it| it.target.name == "query.is_baby" && !matches!(&*it.source, "0" | "false"));
    let mut equipment = equipment::find(&resources, &subject.entity_type, &args.equip, is_baby)?;
    equipment.iter_mut().filter(|_| args.trace).for_each(|(kind, _)| *kind = resources.traced(kind));
    // Each has a layer of its own, so that they add up.
    let layered = args.play.iter().enumerate().map(|(at, name)| match at {
        0 => Play::new(name),
        _ => Play::new(name).layer(&format!("layer {}", at + 1)),
    });
    let cast =
        Cast { resources: &resources, entity_type: subject.entity_type, equipment, plays: layered.collect() };
    let timing = playback.timing(!args.trace && playback.shows_table());
    let mut player = Player::new(&engine, cast, timing, settings, assignments)?;
    // The picture comes first, as a reader that has had enough of the text ends the program.
    if let Some(destination) = &playback.preview {
        preview::write(&mut player, &resources, destination, &playback.look)?;
    }
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    if args.trace || args.inputs {
        let mut trace = args.trace.then(|| trace::Trace::new(playback.json));
        player.play(|frame| {
            let is_last = frame.number + 1 == timing.frames;
            let lists_unused = is_last && args.animation.is_none();
            trace.iter_mut().try_for_each(|trace| trace.write(&mut out, frame, lists_unused))?;
            if args.inputs && is_last {
                supplied::write(&mut out, frame, playback.json)?;
            }
            Ok(())
        })?;
    } else if playback.json {
        let mut lines = json::Lines::new(player.entity_type());
        player.play(|frame| Ok(lines.write(&mut out, frame)?))?;
    } else if playback.shows_table() {
        let mut table = table::Table::new(player.entity_type());
        player.play(|frame| Ok(table.write(&mut out, frame)?))?;
    }
    Ok(out.flush()?)
}
