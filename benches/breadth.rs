//! Every kind of work that the engine does, on both backends, to find the slowest.
//!
//! Usage: `cargo bench --bench breadth [-- FILTER]`

use std::fmt;
use std::hint::black_box;
use std::sync::Arc;

use divan::Bencher;
use divan::counter::ItemsCount;
use molang_jit::{Batch, Compile, Engine, Entity, Fused, Name, Options, State, Struct, Text, Value, World};

fn main() {
    divan::Divan::from_args().min_time(std::time::Duration::from_millis(50)).main();
}

/// Eight animals, which the entity being evaluated can see.
struct Farm {
    animals: Vec<State>,
    herd: Arc<[Entity]>,
    item: Text,
}

impl World for Farm {
    fn get(&self, entity: Entity, name: Name<'_>) -> Option<Value> {
        self.animals.get(entity.0 as usize)?.get_public(name)
    }
}

fn engine(policy: Compile) -> Engine<Farm> {
    Engine::<Farm>::builder()
        .query("health", |_, call| call.entity().0 as f32)
        .query("position", |_, call| call.number(0) + 1.0)
        .query("has_any_family", |_, call| call.string(0) == Some("mob"))
        .query("get_equipped_item_name", |farm, _| farm.item.clone())
        .query("get_nearby_entities", |farm, _| Value::Entities(farm.herd.clone()))
        .all_inputs()
        .policy(policy)
        .build()
        .expect("the names are valid")
}

fn state(engine: &Engine<Farm>, entity: u64) -> State {
    let mut state = State::new(engine.layout(), Entity(entity));
    let point = Struct::from_iter([("x", 1.0), ("y", 2.0), ("z", 3.0)]);
    let values: [(_, Value); 9] = [
        ("v.a", 0.3.into()),
        ("v.b", 1.7.into()),
        ("v.c", (0.1 + (entity % 8) as f32 * 0.1).into()),
        ("v.name", "warm".into()),
        ("v.home", point.into()),
        ("v.spot.x", 4.0.into()),
        ("c.other", Entity(3).into()),
        ("q.anim_time", (entity as f32 * 0.01).into()),
        ("q.life_time", (86_400.0 + entity as f32).into()),
    ];
    for (name, value) in values {
        state.set(engine.layout().slot(name).expect("it is a name"), value);
    }
    state
}

fn farm(engine: &Engine<Farm>) -> Farm {
    engine.layout().publish(engine.layout().slot("v.a").expect("it is a name"));
    Farm {
        animals: (0..8).map(|id| state(engine, id)).collect(),
        herd: (0..8).map(Entity).collect(),
        item: "bow".into(),
    }
}

fn batch(engine: &Engine<Farm>, entities: usize) -> Batch {
    let mut batch = Batch::new(engine.layout());
    for entity in 0..entities {
        batch.push(&state(engine, 100 + entity as u64));
    }
    batch
}

/// A script of about this many characters, in the style of a long `pre_animation`.
fn script(characters: usize) -> String {
    let mut text = String::from("v.r0 = 0;");
    for step in 1.. {
        if text.len() >= characters {
            break;
        }
        let (to, from) = (step % 200, (step - 1) % 200);
        text += &match step % 3 {
            0 => format!("v.r{to} = math.clamp(v.r{from} * 0.5 + math.sin(q.anim_time * {step}), -9, 9);"),
            1 => format!("t.w = v.r{from} > v.c ? v.a : v.b; v.r{to} = math.lerp(v.r{from}, t.w, 0.25);"),
            _ => format!("v.r{to} = v.r{from} - v.a * {step} / (v.b + {step});"),
        };
    }
    text
}

#[derive(Clone)]
struct Case {
    name: String,
    source: String,
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

fn cases() -> Vec<Case> {
    let features = [
        ("arithmetic", "v.a * v.b - v.c"),
        ("assignment", "v.out = v.a * v.b;"),
        ("callback", "q.health * 2"),
        ("callback with a number", "q.position(v.a)"),
        ("callback with a string", "q.has_any_family('mob')"),
        ("callback giving a string", "q.get_equipped_item_name == 'bow'"),
        ("arrow to a variable", "c.other->v.a"),
        ("arrow to a callback", "c.other->q.health"),
        (
            "for_each over 8",
            "t.n = 0; for_each(t.e, q.get_nearby_entities, { t.n = t.n + t.e->v.a; }); return t.n;",
        ),
        ("loop of 100", "t.n = 0; loop(100, { t.n = t.n * v.a + 1; }); return t.n;"),
        ("string comparison", "v.name == 'cold' ? 1 : v.name == 'warm' ? 2 : 3"),
        ("string assignment", "v.out = v.c > 0.4 ? 'near' : 'far';"),
        ("array", "array.skins[v.b * 3] == texture.b"),
        ("struct member", "v.spot.y = v.spot.x * 2;"),
        ("member of a copied struct", "v.home.x + v.home.z"),
        ("struct copy", "v.out = v.home;"),
        ("struct copy of members", "v.out = v.spot;"),
        ("unset read", "v.a + v.never"),
        ("unset read caught", "(v.never ?? 2) * v.a"),
        ("a day old", "math.sin(q.life_time * 1300)"),
        ("a year old", "math.sin(q.life_time * 365 * 1300)"),
    ];
    let mut cases: Vec<_> =
        features.iter().map(|&(name, source)| Case { name: name.into(), source: source.into() }).collect();
    cases.push(Case { name: "23,000 characters".into(), source: script(23_000) });

    let probe = Engine::new();
    let mut names: Vec<_> = molang_jit::documented_names().filter(|name| name.starts_with("math.")).collect();
    names.sort();
    for name in names {
        let calls = ["(v.c)", "(v.b, v.c)", "(v.b, v.a, v.c)"].map(|args| format!("{name}{args}"));
        cases.extend(
            calls.into_iter().find(|call| probe.compile(call).is_ok()).map(|source| Case { name, source }),
        );
    }
    cases
}

fn options() -> Options {
    Options::new().array("skins", ["texture.a", "texture.b", "texture.c"])
}

fn one_entity(bencher: Bencher<'_, '_>, case: &Case, policy: Compile) {
    let engine = engine(policy);
    let program = engine.compile_with(&case.source, &options()).expect("it is valid");
    let (farm, mut state) = (farm(&engine), state(&engine, 100));
    program.backend();
    program.eval(&mut state, &farm);
    bencher.bench_local(|| program.eval(black_box(&mut state), &farm));
}

#[divan::bench(args = cases())]
fn interpreter(bencher: Bencher<'_, '_>, case: &Case) {
    one_entity(bencher, case, Compile::Never);
}

#[divan::bench(args = cases())]
fn jit(bencher: Bencher<'_, '_>, case: &Case) {
    one_entity(bencher, case, Compile::OnFirstUse);
}

/// A thousand entities, so microseconds read as nanoseconds for each.
#[divan::bench(args = cases())]
fn batch_of_1000(bencher: Bencher<'_, '_>, case: &Case) {
    thousand_entities(bencher, case, Compile::OnFirstUse);
}

#[divan::bench(args = cases())]
fn interpreted_batch_of_1000(bencher: Bencher<'_, '_>, case: &Case) {
    thousand_entities(bencher, case, Compile::Never);
}

fn thousand_entities(bencher: Bencher<'_, '_>, case: &Case, policy: Compile) {
    let engine = engine(policy);
    let program = engine.compile_with(&case.source, &options()).expect("it is valid");
    let (farm, mut batch, mut out) = (farm(&engine), batch(&engine, 1000), vec![0.0; 1000]);
    program.backend();
    program.eval_batch(&mut batch, &farm, &mut out);
    bencher.bench_local(|| program.eval_batch(&mut batch, &farm, black_box(&mut out)));
}

/// The first sixteen expressions of the sample workload, over a batch in which all is set.
fn rig(entities: usize) -> (Fused, Batch, Vec<f32>) {
    let (engine, options) =
        (Engine::builder().all_inputs().build().expect("no name is bound"), Options::new());
    let lines =
        include_str!("sample.jsonl").lines().take(16).filter_map(|line| serde_json::from_str(line).ok());
    let lines: Vec<serde_json::Value> = lines.collect();
    let rig = engine
        .fuse(lines.iter().filter_map(|line| Some((line["expr"].as_str()?, &options))))
        .expect("they are valid");
    let mut batch = Batch::new(engine.layout());
    for _ in 0..entities {
        batch.push(&engine.state());
    }
    let column: Vec<_> = (0..entities).map(|entity| 0.25 + (entity % 997) as f32 / 256.0).collect();
    rig.reads().iter().for_each(|name| batch.fill(name.slot(), &column));
    let mut out = vec![0.0; entities * rig.width()];
    rig.backend();
    rig.eval_batch(&mut batch, &(), &mut out);
    (rig, batch, out)
}

#[divan::bench(args = [1, 3, 10, 100, 1000, 10_000, 100_000])]
fn batch_size(bencher: Bencher<'_, '_>, entities: usize) {
    let (rig, mut batch, mut out) = rig(entities);
    bencher
        .counter(ItemsCount::new(out.len()))
        .bench_local(|| rig.eval_batch(&mut batch, &(), black_box(&mut out)));
}

#[divan::bench(args = [1, 2], sample_count = 1000)]
fn threads_over_100_000(bencher: Bencher<'_, '_>, threads: usize) {
    let (rig, mut batch, mut out) = rig(100_000);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started");
    bencher.bench_local(|| pool.install(|| rig.par_eval_batch(&mut batch, &(), black_box(&mut out))));
}

const WALK: &str = "math.cos(q.anim_time * 38.17) * 80 * v.a - this";

#[divan::bench]
fn cache_hit(bencher: Bencher<'_, '_>) {
    let engine = engine(Compile::OnFirstUse);
    bencher.bench_local(|| engine.compile(black_box(WALK)).is_ok());
}

/// From new source text to the first result.
#[divan::bench(args = [Compile::Never, Compile::OnFirstUse], consts = [0, 23_000, 230_000], sample_count = 5)]
fn cache_miss<const CHARACTERS: usize>(bencher: Bencher<'_, '_>, policy: Compile) {
    let (engine, source) =
        (engine(policy), if CHARACTERS == 0 { WALK.to_owned() } else { script(CHARACTERS) });
    let (farm, mut state) = (farm(&engine), state(&engine, 100));
    bencher.bench_local(|| {
        engine.clear_cache();
        engine.compile(&source).map(|program| program.eval(&mut state, &farm)).ok()
    });
}
