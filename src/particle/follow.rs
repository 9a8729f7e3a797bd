//! The effects that a crowd's animations and states start, as emitters that follow their locators.

use std::sync::{Arc, Weak};

use glam::{Mat4, Quat, Vec3};
use hashbrown::HashMap;

use super::system::System;
use super::{EmitterId, Particles, Placement};
use crate::pack::{Crowd, EffectKey, EffectKind, Matrix3x4};
use crate::{Access, Entity, World};

struct Link {
    emitter: EmitterId,
    entity: Entity,
    key: EffectKey,
    locator: Option<Arc<str>>,
    /// If not, it stays where it began.
    follows: bool,
}

/// By the address of a crowd's token.
#[derive(Default)]
pub(super) struct Links(HashMap<usize, (Weak<()>, Vec<Link>)>);

impl System {
    fn lose(&mut self, link: &Link) {
        // One that was left in the world plays on, unless nothing else would end it.
        if link.follows || !self.pool(link.emitter.effect).program.is_timed() {
            self.stop(link.emitter);
        }
    }

    /// Stops the emitters of crowds that are gone.
    pub fn drop_lost_links(&mut self) {
        let mut links = std::mem::take(&mut self.links);
        links
            .0
            .extract_if(|_, (token, _)| token.strong_count() == 0)
            .flat_map(|(_, (_, links))| links)
            .for_each(|link| self.lose(&link));
        self.links = links;
    }
}

impl<W: World, A: Access<W>> Particles<W, A> {
    /// Takes in a crowd's particle effects. Call it once after each update of its poses.
    ///
    /// It starts those that the update has started, and stops those whose state was left or whose entity is gone.
    /// The others move to their locators, and take those of their inputs that their entity has too. `transforms`
    /// takes each entity from model space to the world's, as for [`Crowd::write_matrices`].
    ///
    /// # Panics
    ///
    /// If there is not one transform for each entity.
    #[track_caller]
    pub fn follow(&mut self, crowd: &Crowd<W, A>, transforms: &[Matrix3x4]) {
        let (system, states) = (&mut self.system, crowd.states());
        assert!(
            transforms.len() == states.len(),
            "expected {} transforms, not {}",
            states.len(),
            transforms.len()
        );
        let address = Arc::as_ptr(crowd.token()).addr();
        let (token, mut links) =
            system.links.0.remove(&address).unwrap_or_else(|| (Arc::downgrade(crowd.token()), Vec::new()));
        let placement = |index: usize, locator: Option<&str>, entity| {
            let (pose, to_world) = (crowd.pose(index), Mat4::from(transforms[index]));
            let placed = to_world * locator.and_then(|name| pose.locator(name)).unwrap_or_default();
            let rotation =
                Some(placed.to_scale_rotation_translation().1.normalize()).filter(|it| it.is_finite());
            let [low, high] = pose.body().extent();
            let entity_size = (high - low) * pose.scale() * to_world.y_axis.length();
            Placement {
                position: placed.w_axis.truncate(),
                rotation: rotation.unwrap_or(Quat::IDENTITY),
                velocity: Vec3::ZERO,
                entity,
                entity_size,
            }
        };

        let mut ended = std::mem::take(&mut system.scratch.ended);
        ended.extend(crowd.ended_effects().map(|(index, effect)| (states.entity(index), effect.key)));
        let step = system.last_step;
        links.retain(|link| {
            let Some(old) = system.emitter(link.emitter).map(|emitter| emitter.placement) else {
                return false;
            };
            let Some(index) = states.index_of(link.entity) else {
                system.lose(link);
                return false;
            };
            if ended.contains(&(link.entity, link.key)) {
                system.stop(link.emitter);
            }
            if link.follows {
                let new = placement(index, link.locator.as_deref(), old.entity);
                let velocity = if step > 0.0 { (new.position - old.position) / step } else { old.velocity };
                system.place(link.emitter, Placement { velocity, ..new });
                system.with_bound(link.emitter, &mut |system, id| {
                    system.pool(id.effect).take_inputs(id.index, states, index)
                });
            }
            true
        });
        ended.clear();
        system.scratch.ended = ended;

        for (index, effect) in crowd.effects().filter(|(_, effect)| effect.kind == EffectKind::Particle) {
            let Some(id) = system.effect_or_report(effect.id.as_ref().unwrap_or(&effect.name)) else {
                continue;
            };
            let (entity, follows) = (states.entity(index), effect.bind_to_actor);
            let placed = placement(index, effect.locator.as_deref(), follows.then_some(entity));
            let Some(emitter) = system.start(id, placed, None, effect.script.0.as_ref()) else { continue };
            system.emitter_mut(emitter).is_forgotten = true;
            let pool = system.pool(id);
            pool.emitter_states.set_entity(emitter.index as usize, entity);
            pool.take_inputs(emitter.index, states, index);
            links.push(Link { emitter, entity, key: effect.key, locator: effect.locator.clone(), follows });
        }
        system.links.0.insert(address, (token, links));
    }
}
