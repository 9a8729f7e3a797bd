//! Which packs are loaded, and what in them is played.

use std::path::PathBuf;

use molang_jit::Severity;
use molang_jit::pack::{EntityType, PackSource, ProblemCode, Resources};

use super::Args;
use crate::diagnostic::{head, say};
use crate::exit::Exit;

/// The most characters of an identifier that are shown or compared.
const LONGEST_ID: usize = 120;

macro_rules! sample_files {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../../examples/sample-pack/", $name)))),*]
    };
}

/// The packs at `paths`, or the sample if there are none.
pub fn sources(paths: &[PathBuf]) -> Vec<PackSource> {
    if !paths.is_empty() {
        return paths.iter().map(PackSource::path).collect();
    }
    let files = sample_files!(
        "manifest.json",
        "animations/snuffler.animation.json",
        "animation_controllers/snuffler.animation_controllers.json",
        "entity/snuffler.entity.json",
        "models/entity/snuffler.geo.json",
        "render_controllers/snuffler.render_controllers.json"
    );
    vec![PackSource::files("<sample>", files)]
}

pub struct Subject {
    pub entity_type: EntityType,
    /// The animation that it plays alone.
    pub animation: Option<String>,
}

impl Subject {
    /// Whether it passed a limit, so that nothing of it was compiled.
    pub fn is_left_out(&self) -> bool {
        self.entity_type.bones().len() == 0
            && self.entity_type.problems().iter().any(|problem| problem.code() == ProblemCode::LimitExceeded)
    }
}

/// Why nothing can be played.
pub struct Refusal(pub Exit, pub String);

/// What the flags name. With neither flag, it is the only thing that there is to play.
pub fn choose(resources: &Resources, args: &Args) -> Result<Subject, Refusal> {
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
        let advice = nearest(id, known).map(|found| format!("; the nearest is {}", quoted(found)));
        Refusal(Exit::Failed, format!("{place} no {kind} {}{}", quoted(id), advice.unwrap_or_default()))
    };
    let find = |id| {
        let found = resources.entity(id).or_else(|| resources.attachable(id));
        found.ok_or_else(|| unknown("entity or attachable", id, &entities))
    };
    let entity = entity.map(find).transpose()?;
    let entity_type = match animation {
        Some(id) => {
            resources.animation(id, entity.as_ref()).ok_or_else(|| unknown("animation", id, &animations))
        }
        None => entity.ok_or_else(|| Refusal(Exit::Failed, "the packs have nothing to play".to_owned())),
    }?;
    let has_key = |id: &&&str| id.rsplit_once('#').is_some_and(|(_, key)| Some(key) == animation);
    if let twins @ [_, .., last] = &*Vec::from_iter(animations.iter().filter(has_key)) {
        let message = format!("{} files have that animation; {} plays", twins.len(), quoted(last));
        say(Severity::Warning, format_args!("{message}, and {} would choose another", quoted(twins[0])));
    }
    Ok(Subject { entity_type, animation: animation.map(str::to_owned) })
}

fn only<'a>(flag: &str, ids: &[&'a str]) -> Result<&'a str, Refusal> {
    if let [id] = ids {
        return Ok(id);
    }
    let some: Vec<_> = ids.iter().take(5).map(|id| quoted(id)).collect();
    let more = if ids.len() > some.len() { ", …" } else { "" };
    Err(Refusal(Exit::Usage, format!("choose one of {} with {flag}: {}{more}", ids.len(), some.join(", "))))
}

fn quoted(id: &str) -> String {
    format!("`{}`", head(id, LONGEST_ID))
}

/// The identifier that is most like `id`, whole or from one of its parts on: `pig` is `minecraft:pig`.
fn nearest<'a>(id: &str, known: &[&'a str]) -> Option<&'a str> {
    let comparable = |id: &str| head(id, LONGEST_ID).to_lowercase();
    let id = comparable(id);
    let separators = [':', '.', '#'];
    let parts = id.matches(separators).count();
    known.iter().copied().min_by_key(|other| {
        let other = comparable(other);
        let start = other.rmatch_indices(separators).nth(parts).map_or(0, |(at, _)| at + 1);
        (strsim::osa_distance(&id, &other[start..]).min(strsim::osa_distance(&id, &other)), other.len())
    })
}
