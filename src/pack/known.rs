//! The names that something underneath the loaded packs defines, such as the game's own pack.

use hashbrown::{HashMap, HashSet};

use super::defs::fold;

/// What a name is the name of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum NameKind {
    /// Or a controller.
    Animation,
    RenderController,
    Geometry,
    Particle,
    Texture,
    Material,
    /// One that a script assigns.
    Variable,
    /// An entity's identifier, and then its short names of all kinds, with spaces between them.
    Entity,
}

impl NameKind {
    pub(crate) const ALL: [NameKind; 8] = {
        use NameKind::*;
        [Animation, RenderController, Geometry, Particle, Texture, Material, Variable, Entity]
    };
}

/// Names in lower case. By default there are none.
#[derive(Default)]
pub(crate) struct Known {
    /// In order.
    names: HashMap<NameKind, Vec<&'static str>>,
    short_names: HashMap<&'static str, HashSet<&'static str>>,
}

impl Known {
    /// Reads a name from each line, under headings such as `[Geometry]`.
    pub(crate) fn parse(text: &'static str) -> Self {
        let (mut known, mut kind) = (Self::default(), None);
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            match (line.strip_prefix('['), kind) {
                (Some(heading), _) => {
                    kind = NameKind::ALL.into_iter().find(|kind| format!("{kind:?}]") == heading)
                }
                (_, Some(NameKind::Entity)) => {
                    let mut words = line.split(' ');
                    known.short_names.extend(words.next().map(|id| (id, words.collect())));
                }
                (_, Some(kind)) => known.names.entry(kind).or_default().push(line),
                _ => {}
            }
        }
        known
    }

    pub(crate) fn names(&self, kind: NameKind) -> &[&'static str] {
        self.names.get(&kind).map_or(&[], |names| names)
    }

    pub(crate) fn has(&self, kind: NameKind, name: &str) -> bool {
        self.names(kind).binary_search(&&*fold(name)).is_ok()
    }

    /// Whether a file of this entity may be merged with one that was not loaded.
    pub(crate) fn has_entity(&self, id: &str) -> bool {
        self.short_names.contains_key(&*fold(id))
    }

    pub(crate) fn has_short_name(&self, entity: &str, name: &str) -> bool {
        self.short_names.get(&*fold(entity)).is_some_and(|names| names.contains(&*fold(name)))
    }
}
