//! Samples a channel that is given as keyframes.

use super::channels::Target;
use super::pose::PoseBuilder;
use crate::ir::{KeyEasing, Term};
use crate::pack::analysis::FrameQuery;
use crate::pack::defs::animation::{Interpolation, Keyframe, Timed, Vector};
use crate::scripts::ScriptContext;
use crate::scripts::curve::{self, Coefficient, KeyLocation};
use crate::scripts::when;

/// The vectors that a segment runs between, and for a spline their neighbours. Before the first key
/// and after the last, it has no end.
type Segment<'a> = (&'a Vector, Option<&'a Vector>, Option<[&'a Vector; 2]>);

fn segment(keys: &[Timed<Keyframe>], reached: usize) -> Segment<'_> {
    let post = |index: usize| &keys[index.min(keys.len() - 1)].value.post;
    let pre = |index: usize| keys[index.min(keys.len() - 1)].value.pre();
    let Some(last) = reached.checked_sub(1) else { return (pre(0), None, None) };
    let before = post(last.saturating_sub(1));
    match keys[last].value.interpolation {
        _ if reached == keys.len() => (post(last), None, None),
        Interpolation::CatmullRom => (post(last), Some(post(reached)), Some([before, post(reached + 1)])),
        Interpolation::CatmullRomToPre => (post(last), Some(pre(reached)), Some([before, pre(reached + 1)])),
        Interpolation::Linear | Interpolation::Eased(..) => (post(last), Some(pre(reached)), None),
    }
}

/// The coefficients of a segment along each axis, from the values that `vector` gives.
fn coefficients<'a, T: Coefficient>(
    (from, to, neighbours): Segment<'a>,
    zero: T,
    mut vector: impl FnMut(&'a Vector) -> Option<[T; 3]>,
) -> Option<[[T; 4]; 3]> {
    let before = neighbours.map_or(Some(None), |[before, _]| vector(before).map(Some))?;
    let from = vector(from)?;
    let Some(to) = to else { return Some(from.map(|value| [value, zero, zero, zero])) };
    let to = vector(to)?;
    let after = neighbours.map_or(Some(None), |[_, after]| vector(after).map(Some))?;
    Some([0, 1, 2].map(|axis| match before.zip(after) {
        None => [from[axis], to[axis] - from[axis], zero, zero],
        Some((before, after)) => curve::catmull_rom([before[axis], from[axis], to[axis], after[axis]]),
    }))
}

impl<'a, 'b> PoseBuilder<'_, 'a, 'b> {
    /// Segments between constant keys come from tables. Each other one is a branch, so that only the
    /// keys around the clock are evaluated. In the plain build, all are branches.
    pub fn keyframes(
        &self,
        keys: &'a [Timed<Keyframe>],
        time: Term<'b>,
        target: Target,
        context: &ScriptContext<'_, 'b>,
    ) -> [Term<'b>; 3] {
        let (b, scripts, neutral) = (self.b, self.scripts, target.property.neutral());
        let location = curve::locate(time, &keys.iter().map(|key| key.time).collect::<Vec<_>>());
        let context = context.with(FrameQuery::KeyFrameLerpTime, location.fraction);
        let location = KeyLocation { fraction: self.eased(keys, location, &context), ..location };
        let constant = |vector: &'a Vector| {
            scripts.optimises().then_some(())?;
            let [x, y, z] = vector.axes().map(|axis| scripts.constant(axis, b, neutral));
            Some([x?, y?, z?])
        };
        let fixed: Vec<_> = scripts
            .metered(0..=keys.len())
            .map(|at| coefficients(segment(keys, at), 0.0, constant))
            .collect();
        let from_table = |axis: usize| {
            if !target.moves[axis] || fixed.iter().all(Option::is_none) {
                return b.number(neutral);
            }
            let row =
                |fixed: &Option<[[f32; 4]; 3]>| fixed.map_or([neutral, 0.0, 0.0, 0.0], |axes| axes[axis]);
            curve::sample(location, &fixed.iter().map(row).collect::<Vec<_>>())
        };
        let samples = [0, 1, 2].map(from_table);
        if fixed.iter().all(Option::is_some) {
            return samples;
        }

        let samples = samples.map(|sample| b.local_number(sample));
        for reached in scripts.metered((0..fixed.len()).filter(|&reached| fixed[reached].is_none())) {
            when(location.segment.eq(reached as f32), || {
                let evaluate = |vector| Some(self.vector(vector, target, &context));
                let axes = coefficients(segment(keys, reached), b.number(0.0), evaluate);
                for (axis, coefficients) in axes.into_iter().flatten().enumerate() {
                    if target.moves[axis] {
                        b.set(samples[axis], curve::polynomial(coefficients, location.fraction));
                    }
                }
            });
        }
        samples.map(|sample| b.get(sample))
    }

    /// How far along its segment the value is. Each easing that the keys use is built once.
    fn eased(
        &self,
        keys: &'a [Timed<Keyframe>],
        location: KeyLocation<'b>,
        context: &ScriptContext<'_, 'b>,
    ) -> Term<'b> {
        let (b, scripts) = (self.b, self.scripts);
        if !keys.iter().any(|key| matches!(key.value.interpolation, Interpolation::Eased(..))) {
            return location.fraction;
        }
        // By segment: its easing, as a place in `easings` counted from 1, and a constant argument.
        let (mut codes, mut arguments) = (vec![0.0; keys.len() + 1], vec![0.0; keys.len() + 1]);
        let (mut easings, mut computed) = (Vec::<KeyEasing>::new(), Vec::new());
        for (segment, key) in scripts.metered((1..).zip(keys)) {
            let Interpolation::Eased(easing, argument) = &key.value.interpolation else { continue };
            easings.extend(Some(*easing).filter(|easing| !easings.contains(easing)));
            codes[segment] =
                easings.iter().position(|known| known == easing).map_or(0.0, |at| (at + 1) as f32);
            let default = easing.default_argument();
            match argument.as_deref().map(|argument| (argument, scripts.constant(argument, b, default))) {
                Some((argument, None)) => computed.push((segment, argument, default)),
                given => arguments[segment] = given.and_then(|given| given.1).unwrap_or(default),
            }
        }
        let argument = b.local_number(curve::pick(location.segment, &arguments));
        for (segment, molang, default) in scripts.metered(computed) {
            when(location.segment.eq(segment as f32), || {
                b.set(argument, scripts.number(molang, context, default))
            });
        }
        let (code, fraction) = (curve::pick(location.segment, &codes), b.local_number(location.fraction));
        for (at, easing) in (1..).zip(easings) {
            // A huge argument must not make it infinite, as a level segment then has no value.
            let eased = || easing.apply(location.fraction, b.get(argument)).max(f32::MIN).min(f32::MAX);
            when(code.eq(at as f32), || b.set(fraction, eased()));
        }
        b.get(fraction)
    }
}
