//! The step that writes outputs. Columns become rows, so that each entity's outputs are adjacent.

use std::ops::Range;

use bytemuck::cast_slice;
use fearless_simd::f32x4;
use fearless_simd::prelude::*;

use crate::ir::plan::{Action, Column, Step};
use crate::runtime::{GROUP, TILE, Table, Word};

/// Where outputs go.
pub(in crate::interp) struct Rows<'a> {
    pub out: &'a mut [f32],
    /// The length of a row.
    pub width: usize,
    /// The window, which is whole groups.
    pub lanes: Range<usize>,
}

/// See [`Width::output`](super::Width::output).
#[inline(always)]
pub(super) fn run<S: Simd>(simd: S, step: &Step, table: &mut Table, scratch: &[Word], rows: Rows<'_>) {
    let Action::Output { first, count } = step.action else { unreachable!("the step is an output") };
    let (first, count, Rows { out, width, lanes }) = (first as usize, usize::from(count), rows);
    let (lanes, stride) = (lanes.start..lanes.end.min(table.len()), table.stride());
    let (out, all_are_active) = (&mut out[lanes.start * width..], table.all_are_active());
    let (slots, scratch): (&[f32], &[f32]) = (cast_slice(table.words()), cast_slice(scratch));
    let (start, len) = (lanes.start, lanes.len());
    let column = move |column| match column {
        Column::Slot(slot) => &slots[slot.index() * stride + start..][..len],
        Column::Scratch(index) => &scratch[index as usize * TILE + start..][..len],
        Column::Constant(_) => unreachable!("an output is in a column"),
    };

    let [a, b, c, d] = step.args;
    let done = match count {
        GROUP if all_are_active => {
            transpose(simd, [column(a), column(b), column(c), column(d)], first, width, out)
        }
        1 if all_are_active && width == 1 => return out[..len].copy_from_slice(column(a)),
        _ => 0,
    };
    if done < len {
        let active = &column(Column::ACTIVE)[done..];
        for (output, &arg) in (first..).zip(&step.args[..count]) {
            for (lane, (word, active)) in (done..).zip(column(arg)[done..].iter().zip(active)) {
                if active.to_bits() != 0 {
                    out[lane * width + output] = *word;
                }
            }
        }
    }
}

/// Writes four columns to the rows from output `first` on, for as many lanes as make whole groups.
/// Gives their number.
#[inline(always)]
fn transpose<S: Simd>(
    simd: S,
    [a, b, c, d]: [&[f32]; 4],
    first: usize,
    width: usize,
    mut out: &mut [f32],
) -> usize {
    // With this known, the compiler drops most bounds checks.
    assert!(first + GROUP <= width && width <= u32::MAX as usize / GROUP);
    let groups = |column| <[f32]>::as_chunks::<GROUP>(column).0.iter();
    for ((a, b), (c, d)) in groups(a).zip(groups(b)).zip(groups(c).zip(groups(d))) {
        let load = |group: &[f32; GROUP]| f32x4::from_slice(simd, group);
        let ((ac_low, ac_high), (bd_low, bd_high)) =
            (load(a).interleave(load(c)), load(b).interleave(load(d)));
        let ((one, two), (three, four)) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
        let rows;
        (rows, out) = out.split_at_mut(GROUP * width);
        for (row, words) in [one, two, three, four].into_iter().enumerate() {
            words.store_slice(&mut rows[row * width + first..][..GROUP]);
        }
    }
    a.len() / GROUP * GROUP
}
