//! `molang plot`.

use crate::molang;

fn file(name: &str, exprs: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    molang(&[&["plot"], exprs, &["--over", "v.x=-2..2", "-o", path.to_str().unwrap()]].concat()).ok();
    std::fs::read(path).unwrap()
}

#[test]
fn an_svg_has_labels_and_gaps() {
    let svg = String::from_utf8(file("a.svg", &["math.sqrt(v.x * v.x - 1)", "-v.x < 1 && 1"])).unwrap();
    let curves = svg.lines().filter(|line| line.contains(r#"class="curve""#));
    assert_eq!(curves.map(|line| line.matches('M').count()).collect::<Vec<_>>(), [2, 1]);
    assert!(svg.contains(">variable.x<") && svg.contains(">-v.x &lt; 1 &amp;&amp; 1<"));
}

#[test]
fn a_png_has_its_text_drawn() {
    // The two differ in their legends alone.
    let (one, other) = (file("a.png", &["v.x"]), file("a.PNG", &["variable.x"]));
    assert!(one.starts_with(b"\x89PNG") && one != other);
}

#[test]
fn other_inputs_follow_the_swept_one() {
    let out = molang(&["plot", "q.a", "v.k", "--over", "q.b=0..2", "-q", "a=q.b*20", "-v", "k=0"]).ok();
    let top = out.lines().nth(1).unwrap();
    assert!(top.starts_with("   40 ┤  ") && top.ends_with('*'), "{out}");
    assert!(out.contains("query.b\n") && out.ends_with("oo v.k\n"), "{out}");
}

#[test]
fn wrong_usage_is_explained() {
    molang(&["plot", "1", "--over", "v.x=1..1"]).fails(2, "lower number");
    molang(&["plot", "1", "--over", "v.x=0..1", "-o", "a.jpg"]).fails(2, ".svg or .png");
    molang(&["plot", "1", "--over", "v.x=0..1", "-v", "x=1"]).fails(2, "both a value and a range");
}
