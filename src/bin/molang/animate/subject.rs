//! Which packs are loaded, and what in them is played.

use std::path::{Path, PathBuf};

use anyhow::Context;
use molang_jit::pack::{EntityType, LoadOptions, PackSource, Resources};
use molang_jit::{Engine, Severity};

use super::Args;
use crate::diagnostic::say;
use crate::exit::Exit;
use crate::suggest::{did_you_mean, quoted};

macro_rules! sample_files {
    ($($name:literal),*) => {
        [$(($name, &include_bytes!(concat!("../../../../examples/sample-pack/", $name))[..])),*]
    };
}

/// What `--geometry` names.
#[derive(Default)]
pub struct Geometry {
    id: Option<String>,
    file: Option<PackSource>,
}

impl Geometry {
    pub fn of(args: &Args, engine: &Engine, options: &LoadOptions) -> anyhow::Result<Self> {
        let Some(path) = args.geometry.as_ref().filter(|name| Path::new(name).is_file()) else {
            return Ok(Self { id: args.geometry.clone(), file: None });
        };
        let file = PackSource::path(path);
        let alone = Resources::load(engine, std::slice::from_ref(&file), options);
        let cause = alone.problems().first().map_or_default(|problem| format!(": {problem}"));
        let id = alone
            .geometry_ids()
            .next()
            .with_context(|| format!("{} has no geometry{cause}", quoted(path)))?;
        Ok(Self { id: Some(id.to_owned()), file: Some(file) })
    }
}

/// The packs at `paths`, or the sample if there are none, and then the geometry's file.
pub fn sources(paths: &[PathBuf], geometry: &Geometry) -> Vec<PackSource> {
    let packs = paths.iter().map(PackSource::path).chain(paths.is_empty().then(sample));
    packs.chain(geometry.file.clone()).collect()
}

fn sample() -> PackSource {
    let files = sample_files!(
        "manifest.json",
        "animations/snuffler.animation.json",
        "animation_controllers/snuffler.animation_controllers.json",
        "entity/snuffler.entity.json",
        "models/entity/snuffler.geo.json",
        "render_controllers/snuffler.render_controllers.json",
        "particles/snuffler_dust.json",
        "textures/snuffler/dust.png",
        "textures/snuffler/grey.png",
        "textures/snuffler/russet.png"
    );
    PackSource::files("<sample>", files)
}

pub struct Subject {
    pub entity_type: EntityType,
    /// The animation that it plays alone.
    pub animation: Option<String>,
}

/// Why nothing can be played.
pub struct Refusal(pub Exit, pub String);

/// What the flags name. With neither flag, it is the only thing that there is to play.
pub fn choose(resources: &Resources, args: &Args, geometry: &Geometry) -> Result<Subject, Refusal> {
    let entities: Vec<_> = resources.entity_ids().chain(resources.attachable_ids()).collect();
    let animations: Vec<_> = resources.animation_ids().collect();
    let (entity, animation) = match (args.entity.as_deref(), args.animation.as_deref()) {
        (None, None) if !entities.is_empty() => (Some(only("--entity", &entities)?), None),
        (None, None) if !animations.is_empty() => (None, Some(only("--animation", &animations)?)),
        named => named,
    };
    let unknown = |kind: &str, id: &str, known: &[&str]| {
        let place =
            if args.packs.is_empty() { "no pack was given, and the sample has" } else { "the packs have" };
        Refusal(Exit::Failed, format!("{place} no {kind} {}{}", quoted(id), did_you_mean(id, known)))
    };
    let find = |id| {
        let found = resources.entity(id).or_else(|| resources.attachable(id));
        found.ok_or_else(|| unknown("entity or attachable", id, &entities))
    };
    let entity = entity.map(find).transpose()?;
    // A short name belongs to the entity, which may be left out if there is only one.
    let owner = match (&entity, &*entities) {
        (None, [only]) if animation.is_some() => find(only).ok(),
        (entity, _) => entity.clone(),
    };
    let short_names = || owner.iter().flat_map(EntityType::animations);
    let short =
        animation.and_then(|name| Some((name, short_names().find(|it| it.0.eq_ignore_ascii_case(name))?.1)));
    let (entity, animation) = short.map_or((entity, animation), |(_, id)| (owner.clone(), Some(id)));
    let geometries: Vec<_> = resources.geometry_ids().collect();
    let geometry = geometry
        .id
        .as_deref()
        .or_else(|| implied_geometry(&geometries, animation.filter(|_| entity.is_none())?));
    let entity_type = match animation {
        Some(id) => resources.animation(id, entity.as_ref()).ok_or_else(|| {
            if let Some((name, id)) = short {
                return stands_for_no_animation(name, id);
            }
            let known = Vec::from_iter(animations.iter().copied().chain(short_names().map(|it| it.0)));
            let Refusal(exit, message) = unknown("animation", id, &known);
            let needs_entity = entity.is_none() && entities.len() > 1 && !id.starts_with("animation.");
            Refusal(exit, message + if needs_entity { " (a short name needs --entity)" } else { "" })
        }),
        None => entity.ok_or_else(|| Refusal(Exit::Failed, "the packs have nothing to play".to_owned())),
    }?;
    let entity_type = match geometry {
        Some(id) => {
            resources.with_geometry(&entity_type, id).ok_or_else(|| unknown("geometry", id, &geometries))?
        }
        None => entity_type,
    };
    let entity_type = if args.trace { resources.traced(&entity_type) } else { entity_type };
    let has_key = |id: &&&str| id.rsplit_once('#').is_some_and(|(_, key)| Some(key) == animation);
    if let twins @ [_, .., last] = &*Vec::from_iter(animations.iter().filter(has_key)) {
        let message = format!("{} files have that animation; {} plays", twins.len(), quoted(last));
        say(Severity::Warning, format_args!("{message}, and {} would choose another", quoted(twins[0])));
    }
    Ok(Subject { entity_type, animation: animation.map(str::to_owned) })
}

fn stands_for_no_animation(short_name: &str, id: &str) -> Refusal {
    let advice = match id.starts_with("controller.") {
        true => "--play takes controllers too",
        false => "if it is the game's own, give the game's resource pack first",
    };
    let (name, id) = (quoted(short_name), quoted(id));
    Refusal(Exit::Failed, format!("{name} stands for {id}, which is no animation of the packs; {advice}"))
}

/// The model of an animation that has no entity: the only one, or that of a Java mod whose file is named alike.
fn implied_geometry<'a>(geometries: &[&'a str], animation: &str) -> Option<&'a str> {
    fn stem(id: &str) -> Option<&str> {
        id.split_once('#')?.0.rsplit('/').next()?.split('.').next()
    }
    match geometries {
        [only] => Some(only),
        _ => geometries.iter().copied().find(|id| stem(id).is_some() && stem(id) == stem(animation)),
    }
}

pub fn only<'a>(flag: &str, ids: &[&'a str]) -> Result<&'a str, Refusal> {
    if let [id] = ids {
        return Ok(id);
    }
    let some: Vec<_> = ids.iter().take(5).map(|id| quoted(id)).collect();
    let more = if ids.len() > some.len() { ", …" } else { "" };
    Err(Refusal(Exit::Usage, format!("choose one of {} with {flag}: {}{more}", ids.len(), some.join(", "))))
}
