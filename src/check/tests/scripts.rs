//! What is found in one script.

use serde_json::json;

use super::*;

/// Checks each source as an entity's scale, in a pack that sets `v.x`, `v.y` and `v.s.a`.
#[track_caller]
fn assert_finds(version: &str, cases: &[(&str, &[&str])]) {
    for (source, expected) in cases {
        let scripts = json!({"initialize": "v.x = 1; v.y = 1; v.s.a = 1; q.life_time;", "scale": source});
        let file =
            json!({"minecraft:client_entity": {"description": {"identifier": "a:b", "scripts": scripts}}});
        assert_eq!(shown(&checker().check(&[pack_of(version, &file)])), *expected, "{source}");
    }
}

#[test]
fn one_fault_hides_no_other() {
    assert_finds(
        "1.21.0",
        &[
            (
                "q.nope + v.gone + q.in_range(1) + q.is_scenting % 2",
                &[
                    "unknown-query q.nope",
                    "unset-variable v.gone",
                    "argument-count q.in_range(1)",
                    "retired-query q.is_scenting",
                    "refused q.is_scenting % 2",
                ],
            ),
            ("v.z = q.nope; return v.z;", &["unknown-query q.nope"]),
        ],
    );
}

#[test]
fn unset_reads() {
    assert_finds(
        "1.21.0",
        &[
            ("v.gone * V.Gone", &["unset-variable v.gone"]),
            ("v.z = v.x - v.last; v.last = v.x; return v.z;", &["unset-variable v.last"]),
            ("v.last > v.x ? { v.z = 1; }; v.x ? { v.last = v.x; }; return 1;", &["unset-variable v.last"]),
            ("v.z = v.x - (v.last ?? 0); v.last = v.x; return v.z;", &[]),
            ("v.z = v.x ? v.last : 0; v.last = v.x; return v.z;", &[]),
            ("v.x ? { v.last = 0; }; v.z = v.last; v.last = v.x; return v.z;", &[]),
            ("v.last = v.last / v.x; return 1;", &[]),
            ("v.last = v.last / 2; return 1;", &["unset-variable v.last"]),
            ("v.z = v.y; v.y = v.x; return v.z;", &[]),
            ("v.gone ?? v.lost", &["unset-variable v.lost"]),
            ("v.attack_time * v.x.member * v.rail_offset.x", &[]),
            ("v.t = v.s; return v.s.b;", &["unset-variable v.s.b"]),
            ("v.particle_age", &["unset-variable v.particle_age"]),
            ("t.a = 1; return t.a * t.x;", &["unset-temp t.x"]),
            ("for_each(t.e, q.combine_entities(1), { v.z = t.e; }); return t.b ?? v.z;", &[]),
        ],
    );
}

#[test]
fn lost_values() {
    assert_finds(
        "1.21.0",
        &[
            ("v.x * 2;", &["lost-value v.x * 2"]),
            ("v.x = 2; v.y ? 1 : 2;", &["lost-value v.y ? 1 : 2"]),
            ("v.x = 2;", &[]),
            ("v.x ? { return 1; } : 0;", &[]),
            ("v.x = 2; 0;", &[]),
            ("q.log(v.x);", &[]),
        ],
    );
}

#[test]
fn changes_with_the_version() {
    let (conditional, logic) = ("v.x ? 1 : v.y ? 2 : 3", "math.abs(v.x && v.y || this)");
    assert_finds(
        "1.16.0",
        &[
            (conditional, &["version-grouping v.x ? 1 : v.y ? 2 : 3"]),
            (logic, &["version-grouping v.x && v.y || this"]),
            ("(v.x && v.y) || v.x < 2", &[]),
            ("1 / v.x", &["version-division v.x"]),
            ("1 / math.abs(v.x) * (v.y / -2)", &[]),
            ("1 + (2 3)", &["version-syntax 1 + (2 3)"]),
        ],
    );
    assert_finds("1.18.10", &[(conditional, &[]), (logic, &["version-grouping v.x && v.y || this"])]);
    assert_finds("1.19.60", &[(logic, &[]), ("1 / v.x", &[])]);
}

#[test]
fn optimiser_defects() {
    assert_finds(
        "1.21.0",
        &[
            ("math.sign(v.x) + 1", &["optimiser-sign math.sign(v.x) + 1"]),
            ("math.sign(v.x) + v.y + (math.sign(q.life_time) + 1)", &[]),
            ("(v.x + 1) - variable.x", &["optimiser-cancel variable.x"]),
            ("(v.x + 1) - v.y + v.x", &[]),
            ("(v.x > 1) + (v.x > 2)", &["optimiser-terms v.x > 2"]),
            ("math.min(v.x, 1) + 3 + math.min(v.x, 2)", &["optimiser-terms math.min(v.x, 2)"]),
            ("(v.x > 1) + (v.x > 1.0) + (v.y > 2) + (v.x < 2)", &[]),
            ("v.x && ((v.y && this) + 1)", &["optimiser-logic ((v.y && this) + 1)"]),
            ("v.x || ((v.y && this) + 1)", &[]),
            ("v.x / v.y + 1", &["optimiser-division v.x / v.y + 1"]),
            ("v.y = 200; return v.x / v.y + 1;", &[]),
            ("v.y = 200; this ? { v.y = 0; }; return v.x / v.y + 1;", &["optimiser-division v.x / v.y + 1"]),
            ("(v.x / 2 + 1) * (v.x / math.max(v.y, 1) + 1)", &[]),
            ("5000000000 * 0.000000001", &["optimiser-literal 5000000000", "optimiser-literal 0.000000001"]),
            ("5e9 * 0.12345678912 * 1e-9", &[]),
        ],
    );
}
