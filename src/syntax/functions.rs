//! The names and argument counts of `math.*`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Easing {
    In,
    Out,
    InOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Curve {
    Quad,
    Cubic,
    Quart,
    Quint,
    Sine,
    Expo,
    Circ,
    Back,
    Bounce,
    Elastic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MathFunction {
    Pi,
    /// This and the next two are only in the Java dialect.
    E,
    ToDegrees,
    ToRadians,
    Abs,
    Ceil,
    Floor,
    Trunc,
    Round,
    Sqrt,
    Exp,
    Ln,
    Sign,
    Sin,
    Cos,
    Asin,
    Acos,
    Atan,
    MinAngle,
    HermiteBlend,
    Atan2,
    Pow,
    CopySign,
    Min,
    Max,
    Mod,
    Random,
    RandomInteger,
    Clamp,
    Lerp,
    LerpRotate,
    InverseLerp,
    DieRoll,
    DieRollInteger,
    Ease(Easing, Curve),
}

use MathFunction::*;

use super::{Dialect, nearest};

/// The commonest come first.
const PLAIN: [(&str, MathFunction); 31] = [
    ("sin", Sin),
    ("cos", Cos),
    ("lerp", Lerp),
    ("clamp", Clamp),
    ("abs", Abs),
    ("mod", Mod),
    ("random", Random),
    ("pow", Pow),
    ("min", Min),
    ("max", Max),
    ("sqrt", Sqrt),
    ("floor", Floor),
    ("pi", Pi),
    ("ceil", Ceil),
    ("trunc", Trunc),
    ("round", Round),
    ("exp", Exp),
    ("ln", Ln),
    ("sign", Sign),
    ("asin", Asin),
    ("acos", Acos),
    ("atan", Atan),
    ("atan2", Atan2),
    ("min_angle", MinAngle),
    ("hermite_blend", HermiteBlend),
    ("copy_sign", CopySign),
    ("random_integer", RandomInteger),
    ("lerprotate", LerpRotate),
    ("inverse_lerp", InverseLerp),
    ("die_roll", DieRoll),
    ("die_roll_integer", DieRollInteger),
];

/// The names that Java mods add.
const JAVA: [(&str, MathFunction); 10] = [
    ("r2d", ToDegrees),
    ("to_deg", ToDegrees),
    ("d2r", ToRadians),
    ("to_rad", ToRadians),
    ("e", E),
    ("lerp_rotate", LerpRotate),
    ("randomi", RandomInteger),
    ("roll", DieRoll),
    ("rolli", DieRollInteger),
    ("hermite", HermiteBlend),
];

const EASINGS: [(&str, Easing); 3] =
    [("ease_in_out_", Easing::InOut), ("ease_in_", Easing::In), ("ease_out_", Easing::Out)];

const CURVES: [(&str, Curve); 10] = [
    ("quad", Curve::Quad),
    ("cubic", Curve::Cubic),
    ("quart", Curve::Quart),
    ("quint", Curve::Quint),
    ("sine", Curve::Sine),
    ("expo", Curve::Expo),
    ("circ", Curve::Circ),
    ("back", Curve::Back),
    ("bounce", Curve::Bounce),
    ("elastic", Curve::Elastic),
];

impl Curve {
    /// `name` is in lower case.
    pub fn from_name(name: &str) -> Option<Self> {
        CURVES.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }
}

impl MathFunction {
    /// `name` is in lower case, without `math.`.
    pub fn from_name(name: &str, dialect: Dialect) -> Option<Self> {
        let added = if dialect == Dialect::Java { &JAVA[..] } else { &[] };
        PLAIN.iter().chain(added).find(|entry| entry.0 == name).map(|entry| entry.1).or_else(|| {
            let (rest, easing) =
                EASINGS.iter().find_map(|&(text, easing)| Some((name.strip_prefix(text)?, easing)))?;
            Some(Ease(easing, Curve::from_name(rest)?))
        })
    }

    /// Every name, without `math.`.
    pub fn names() -> impl Iterator<Item = String> {
        let eased = EASINGS.iter().flat_map(|easing| CURVES.iter().map(|curve| [easing.0, curve.0].concat()));
        PLAIN.iter().map(|entry| entry.0.to_owned()).chain(eased)
    }

    /// The function that `name` is most likely a misspelling of, with its prefix.
    pub fn nearest(name: &str) -> Option<String> {
        nearest(name, Self::names()).map(|name| format!("math.{name}"))
    }

    pub fn arity(self) -> usize {
        match self {
            Pi | E => 0,
            Abs | Ceil | Floor | Trunc | Round | Sqrt | Exp | Ln | Sign | Sin | Cos | Asin | Acos | Atan => 1,
            MinAngle | HermiteBlend | ToDegrees | ToRadians => 1,
            Atan2 | Pow | CopySign | Min | Max | Mod | Random | RandomInteger => 2,
            Clamp | Lerp | LerpRotate | InverseLerp | DieRoll | DieRollInteger | Ease(..) => 3,
        }
    }

    pub fn is_random(self) -> bool {
        matches!(self, Random | RandomInteger | DieRoll | DieRollInteger)
    }
}
