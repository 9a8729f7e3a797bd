//! Samples a channel that is given as keyframes.

use super::channels::Target;
use super::curve::{self, Coefficient};
use super::parsed::FrameQuery;
use super::pose::PoseBuilder;
use super::scripts::ScriptContext;
use super::when;
use crate::ir::Term;
use crate::pack::defs::animation::{Keyframe, LerpMode, Timed, Vector};

/// The vectors that a segment runs between, and for a spline their neighbours. Before the first key
/// and after the last, it has no end.
type Segment<'a> = (&'a Vector, Option<&'a Vector>, Option<[&'a Vector; 2]>);

fn segment(keys: &[Timed<Keyframe>], reached: usize) -> Segment<'_> {
    let post = |index: usize| &keys[index.min(keys.len() - 1)].value.post;
    match reached.checked_sub(1) {
        None => (keys[0].value.pre(), None, None),
        Some(last) if reached == keys.len() => (post(last), None, None),
        Some(last) if keys[last].value.lerp_mode == LerpMode::CatmullRom => {
            (post(last), Some(post(reached)), Some([post(last.saturating_sub(1)), post(reached + 1)]))
        }
        Some(last) => (post(last), Some(keys[reached].value.pre()), None),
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
        let context = context.with(FrameQuery::KeyFrameLerpTime, location.fraction);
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
}
