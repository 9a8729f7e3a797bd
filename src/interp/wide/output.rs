//! The steps that write outputs. Columns become rows, so that each entity's outputs are adjacent.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};

use super::columns::{Columns, Lanes, Source};
use crate::ir::plan::{Action, Column, Step};
use crate::runtime::{GROUP, Word};

type Operand<'a> = Result<Lanes<'a>, Word>;

/// See [`Width::output`](super::Width::output). The window is the whole tile.
#[inline(always)]
pub(super) fn run<S: Simd>(
    simd: S,
    steps: &[Step],
    columns: &Columns<'_>,
    (entities, all_are_active): (usize, bool),
    out: &mut [f32],
) {
    let width = out.len() / entities;
    for step in steps {
        let Action::Output { first, count } = step.action else { unreachable!("outputs come last") };
        let (out, args) = (&mut out[first as usize..], &step.args);
        let sources =
            [columns.get(args[0]), columns.get(args[1]), columns.get(args[2]), columns.get(args[3])];
        match sources[..count.into()] {
            [Ok(a), Ok(b), Ok(c), Ok(d)] if all_are_active => {
                transpose(simd, [a, b, c, d], entities, width, out)
            }
            [a, b, c, d] if all_are_active => transpose(simd, [a, b, c, d], entities, width, out),
            [Ok(only)] if all_are_active && width == 1 => {
                out.iter_mut().zip(only).for_each(|(out, word)| *out = word.get().float());
            }
            ref sources => scatter(sources, columns.get(Column::ACTIVE), width, out),
        }
    }
}

/// Writes four columns.
#[inline(always)]
fn transpose<S: Simd>(
    simd: S,
    [a, b, c, d]: [impl Source; 4],
    entities: usize,
    width: usize,
    out: &mut [f32],
) {
    let mut lane = 0;
    while S::f32s::LEN > GROUP && lane + 2 * GROUP <= entities {
        let rows = transpose_halves([
            load(simd, a, lane),
            load(simd, b, lane),
            load(simd, c, lane),
            load(simd, d, lane),
        ]);
        let out = &mut out[lane * width..][..7 * width + GROUP];
        for row in 0..GROUP {
            let (low, high) = rows[row].split();
            low.store_slice(&mut out[row * width..][..GROUP]);
            high.store_slice(&mut out[(row + GROUP) * width..][..GROUP]);
        }
        lane += 2 * GROUP;
    }
    while lane < entities {
        let [a, b, c, d]: [f32x4<S>; 4] =
            [load(simd, a, lane), load(simd, b, lane), load(simd, c, lane), load(simd, d, lane)];
        let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
        let ((first, second), (third, fourth)) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
        for (row, lane) in [first, second, third, fourth].into_iter().zip(lane..entities) {
            row.store_slice(&mut out[lane * width..][..GROUP]);
        }
        lane += GROUP;
    }
}

/// Transposes the lower halves of four vectors, and the upper ones. No word leaves its half, which
/// makes each step one quick instruction.
#[inline(always)]
fn transpose_halves<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let ([ac_low, ac_high], [bd_low, bd_high]) = (interleave_halves(a, c), interleave_halves(b, d));
    let ([first, second], [third, fourth]) =
        (interleave_halves(ac_low, bd_low), interleave_halves(ac_high, bd_high));
    [first, second, third, fourth]
}

#[inline(always)]
fn interleave_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> [f32x8<S>; 2] {
    [
        f32x8::load_array(a.simd, [a[0], b[0], a[1], b[1], a[4], b[4], a[5], b[5]]),
        f32x8::load_array(a.simd, [a[2], b[2], a[3], b[3], a[6], b[6], a[7], b[7]]),
    ]
}

#[inline(always)]
fn load<S: Simd, V: SimdBase<S, Element = f32, Array = [f32; N]>, const N: usize>(
    simd: S,
    source: impl Source,
    lane: usize,
) -> V {
    V::load_array(simd, source.load(lane).map(Word::float))
}

/// Writes any number of columns, a word at a time, for the active lanes.
#[inline(never)]
fn scatter(sources: &[Operand<'_>], active: Operand<'_>, width: usize, out: &mut [f32]) {
    for (lane, row) in
        out.chunks_mut(width).enumerate().filter(|&(lane, _)| active.load(lane) != [Word::ZERO])
    {
        row.iter_mut().zip(sources).for_each(|(out, source)| *out = source.load::<1>(lane)[0].float());
    }
}
