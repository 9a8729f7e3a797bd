//! Everyday mistakes, each planted in a small add-on that has none.

use super::*;

const FILES: [(&str, &str); 15] = [
    (
        "RP/manifest.json",
        r#"{"header": {"min_engine_version": [1, 21, 0]}, "modules": [{"type": "resources"}]}"#,
    ),
    (
        "RP/entity/crab.json",
        r#"{"format_version": "1.10.0", "minecraft:client_entity": {"description": {
        "identifier": "my:crab", "materials": {"default": "entity_alphatest"}, "geometry": {"default": "geometry.crab"},
        "textures": {"default": "textures/entity/crab"}, "render_controllers": ["controller.render.crab"],
        "animations": {"walk": "animation.walk", "snap": "animation.snap", "main": "controller.animation.crab",
            "look": "animation.common.look_at_target"},
        "particle_effects": {"bubble": "my:bubble"}, "sound_effects": {"click": "mob.crab.click"},
        "scripts": {"pre_animation": ["v.swing = q.get_name == 'pip';"], "animate": ["main", "look"]}}}}"#,
    ),
    (
        "RP/models/crab.json",
        r#"{"minecraft:geometry": [{"description": {"identifier": "geometry.crab"}, "bones": [
        {"name": "Head", "pivot": [0, 0, 0], "binding": ""}, {"name": "claw", "locators": {"pincer": [0, 0, 0]}}]}]}"#,
    ),
    (
        "RP/animations/crab.json",
        r#"{"animations": {
        "animation.walk": {"loop": true, "bones": {"claw": {"rotation": ["v.swing + v.told", 0, 0]}}},
        "animation.snap": {"animation_length": 1, "bones": {"head": {"scale": {"0": 1, "0.5": 2, "0.9": 3, "1": 1}}},
            "particle_effects": {"0": {"effect": "bubble", "locator": "pincer"}}, "sound_effects": {"0.1": {"effect": "click"}}}}}"#,
    ),
    (
        "RP/animation_controllers/crab.json",
        r#"{"animation_controllers": {"controller.animation.crab": {"states": {
        "default": {"animations": ["walk"], "transitions": [{"rest": "q.is_baby"}, {"angry": "q.property('my:mood') == 'cross'"}]},
        "rest": {}, "angry": {"animations": ["snap"]}}}}}"#,
    ),
    (
        "RP/render_controllers/crab.json",
        r#"{"render_controllers": {"controller.render.crab": {"geometry": "Geometry.default",
        "textures": ["Texture.default"], "materials": [{"*": "Material.default"}], "part_visibility": [{"cl*": true}]}}}"#,
    ),
    (
        "RP/particles/bubble.json",
        r#"{"particle_effect": {"description": {"identifier": "my:bubble",
        "basic_render_parameters": {"material": "particles_alpha", "texture": "textures/particle/particles"}},
        "events": {"burst": {"sound_effect": {"event_name": "bubble.bursts"},
            "particle_effect": {"effect": "my:bubble", "type": "emitter", "pre_effect_expression": "v.passed = 1;"}}},
        "components": {"minecraft:particle_lifetime_events": {"expiration_event": "burst"},
            "minecraft:emitter_rate_instant": {"num_particles": "v.passed + v.count + v.tint.r"}}}}"#,
    ),
    ("RP/textures/entity/crab.png", ""),
    (
        "RP/sounds/sound_definitions.json",
        r#"{"sound_definitions": {"mob.crab.click": {},
        "MOB.crab.snap": {}, "MOB.crab.hiss": {}, "MOB.crab.thump": {}, "MOB.crab.burst": {}}}"#,
    ),
    (
        "RP/sounds.json",
        r#"{"entity_sounds": {"entities": {"my:crab": {"variants": {"key": "q.variant",
        "map": {"1": {"events": {"hurt": "mob.crab.snap"}}}}, "events": {"death": {"sound": "mob.crab.hiss"}, "step": ""}}}},
        "interactive_sounds": {"entity_sounds": {"defaults": {"events": {"fall": {"default": {"sound": "mob.crab.thump"}}}}}},
        "individual_named_sounds": {"sounds": {"bubble.bursts": {"sound": "mob.crab.burst"}}}}"#,
    ),
    ("BP/manifest.json", r#"{"header": {"min_engine_version": [1, 21, 0]}, "modules": [{"type": "data"}]}"#),
    (
        "BP/entities/crab.json",
        r#"{"minecraft:entity": {"description": {"identifier": "my:crab",
        "properties": {"my:mood": {"type": "enum", "values": ["calm", "cross"], "default": "calm", "client_sync": true}},
        "animations": {"wet": "controller.animation.wet"}, "scripts": {"animate": [{"wet": "q.health"}]}},
        "events": {"calm_down": {"set_property": {"my:mood": "calm"}, "add": {"component_groups": ["resting"]}},
            "soaked": {"sequence": [{"trigger": "calm_down", "filters": {"any_of": [{"test": "enum_property", "domain": "my:mood", "value": "cross"}]}}]}},
        "component_groups": {"resting": {}},
        "components": {"my:own": {"tags": "not Molang"}}}}"#,
    ),
    (
        "BP/animation_controllers/crab.json",
        r#"{"animation_controllers": {"controller.animation.wet": {"states": {
        "default": {"on_entry": ["@s soaked", "/playanimation @s snap x 0 \"v.told = 1;\""], "transitions": [{"default": "q.scoreboard('x')"}]}}}}}"#,
    ),
    ("BP/scripts/main.js", "map.setFloat('count', 2); map.setColorRGB(`variable.tint`, red);"),
    (
        "BP/features/rock.json",
        r#"{"minecraft:conditional_list": {}, "minecraft:cave_carver_feature": {"width_modifier": "q.noise(1, 2)"}}"#,
    ),
];

/// The findings when the first `old` of the add-on is `new`, each with any suggestion.
fn planted(old: &str, new: &str) -> String {
    let at =
        FILES.iter().position(|file| file.1.contains(old)).unwrap_or_else(|| panic!("no file has {old}"));
    let files = FILES
        .iter()
        .enumerate()
        .map(|(index, file)| (file.0, file.1.replacen(old, new, usize::from(index == at))));
    let problems = checker().check(&[PackSource::files("addon", files)]);
    let meant = |problem: &Problem| {
        problem.help().and_then(|help| help.strip_prefix("did you mean")).unwrap_or_default().to_owned()
    };
    Vec::from_iter(
        shown(&problems).into_iter().zip(&problems).map(|(found, problem)| found + &meant(problem)),
    )
    .join("; ")
}

#[test]
fn the_addon_is_clean_without_a_base() {
    assert_eq!(planted("header", "header"), "");
}

#[test]
fn each_mistake_gives_its_finding() {
    let mistakes = [
        (r#"{"claw": {"rot"#, r#"{"claws": {"rot"#, "missing-bone claws `claw`?"),
        (r#"{"claw": {"rot"#, r#"{"tentacle": {"rot"#, "missing-bone tentacle"),
        ("cl*", "leg*", "missing-bone leg*"),
        (r#""locator": "pincer""#, r#""locator": "pinsir""#, "missing-locator pinsir `pincer`?"),
        (r#""effect": "bubble""#, r#""effect": "bubbles""#, "missing-particle bubbles `bubble`?"),
        (r#""effect": "click""#, r#""effect": "clack""#, "missing-sound clack `click`?"),
        ("my:bubble", "my:buble", "missing-particle my:buble `my:bubble`?"),
        (
            r#""effect": "my:bubble""#,
            r#""effect": "minecraft:heart_partcle""#,
            "missing-particle minecraft:heart_partcle `minecraft:heart_particle`?",
        ),
        ("mob.crab.click", "mob.crab.clikc", "missing-sound mob.crab.clikc `mob.crab.click`?"),
        ("mob.crab.click", "mob.pig.say", ""),
        ("mob.crab.snap", "mob.crab.snaps", "missing-sound mob.crab.snaps `mob.crab.snap`?"),
        ("mob.crab.hiss", "mob.crab.hisss", "missing-sound mob.crab.hisss `mob.crab.hiss`?"),
        ("mob.crab.snap", "mob.crab.snpa", "missing-sound mob.crab.snpa `mob.crab.snap`?"),
        ("mob.crab.snap", "mob.crab.snap2", ""),
        ("mob.crab.snap", "mob.crab.snap_b", ""),
        (r#""q.is_baby"}"#, r#""math.random(0, 1) <= 0.5"}, {"angry": "math.random(0, 1) <= 0.5"}"#, ""),
        (r#""q.is_baby"}"#, r#""q.health <= 5"}, {"angry": "q.health <= 5"}"#, "never-plays angry"),
        (
            r#""q.is_baby"}"#,
            r#""q.is_baby"}, {"rest": "v.swing = 1; return 0;"}, {"angry": "q.is_baby"}"#,
            "",
        ),
        (r#"{"rest": "q.is_baby"}"#, r#"{"nope": "q.is_baby"}, {"rest": "q.is_baby"}"#, "missing-state nope"),
        (
            "v.swing = q.get",
            "v.swng = v.swng + 1; v.swing = q.get",
            "unset-variable v.swng `variable.swing`?",
        ),
        ("q.is_baby", "q.property('my:mood') == 'cross'", "never-plays angry"),
        ("v.swing = q.get", "v.speed = v.speed + 1; v.swing = q.get", "unset-variable v.speed"),
        ("mob.crab.thump", "mob.crab.thupm", "missing-sound mob.crab.thupm `mob.crab.thump`?"),
        ("mob.crab.burst", "mob.crab.brust", "missing-sound mob.crab.brust `mob.crab.burst`?"),
        ("bubble.bursts", "bubble.brusts", "missing-sound bubble.brusts `bubble.bursts`?"),
        ("bubble.bursts", "mob.crab.click", ""),
        ("bubble.bursts", "drip.water.pointed_dripstone", ""),
        ("q.is_baby", "false", "never-plays rest"),
        (r#""q.is_baby""#, "0", "never-plays rest"),
        ("entity/crab\"", "entity/carb\"", "missing-texture textures/entity/carb `textures/entity/crab`?"),
        ("entity/crab\"", "blocks/anything.png\"", ""),
        ("particle/particles", "particle/mine", "missing-texture textures/particle/mine"),
        ("entity_alphatest", "entity_alphatset", "missing-material entity_alphatset `entity_alphatest`?"),
        (
            "look_at_target",
            "look_at_taget",
            "missing-animation animation.common.look_at_taget `animation.common.look_at_target`?",
        ),
        (r#"t": "burst""#, r#"t": "bust""#, "missing-event bust `burst`?"),
        ("('my:mood')", "('my:moood')", "missing-property my:moood `my:mood`?"),
        (r#"{"my:mood": "calm"}"#, r#"{"my:moood": "calm"}"#, "missing-property my:moood `my:mood`?"),
        ("'cross'", "'Cross'", "never-equal Cross `cross`?"),
        ("('my:mood')", "('mood')", "missing-property mood `my:mood`?"),
        (
            "q.property('my:mood')",
            "q.has_property('my:big') && Q.Property('my:moood')",
            "missing-property my:moood `my:mood`?",
        ),
        ("q.property('my:mood')", "q.has_property('my:big') && q.property('my:big')", ""),
        ("q.property('my:mood')", "c.other->q.property('my:big')", ""),
        (r#"{"my:mood": "calm"}"#, r#"{"my:mood": "'clam'"}"#, "never-equal 'clam' `calm`?"),
        (r#"n": "my:mood""#, r#"n": "my:moood""#, "missing-property my:moood `my:mood`?"),
        (r#"n": "my:mood""#, r#"n": "my:moood", "subject": "other""#, ""),
        (r#"e": "cross""#, r#"e": "crass""#, "never-equal crass `cross`?"),
        ("@s soaked", "@s soked", "missing-event @s soked `soaked`?"),
        (r#"r": "calm_down""#, r#"r": "calmdown""#, "missing-event calmdown `calm_down`?"),
        (r#"["resting"]"#, r#"["rest"]"#, "missing-component-group rest `resting`?"),
        (r#"r": "my:crab""#, r#"r": "my:crabb""#, "missing-entity my:crabb `my:crab`?"),
        ("mob.crab.click", "mob.grab.click", ""),
        (r#"length": 1,"#, r#"length": 1, "timeline": {"2": "/say late"},"#, "never-plays animation.snap"),
        (
            "v.swing = q.get_name == 'pip'",
            "v.swing = math.mod(v.swing + 1, 9)",
            "unset-variable v.swing; unset-variable v.swing",
        ),
        ("v.swing = q.get_name == 'pip'", "v.swing = (v.swing ?? 0) + 1", ""),
        (r#"["walk"]"#, r#"["animation.walk"]"#, "missing-animation animation.walk `walk`?"),
        ("q.is_baby", "sin(1)", "syntax sin `math.sin`?"),
        ("q.is_baby", "2.00", "never-plays angry"),
        ("'cross'", "1", "never-equal 1"),
        (r#""client_sync": true"#, r#""client_sync": false"#, "unsynced-property my:mood"),
        ("q.is_baby", "q.is_baby == 'true'", "never-equal 'true'"),
        ("'pip'", "'Pip'", "never-equal 'Pip'"),
        (r#"["main", "look"]"#, r#"["look"]"#, "never-plays controller.animation.crab"),
        (r#"{"rest": "q.is_baby"}, "#, "", "never-plays rest"),
        ("q.is_baby", "1", "never-plays angry"),
        (r#"length": 1"#, r#"length": 0.6"#, "never-plays head"),
        (r#""0.1": {"#, r#""1.1": {"#, "never-plays click"),
        (r#""loop": true, "#, "", "no-loop animation.walk"),
        (r#""0.5": 2"#, r#""0.5": {"post": 2}"#, "missing-pre head"),
        (
            r#""0.5": 2, "0.9": 3"#,
            r#""0.5": {"pre": 2, "post": 2, "lerp_mode": "catmullrom"}, "0.9": "v.swing""#,
            "spline-expression head",
        ),
        ("q.is_baby", "q.scoreboard('x')", "unavailable-query q.scoreboard('x')"),
        ("q.is_baby", "q.noise(1, 2)", "unavailable-query q.noise(1, 2)"),
        ("q.health", "q.is_attached", "unavailable-query q.is_attached"),
        ("q.health", "q.trade_experience", "unavailable-query q.trade_experience"),
        ("q.health", "q.helth", "unknown-query q.helth `query.health`?"),
        ("q.noise", "q.noice", "unknown-query q.noice `query.noise`?"),
        ("q.variant", "q.varient", "unknown-query q.varient `query.variant`?"),
        (
            "animation.wet\"}",
            "animation.wte\"}",
            "missing-animation controller.animation.wte `controller.animation.wet`?",
        ),
        ("v.swing + v.told", "(v.swing + v.told + 1) + (-v.swing - v.told)", "optimiser-cancel v.told"),
        ("setFloat('count'", "log('count'", "unset-variable v.count"),
        ("\"loop\"", "\"looop\"", "no-loop animation.walk; unknown-field looop `loop`?"),
        (
            "\"render_controllers\": [",
            "\"render_controller\": [",
            "unknown-field render_controller `render_controllers`?",
        ),
        ("\"pivot\"", "\"pivit\"", "unknown-field pivit `pivot`?"),
        ("\"pivot\"", "\"made_by\"", ""),
        (
            "rate_instant",
            "rate_instnat",
            "unknown-field minecraft:emitter_rate_instnat `emitter_rate_instant`?",
        ),
        ("\"locator\"", "\"locater\"", "unknown-field locater `locator`?"),
        (
            "\"loop\": true",
            "\"loop\": \"hold_on_last_frames\"",
            "no-loop animation.walk; invalid-field \"hold_on_last_frames\" `hold_on_last_frame`?",
        ),
    ];
    let wrong = mistakes
        .iter()
        .map(|&(old, new, expected)| (new, planted(old, new), expected))
        .filter(|it| it.1 != it.2);
    assert_eq!(Vec::from_iter(wrong), []);
}

#[test]
fn a_shared_animation_may_move_a_bone_that_only_some_models_have() {
    let other = [
        (
            "entity/shrimp.json",
            r#"{"minecraft:client_entity": {"description": {"identifier": "my:shrimp",
            "geometry": {"default": "geometry.shrimp"}, "animations": {"walk": "animation.walk"}, "scripts": {"animate": ["walk"]}}}}"#,
        ),
        ("models/shrimp.json", r#"{"geometry.shrimp": {"bones": [{"name": "tail"}]}}"#),
    ];
    let (addon, shrimp) = (PackSource::files("addon", FILES), PackSource::files("shrimp", other));
    assert_eq!(shown(&checker().check(&[addon.clone(), shrimp.clone()])), [""; 0]);
    // One from underneath that moves nothing at all is a mistake of the entity's.
    assert_eq!(shown(&checker().base(addon).check(&[shrimp])), ["missing-bone animation.walk"]);
}

#[test]
fn an_addition_to_one_of_the_games_entities_may_use_its_names() {
    let files = [
        (
            "player.json",
            r#"{"minecraft:client_entity": {"description": {"identifier": "minecraft:player",
            "scripts": {"pre_animation": ["v.mine = v.tcos0;"], "animate": ["root", "rooot"]}}}}"#,
        ),
        (
            "tall.json",
            r#"{"geometry.tall:geometry.humanoid": {"bones": [{"name": "horn", "parent": "head"}]},
            "geometry.taller:geometry.tall": {"bones": [{"name": "tip", "parent": "hat"}]}, "geometry.b:geometry.nosuch": {}}"#,
        ),
    ];
    assert_eq!(
        shown(&checker().check(&[PackSource::files("pack", files)])),
        ["missing-animation rooot", "missing-parent geometry.b:geometry.nosuch"]
    );
}

#[test]
fn sounds_may_be_those_of_a_base_or_of_the_game() {
    let defining = |name, sounds: &[&str]| {
        let keys = Vec::from_iter(sounds.iter().map(|sound| format!(r#""{sound}": {{}}"#)));
        [
            ("sounds/sound_definitions.json", format!("{{{}}}", keys.join(","))),
            ("manifest.json", FILES[0].1.into()),
        ]
        .map(|(path, text)| (format!("{name}/{path}"), text))
    };
    let base = PackSource::files("base", defining("base", &["mob.crab.clicks", "mob.crab.rattle"]));
    let events = r#"{"individual_event_sounds": {"events": {"a": "mob.crab.clicks", "b": "mob.skeleton.say", "c": "mob.crab.ratle", "d": "block.bell.hit"}}}"#;
    let own = defining("top", &["mob.crab.click", "mob.skeletron.say", "block.bell.hits"]);
    let top = [PackSource::files("top", own.into_iter().chain([("top/sounds.json".into(), events.into())]))];
    assert_eq!(shown(&checker().base(base).check(&top)), ["missing-sound mob.crab.ratle"]);
    assert_eq!(shown(&checker().dialect(crate::Dialect::Java).check(&top)), [""; 0]);
}

#[test]
fn an_early_read_is_no_fault_of_one_of_the_games_entities() {
    let entity = |id: &str, script: &str| {
        let description = serde_json::json!({"identifier": id, "scripts": {"pre_animation": [script]}});
        (
            format!("{}.json", &id[..2]),
            serde_json::json!({"minecraft:client_entity": {"description": description}}).to_string(),
        )
    };
    let files = [entity("my:a", "v.tcos0 = v.tcos0 + 1;"), entity("minecraft:zombie", "v.k = v.tcos0;")];
    let problems = checker().check(&[PackSource::files("pack", files)]);
    assert_eq!(Vec::from_iter(problems.iter().map(Problem::file)), [Some("my.json")]);
}

#[test]
fn a_missing_name_points_to_the_broken_file_that_has_it() {
    let files = FILES.map(|(name, text)| (name, text.replace(r#""loop": true,"#, r#""loop": true:"#)));
    let problems = checker().check(&[PackSource::files("addon", files)]);
    let missing = problems.iter().find(|it| it.code() == ProblemCode::MissingAnimation).unwrap();
    assert_eq!(missing.help(), Some("mend `animations/crab.json`, which has it and is not valid JSON"));
}

#[test]
fn many_findings_hide_no_slip() {
    let textures = String::from_iter((0..300).map(|at| format!(r#""t{at}": "textures/nowhere/{at}", "#)));
    let old = r#""materials": {"default": "entity_alphatest"}, "geometry": {"default": "geometry.crab"},
        "textures": {"#;
    let found = planted(old, &(old.replace("alphatest", "alphatset") + &textures));
    assert!(found.starts_with("missing-material entity_alphatset `entity_alphatest`?"), "{found}");
}

#[test]
fn a_file_that_its_pack_passes_over_is_not_called_clean() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in FILES.into_iter().chain([("RP/ui/a.json", "{bad")]) {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let codes = |name| {
        Vec::from_iter(
            checker().check(&[PackSource::path(folder.path().join(name))]).iter().map(Problem::code),
        )
    };
    assert_eq!((codes("RP/ui/a.json"), codes("RP/models/crab.json")), (vec![ProblemCode::Skipped], vec![]));
}
