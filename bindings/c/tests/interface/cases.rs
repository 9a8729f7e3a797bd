//! The language cases.

use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr::{from_ref, null};
use std::slice::from_raw_parts;

use serde_json::{Value as Json, json};

use crate::*;

const OWN: u64 = u64::MAX;

/// A case, whose other entities are numbered by their places in it.
struct Case(RefCell<Json>);

impl Case {
    fn of<'a>(user: *mut c_void) -> &'a Case {
        unsafe { &*user.cast() }
    }

    fn others(&self) -> Vec<String> {
        self.0.borrow()["entities"].as_object().into_iter().flat_map(|all| all.keys().cloned()).collect()
    }

    fn entity(&self, entity: u64) -> Json {
        let case = self.0.borrow();
        self.others().get(entity as usize).map_or(&*case, |name| &case["entities"][name]).clone()
    }

    fn to_c(&self, json: &Json) -> MolangValue {
        let id = |name: &Json| self.others().iter().position(|it| name == it).unwrap() as u64;
        let leak = |text: &str| MolangText::from(&*text.to_owned().leak());
        let of = |kind: MolangKind| MolangValue { kind: kind as u32, ..Default::default() };
        match json {
            Json::Null => of(MolangKind::Unset),
            Json::String(text) => MolangValue { text: leak(text), ..of(MolangKind::String) },
            Json::Object(all) => match all.iter().next().map(|(key, inner)| (key.as_str(), inner)) {
                Some(("$entity", name)) => MolangValue { entity: id(name), ..of(MolangKind::Entity) },
                Some(("$entities", Json::Array(names))) => MolangValue {
                    entities: Vec::from_iter(names.iter().map(id)).leak().as_ptr(),
                    count: names.len(),
                    ..of(MolangKind::Entities)
                },
                _ => MolangValue {
                    names: Vec::from_iter(all.keys().map(|name| leak(name))).leak().as_ptr(),
                    members: Vec::from_iter(all.values().map(|it| self.to_c(it))).leak().as_ptr(),
                    count: all.len(),
                    ..of(MolangKind::Struct)
                },
            },
            _ => MolangValue {
                number: json.as_f64().unwrap_or(f64::from(json == true)) as f32,
                ..Default::default()
            },
        }
    }

    fn to_json(&self, value: &MolangValue) -> Json {
        let (is, name) = (|kind| value.kind == kind as u32, |id: &u64| self.others()[*id as usize].clone());
        match () {
            _ if is(MolangKind::Number) && value.number.is_finite() => value.number.into(),
            _ if is(MolangKind::Number) => {
                json!({"$number": value.number.to_string().replace("inf", "Infinity")})
            }
            _ if is(MolangKind::String) => text(value.text).into(),
            _ if is(MolangKind::Resource) => json!({"$resource": text(value.text)}),
            _ if is(MolangKind::Entity) => json!({"$entity": name(&value.entity)}),
            _ if is(MolangKind::Entities) => {
                json!({"$entities": Vec::from_iter(unsafe { from_raw_parts(value.entities, value.count) }.iter().map(name))})
            }
            _ if is(MolangKind::Struct) => (0..value.count)
                .map(|at| unsafe { (text(*value.names.add(at)), self.to_json(&*value.members.add(at))) })
                .collect(),
            _ => Json::Null,
        }
    }

    /// The keys that lead to another entity's variable, if it is public.
    fn public_path(&self, entity: u64, name: *const MolangText) -> Option<Vec<String>> {
        let path = Vec::from_iter(text(unsafe { *name }).split('.').skip(1).map(str::to_owned));
        let is_public = self.entity(entity)["public"].as_array()?.iter().any(|it| *it == path[0]);
        let entity = ["entities".into(), self.others()[entity as usize].clone(), "variables".into()];
        is_public.then(|| entity.into_iter().chain(path).collect())
    }
}

unsafe extern "C" fn is_alive(user: *mut c_void, entity: u64) -> bool {
    Case::of(user).entity(entity)["removed"] != true
}

unsafe extern "C" fn read(
    user: *mut c_void,
    entity: u64,
    name: *const MolangText,
    out: *mut MolangValue,
) -> bool {
    let (case, json) = (Case::of(user), Case::of(user).0.borrow());
    let found = case.public_path(entity, name).map(|path| path.iter().fold(&*json, |at, key| &at[key]));
    unsafe { *out = case.to_c(found.unwrap_or(&Json::Null)) };
    true
}

unsafe extern "C" fn write(
    user: *mut c_void,
    entity: u64,
    name: *const MolangText,
    value: *const MolangValue,
) -> bool {
    let case = Case::of(user);
    if let (Some(path), value) = (case.public_path(entity, name), case.to_json(unsafe { &*value })) {
        *path.iter().fold(&mut *case.0.borrow_mut(), |at, key| &mut at[key]) = value;
    }
    true
}

unsafe extern "C" fn answer(user: *mut c_void, call: *const MolangCall, out: *mut MolangValue) -> bool {
    let (case, name) = unsafe { &*user.cast::<(&Case, CString)>() };
    unsafe { *out = case.to_c(&case.entity((*call).entity)["queries"][name.to_str().unwrap()]) };
    true
}

fn entries(json: &Json) -> impl Iterator<Item = (&String, &Json)> {
    json.as_object().into_iter().flatten()
}

fn agrees(found: &Json, expected: &Json) -> bool {
    match (found.as_f64(), expected) {
        (Some(found), Json::Number(it)) => {
            it.as_f64().is_some_and(|it| (found - it).abs() <= 1e-5 * it.abs().max(1.0))
        }
        (Some(found), _) => {
            expected.get("between").is_some_and(|it| (it[0].as_f64()..=it[1].as_f64()).contains(&Some(found)))
        }
        _ => found == expected,
    }
}

fn run(json: &Json, interprets: bool) {
    let case = Case(json.clone().into());
    let holders = entries(&json["entities"]).map(|it| it.1).chain([json]);
    let names =
        std::collections::BTreeSet::from_iter(holders.flat_map(|it| entries(&it["queries"])).map(|it| it.0));
    let users = Vec::from_iter(names.into_iter().map(|name| (&case, c(name))));
    let queries = Vec::from_iter(users.iter().map(|user| MolangQuery {
        name: user.1.as_ptr(),
        callback: Some(answer),
        user: from_ref(user) as _,
        is_pure: false,
    }));
    let world = MolangWorld {
        user: from_ref(&case) as _,
        is_alive: Some(is_alive),
        get: Some(read),
        set: Some(write),
    };
    let options = MolangEngineOptions {
        queries: queries.as_ptr(),
        query_count: queries.len(),
        world,
        interprets,
        ..Default::default()
    };
    let engine = new(|out| unsafe { molang_engine_new(Some(&options), out) });

    let leak = |text: &str| c(text).into_raw().cast_const();
    let element = |json: &Json| leak(&json.as_str().map_or(json.to_string(), str::to_owned));
    let arrays = Vec::from_iter(entries(&json["arrays"]).map(|(name, list)| {
        let all = Vec::from_iter(list.as_array().unwrap().iter().map(element)).leak();
        MolangArray { name: leak(name), elements: all.as_ptr(), element_count: all.len() }
    }));
    let compile = |is_strict| {
        let options = MolangOptions {
            version: json["version"].as_str().map_or(null(), leak),
            arrays: arrays.as_ptr(),
            array_count: arrays.len(),
            is_java: json["dialect"] == "java",
            is_strict,
            ..Default::default()
        };
        let source = c(json["expr"].as_str().unwrap());
        try_get(|out| unsafe { molang_compile(Some(&engine), source.as_ptr(), Some(&options), out, None) })
            .map(|it| unsafe { Box::from_raw(it) })
    };
    assert!(json["strict_error"] != true || compile(true).is_err(), "{json}");
    assert_eq!(compile(false).is_err(), json["error"] == true, "{json}");
    let Ok(program) = compile(false) else { return };

    let slot = |name: &str| get(|out| unsafe { molang_engine_slot(Some(&engine), c(name).as_ptr(), out) });
    let mut state = new(|out| molang_state_new(Some(&engine), OWN, out));
    let named =
        |prefix, key| entries(&json[key]).map(move |(name, value)| (format!("{prefix}.{name}"), value));
    for (name, value) in named("v", "variables")
        .chain(named("c", "context"))
        .chain(json.get("this").map(|it| ("this".into(), it)))
    {
        ok(unsafe { molang_state_set(Some(&mut state), slot(&name), Some(&case.to_c(value))) });
    }
    let found = case.to_json(&get(|out| molang_eval_value(Some(&program), Some(&mut state), out)));
    if let Some(expected) = json.get("expect") {
        let expected = match (expected.get("string"), expected.get("resource")) {
            (Some(string), _) => string.clone(),
            (_, Some(name)) => json!({"$resource": name}),
            _ if expected.is_string() => json!({"$number": expected}),
            _ => expected.clone(),
        };
        assert!(agrees(&found, &expected), "{json} gives {found}");
    }
    for (name, expected) in named("v", "after") {
        let found = case.to_json(&get(|out| molang_state_get(Some(&mut state), slot(&name), out)));
        assert!(agrees(&found, expected), "{json} leaves {found} in {name}");
    }
}

#[test]
fn all_pass_on_both_backends() {
    let files = std::fs::read_dir(format!("{ROOT}/tests/cases")).unwrap();
    let all = String::from_iter(files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()));
    let cases = Vec::from_iter(all.lines().map(|line| serde_json::from_str::<Json>(line).unwrap()));
    assert!(cases.len() > 750, "{}", cases.len());
    cases.iter().for_each(|case| [true, false].into_iter().for_each(|interprets| run(case, interprets)));
}
