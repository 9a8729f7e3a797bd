//! Finds the bones, locators and effects that a definition names, and that none of its entities has.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::{stack::Stack, users::describe};
use crate::pack::{
    ProblemCode,
    defs::{Definition, Name, animation::EffectCue, entity::Entity, fold},
    game::matches_wildcard,
    problem::Quoted,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Bone,
    /// A render controller's pattern for bones.
    Bones,
    Locator,
    Particle,
    Sound,
}

/// What one definition names.
struct Mentions {
    id: Name,
    noun: &'static str,
    parts: Vec<(Part, Name)>,
}

/// The lower-case names in a geometry, without those that it inherits.
#[derive(Default)]
struct Outline {
    parent: Option<Arc<str>>,
    bones: HashSet<Box<str>>,
    locators: HashSet<Box<str>>,
}

/// What the files so far name and have, so that none has to be read again.
#[derive(Default)]
pub(super) struct Parts {
    mentions: Vec<Mentions>,
    /// By lower-case identifier. Those of one identifier are joined, as any of them may be in force.
    outlines: HashMap<String, Outline>,
}

/// Geometries inherit no deeper in any real pack.
pub(super) const MOST_ANCESTORS: usize = 16;

impl Parts {
    pub(super) fn add(&mut self, definition: &Definition) {
        let mut parts = Vec::new();
        let mut cue = |kind, cue: &EffectCue| {
            parts.extend(
                [(kind, cue.name.clone())]
                    .into_iter()
                    .chain(cue.locator.clone().map(|it| (Part::Locator, it))),
            );
        };
        let noun = match definition {
            Definition::Animation(animation) => {
                let animation = animation.get();
                animation.particle_effects.iter().for_each(|it| cue(Part::Particle, &it.value));
                animation.sound_effects.iter().for_each(|it| cue(Part::Sound, &it.value));
                parts.extend(animation.bones.iter().map(|bone| (Part::Bone, bone.name.clone())));
                "animation"
            }
            Definition::Controller(controller) => {
                for state in controller.states.values() {
                    state.particle_effects.iter().for_each(|it| cue(Part::Particle, it));
                    state.sound_effects.iter().for_each(|it| cue(Part::Sound, it));
                }
                "animation controller"
            }
            Definition::RenderController(controller) => {
                let rules = controller.materials.iter().chain(&controller.part_visibility);
                parts.extend(
                    rules.filter(|it| &*it.pattern.text != "*").map(|it| (Part::Bones, it.pattern.clone())),
                );
                "render controller"
            }
            Definition::Geometry(geometry) => {
                let outline = self.outlines.entry_ref(&*fold(&definition.id().text)).or_default();
                outline.parent = geometry.parent.as_ref().map(|parent| fold(&parent.text).into());
                for bone in &geometry.declared.get().bones {
                    outline.bones.insert(bone.name.bone_key().into());
                    outline.locators.extend(bone.fittings.locators.iter().map(|it| fold(&it.name).into()));
                }
                return;
            }
            _ => return,
        };
        self.mentions.push(Mentions { id: definition.id().clone(), noun, parts });
    }

    pub(super) fn append(&mut self, other: Parts) {
        self.mentions.extend(other.mentions);
        for (id, new) in other.outlines {
            if let Some(old) = self.outlines.get_mut(&id) {
                old.parent = new.parent.or(old.parent.take());
                old.bones.extend(new.bones);
                old.locators.extend(new.locators);
            } else {
                self.outlines.insert(id, new);
            }
        }
    }

    /// Those of an entity's geometries and their ancestors, if all are loaded.
    fn outlines_of(&self, entity: &Entity) -> Option<Vec<&Outline>> {
        let mut found = Vec::new();
        for id in entity.geometries.values() {
            let mut next = Some(self.outlines.get(&*fold(&id.text))?);
            for _ in 0..MOST_ANCESTORS {
                let Some(outline) = next else { break };
                found.push(outline);
                next = outline
                    .parent
                    .as_ref()
                    .map(|parent| self.outlines.get(&**parent).ok_or(()))
                    .transpose()
                    .ok()?;
            }
        }
        // A player has the bones of any skin, and the game gives the dragon more.
        let has_others = matches!(&*entity.id.text, "minecraft:player" | "minecraft:ender_dragon");
        (!found.is_empty() && !has_others).then_some(found)
    }

    pub(super) fn check(&self, stack: &mut Stack<'_>) {
        let each = stack.users.entities.iter().map(|&entity| {
            (std::ptr::from_ref(entity), self.outlines_of(entity).filter(|_| !stack.may_be_partial(entity)))
        });
        let models = HashMap::<_, _>::from_iter(each);
        let outlines = |entity: &Entity| models.get(&std::ptr::from_ref(entity)).and_then(Option::as_deref);
        for mentions in &self.mentions {
            let users = stack.users.of(&mentions.id);
            if stack.is_checked(&mentions.id) {
                let all = users.iter().map(|user| outlines(user)).collect::<Option<Vec<_>>>();
                if !stack.affords(&mentions.id, all.iter().flatten().map(|it| it.len()).sum()) {
                    return;
                }
                let all = all.map(|it| it.concat());
                mentions.check(users, all.as_deref(), stack);
            } else {
                users.iter().for_each(|user| mentions.check_use(user, outlines(user), stack));
            }
        }
    }
}

impl Mentions {
    fn check(&self, users: &[&Entity], outlines: Option<&[&Outline]>, stack: &mut Stack<'_>) {
        for (part, name) in self.parts.iter().filter(|_| !users.is_empty()) {
            let (key, models) = (name.bone_key(), outlines.unwrap_or_default());
            let bones = || models.iter().flat_map(|it| &it.bones).map(|it| &**it);
            let effects = |user: &'_ Entity| {
                if *part == Part::Sound {
                    user.sound_effects.get(&key)
                } else {
                    user.particle_effects.get(&key)
                }
                .is_some()
            };
            let mut tries = 0;
            let is_had = match part {
                Part::Particle | Part::Sound => users
                    .iter()
                    .inspect(|_| tries += 1)
                    .any(|user| stack.may_be_partial(user) || effects(user)),
                _ if outlines.is_none() => true,
                Part::Bones => bones().inspect(|_| tries += 1).any(|bone| matches_wildcard(&key, bone)),
                Part::Bone => models.iter().inspect(|_| tries += 1).any(|it| it.bones.contains(&*key)),
                Part::Locator => models.iter().inspect(|_| tries += 1).any(|it| it.locators.contains(&*key)),
            };
            if !stack.affords(name, tries) {
                return;
            } else if is_had {
                continue;
            }
            let (code, lack, spelling, advice) = match part {
                Part::Bone | Part::Bones => (
                    ProblemCode::MissingBone,
                    "no model has the bone",
                    stack.spelling(&key, bones()),
                    "rename it, or remove it",
                ),
                Part::Locator => {
                    let known = models.iter().flat_map(|it| &it.locators);
                    (
                        ProblemCode::MissingLocator,
                        "no model has the locator",
                        stack.spelling(&key, known),
                        "add it to a bone's `locators`",
                    )
                }
                Part::Particle => {
                    let known = users.iter().flat_map(|user| user.particle_effects.keys());
                    (
                        ProblemCode::MissingParticle,
                        "there is no particle effect",
                        stack.spelling(&key, known),
                        "add it to the entity's `particle_effects`",
                    )
                }
                Part::Sound => {
                    let known = users.iter().flat_map(|user| user.sound_effects.keys());
                    (
                        ProblemCode::MissingSound,
                        "there is no sound",
                        stack.spelling(&key, known),
                        "add it to the entity's `sound_effects`",
                    )
                }
            };
            let [id, shown] = [&self.id, name].map(|it| Quoted(&it.text));
            let message = format!("{} {id}: {lack} {shown} in {}", self.noun, describe(users));
            stack.warn(code, name, message, spelling.unwrap_or_else(|| advice.into()));
        }
    }

    /// For an animation from underneath, which is right for some other model.
    fn check_use(&self, user: &Entity, outlines: Option<&[&Outline]>, stack: &mut Stack<'_>) {
        let mut bones = self.parts.iter().filter(|it| it.0 == Part::Bone).map(|it| &it.1).peekable();
        let (Some(outlines), Some(&first)) = (outlines.filter(|_| stack.is_checked(&user.id)), bones.peek())
        else {
            return;
        };
        let is_moved = |bone: &Name| outlines.iter().any(|it| it.bones.contains(&*bone.bone_key()));
        if stack.affords(&user.id, self.parts.len() * outlines.len() + user.animations.len())
            && !bones.any(is_moved)
        {
            let Some(at) = user.animation_ids().find(|id| id.text.eq_ignore_ascii_case(&self.id.text)) else {
                return;
            };
            let [entity, id, bone] = [&user.id, at, first].map(|it| Quoted(&it.text));
            let message = format!("entity {entity}: its models have none of the bones that {id} moves");
            stack.warn(ProblemCode::MissingBone, at, message, format!("it needs a bone such as {bone}"));
        }
    }
}
