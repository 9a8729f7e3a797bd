//! The easings of keyframes in Java mods, as GeckoLib computes them. Some differ from `math.ease_*`.

use std::f32::consts::{FRAC_PI_2, PI};

use super::easing::{OVERSHOOT, directed, ease_in};
use crate::ir::Term;
use crate::syntax::{Curve, Easing};

/// An easing that is not linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KeyEasing {
    Curve(Easing, Curve),
    Step,
}

impl KeyEasing {
    /// `name` is in lower case.
    pub fn from_name(name: &str) -> Option<Self> {
        let prefixes = [("easeinout", Easing::InOut), ("easein", Easing::In), ("easeout", Easing::Out)];
        let curve =
            |(prefix, easing)| Some(Self::Curve(easing, Curve::from_name(name.strip_prefix(prefix)?)?));
        if name == "step" { Some(Self::Step) } else { prefixes.into_iter().find_map(curve) }
    }

    /// What stands for the first of `easingArgs` where there is none.
    pub fn default_argument(self) -> f32 {
        match self {
            Self::Step => 2.0,
            Self::Curve(_, Curve::Bounce) => 0.5,
            Self::Curve(..) => 1.0,
        }
    }

    /// How far along a segment is at the fraction `u` of its time, with the argument `k`.
    pub fn apply<'b>(self, u: Term<'b>, k: Term<'b>) -> Term<'b> {
        let (easing, curve) = match self {
            // GeckoLib's slip, which content is made for.
            Self::Curve(Easing::In, Curve::Quint) => (Easing::In, Curve::Quart),
            Self::Curve(easing, curve) => (easing, curve),
            Self::Step => {
                // The last step starts just after its time, and the others at theirs.
                let steps = k.trunc().max(2.0);
                let reached = u * steps;
                return reached.gt(steps - 1.0).select(steps - 1.0, reached.floor().min(steps - 2.0)) / steps;
            }
        };
        directed(easing, u, |u| match curve {
            Curve::Sine => 1.0 - (u * FRAC_PI_2).cos(),
            Curve::Elastic => {
                let decay = (u * FRAC_PI_2).cos();
                1.0 - decay * decay * decay * (u * k * PI).cos()
            }
            Curve::Bounce => {
                let arc = |width: f32, middle: f32, depth: Term<'b>| {
                    width * depth * (u - middle) * (u - middle) + 1.0 - depth
                };
                let arcs = [
                    arc(30.25, 6.0 / 11.0, k),
                    arc(121.0, 9.0 / 11.0, k * k),
                    arc(484.0, 21.0 / 22.0, k * k * k),
                ];
                arcs.into_iter().fold(u * u * (121.0 / 16.0), Term::min)
            }
            _ => ease_in(curve, u, k * OVERSHOOT),
        })
    }
}
