//! What a host can bind, own and observe.

use std::cell::{Cell, RefCell};

use molang_jit::{Engine, Entity, Layout, Name, Options, Program, Report, State, Struct, Value, World};

use crate::harness::{POLICIES, batch, engine, run};

/// Owns its states, as an ECS does. An entity past the end has been removed.
#[derive(Default)]
struct Ecs {
    states: Vec<RefCell<State>>,
    inner: Option<Program<Ecs>>,
    calls: Cell<u32>,
}

impl World for Ecs {
    fn is_alive(&self, entity: Entity) -> bool {
        (entity.0 as usize) < self.states.len()
    }

    fn get(&self, entity: Entity, name: Name<'_>) -> Option<Value> {
        self.states[entity.0 as usize].borrow().get_public(name)
    }

    fn set(&self, entity: Entity, name: Name<'_>, value: Value) {
        self.states[entity.0 as usize].borrow_mut().set_public(name, value);
    }
}

fn engines() -> [Engine<Ecs>; 2] {
    let count = |ecs: &Ecs, _: &mut molang_jit::Call<'_>| ecs.calls.replace(ecs.calls.get() + 1) as f32;
    POLICIES.map(|policy| {
        Engine::<Ecs>::builder()
            .policy(policy)
            .query("entity", |_, call| Entity(call.number(0) as u64))
            .query("id", |_, call| call.entity().0 as f32)
            .query("everyone", |ecs, _| (0..=ecs.states.len() as u64).map(Entity).collect::<Vec<_>>())
            .query("inner", |ecs, call| ecs.inner.as_ref().unwrap().eval_nested(call, ecs))
            .query("impure", count)
            .pure_query("pure", count)
            .query("ysm.bone", |_, call| Struct::from_iter([("Y", call.string(0).unwrap().len() as f32)]))
            .namespace("ysm")
            .input("position_delta")
            .input("slot_count('hand')")
            .query("slot_count", |_, _| -1.0)
            .build()
            .unwrap()
    })
}

fn world(layout: &Layout, count: u64) -> Ecs {
    layout.publish(layout.slot("v.shared").unwrap());
    Ecs {
        states: (0..count).map(|id| RefCell::new(State::new(layout, Entity(id)))).collect(),
        ..Ecs::default()
    }
}

fn eval(engine: &Engine<Ecs>, ecs: &Ecs, entity: usize, source: &str) -> f32 {
    let mut state = ecs.states[entity].borrow_mut();
    engine.compile_with(source, &Options::new().layout(state.layout())).unwrap().eval(&mut state, ecs)
}

#[test]
fn arrows_reach_the_public_variables_of_states_that_the_host_owns() {
    for engine in engines() {
        let (mut ecs, other_layout) = (world(engine.layout(), 3), Layout::new());
        other_layout.slot("v.padding").unwrap();
        ecs.states[2] = world(&other_layout, 3).states.remove(2);
        for entity in 0..3 {
            eval(&engine, &ecs, entity, "v.shared = q.id + 1; v.secret = 9;");
        }
        let sum = "t.sum = 0; for_each(t.e, q.everyone, { t.sum = t.sum + t.e->v.shared + t.e->v.secret; }); return t.sum;";
        assert_eq!(eval(&engine, &ecs, 0, sum), 6.0);
        eval(&engine, &ecs, 0, "q.entity(2)->v.shared = 30; q.entity(2)->v.secret = 0;");
        assert_eq!(eval(&engine, &ecs, 2, "v.shared + v.secret"), 39.0);
        assert_eq!(
            eval(&engine, &ecs, 0, "(q.entity(2)->q.id) + (q.entity(3)->q.id) + (q.entity(3) ?? 10)"),
            12.0
        );
        assert_eq!(eval(&engine, &ecs, 1, "v.shared = 4; q.entity(1)->v.shared = 5; return v.shared;"), 5.0);
    }
}

#[test]
fn entities_of_a_batch_see_each_other_in_order() {
    for engine in engines() {
        let (ecs, mut crowd, mut out) =
            (world(engine.layout(), 170), batch(engine.layout(), 170), [0.0; 170]);
        let chain = engine.compile("v.shared = q.entity(q.id - 1)->v.shared + 1; return v.shared;").unwrap();
        chain.eval_batch(&mut crowd, &ecs, &mut out);
        assert_eq!(out, std::array::from_fn(|index| index as f32 + 1.0));

        assert_eq!(crowd.swap_remove(3).entity(), Entity(3));
        assert_eq!((crowd.index_of(Entity(3)), crowd.index_of(Entity(169))), (None, Some(3)));
        engine.compile("q.entity(169)->v.shared").unwrap().eval_batch(&mut crowd, &ecs, &mut out[1..]);
        assert_eq!(out[1..], [170.0; 169]);
    }
}

#[test]
fn a_nested_evaluation_may_grow_the_state_under_its_caller() {
    for engine in engines() {
        let outer = engine.compile("v.a = 1; v.b = q.inner; v.c = v.a + v.b; return v.c;").unwrap();
        let many: String = (0..500).map(|index| format!("v.n{index} = {index};")).collect();
        let inner = Some(engine.compile(&format!("{many} v.a = 10; return v.n499;")).unwrap());
        let (ecs, mut out) = (Ecs { inner, ..Ecs::default() }, [0.0; 7]);
        assert_eq!(outer.eval(&mut engine.state(), &ecs), 509.0);
        outer.eval_batch(&mut batch(engine.layout(), 7), &ecs, &mut out);
        assert_eq!(out, [509.0; 7]);
    }
}

#[test]
fn endless_nesting_ends_with_a_report() {
    for engine in engines() {
        let (program, mut state) = (engine.compile("q.inner + 1").unwrap(), engine.state());
        assert_eq!(program.eval(&mut state, &Ecs { inner: Some(program.clone()), ..Ecs::default() }), 17.0);
        assert_eq!(state.take_reports().collect::<Vec<_>>(), [Report::NestedTooDeep]);
    }
}

#[test]
fn namespaces_and_members_after_calls() {
    for engine in engines() {
        let ecs = world(engine.layout(), 1);
        assert_eq!(eval(&engine, &ecs, 0, "YSM.Bone('leg').y + ysm.unbound + ysm.other(1).x"), 3.0);
        assert_eq!(eval(&engine, &ecs, 0, "ysm.bone('leg').z ?? 7"), 7.0);
        assert!(engine.compile("other.bone").is_err());
    }
}

#[test]
fn literal_arguments_make_inputs_of_their_own() {
    for engine in engines() {
        let source = "v.out = q.position_delta(0) + q.position_delta(1.0) * v.s.x + q.slot_count('hand'); \
            return v.out + q.slot_count('head');";
        let (program, mut state) = (engine.compile(source).unwrap(), engine.state());
        let names = |names: Vec<Name<'_>>| names.iter().map(Name::to_string).collect::<Vec<_>>();
        assert_eq!(
            names(program.reads()),
            [
                "query.position_delta(0)",
                "query.position_delta(1)",
                "variable.s.x",
                "query.slot_count('hand')"
            ]
        );
        assert_eq!(names(program.writes()), ["variable.out"]);
        for name in program.reads() {
            let value = match (name.query(), name.args()) {
                (Some("query.position_delta"), [Value::Number(axis)]) => axis + 1.0,
                _ => 10.0,
            };
            state.set(name.slot(), value);
        }
        assert_eq!(program.eval(&mut state, &Ecs::default()), 30.0);
    }
}

#[test]
fn a_fused_list_calls_each_pure_query_once() {
    for engine in engines() {
        for (query, calls) in [("q.pure", 1), ("q.pure('a', 2)", 1), ("q.impure", 4)] {
            let sources =
                [format!("v.off ? 0 : {query}"), format!("{query} + {query}"), format!("v.x = {query};")];
            let (options, ecs, mut state) =
                (Options::new().unset_is_zero(true), Ecs::default(), engine.state());
            let fused = engine.fuse(sources.iter().map(|source| (source.as_str(), &options))).unwrap();
            fused.eval(&mut state, &ecs, &mut [0.0; 3]);
            assert_eq!(ecs.calls.get(), calls, "{query}");
        }
    }
}

#[test]
fn an_empty_fused_list_does_nothing() {
    for engine in POLICIES.map(engine) {
        let fused = engine.fuse([]).unwrap();
        fused.eval(&mut engine.state(), &(), &mut []);
        fused.eval_batch(&mut batch(engine.layout(), 5), &(), &mut []);
        assert_eq!((fused.width(), fused.eval_values(&mut engine.state(), &())), (0, vec![]));
    }
}

#[test]
fn reports_name_their_cause_and_do_not_pile_up() {
    let engine = Engine::new();
    let expected = vec![Report::Log("hi".into()), Report::Unset("variable.s.missing".into())];
    assert_eq!(run(&engine, "q.log('hi'); v.s.x = 1; return V.s.Missing + v.other;"), (0.0.into(), expected));

    let (program, mut state) = (engine.compile("q.log(1); return t.x;").unwrap(), engine.state());
    (0..1000).for_each(|_| assert_eq!(program.eval(&mut state, &()), 0.0));
    assert_eq!(state.take_reports().count(), 64);
    assert_eq!(state.take_reports().count(), 0);

    let mut crowd = batch(engine.layout(), 90);
    let slot = engine.layout().slot("v.x").unwrap();
    crowd.fill(slot, &[1.0; 90]);
    crowd.unset(85, slot);
    engine.compile("v.x * 2").unwrap().eval_batch(&mut crowd, &(), &mut [0.0; 90]);
    assert_eq!(crowd.take_reports().collect::<Vec<_>>(), [(85, Report::Unset("variable.x".into()))]);
}

#[test]
fn reports_wait_with_their_entity_until_they_are_taken() {
    let engine = Engine::new();
    let mut crowd = batch(engine.layout(), 300);
    let slot = engine.layout().slot("v.x").unwrap();
    crowd.fill(slot, &[1.0; 300]);
    [7, 8, 200, 299].into_iter().for_each(|index| crowd.unset(index, slot));
    engine.compile("v.x * 2").unwrap().eval_batch(&mut crowd, &(), &mut [0.0; 300]);
    assert_eq!(crowd.take_reports().next().unwrap().0, 7);
    crowd.swap_remove(20);
    assert_eq!(Vec::from_iter(crowd.take_reports().map(|(index, _)| index)), [8, 20, 200]);
    assert_eq!(crowd.take_reports().count(), 0);
}

#[test]
fn a_host_reads_and_writes_structs_as_programs_do() {
    let engine = Engine::new();
    let [whole, x, y] = ["v.s", "v.s.x", "v.s.y"].map(|name| engine.layout().slot(name).unwrap());
    let mut state = engine.state();
    state.set(whole, Struct::from_iter([("x", 1.0), ("z", 3.0)]));
    state.set(y, 2.0);
    assert_eq!(engine.compile("v.s.x + v.s.y + v.s.z").unwrap().eval(&mut state, &()), 6.0);
    state.unset(x);
    assert_eq!(state.get(whole), Some(Struct::from_iter([("y", 2.0), ("z", 3.0)]).into()));
    state.set(whole, 5.0);
    assert_eq!(state.get(y), None);
}

#[test]
#[cfg(feature = "rayon")]
fn a_large_batch_runs_on_the_thread_pool() {
    let on_pool = |_: &(), _: &mut molang_jit::Call<'_>| rayon::current_thread_index().is_some();
    let engine = Engine::builder().query("on_pool", on_pool).build().unwrap();
    let mut out = vec![0.0; 100_000];
    engine.compile("q.on_pool").unwrap().par_eval_batch(
        &mut batch(engine.layout(), out.len()),
        &(),
        &mut out,
    );
    assert!(out.iter().all(|&on_pool| on_pool == 1.0));
}

#[test]
fn computed_arguments_choose_among_the_inputs() {
    let engine = Engine::<()>::builder().input("armor_color_slot(1, 2)").input("mod.item").build().unwrap();
    let program = engine.compile("q.armor_color_slot(v.a, v.a + 1) + q.mod.item(v.a ? 'a' : 'b')");
    let (program, mut state) = (program.map_err(|error| error.to_string()), engine.state());
    assert_eq!(program.unwrap_err(), "`q.mod.item` is a member, and cannot be called");
    let program = engine.compile("q.armor_color_slot(v.a, v.a + 1) + mod.item(v.a ? 'a' : 'b')").unwrap();
    assert_eq!(program.warnings(), []);
    let mut with = |name, value: f32| {
        state.set(engine.layout().slot(name).unwrap(), value);
        program.compare_backends(&state, || ()).unwrap().values[0].to_f32()
    };
    assert_eq!(with("v.a", 1.0), 0.0);
    assert_eq!(with("q.armor_color_slot(1, 2)", 5.0), 5.0);
    assert_eq!(with("mod.item", 10.0), 15.0);
    assert_eq!(with("mod.item('a')", 20.0), 25.0);
    assert_eq!(with("v.a", 0.0), 10.0);
}

#[test]
fn a_direct_evaluation_gives_the_same_number_or_nothing() {
    let engine = molang_jit::Engine::new();
    let (program, mut state) = (engine.compile("v.a * 2 + 1").unwrap(), engine.state());
    state.set(engine.layout().slot("v.a").unwrap(), 3.0);
    assert_eq!([program.eval(&mut state, &()), program.eval(&mut state, &())], [7.0; 2]);
    assert_eq!(program.eval_directly(&mut state), Some(7.0));
    assert_eq!(program.eval_directly(&mut engine.state()), None, "an unset read needs a report");
    assert_eq!(program.eval_directly(&mut molang_jit::Engine::new().state()), None);
}
