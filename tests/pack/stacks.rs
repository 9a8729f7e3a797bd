//! Loading, checking and posing on small stacks gives the same as on a large one.

use molang_jit::Engine;
use molang_jit::pack::{Checker, LoadOptions, PackSource, Resources};
use serde_json::json;

use crate::limits::nested;
use crate::rig::{crowd_of, play, snapshot};
use crate::small_stacks::everywhere;

#[test]
fn the_deepest_expression_in_the_deepest_controller_beside_the_deepest_json() {
    let deep = format!("{}q.is_alive{}", "math.abs(".repeat(500), ")".repeat(500));
    let leaf = json!({"loop": true, "bones": {"root": {"position": {"0": [deep, 0, 0]}}}});
    let json = |levels| (format!("animations/{levels}.json"), "[".repeat(levels) + &"]".repeat(levels));
    let packs = [nested(32, 1, leaf).source(), PackSource::files("json", [120, 500, 5000].map(json))];
    let (position, ..) = everywhere(|| {
        let engine = Engine::new();
        let resources = Resources::load(&engine, &packs, &LoadOptions::new());
        let mut crowd = crowd_of(&resources.entity("test:mob").unwrap(), 3);
        play(&mut crowd, 0.1);
        let problems = format!("{:?} {:?}", resources.problems(), Checker::new(&engine).check(&packs));
        (crowd.pose(0).channels()[0][0], snapshot(&crowd, 0), problems)
    });
    assert_eq!(position, 1.0);
}
