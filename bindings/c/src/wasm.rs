//! What JavaScript needs besides, since it can neither allocate in this memory nor make function pointers.

use std::alloc::{Layout, alloc, dealloc};
use std::ffi::c_void;

use crate::{MolangCall, MolangSweep, MolangText, MolangValue};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    fn query(user: *mut c_void, call: *const MolangCall, result: *mut MolangValue) -> bool;
    fn is_alive(user: *mut c_void, entity: u64) -> bool;
    fn get(user: *mut c_void, entity: u64, name: *const MolangText, result: *mut MolangValue) -> bool;
    fn set(user: *mut c_void, entity: u64, name: *const MolangText, value: *const MolangValue) -> bool;
    fn sweep(user: *mut c_void, radius: f32, sweeps: *mut MolangSweep, count: usize) -> bool;
    fn is_in_blocks(
        user: *mut c_void,
        blocks: *const MolangText,
        block_count: usize,
        positions: *const f32,
        answers: *mut bool,
        count: usize,
    ) -> bool;
}

/// A pointer to one of the functions above, by its place among them.
#[unsafe(no_mangle)]
extern "C" fn molang_import(place: usize) -> *const () {
    let all = [query as _, is_alive as _, get as _, set as _, sweep as _, is_in_blocks as _];
    all.get(place).copied().unwrap_or_default()
}

fn layout(bytes: usize) -> Option<Layout> {
    Layout::from_size_align(bytes.max(1), 16).ok()
}

/// Gives null if there is no room.
#[unsafe(no_mangle)]
extern "C" fn molang_allocate(bytes: usize) -> *mut u8 {
    // SAFETY: The layout is not empty.
    layout(bytes).map_or(std::ptr::null_mut(), |layout| unsafe { alloc(layout) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn molang_deallocate(block: *mut u8, bytes: usize) {
    // SAFETY: The caller has it from `molang_allocate`, for the same number of bytes.
    layout(bytes).into_iter().for_each(|layout| unsafe { dealloc(block, layout) });
}
