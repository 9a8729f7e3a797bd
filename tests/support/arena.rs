//! A host that owns its entities' states, and whose queries cover every kind of binding.

use std::fmt::Write;
use std::sync::Mutex;

use molang_jit::{Engine, EngineBuilder, Entity, Layout, Name, Program, State, Struct, Value, World};

use super::choices::Choices;

/// The entities before this one are never evaluated, only reached through `->`.
pub const FIRST_ACTOR: usize = 2;
const REMOVED: Entity = Entity(1 << 40);

/// What `q.nested` evaluates. It writes what generated programs read, and a name that they lack.
pub const NESTED: &str = "v.a = (v.a ?? 0) + 1; v.s.x = math.random(0, 1); v.late.name = 'n'; return v.b;";

pub struct Arena {
    /// By entity id. A state is locked while it is evaluated, so a wrong `->` cannot go unseen.
    pub states: Vec<Mutex<State>>,
    /// By entity id, the impure calls that its evaluations made.
    pub calls: Vec<Mutex<Vec<String>>>,
    nested: Program<Arena>,
}

impl World for Arena {
    fn is_alive(&self, entity: Entity) -> bool {
        entity != REMOVED
    }

    fn get(&self, entity: Entity, name: Name<'_>) -> Option<Value> {
        self.states[entity.0 as usize].try_lock().expect("it is not being evaluated").get_public(name)
    }

    fn set(&self, entity: Entity, name: Name<'_>, value: Value) {
        self.states[entity.0 as usize].try_lock().expect("it is not being evaluated").set_public(name, value);
    }
}

impl Arena {
    pub fn new(states: &[State], nested: &Program<Arena>) -> Self {
        Self {
            states: states.iter().cloned().map(Mutex::new).collect(),
            calls: states.iter().map(|_| Mutex::default()).collect(),
            nested: nested.clone(),
        }
    }

    pub fn builder() -> EngineBuilder<Arena> {
        Engine::<Arena>::builder()
            .input("life_time")
            .input("position")
            .input("held")
            .namespace("mod")
            .query("tick", |arena, call| arena.note(call.entity().0 as usize, "tick".into()))
            .query("note", |arena, call| arena.note(call.number(0) as usize, format!("{call:?}")))
            .query("nested", |arena, call| arena.nested.eval_nested(call, arena))
            .pure_query("echo", |_, call| call.value(0).unwrap_or_default())
            .pure_query("point", |_, call| Struct::from_iter([("x", 1.0), ("y", call.number(0))]))
            .pure_query("mod.name", |_, call| if call.entity().0 % 2 == 0 { "a" } else { "other" })
            .pure_query("who", |_, call| call.entity())
            .pure_query("friend", |arena, call| Entity((call.entity().0 * 7 + 1) % arena.states.len() as u64))
            .pure_query("stranger", |_, _| Entity(0))
            .pure_query("removed", |_, _| REMOVED)
            .pure_query("crowd", |_, call| vec![Entity(1), REMOVED, call.entity(), Entity(1)])
    }

    /// Gives a number that depends on how many calls came before.
    fn note(&self, caller: usize, call: String) -> f32 {
        let mut calls = self.calls[caller].lock().unwrap();
        calls.push(call);
        (calls.len() % 4) as f32
    }

    /// All that can be seen of an entity, as text in which every NaN looks the same.
    pub fn describe(&self, mut state: State, next_draw: &Program<Arena>) -> String {
        let mut text = format!("draw {};", next_draw.eval(&mut state, self));
        state.variables().for_each(|(name, value)| write!(text, " {name} = {value};").unwrap());
        state.take_reports().for_each(|report| write!(text, " {report};").unwrap());
        text + &self.calls[state.entity().0 as usize].lock().unwrap().join("; ")
    }
}

fn number(choices: &mut impl Choices) -> f32 {
    (choices.below(33) as f32 - 12.0) / 4.0
}

fn oddity(choices: &mut impl Choices) -> Option<Value> {
    let numbers =
        [f32::NAN, -0.0, f32::INFINITY, f32::MIN, 1e-8, 1e-40, 5e9, 359.99, f32::from_bits(0xffa0_0001)];
    Some(match choices.below(10) {
        0 | 1 => return None,
        2..5 => choices.pick(&numbers).into(),
        5 => choices.pick(&["a", "", "not a literal"]).into(),
        6 => Value::Resource("texture.a".into()),
        7 => choices.pick(&[Entity(1), REMOVED]).into(),
        8 => vec![Entity(0), REMOVED].into(),
        _ => Struct::from_iter([("x", Value::from(2.0)), ("inner", Struct::from_iter([("x", "a")]).into())])
            .into(),
    })
}

/// States for `actors` entities and those before them. Most values are plain numbers.
pub fn states(choices: &mut impl Choices, layout: &Layout, actors: usize) -> Vec<State> {
    let slot = |name| layout.slot(name).unwrap();
    ["v.a", "v.b", "v.s"].into_iter().for_each(|name| layout.publish(slot(name)));
    let numeric = "v.a v.b v.c v.s.x v.s.y q.life_time q.position(0) q.position(1) this";
    let numeric: Vec<_> = numeric.split(' ').map(slot).collect();
    let [id, text, other, held, entity] = ["c.id", "v.text", "c.other", "q.held", "v.e"].map(slot);
    let rarity = choices.pick(&[200, 30, 6]);
    let state = |index| {
        let mut state = State::new(layout, Entity(index as u64));
        state.set(id, index as f32);
        state.set(text, choices.pick(&["a", "b"]));
        state.set(entity, Entity(1));
        for &slot in numeric.iter().chain(&[other, held]) {
            let odd = choices.one_in(if numeric.contains(&slot) { rarity } else { 3 });
            if let Some(value) = if odd { oddity(choices) } else { Some(number(choices).into()) } {
                state.set(slot, value);
            }
        }
        state
    };
    (0..FIRST_ACTOR + actors).map(state).collect()
}
