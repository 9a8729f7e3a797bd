//! The pictures of `--preview`.

use std::fs::File;
use std::io::BufReader;

use serde_json::{Value, json};

use super::Pack;

const SIDE: usize = 320;

/// A wide body, and in front of its middle a long head that faces forwards.
fn long_head() -> Value {
    json!([
        {"name": "body", "cubes": [{"origin": [-16, 0, 2], "size": [32, 32, 2]}]},
        {"name": "head", "parent": "body", "pivot": [0, 16, 0], "cubes": [{"origin": [-1, 15, -12], "size": [2, 2, 12]}]},
    ])
}

/// The width of `out.png`, and its pixels.
fn png(pack: &Pack) -> (usize, Vec<[u8; 3]>) {
    let file = BufReader::new(File::open(pack.0.path().join("out.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    (reader.next_frame(&mut pixels).unwrap().width as usize, pixels.as_chunks().0.to_vec())
}

/// The side of the picture's middle that the head is on, along each axis, if it shows.
fn head(flags: &str) -> Option<[i64; 2]> {
    let pack = Pack::drawing(long_head());
    pack.run(&format!(". --preview out.png --frames 1 {flags}")).says(0, "drew 1 of 1");
    // With no texture, the second bone has a shade of (244, 190, 128).
    let is_head = |[red, green, _]: [u8; 3]| (0.76..0.8).contains(&(f32::from(green) / f32::from(red)));
    let places: Vec<_> =
        (0..).zip(png(&pack).1).filter(|(_, pixel)| is_head(*pixel)).map(|(at, _)| at).collect();
    let side = |along: fn(&usize) -> usize| {
        let mean = places.iter().map(along).sum::<usize>().checked_div(places.len())?;
        Some(((mean as i64 - SIDE as i64 / 2) / 10).signum())
    };
    Some([side(|at| at % SIDE)?, side(|at| at / SIDE)?])
}

#[test]
fn a_head_follows_the_look_direction() {
    assert_eq!(head("--view 0,0"), Some([0, 0]));
    assert_eq!(head("--view 0,0 -q target_x_rotation=60"), Some([0, 1]));
    // From the front, the entity's right is the picture's left.
    assert_eq!(head("--view 0,0 -q target_y_rotation=60"), Some([-1, 0]));
}

#[test]
fn covered_and_hidden_parts_do_not_show() {
    assert_eq!(head("--view 180,0"), None);
    assert_eq!(head("--view 0,0 -q is_sheared=1"), None);
}

#[test]
fn a_sheet_samples_the_frames() {
    let pack = Pack::empty();
    let run = pack.run("--preview out.png --frames 1000");
    run.says(0, "drew 20 of 1000 frames");
    let (width, pixels) = png(&pack);
    assert_eq!((width, pixels.len() / width, &*run.stdout), (5 * SIDE, 4 * SIDE, ""));
}

#[test]
fn a_gif_lasts_as_long_as_its_frames() {
    let pack = Pack::empty();
    assert_eq!(pack.run("--preview out.gif --frames 30 --fps 60 --json").frames().len(), 30);
    let decoder = gif::Decoder::new(File::open(pack.0.path().join("out.gif")).unwrap()).unwrap();
    let frames: Vec<_> = decoder.into_iter().map(Result::unwrap).collect();
    assert_eq!((frames.len(), frames.iter().map(|frame| frame.delay).sum()), (15, 50_u16));
    assert_ne!(frames[0].buffer, frames[1].buffer);
}

#[test]
fn geometry_past_the_bounds_is_left_out_with_a_warning() {
    let cubes = vec![json!({"origin": [0, 0, 0], "size": [9, 9, 9]}); 21_000];
    let run = Pack::drawing(json!([{"name": "head", "cubes": cubes}])).run(". --preview out.png --frames 1");
    run.says(0, "shapes that are too many");
    let run = Pack::drawing(json!([{"name": "head", "cubes": cubes[..2000]}]))
        .run(". --preview out.png --frames 1");
    run.says(0, "too many overlap");
    Pack::drawing(long_head())
        .run(". --preview out.png -q target_x_rotation=math.sqrt(-1)")
        .says(0, "not finite");
    Pack::animating(json!({})).run(". --preview out.gif").says(0, "the preview is blank");
}

#[test]
fn the_sample_is_textured_at_the_size_that_is_asked_for() {
    let pack = Pack::empty();
    let run = pack.run("--preview out.png --frames 1 --size 100");
    let (width, pixels) = png(&pack);
    assert_eq!((width, pixels.len(), run.stderr.lines().count()), (100, 100 * 100, 1));
    // Only its eyes are nearly black.
    assert!((1..200).contains(&pixels.iter().filter(|pixel| pixel.iter().all(|&part| part < 32)).count()));
}

#[test]
fn a_blank_picture_says_why() {
    let head = json!([{"name": "head", "cubes": [{"origin": [0, 0, 0], "size": [2, 2, 2]}]}]);
    Pack::drawing(head).run(". --preview out.png -q is_sheared=1").says(0, "nothing is visible");
    Pack::drawing(json!([{"name": "head"}])).run(". --preview out.png").says(0, "no geometry with a shape");
}
