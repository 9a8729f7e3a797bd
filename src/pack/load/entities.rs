//! Merges the files of each entity up the stack, and chooses among its versions.

use std::sync::Arc;

use indexmap::IndexMap;

use super::stack::duplicate;
use crate::{
    Version,
    pack::{
        Problem, ProblemCode,
        defs::{Table, entity::Entity},
        problem::Quoted,
        problem_list::ProblemList,
    },
    runtime::Meter,
};

/// An identifier in lower case, and a `min_engine_version`.
type Key = (String, Option<Version>);

fn key(entity: &Entity) -> Key {
    (entity.id.text.to_ascii_lowercase(), entity.min_engine_version)
}

/// The files of the client entities so far, or of the attachables.
#[derive(Default)]
pub(super) struct EntityFiles {
    /// One from each pack, lowest first.
    layers: IndexMap<Key, Vec<Arc<Entity>>, foldhash::fast::RandomState>,
    /// Those of the subpacks that are not chosen.
    alternatives: Vec<Arc<Entity>>,
}

impl EntityFiles {
    pub(super) fn add(&mut self, new: Arc<Entity>) -> Option<Problem> {
        if new.id.location.file.pack.chosen_subpack == Some(false) {
            self.alternatives.push(new);
            return None;
        }
        let layers = self.layers.entry(key(&new)).or_default();
        let warning = layers.last().and_then(|old| duplicate(&old.id, &new.id));
        layers.truncate(layers.len() - usize::from(warning.is_some()));
        layers.push(new);
        warning
    }

    /// Gives for each identifier the version that is highest but not above `engine`, or else the lowest.
    /// Gives second every version and alternative. `copies` counts the bytes that those inherit.
    pub(super) fn finish(
        self,
        engine: Version,
        copies: &Meter,
        problems: &mut ProblemList,
    ) -> (Table<Arc<Entity>>, Vec<Arc<Entity>>) {
        let merge = |mut lower: Arc<Entity>, higher: Arc<Entity>| {
            Arc::make_mut(&mut lower).overlay(Arc::unwrap_or_clone(higher));
            lower
        };
        let merged: IndexMap<_, _, foldhash::fast::RandomState> = self
            .layers
            .into_iter()
            .filter_map(|(key, it)| Some((key, it.into_iter().reduce(merge)?)))
            .collect();
        let mut chosen = Table::<Arc<Entity>>::default();
        for new in merged.values() {
            let (version, is_allowed) = (new.min_engine_version, |version| version <= Some(engine));
            let wins = |old: Option<Version>| match is_allowed(old) {
                true => is_allowed(version) && version > old,
                false => version < old,
            };
            if chosen.get(&new.id.text).is_none_or(|old| wins(old.min_engine_version)) {
                chosen.insert(&new.id.text, new.clone());
            }
        }
        for (at, unused) in merged.values().enumerate() {
            let Some(used) = chosen.get(&unused.id.text) else { continue };
            let is_from_higher_pack = merged.get_index_of(&key(used)).is_some_and(|place| place < at)
                && unused.lower_files.is_empty()
                && used.files().all(|file| !Arc::ptr_eq(&file.pack, &unused.id.location.file.pack));
            if let (true, Some(version)) = (is_from_higher_pack, used.min_engine_version) {
                let message = format!(
                    "this file is not used: a lower pack's file for {} wins by its `min_engine_version`",
                    Quoted(&used.id.text)
                );
                problems.push(
                    Problem::warning(ProblemCode::Skipped, unused.id.location.clone(), message).with_help(
                        format!(
                            "give the description the `min_engine_version` \"{version}\" to merge with it"
                        ),
                    ),
                );
            }
        }
        for entity in chosen.values() {
            let Some(version) = entity.min_engine_version.filter(|&version| version > engine) else {
                continue;
            };
            let message = format!(
                "every file of {} asks for a `min_engine_version` above the top pack's; {version} is used",
                Quoted(&entity.id.text)
            );
            problems.push(
                Problem::warning(ProblemCode::VersionTooHigh, entity.id.location.clone(), message)
                    .with_help(format!("raise the manifest's `min_engine_version` to {version}")),
            );
        }
        let alternatives = self.alternatives.into_iter().filter_map(|new| match merged.get(&key(&new)) {
            Some(lower) => copies.count(lower.bytes()).then(|| merge(lower.clone(), new)),
            None => Some(new),
        });
        (chosen, merged.values().cloned().chain(alternatives).collect())
    }
}
