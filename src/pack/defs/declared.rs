//! What other kinds of file declare for a client: an entity's properties, materials and sounds.

use super::{Molang, Name, Table};

/// The properties of a behaviour pack's entity.
#[derive(Debug)]
pub(crate) struct Properties {
    /// The entity's.
    pub(crate) id: Name,
    /// Of those that clients are told.
    pub(crate) defaults: Table<PropertyDefault>,
    pub(crate) all: Table<Property>,
    /// Only a check reads its events and component groups.
    pub(crate) events: Table<()>,
    pub(crate) groups: Table<()>,
}

/// Something that a behaviour pack's entity declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Member {
    Property,
    Event,
    ComponentGroup,
}

/// A use of a [`Member`] outside Molang.
#[derive(Clone, Debug)]
pub(crate) struct Reference {
    /// The entity, animation or controller that has it.
    pub(crate) owner: Name,
    pub(crate) member: Member,
    pub(crate) name: Name,
    /// The string that a property is given, or is compared with.
    pub(crate) value: Option<Name>,
}

#[derive(Debug)]
pub(crate) struct Property {
    pub(crate) is_synced: bool,
    /// Those of an enum. A property that is a number or a boolean has none.
    pub(crate) values: Table<Name>,
}

#[derive(Debug)]
pub(crate) enum PropertyDefault {
    /// One of an enum's values.
    Text(Name),
    Value(Molang),
}

/// The names in the lists of sounds.
#[derive(Debug, Default)]
pub(crate) struct Sounds {
    /// The keys of `sound_definitions.json`.
    pub(crate) defined: Vec<Name>,
    /// The sounds that the events of `sounds.json` play.
    pub(crate) played: Vec<Name>,
    /// Those of its events that belong to no entity or block, which a particle may fire.
    pub(crate) events: Vec<Name>,
}

/// An entry `name:parent` of a `.material` file.
#[derive(Debug)]
pub(crate) struct DeclaredMaterial {
    pub(crate) id: Name,
    pub(crate) parent: Option<Box<str>>,
    /// Each of its `states` and `defines`, and whether it adds that or takes it away.
    pub(crate) switches: Vec<(Name, bool)>,
    /// `blendDst` is `One`.
    pub(crate) is_additive: bool,
}
