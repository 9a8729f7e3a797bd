//! Every math function against a reference in `f64` that shares no code with the engine.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use crate::harness::{POLICIES, batch, engine};
use crate::support::choices::{Choices, Seeded};
use crate::support::source::CURVES;

type Point = [f32; 3];

/// The results of `source` over `v.a`, `v.b` and `v.c`, which every backend gives bit for bit,
/// singly and in a batch. A leading assignment keeps a program from being compiled speculatively.
fn sweep(source: &str, points: &[Point]) -> Vec<f32> {
    let mut runs = Vec::new();
    for (policy, prefix) in [(POLICIES[0], ""), (POLICIES[1], ""), (POLICIES[1], "v.effect = 1;")] {
        let engine = engine(policy);
        let program = engine.compile(&format!("{prefix} return {source};")).unwrap();
        let slots = ["v.a", "v.b", "v.c"].map(|name| engine.layout().slot(name).unwrap());
        let (mut state, mut crowd) = (engine.state(), batch(engine.layout(), points.len()));
        let (mut singly, mut together) = (Vec::new(), vec![0.0; points.len()]);
        for (index, point) in points.iter().enumerate() {
            for (slot, &value) in slots.into_iter().zip(point) {
                state.set(slot, value);
                crowd.set(index, slot, value);
            }
            singly.push(program.eval(&mut state, &()));
        }
        program.eval_batch(&mut crowd, &(), &mut together);
        runs.extend([singly, together]);
    }
    for run in &runs[1..] {
        for ((&found, &expected), point) in run.iter().zip(&runs[0]).zip(points) {
            assert!(same(found, expected), "{source} at {point:?}: {found} and {expected}");
        }
    }
    runs.swap_remove(0)
}

fn same(a: f32, b: f32) -> bool {
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}

/// Checks within `tolerance`, relative or absolute, and gives no slack to what is not finite.
fn check(source: &str, points: &[Point], tolerance: f64, reference: impl Fn(f64, f64, f64) -> f64) {
    for (&point, found) in points.iter().zip(sweep(source, points)) {
        let expected = reference(point[0].into(), point[1].into(), point[2].into());
        let error = (f64::from(found) - expected).abs();
        let close = expected.is_finite() && error <= tolerance * expected.abs().max(1.0);
        assert!(close || same(found, expected as f32), "{source} at {point:?}: {found}, not {expected}");
    }
}

/// Multiples of 1/64 within `reach` of 0, whose sums are exact.
fn moderate(reach: u32) -> Vec<Point> {
    let mut choices = Seeded::new(reach.into());
    (0..3000).map(|_| [0; 3].map(|_| choices.below(128 * reach + 1) as f32 / 64.0 - reach as f32)).collect()
}

/// Every pair of awkward numbers, and random bit patterns.
fn wild(count: usize) -> Vec<Point> {
    let sizes =
        [0.0, 1e-45, 1e-7, 0.49999997, 0.5, 1.0, 1.0004, 1.001, 2.5, 8.0, 8388609.0, f32::MAX, f32::INFINITY];
    let awkward: Vec<f32> = sizes.into_iter().flat_map(|size| [size, -size]).chain([f32::NAN]).collect();
    let pairs = awkward.iter().flat_map(|&a| awkward.iter().map(move |&b| [a, b, 1.0]));
    let mut choices = Seeded::new(1);
    pairs.chain((0..count).map(|_| [0; 3].map(|_| f32::from_bits(choices.below(u32::MAX))))).collect()
}

fn min_angle(angle: f64) -> f64 {
    (angle + 180.0).rem_euclid(360.0) - 180.0
}

fn arc(x: f64, function: fn(f64) -> f64) -> f64 {
    if x.abs() <= 1.0005 { function(x.clamp(-1.0, 1.0)).to_degrees() } else { f64::NAN }
}

type Reference = fn(f64, f64, f64) -> f64;

#[test]
fn functions_that_hold_for_every_number() {
    let points = [wild(2000), moderate(2), moderate(40)].concat();
    let table: [(&str, f64, Reference); 19] = [
        ("pi", 1e-7, |_, _, _| PI),
        ("abs(v.a)", 0.0, |a, _, _| a.abs()),
        ("ceil(v.a)", 0.0, |a, _, _| a.ceil()),
        ("floor(v.a)", 0.0, |a, _, _| a.floor()),
        ("trunc(v.a)", 0.0, |a, _, _| a.trunc()),
        ("round(v.a)", 0.0, |a, _, _| a.round()),
        ("sqrt(v.a)", 0.0, |a, _, _| a.sqrt()),
        ("sign(v.a)", 0.0, |a, _, _| if a < 0.0 { -1.0 } else { 1.0 }),
        ("min(v.a, v.b)", 0.0, |a, b, _| if a < b { a } else { b }),
        ("max(v.a, v.b)", 0.0, |a, b, _| if a > b { a } else { b }),
        ("clamp(v.a, v.b, v.c)", 0.0, |x, low, high| {
            [[low, x][usize::from(x > low)], high][usize::from(x > high)]
        }),
        ("copy_sign(v.a, v.b)", 0.0, |a, b, _| a.copysign(if b.is_nan() { 1.0 } else { b })),
        ("exp(v.a)", 1e-6, |a, _, _| a.exp()),
        ("ln(v.a)", 1e-6, |a, _, _| a.ln()),
        ("pow(v.a, v.b)", 1e-6, |a, b, _| a.powf(b)),
        ("asin(v.a)", 1e-6, |a, _, _| arc(a, f64::asin)),
        ("acos(v.a)", 1e-6, |a, _, _| arc(a, f64::acos)),
        ("atan(v.a)", 1e-6, |a, _, _| a.atan().to_degrees()),
        ("atan2(v.a, v.b)", 1e-6, |y, x, _| if x == 0.0 && y == 0.0 { 0.0 } else { y.atan2(x).to_degrees() }),
    ];
    for (call, tolerance, reference) in table {
        check(&format!("math.{call}"), &points, tolerance, reference);
    }
    for power in -1..=9 {
        check(&format!("math.pow(v.a, {power})"), &points, 1e-6, |a, _, _| a.powf(power.into()));
    }
}

#[test]
fn interpolation() {
    check("math.lerp(v.a, v.b, v.c)", &moderate(4), 1e-5, |a, b, t| a * (1.0 - t) + b * t);
    check("math.inverse_lerp(v.a, v.b, v.c)", &moderate(4), 1e-5, |a, b, x| (x - a) / (b - a));
    check("math.hermite_blend(v.a)", &moderate(4), 1e-5, |t, _, _| t * t * (3.0 - 2.0 * t));
    check("math.min_angle(v.a)", &moderate(2000), 0.0, |a, _, _| min_angle(a));
    check("math.lerprotate(v.a, v.b, 0.75)", &moderate(2000), 1e-5, |a, b, _| a + min_angle(b - a) * 0.75);
}

fn ease_in(curve: &str, t: f64, overshoot: f64) -> f64 {
    let wave = |x: f64| ((x - 0.075) * TAU / 0.3).sin();
    let arch = |middle: f64, height: f64| 1.0 - 7.5625 * (1.0 - t - middle / 2.75).powi(2) - height;
    match (curve, (1.0 - t) * 2.75) {
        ("quad", _) => t.powi(2),
        ("cubic", _) => t.powi(3),
        ("quart", _) => t.powi(4),
        ("quint", _) => t.powi(5),
        ("sine", _) => 1.0 - (t * FRAC_PI_2).cos(),
        ("expo", _) => (10.0 * (t - 1.0)).exp2(),
        ("circ", _) => 1.0 - (1.0 - t * t).sqrt(),
        ("back", _) => (overshoot + 1.0) * t.powi(3) - overshoot * t.powi(2),
        ("elastic", _) if t == 0.0 => 0.0,
        ("elastic", _) => -(10.0 * (t - 1.0)).exp2() * wave(t - 1.0),
        (_, ..1.0) => arch(0.0, 0.0),
        (_, ..2.0) => arch(1.5, 0.75),
        (_, ..2.5) => arch(2.25, 0.9375),
        _ => arch(2.625, 0.984375),
    }
}

#[test]
fn easing_curves() {
    const OVERSHOOT: f64 = 1.70158;
    let points: Vec<Point> = (0..=1024).map(|step| [-0.25, 0.75, step as f32 / 1024.0]).collect();
    for curve in CURVES.split(' ') {
        // These two read the game's table of sines.
        let tolerance = if matches!(curve, "sine" | "elastic") { 1.1e-4 } else { 1e-5 };
        let check = |easing, shape: &dyn Fn(f64) -> f64| {
            let source = format!("math.ease_{easing}_{curve}(v.a, v.b, v.c)");
            check(&source, &points, tolerance, |a, b, t| a + (b - a) * shape(t));
            sweep(&source, &wild(300));
        };
        let half = |t| ease_in(curve, 2.0 * t, OVERSHOOT * 1.525) / 2.0;
        check("in", &|t| ease_in(curve, t, OVERSHOOT));
        check("out", &|t| 1.0 - ease_in(curve, 1.0 - t, OVERSHOOT));
        check("in_out", &|t| if t < 0.5 { half(t) } else { 1.0 - half(1.0 - t) });
    }
}

#[test]
fn random_numbers_are_uniform_within_their_bounds() {
    let points = vec![[1.0, 6.0, 3.0]; 6000];
    for (call, low, high, mean, whole) in [
        ("random(v.b, v.a)", 1.0, 6.0, 3.5, false),
        ("random_integer(v.a, v.b)", 1.0, 6.0, 3.5, true),
        ("die_roll(v.c, v.a, v.b)", 3.0, 18.0, 10.5, false),
        ("die_roll_integer(v.c, v.a, v.b)", 3.0, 18.0, 10.5, true),
    ] {
        let engine = engine(POLICIES[1]);
        let source = format!("v.a = 1; v.b = 6; v.c = 3; return math.{call};");
        let (program, mut state) = (engine.compile(&source).unwrap(), engine.state());
        let in_turn: Vec<f32> = points.iter().map(|_| program.eval(&mut state, &())).collect();
        let mut across = vec![0.0; points.len()];
        program.eval_batch(&mut batch(engine.layout(), points.len()), &(), &mut across);
        for draws in [in_turn, across] {
            assert!(draws.iter().all(|draw| (low..=high).contains(draw)), "{call}");
            assert_eq!(draws.iter().all(|draw| draw.fract() == 0.0), whole, "{call}");
            assert_eq!(draws.contains(&low) && draws.contains(&high), whole, "{call}");
            assert!((draws.iter().sum::<f32>() / draws.len() as f32 - mean).abs() < 0.15, "{call}");
        }
    }
}

#[test]
fn mod_is_exactly_fmod() {
    let near_multiples =
        moderate(900).into_iter().map(|[a, b, c]| [(a * 4096.0).round() * (b / 7.0), b / 7.0, c]);
    let points: Vec<Point> = [wild(20_000), moderate(900), near_multiples.collect()].concat();
    for (&[a, b, _], found) in points.iter().zip(sweep("math.mod(v.a, v.b)", &points)) {
        assert!(same(found, if b == 0.0 { 0.0 } else { a % b }), "mod({a}, {b}) is not {found}");
    }
    for (text, b) in [
        ("360", 360.0),
        ("-0.1", -0.1),
        ("0", 0.0),
        ("1e-45", 1e-45),
        ("3e38", 3e38),
        ("1e39", f32::INFINITY),
    ] {
        for (&[a, ..], found) in points.iter().zip(sweep(&format!("math.mod(v.a, {text})"), &points)) {
            assert!(same(found, a % b), "mod({a}, {b}) is not {found}");
        }
    }
}

type Wave = (&'static str, fn(f64) -> f64);
/// MinGW's own sine and cosine are inexact for huge angles.
const WAVES: [Wave; 2] = match cfg!(all(windows, target_env = "gnu")) {
    true => [("math.sin(v.a)", libm::sin), ("math.cos(v.a)", libm::cos)],
    false => [("math.sin(v.a)", f64::sin), ("math.cos(v.a)", f64::cos)],
};

fn check_wave((source, reference): Wave, degrees: f32, found: f32) {
    let expected = reference((degrees * 0.017_453_292).into());
    let holds = found.abs() <= 1.0 && (f64::from(found) - expected).abs() <= 2e-7;
    assert!(holds || found.is_nan() && expected.is_nan(), "{source} at {degrees}: {found}, not {expected}");
}

#[test]
fn sine_and_cosine_are_accurate_at_every_magnitude() {
    let peaks = (-4000..4000).map(|step| [(step / 100 * 90) as f32 + (step % 100) as f32 / 2048.0; 3]);
    let points = [wild(40_000), moderate(720), peaks.collect()].concat();
    for wave in WAVES {
        points
            .iter()
            .zip(sweep(wave.0, &points))
            .for_each(|(point, found)| check_wave(wave, point[0], found));
    }
    let exact = [[90.0, 0.0, 0.0]];
    for source in ["math.sin(v.a)", "math.cos(v.b)", "math.sin(90)", "math.cos(0)"] {
        assert_eq!(sweep(source, &exact), [1.0], "{source}");
    }
}

#[test]
#[ignore = "takes minutes"]
fn sine_and_cosine_are_accurate_for_every_inline_angle() {
    const STEP: u32 = 1 << 12;
    let engine = engine(POLICIES[1]);
    let (slot, mut crowd) = (engine.layout().slot("v.a").unwrap(), batch(engine.layout(), STEP as usize));
    let mut out = vec![0.0; STEP as usize];
    // From 2³² degrees on, the result is libm's.
    let inline = |&first: &u32| f32::from_bits(first).abs() < 2f32.powi(32);
    for first in (0..=u32::MAX).step_by(STEP as usize).filter(inline) {
        let angles: Vec<f32> = (0..STEP).map(|offset| f32::from_bits(first + offset)).collect();
        crowd.fill(slot, &angles);
        for wave in WAVES {
            engine.compile(wave.0).unwrap().eval_batch(&mut crowd, &(), &mut out);
            angles.iter().zip(&out).for_each(|(&degrees, &found)| check_wave(wave, degrees, found));
        }
    }
}

/// `Program::eval` computes these by a formula from its second call on.
#[test]
fn the_smallest_expressions_keep_every_bit() {
    let angles = ["v.a", "v.a * 38.17", "-v.a", "v.a * 3 - 20", "(v.a * 2 + 0) * 57.3", "v.a + 90"];
    let outer =
        ["#", "-#", "# * 80 - this", "# * 4 * v.b", "v.b * (# * 2 + 1) - 3 + v.a * 2", "this - #", "# - 0"];
    let waves = angles.iter().flat_map(|angle| ["sin", "cos"].map(|wave| format!("math.{wave}({angle})")));
    let values = [0.0, -0.0, 1e-42, 0.37, -180.0, 4e9, f32::INFINITY, f32::NAN];
    let engine = molang_jit::Engine::new();
    let slots = ["v.a", "v.b", "this"].map(|name| engine.layout().slot(name).unwrap());
    for source in waves
        .chain(["v.a".into(), "v.a * 2".into()])
        .flat_map(|inner| outer.map(|it| it.replace('#', &inner)))
    {
        let (program, mut state) = (engine.compile(&source).unwrap(), engine.state());
        for round in 0..values.len().pow(3) {
            (0..).zip(slots).for_each(|(place, slot)| state.set(slot, values[round >> (3 * place) & 7]));
            let (found, expected) =
                (program.eval(&mut state, &()), program.eval_value(&mut state, &()).to_f32());
            assert!(
                found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan(),
                "{source} on {state:?}"
            );
        }
    }
}
