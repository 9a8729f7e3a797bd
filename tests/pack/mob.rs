//! Small packs, written in memory.

use molang_jit::pack::{EntityType, LoadOptions, PackSource, Problem, Resources};
use molang_jit::{Compile, Engine, Limits};
use serde_json::{Value as Json, json};

use crate::rig::Build;

/// A pack with one entity, `test:mob`. Its bones `root` and `arm` both rest at zero.
#[derive(Clone)]
pub struct Mob {
    /// The entity's `description`.
    pub entity: Json,
    pub animations: Json,
    pub controllers: Json,
    pub render_controllers: Json,
    geometries: Json,
    files: Vec<(String, String)>,
    /// The `format_version` of the entity's file and of the controllers'.
    pub format: Json,
    pub limits: Limits,
    pub options: LoadOptions,
}

/// An animation that moves `root` along X.
pub fn shift(x: impl Into<Json>) -> Json {
    json!({"loop": true, "bones": {"root": {"position": [x.into(), 0, 0]}}})
}

/// An animation with these fields, whose clock shows as the X of `root`.
pub fn clock(mut fields: Json) -> Json {
    fields["bones"] = json!({"root": {"position": ["q.anim_time", 1, 0]}});
    fields
}

/// An object with `count` fields.
pub fn object(count: usize, field: impl Fn(usize) -> (String, Json)) -> Json {
    Json::Object((0..count).map(field).collect())
}

pub fn codes(problems: &[Problem]) -> Vec<String> {
    problems.iter().map(|problem| problem.code().to_string()).collect()
}

impl Mob {
    pub fn new() -> Mob {
        let bones = json!([{"name": "root", "pivot": [0, 24, 0]}, {"name": "arm", "parent": "root", "pivot": [0, 24, 0]}]);
        let mob = Mob {
            entity: json!({"identifier": "test:mob"}),
            animations: json!({}),
            controllers: json!({}),
            render_controllers: json!({}),
            geometries: json!({}),
            files: Vec::new(),
            format: Json::Null,
            limits: Limits::default(),
            options: LoadOptions::new(),
        };
        mob.geometry("default", bones)
    }

    /// An entity that plays one animation, `main`.
    pub fn playing(animation: Json) -> Mob {
        Mob::new().animation("main", animation).animate(json!(["main"]))
    }

    /// An entity that plays one controller, `main`, which has these states.
    pub fn controlled(states: Json) -> Mob {
        Mob::new().controller("main", states).animate(json!(["main"]))
    }

    pub fn with(mut self, key: &str, value: Json) -> Mob {
        self.entity[key] = value;
        self
    }

    pub fn script(mut self, key: &str, value: impl Into<Json>) -> Mob {
        self.entity["scripts"][key] = value.into();
        self
    }

    pub fn animate(self, entries: Json) -> Mob {
        self.script("animate", entries)
    }

    pub fn geometry(mut self, name: &str, bones: Json) -> Mob {
        let id = format!("geometry.{name}");
        self.geometries[&id] = json!({"bones": bones});
        self.entity["geometry"][name] = id.into();
        self
    }

    pub fn animation(mut self, name: &str, animation: Json) -> Mob {
        let id = format!("animation.{name}");
        self.animations[&id] = animation;
        self.entity["animations"][name] = id.into();
        self
    }

    pub fn controller(mut self, name: &str, states: Json) -> Mob {
        let id = format!("controller.animation.{name}");
        self.controllers[&id] = json!({"states": states});
        self.entity["animations"][name] = id.into();
        self
    }

    /// Defines a render controller, and makes it the entity's only one.
    pub fn render(mut self, name: &str, controller: Json) -> Mob {
        let id = format!("controller.render.{name}");
        self.render_controllers[&id] = controller;
        self.with("render_controllers", json!([id]))
    }

    pub fn file(mut self, path: &str, text: impl ToString) -> Mob {
        self.files.push((path.into(), text.to_string()));
        self
    }

    pub fn attachable(self, description: Json) -> Mob {
        self.file("attachables/item.json", json!({"minecraft:attachable": {"description": description}}))
    }

    pub fn format(self, version: &str) -> Mob {
        Mob { format: version.into(), ..self }
    }

    pub fn manifest(self, version: Json) -> Mob {
        self.file("manifest.json", json!({"header": {"min_engine_version": version}}))
    }

    pub fn limit(mut self, change: impl FnOnce(&mut Limits)) -> Mob {
        change(&mut self.limits);
        self
    }

    pub fn source(&self) -> PackSource {
        let own = [
            (
                "entity/mob.json",
                json!({"format_version": self.format, "minecraft:client_entity": {"description": self.entity}}),
            ),
            ("models/entity/mob.json", self.geometries.clone()),
            ("animations/mob.json", json!({"animations": self.animations})),
            (
                "animation_controllers/mob.json",
                json!({"format_version": self.format, "animation_controllers": self.controllers}),
            ),
            ("render_controllers/mob.json", json!({"render_controllers": self.render_controllers})),
        ];
        let own = own.map(|(path, json)| (path.to_owned(), json.to_string()));
        PackSource::files("test", own.into_iter().chain(self.files.clone()))
    }

    pub fn load(&self, policy: Compile) -> Resources {
        let engine = Engine::builder().policy(policy).limits(self.limits.clone()).build().unwrap();
        Resources::load(&engine, &[self.source()], &self.options)
    }

    pub fn built(&self, build: Build) -> Resources {
        Mob { options: build.options(&self.options), ..self.clone() }.load(build.policy())
    }

    pub fn entity_type(&self, policy: Compile) -> EntityType {
        self.load(policy).entity("test:mob").unwrap()
    }
}
