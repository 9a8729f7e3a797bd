//! An entity's scripts, the game's variables, attachables, and the cost of a fault.

use molang_jit::pack::{Crowd, LoadOptions, Resources};
use molang_jit::{Compile, Engine, Entity, Name, Report, State, Value, World};
use serde_json::json;

use crate::mob::{Mob, codes, shift};
use crate::rig::{BUILDS, POLICIES, Rig, crowd_of, get, play};

#[test]
fn initialize_runs_once_and_each_list_is_one_program() {
    let mob = Mob::playing(shift("v.n")).script("initialize", json!(["t.start = 10;", "v.n = t.start;"]));
    let mob = mob.script("pre_animation", json!(["q.is_alive ? {", "v.n = v.n + 1;", "};"]));
    Rig::new(&mob).expect(0.1, &[11.0, 12.0]);
}

#[test]
fn the_whole_model_scales_after_its_animations() {
    let mob = Mob::playing(shift("v.size = q.health; return 0;")).script("scale", "v.size");
    let mut rig = Rig::new(&mob.script("scaleX", 3).script("scalez", "0.5"));
    assert_eq!(rig.set("q.health", 2.0).frame(0.1).pose().scale().to_array(), [6.0, 2.0, 1.0]);
}

#[test]
fn flags_reach_the_renderer() {
    let read = |mob: &Mob| {
        let mut rig = Rig::new(mob);
        rig.set("q.is_angry", 1.0).frame(0.1);
        let (look, kind) = (rig.appearance(), rig.entity_type());
        let changing =
            [look.hides_held_items(), look.updates_bones_offscreen(), look.updates_effects_offscreen()];
        (
            changing,
            [kind.enables_attachables(), kind.hides_armor(), kind.held_item_ignores_lighting()],
            look.held_item_scale(),
        )
    };
    assert_eq!(read(&Mob::new()), ([false; 3], [false; 3], 1.0));
    let mob =
        Mob::new().script("hide_held_items", "q.is_angry").script("should_update_effects_offscreen", true);
    let mob = mob.with("enable_attachables", json!(true)).with("held_item_ignores_lighting", json!(true));
    assert_eq!(read(&mob.with("held_item_scale", json!(2))), ([true, false, true], [true, false, true], 2.0));
    assert_eq!(read(&Mob::new().with("hide_armor", json!(true))).1, [false, true, false]);
}

#[test]
fn only_the_variables_of_the_game_have_defaults() {
    let mob =
        Mob::playing(shift("10 / v.gliding_speed_value + v.attack_time + v.rail_offset.x + (v.mine ?? 5)"));
    let mut rig = Rig::new(&mob);
    assert_eq!(rig.expect(0.1, &[15.0]).set("v.attack_time", 0.5).expect(0.1, &[15.5]).reports(), []);
}

#[test]
fn an_unset_read_ends_its_own_expression() {
    let bones = json!({"root": {"position": ["v.missing + 1", "v.before", "v.after ?? 7"]}});
    let mob = Mob::playing(json!({"loop": true, "bones": bones}));
    let mut rig = Rig::new(&mob.script("pre_animation", "v.before = 2; v.after = v.missing;"));
    assert_eq!(rig.frame(0.1).bone("root")[..3], [0.0, 2.0, 7.0]);
    assert_eq!(rig.reports(), [Report::Unset("variable.missing".into())]);
}

#[test]
fn a_type_lists_what_it_reads() {
    let mob = Mob::playing(shift("q.health + v.attack_time + q.is_baby + c.other->q.is_angry"));
    let engine = Engine::builder().query("is_baby", |_: &(), _| true).build().unwrap();
    let mob = Resources::load(&engine, &[mob.source()], &LoadOptions::new()).entity("TEST:MOB").unwrap();
    let spelt =
        |names: Vec<Name<'_>>| names.into_iter().map(|name| name.as_str().to_owned()).collect::<Vec<_>>();
    let mut reads = spelt(mob.reads());
    reads.sort();
    assert_eq!(reads, ["context.other", "query.health", "variable.attack_time"]);
    assert_eq!(
        (spelt(mob.reads_of_others()), mob.callbacks()),
        (vec!["query.is_angry".into()], vec!["query.is_baby"])
    );
}

#[test]
fn a_bad_expression_or_file_costs_itself_and_one_message() {
    let bones = json!({"root": {"position": [3, 0, 0], "scale": ["1 +", 2, 2]}});
    let mob = Mob::playing(json!({"loop": true, "bones": bones})).animate(json!(["main", "main"]));
    let mob = mob.file("animations/broken.json", "{\n  \"animations\": ]");
    let resources = mob.load(Compile::Never);
    let [file, expression] = resources.problems() else { panic!("{:?}", codes(resources.problems())) };
    assert_eq!((file.pack(), file.file(), file.line()), ("test", Some("animations/broken.json"), Some(2)));
    assert_eq!((expression.file(), expression.line()), (Some("animations/mob.json"), Some(1)));
    assert!(expression.message().contains("`animation.main`, bone `root`"), "{expression}");
    let mut rig = Rig::lenient(&mob);
    assert_eq!(rig.expect(0.1, &[6.0]).bone("root")[6..], [1.0, 4.0, 4.0]);
    assert!(rig.entity_type().problems().is_empty());
}

#[test]
fn a_missing_animation_is_passed_over() {
    let mob = Mob::playing(shift(1)).animate(json!(["gone", "main"]));
    assert_eq!(codes(mob.load(Compile::Never).problems()), ["missing-animation"]);
    Rig::lenient(&mob).expect(0.1, &[1.0]);
}

#[test]
fn each_expression_follows_the_version_of_its_pack() {
    // Before 1.18.10, conditionals group to the left.
    for (version, x) in [([1, 17, 0], 3.0), ([1, 20, 0], 2.0)] {
        let manifest = json!({"header": {"min_engine_version": version}, "modules": [{"type": "resources"}]});
        Rig::lenient(&Mob::playing(shift("q.is_alive ? 2 : 0 ? 3 : 4")).file("manifest.json", manifest))
            .expect(0.1, &[x]);
    }
}

/// A world of one entity, which holds the attachables.
struct Holder(State);

impl World for Holder {
    fn get(&self, _: Entity, name: Name<'_>) -> Option<Value> {
        self.0.get_public(name)
    }
}

fn holder_and_item() -> Mob {
    let reads = "c.owning_entity->v.shown + c.owning_entity->v.hidden + c.owning_entity->q.life_time";
    let mob = Mob::new().animation(
        "held",
        shift(format!("{reads} + (c.item_slot == 'main_hand') * 100 + c.is_first_person")),
    );
    let mob = mob.script("initialize", "v.shown = 20; v.hidden = 3000; v.helmet = 1;");
    mob.script("variables", json!({"variable.shown": "public"})).attachable(json!({"identifier": "test:item",
        "item": {"test:sword": "c.item_slot == 'main_hand'", "test:shield": "c.item_slot == 'off_hand'"},
        "animations": {"held": "animation.held"}, "scripts": {"parent_setup": "v.helmet = v.shown + 1;", "animate": ["held"]}}))
}

#[test]
fn an_attachable_needs_no_holder() {
    let mut rig =
        Rig::of(BUILDS.map(|build| holder_and_item().built(build).attachable("test:item").unwrap()));
    assert_eq!(rig.expect(0.1, &[100.0]).reports(), []);
    assert_eq!(rig.appearance().items().collect::<Vec<_>>(), ["test:sword"]);
}

#[test]
fn an_attachable_reads_what_its_holder_makes_public() {
    for policy in POLICIES {
        let mut holder = crowd_of(&holder_and_item().entity_type(policy), 1);
        play(&mut holder, 0.5);
        let engine = Engine::<Holder>::builder().policy(policy).build().unwrap();
        let resources = Resources::load(&engine, &[holder_and_item().source()], &LoadOptions::new());
        let item = resources.attachable("test:item").unwrap();
        let mut items = Crowd::new(&item);
        let [held, dropped] = [1, 2].map(|id| items.spawn(Entity(id)));
        items.states_mut().set(held, item.layout().slot("c.owning_entity").unwrap(), Entity(0));
        items.update_poses(&Holder(holder.states().state(0)));
        assert_eq!([held, dropped].map(|index| items.pose(index).channels()[0][0]), [120.5, 100.0]);
    }
}

#[test]
fn parent_setup_writes_the_holder_alone() {
    for policy in POLICIES {
        let resources = holder_and_item().load(policy);
        let mut crowd = crowd_of(&resources.entity("test:mob").unwrap(), 3);
        play(&mut crowd, 0.1);
        crowd.equip(1, &resources.attachable("test:item").unwrap(), &());
        assert_eq!([0, 1, 2].map(|index| get(&crowd, index, "v.helmet").unwrap().to_f32()), [1.0, 21.0, 1.0]);
    }
}

#[test]
fn parent_setup_sees_the_other_holders() {
    let setup = json!({"identifier": "test:item", "scripts": {"parent_setup": "v.seen = c.other->v.shown;"}});
    let mob = Mob::new().script("variables", json!({"variable.shown": "public"})).attachable(setup);
    let resources = mob.load(Compile::Never);
    let mut crowd = crowd_of(&resources.entity("test:mob").unwrap(), 200);
    crate::rig::set(&mut crowd, 150, "v.shown", 7.0);
    crate::rig::set(&mut crowd, 1, "c.other", Entity(150));
    crowd.equip(1, &resources.attachable("test:item").unwrap(), &());
    assert_eq!(get(&crowd, 1, "v.seen"), Some(7.0.into()));
}

#[test]
fn a_binding_names_a_bone_of_the_holder() {
    let bones =
        json!([{"name": "root", "binding": "q.is_angry ? 'leftitem' : 'rightitem'"}, {"name": "arm"}]);
    let mut rig = Rig::new(&Mob::new().geometry("default", bones));
    for (angry, bound) in [(0.0, "rightitem"), (1.0, "leftitem")] {
        rig.set("q.is_angry", angry).frame(0.1);
        let bones = rig.pose().body().bones().iter();
        assert_eq!(bones.map(|bone| rig.appearance().binding(bone)).collect::<Vec<_>>(), [Some(bound), None]);
    }
}
