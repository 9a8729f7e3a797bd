//! What the fuzz targets check of their bytes. Each function panics if the engine misbehaves.

use molang_jit::{Compile, Dialect, Engine, Entity, Limits, Options, State, Struct, Target, Value, Version};

use super::case::Case;
use super::choices::Choices;

/// Small budgets keep each run short, and are reached often.
fn engine(policy: Compile) -> Engine {
    let mut limits = Limits::default();
    (limits.work, limits.frame_work, limits.depth, limits.entity_size) = (300, 300, 64, 20_000);
    (limits.file_bytes, limits.archive_bytes) = (1 << 20, 1 << 20);
    let builder = Engine::builder().all_inputs().namespace("ysm").limits(limits).policy(policy);
    builder.query("echo", |(), call| call.value(0).unwrap_or_default()).build().unwrap()
}

/// The last byte chooses the options, and the rest is the source.
pub fn source(bytes: &[u8]) {
    let Some((&flags, text)) = bytes.split_last() else { return };
    let text = String::from_utf8_lossy(text);
    let versions = [Version::LATEST, Version::new(1, 16, 0), Version::new(1, 18, 0), Version::new(1, 19, 0)];
    let options = Options::new().version(versions[usize::from(flags & 3)]).unset_is_zero(flags & 4 != 0);
    let options = options.dialect(if flags & 8 == 0 { Dialect::Bedrock } else { Dialect::Java });
    let options = options.array("a", ["1", "texture.b", "array.b"]).array("b", ["'x'"]);
    let engine = engine(Compile::Never);
    let program = match engine.compile_with(&text, &options) {
        Ok(program) => program,
        Err(error) => {
            for found in error.diagnostics() {
                assert!(text.get(found.span()).is_some(), "{found:?}");
                assert!(!found.to_string().contains(char::is_control), "{found:?}");
            }
            return;
        }
    };
    assert!(program.warnings().iter().all(|warning| text.get(warning.span()).is_some()));
    assert!(!program.explain().grouping().is_empty());

    let mut state = State::new(engine.layout(), Entity(1));
    let point = Struct::from_iter([("x", 1.0), ("y", -2.0)]);
    let values: [Value; 7] = [
        2.5.into(),
        0.0.into(),
        "a".into(),
        point.into(),
        Entity(1).into(),
        vec![Entity(1), Entity(2)].into(),
        f32::NAN.into(),
    ];
    for name in engine.layout().names() {
        engine.layout().publish(name.slot());
        let pick = usize::from(name.as_str().bytes().last().unwrap_or(0)) + usize::from(flags >> 3);
        values.get(pick % 10).inspect(|&value| state.set(name.slot(), value.clone()));
    }
    program.compare_backends(&state, || ()).unwrap_or_else(|mismatch| panic!("{mismatch}"));
}

struct Bytes<'a>(std::slice::Iter<'a, u8>);

impl Choices for Bytes<'_> {
    fn below(&mut self, count: u32) -> u32 {
        let needed = if count <= 256 { 1 } else { 4 };
        self.0.by_ref().take(needed).fold(0, |number, &byte| number << 8 | u32::from(byte)) % count
    }
}

/// The bytes make the generator's choices. After a `p`, it generates particle effects.
pub fn programs(bytes: &[u8]) {
    #[cfg(feature = "pack")]
    if let [b'p', rest @ ..] = bytes {
        super::packs::check_effects(&mut Bytes(rest.iter()));
        return;
    }
    Case::generate(&mut Bytes(bytes.iter())).check(Target::Host);
}

/// The bytes are an archive, or JSON files with a form feed between each and the next.
#[cfg(feature = "pack")]
pub fn packs(bytes: &[u8]) {
    use molang_jit::pack::{Checker, Crowd, LoadOptions, PackSource, Particles, Placement, Resources};

    let files = bytes.split(|&byte| byte == 0x0c).enumerate();
    let name = |index, file: &[u8]| {
        let folders = [
            ("client_entity", "entity"),
            ("minecraft:attachable", "attachables"),
            ("animation_controllers", "animation_controllers"),
            ("render_controllers", "render_controllers"),
            ("particle_effect\"", "particles"),
            ("\"animations", "animations"),
        ];
        let text = String::from_utf8_lossy(file);
        match (index, file.first(), folders.iter().find(|(key, _)| text.contains(key))) {
            // With no manifest, it is a Java mod.
            _ if bytes.starts_with(b"\x0c") => format!("assets/mod/animations/{index}.json"),
            (0, ..) => "manifest.json".to_owned(),
            (_, Some(0x7d), _) => "__brarchive/animations.brarchive".to_owned(),
            (.., folder) => format!("{}/{index}.json", folder.map_or("models", |folder| folder.1)),
        }
    };
    let packs = [match bytes.starts_with(b"PK") {
        true => PackSource::archive("pack.zip", bytes),
        false => PackSource::files("pack", files.map(|(index, file)| (name(index, file), file))),
    }];
    for problem in Checker::new(&engine(Compile::Never)).check(&packs) {
        assert!(!problem.to_string().contains(char::is_control), "{problem:?}");
    }

    let play = |policy| {
        let (resources, mut seen) =
            (Resources::load(&engine(policy), &packs, &LoadOptions::new()), Vec::new());
        let entities = resources.entity_ids().filter_map(|id| resources.entity(id));
        let attachables = resources.attachable_ids().filter_map(|id| resources.attachable(id));
        let animations = resources.animation_ids().filter_map(|id| resources.animation(id, None));
        for kind in entities.chain(attachables).chain(animations).take(2) {
            let mut crowd = Crowd::new(&kind);
            (0..3).for_each(|entity| _ = crowd.spawn(Entity(entity)));
            for frame in 0..6 {
                crowd.advance(0.3);
                for (position, input) in kind.reads().iter().filter(|name| name.query().is_some()).enumerate()
                {
                    crowd.states_mut().set(
                        (position + frame) % 3,
                        input.slot(),
                        ((position + frame) % 4) as f32 * 0.5,
                    );
                }
                crowd.update_poses(&());
                crowd.equip(0, &kind, &());
                crowd.update_appearances(&());
                let reports: Vec<_> = crowd.states_mut().take_reports().collect();
                let (pose, appearance) = (crowd.pose(frame % 3), crowd.appearance(frame % 3));
                let mut matrices = vec![Default::default(); crowd.matrix_count()];
                crowd.write_matrices(&[Default::default(); 3], &mut matrices, &mut [0..0, 0..0, 0..0]);
                assert!(pose.body().mesh().indices.len().is_multiple_of(3));
                let states: Vec<_> = pose.states().collect();
                seen.push(format!(
                    "{pose:?} {states:?} {appearance:?} {reports:?} {}",
                    crowd.effects().count()
                ));
            }
        }
        let mut particles = Particles::new(&resources);
        for effect in Vec::from_iter(resources.effect_ids().take(2).filter_map(|id| particles.effect(id))) {
            particles.start(effect, Placement { entity: Some(Entity(1)), ..Placement::default() });
        }
        for _ in 0..4 {
            particles.update(0.3, &(), Some(&mut super::packs::Floor));
            seen.extend(particles.sprites().map(|sprites| format!("{:?}", sprites.instances().last())));
        }
        seen
    };
    assert_eq!(play(Compile::Never), play(Compile::Now));
}
