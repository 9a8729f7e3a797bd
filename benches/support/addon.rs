//! Generates an add-on in the style of the large published ones: mobs with keyframed animations, a
//! controller, a render controller and a model each.

use std::path::Path;

use serde_json::{Map, Value, json};

/// How large an add-on is to be, and how it is saved.
pub struct Shape {
    pub mobs: usize,
    pub bones: usize,
    pub is_indented: bool,
}

fn vector(random: &mut fastrand::Rng, size: i32) -> Value {
    json!([(); 3].map(|()| f64::from(random.i32(-size * 4..=size * 4)) / 4.0))
}

fn channel(random: &mut fastrand::Rng) -> Value {
    if random.u8(..3) == 0 {
        let (speed, phase, size) = (90 * random.u32(1..5), 10 * random.u32(..36), random.u32(1..40));
        return json!([format!("math.sin(q.anim_time * {speed} + {phase}) * {size}"), 0, 0]);
    }
    let is_smooth = random.u8(..4) == 0;
    let keys = (0..random.u32(3..8)).map(|key| {
        let value = vector(random, 30);
        let value =
            if is_smooth { json!({"pre": value, "post": value, "lerp_mode": "catmullrom"}) } else { value };
        (format!("{:.2}", f64::from(key) * 0.25), value)
    });
    keys.collect::<Map<_, _>>().into()
}

fn mob(index: usize, bones: usize, random: &mut fastrand::Rng) -> [(&'static str, Value); 5] {
    let mut animation = || {
        let mut moved = Map::new();
        for bone in 0..bones {
            if random.u8(..3) == 0 {
                let property = if random.u8(..5) == 0 { "position" } else { "rotation" };
                moved.insert(format!("bone{bone}"), json!({property: channel(random)}));
            }
        }
        json!({"loop": true, "animation_length": 2, "bones": moved})
    };
    let names = ["idle", "walk", "attack"];
    let animations: Map<_, _> =
        names.iter().map(|name| (format!("animation.mob{index}.{name}"), animation())).collect();
    let mut short: Map<_, _> =
        names.iter().zip(animations.keys()).map(|(&name, id)| (name.into(), json!(id))).collect();
    let [controller, render, geometry] =
        ["controller.animation", "controller.render", "geometry"].map(|kind| format!("{kind}.mob{index}"));
    short.insert("move".into(), json!(controller));
    let bones = (0..bones).map(|bone| {
        let cube = json!({"origin": vector(random, 16), "size": [4, 6, 2], "uv": [random.u8(..64), random.u8(..64)]});
        let mut described = json!({"name": format!("bone{bone}"), "pivot": vector(random, 16), "cubes": [cube]});
        if bone > 0 {
            described["parent"] = format!("bone{}", random.usize(bone / 2..=bone) * 3 / 4).into();
        }
        if random.u8(..4) == 0 {
            described["rotation"] = vector(random, 45);
        }
        described
    });
    let state = |name, to: &str, condition| json!({"animations": [name], "transitions": [{to: condition}], "blend_transition": 0.2});
    let states = json!({
        "default": state("idle", "walk", "q.modified_move_speed > 0.1"),
        "walk": state("walk", "default", "q.modified_move_speed <= 0.1"),
    });
    let description = json!({
        "identifier": format!("demo:mob{index}"),
        "geometry": {"default": geometry},
        "textures": {"default": format!("textures/entity/mob{index}")},
        "materials": {"default": "entity_alphatest"},
        "animations": short,
        "scripts": {"animate": ["move", {"attack": "v.attack_time > 0"}]},
        "render_controllers": [render],
    });
    let drawn = json!({"geometry": "Geometry.default", "materials": [{"*": "Material.default"}], "textures": ["Texture.default"]});
    [
        ("entity", json!({"minecraft:client_entity": {"description": description}})),
        ("animations", json!({"animations": animations})),
        ("animation_controllers", json!({"animation_controllers": {controller: {"states": states}}})),
        ("render_controllers", json!({"render_controllers": {render: drawn}})),
        (
            "models/entity",
            json!({"minecraft:geometry": [{"description": {"identifier": geometry}, "bones": Vec::from_iter(bones)}]}),
        ),
    ]
}

/// Writes the add-on into `root`. The same shape gives the same files.
pub fn write(root: &Path, shape: &Shape) -> std::io::Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    std::fs::write(
        root.join("manifest.json"),
        json!({"header": {"min_engine_version": [1, 21, 0]}}).to_string(),
    )?;
    for index in 0..shape.mobs {
        for (folder, json) in mob(index, shape.bones, &mut random) {
            let text = if shape.is_indented { format!("{json:#}") } else { json.to_string() };
            std::fs::create_dir_all(root.join(folder))?;
            std::fs::write(root.join(folder).join(format!("mob{index}.json")), text)?;
        }
    }
    Ok(())
}
