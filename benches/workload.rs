//! Evaluates every expression of a workload once for each of 1,024 entities, in each way that the
//! engine offers. `docs/performance.md` describes the job.
//!
//! Usage: `cargo bench --bench workload [-- FILE.jsonl]`

mod support;

use std::hint::black_box;
use std::time::Duration;

use molang_jit::{Batch, Compile, Engine, Entity, Fused, Options, Program, State};
use serde_json::json;
use support::{fastest, hash, nanoseconds_each, timed};

const ENTITIES: usize = 1024;
const FUSED: usize = 16;
const EVAL_SECONDS: f64 = 2.0;
const LOAD_SECONDS: f64 = 0.4;

fn engine(policy: Compile) -> Engine {
    Engine::builder().all_inputs().policy(policy).build().expect("no name is bound")
}

fn input(name: &str, entity: usize) -> f32 {
    let (hash, last) = (hash(&format!("{name}:{entity}")), name.rsplit('.').next().unwrap_or(name));
    match ["is_", "has_", "can_"].iter().any(|prefix| last.starts_with(prefix)) {
        true => (hash & 1) as f32,
        false => 0.25 + (hash % 1024) as f32 / 256.0,
    }
}

/// A state with every name of the engine's layout set.
fn state(engine: &Engine, entity: usize) -> State {
    let layout = engine.layout();
    let mut state = State::new(layout, Entity(entity as u64));
    layout.names().for_each(|name| state.set(name.slot(), input(name.as_str(), entity)));
    state.set(layout.slot("this").expect("it is a name"), input("this", entity));
    state
}

fn states(engine: &Engine) -> Vec<State> {
    (0..ENTITIES).map(|entity| state(engine, entity)).collect()
}

fn batch(engine: &Engine, entities: usize) -> Batch {
    let mut batch = Batch::new(engine.layout());
    for entity in 0..entities {
        batch.push(&state(engine, entity));
    }
    batch
}

fn singles(engine: &Engine, sources: &[&str]) -> Vec<Program> {
    sources.iter().map(|source| engine.compile(source).expect("it compiled before")).collect()
}

fn fused(engine: &Engine, sources: &[&str]) -> Vec<Fused> {
    let options = Options::new();
    let fuse = |run: &[&str]| {
        engine.fuse(run.iter().map(|&source| (source, &options))).expect("they compiled before")
    };
    sources.chunks(FUSED).map(fuse).collect()
}

/// From source text to full speed on a fresh engine: compiling, the first use of every program, and
/// any wait for the background thread. Only the setting of inputs is left out.
fn load_time<P, S>(
    policy: Compile,
    compile: impl Fn(&Engine) -> Vec<P>,
    inputs: impl Fn(&Engine) -> S,
    run: impl Fn(&P, &mut S),
) -> Duration {
    fastest(LOAD_SECONDS, || {
        let mut loaded = None;
        let compiling = timed(|| {
            let engine = engine(policy);
            loaded = Some((compile(&engine), engine));
        });
        let (programs, engine) = loaded.expect("it was just set");
        let mut inputs = inputs(&engine);
        let using = timed(|| programs.iter().for_each(|program| run(program, &mut inputs)));
        compiling + using + timed(|| engine.finish_compiling())
    })
}

#[inline(never)]
fn sum_singles(programs: &[Program], state: &mut State) -> f64 {
    programs.iter().map(|program| f64::from(program.eval(state, &()))).sum()
}

fn sum(numbers: &[f32]) -> f64 {
    numbers.iter().copied().map(f64::from).sum()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = match support::arguments().first() {
        Some(path) => std::fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?,
        None => include_str!("sample.jsonl").to_owned(),
    };
    let lines = text.lines().filter(|line| !line.trim().is_empty()).map(serde_json::from_str);
    let lines: Vec<serde_json::Value> = lines.collect::<Result<_, _>>()?;
    let probe = engine(Compile::Never);
    let sources: Vec<&str> = lines
        .iter()
        .filter_map(|line| line["expr"].as_str())
        .filter(|source| probe.compile(source).is_ok())
        .collect();
    let report = |name: &str, eval: Duration, load: Duration, checksum: f64| {
        let (eval, load) =
            (nanoseconds_each(eval, sources.len() * ENTITIES), nanoseconds_each(load / 1000, sources.len()));
        let refused = lines.len() - sources.len();
        println!(
            "{}",
            json!({"name": name, "ns_per_eval": eval, "load_us_per_expr": load, "refused": refused, "checksum": checksum})
        );
    };

    for (name, policy) in [("interpreter", Compile::Never), ("jit", Compile::default())] {
        let first_use = |program: &Program, state: &mut State| _ = black_box(program.eval(state, &()));
        let load =
            load_time(policy, |engine| singles(engine, &sources), |engine| state(engine, 0), first_use);
        let engine = engine(policy);
        let (programs, mut checksum) = (singles(&engine, &sources), 0.0);
        let mut states = states(&engine);
        let mut job =
            || checksum = black_box(states.iter_mut().map(|state| sum_singles(&programs, state)).sum());
        let eval = fastest(EVAL_SECONDS, || timed(&mut job));
        report(name, eval, load, checksum);
    }

    let (policy, compile) = (Compile::default(), |engine: &Engine| fused(engine, &sources));
    let engine = engine(policy);
    let programs = compile(&engine);

    let first_use =
        |program: &Fused, state: &mut State| program.eval(state, &(), &mut [0.0; FUSED][..program.width()]);
    let load = load_time(policy, compile, |engine| state(engine, 0), first_use);
    let (mut states, mut out, mut checksum) = (states(&engine), [0.0; FUSED], 0.0);
    let mut job = |take: &mut dyn FnMut(&[f32]), taking: bool| {
        for state in &mut states {
            for program in &programs {
                let out = &mut out[..program.width()];
                program.eval(state, &(), out);
                if taking {
                    take(out);
                }
            }
        }
    };
    job(&mut |out| checksum += sum(out), true);
    report("fused", fastest(EVAL_SECONDS, || timed(|| job(&mut |_| (), false))), load, checksum);

    let first_use = |program: &Fused, batch: &mut Batch| {
        program.eval_batch(batch, &(), &mut [0.0; FUSED][..program.width()])
    };
    for (name, policy) in [("batch", Compile::default()), ("interpreter-batch", Compile::Never)] {
        let load = load_time(policy, compile, |engine| batch(engine, 1), first_use);
        let engine = self::engine(policy);
        let programs = compile(&engine);
        let (mut batch, mut out, mut checksum) = (batch(&engine, ENTITIES), vec![0.0; FUSED * ENTITIES], 0.0);
        let mut job = |take: &mut dyn FnMut(&[f32])| {
            for program in &programs {
                let out = &mut out[..program.width() * ENTITIES];
                program.eval_batch(&mut batch, &(), out);
                take(out);
            }
        };
        job(&mut |out| checksum += sum(out));
        report(name, fastest(EVAL_SECONDS, || timed(|| job(&mut |out| _ = black_box(out)))), load, checksum);
    }
    Ok(())
}
