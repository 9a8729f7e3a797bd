//! Names, and tables that find them in any letter case.

use std::{borrow::Cow, sync::Arc};

use indexmap::IndexMap;

use crate::pack::file::Location;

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
    /// Sets a name's value, and returns the one that it replaces.
    pub(crate) fn insert(&mut self, name: &str, value: T) -> Option<T> {
        self.0.insert(fold(name).into(), value)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&T> {
        self.0.get(&*fold(name))
    }

    /// A name's place in the order.
    pub(crate) fn index_of(&self, name: &str) -> Option<usize> {
        self.0.get_index_of(&*fold(name))
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Each name, in lower case, with its value.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &T)> {
        self.0.iter().map(|(name, value)| (&**name, value))
    }

    pub(crate) fn values(&self) -> impl ExactSizeIterator<Item = &T> {
        self.0.values()
    }
}

impl<T> std::ops::Index<usize> for Table<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.0[index]
    }
}

fn fold(name: &str) -> Cow<'_, str> {
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        name.to_ascii_lowercase().into()
    } else {
        name.into()
    }
}
