//! The animations of Java mods. `easings.tsv` holds values that GeckoLib 5.5 computed.

use molang_jit::pack::{Checker, EffectKind, LoadOptions, PackSource, Resources};
use molang_jit::{Compile, Dialect, Engine};
use serde_json::{Value as Json, json};

use crate::loading::zip;
use crate::mob::{clock, codes, shift};
use crate::rig::{BUILDS, Build, Rig, assert_near, crowd_of, play};

const GECKO: &str = "assets/mod/animations/fox.animation.json";
const COBBLEMON: &str = "assets/mod/bedrock/fox/fox.animation.json";

fn file(path: &str, animations: Json) -> (String, String) {
    (path.into(), json!({"geckolib_format_version": 2, "animations": animations}).to_string())
}

fn load(source: &PackSource, build: Build) -> Resources {
    let engine = Engine::builder().policy(build.policy()).build().unwrap();
    Resources::load(&engine, std::slice::from_ref(source), &build.options(&LoadOptions::new()))
}

#[track_caller]
fn rig(path: &str, animation: Json) -> Rig {
    let source = PackSource::files("mod", [file(path, json!({"idle": animation}))]);
    assert_eq!(codes(&Checker::new(&Engine::new()).check(std::slice::from_ref(&source))), [""; 0]);
    Rig::of(BUILDS.map(|build| load(&source, build).animation("idle", None).unwrap()))
}

fn keyed(keys: Json) -> Json {
    json!({"loop": "hold_on_last_frame", "anim_time_update": "v.t", "bones": {"root": {"position": keys}}})
}

fn at(rig: &mut Rig, time: f32) -> f32 {
    rig.set("v.t", time).frame(0.0).bone("root")[0]
}

#[test]
fn every_easing_has_geckolibs_values() {
    let rows: Vec<Vec<_>> =
        include_str!("easings.tsv").lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows.len(), 441);
    for rows in rows.chunk_by(|a, b| a[..2] == b[..2]) {
        let (name, argument) = (rows[0][0], rows[0][1].parse::<f32>().ok());
        // The argument as a number, and as Molang that is not constant.
        for arguments in
            [json!(argument.as_slice()), json!(argument.map(|it| format!("{it} + v.zero")).as_slice())]
        {
            let to = json!({"vector": [1, 0, 0], "easing": name.to_uppercase(), "easingArgs": arguments});
            let mut rig = rig(GECKO, keyed(json!({"0": [0, 0, 0], "1": to})));
            for row in rows {
                let (found, expected) =
                    (at(&mut rig, row[2].parse().unwrap()), row[3].parse::<f32>().unwrap());
                assert!((found - expected).abs() < 1e-5, "{row:?} gives {found}");
            }
        }
    }
}

#[test]
fn the_key_being_reached_governs_its_segment() {
    let keys = json!({
        "0": {"vector": [0, 0, 0], "easing": "easeOutBounce"},
        "1": {"vector": ["100 + v.zero", 0, 0], "easing": "easeInQuad", "lerp_mode": "catmullrom"},
        "2": {"post": [0, 0, 0], "easing": "step", "easingArgs": [4]},
        "3": {"pre": {"vector": [10, 0, 0]}, "lerp_mode": "step"},
    });
    let mut rig = rig(GECKO, keyed(keys));
    assert_near([0.5, 1.0, 1.3, 1.75, 2.5].map(|time| at(&mut rig, time)), [25.0, 100.0, 75.0, 50.0, 5.0]);
}

#[test]
fn a_spline_curves_if_either_end_asks() {
    let keys = |last| json!({"0": 0, "1": 10, "2": {"post": 30, "lerp_mode": "catmullrom"}, "3": last});
    let mut plain = rig(GECKO, keyed(keys(json!(0))));
    assert_near([0.5, 1.5, 2.5].map(|time| at(&mut plain, time)), [5.0, 22.5, 16.25]);
    assert_near([at(&mut rig(GECKO, keyed(keys(json!({"pre": 0, "post": 99})))), 1.5)], [22.5]);
}

#[test]
fn easings_that_cannot_play_are_linear_and_reported() {
    for (easing, code) in [("bezier", "unsupported-easing"), ("step", "invalid-field")] {
        let keys = json!({"0": 0, "1": {"vector": [8, 0, 0], "easing": easing, "easingArgs": [1]}});
        let source = PackSource::files("mod", [file(GECKO, json!({"idle": keyed(keys)}))]);
        assert_eq!(codes(load(&source, Build::Interpreted).problems()), [code]);
        assert_eq!(
            at(&mut Rig::of(BUILDS.map(|it| load(&source, it).animation("idle", None).unwrap())), 0.25),
            2.0
        );
    }
}

#[test]
fn clocks_are_geckolibs_except_under_bedrock() {
    rig(GECKO, clock(json!({}))).expect(1.0, &[1.0, 2.0, 3.0]);
    rig(GECKO, clock(json!({"loop": "mod:custom", "animation_length": 1.5}))).expect(1.0, &[1.0, 0.0]);
    rig(GECKO, clock(json!({"loop": "loop", "animation_length": 1.5}))).expect(1.0, &[1.0, 0.5]);
    rig(GECKO, clock(json!({"loop": "hold_on_last_frame", "animation_length": 1.5})))
        .expect(1.0, &[1.0, 1.5]);

    rig(COBBLEMON, clock(json!({"loop": true, "animation_length": 1.5}))).expect(1.0, &[1.0, 2.0]);
    rig(COBBLEMON, clock(json!({"loop": "hold_on_last_frame", "animation_length": 1.5})))
        .expect(1.0, &[1.0, 0.0]);
    let ramp = |mut fields: Json| {
        fields["bones"] = json!({"root": {"position": {"0": 0, "1.5": 3}}});
        fields
    };
    rig(COBBLEMON, ramp(json!({"loop": true}))).expect(1.0, &[2.0, 3.0]);
    rig(COBBLEMON, ramp(json!({"loop": true, "animation_length": 1.5}))).expect(1.0, &[2.0, 1.0]);
}

#[test]
fn a_timeline_emits_its_text_and_runs_what_is_molang() {
    let mut animation = shift("v.x");
    animation["timeline"] = json!({"0.5": ["deal (damage!", "v.x = 3;", "/say hi"]});
    let mut rig = rig(GECKO, animation);
    assert_eq!(rig.expect(1.0, &[3.0]).effect_names(), ["deal (damage!", "v.x = 3;", "/say hi"]);
    assert_eq!(rig.effects()[0].kind, EffectKind::Event);
}

#[test]
fn a_mods_queries_are_inputs() {
    let mut rig = rig(GECKO, shift("ysm.head_yaw + q.r.dive(0) + q.r.lean + c.npc.f(1) + v.unset"));
    let mut reads: Vec<_> =
        rig.entity_type().reads().iter().filter(|it| it.query().is_some()).map(|it| it.to_string()).collect();
    reads.retain(|name| name != "query.delta_time");
    assert_eq!(reads, ["ysm.head_yaw", "r.dive(0)", "r.lean", "context.npc.f(1)"]);
    reads.iter().zip([1.0, 2.0, 4.0, 8.0]).for_each(|(name, value)| _ = rig.set(name, value));
    rig.expect(0.0, &[15.0]);
}

#[test]
fn names_are_per_file_and_bones_heed_case() {
    let bones = json!({"bones": {"Arm": {"position": 1}, "arm": {"position": 2}, "Leg": {"position": 3}}});
    let files = [
        file("assets/mod/animations/ant.animation.json", json!({"idle": shift(1), "wave": bones})),
        file("assets/mod/animations/bee.animation.json", json!({"idle": shift(2)})),
    ];
    let resources = load(&PackSource::files("mod", files), Build::Interpreted);
    assert_eq!((codes(resources.problems()), resources.animation_ids().count()), (vec![], 3));
    let xs = |id| {
        let mut crowd = crowd_of(&resources.animation(id, None).unwrap(), 1);
        play(&mut crowd, 0.0);
        crowd.pose(0).channels().iter().map(|bone| bone[0]).collect::<Vec<_>>()
    };
    let ids =
        ["assets/mod/animations/ant.animation.json#idle", "ant.animation.json#idle", "ant#idle", "idle"];
    assert_eq!(ids.map(xs), [[1.0], [1.0], [1.0], [2.0]]);
    assert_eq!(xs("wave"), [1.0, 2.0, 3.0]);
}

#[test]
fn a_jar_loads_and_its_other_files_are_no_faults() {
    let poser = json!({"poses": {"stand": {}}, "animations": {"cry": "q.bedrock_stateful('fox', 'cry')"}});
    let files = [
        file(GECKO, json!({"idle": shift(4)})),
        ("assets/mod/bedrock/posers/fox.json".into(), poser.to_string()),
        ("assets/mod/lang/en_us.json".into(), "{".into()),
        ("assets/mod/book/page.json".into(), "{unquoted: 1}".into()),
        ("data/mod/species/fox.json".into(), "{".into()),
        ("META-INF/jars/library.jar".into(), "never opened".into()),
        ("fabric.mod.json".into(), "{".into()),
    ];
    let source = PackSource::archive("mod.jar", zip(files));
    assert_eq!(codes(&Checker::new(&Engine::new()).check(std::slice::from_ref(&source))), [""; 0]);
    assert_eq!(
        load(&source, Build::Interpreted).animation_ids().collect::<Vec<_>>(),
        [format!("{GECKO}#idle")]
    );
}

#[test]
fn an_option_overrides_the_layout() {
    let problems = |path, dialect| {
        let (source, engine) =
            (PackSource::files("mod", [file(path, json!({"idle": shift("+1")}))]), Engine::builder());
        let engine: Engine = engine.policy(Compile::Never).build().unwrap();
        codes(Resources::load(&engine, &[source], &LoadOptions::new().dialect(dialect)).problems())
    };
    assert_eq!(
        (problems(GECKO, Dialect::Bedrock), problems("a.json", Dialect::Java)),
        (vec!["syntax".into()], vec![])
    );
    let scripts =
        [("functions/good.molang", "// a note\nv.x = ysm.head_yaw;"), ("functions/bad.molang", "v.x = (1 +")];
    let found =
        Checker::new(&Engine::new()).dialect(Dialect::Java).check(&[PackSource::files("mod", scripts)]);
    assert_eq!((codes(&found), found[0].file()), (vec!["syntax".into()], Some("functions/bad.molang")));
}

#[test]
#[cfg_attr(not(real_packs), ignore = "needs MOLANG_TEST_PACKS")]
fn real_mods_play_with_no_finding() {
    let root = std::path::PathBuf::from(std::env::var_os("MOLANG_TEST_PACKS").unwrap());
    for name in ["ysm-default", "geckolib-nether-depths"] {
        let (source, engine) =
            ([PackSource::path(root.join(name))], Engine::builder().policy(Compile::Never));
        let engine: Engine = engine.build().unwrap();
        assert_eq!(codes(&Checker::new(&engine).dialect(Dialect::Java).check(&source)), [""; 0]);
        let resources = Resources::load(&engine, &source, &LoadOptions::new().dialect(Dialect::Java));
        assert!(resources.animation_ids().count() >= 10);
        for id in resources.animation_ids() {
            let mut crowd = crowd_of(&resources.animation(id, None).unwrap(), 1);
            (0..10).for_each(|_| play(&mut crowd, 0.1));
            assert!(crowd.channels().iter().all(|channel| channel.is_finite()), "{id}");
            assert_eq!(crowd.states_mut().take_reports().collect::<Vec<_>>(), [], "{id}");
        }
    }
}

#[test]
fn keys_heed_case_and_only_a_mods_own_bedrock_folder_is_cobblemons() {
    let looping = clock(json!({"loop": true, "animation_length": 1}));
    let path = "bedrock/assets/mod/animations/fox.animation.json";
    let source = PackSource::files("mod", [file(path, json!({"Walk": shift(5), "walk": looping}))]);
    let resources = load(&source, Build::Interpreted);
    assert_eq!(codes(resources.problems()), [""; 0]);
    let mut crowds = ["fox#Walk", "walk"].map(|id| crowd_of(&resources.animation(id, None).unwrap(), 1));
    crowds.iter_mut().for_each(|crowd| play(crowd, 1.25));
    assert_near(crowds.map(|crowd| crowd.channels()[0]), [5.0, 0.25]);
}

#[test]
fn a_model_is_chosen_by_its_file_whatever_else_the_mod_holds() {
    let model = json!({"geometry.a": {"bones": [{"name": "root", "rotation": [30, 0, 0]}]}, "geometry.b:geometry.a": {}});
    let others = [("assets/mod/geo/fox.geo.json", model), ("manifest.json", json!({"name": "site"}))];
    let files = others.map(|(path, json)| (path.to_owned(), json.to_string()));
    let source = PackSource::files("mod", files.into_iter().chain([file(GECKO, json!({"idle": shift(1)}))]));
    let resources = load(&source, Build::Interpreted);
    assert_eq!(codes(resources.problems()), [""; 0]);
    let kind = resources.with_geometry(&resources.animation("idle", None).unwrap(), "fox").unwrap();
    assert_eq!(crowd_of(&kind, 1).pose(0).bone(0)[3], 30.0);
}

#[test]
fn a_bare_word_that_starts_with_a_keyword_is_a_word() {
    let (engine, options) = (Engine::new(), molang_jit::Options::new().dialect(Dialect::Java));
    let program = engine.compile_with("v.a = 1; returned; v.a = 2; v.a", &options).unwrap();
    assert_eq!(program.eval(&mut engine.state(), &()), 2.0);
    // Trying both readings at each level would never end.
    for word in ["(thisx(", "(breakx(", "(loopx("] {
        assert!(engine.compile_with(&(word.repeat(40) + "@"), &options).is_err());
    }
}
