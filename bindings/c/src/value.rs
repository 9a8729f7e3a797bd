//! Texts and values, as C sees them.

use std::ffi::c_char;
use std::ptr::null;

use molang_jit::{Entity, Value};

use crate::pointers::slice;
use crate::status::{MolangStatus, Outcome, require};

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
    /// `entities` and `count`.
    Entities,
    /// `names`, `members` and `count`.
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
    pub names: *const MolangText,
    pub members: *const MolangValue,
    pub count: usize,
}

/// Structs that are given may nest this deep, which also ends one that holds itself.
const DEEPEST_STRUCT: usize = 64;

impl Default for MolangValue {
    fn default() -> Self {
        Self {
            kind: 0,
            number: 0.0,
            entity: 0,
            text: "".into(),
            entities: null(),
            names: null(),
            members: null(),
            count: 0,
        }
    }
}

/// What the values that C has been lent point to.
#[derive(Default)]
pub(crate) struct Lent {
    values: Vec<Value>,
    entities: Vec<Vec<u64>>,
    structs: Vec<(Vec<MolangText>, Vec<MolangValue>)>,
}

impl Lent {
    /// Ends the earlier loans, and makes a new one.
    pub fn lend(&mut self, value: Option<Value>) -> MolangValue {
        self.values.clear();
        self.entities.clear();
        self.structs.clear();
        self.lend_too(value)
    }

    pub fn lend_too(&mut self, value: Option<Value>) -> MolangValue {
        let Some(value) = value else { return MolangValue::of(MolangKind::Unset) };
        let lent = self.describe(&value);
        if !matches!(value, Value::Number(_)) {
            self.values.push(value);
        }
        lent
    }

    fn describe(&mut self, value: &Value) -> MolangValue {
        let text = |kind, text: &str| MolangValue { text: text.into(), ..MolangValue::of(kind) };
        let described = match value {
            Value::String(string) => text(MolangKind::String, string),
            Value::Resource(name) => text(MolangKind::Resource, name),
            Value::Entity(entity) => MolangValue { entity: entity.0, ..MolangValue::of(MolangKind::Entity) },
            Value::Entities(list) => {
                let entities = self.entities.push_mut(list.iter().map(|entity| entity.0).collect()).as_ptr();
                MolangValue { entities, count: list.len(), ..MolangValue::of(MolangKind::Entities) }
            }
            Value::Struct(all) => {
                let both =
                    all.iter().map(|(name, value)| (MolangText::from(name), self.describe(value))).unzip();
                let (names, members) = self.structs.push_mut(both);
                let (count, names, members) = (names.len(), names.as_ptr(), members.as_ptr());
                MolangValue { names, members, count, ..MolangValue::of(MolangKind::Struct) }
            }
            _ => MolangValue::default(),
        };
        MolangValue { number: value.to_f32(), ..described }
    }
}

impl MolangText {
    /// It must point to that many bytes, which last for `'a`.
    unsafe fn read<'a>(self) -> Outcome<&'a str> {
        // SAFETY: The caller vouches for it.
        let bytes = unsafe { slice(self.data.cast::<u8>(), self.len) }?;
        str::from_utf8(bytes).map_err(|error| MolangStatus::BadArgument.because(error))
    }
}

impl MolangValue {
    fn of(kind: MolangKind) -> Self {
        Self { kind: kind as u32, ..Self::default() }
    }

    /// `None` if it is unset. The pointers that its kind uses must be valid.
    #[inline]
    pub(crate) unsafe fn read(&self) -> Outcome<Option<Value>> {
        if self.kind == MolangKind::Number as u32 {
            Ok(Some(self.number.into()))
        } else {
            // SAFETY: The caller vouches for it.
            unsafe { self.read_at(0) }
        }
    }

    unsafe fn read_at(&self, depth: usize) -> Outcome<Option<Value>> {
        let is = |kind| self.kind == kind as u32;
        // SAFETY: The caller vouches for the pointers of its kind, at every depth.
        Ok(Some(unsafe {
            match () {
                _ if is(MolangKind::Number) => self.number.into(),
                _ if is(MolangKind::String) => self.text.read()?.into(),
                _ if is(MolangKind::Resource) => Value::Resource(self.text.read()?.into()),
                _ if is(MolangKind::Entity) => Entity(self.entity).into(),
                _ if is(MolangKind::Entities) => {
                    Value::Entities(slice(self.entities, self.count)?.iter().copied().map(Entity).collect())
                }
                _ if is(MolangKind::Struct) => {
                    require(depth < DEEPEST_STRUCT, "a struct nests too deep")?;
                    let mut members = Vec::new();
                    for (name, value) in
                        slice(self.names, self.count)?.iter().zip(slice(self.members, self.count)?)
                    {
                        let name = name.read()?;
                        members.extend(value.read_at(depth + 1)?.map(|value| (name, value)));
                    }
                    Value::Struct(members.into_iter().collect())
                }
                _ if is(MolangKind::Unset) => return Ok(None),
                _ => {
                    return Err(
                        MolangStatus::BadArgument.because(format_args!("there is no kind {}", self.kind))
                    );
                }
            }
        }))
    }
}
