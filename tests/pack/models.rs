//! Meshes, locators, textures and materials.

use molang_jit::pack::glam::{Vec3, Vec4, vec3};
use molang_jit::pack::{
    Blend, Cutout, Image, ImageFormat, Layering, LoadOptions, Material, Mesh, PackSource, Resources,
};
use molang_jit::{Compile, Engine, Limits, Value};
use serde_json::{Value as Json, json};

use crate::mob::{Mob, shift};
use crate::rig::{Rig, assert_near, crowd_of, play, set};

fn corners(mesh: &Mesh) -> Vec<[f32; 5]> {
    mesh.vertices
        .iter()
        .map(|it| [it.position[0], it.position[1], it.position[2], it.uv[0], it.uv[1]])
        .collect()
}

fn is_near(a: &[f32], b: &[f32]) -> bool {
    a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-3)
}

/// `faces.jsonl` has the corners that Blockbench gives 13 small geometries, posed at rest.
#[test]
fn faces_are_those_of_blockbench() {
    for line in include_str!("faces.jsonl").lines() {
        let case: Json = serde_json::from_str(line).unwrap();
        let resources =
            Mob::playing(shift(0)).file("models/case.json", &case["geometry"]).load(Compile::Never);
        let id = format!("geometry.{}", case["id"].as_str().unwrap());
        let kind = resources.with_geometry(&resources.entity("test:mob").unwrap(), &id).expect(&id);
        let (mut crowd, model, mut matrices) = (crowd_of(&kind, 1), &kind.models()[0], Vec::new());
        play(&mut crowd, 0.0);
        crowd.pose(0).matrices(model, &mut matrices);
        let mut mesh = model.mesh().clone();
        for vertex in &mut mesh.vertices {
            vertex.position = matrices[vertex.bone as usize].transform_point3(vertex.position.into()).into();
        }
        let (found, faces) = (corners(&mesh), case["faces"].as_array().unwrap());
        assert_eq!(found.len(), 4 * faces.len(), "{id}");
        for face in faces {
            let expected: Vec<[f32; 5]> = serde_json::from_value(face["corners"].clone()).unwrap();
            let fits = |quad: &[[f32; 5]]| {
                (0..4).any(|turn| (0..4).all(|at| is_near(&quad[(at + turn) % 4], &expected[at])))
            };
            assert!(found.chunks(4).any(fits), "{id}: {face}");
        }
    }
}

#[test]
fn triangles_face_outwards_and_belong_to_their_bones() {
    let cube = |mirror| json!([{"origin": [-1, -1, -1], "size": [2, 2, 2], "uv": [0, 0], "mirror": mirror}]);
    let bones = json!([{"name": "a", "cubes": cube(false)}, {"name": "none", "neverRender": true, "cubes": cube(false)}, {"name": "b", "cubes": cube(true)}]);
    let kind = Mob::new().geometry("default", bones).entity_type(Compile::Never);
    let mesh = kind.models()[0].mesh();
    assert_eq!(mesh.bone_indices, [0..36, 36..36, 36..72]);
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|at| Vec3::from(mesh.vertices[at as usize].position));
        let normal = Vec3::from(mesh.vertices[triangle[0] as usize].normal);
        assert_eq!(((b - a).cross(c - a).normalize(), a.dot(normal)), (normal, 1.0));
    }
}

#[test]
fn polygons_have_two_sides_and_their_v_runs_up() {
    let mesh = json!({"positions": [[1, 0, 0], [2, 0, 0], [2, 3, 0]], "normals": vec![[0, 0, 1]; 3], "uvs": [[0, 0], [32, 0], [32, 16]], "polys": "tri_list"});
    let kind =
        Mob::new().geometry("default", json!([{"name": "a", "poly_mesh": mesh}])).entity_type(Compile::Never);
    let mesh = kind.models()[0].mesh();
    assert_eq!(
        corners(mesh),
        [[-1.0, 0.0, 0.0, 0.0, 1.0], [-2.0, 0.0, 0.0, 0.5, 1.0], [-2.0, 3.0, 0.0, 0.5, 0.75]]
    );
    assert_eq!(mesh.indices, [0, 1, 2, 0, 2, 1]);
}

#[test]
fn a_texture_mesh_is_made_of_the_hosts_pixels() {
    let sprite = json!({"texture": "default", "local_pivot": [6, 0, 6], "position": [2, 1, -2], "rotation": [0, -135, 90]});
    let description = json!({"identifier": "geometry.bow", "texture_width": 16, "texture_height": 16});
    let file = json!({"minecraft:geometry": [{"description": description, "bones": [{"name": "a", "texture_meshes": [sprite]}]}]});
    let mob = Mob::new().file("models/bow.json", file).with("geometry", json!({"default": "geometry.bow"}));
    let kind = mob.entity_type(Compile::Never);
    let model = &kind.models()[0];
    assert!(model.mesh().is_incomplete && model.mesh_textures().eq(["default"]));
    let found = corners(&model.mesh_with(|_| Some(Image { width: 16, pixels: &[[255; 4]; 256] })));
    for expected in [[-2.0, -9.4853, -2.0], [-1.0, 13.1421, -2.0]] {
        assert!(found.iter().any(|corner| is_near(corner, &expected)), "{expected:?}");
    }
    assert_eq!(model.mesh_with(|_| Some(Image { width: 16, pixels: &[[1; 4]; 256] })).indices, [0; 0]);
}

fn with_locator(animation: Json) -> Mob {
    let cubes = json!([{"origin": [-4, 4, -4], "size": [8, 9, 8]}]);
    let bone = json!({"name": "root", "pivot": [0, 8, 0], "cubes": cubes, "locators": {"Tip": [2, 12, 0]}});
    Mob::playing(animation).geometry("default", json!([bone, {"name": "c", "rotation": [0, 0, 30]}]))
}

#[test]
fn effects_come_with_their_locators() {
    let effects = json!({"0": [{"effect": "e", "locator": "tip"}, {"effect": "e"}]});
    let mob = with_locator(
        json!({"animation_length": 9, "bones": {"root": {"rotation": [90, 0, 0]}}, "particle_effects": effects}),
    );
    let mut crowd = crowd_of(&mob.entity_type(Compile::Never), 1);
    play(&mut crowd, 0.0);
    let places: Vec<_> = crowd.placed_effects().map(|it| it.2.w_axis.truncate()).collect();
    assert_eq!(places, [vec3(-2.0, 8.0, -4.0), Vec3::ZERO]);
    assert_eq!(crowd.pose(0).body().visible_bounds(), [Vec3::splat(-8.0), Vec3::splat(8.0)]);
}

#[test]
fn the_model_answers_its_queries() {
    for (query, expected) in [
        ("q.get_locator_offset('tip', 1) + q.bone_rotation('c').z", 42.0),
        ("q.bone_origin('root').y", 16.0),
        ("q.bone_aabb('root').max.y", 13.0),
        ("q.get_default_bone_pivot('ROOT', 1) + q.get_locator_offset('none', 0)", 8.0),
        ("q.model_scale * 160", 10.0),
    ] {
        let mut rig = Rig::lenient(&with_locator(shift(query)));
        rig.expect(0.0, &[expected]);
    }
}

#[test]
fn properties_start_at_their_defaults() {
    let property = |default: Json| json!({"default": default, "client_sync": true});
    let mut kind = property("big".into());
    kind["values"] = json!(["small", "big"]);
    let properties = json!({"t:size": property(3.into()), "t:kind": kind, "t:luck": property("math.random(10, 20)".into())});
    let behavior = PackSource::files("bp", [
        ("manifest.json", json!({"header": {}, "modules": [{"type": "data"}]}).to_string()),
        ("entities/mob.json", json!({"minecraft:entity": {"description": {"identifier": "test:mob", "properties": properties}}}).to_string()),
    ]);
    let flags = "(q.property('t:kind') == 'big') + (q.property('minecraft:climate_variant') == 'temperate')";
    let mob = Mob::playing(
        json!({"loop": true, "bones": {"root": {"position": ["q.property('t:size')", flags, "q.property('t:luck')"]}}}),
    );
    let resources = Resources::load(&Engine::new(), &[behavior, mob.source()], &LoadOptions::new());
    let mut crowd = crowd_of(&resources.entity("test:mob").unwrap(), 2);
    play(&mut crowd, 0.0);
    let [first, second] = [0, 1].map(|index| crowd.pose(index).bone(0));
    assert_near(&first[..2], [3.0, 2.0]);
    assert!(first[2] != second[2] && (10.0..=20.0).contains(&first[2]));
}

#[test]
fn a_type_tells_what_the_host_supplies() {
    let text = "q.health + q.life_time + v.attack_time + v.own + q.bone_origin('root').x + c.is_first_person";
    let kind = Mob::playing(shift(text)).script("initialize", "v.own = 1;").entity_type(Compile::Never);
    let mut names: Vec<_> = kind.supplied_by_host().iter().map(|name| name.as_str()).collect();
    names.sort_unstable();
    assert_eq!(names, ["context.is_first_person", "query.health", "variable.attack_time"]);
}

#[test]
fn draws_number_their_textures_and_materials() {
    let textures = ["v.has_trim ? v.trim_path : Texture.b", "Texture.default"];
    let materials = json!([{"*": "Material.default"}, {"arm": "Material.own"}]);
    let own = json!({"materials": {"version": "1.0.0", "glass:entity_alphablend": {"+states": ["DisableCulling"]}}});
    let mob = Mob::new()
        .with("textures", json!({"default": "textures/a", "b": "textures/b"}))
        .with("materials", json!({"default": "sheep", "own": "glass"}))
        .render("main", json!({"geometry": "Geometry.default", "textures": textures, "materials": materials}))
        .file("materials/entity.material", own);
    let resources = mob.load(Compile::Never);
    let mut crowd = crowd_of(&resources.entity("test:mob").unwrap(), 2);
    set(&mut crowd, 1, "v.has_trim", 1.0);
    set(&mut crowd, 1, "v.trim_path", Value::from("host/trim"));
    play(&mut crowd, 0.0);
    let [plain, trimmed] = [0, 1].map(|index| crowd.appearance(index).draws().next().unwrap());
    let paths: Vec<_> = resources.texture_paths().collect();
    assert_eq!(
        Vec::from_iter(plain.texture_ids().map(|id| paths[id.unwrap().0 as usize])),
        ["textures/b", "textures/a"]
    );
    assert_eq!(
        (trimmed.textures().next(), trimmed.texture_ids().next()),
        (Some(Some("host/trim")), Some(None))
    );
    let [root, arm] = [0, 1].map(|at| plain.shading(&plain.model().unwrap().bones()[at]).unwrap());
    assert!(root.1.is_dyed && arm.1.is_two_sided && arm.1.blend == Blend::Alpha);
    assert_eq!(resources.materials().nth(arm.0.0 as usize), Some(("glass", arm.1)));
}

#[test]
fn materials_do_what_the_games_do() {
    let glint = Material::named("entity_alphatest_one_sided_glint");
    assert_eq!(
        (glint.cutout, glint.is_two_sided, glint.layering),
        (Cutout::BelowHalf, false, Layering::Glint)
    );
    let shade = |name, alpha| Material::named(name).shade(&[Vec4::ONE.with_w(alpha)], [Vec3::X; 2]);
    assert_eq!([0.0, 1.0].map(|alpha| shade("sheep", alpha).unwrap().color), [Vec3::ONE, Vec3::X]);
    assert!(shade("anything", 0.4).is_none() && shade("cow", 0.0).is_some());
    assert_eq!(shade("spider", 0.25).unwrap().lighting, 0.25);
}

#[test]
fn textures_are_read_through_the_stack_and_within_limits() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("pack/textures")).unwrap();
    for (path, bytes) in [
        ("pack/manifest.json", r#"{"header": {}}"#),
        ("pack/textures/A.png", "png"),
        ("pack/textures/A.tga", "tga"),
        ("pack/textures/b.png", "low"),
        ("secret.png", "x"),
    ] {
        std::fs::write(folder.path().join(path), bytes).unwrap();
    }
    let higher =
        PackSource::files("higher", [("textures/b.jpg", vec![7]), ("textures/big.png", vec![0; 2000])]);
    let mut limits = Limits::default();
    limits.file_bytes = 1000;
    let engine = Engine::<()>::builder().limits(limits).build().unwrap();
    let resources = Resources::load(
        &engine,
        &[PackSource::path(folder.path().join("pack")), higher],
        &LoadOptions::new(),
    );
    let read = |path| resources.read_texture(path).unwrap().map(|file| (file.format, file.bytes));
    assert_eq!(read("textures/a"), Some((ImageFormat::Tga, b"tga".into())));
    assert_eq!(read("textures/b"), Some((ImageFormat::Jpeg, vec![7])));
    assert_eq!((read("textures/c"), read("../secret")), (None, None));
    assert!(resources.read_texture("textures/big").unwrap_err().message().contains("file_bytes"));
}
