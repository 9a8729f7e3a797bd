//! Finds the keys and events of an animation that the game would not play as they are written.

use crate::pack::{
    Problem, ProblemCode,
    defs::{
        Molang, Name,
        animation::{Animation, Channel, Interpolation, Keyframe, Looping, Timed},
    },
    problem::Quoted,
    problem_list::ProblemList,
};

/// Editors round times to four decimals.
const ROUNDING: f32 = 1e-3;

pub(super) fn check(animation: &Animation, problems: &mut ProblemList) {
    let id = Quoted(&animation.id.text);
    let mut warn = |code, at: &Name, message: String, help: &str| {
        problems.push(
            Problem::warning(code, at.location.clone(), format!("animation {id}{message}")).with_help(help),
        );
    };
    let is_plain = animation.anim_time_update.is_none();
    if animation.looping == Looping::Once
        && animation.length == 0.0
        && is_plain
        && !animation.bones.is_empty()
    {
        let message = ": it has no length and does not loop, so it shows for one frame".into();
        warn(ProblemCode::NoLoop, &animation.id, message, "add `\"loop\": true`");
    }

    let is_late = |time: f32| animation.length > 0.0 && time > animation.length + ROUNDING;
    let cues =
        animation.particle_effects.iter().chain(&animation.sound_effects).map(|it| (it.time, &it.value.name));
    let mut late = [(animation.timeline_end, &animation.id)].into_iter().chain(cues).find(|it| is_late(it.0));
    for bone in &animation.bones {
        for (channel, noun, neutral) in [
            (&bone.position, "position", 0.0),
            (&bone.rotation, "rotation", 0.0),
            (&bone.scale, "scale", 1.0),
        ] {
            let Some(Channel::Keyframes(keys)) = channel else { continue };
            // The first key past the end still shapes the stretch that leads to it.
            late = late.or_else(|| {
                keys.iter().filter(|key| is_late(key.time)).nth(1).map(|key| (key.time, &bone.name))
            });
            let place = |key: &Timed<Keyframe>| {
                format!(", bone {}: the {noun} key at {}", Quoted(&bone.name.text), key.time)
            };
            if let Some(key) = spline_expression(keys) {
                let message =
                    format!("{} is not constant, and the game refuses a spline through it", place(key));
                warn(
                    ProblemCode::SplineExpression,
                    &bone.name,
                    message,
                    "use numbers, or make the keys around it linear",
                );
            }
            if let Some(key) = jump(keys, neutral) {
                let message = format!(
                    "{} has no `pre`, so the game goes to {neutral} before it and then jumps",
                    place(key)
                );
                warn(
                    ProblemCode::MissingPre,
                    &bone.name,
                    message,
                    "give it a `pre` that is the same as its `post`",
                );
            }
        }
    }
    if let Some((time, at)) = late {
        let message = format!(": it ends at {}, so what it has at {time} never plays", animation.length);
        warn(ProblemCode::NeverPlays, at, message, "raise `animation_length`, or remove that");
    }
}

fn is_spline(key: &Timed<Keyframe>) -> bool {
    matches!(key.value.interpolation, Interpolation::CatmullRom)
}

/// A key with a name in it that is one of the four around a stretch of spline.
fn spline_expression(keys: &[Timed<Keyframe>]) -> Option<&Timed<Keyframe>> {
    let has_name = |value: &Molang| {
        let Molang::Source(script) = value else { return false };
        let mut words = super::passed::words(&script.text);
        words.any(|word| {
            word.starts_with(char::is_alphabetic) && !word.to_ascii_lowercase().starts_with("math.")
        })
    };
    let around = (0..keys.len() - 1)
        .filter(|&at| is_spline(&keys[at]))
        .flat_map(|at| &keys[at.saturating_sub(1)..keys.len().min(at + 3)]);
    around
        .into_iter()
        .find(|key| [key.value.pre(), &key.value.post].iter().flat_map(|it| it.axes()).any(has_name))
}

/// A key without `pre` that is reached in a straight line.
fn jump(keys: &[Timed<Keyframe>], neutral: f32) -> Option<&Timed<Keyframe>> {
    let uses_pre = |at: usize| at.checked_sub(1).is_some_and(|before| !is_spline(&keys[before]));
    let is_neutral =
        |key: &Keyframe| key.post.axes().into_iter().all(|value| value.literal() == Some(neutral));
    (0..keys.len())
        .filter(|&at| uses_pre(at))
        .map(|at| &keys[at])
        .find(|key| key.value.lacks_pre && !is_neutral(&key.value))
}
