//! Filling, thinning and masking batches, and what their entities see of each other.

use molang_jit::{Batch, Engine, Entity, Program, Report, State, Value, World};

use crate::harness::{POLICIES, batch, engine};

/// One lane, the edges of each tile size, and several tiles.
const SIZES: [usize; 9] = [1, 4, 5, 16, 17, 49, 112, 113, 300];

fn eval_all<W: World>(program: &Program<W>, batch: &mut Batch, world: &W) -> Vec<f32> {
    let mut out = vec![-1.0; batch.len()];
    program.eval_batch(batch, world, &mut out);
    out
}

fn count_from(first: usize, count: usize) -> Vec<f32> {
    (first..first + count).map(|index| index as f32).collect()
}

#[test]
fn spawning_many_is_pushing_each() {
    for (engine, size) in POLICIES.map(engine).iter().flat_map(|engine| SIZES.map(|size| (engine, size))) {
        let program = engine.compile("math.random(0, 1000) + (v.name == 'pig') * 1000").unwrap();
        let name = engine.layout().slot("v.name").unwrap();
        let named = |entity| {
            let mut state = State::new(engine.layout(), entity);
            state.set(name, "pig");
            state
        };
        let ids = || (0..size as u64).map(Entity);
        let (mut spawned, mut pushed) = (Batch::new(engine.layout()), Batch::new(engine.layout()));
        assert_eq!(spawned.spawn(&named(Entity(999)), ids()), 0..size);
        ids().for_each(|id| _ = pushed.push(&named(id)));
        let values = eval_all(&program, &mut spawned, &());
        assert!(values == eval_all(&program, &mut pushed, &()) && values.iter().all(|&it| it >= 1000.0));
    }
}

#[test]
fn retained_entities_keep_their_order_variables_and_reports() {
    let engine = Engine::new();
    let [number, name] = ["v.number", "v.name"].map(|name| engine.layout().slot(name).unwrap());
    for size in SIZES {
        let mut crowd = batch(engine.layout(), size);
        crowd.fill(number, &count_from(0, size));
        (0..size).for_each(|index| crowd.set(index, name, format!("n{index}").as_str()));
        eval_all(&engine.compile("q.log(v.number)").unwrap(), &mut crowd, &());
        crowd.retain(|index, entity| entity == Entity(index as u64) && index % 3 == 0);

        assert_eq!((crowd.len(), crowd.index_of(Entity(1))), (size.div_ceil(3), None));
        let reports: Vec<_> = crowd.take_reports().collect();
        for (index, old) in (0..size).step_by(3).enumerate() {
            assert_eq!(crowd.index_of(Entity(old as u64)), Some(index));
            assert_eq!(crowd.get(index, name), Some(format!("n{old}").as_str().into()));
            assert_eq!(reports[index], (index, Report::Log((old as f32).into())));
        }
    }
}

#[test]
fn an_inactive_entity_keeps_its_variables_and_outputs_and_reports_nothing() {
    let sources = [
        "v.n * 2",
        "v.n = v.n + 1; return math.random(v.n, v.n + 1);",
        "loop(v.n, { v.n = v.n + 1; }); return v.n;",
        "q.log(v.n) + v.unset",
    ];
    for (engine, source) in POLICIES.map(engine).iter().flat_map(|engine| sources.map(|it| (engine, it))) {
        let (program, n) = (engine.compile(source).unwrap(), engine.layout().slot("v.n").unwrap());
        for size in SIZES {
            let mut crowd = batch(engine.layout(), size);
            crowd.fill(n, &count_from(1, size));
            (0..size).step_by(3).for_each(|index| crowd.set_active(index, false));
            let before: Vec<_> = (0..size).map(|index| crowd.state(index)).collect();
            let out = eval_all(&program, &mut crowd, &());
            for (index, mut state) in before.into_iter().enumerate() {
                assert_eq!(crowd.is_active(index), index % 3 != 0);
                let expected = if index % 3 == 0 { -1.0 } else { program.eval(&mut state, &()) };
                assert_eq!((out[index], crowd.get(index, n)), (expected, state.get(n)), "{source}");
            }
            assert!(crowd.take_reports().all(|(index, _)| index % 3 != 0));
        }
    }
}

#[test]
fn a_group_shares_a_value() {
    let engine = Engine::new();
    let (mut crowd, slot) = (batch(engine.layout(), 130), engine.layout().slot("v.wind").unwrap());
    (0..130).for_each(|index| crowd.set_group(index, index as u32 % 2));
    let mut other = Batch::new(engine.layout());
    other.push(&crowd.state(1));
    assert_eq!((crowd.group(1), other.group(0)), (1, 0));
    crowd.swap_remove(0);
    crowd.fill_by_group(slot, &[5.0, 7.0]);
    for index in 0..129 {
        assert_eq!(crowd.get(index, slot), Some([5.0, 7.0][crowd.entity(index).0 as usize % 2].into()));
    }
}

/// Knows no variables, so what an entity sees of another comes from the batch.
struct Line {
    inner: Option<Program<Line>>,
}

impl World for Line {}

fn lines() -> [Engine<Line>; 2] {
    POLICIES.map(|policy| {
        let engine = Engine::<Line>::builder()
            .policy(policy)
            .pure_query("previous", |_, call| Entity(call.entity().0.wrapping_sub(1)))
            .query("inner", |line, call| line.inner.as_ref().unwrap().eval_nested(call, line))
            .build()
            .unwrap();
        engine.layout().publish(engine.layout().slot("v.shared").unwrap());
        engine
    })
}

#[test]
fn a_nested_evaluation_sees_the_entities_before_it() {
    for (engine, size) in lines().iter().flat_map(|engine| [8, 300, 50_000].map(|size| (engine, size))) {
        let line = Line { inner: engine.compile("q.previous->v.shared + 1").ok() };
        let outer = engine.compile("v.shared = q.inner; return v.shared;").unwrap();
        assert_eq!(eval_all(&outer, &mut batch(engine.layout(), size), &line), count_from(1, size));
        #[cfg(feature = "rayon")]
        {
            let mut out = vec![0.0; size];
            outer.par_eval_batch(&mut batch(engine.layout(), size), &line, &mut out);
            assert_eq!(out, count_from(1, size));
        }
    }
}

#[test]
#[cfg(feature = "rayon")]
fn threads_see_the_entities_of_other_tiles() {
    for engine in lines() {
        let (mut crowd, mut out) = (batch(engine.layout(), 50_000), vec![0.0; 50_000]);
        crowd.fill(engine.layout().slot("v.shared").unwrap(), &count_from(1, 50_000));
        let program = engine.compile("q.previous->v.shared").unwrap();
        program.par_eval_batch(&mut crowd, &Line { inner: None }, &mut out);
        assert_eq!(out, count_from(0, 50_000));
    }
}

#[test]
fn a_variable_that_is_published_later_orders_the_entities() {
    for engine in lines() {
        let program = engine.compile("v.late = q.previous->v.late + 1; return v.late;").unwrap();
        let run = || eval_all(&program, &mut batch(engine.layout(), 20), &Line { inner: None });
        assert_eq!(run(), [1.0; 20]);
        engine.layout().publish(engine.layout().slot("v.unrelated").unwrap());
        assert_eq!(run(), [1.0; 20]);
        engine.layout().publish(engine.layout().slot("v.late").unwrap());
        assert_eq!(run(), count_from(1, 20));
    }
}

#[test]
fn nested_evaluations_share_one_budget() {
    for engine in lines() {
        let program = engine.compile("loop(4, { v.n = (v.n ?? 0) + 1; q.inner; });").unwrap();
        let (line, mut state) = (Line { inner: Some(program.clone()) }, engine.state());
        program.eval(&mut state, &line);
        let Some(Value::Number(passes)) = state.get(engine.layout().slot("v.n").unwrap()) else { panic!() };
        assert!(passes <= molang_jit::Limits::default().work as f32, "{passes} passes");
        assert!(state.take_reports().any(|report| report == Report::BudgetSpent));
    }
}

#[test]
fn loops_die_rolls_and_arrows_run_in_vectors() {
    for source in
        ["loop(v.n, { v.x = v.x + 1; });", "v.x = math.die_roll(v.n, 1, 6);", "v.x = q.previous->v.shared;"]
    {
        assert!(lines()[0].compile(source).unwrap().explain().batch_plan().is_some(), "{source}");
    }
}

#[test]
fn an_id_is_found_for_as_long_as_any_entity_has_it() {
    let engine = Engine::new();
    for (gone, found) in [(0, 1), (1, 0)] {
        let mut crowd = Batch::new(engine.layout());
        crowd.spawn(&engine.state(), [5, 5, 6].map(Entity));
        crowd.swap_remove(gone);
        assert_eq!([5, 6].map(|id| crowd.index_of(Entity(id))), [Some(found), Some(gone)]);
    }
}

/// Entities take turns for the start of this, and its length keeps the rest in vectors.
#[test]
fn lanes_that_sit_out_their_turn_do_nothing_afterwards() {
    let source = "v.shared = 1; v.on ? { v.shared = q.previous->v.shared; }; v.on ? { q.log(1); };"
        .to_owned()
        + &"v.f = math.abs(v.f * 0.5 - 3);".repeat(200);
    for engine in lines() {
        let program = engine.compile(&source).unwrap();
        assert!(program.explain().batch_plan().unwrap().contains("in_turn"));
        let slots = ["v.on", "v.f"].map(|name| engine.layout().slot(name).unwrap());
        for (size, inactive) in [(8, None), (8, Some(2)), (5, None)] {
            let mut crowd = batch(engine.layout(), size);
            slots.iter().for_each(|&slot| crowd.fill(slot, &vec![1.0; size]));
            inactive.inspect(|&index| crowd.set_active(index, false));
            eval_all(&program, &mut crowd, &Line { inner: None });
            let logged: Vec<_> = crowd.take_reports().map(|(index, _)| index).collect();
            assert_eq!(logged, Vec::from_iter((0..size).filter(|&index| Some(index) != inactive)));
            assert_eq!(crowd.get(2, slots[1]) == Some(1.0.into()), inactive.is_some());
        }
    }
}

#[test]
fn writes_that_replace_each_other_do_not_fill_their_target() {
    for engine in lines() {
        let program = engine.compile("v.s.x = v.i; v.s.y = 2; v.s.z = 3; c.leader->v.shared = v.s;").unwrap();
        let slot = |name| engine.layout().slot(name).unwrap();
        let mut crowd = batch(engine.layout(), 20_000);
        crowd.fill(slot("v.i"), &count_from(0, 20_000));
        (0..20_000).for_each(|index| crowd.set(index, slot("c.leader"), Entity(1)));
        eval_all(&program, &mut crowd, &Line { inner: None });
        assert_eq!(
            (crowd.get(1, slot("v.shared.x")), crowd.take_reports().count()),
            (Some(19_999.0.into()), 0)
        );
    }
}
