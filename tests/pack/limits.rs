//! Each limit on an entity, on both sides of its edge.

use molang_jit::{Compile, Limits, Report};
use serde_json::json;

use crate::mob::{Mob, codes, shift};
use crate::rig::{Rig, crowd_of, get};

/// Controllers `depth` deep, each of which plays the next `width` times, around the animation `leaf`.
pub fn nested(depth: usize, width: usize, leaf: serde_json::Value) -> Mob {
    let name = |level: usize| if level == depth { "leaf".into() } else { format!("c{level}") };
    let mob = Mob::new().animation("leaf", leaf).animate(json!([name(0)]));
    (0..depth).fold(mob, |mob, level| {
        mob.controller(&name(level), json!({"default": {"animations": vec![name(level + 1); width]}}))
    })
}

#[test]
fn frame_work_is_shared_by_a_frame_and_comes_back() {
    let count = "loop(q.health, { v.n = v.n + 1; }); return v.n;";
    let mob = Mob::playing(shift(count)).script("pre_animation", format!("v.n = 0; {count}"));
    let mut rig = Rig::new(&mob.limit(|limits| limits.frame_work = 100));
    assert_eq!(rig.set("q.health", 50.0).expect(0.1, &[100.0, 100.0]).reports(), []);
    assert_eq!(rig.set("q.health", 51.0).expect(0.1, &[0.0]).number("v.n"), 100.0);
    assert_eq!(rig.reports(), [Report::BudgetSpent]);
    rig.set("q.health", 2.0).expect(0.1, &[4.0]);
}

#[test]
fn frame_work_covers_timelines_and_nested_controllers() {
    let leaf = json!({"timeline": {"0": "loop(1000000, { v.n = v.n + 1; });"}});
    let mob = nested(3, 3, leaf).script("initialize", "v.n = 0;").limit(|limits| limits.frame_work = 5000);
    assert_eq!(Rig::new(&mob).frame(0.1).number("v.n"), 5000.0);
}

/// The lowest value of a limit at which the entity has no problems. At every value below, it has
/// a problem and still runs.
fn edge(mob: &Mob, x: f32, set: fn(&mut Limits, usize)) -> usize {
    let fits = |&value: &usize| {
        let mob = mob.clone().limit(|limits| set(limits, value));
        let (mut rig, loads) = (Rig::lenient(&mob), mob.load(Compile::Never).problems().is_empty());
        let found = rig.frame(0.1).pose().channels().first().map(|root| root[0]);
        assert_eq!(found == Some(x), loads && rig.entity_type().problems().is_empty(), "at {value}");
        found == Some(x)
    };
    (0..1000).find(fits).expect("it is small")
}

#[test]
fn entity_size_counts_every_use() {
    let edges = [1, 2, 3].map(|uses| {
        edge(&nested(1, uses, shift("q.is_alive + 1")), 2.0 * uses as f32, |limits, size| {
            limits.entity_size = size
        })
    });
    assert!(edges[0] + 10 < edges[1] && edges[1] + 10 < edges[2], "{edges:?}");
    let refused = nested(1, 1, shift(1)).limit(|limits| limits.entity_size = 5).entity_type(Compile::Never);
    let message =
        "`test:mob` needs more than 5 instructions and parts (limit `entity_size`), and is left out";
    assert_eq!(refused.problems().iter().map(|problem| problem.message()).collect::<Vec<_>>(), [message]);
}

#[test]
fn entity_size_bounds_a_parent_setup() {
    for (statements, worn, reports) in
        [(10, Some(10.0.into()), vec![]), (1000, None, vec![Report::BudgetSpent])]
    {
        let setup = "v.worn = (v.worn ?? 0) + 1;".repeat(statements);
        let mob =
            Mob::new().attachable(json!({"identifier": "test:item", "scripts": {"parent_setup": setup}}));
        let resources = mob.limit(|limits| limits.entity_size = 2000).load(Compile::Never);
        let mut crowd = crowd_of(&resources.entity("test:mob").unwrap(), 1);
        crowd.equip(0, &resources.attachable("test:item").unwrap(), &());
        assert_eq!(get(&crowd, 0, "v.worn"), worn);
        assert_eq!(crowd.states_mut().take_reports().map(|(_, report)| report).collect::<Vec<_>>(), reports);
    }
}

#[test]
fn controller_depth_costs_the_entry_that_is_too_deep() {
    assert_eq!(edge(&nested(4, 1, shift(1)), 1.0, |limits, depth| limits.controller_depth = depth), 4);
    Rig::new(&nested(32, 1, shift(1))).expect(0.1, &[1.0]);
    let mob = nested(33, 1, shift(1)).animate(json!(["c0", "c0", {"leaf": 5}]));
    Rig::lenient(&mob).expect(0.1, &[5.0]);
    assert_eq!(codes(mob.load(Compile::Never).problems()), ["limit-exceeded"]);
}

#[test]
fn names_count_variables_and_clocks() {
    let edges = [1, 2].map(|uses| {
        edge(&nested(1, uses, shift("v.x = 1; return q.anim_time > 0;")), uses as f32, |limits, names| {
            limits.names = names
        })
    });
    // An endless clock has a residual.
    assert_eq!(edges[0] + 2, edges[1]);
}

#[test]
fn array_elements_counts_what_is_spliced_in() {
    let arrays = json!({"textures": {"Array.all": ["Array.two", "Array.two"], "Array.two": ["Texture.a", "Texture.a"]}});
    let mob = Mob::new().with("textures", json!({"a": "A"}));
    let mob = mob.render(
        "main",
        json!({"arrays": arrays, "textures": ["Array.all[q.variant]", "Array.two[q.variant]"]}),
    );
    for (limit, first, problems) in [(4, Some("A"), 0), (3, None, 1)] {
        let mut rig = Rig::lenient(&mob.clone().limit(|limits| limits.array_elements = limit));
        let textures: Vec<_> = rig.frame(0.1).appearance().draws().flat_map(|draw| draw.textures()).collect();
        assert_eq!(textures, [first, Some("A")]);
        assert_eq!(rig.entity_type().problems().len(), problems);
    }
}

#[test]
fn a_name_may_have_1024_bytes() {
    for (length, problems) in [(1024, &[][..]), (1025, &["limit-exceeded"])] {
        let mob =
            Mob::playing(json!({"loop": true, "bones": {"b".repeat(length): {}, "root": {"position": 1}}}));
        assert_eq!(codes(mob.load(Compile::Never).problems()), problems);
        Rig::lenient(&mob).expect(0.1, &[1.0]);
    }
}

#[test]
fn the_deepest_expression_runs_in_the_deepest_controller_on_a_small_stack() {
    let shapes: [fn(usize) -> String; 5] = [
        |depth| format!("{}q.is_alive{}", "(".repeat(depth), ")".repeat(depth)),
        |depth| format!("{}q.is_alive{}", "math.abs(".repeat(depth), ")".repeat(depth)),
        |depth| format!("q.is_alive{}", " * q.is_alive".repeat(depth)),
        |depth| format!("{}1", "q.is_baby ? v.unset : ".repeat(depth)),
        |depth| format!("{}v.x = 1;{} return v.x;", "loop(q.is_alive, {".repeat(depth), "});".repeat(depth)),
    ];
    let check = move || {
        for shape in shapes {
            let leaf =
                |depth| json!({"loop": true, "bones": {"root": {"position": {"0": [shape(depth), 0, 0]}}}});
            let accepted =
                |&depth: &usize| Mob::playing(leaf(depth)).load(Compile::Never).problems().is_empty();
            let deepest = (1..=513).collect::<Vec<_>>().partition_point(accepted);
            assert!((100..513).contains(&deepest), "{deepest} of {}", shape(2));
            Rig::lenient(&nested(32, 1, leaf(deepest))).expect(0.1, &[1.0]);
        }
    };
    let stack = if cfg!(debug_assertions) { 8 << 20 } else { 512 << 10 };
    std::thread::Builder::new().stack_size(stack).spawn(check).unwrap().join().unwrap();
}

#[test]
fn frame_effects() {
    let sounds =
        json!({"loop": true, "sound_effects": {"0": [{"effect": "s"}, {"effect": "s"}, {"effect": "s"}]}});
    for (limit, reports) in [(3, vec![]), (2, vec![molang_jit::Report::TooManyEffects])] {
        let mut mob = Mob::playing(sounds.clone());
        mob.limits.frame_effects = limit;
        let mut rig = Rig::lenient(&mob);
        assert_eq!((rig.frame(0.1).effects().len(), rig.reports()), (limit, reports));
    }
}
