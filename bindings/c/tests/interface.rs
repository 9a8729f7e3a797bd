//! The functions, called as C calls them.
#![expect(clippy::undocumented_unsafe_blocks, reason = "every pointer here is to something in the same test")]

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_void};
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use molang::*;
use molang_jit::pack::{Crowd, LoadOptions, PackSource, Resources};
use serde_json::Value as Json;

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/sample-pack");

fn c(text: &str) -> CString {
    CString::new(text).unwrap()
}

fn try_get<T>(call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> MolangStatus) -> Result<T, MolangStatus> {
    let mut out = MaybeUninit::uninit();
    match call(Some(&mut out)) {
        MolangStatus::Ok => Ok(unsafe { out.assume_init() }),
        status => Err(status),
    }
}

#[track_caller]
fn get<T>(call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> MolangStatus) -> T {
    try_get(call).map_err(|_| unsafe { CStr::from_ptr(molang_last_error()) }).unwrap()
}

#[track_caller]
fn new<T>(call: impl FnOnce(Option<&mut MaybeUninit<*mut T>>) -> MolangStatus) -> Box<T> {
    unsafe { Box::from_raw(get(call)) }
}

#[track_caller]
fn ok(status: MolangStatus) {
    assert_eq!(status, MolangStatus::Ok, "{:?}", unsafe { CStr::from_ptr(molang_last_error()) });
}

fn text(text: MolangText) -> String {
    String::from_utf8(unsafe { std::slice::from_raw_parts(text.data.cast(), text.len) }.to_vec()).unwrap()
}

fn value(json: &Json) -> MolangValue {
    match json.as_str() {
        Some(string) => {
            MolangValue { kind: MolangKind::String as u32, text: string.into(), ..Default::default() }
        }
        None => MolangValue {
            number: json.as_f64().unwrap_or(f64::from(json == true)) as f32,
            ..Default::default()
        },
    }
}

unsafe extern "C" fn answer(user: *mut c_void, _: *mut MolangCall<'_, '_>, result: *mut MolangValue) -> bool {
    unsafe { user.cast::<Json>().as_ref().map(|json| *result = value(json)).is_some() }
}

/// Structs as their members' paths.
fn flatten<'a>(path: String, json: &'a Json, all: &mut BTreeMap<String, &'a Json>) {
    match json {
        Json::Object(members) => {
            members.iter().for_each(|(name, member)| flatten(format!("{path}.{name}"), member, all))
        }
        Json::Null => {}
        _ => _ = all.insert(path, json),
    }
}

fn run_case(case: &Json, interprets: bool) {
    let answers =
        Vec::from_iter(case["queries"].as_object().into_iter().flatten().map(|(name, json)| (c(name), json)));
    let query = |(name, json): &(CString, &Json)| MolangQuery {
        name: name.as_ptr(),
        callback: Some(answer),
        user: std::ptr::from_ref(*json) as _,
        is_pure: false,
    };
    let queries = Vec::from_iter(answers.iter().map(query));
    let options = MolangEngineOptions {
        queries: queries.as_ptr(),
        query_count: queries.len(),
        interprets,
        ..Default::default()
    };
    let engine = new(|out| unsafe { molang_engine_new(Some(&options), out) });

    let element = |json: &Json| c(&json.as_str().map_or(json.to_string(), str::to_owned));
    let lists = case["arrays"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, list)| (c(name), Vec::from_iter(list.as_array().unwrap().iter().map(element))));
    let lists = Vec::from_iter(
        lists.map(|(name, texts)| (name, Vec::from_iter(texts.iter().map(|it| it.as_ptr())), texts)),
    );
    let arrays = Vec::from_iter(lists.iter().map(|(name, all, _)| MolangArray {
        name: name.as_ptr(),
        elements: all.as_ptr(),
        element_count: all.len(),
    }));
    let version = case["version"].as_str().map(c);
    let version = version.as_ref().map_or(null(), |it| it.as_ptr());
    let options = MolangOptions {
        version,
        arrays: arrays.as_ptr(),
        array_count: arrays.len(),
        is_java: case["dialect"] == "java",
        ..Default::default()
    };
    let program = try_get(|out| unsafe {
        molang_compile(Some(&engine), c(case["expr"].as_str().unwrap()).as_ptr(), Some(&options), out, None)
    });
    assert_eq!(program.is_err(), case["error"] == true, "{case}");
    let Ok(program) = program.map(|it| unsafe { Box::from_raw(it) }) else { return };

    let (mut state, mut inputs) =
        (new(|out| molang_state_new(Some(&engine), u64::MAX, out)), BTreeMap::new());
    [("v", "variables"), ("c", "context"), ("this", "this")]
        .into_iter()
        .for_each(|(prefix, key)| flatten(prefix.into(), &case[key], &mut inputs));
    for (name, json) in inputs {
        let slot = get(|out| unsafe { molang_engine_slot(Some(&engine), c(&name).as_ptr(), out) });
        ok(unsafe { molang_state_set(Some(&mut state), slot, Some(&value(json))) });
    }
    let (found, expected) =
        (get(|out| molang_eval_value(Some(&program), Some(&mut state), out)), &case["expect"]);
    let number = f64::from(found.number);
    let holds = match (
        expected.as_f64().or_else(|| expected.as_str()?.parse().ok()),
        expected.get("string").or(expected.get("resource")),
    ) {
        (Some(it), _) => {
            number == it || number.is_nan() && it.is_nan() || (number - it).abs() <= 1e-5 * it.abs().max(1.0)
        }
        (_, Some(it)) => *it == text(found.text),
        _ => {
            expected.get("between").is_none_or(|it| (it[0].as_f64()..=it[1].as_f64()).contains(&Some(number)))
        }
    };
    assert!(holds, "{case} gives {found:?}");
}

/// Those with other entities need a world, and a callback cannot give a struct.
#[test]
fn the_language_cases_that_have_one_entity_pass() {
    let files = std::fs::read_dir(format!("{SAMPLE}/../../tests/cases")).unwrap();
    let all = String::from_iter(files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()));
    let cases = all
        .lines()
        .filter(|line| !["\"$", "\\u0000", "\"entities\""].iter().any(|it| line.contains(it)))
        .flat_map(serde_json::from_str::<Json>);
    let cases =
        Vec::from_iter(cases.filter(|case| {
            !case["queries"].as_object().is_some_and(|all| all.values().any(Json::is_object))
        }));
    assert!(cases.len() > 650, "{}", cases.len());
    cases.iter().for_each(|case| [true, false].into_iter().for_each(|interprets| run_case(case, interprets)));
}

#[test]
fn the_world_answers_for_other_entities_and_a_callback_can_fail() {
    unsafe extern "C" fn read(
        _: *mut c_void,
        entity: u64,
        name: MolangText,
        result: *mut MolangValue,
    ) -> bool {
        unsafe { (*result).number = entity as f32 };
        text(name) == "variable.x"
    }
    let options = MolangEngineOptions {
        world: MolangWorld { get: Some(read), ..Default::default() },
        ..Default::default()
    };
    let engine = new(|out| unsafe { molang_engine_new(Some(&options), out) });
    let mut state = new(|out| molang_state_new(Some(&engine), 1, out));
    let other = MolangValue { kind: MolangKind::Entity as u32, entity: 7, ..Default::default() };
    ok(unsafe {
        molang_state_set(
            Some(&mut state),
            get(|out| molang_engine_slot(Some(&engine), c"c.other".as_ptr(), out)),
            Some(&other),
        )
    });
    let found = [c"c.other->v.y", c"c.other->v.x"].map(|source| {
        let program = new(|out| unsafe { molang_compile(Some(&engine), source.as_ptr(), None, out, None) });
        try_get(|out| molang_eval(Some(&program), Some(&mut state), out))
    });
    assert_eq!(found, [Err(MolangStatus::CallbackFailed), Ok(7.0)]);
}

#[test]
fn misuse_is_an_error() {
    let [engine, other] = [(); 2].map(|()| new(|out| unsafe { molang_engine_new(None, out) }));
    let fused = new(|out| unsafe {
        molang_fuse(Some(&engine), [c"1".as_ptr(), c"2".as_ptr()].as_ptr(), 2, None, out, None)
    });
    let [mut state, mut foreign] =
        [&engine, &other].map(|engine| new(|out| molang_state_new(Some(engine), 1, out)));
    let (mut batch, mut out) = (new(|out| molang_batch_new(Some(&engine), out)), [0.0; 2]);
    ok(molang_batch_push(Some(&mut batch), Some(&state)));
    let bad = unsafe {
        [
            molang_eval_fused(None, Some(&mut state), out.as_mut_ptr(), 2),
            molang_eval_fused(Some(&fused), Some(&mut foreign), out.as_mut_ptr(), 2),
            molang_eval_batch(Some(&fused), Some(&mut batch), null_mut(), 2),
            molang_batch_push(Some(&mut batch), Some(&foreign)),
            molang_batch_remove(Some(&mut batch), 1),
            molang_state_set_number(Some(&mut state), 0, 1.0),
            molang_state_set_number(Some(&mut state), 9999, 1.0),
            molang_state_set(Some(&mut state), 3, Some(&MolangValue { kind: 99, ..Default::default() })),
            molang_engine_slot(Some(&engine), c"\xff".as_ptr(), None),
        ]
    };
    assert_eq!(bad, [MolangStatus::BadArgument; 9]);
    assert_eq!(
        unsafe { molang_eval_batch(Some(&fused), Some(&mut batch), out.as_mut_ptr(), 1) },
        MolangStatus::ShortBuffer
    );
    ok(unsafe { molang_eval_batch(Some(&fused), Some(&mut batch), out.as_mut_ptr(), 2) });
    assert_eq!(out, [1.0, 2.0]);
}

#[test]
fn poses_are_those_of_rust_and_an_emitter_gives_quads() {
    let resources =
        Resources::load(&molang_jit::Engine::new(), &[PackSource::path(SAMPLE)], &LoadOptions::new());
    let mut expected = Crowd::new(&resources.entity("sample:snuffler").unwrap());
    let (engine, path) = (new(|out| unsafe { molang_engine_new(None, out) }), c(SAMPLE));
    let packs = new(|out| unsafe {
        molang_resources_load(
            Some(&engine),
            &MolangPack { path: path.as_ptr(), bytes: null(), byte_count: 0 },
            1,
            None,
            out,
        )
    });
    let kind = new(|out| unsafe { molang_type_new(Some(&packs), c"sample:snuffler".as_ptr(), out) });
    let (mut crowd, mut found) = (new(|out| molang_crowd_new(Some(&kind), out)), [0.0; 81]);
    expected.spawn(molang_jit::Entity(5));
    ok(molang_crowd_spawn(Some(&mut crowd), 5));
    for _ in 0..40 {
        expected.advance(0.05);
        expected.update_poses(&());
        ok(molang_crowd_update(Some(&mut crowd), 0.05));
        ok(unsafe { molang_crowd_channels(Some(&crowd), found.as_mut_ptr(), 81, None) });
        assert_eq!(found, expected.channels());
    }
    let textures = new(|out| molang_resources_list(Some(&packs), MolangListing::Textures as u32, out));
    let draw = get(|out| unsafe { molang_crowd_draws(Some(&crowd), 0, out.unwrap().as_mut_ptr(), 1, None) });
    assert_eq!(
        text(get(|out| molang_list_get(Some(&textures), draw.textures[0] as usize, out)).text),
        "textures/snuffler/russet"
    );

    let mut particles = new(|out| molang_particles_new(Some(&packs), 0, out));
    assert_eq!(
        unsafe { molang_particles_start(Some(&mut particles), c"none".as_ptr(), None, None) },
        MolangStatus::NotFound
    );
    ok(unsafe { molang_particles_start(Some(&mut particles), c"sample:dust".as_ptr(), None, None) });
    assert_eq!(get(|out| unsafe { molang_particles_update(Some(&mut particles), 0.1, None, out) }), 1);
    let (camera, mut quads) = (
        MolangMatrix { rows: molang_jit::pack::Matrix3x4::IDENTITY.0 },
        MaybeUninit::<[MolangQuad; 9]>::uninit(),
    );
    assert_eq!(
        get(|out| unsafe {
            molang_particles_quads(Some(&particles), 0, Some(&camera), quads.as_mut_ptr().cast(), 9, out)
        }),
        4
    );
}
