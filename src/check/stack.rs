//! What the lints that look across files have in common.

use super::{users::Users, vanilla::VANILLA};
use crate::{
    pack::{
        Problem, ProblemCode,
        defs::{Definitions, Name, declared::Properties, entity::Entity},
        load::PackSet,
        problem_list::ProblemList,
        references::NAME_BYTES_PER_VISIT,
        suggest,
    },
    runtime::Meter,
};

/// The names that one check may look for in entities and models. Without a bound, many entities that share large
/// definitions would take quadratic time.
const MOST_LOOKUPS: usize = 1 << 24;
const LOOKUPS_PER_WARNING: usize = 64;
const LOOKUPS_PER_SEARCH: usize = 1024;

/// The look-ups that a name counts as.
pub(super) fn lookups(name: &Name) -> usize {
    1 + name.text.len() / NAME_BYTES_PER_VISIT
}

/// The loaded packs, and the warnings about the checked ones.
pub(super) struct Stack<'a> {
    pub(super) all: &'a Definitions,
    pub(super) users: &'a Users<'a>,
    pub(super) problems: ProblemList,
    checked: &'a PackSet,
    lookups: Meter,
}

impl<'a> Stack<'a> {
    pub(super) fn new(all: &'a Definitions, users: &'a Users<'a>, checked: &'a PackSet) -> Self {
        Self { all, users, checked, problems: ProblemList::default(), lookups: Meter::new(MOST_LOOKUPS) }
    }

    pub(super) fn is_checked(&self, name: &Name) -> bool {
        self.checked.contains(&name.location.file.pack)
    }

    /// Whether the game may merge a checked entity with a file of its own that was not loaded.
    pub(super) fn may_be_partial(&self, entity: &Entity) -> bool {
        entity.lower_files.is_empty() && self.is_checked(&entity.id) && VANILLA.has_entity(&entity.id.text)
    }

    /// Counts so many look-ups of a name, and gives whether to go on. It says so once if not.
    pub(super) fn affords(&mut self, name: &Name, times: usize) -> bool {
        if self.lookups.is_spent() {
            return false;
        }
        let goes_on = self.lookups.count(times.saturating_mul(lookups(name)));
        if !goes_on {
            let message = "the packs have too many names to look up for the rest to be checked";
            self.problems.push(Problem::warning(ProblemCode::LimitExceeded, &*name.location.file, message));
        }
        goes_on
    }

    /// What the behaviour of each user of a definition declares, to look for `name` in. It gives nothing unless all are loaded.
    pub(super) fn declared_by_users(&mut self, id: &Name, name: &Name) -> Option<Vec<&'a Properties>> {
        let (users, all) = (self.users.of(id), self.all);
        let each = users.iter().map(|user| all.properties.get(&user.id.text).map(|it| &**it));
        (!users.is_empty() && self.affords(name, users.len())).then(|| each.collect())?
    }

    /// "did you mean ...?", if one of `known`, which are in lower case, is nearly `name`.
    pub(super) fn spelling<T: AsRef<str>>(
        &self,
        name: &str,
        known: impl IntoIterator<Item = T>,
    ) -> Option<String> {
        suggest::spelling(name, known, &self.problems)
    }

    /// The one of `known` that is nearly `key`, for a finding that depends on it. The search is paid for by `at`.
    pub(super) fn closest<T: AsRef<str>>(
        &mut self,
        at: &Name,
        key: &str,
        known: impl IntoIterator<Item = T>,
    ) -> Option<T> {
        self.affords(at, LOOKUPS_PER_SEARCH).then_some(())?;
        // Only those of about its length take time.
        let mut compared = 0;
        let known = known.into_iter().inspect(|other| {
            compared += usize::from(other.as_ref().len().abs_diff(key.len()) <= suggest::MAX_EDITS)
        });
        let found = suggest::closest(key, known);
        self.affords(at, compared.min(suggest::CANDIDATES));
        found
    }

    /// Warns, if `at` is in a checked pack.
    pub(super) fn warn(&mut self, code: ProblemCode, at: &Name, message: String, help: impl Into<Box<str>>) {
        if self.is_checked(at) && self.affords(at, LOOKUPS_PER_WARNING) {
            self.problems.push(Problem::warning(code, at.location.clone(), message).with_help(help));
        }
    }
}
