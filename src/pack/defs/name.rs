//! Names, and tables that find them in any letter case.

use std::{borrow::Cow, sync::Arc};

use indexmap::IndexMap;

use crate::{Dialect, pack::file::Location};

/// A name as written, where it is defined or referred to.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub(crate) text: Arc<str>,
    /// The text between the quotes.
    pub(crate) location: Location,
}

impl Name {
    /// The same name in ASCII lower case.
    pub(crate) fn lowercased(self) -> Self {
        match fold(&self.text) {
            Cow::Borrowed(_) => self,
            Cow::Owned(text) => Self { text: text.into(), ..self },
        }
    }

    /// What tells one bone's name from another's. Only Java mods heed case.
    pub(crate) fn bone_key(&self) -> Cow<'_, str> {
        if self.is_java() { (*self.text).into() } else { fold(&self.text) }
    }

    /// The `key` of the identifier `file#key`, which an animation or geometry of a Java mod has.
    pub(crate) fn key_in_file(&self) -> Option<&str> {
        self.text.strip_prefix(&*self.location.file.name)?.strip_prefix('#').filter(|_| self.is_java())
    }

    /// Whether a table's key for this is the whole identifier, and not the short alias that a Java mod's also has.
    pub(crate) fn is_full_key(&self, key: &str) -> bool {
        key.len() == self.text.len()
    }

    pub(crate) fn is_java(&self) -> bool {
        self.location.file.pack.dialect == Dialect::Java
    }

    /// A variable's name in lower case, without `variable.` or `v.`.
    pub(crate) fn into_variable(self) -> Self {
        let name = self.lowercased();
        match name.text.split_once('.') {
            Some(("variable" | "v", rest)) => Self { text: rest.into(), ..name },
            _ => name,
        }
    }
}

/// Values by name, in the order that the names first came. Names ignore ASCII case.
#[derive(Clone, Debug)]
pub(crate) struct Table<T>(IndexMap<Box<str>, T, foldhash::fast::RandomState>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(IndexMap::default())
    }
}

impl<T> Table<T> {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self(IndexMap::with_capacity_and_hasher(capacity, Default::default()))
    }

    /// Sets a name's value, and returns the one that it replaces.
    pub(crate) fn insert(&mut self, name: &str, value: T) -> Option<T> {
        self.0.insert(fold(name).into(), value)
    }

    /// The same for a name that heeds case, which only [`get`](Self::get) finds.
    pub(crate) fn insert_as_written(&mut self, name: &str, value: T) -> Option<T> {
        self.0.insert(name.into(), value)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&T> {
        self.0.get(name).or_else(|| self.0.get(&*fold(name)))
    }

    pub(crate) fn get_mut(&mut self, name: &str) -> Option<&mut T> {
        self.0.get_mut(&*fold(name))
    }

    /// Sets each name that `higher` has.
    pub(crate) fn overlay(&mut self, higher: Self) {
        self.0.extend(higher.0);
    }

    pub(crate) fn into_values(self) -> impl Iterator<Item = T> {
        self.0.into_values()
    }

    /// A name's place in the order.
    pub(crate) fn index_of(&self, name: &str) -> Option<usize> {
        self.0.get_index_of(&*fold(name))
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Each name, in lower case, with its value.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &T)> + Clone {
        self.0.iter().map(|(name, value)| (&**name, value))
    }

    /// In lower case.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> + Clone {
        self.iter().map(|(name, _)| name)
    }

    pub(crate) fn values(&self) -> impl ExactSizeIterator<Item = &T> + DoubleEndedIterator {
        self.0.values()
    }
}

impl<T> std::ops::Index<usize> for Table<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.0[index]
    }
}

pub(crate) fn fold(name: &str) -> Cow<'_, str> {
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        name.to_ascii_lowercase().into()
    } else {
        name.into()
    }
}
