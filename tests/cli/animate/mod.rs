//! `molang animate`, run as a user runs it.

mod frames;
mod preview;
mod problems;
mod trace;

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

/// A folder to run in, which is also a pack.
struct Pack(TempDir);

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Pack {
    fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// The entity `test:mob`, whose one animation has these `bones`. It has no geometry.
    fn animating(bones: Value) -> Self {
        let pack = Self::empty();
        pack.entity("mob", json!({"animations": {"a": "animation.a"}, "scripts": {"animate": ["a"]}}));
        pack.write("a.json", json!({"animations": {"animation.a": {"loop": true, "bones": bones}}}));
        pack
    }

    /// `test:mob`, drawn with the `bones` of a geometry. Its head looks, and `q.is_sheared` hides it.
    fn drawing(bones: Value) -> Self {
        let pack =
            Self::animating(json!({"head": {"rotation": ["q.target_x_rotation", "q.target_y_rotation", 0]}}));
        let description = json!({
            "animations": {"a": "animation.a"},
            "scripts": {"animate": ["a"]},
            "geometry": {"default": "geometry.mob", "baby": "geometry.baby"},
            "render_controllers": ["controller.render.mob"],
        });
        pack.entity("mob", description);
        let geometries = [("geometry.mob", bones), ("geometry.baby", json!([{"name": "Rattle"}]))]
            .map(|(id, bones)| json!({"description": {"identifier": id}, "bones": bones}));
        pack.write("geo.json", json!({"format_version": "1.12.0", "minecraft:geometry": geometries}));
        let controller = json!({
            "geometry": "q.is_baby ? Geometry.baby : Geometry.default",
            "part_visibility": [{"head": "!q.is_sheared"}],
        });
        pack.write("render.json", json!({"render_controllers": {"controller.render.mob": controller}}));
        pack
    }

    fn write(&self, name: &str, content: impl ToString) {
        std::fs::write(self.0.path().join(name), content.to_string()).unwrap();
    }

    fn entity(&self, name: &str, mut description: Value) {
        description["identifier"] = format!("test:{name}").into();
        self.write(&format!("{name}.json"), json!({"minecraft:client_entity": {"description": description}}));
    }

    fn command(&self) -> Command {
        let mut command = crate::command(&[]);
        command.current_dir(self.0.path()).arg("animate");
        command
    }

    /// Runs the command with `args`, which spaces separate.
    fn run(&self, args: &str) -> Run {
        Run::of(self.command().args(args.split_whitespace()))
    }
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    fn frames(&self) -> Vec<Value> {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// One channel of one bone, in each frame.
    #[track_caller]
    fn channel(&self, bone: &str, channel: &str) -> Value {
        self.frames().iter().map(|frame| frame["bones"][bone][channel].clone()).collect()
    }

    #[track_caller]
    fn says(&self, status: i32, text: &str) {
        assert!(self.status == status && self.stderr.contains(text), "{}: {}", self.status, self.stderr);
    }
}
