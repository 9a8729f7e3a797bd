//! Finds the textures, materials, particle effects and sounds that are named and not there.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::{stack::Stack, vanilla::VANILLA};
use crate::{
    Limits,
    pack::{
        ProblemCode,
        defs::{Definition, Name, Table, declared::Sounds, fold, particle::Event},
        known::NameKind,
        problem::Quoted,
        source::Images,
        suggest,
    },
};

/// The game's folders whose textures are too many to list.
const UNLISTED: [&str; 11] = [
    "blocks",
    "items",
    "ui",
    "gui",
    "environment",
    "misc",
    "painting",
    "map",
    "colormap",
    "trims",
    "persona_thumbnails",
];

pub(super) fn is_unlisted_texture(stem: &str) -> bool {
    let folder = stem.strip_prefix("textures/").and_then(|path| path.split_once('/'));
    stem.starts_with("atlas.") || folder.is_some_and(|(folder, _)| UNLISTED.contains(&folder))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Asset {
    Texture,
    Material,
    Particle,
    Sound,
    /// A sound, or an event of `sounds.json`.
    SoundEvent,
}

/// What the checked files name, each with what messages call its definition, and the sounds that they define.
#[derive(Default)]
pub(super) struct Assets {
    named: Vec<(Asset, Name, &'static str, Name)>,
    sounds: BTreeSet<String>,
    sound_events: BTreeSet<String>,
}

impl Assets {
    pub(super) fn add(&mut self, definition: &Definition) {
        let noun = if definition.as_entity().is_some() { "entity" } else { "particle" };
        let mut add =
            |asset, name: &Name| self.named.push((asset, name.clone(), noun, definition.id().clone()));
        if let Some(entity) = definition.as_entity() {
            let tables: [(_, &Table<Name>); 4] = [
                (Asset::Texture, &entity.textures),
                (Asset::Material, &entity.materials),
                (Asset::Particle, &entity.particle_effects),
                (Asset::Sound, &entity.sound_effects),
            ];
            tables.into_iter().for_each(|(asset, table)| table.values().for_each(|name| add(asset, name)));
        } else if let Definition::Particle(effect) = definition {
            let effect = effect.get();
            effect.texture.iter().for_each(|path| add(Asset::Texture, path));
            effect.material.iter().for_each(|name| add(Asset::Material, name));
            let mut events = Vec::<&Event>::from_iter(effect.events.values());
            while let Some(event) = events.pop() {
                events.extend(event.sequence.iter().chain(event.randomize.iter().map(|it| &it.1)));
                event.child.iter().for_each(|child| add(Asset::Particle, &child.effect));
                event.sound.iter().for_each(|name| add(Asset::SoundEvent, name));
            }
        }
    }

    pub(super) fn define_sounds(&mut self, Sounds { defined, events, .. }: &Sounds) {
        self.sounds.extend(defined.iter().map(|id| fold(&id.text).into_owned()));
        self.sound_events.extend(events.iter().map(|id| fold(&id.text).into_owned()));
    }

    pub(super) fn add_played(&mut self, Sounds { played, .. }: &Sounds) {
        let file = |name: &Name| Name { text: name.location.file.name.clone(), ..name.clone() };
        self.named.extend(played.iter().map(|name| (Asset::Sound, name.clone(), "file", file(name))));
    }

    pub(super) fn append(&mut self, other: Assets) {
        self.named.extend(other.named);
        self.sounds.extend(other.sounds);
        self.sound_events.extend(other.sound_events);
    }

    pub(super) fn check(&self, limits: &Limits, stack: &mut Stack<'_>) {
        let all = stack.all;
        let stems = Vec::from_iter(all.images.iter().map(|images| (images, images.stems(limits))));
        // A pack with no image at all is kept apart from its textures, as many sources are.
        let has_images = |at: &Name| {
            stems.iter().any(|(images, own)| !own.is_empty() && images.is_of(&at.location.file.pack))
        };
        let textures = BTreeSet::from_iter(stems.iter().flat_map(|it| &it.1).map(String::as_str));
        let ids = all.entities.keys().filter_map(|id| id.split_once(':'));
        let own_entities = HashSet::from_iter(ids.filter(|it| it.0 != "minecraft").map(|it| it.1));
        let mut searches = HashMap::new();
        for (asset, name, noun, id) in &self.named {
            let key = if *asset == Asset::Texture {
                Images::stem(&name.text)
            } else {
                fold(&name.text).into_owned()
            };
            let vanilla = |kind| VANILLA.names(kind).iter().copied();
            // With no advice, the game may have the name though its published pack does not tell, so only a slip is reported.
            let (code, lack, advice, known): (_, _, _, Box<dyn Iterator<Item = &str>>) = match asset {
                Asset::Texture
                    if !textures.contains(&*key)
                        && !VANILLA.has(NameKind::Texture, &key)
                        && has_images(name) =>
                {
                    let is_listed = !is_unlisted_texture(&key);
                    let known =
                        textures.iter().copied().chain(vanilla(NameKind::Texture).filter(move |_| is_listed));
                    let advice = is_listed.then_some("add a PNG or TGA there, or mend the path");
                    (ProblemCode::MissingTexture, "there is no image", advice, Box::new(known))
                }
                Asset::Particle
                    if all.particles.get(&key).is_none() && !VANILLA.has(NameKind::Particle, &key) =>
                {
                    let known = all.particles.keys().chain(vanilla(NameKind::Particle));
                    let lack = "no loaded pack defines the particle effect";
                    (ProblemCode::MissingParticle, lack, Some("define it in `particles/`"), Box::new(known))
                }
                Asset::Material
                    if all.materials.get(&key).is_none() && !VANILLA.has(NameKind::Material, &key) =>
                {
                    let known = all.materials.keys().chain(vanilla(NameKind::Material));
                    (ProblemCode::MissingMaterial, "no material is known as", None, Box::new(known))
                }
                Asset::Sound if !self.sounds.contains(&key) => {
                    let known = self.sounds.iter().map(String::as_str);
                    (
                        ProblemCode::MissingSound,
                        "`sound_definitions.json` does not define",
                        None,
                        Box::new(known),
                    )
                }
                Asset::SoundEvent if !self.sounds.contains(&key) && !self.sound_events.contains(&key) => {
                    let known = self.sound_events.iter().chain(&self.sounds).map(String::as_str);
                    (ProblemCode::MissingSound, "no sound or sound event is known as", None, Box::new(known))
                }
                _ => continue,
            };
            let help = searches.entry((*asset, key)).or_insert_with_key(|(_, key)| {
                let near = stack.closest(name, key, known);
                let meant = near.filter(|near| match asset {
                    Asset::Sound | Asset::SoundEvent => is_slip_of_sound(key, near, &own_entities),
                    _ => advice.is_some() || is_slip(key, near),
                });
                meant.map(suggest::did_you_mean).or(advice.map(String::from))
            });
            if let Some(help) = help {
                stack.warn(
                    code,
                    name,
                    format!("{noun} {}: {lack} {}", Quoted(&id.text), Quoted(&name.text)),
                    &**help,
                );
            }
        }
    }
}

/// The game's sounds are not listed, so its names must be told from slips by their form, `mob.<entity>.<word>`.
fn is_slip_of_sound(name: &str, known: &str, own_entities: &HashSet<&str>) -> bool {
    fn entity(sound: &str) -> Option<&str> {
        sound.rsplit('.').nth(1)
    }
    // Siblings differ in a number, or in a letter that stands alone.
    fn stem(sound: &str) -> &str {
        sound.rsplit_once('_').filter(|it| it.1.len() == 1).map_or(sound, |it| it.0)
    }
    match entity(name) {
        _ if stem(name) == stem(known) || differ_in_numbers(name, known) => false,
        Some(own) if VANILLA.has_entity(&format!("minecraft:{own}")) => {
            entity(known) == Some(own) && is_slip(name, known)
        }
        // The game has no sound for an entity of the pack's.
        Some(own) if own_entities.contains(own) && entity(known) == Some(own) => true,
        _ => is_slip(name, known),
    }
}

fn differ_in_numbers(a: &str, b: &str) -> bool {
    let is_letter = |c: &char| !c.is_ascii_digit();
    a.chars().filter(is_letter).eq(b.chars().filter(is_letter))
}

/// Whether a near name is likely to be a slip. Short words are often near by chance, as `bat` and `rat` or `stone`
/// and `stove` are, and siblings differ in a number.
pub(super) fn is_slip(name: &str, known: &str) -> bool {
    let separators = ['.', '/', ':'];
    let differing = name.split(separators).zip(known.split(separators)).find(|(a, b)| a != b);
    let is_long = |(a, b): (&str, &str)| a.len() >= 7 || a.len() >= 5 && strsim::hamming(a, b) != Ok(1);
    name.len() >= 8 && differing.is_some_and(is_long) && !differ_in_numbers(name, known)
}
