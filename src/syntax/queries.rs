//! The documented queries, and what a query name can stand for.

use std::sync::LazyLock;

use hashbrown::HashMap;

use super::Version;

/// A query that needs no host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    All,
    Any,
    InRange,
    Count,
    Log,
    CombineEntities,
    ApproxEq,
    /// `q.item_slot_to_bone_name`.
    SlotBone,
}

/// The position of a callback among those that the host has bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CallbackId(pub u32);

/// Where one use of a query gets its value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Binding {
    /// Nowhere: it gives 0, and so do its members.
    #[default]
    Zero,
    Builtin(Builtin),
    Callback {
        id: CallbackId,
        pure: bool,
    },
    /// A slot that the host writes. If `keyed`, the literal arguments are part of the slot's name;
    /// otherwise the arguments are evaluated, and choose among those slots.
    Input {
        keyed: bool,
    },
    /// The value at this position among those that the caller of lowering supplies.
    Supplied(u8),
}

/// A query of the game's documentation.
#[derive(Debug)]
pub(crate) struct DocumentedQuery {
    pub min_args: usize,
    pub max_args: Option<usize>,
    pub retired: Option<Version>,
    pub builtin: Option<Builtin>,
}

/// Each line of the table is a name, its least argument count, and its greatest if there is one.
static DOCUMENTED: LazyLock<HashMap<&str, DocumentedQuery>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let mut fields = line.split_whitespace();
        let name = fields.next()?;
        let mut count = || fields.next()?.parse().ok();
        let (min_args, max_args) = (count()?, count());
        Some((name, DocumentedQuery { min_args, max_args, retired: retired(name), builtin: builtin(name) }))
    };
    include_str!("queries.tsv").lines().filter_map(row).collect()
});

fn retired(name: &str) -> Option<Version> {
    match name {
        "block_property" | "has_block_property" => Some(Version::new(1, 20, 40)),
        "is_scenting" | "is_rising" | "is_feeling_happy" | "dash_cooldown_progress" => {
            Some(Version::new(1, 20, 50))
        }
        _ => None,
    }
}

fn builtin(name: &str) -> Option<Builtin> {
    Some(match name {
        "all" => Builtin::All,
        "any" => Builtin::Any,
        "in_range" => Builtin::InRange,
        "count" => Builtin::Count,
        "log" | "debug_output" => Builtin::Log,
        "combine_entities" => Builtin::CombineEntities,
        "item_slot_to_bone_name" => Builtin::SlotBone,
        "approx_eq" => Builtin::ApproxEq,
        _ => return None,
    })
}

/// How many axes a query has, if its one argument chooses among them. `name` is without `query.`.
pub(crate) fn axes(name: &str) -> u8 {
    match name {
        "position" | "position_delta" | "movement_direction" => 3,
        "camera_rotation" | "rotation_to_camera" => 2,
        _ => 0,
    }
}

impl DocumentedQuery {
    /// `name` is in lower case, without `query.`.
    pub fn find(name: &str) -> Option<&'static Self> {
        DOCUMENTED.get(name)
    }

    /// Every name, without `query.`, in no order.
    pub fn names() -> impl Iterator<Item = &'static str> {
        DOCUMENTED.keys().copied()
    }

    pub fn takes(&self, count: usize) -> bool {
        count >= self.min_args && self.max_args.is_none_or(|max| count <= max)
    }

    /// The argument counts in words.
    pub fn expected(&self) -> String {
        match self.max_args {
            Some(max) if max == self.min_args => arguments(max),
            Some(max) => format!("{} to {max} arguments", self.min_args),
            None => format!("at least {}", arguments(self.min_args)),
        }
    }
}

pub(super) fn arguments(count: usize) -> String {
    match count {
        0 => "no arguments".to_owned(),
        1 => "1 argument".to_owned(),
        _ => format!("{count} arguments"),
    }
}
