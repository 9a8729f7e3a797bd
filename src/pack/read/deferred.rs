//! Definitions that are read again when they are needed.
//!
//! Animations and geometries are most of a pack, and take several times the memory of their text, which
//! is kept anyway to show problems in. So loading checks them and lets them go.

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use super::Reader;
use crate::{
    pack::{
        defs::Name,
        json::{Json, JsonExt, MAX_DEPTH},
    },
    stack,
};

type Read<T> = fn(&mut Reader<'_>, Name, &Json<'_>) -> Option<T>;

#[derive(Debug)]
pub(crate) struct Deferred<T> {
    pub(crate) id: Name,
    /// The bytes of its value in the file of `id`.
    body: Range<usize>,
    read: Read<T>,
    value: OnceLock<Arc<T>>,
}

impl<T> Deferred<T> {
    /// Reads it for the first time.
    pub(super) fn new(r: &mut Reader<'_>, id: Name, json: &Json<'_>, read: Read<T>) -> Option<Self> {
        let value = Arc::new(read(r, id.clone(), json)?).into();
        Some(Self { id, body: json.span(), read, value })
    }

    /// The definition, which is kept from now on.
    pub(crate) fn get(&self) -> &Arc<T> {
        self.value.get_or_init(|| self.read_again())
    }

    /// The definition, which is not kept unless it is already.
    pub(crate) fn peek(&self) -> Arc<T> {
        self.value.get().cloned().unwrap_or_else(|| self.read_again())
    }

    /// The size of its text.
    pub(crate) fn bytes(&self) -> usize {
        self.body.len()
    }

    pub(crate) fn release(&mut self) {
        self.value.take();
    }

    fn read_again(&self) -> Arc<T> {
        let read = |r: &mut Reader<'_>, json: &Json<'_>| (self.read)(r, self.id.clone(), json);
        let value = stack::with_room(MAX_DEPTH, || {
            Reader::read_part(&self.id.location.file, self.body.clone(), read)
        });
        Arc::new(value.flatten().expect("the same text was read before"))
    }
}
