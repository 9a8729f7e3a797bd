use std::ffi::c_void;
use std::ptr::null_mut;

use crate::*;

#[test]
fn the_world_answers_for_other_entities_and_a_callback_can_fail() {
    unsafe extern "C" fn read(
        _: *mut c_void,
        entity: u64,
        name: *const MolangText,
        result: *mut MolangValue,
    ) -> bool {
        unsafe { (*result).number = entity as f32 };
        text(unsafe { *name }) == "variable.x"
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
fn a_struct_that_holds_itself_is_an_error() {
    let engine = new(|out| unsafe { molang_engine_new(None, out) });
    let mut state = new(|out| molang_state_new(Some(&engine), 1, out));
    let slot = get(|out| unsafe { molang_engine_slot(Some(&engine), c"v.x".as_ptr(), out) });
    let name = MolangText::from("a");
    let mut value =
        MolangValue { kind: MolangKind::Struct as u32, names: &name, count: 1, ..Default::default() };
    value.members = &raw const value;
    assert_eq!(unsafe { molang_state_set(Some(&mut state), slot, Some(&value)) }, MolangStatus::BadArgument);
}
