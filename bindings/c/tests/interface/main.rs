//! The functions, called as C calls them.
#![expect(clippy::undocumented_unsafe_blocks, reason = "every pointer here is to something in the same test")]

mod cases;
mod expressions;
mod packs;

use std::ffi::{CStr, CString};
use std::mem::MaybeUninit;

use molang::*;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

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
