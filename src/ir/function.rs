//! The instructions, and a finished function.
//!
//! A function is one list. A block runs from a [`Op::Label`] to the next; every jump goes forward,
//! but for the one that closes a loop; and the function ends by running off the end of the list.

use smallvec::SmallVec;

use crate::math::Library;
use crate::runtime::{Description, Layout, Routine, SlotId, Tag, Word};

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
    /// The same word. In a function, an earlier `Bail` has shown it to be a number.
    Copy,
    Select,
    NextRandom,
    RandomUnit,
    /// Only in a plan: the first condition, unless the second holds.
    AndNot,
    /// Only in a plan: a budget, less these steps if a condition holds.
    Debit(u32),
    /// Only in a plan: whether a budget is below zero.
    IsOverdrawn,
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
            IsNan | Has(_) | IsOverdrawn => (&[Any], Bool),
            Not => (&[Bool], Bool),
            Debit(_) => (&[Any, Bool], Any),
            And | Or | AndNot => (&[Bool, Bool], Bool),
            FromBool => (&[Bool], Number),
            Copy | RandomUnit => (&[Any], Number),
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

    /// Whether its operands alone decide its result, and it does nothing else.
    pub fn is_pure(self) -> bool {
        use Op::*;
        !matches!(
            self,
            Load(_)
                | LoadNumber(_)
                | LoadLocal(_)
                | Store(_)
                | StoreLocal(_)
                | Output(_)
                | Call(_)
                | Spend(_)
                | Bail
                | Label
                | Jump(_)
                | BranchIf(_)
                | BranchUnless(_)
                | Nop
        )
    }

    /// Whether it takes dozens of the processor's instructions, and so gains most from wide vectors.
    pub fn is_costly(self) -> bool {
        matches!(self, Op::Sin | Op::Cos | Op::Exp | Op::Library(_))
    }

    /// Whether a plan computes it only for the lanes of a mask, and so never in place.
    pub fn takes_mask(self) -> bool {
        self.is_costly() || self == Op::Mod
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
}

impl Inst {
    pub fn new(op: Op, args: [Operand; 3], ty: Type) -> Self {
        Self { op, args, ty }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CallSite {
    pub routine: Routine,
    /// A condition is passed as 1 or 0.
    pub args: SmallVec<Operand, 2>,
}

/// How a function was built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tier {
    /// The source as it stands: every branch and check in place, and nothing folded.
    Plain,
    /// Optimised, and right for every input.
    General,
}

#[derive(Debug)]
pub(crate) struct Function {
    /// It is the result of [`speculate`](super::speculate): it has no effect, and may bail out.
    pub is_speculative: bool,
    pub insts: Box<[Inst]>,
    pub sites: Box<[CallSite]>,
    /// None is empty.
    pub tables: Box<[Box<[Word]>]>,
    pub locals: u32,
    /// The steps that its caller puts in the budget, unless it is to share one.
    pub budget: u32,
    /// One more than the highest slot that it loads or stores.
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

    /// The values that an instruction uses, those that it passes to a routine included.
    pub fn operands<'a>(&'a self, inst: &'a Inst) -> impl Iterator<Item = ValueId> + 'a {
        let passed = if let Op::Call(site) = inst.op { &self.sites[site.index()].args[..] } else { &[] };
        inst.args.iter().chain(passed).filter(|arg| arg.as_constant().is_none()).map(|arg| arg.value)
    }

    /// What is known of the routine that an operation calls, if it calls one.
    pub fn describe(&self, op: Op) -> Option<Description> {
        if let Op::Call(site) = op { Some(self.sites[site.index()].routine.describe()) } else { None }
    }

    /// The slots that it loads, and the inputs that its computed arguments may choose, with repeats.
    pub fn reads(&self, layout: &Layout) -> impl Iterator<Item = SlotId> {
        let loaded = self.insts.iter().filter_map(|inst| match inst.op {
            Op::Load(slot) | Op::LoadNumber(slot) => Some(slot),
            _ => None,
        });
        let queries = self.sites.iter().filter_map(|site| match site.routine {
            Routine::Input { query, arrow: false } => Some(query),
            _ => None,
        });
        loaded.chain(crate::sort::distinct(queries).into_iter().flat_map(|query| layout.inputs_of(query)))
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
