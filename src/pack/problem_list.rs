//! Collects problems, up to a bound, so that a flood of them costs little memory.

use std::{ops::Deref, sync::Arc};

use hashbrown::HashMap;

use super::{Problem, ProblemCode, problem::Origin};
use crate::{Severity, runtime::Meter};

/// The errors that are listed, and apart from them the warnings, which never crowd out an error.
pub(crate) const MAX_LISTED: usize = 50_000;

/// The same for one file, which so leaves room for others.
pub(crate) const MAX_LISTED_PER_FILE: usize = 10_000;

/// Problems in the order that they came. Where a bound is passed, one more problem of the same
/// severity says so.
pub(crate) struct ProblemList {
    listed: Vec<Problem>,
    errors: Quota,
    warnings: Quota,
}

/// The room for problems of one severity.
struct Quota {
    total: Meter,
    /// By the file's address, which its first problem keeps in use.
    files: HashMap<usize, Meter>,
}

impl Default for ProblemList {
    fn default() -> Self {
        let quota = || Quota { total: Meter::new(MAX_LISTED), files: HashMap::new() };
        Self { listed: Vec::new(), errors: quota(), warnings: quota() }
    }
}

impl ProblemList {
    pub(crate) fn push(&mut self, problem: Problem) {
        let (quota, noun) = match problem.severity() {
            Severity::Error => (&mut self.errors, "errors"),
            _ => (&mut self.warnings, "warnings"),
        };
        if quota.total.is_spent() {
            return;
        }
        let file = problem.location().map(|location| {
            let address = Arc::as_ptr(&location.file).addr();
            &*quota.files.entry(address).or_insert_with(|| Meter::new(MAX_LISTED_PER_FILE))
        });
        if file.is_some_and(Meter::is_spent) {
            return;
        }
        let excess = if !quota.total.count(1) {
            format!("the packs have more than {MAX_LISTED} {noun}")
        } else if file.is_some_and(|file| !file.count(1)) {
            format!("the file has more than {MAX_LISTED_PER_FILE} {noun}")
        } else {
            return self.listed.push(problem);
        };
        let origin = Origin::whole(problem.pack(), problem.file().unwrap_or_default());
        let message = format!("{excess}; the rest are not listed");
        self.listed.push(Problem::new(problem.severity(), ProblemCode::LimitExceeded, origin, message));
    }

    /// Whether no more warnings will be listed, so that looking for them is a waste.
    pub(crate) fn is_full_of_warnings(&self) -> bool {
        self.warnings.total.is_spent()
    }

    pub(crate) fn into_vec(self) -> Vec<Problem> {
        self.listed
    }
}

impl Deref for ProblemList {
    type Target = [Problem];

    fn deref(&self) -> &[Problem] {
        &self.listed
    }
}

impl Extend<Problem> for ProblemList {
    fn extend<I: IntoIterator<Item = Problem>>(&mut self, problems: I) {
        problems.into_iter().for_each(|problem| self.push(problem));
    }
}

impl FromIterator<Problem> for ProblemList {
    fn from_iter<I: IntoIterator<Item = Problem>>(problems: I) -> Self {
        let mut list = Self::default();
        list.extend(problems);
        list
    }
}
