//! What each pure operation computes. Constant folding and both interpreters share it.

use super::Op;
use crate::math::{self, Library, Scalar};
use crate::runtime::Word;

/// The result of `op` on the operands that `arg` gives, or `None` if it takes more than those.
#[inline(always)]
pub(crate) fn evaluate(op: Op, arg: impl Fn(usize) -> Word) -> Option<Word> {
    evaluate_with(Word::ONE, op, arg)
}

/// [`evaluate`] where a condition that holds is the word `yes`.
#[inline(always)]
pub(crate) fn evaluate_with(yes: Word, op: Op, arg: impl Fn(usize) -> Word) -> Option<Word> {
    let (a, b) = (arg(0).float(), arg(1).float());
    let truth = |holds: bool| Some(if holds { yes } else { Word::ZERO });
    let number = match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div => a / b,
        Op::Min => {
            if a < b {
                a
            } else {
                b
            }
        }
        Op::Max => {
            if a > b {
                a
            } else {
                b
            }
        }
        Op::Mod if math::quotient_is_large(&mut Scalar, a, b, None) => Library::Mod.function()(a, b),
        Op::Mod => math::remainder(&mut Scalar, a, b),
        Op::CopySign => a.copysign(b),
        Op::Neg => -a,
        Op::Abs => a.abs(),
        Op::Sqrt => a.sqrt(),
        Op::Floor => a.floor(),
        Op::Ceil => a.ceil(),
        Op::Trunc => a.trunc(),
        Op::Sin if math::angle_is_large(&mut Scalar, a) => Library::Sin.function()(a, b),
        Op::Cos if math::angle_is_large(&mut Scalar, a) => Library::Cos.function()(a, b),
        Op::Sin => math::sine(&mut Scalar, a, false),
        Op::Cos => math::sine(&mut Scalar, a, true),
        Op::Exp => math::exponential(&mut Scalar, a, std::f64::consts::LOG2_E),
        Op::Library(library) => library.function()(a, b),
        Op::Less => return truth(a < b),
        Op::LessOrEqual => return truth(a <= b),
        Op::Equal => return truth(a == b),
        Op::NotEqual => return truth(a != b),
        Op::SameBits => return truth(a.to_bits() == b.to_bits()),
        Op::IsNan => return truth(a.is_nan()),
        Op::Has(tag) => return truth(Word(a.to_bits()).is(tag)),
        Op::Not => return Some(Word(a.to_bits() ^ yes.0)),
        Op::And => return Some(Word(a.to_bits() & b.to_bits())),
        Op::Or => return Some(Word(a.to_bits() | b.to_bits())),
        Op::AndNot => return Some(Word(a.to_bits() & !b.to_bits())),
        Op::FromBool => return Some(Word(a.to_bits() & Word::ONE.0)),
        Op::Copy => return Some(arg(0)),
        Op::Debit(steps) => return Some(Word(a.to_bits().wrapping_sub(steps & b.to_bits()))),
        Op::IsOverdrawn => return truth(a.is_sign_negative()),
        Op::Select => return Some(if a.to_bits() != 0 { Word(b.to_bits()) } else { arg(2) }),
        Op::NextRandom => math::next_random(&mut Scalar, a),
        Op::RandomUnit => math::random_unit(&mut Scalar, a),
        _ => return None,
    };
    Some(Word(number.to_bits()))
}
