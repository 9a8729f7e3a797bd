//! Molang's values, as hosts see them. All are immutable and cheap to clone.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use crate::syntax::Printable;

/// The host's name for an entity. The engine only stores and compares it, and asks the
/// [`World`](crate::World) whether it is alive, so it should include a generation count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entity(pub u64);

impl Entity {
    /// Stands in where a state belongs to no entity.
    pub const NONE: Entity = Entity(u64::MAX);
}

/// A shared string that remembers its hash, which is how Molang reads a string as a number.
#[derive(Clone, Eq)]
pub struct Text {
    hash: u64,
    text: Arc<str>,
}

impl Text {
    /// The string.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    fn reading(&self) -> f32 {
        match f32::from_bits(self.hash as u32) {
            _ if self.is_empty() => 0.0,
            reading if reading.is_nan() => f32::NAN,
            reading => reading,
        }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        let fnv1 = |hash: u64, byte| hash.wrapping_mul(0x100_0000_01b3) ^ u64::from(byte);
        Text { hash: text.bytes().fold(0xcbf2_9ce4_8422_2325, fnv1), text: text.into() }
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        self
    }
}

impl Borrow<str> for Text {
    fn borrow(&self) -> &str {
        self
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && (Arc::ptr_eq(&self.text, &other.text) || self.text == other.text)
    }
}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

/// Named members. Names are kept in lower case, and in order.
///
/// ```
/// # use molang_jit::{Struct, Value};
/// let point = Struct::from_iter([("x", 1.0), ("Y", 2.0)]);
/// assert_eq!(point.get("y"), Some(&Value::Number(2.0)));
/// ```
#[derive(Clone, Default)]
pub struct Struct {
    members: Arc<[(Text, Value)]>,
    /// Members at all depths. Shared parts count each time, as they would in a deep copy.
    size: u32,
    /// Levels of structs below this one.
    nesting: u16,
    /// How many slots were searched to gather it for `->`, in [`SLOTS_PER_STEP`]. It travels with the
    /// struct so that the reader pays the same whether or not the host passes it on.
    search: u16,
}

/// Looking at this many slots for a struct's members takes one step of the budget.
const SLOTS_PER_STEP: usize = 4;

impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        self.members == other.members
    }
}

impl fmt::Debug for Struct {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl Struct {
    /// Of members with the same name, the last stays.
    pub(crate) fn new(mut members: Vec<(Text, Value)>) -> Self {
        members.reverse();
        crate::sort::by(&mut members, |a, b| a.0.as_str().cmp(&b.0));
        members.dedup_by(|later, kept| later.0 == kept.0);
        let (mut size, mut nesting) = (members.len() as u32, 0);
        for inner in members.iter().filter_map(|member| member.1.as_struct()) {
            size = size.saturating_add(inner.size);
            nesting = nesting.max(inner.nesting.saturating_add(1));
        }
        Self { members: members.into(), size, nesting, search: 0 }
    }

    /// The member with this lower-case name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        let at = self.members.binary_search_by(|member| member.0.as_str().cmp(name)).ok()?;
        Some(&self.members[at].1)
    }

    /// The members, in order of name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.members.iter().map(|(name, value)| (name.as_str(), value))
    }

    pub(crate) fn members(&self) -> &[(Text, Value)] {
        &self.members
    }

    pub(crate) fn size(&self) -> usize {
        self.size as usize
    }

    /// Notes that gathering it looked at `slots` slots.
    pub(crate) fn gathered_at(self, slots: usize) -> Self {
        Self { search: (slots / SLOTS_PER_STEP).try_into().unwrap_or(u16::MAX), ..self }
    }

    /// The steps that reading it through `->` takes.
    pub(crate) fn reading_cost(&self) -> usize {
        self.size().max(self.search.into())
    }

    pub(crate) fn depth(&self) -> usize {
        self.nesting as usize + 1
    }
}

impl<N: AsRef<str>, V: Into<Value>> FromIterator<(N, V)> for Struct {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(members: I) -> Self {
        let member =
            |(name, value): (N, V)| (name.as_ref().to_ascii_lowercase().as_str().into(), value.into());
        Struct::new(members.into_iter().map(member).collect())
    }
}

/// What a member of a struct counts for. It is the same on every platform, so that limits are too.
pub(crate) const MEMBER_BYTES: usize = 56;

/// Anything that an expression can yield or a variable can hold.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A number. Truth is 1 and falsehood 0.
    Number(f32),
    /// A string. Its case matters.
    String(Text),
    /// A name such as `texture.default`, in lower case.
    Resource(Text),
    /// A reference to an entity.
    Entity(Entity),
    /// A list for `for_each`.
    Entities(Arc<[Entity]>),
    /// Named members.
    Struct(Struct),
}

impl Value {
    /// The numeric reading: a number itself, the game's hash of a string, and 0 for all else.
    pub fn to_f32(&self) -> f32 {
        match self {
            Value::Number(number) => *number,
            Value::String(text) => text.reading(),
            _ => 0.0,
        }
    }

    /// The text of a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = self { Some(text) } else { None }
    }

    /// The members of a struct.
    pub fn as_struct(&self) -> Option<&Struct> {
        if let Value::Struct(members) = self { Some(members) } else { None }
    }

    /// A number that is the same for two values if one [is](Value::is) the other.
    #[inline]
    pub(crate) fn identity(&self) -> u64 {
        match self {
            Value::Number(number) => number.to_bits().into(),
            Value::String(text) | Value::Resource(text) => text.hash,
            Value::Entity(entity) => entity.0,
            Value::Entities(list) => list.as_ptr().addr() as u64,
            Value::Struct(whole) => whole.members.as_ptr().addr() as u64,
        }
    }

    /// Equality that takes no search: structs and lists must be the very same.
    #[inline]
    pub(crate) fn is(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Entities(a), Value::Entities(b)) => Arc::ptr_eq(a, b),
            (Value::Struct(a), Value::Struct(b)) => Arc::ptr_eq(&a.members, &b.members),
            _ => self == other,
        }
    }

    /// The memory that it refers to, without that of its members' strings and lists.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Value::Number(_) | Value::Entity(_) => 0,
            Value::String(text) | Value::Resource(text) => text.len(),
            Value::Entities(list) => size_of_val(&**list),
            Value::Struct(whole) => whole.size().saturating_mul(MEMBER_BYTES),
        }
    }

    /// The memory that deep copies of `values` would refer to, or some number past `enough`.
    pub(crate) fn deep_bytes<'a>(values: impl Iterator<Item = &'a Value>, enough: usize) -> usize {
        let (mut total, mut unseen) = (0usize, Vec::from_iter(values));
        while let Some(value) = unseen.pop().filter(|_| total <= enough) {
            let members = value.as_struct().map(Struct::members);
            total += members.map_or_else(|| value.bytes(), |members| members.len() * MEMBER_BYTES);
            unseen.extend(members.into_iter().flatten().map(|member| &member.1));
        }
        total
    }

    /// Whether the two are the same bit for bit, but that any NaN matches any NaN.
    pub fn is_identical(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Number(a), Value::Number(b)) => a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan(),
            (Value::Struct(a), Value::Struct(b)) => {
                a.size == b.size
                    && a.members.len() == b.members.len()
                    && a.iter().zip(b.iter()).all(|(a, b)| a.0 == b.0 && a.1.is_identical(b.1))
            }
            _ => self == other,
        }
    }
}

impl Default for Value {
    fn default() -> Self {
        Value::Number(0.0)
    }
}

macro_rules! conversions {
    ($($from:ty: $value:ident => $into:expr;)*) => {$(
        impl From<$from> for Value {
            #[inline]
            fn from($value: $from) -> Value {
                $into
            }
        }
    )*};
}

conversions! {
    f32: number => Value::Number(number);
    bool: truth => Value::Number(truth.into());
    &str: text => Value::String(text.into());
    String: text => Value::String(text.as_str().into());
    Text: text => Value::String(text);
    Entity: entity => Value::Entity(entity);
    Vec<Entity>: entities => Value::Entities(entities.into());
    Struct: members => Value::Struct(members);
}

/// Writes numbers so that they read back the same, and strings in quotes with control characters
/// escaped.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = |index| if index == 0 { "" } else { ", " };
        match self {
            Value::Number(number) if number.is_infinite() => {
                f.write_str(if *number < 0.0 { "-Infinity" } else { "Infinity" })
            }
            Value::Number(number) if *number == 0.0 || (1e-7..1e16).contains(&number.abs()) => {
                write!(f, "{number}")
            }
            Value::Number(number) => write!(f, "{number:e}"),
            Value::String(text) => write!(f, "'{}'", Printable(text)),
            Value::Resource(name) => write!(f, "{}", Printable(name)),
            Value::Entity(entity) => write!(f, "<entity {}>", entity.0),
            Value::Entities(entities) => {
                f.write_str("[")?;
                for (index, &entity) in entities.iter().enumerate() {
                    write!(f, "{}{}", separator(index), Value::Entity(entity))?;
                }
                f.write_str("]")
            }
            Value::Struct(members) => {
                f.write_str("{")?;
                for (index, (name, value)) in members.iter().enumerate() {
                    write!(f, "{}{}: {value}", separator(index), Printable(name))?;
                }
                f.write_str("}")
            }
        }
    }
}
