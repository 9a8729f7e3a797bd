//! Entities, attachables and render controllers.

use crate::pack::{load::Loaded, testing::*};

fn load_entity(kind: &str, body: &str) -> Loaded {
    let loaded =
        load_file(format!(r#"{{"minecraft:{kind}": {{"description": {{"identifier": "x:e", {body}}}}}}}"#));
    assert_eq!(messages(&loaded), [""; 0]);
    loaded
}

#[test]
fn an_attachable_has_every_field() {
    let loaded = load_entity(
        "attachable",
        r#""geometry": {"Default": "geometry.e"}, "materials": {"m": "alpha"}, "textures": {"t": "textures/T"},
        "particle_effects": {"p": "x:p"}, "sound_effects": {"s": {"effect": "x.s"}}, "hide_armor": true,
        "render_controllers": ["one", {"two": "k"}], "item": {"x:item": "l"},
        "scripts": {"initialize": ["a", "b"], "pre_animation": "c", "parent_setup": "d", "animate": [{"w": "e"}],
            "scale": "f", "scaleX": "g", "scalez": "h", "hide_held_items": "i", "should_update_effects_offscreen": "j",
            "variables": {"variable.Seen": "public"}}"#,
    );
    let entity = loaded.definitions.attachables.get("x:e").unwrap();
    assert_eq!(scripts(&**entity).concat(), "a bcdefghijkl");
    let ids = [
        (&entity.geometries, "default"),
        (&entity.materials, "M"),
        (&entity.textures, "t"),
        (&entity.particle_effects, "p"),
        (&entity.sound_effects, "s"),
    ];
    assert_eq!(
        ids.map(|(table, name)| saved(&table.get(name).unwrap().location)),
        ["geometry.e", "alpha", "textures/T", "x:p", "x.s"]
    );
    assert_eq!(entity.scripts.axis_scale.each_ref().map(Option::is_some), [true, false, true]);
    assert_eq!(
        (entity.scripts.is_public.get("seen"), entity.hide_armor, entity.enable_attachables),
        (Some(&true), Some(true), None)
    );
    assert_eq!(show(&entity.render_controllers[0].condition), "1");
}

#[test]
fn old_controllers_play_only_where_there_is_no_animate_list() {
    let played = |scripts: &str| {
        let listed = r#""animations": {"move": "animation.move"}, "animation_controllers": [{"move": "c.move"}, {"look": "c.look"}]"#;
        let loaded = load_entity("client_entity", &format!(r#"{listed}, "scripts": {{{scripts}}}"#));
        let entity = &loaded.definitions.entities[0];
        entity
            .scripts
            .animate
            .iter()
            .map(|play| entity.animation_id(play).unwrap().text.to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(played(""), ["c.move", "c.look"]);
    assert_eq!(played(r#""animate": ["move"]"#), ["animation.move"]);
    assert_eq!(played(r#""animate": ["look"]"#), ["c.look"]);
}

#[test]
fn an_entity_needs_an_identifier() {
    let loaded = load_file(r#"{"minecraft:client_entity": {"description": {}}}"#);
    assert_eq!((codes(&loaded), loaded.definitions.entities.len()), (vec!["missing-field"], 0));
}

#[test]
fn a_render_controller_has_every_field() {
    let loaded = load_file(
        r#"{"render_controllers": {"r": {
            "arrays": {"textures": {"Array.Skins": ["Texture.a", "Array.more"], "Array.bad": ["Texture.a", 1]}},
            "geometry": "a", "textures": ["b", "c"], "materials": [{"*": "d"}], "part_visibility": [{"z*": "e", "A": false}],
            "color": {"r": "f"}, "overlay_color": {"a": "g"}, "is_hurt_color": {"g": "h"}, "on_fire_color": {"b": "i"},
            "uv_anim": {"offset": ["j", 0]}, "light_color_multiplier": "k", "ignore_lighting": true}}}"#,
    );
    let controller = &loaded.definitions.render_controllers[0];
    assert_eq!((codes(&loaded), controller.arrays.len()), (vec!["invalid-field"], 1));
    assert_eq!(scripts(&**controller).concat(), "abcdefghijk");
    let skins = controller.arrays.get("skins").unwrap();
    assert_eq!(saved(&skins.elements[1].location), "Array.more");
    assert_eq!(
        controller.part_visibility.iter().map(|rule| &*rule.pattern.text).collect::<Vec<_>>(),
        ["z*", "A"]
    );
    assert_eq!(
        controller.overlay_color.as_ref().unwrap().rgba.each_ref().map(Option::is_some),
        [false, false, false, true]
    );
    assert_eq!(controller.uv_anim.as_ref().unwrap().scale.each_ref().map(show), ["1", "1"]);
    assert!(controller.ignore_lighting && !controller.filter_lighting);
}
