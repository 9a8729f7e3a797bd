//! Texts and values, as C sees them.

use std::ffi::c_char;

use molang_jit::{Entity, Value};

use crate::pointers::slice;
use crate::status::{MolangStatus, Outcome};

/// UTF-8 that is borrowed, and does not end in a zero. Print it with `%.*s`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MolangText {
    pub data: *const c_char,
    pub len: usize,
}

impl From<&str> for MolangText {
    fn from(text: &str) -> Self {
        Self { data: text.as_ptr().cast(), len: text.len() }
    }
}

/// What a `MolangValue` holds.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MolangKind {
    Number,
    /// `text`.
    String,
    /// `text`, such as `texture.default`.
    Resource,
    Entity,
    /// `entities` and `entity_count`.
    Entities,
    /// It cannot be given. Its members have slots of their own, such as that of `v.home.x`.
    Struct,
    Unset,
}

/// All zeros is the number 0.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MolangValue {
    /// A `MolangKind`.
    pub kind: u32,
    /// Of a result of any kind, this is what it reads as.
    pub number: f32,
    pub entity: u64,
    pub text: MolangText,
    pub entities: *const u64,
    pub entity_count: usize,
}

impl Default for MolangValue {
    fn default() -> Self {
        Self { kind: 0, number: 0.0, entity: 0, text: "".into(), entities: std::ptr::null(), entity_count: 0 }
    }
}

/// A value that C has been lent.
#[derive(Default)]
pub(crate) struct Lent(Option<Value>, Vec<u64>);

impl Lent {
    /// The result lasts until the next.
    pub fn lend(&mut self, value: Option<Value>) -> MolangValue {
        self.0 = value;
        let mut lent =
            MolangValue { number: self.0.as_ref().map_or(0.0, Value::to_f32), ..MolangValue::default() };
        lent.kind = match &self.0 {
            None => MolangKind::Unset,
            Some(Value::Number(_)) => MolangKind::Number,
            Some(value @ (Value::String(text) | Value::Resource(text))) => {
                lent.text = text.as_str().into();
                if matches!(value, Value::String(_)) { MolangKind::String } else { MolangKind::Resource }
            }
            Some(Value::Entity(Entity(id))) => {
                lent.entity = *id;
                MolangKind::Entity
            }
            Some(Value::Entities(list)) => {
                self.1 = list.iter().map(|entity| entity.0).collect();
                (lent.entities, lent.entity_count) = (self.1.as_ptr(), self.1.len());
                MolangKind::Entities
            }
            Some(_) => MolangKind::Struct,
        } as u32;
        lent
    }
}

impl MolangValue {
    /// `None` if it is unset. The pointers that its kind uses must be valid.
    pub(crate) unsafe fn read(&self) -> Outcome<Option<Value>> {
        let text = || {
            // SAFETY: The caller vouches for it.
            let bytes = unsafe { slice(self.text.data.cast::<u8>(), self.text.len) }?;
            str::from_utf8(bytes).map_err(|error| MolangStatus::BadArgument.because(error))
        };
        let is = |kind| self.kind == kind as u32;
        Ok(Some(match () {
            _ if is(MolangKind::Number) => self.number.into(),
            _ if is(MolangKind::String) => text()?.into(),
            _ if is(MolangKind::Resource) => Value::Resource(text()?.into()),
            _ if is(MolangKind::Entity) => Entity(self.entity).into(),
            _ if is(MolangKind::Entities) => {
                // SAFETY: The caller vouches for it.
                Value::Entities(
                    unsafe { slice(self.entities, self.entity_count) }?.iter().copied().map(Entity).collect(),
                )
            }
            _ if is(MolangKind::Unset) => return Ok(None),
            _ => {
                return Err(MolangStatus::BadArgument
                    .because(format_args!("no value of kind {} can be given", self.kind)));
            }
        }))
    }
}
