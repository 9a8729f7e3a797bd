//! Builds entity types, to find those that a limit would keep from playing.
//!
//! Building every type of a large add-on takes seconds, and few come near a limit. So types are built
//! largest first, and the small ones only while there is time.

use std::{cmp::Reverse, sync::Arc};

use crate::{
    Code,
    entity::{LoadedPacks, Recipe},
    pack::{
        Problem, ProblemCode,
        defs::{Definitions, VisitScripts, entity::Entity},
        references::Walked,
    },
};

/// The work for all the small types, and for all types, as multiples of `entity_size`.
const WORK_FOR_SMALL: usize = 2;
const WORK_FOR_ALL: usize = 12;

/// A type is small if this much of `entity_size` for each byte of its text would still fit.
const SIZE_PER_BYTE: usize = 8;

pub(super) fn check(packs: &Arc<LoadedPacks>, walked: Vec<Walked>) -> Vec<Problem> {
    let (limit, mut problems, mut work) = (packs.analyser.core.limits.entity_size, Vec::new(), 0usize);
    let with_bytes = |Walked { entity, extent, .. }| {
        (extent.bytes.saturating_add(own_bytes(&packs.definitions, &entity)), Recipe::of(&entity))
    };
    let mut types: Vec<_> = walked.into_iter().map(with_bytes).collect();
    // In a Java mod, the animation is what plays.
    let animations =
        packs.definitions.animations.iter().filter(|(key, it)| it.id.is_java() && it.id.is_full_key(key));
    let large = animations.filter(|(_, it)| it.bytes().saturating_mul(SIZE_PER_BYTE) >= limit);
    types.extend(
        large.map(|(_, it)| (it.bytes(), Recipe { solo: Some(it.get().clone()), ..Recipe::default() })),
    );
    types.sort_by_key(|&(bytes, _)| Reverse(bytes));
    for (bytes, recipe) in types {
        if bytes.saturating_mul(SIZE_PER_BYTE) < limit && work / WORK_FOR_SMALL > limit {
            break;
        }
        if work / WORK_FOR_ALL > limit {
            let message = "the packs have too many large entities for the size of the rest to be checked";
            problems.push(Problem::warning(
                ProblemCode::LimitExceeded,
                recipe.name().location.clone(),
                message,
            ));
            break;
        }
        let (found, size) = packs.try_out(&recipe);
        // The other faults of lowering are those of arrays, which have a check of their own.
        let is_limit = |code| matches!(code, ProblemCode::LimitExceeded | ProblemCode::Molang(Code::Limit));
        problems.extend(found.into_iter().filter(|problem| is_limit(problem.code())));
        work = work.saturating_add(size).saturating_add(BUILD_SIZE);
    }
    problems
}

/// Starting on a type takes about as long as this much of its size does.
const BUILD_SIZE: usize = 2000;

/// The text that an entity has besides its animations and their controllers. Most of a geometry's is
/// cubes, which a type does not build.
fn own_bytes(all: &Definitions, entity: &Entity) -> usize {
    const GEOMETRY_BYTES_PER_BYTE: usize = 64;
    let geometries = entity.geometries.values().filter_map(|id| all.geometries.get(&id.text));
    let mut bytes = geometries.map(|geometry| geometry.bytes() / GEOMETRY_BYTES_PER_BYTE).sum();
    entity.visit_scripts(&mut |script| bytes += script.text.len());
    let drawn = entity.render_controllers.iter().filter_map(|it| all.render_controllers.get(&it.name.text));
    drawn.fold(bytes, |bytes: usize, controller| bytes.saturating_add(controller.bytes))
}
