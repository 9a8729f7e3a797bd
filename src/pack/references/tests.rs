//! Broken references and cycles in small packs.

use serde_json::{Value, json};

use super::*;
use crate::pack::testing::{pack, saved, survey_within};

/// Each problem's code and the text that it points at, then its help.
fn problems(description: Value, controllers: Value) -> Vec<(String, String)> {
    let file = json!({
        "minecraft:client_entity": {"description": description},
        "animation_controllers": controllers,
        "animations": {"animation.mob.walk": {}},
    });
    let all = survey_within(&[], &[pack(&[("a.json", &file.to_string())])], &Limits::default());
    let (mut found, owners) = (all.loaded.problems, all.definitions.into_iter().rev());
    let limits = Limits { controller_depth: usize::MAX, ..Limits::default() };
    check_all(&all.loaded.definitions, owners, &Known::default(), &limits, &mut found);
    let show =
        |p: &Problem| (format!("{} {}", p.code(), saved(p.location().unwrap())), p.help().unwrap().into());
    found.iter().map(show).collect()
}

#[test]
fn every_kind_of_reference_is_followed() {
    let found = problems(
        json!({
            "identifier": "a:mob",
            "animations": {"walk": "animation.mob.wlak", "main": "Controller.Main"},
            "geometry": {"default": "geometry.mob"},
            "render_controllers": ["controller.render.mob"],
            "scripts": {"animate": ["MAIN", "swim"]},
        }),
        json!({"controller.main": {"initial_state": "idel", "states": {
            "idle": {"animations": ["walk", "walks", "walks"], "transitions": [{"gone": 1}, {"IDLE": 1}]},
        }}}),
    );
    let expected = [
        ("missing-animation animation.mob.wlak", "did you mean `animation.mob.walk`?"),
        (
            "missing-render-controller controller.render.mob",
            "define it, or load the pack that does underneath this one",
        ),
        ("missing-geometry geometry.mob", "define it, or load the pack that does underneath this one"),
        ("missing-animation walks", "did you mean `walk`?"),
        ("missing-animation swim", "add the short name to the entity's `animations`"),
        ("missing-state idel", "did you mean `idle`?"),
        ("missing-state gone", "add it to `states`"),
    ];
    assert_eq!(found, expected.map(|(what, help)| (what.to_owned(), help.to_owned())));
}

#[test]
fn a_long_chain_of_diamonds_is_a_cycle_only_when_closed() {
    const LENGTH: usize = 5000;
    for (last, expected) in [("walk", vec![]), ("c7", vec!["controller-cycle c7"])] {
        let mut names = json!({"walk": "animation.mob.walk"});
        let mut controllers = json!({});
        for link in 0..LENGTH {
            let next = if link + 1 < LENGTH { vec![format!("c{}", link + 1); 2] } else { vec![last.into()] };
            names[format!("c{link}")] = json!(format!("controller.{link}"));
            controllers[format!("controller.{link}")] = json!({"states": {"default": {"animations": next}}});
        }
        let entity = json!({"identifier": "a:mob", "animations": names, "scripts": {"animate": ["c0"]}});
        let found = problems(entity, controllers);
        assert_eq!(found.iter().map(|(what, _)| what).collect::<Vec<_>>(), expected);
    }
}
