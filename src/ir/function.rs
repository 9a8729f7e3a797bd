//! The instructions, and a finished function.
//!
//! A function is one list. A block runs from a [`Op::Label`] to the next; every jump goes forward,
//! but for the one that closes a loop; and the function ends by running off the end of the list.

use smallvec::SmallVec;

use crate::math::Library;
use crate::runtime::{Routine, SlotId, Tag, Word};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// An instruction's position, and the value that it defines. Value 0 is the entry label, whose
    /// bits are all zero.
    ValueId;
    /// In a finished function, the position of the block's label.
    BlockId;
    /// A word of scratch memory that lasts for one run of the function.
    LocalId;
    SiteId;
    TableId;
}

/// A value or a constant. The half that is not meant is zero, so a backend can read either as
/// `values[value] | constant`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Operand {
    pub value: ValueId,
    pub constant: Word,
}

impl Operand {
    pub const ZERO: Operand = Operand::word(Word::ZERO);
    pub const ONE: Operand = Operand::word(Word::ONE);

    pub const fn word(constant: Word) -> Self {
        Self { value: ValueId(0), constant }
    }

    pub fn number(number: f32) -> Self {
        Self::word(Word::number(number))
    }

    pub fn of(value: ValueId) -> Self {
        Self { value, constant: Word::ZERO }
    }

    pub fn as_constant(self) -> Option<Word> {
        (self.value == ValueId(0)).then_some(self.constant)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Type {
    /// A condition. Its constants are the numbers 1 and 0.
    Bool,
    /// A word that is known to be a number. It can stand wherever `Any` can.
    Number,
    Any,
    /// The instruction defines nothing.
    Void,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Add,
    Sub,
    Mul,
    Div,
    /// `a < b ? a : b`
    Min,
    /// `a > b ? a : b`
    Max,
    Mod,
    CopySign,
    Neg,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    /// Of radians.
    Sin,
    Cos,
    Exp,
    Library(Library),
    Less,
    LessOrEqual,
    /// Compares as floats, so it is false for any word that is no number.
    Equal,
    NotEqual,
    SameBits,
    /// True for a NaN, and for every word that is no number.
    IsNan,
    Has(Tag),
    Not,
    And,
    Or,
    /// 1 or 0.
    FromBool,
    /// A word that an earlier `Bail` has shown to be a number.
    AsNumber,
    Select,
    NextRandom,
    RandomUnit,
    /// The element of a table at a whole number. An index out of range gives some element.
    Lookup(TableId),

    Load(SlotId),
    /// A load that bails out unless the slot holds a number other than NaN.
    LoadNumber(SlotId),
    LoadLocal(LocalId),
    Store(SlotId),
    StoreLocal(LocalId),
    Output(u32),
    /// If the first operand holds, runs a routine; otherwise gives the second.
    Call(SiteId),
    /// Takes steps from the budget, and is true if that overdraws it.
    Spend(u32),
    /// Gives up the speculation if the operand holds.
    Bail,

    /// Starts a block. Its value is what the jump to it passed.
    Label,
    Jump(BlockId),
    /// Jumps with the second operand if the first holds, or else goes on to the next block.
    BranchIf(BlockId),
    BranchUnless(BlockId),
    /// Holds a place while a function is built.
    Nop,
}

impl Op {
    /// The types of the operands, and of the result where the operation alone decides it.
    pub fn signature(self) -> (&'static [Type], Type) {
        use {Op::*, Type::*};
        match self {
            Add | Sub | Mul | Div | Min | Max | Mod | CopySign | Library(_) => (&[Number, Number], Number),
            Neg | Abs | Sqrt | Floor | Ceil | Trunc | Sin | Cos | Exp => (&[Number], Number),
            Less | LessOrEqual => (&[Number, Number], Bool),
            Equal | NotEqual | SameBits => (&[Any, Any], Bool),
            IsNan | Has(_) => (&[Any], Bool),
            Not => (&[Bool], Bool),
            And | Or => (&[Bool, Bool], Bool),
            FromBool => (&[Bool], Number),
            AsNumber | RandomUnit => (&[Any], Number),
            Select => (&[Bool, Any, Any], Any),
            NextRandom => (&[Any], Any),
            Lookup(_) => (&[Number], Any),
            Load(_) | LoadLocal(_) | Label => (&[], Any),
            LoadNumber(_) => (&[], Number),
            Store(_) | StoreLocal(_) | Output(_) | Jump(_) => (&[Any], Void),
            Call(_) => (&[Bool, Any], Any),
            Spend(_) => (&[], Bool),
            Bail => (&[Bool], Void),
            BranchIf(_) | BranchUnless(_) => (&[Bool, Any], Void),
            Nop => (&[], Void),
        }
    }

    /// Where a jump or branch goes, and which of its operands it passes.
    pub fn edge(self) -> Option<(BlockId, usize)> {
        match self {
            Op::Jump(target) => Some((target, 0)),
            Op::BranchIf(target) | Op::BranchUnless(target) => Some((target, 1)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Inst {
    pub op: Op,
    /// Those that the operation does not take are zero.
    pub args: [Operand; 3],
    pub ty: Type,
    /// [`Family::of`] its operation.
    pub family: Family,
}

impl Inst {
    pub fn new(op: Op, args: [Operand; 3], ty: Type) -> Self {
        Self { op, args, ty, family: Family::of(op) }
    }
}

/// The commonest operations, a bit for each group. The interpreter tests these before it jumps
/// through its table, because many hosts run with the prediction of such jumps turned down.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Family(u8);

impl Family {
    pub const ARITHMETIC: Family = Family(1);
    pub const LOAD_NUMBER: Family = Family(2);
    pub const OUTPUT: Family = Family(4);
    pub const WAVE: Family = Family(8);

    fn of(op: Op) -> Family {
        match op {
            Op::Add | Op::Sub | Op::Mul => Family::ARITHMETIC,
            Op::LoadNumber(_) => Family::LOAD_NUMBER,
            Op::Output(_) => Family::OUTPUT,
            Op::Sin | Op::Cos => Family::WAVE,
            _ => Family(0),
        }
    }

    #[inline(always)]
    pub fn is(self, family: Family) -> bool {
        self.0 & family.0 != 0
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CallSite {
    pub routine: Routine,
    /// A condition is passed as 1 or 0.
    pub args: SmallVec<[Operand; 2]>,
}

/// How a function was built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tier {
    /// The source as it stands: every branch and check in place, and nothing folded.
    Plain,
    /// Optimised, and right for every input.
    General,
    /// Optimised on the guess that what it reads is set and holds a number. It calls no routine and
    /// writes no slot, so when the guess fails it bails out, and the general function starts afresh.
    Speculative,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub tier: Tier,
    pub insts: Box<[Inst]>,
    pub sites: Box<[CallSite]>,
    /// None is empty.
    pub tables: Box<[Box<[Word]>]>,
    pub locals: u32,
    /// One more than the highest slot that it or its routines name.
    pub slots: u32,
    /// One more than the highest output.
    pub width: u32,
    pub has_loop: bool,
    /// Whether an output can be anything but a number.
    pub boxed_outputs: bool,
}

impl Function {
    pub fn type_of(&self, operand: Operand) -> Type {
        type_of(&self.insts, operand)
    }

    pub fn sees_peers(&self) -> bool {
        self.sites.iter().any(|site| site.routine.sees_peers())
    }

    /// The slots that it loads, with repeats.
    pub fn reads(&self) -> impl Iterator<Item = SlotId> {
        self.insts.iter().filter_map(|inst| match inst.op {
            Op::Load(slot) | Op::LoadNumber(slot) => Some(slot),
            _ => None,
        })
    }

    /// The slots that it stores, with repeats.
    pub fn writes(&self) -> impl Iterator<Item = SlotId> {
        self.insts.iter().filter_map(|inst| if let Op::Store(slot) = inst.op { Some(slot) } else { None })
    }
}

pub(super) fn type_of(insts: &[Inst], operand: Operand) -> Type {
    match operand.as_constant() {
        Some(word) if word.is_number() => Type::Number,
        Some(_) => Type::Any,
        None => insts[operand.value.index()].ty,
    }
}
