//! Generates the JSON of a pack with one entity.

use std::fmt;

use molang_jit::pack::PackSource;

use super::super::choices::Choices;
use super::scripts::{Features, INITIALIZE, INPUTS, PUBLIC_VARIABLES, Scripts};

pub const ENTITY: &str = "test:generated";

const BONES: [&str; 4] = ["root", "Arm", "arm2", "head"];

/// A pack that loads without errors. It prints as its files.
pub struct GeneratedPack {
    files: Vec<(&'static str, String)>,
    pub(super) unset_is_zero: bool,
}

impl GeneratedPack {
    pub fn generate(choices: &mut impl Choices) -> Self {
        let features = Features { loops: choices.below(3) > 0, arrows: choices.one_in(2) };
        let counts = [4, 3, 4, 2].map(|most| 1 + choices.below(most));
        let (unset_is_zero, [animations, controllers, geometries, render_controllers]) =
            (choices.one_in(4), counts);
        let scripts = Scripts { choices, features };
        let mut pack = Generator { scripts, animations, controllers, geometries, render_controllers };

        let models = pack.definitions("geometry.g", geometries, |pack, _| pack.geometry());
        let animations = pack.definitions("animation.a", animations, |pack, _| pack.animation());
        let controllers = pack.definitions("controller.animation.c", controllers, Generator::controller);
        let drawn =
            pack.definitions("controller.render.r", render_controllers, |pack, _| pack.render_controller());
        let files = vec![
            ("models/entity/a.json", models),
            ("animations/a.json", object([("animations", animations)])),
            ("animation_controllers/a.json", object([("animation_controllers", controllers)])),
            ("render_controllers/a.json", object([("render_controllers", drawn)])),
            ("entity/a.json", pack.entity()),
        ];
        GeneratedPack { files, unset_is_zero }
    }

    pub fn source(&self) -> PackSource {
        PackSource::files("generated", self.files.clone())
    }
}

impl fmt::Display for GeneratedPack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "unset_is_zero: {}", self.unset_is_zero)?;
        self.files.iter().try_for_each(|(path, text)| writeln!(f, "{path}: {text}"))
    }
}

fn quoted(text: impl fmt::Display) -> String {
    format!("\"{text}\"")
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

/// A field whose value is empty is left out.
fn object(fields: impl IntoIterator<Item = (impl fmt::Display, String)>) -> String {
    let given = fields.into_iter().filter(|field| !field.1.is_empty());
    format!("{{{}}}", given.map(|(key, value)| format!("\"{key}\": {value}")).collect::<Vec<_>>().join(", "))
}

/// The numbers are those of the pack's definitions.
struct Generator<'c, C> {
    scripts: Scripts<'c, C>,
    animations: u32,
    controllers: u32,
    geometries: u32,
    render_controllers: u32,
}

impl<C: Choices> Generator<'_, C> {
    fn below(&mut self, count: u32) -> u32 {
        self.scripts.choices.below(count)
    }

    fn word(&mut self, words: &'static str) -> String {
        self.scripts.word(words)
    }

    fn definitions(&mut self, prefix: &str, count: u32, body: fn(&mut Self, u32) -> String) -> String {
        object((0..count).map(|at| (format!("{prefix}{at}"), body(self, at))))
    }

    /// The value of a field that is present once in `count` times.
    fn one_in(&mut self, count: u32, value: impl FnOnce(&mut Self) -> String) -> String {
        if self.scripts.choices.one_in(count) { value(self) } else { String::new() }
    }

    /// From one to `most` items.
    fn some<T>(&mut self, most: u32, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..=self.below(most)).map(|_| item(self)).collect()
    }

    /// An object of up to `most` fields, whose keys are rising times.
    fn timed(&mut self, most: u32, mut value: impl FnMut(&mut Self) -> String) -> String {
        let mut twentieths = self.below(3);
        object(self.some(most, |this| {
            let time = twentieths as f32 / 20.0;
            twentieths += 1 + this.below(if most > 8 { 2 } else { 8 });
            (time, value(this))
        }))
    }

    fn field(&mut self) -> String {
        self.scripts.field()
    }

    fn condition(&mut self) -> String {
        quoted(self.scripts.condition(1))
    }

    fn statements(&mut self) -> String {
        quoted(self.scripts.statements(2))
    }

    fn constants(&mut self) -> String {
        list([0; 3].map(|_| self.word("0 0 1 24 -3.5 90 -0.0 175")))
    }

    fn geometry(&mut self) -> String {
        let mut bones = Vec::new();
        for (at, name) in BONES.into_iter().enumerate() {
            if at == 0 || self.below(4) < 3 {
                bones.push(object([
                    ("name", quoted(name)),
                    ("parent", if at > 0 { quoted(BONES[0]) } else { String::new() }),
                    ("pivot", self.constants()),
                    ("rotation", self.one_in(2, Self::constants)),
                ]));
            }
        }
        object([("bones", list(bones))])
    }

    fn vector(&mut self) -> String {
        match self.below(6) {
            0 | 1 => self.constants(),
            2 => self.field(),
            _ => list([0; 3].map(|_| self.field())),
        }
    }

    fn key(&mut self, vector: fn(&mut Self) -> String) -> String {
        match self.below(6) {
            0..3 => vector(self),
            3 => object([("pre", vector(self)), ("post", vector(self))]),
            _ => object([("post", vector(self)), ("lerp_mode", quoted("catmullrom"))]),
        }
    }

    fn channel(&mut self, is_rotation: bool) -> String {
        match self.below(12) {
            4..6 => self.timed(4, |this| this.key(Self::constants)),
            6..9 => self.timed(3, |this| this.key(Self::vector)),
            9 => self.timed(40, |this| this.key(Self::constants)),
            10 | 11 if is_rotation => list(self.some(4, |this| object([(this.word("x y z"), this.field())]))),
            _ => self.vector(),
        }
    }

    fn bone(&mut self) -> String {
        object([
            ("position", self.one_in(2, |this| this.channel(false))),
            ("rotation", self.one_in(2, |this| this.channel(true))),
            ("scale", self.one_in(4, |this| this.channel(false))),
            ("relative_to", self.one_in(8, |_| object([("rotation", quoted("entity"))]))),
        ])
    }

    fn effect(&mut self) -> String {
        object([("effect", quoted(self.word("first second")))])
    }

    fn time_update(&mut self) -> String {
        quoted(match self.below(5) {
            0 => self.word("q.life_time q.health v.a"),
            1 => format!("q.anim_time * 0.5 + {}", self.scripts.number(1)),
            2 => format!("q.delta_time + q.anim_time - {}", self.scripts.number(1)),
            _ => format!("q.anim_time + q.delta_time * {}", self.scripts.number(1)),
        })
    }

    fn animation(&mut self) -> String {
        let first = self.below(4) as usize;
        let bones = BONES.iter().cycle().skip(first).take(1 + self.below(3) as usize);
        let delay = |this: &mut Self| quoted(this.word("0.3 q.health*0.2 math.random(0,0.5) v.b"));
        object([
            ("loop", self.word("true true false \"hold_on_last_frame\"")),
            ("animation_length", self.one_in(2, |this| this.word("0.5 1 0.2 0 100"))),
            ("anim_time_update", self.one_in(3, Self::time_update)),
            ("blend_weight", self.one_in(5, Self::field)),
            ("start_delay", self.one_in(5, delay)),
            ("loop_delay", self.one_in(4, delay)),
            ("override_previous_animation", self.one_in(6, |_| "true".into())),
            ("bones", object(bones.map(|name| (name, self.bone())))),
            ("timeline", self.one_in(3, |this| this.timed(3, Self::statements))),
            ("particle_effects", self.one_in(4, |this| this.timed(2, Self::effect))),
            ("sound_effects", self.one_in(4, |this| this.timed(2, Self::effect))),
        ])
    }

    /// Entries that play animations, and controllers from `first_controller` on, so there is no cycle.
    fn entries(&mut self, most: u32, first_controller: u32) -> Vec<String> {
        self.some(most, |this| {
            let name = match this.below(4) {
                3 if first_controller < this.controllers => {
                    format!("c{}", first_controller + this.below(this.controllers - first_controller))
                }
                _ => format!("a{}", this.below(this.animations)),
            };
            match this.below(4) {
                0 | 1 => quoted(name),
                2 => object([(name, this.condition())]),
                _ => object([(name, this.field())]),
            }
        })
    }

    fn curve(&mut self) -> String {
        self.timed(4, |this| this.word("1 0.5 0 -0.0 2"))
    }

    fn state(&mut self, controller: u32, index: u32, states: u32) -> String {
        let transition = |this: &mut Self| {
            let condition = match this.below(4) {
                0 => quoted(this.word("q.all_animations_finished q.any_animation_finished q.state_time>0.3")),
                1 => this.condition(),
                _ => quoted(format!("{} {}", this.scripts.choices.pick(&INPUTS), this.word(">0.5 <1"))),
            };
            object([(format!("s{}", (index + this.scripts.choices.pick(&[1, 1, 2, 3])) % states), condition)])
        };
        let variable = |this: &mut Self| {
            let variable = object([("input", this.field()), ("remap_curve", this.one_in(2, Self::curve))]);
            object([(this.word("c late"), variable)])
        };
        let fade = |this: &mut Self| if this.below(4) < 3 { this.word("0.3 0.3 1 60") } else { this.curve() };
        let (plays, moves) = (self.below(6) < 5, self.below(8) < 7);
        object([
            ("animations", if plays { list(self.entries(2, controller + 1)) } else { String::new() }),
            ("transitions", if moves { list(self.some(2, transition)) } else { String::new() }),
            ("blend_transition", self.one_in(2, fade)),
            ("blend_via_shortest_path", self.one_in(3, |_| "true".into())),
            ("on_entry", self.one_in(4, |this| list([this.statements()]))),
            ("on_exit", self.one_in(4, |this| list([this.statements()]))),
            ("variables", self.one_in(5, variable)),
            ("particle_effects", self.one_in(5, |this| list([this.effect()]))),
            ("sound_effects", self.one_in(5, |this| list([this.effect()]))),
        ])
    }

    fn controller(&mut self, index: u32) -> String {
        let states = self.scripts.choices.pick(&[1, 2, 2, 3, 3, 4]);
        object([
            ("initial_state", quoted(format!("s{}", self.below(states)))),
            ("states", object((0..states).map(|at| (format!("s{at}"), self.state(index, at, states))))),
        ])
    }

    fn render_controller(&mut self) -> String {
        let geometries = list((0..self.geometries).map(|at| quoted(format!("Geometry.g{at}"))));
        let skins = list(["Texture.a", "Texture.b", "Texture.a"].map(quoted));
        let arrays = [("geometries", ("Array.bodies", geometries)), ("textures", ("Array.skins", skins))];
        let geometry = match self.below(3) {
            0 => "Geometry.g0".to_owned(),
            1 => format!("Array.bodies[{}]", self.word("q.variant v.b q.health")),
            _ => format!(
                "{} ? Geometry.g{} : Geometry.g0",
                self.scripts.condition(1),
                self.below(self.geometries)
            ),
        };
        let texture = |this: &mut Self| quoted(format!("Array.skins[{}]", this.scripts.number(1)));
        let pattern = |this: &mut Self| this.word("* arm* Arm head *o* tail");
        let material = |this: &mut Self| {
            let chosen = format!("{} ? Material.a : Material.b", this.scripts.condition(0));
            object([(pattern(this), quoted(chosen))])
        };
        let visibility = |this: &mut Self| object([(pattern(this), this.field())]);
        let color = |this: &mut Self| object(["r", "g", "b", "a"].map(|key| (key, this.field())));
        let uv = |this: &mut Self| {
            object(["offset", "scale"].map(|key| (key, list([this.field(), this.field()]))))
        };
        object([
            ("arrays", object(arrays.map(|(kind, array)| (kind, object([array]))))),
            ("geometry", quoted(geometry)),
            ("textures", list(self.some(2, texture))),
            ("materials", list(self.some(2, material))),
            ("part_visibility", self.one_in(2, |this| list(this.some(3, visibility)))),
            ("overlay_color", self.one_in(4, color)),
            ("uv_anim", self.one_in(4, uv)),
            ("light_color_multiplier", self.one_in(4, Self::field)),
        ])
    }

    fn entity(&mut self) -> String {
        let named = |short: &'static str, id: &'static str, count: u32| {
            (0..count).map(move |at| (format!("{short}{at}"), quoted(format!("{id}.{short}{at}"))))
        };
        let played = named("a", "animation", self.animations).chain(named(
            "c",
            "controller.animation",
            self.controllers,
        ));
        let plain = |names: [&str; 2]| object(names.map(|name| (name, quoted(format!("test:{name}")))));
        let drawn = (0..self.render_controllers).map(|at| match format!("controller.render.r{at}") {
            id if self.below(2) == 0 => quoted(id),
            id => object([(id, self.condition())]),
        });
        let drawn = list(drawn);
        let initialize =
            [quoted(INITIALIZE)].into_iter().chain((self.below(2) == 1).then(|| self.statements()));
        let scripts = object([
            (
                "variables",
                object(PUBLIC_VARIABLES.map(|name| (format!("variable.{name}"), quoted("public")))),
            ),
            ("initialize", list(initialize)),
            ("pre_animation", list(self.some(2, Self::statements))),
            ("animate", list([quoted("c0")].into_iter().chain(self.entries(3, 0)))),
            ("scale", self.one_in(4, Self::field)),
            ("scaleY", self.one_in(6, Self::field)),
        ]);
        let description = object([
            ("identifier", quoted(ENTITY)),
            ("geometry", object(named("g", "geometry", self.geometries))),
            ("animations", object(played)),
            ("textures", plain(["a", "b"])),
            ("materials", plain(["a", "b"])),
            ("particle_effects", plain(["first", "second"])),
            ("sound_effects", plain(["first", "second"])),
            ("scripts", scripts),
            ("render_controllers", drawn),
        ]);
        object([("minecraft:client_entity", object([("description", description)]))])
    }
}
