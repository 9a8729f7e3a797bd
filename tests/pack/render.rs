//! Render controllers.

use molang_jit::pack::{ColorKind, Draw};
use serde_json::{Value as Json, json};

use crate::mob::Mob;
use crate::rig::Rig;

fn dressed(controller: Json) -> Mob {
    let names = json!({"a": "A", "b": "B", "c": "C"});
    let bones = ["Head", "leftArm", "rightArm", "leftLeg"].map(|name| json!({"name": name}));
    let mob = Mob::new().geometry("default", json!(bones)).geometry("small", json!([{"name": "Head"}]));
    mob.with("textures", names.clone()).with("materials", names).render("main", controller)
}

fn draw(rig: &mut Rig) -> Draw<'_> {
    rig.frame(0.1).appearance().draws().next().unwrap()
}

#[test]
fn every_controller_whose_condition_holds_draws() {
    let listed = json!(["controller.render.main", {"controller.render.glow": "q.is_charged"}]);
    let mut rig = Rig::new(&dressed(json!({})).render("glow", json!({})).with("render_controllers", listed));
    for (charged, count) in [(0.0, 1), (1.0, 2), (0.0, 1)] {
        let draws = rig.set("q.is_charged", charged).frame(0.1).appearance().draws();
        let expected = &["controller.render.main", "controller.render.glow"][..count];
        assert_eq!(draws.map(|draw| draw.controller()).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn arrays_are_spliced_and_their_indices_wrap() {
    let arrays = json!({"textures": {"Array.all": ["Texture.a", "Array.rest"], "Array.rest": ["Texture.b", "Texture.c"]}});
    let mut rig =
        Rig::new(&dressed(json!({"arrays": arrays, "textures": ["Array.all[q.variant]", "Texture.c"]})));
    for (variant, texture) in [(0.0, "A"), (1.9, "B"), (2.0, "C"), (7.0, "B"), (-1.0, "A"), (f32::NAN, "A")] {
        assert_eq!(
            draw(rig.set("q.variant", variant)).textures().collect::<Vec<_>>(),
            [Some(texture), Some("C")]
        );
    }
}

#[test]
fn arrays_belong_to_one_controller() {
    let picking = |texture: &str| json!({"arrays": {"textures": {"Array.own": [texture]}}, "textures": ["Array.own[0]"]});
    let mob = dressed(picking("Texture.a")).render("other", picking("Texture.b"));
    let mut rig = Rig::new(
        &mob.with("render_controllers", json!(["controller.render.main", "controller.render.other"])),
    );
    let textures: Vec<_> = rig.frame(0.1).appearance().draws().flat_map(|draw| draw.textures()).collect();
    assert_eq!(textures, [Some("A"), Some("B")]);
}

#[test]
fn resources_pass_through_conditionals() {
    let controller = json!({"geometry": "q.is_baby ? Geometry.small : Geometry.default",
        "textures": ["q.is_baby ? Texture.missing : Texture.B", "Material.a"]});
    let mut rig = Rig::lenient(&dressed(controller));
    for (is_baby, model, texture) in [(0.0, "geometry.default", Some("B")), (1.0, "geometry.small", None)] {
        let draw = draw(rig.set("q.is_baby", is_baby));
        assert_eq!((draw.model().unwrap().id(), draw.textures().collect()), (model, vec![texture, None]));
    }
}

#[test]
fn the_last_matching_rule_wins_and_only_materials_heed_case() {
    let mut rig = Rig::new(&dressed(json!({"geometry": "Geometry.default",
        "materials": [{"*": "Material.a"}, {"*Arm": "Material.b", "l*t*m": "Material.c"}, {"head": "Material.c"}],
        "part_visibility": [{"LEFT*": false}, {"*leg": "q.is_angry"}]})));
    for angry in [false, true] {
        let draw = draw(rig.set("q.is_angry", angry.into()));
        let bones = draw.model().unwrap().bones().iter();
        let found: Vec<_> = bones.map(|bone| (draw.material(bone).unwrap(), draw.is_visible(bone))).collect();
        assert_eq!(found, [("A", true), ("C", false), ("B", true), ("A", angry)]);
    }
}

#[test]
fn colours_start_from_what_the_engine_would_use() {
    let mut rig = Rig::new(&dressed(json!({"color": {"r": "this * 0.5", "g": "q.health", "b": 0},
        "overlay_color": {"r": "this", "g": "this", "b": "this", "a": "this + 0.25"}, "on_fire_color": {"a": 1}})));
    let kinds = [ColorKind::Base, ColorKind::Overlay, ColorKind::Hurt, ColorKind::OnFire];
    let found = draw(rig.set("q.health", 0.75).set("c.overlay_color_g", 0.5));
    let expected =
        [Some([0.5, 0.75, 0.0, 1.0]), Some([0.0, 0.5, 0.0, 0.25]), None, Some([0.0, 0.0, 0.0, 1.0])];
    assert_eq!(kinds.map(|kind| found.color(kind)), expected);
}

#[test]
fn texture_coordinates_and_light_have_defaults() {
    let read = |controller| {
        let mut rig = Rig::new(&dressed(controller));
        let draw = draw(rig.set("q.health", 3.0));
        let lighting = (draw.ignores_lighting(), draw.filters_lighting());
        (draw.uv_offset(), draw.uv_scale(), draw.light_color_multiplier(), lighting)
    };
    assert_eq!(read(json!({})), ([0.0; 2], [1.0; 2], 1.0, (false, false)));
    let controller = json!({"uv_anim": {"offset": ["q.health", 0.5], "scale": [2, "q.health + 1"]},
        "light_color_multiplier": "q.health / 2", "ignore_lighting": true, "filter_lighting": true});
    assert_eq!(read(controller), ([3.0, 0.5], [2.0, 4.0], 1.5, (true, true)));
}

#[test]
fn it_sees_what_the_pose_assigned() {
    let mob =
        dressed(json!({"light_color_multiplier": "v.glow"})).script("scale", "v.glow = q.health; return 1;");
    assert_eq!(draw(Rig::new(&mob).set("q.health", 4.0)).light_color_multiplier(), 4.0);
}
