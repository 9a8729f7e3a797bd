//! Reads and writes through the caller's pointers.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use crate::status::{MolangStatus, Outcome, require};

/// Where a result goes.
pub(crate) type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

#[inline]
pub(crate) fn given<T>(pointer: Option<T>) -> Outcome<T> {
    pointer.ok_or_else(|| MolangStatus::BadArgument.because("a pointer is null"))
}

#[inline]
pub(crate) fn give<T>(out: Out<'_, T>, value: T) -> Outcome {
    given(out)?.write(value);
    Ok(())
}

pub(crate) fn give_new<T>(out: Out<'_, *mut T>, handle: T) -> Outcome {
    given(out)?.write(Box::into_raw(handle.into()));
    Ok(())
}

/// `text` is null, or ends in a zero and lasts for `'a`.
pub(crate) unsafe fn text<'a>(text: *const c_char) -> Outcome<&'a str> {
    require(!text.is_null(), "a text is null")?;
    // SAFETY: It is not null, and the caller vouches for the rest.
    unsafe { CStr::from_ptr(text) }.to_str().map_err(|error| MolangStatus::BadArgument.because(error))
}

/// The same, where null stands for none.
pub(crate) unsafe fn optional_text<'a>(pointer: *const c_char) -> Outcome<Option<&'a str>> {
    // SAFETY: The caller vouches for it.
    (!pointer.is_null()).then(|| unsafe { text(pointer) }).transpose()
}

/// The same, for a list of them.
pub(crate) unsafe fn texts<'a>(all: *const *const c_char, count: usize) -> Outcome<Vec<&'a str>> {
    // SAFETY: The caller vouches for the list and for each text.
    unsafe { slice(all, count)?.iter().map(|&each| text(each)).collect() }
}

#[inline]
fn check<T>(data: *const T, len: usize) -> Outcome {
    require(!data.is_null() && data.is_aligned(), "a buffer is null or misaligned")?;
    require(len <= isize::MAX as usize / size_of::<T>(), "a buffer's length is impossible")
}

/// `data` is null, or has `len` elements that last for `'a`.
#[inline]
pub(crate) unsafe fn slice<'a, T>(data: *const T, len: usize) -> Outcome<&'a [T]> {
    if len == 0 {
        Ok(&[])
    } else {
        // SAFETY: `check` has seen to the pointer and the length, and the caller vouches for the rest.
        check(data, len).map(|()| unsafe { std::slice::from_raw_parts(data, len) })
    }
}

/// The first `needed` elements of a buffer that has room for `capacity`. `count` gets `needed`, unless it is null.
/// `data` is null, or that buffer, to which nothing else refers for `'a`.
#[inline]
pub(crate) unsafe fn room<'a, T>(
    data: *mut T,
    capacity: usize,
    needed: usize,
    count: Out<'_, usize>,
) -> Outcome<&'a mut [T]> {
    count.map(|count| count.write(needed));
    if capacity < needed {
        return Err(
            MolangStatus::ShortBuffer.because(format_args!("expected room for {needed}, not {capacity}"))
        );
    }
    if needed == 0 {
        Ok(&mut [])
    } else {
        // SAFETY: As for `slice`. The elements are plain data, and are only written.
        check(data, needed).map(|()| unsafe { std::slice::from_raw_parts_mut(data, needed) })
    }
}

/// Copies `items` into such a buffer.
pub(crate) unsafe fn copy_out<T: Copy>(
    items: &[T],
    data: *mut T,
    capacity: usize,
    count: Out<'_, usize>,
) -> Outcome {
    // SAFETY: The caller vouches for the buffer.
    unsafe { room(data, capacity, items.len(), count) }.map(|out| out.copy_from_slice(items))
}

#[inline]
pub(crate) fn within(index: usize, len: usize) -> Outcome<usize> {
    match index < len {
        true => Ok(index),
        false => {
            Err(MolangStatus::BadArgument.because(format_args!("there is no index {index} among {len}")))
        }
    }
}
