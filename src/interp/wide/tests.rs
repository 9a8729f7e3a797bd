//! Every width that this processor has, against the scalar definition of each operation.

use std::cell::Cell;

use super::*;
use crate::ir::plan::{Action, Column};
use crate::ir::{Op, TableId, Type, element, evaluate_with};
use crate::math::Library;
use crate::runtime::{Batch, Destination, Entity, Layout, State, TILE, Tag, Word};

fn widths() -> Vec<Width> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let lesser = [best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
    #[cfg(not(target_arch = "x86_64"))]
    let lesser = [];
    lesser.into_iter().chain([Some(Level::baseline()), Some(best)]).flatten().map(Width).collect()
}

fn awkward(seed: usize) -> Word {
    let sizes =
        [0.0, 1e-45, 1e-7, 0.5, 1.0, 2.0, 2.5, 359.9, 7e7, 3e9, 1e30, f32::MAX, f32::INFINITY, f32::NAN];
    match fastrand::Rng::with_seed(seed as u64).usize(..40) {
        pick @ ..28 => Word::number(sizes[pick / 2] * if pick % 2 == 0 { 1.0 } else { -1.0 }),
        28 => Word::UNSET,
        pick => Word::number((seed % 977 * pick) as f32 / 64.0 - 200.0),
    }
}

fn operations() -> Vec<Op> {
    use Op::*;
    let libraries = [self::Library::Ln, self::Library::Pow, self::Library::PowerOf, self::Library::Atan2];
    [Add, Sub, Mul, Div, Min, Max, Mod, CopySign, Neg, Abs, Sqrt, Floor, Ceil, Trunc, Sin, Cos, Exp, Less]
        .into_iter()
        .chain([LessOrEqual, Equal, NotEqual, SameBits, IsNan, Has(Tag::Unset), Not, And, Or, FromBool, Copy])
        .chain([Select, NextRandom, RandomUnit, AndNot, Debit(3), IsOverdrawn, Lookup(TableId(0))])
        .chain(libraries.map(Library))
        .collect()
}

#[test]
fn every_width_computes_the_bits_of_the_scalar_definition() {
    let tables = [(0..5).map(|at| Word::number(at as f32 * 1.5)).collect()];
    for (round, op) in operations().into_iter().flat_map(|op| (0..24).map(move |round| (round, op))) {
        let word = |column: usize, lane: usize| match (
            op.signature().0.get(column),
            awkward(round * 1000 + column * TILE + lane),
        ) {
            (Some(Type::Bool), word) => Word::mask(word.float() < 1.0),
            (_, word) => word,
        };
        // Each operand is constant in half of the rounds.
        let operand = |column: usize| {
            if round >> column & 1 == 1 {
                Column::Constant(word(column, 0))
            } else {
                Column::Scratch(column as u32)
            }
        };
        let args = [operand(0), operand(1), operand(2), Column::Constant(Word::mask(true))];
        let step = Step { action: Action::Compute(op), to: Column::Scratch(3), args, needed_until: 0 };
        for (width, window) in
            widths().into_iter().flat_map(|width| [0..TILE, 4..32, 8..12, 5..6].map(|window| (width, window)))
        {
            let scratch: Vec<_> = (0..4 * TILE).map(|at| Cell::new(word(at / TILE, at % TILE))).collect();
            let columns =
                Columns { slots: &[], stride: 0, scratch: &scratch, tables: &tables, window: window.clone() };
            assert_eq!(width.compute(&[step], &columns).ok(), Some(1));
            for lane in 0..TILE {
                let arg = |position: usize| columns.word(args[position], lane - window.start);
                let expected = match op {
                    _ if !window.contains(&lane) => word(3, lane),
                    Op::Lookup(_) => element(&tables[0], arg(0)),
                    _ => evaluate_with(Word::mask(true), op, arg).unwrap(),
                };
                let found = scratch[3 * TILE + lane].get();
                let are_nan =
                    op.signature().1 == Type::Number && found.float().is_nan() && expected.float().is_nan();
                assert!(found == expected || are_nan, "{op:?} in round {round}: {found:?}, not {expected:?}");
            }
        }
    }
}

#[test]
fn every_width_writes_rows() {
    const WIDTH: usize = 7;
    let scratch: Vec<_> = (0..3 * TILE).map(|at| Word::number(at as f32)).collect();
    let args = [0, 1, 1, 2].map(Column::Scratch);
    for (width, entities) in
        widths().into_iter().flat_map(|width| [1, 4, 15, TILE].map(|entities| (width, entities)))
    {
        let (layout, mut out) = (Layout::new(), vec![-1.0; entities * WIDTH]);
        let mut batch = Batch::new(&layout);
        batch.spawn(&State::new(&layout, Entity(0)), (0..entities as u64).map(Entity));
        batch.for_each_tile(Destination::Rows(&mut out), |tile| {
            for (first, count) in [(0, 4), (5, 2)] {
                let step =
                    Step { action: Action::Output { first, count }, to: Column::ZERO, args, needed_until: 0 };
                let rows = Rows { out: tile.out, width: WIDTH, lanes: 0..entities.next_multiple_of(GROUP) };
                width.output(&step, tile.table, &scratch, rows);
            }
        });
        for (lane, row) in out.chunks(WIDTH).enumerate() {
            let [a, b, c] = [0, 1, 2].map(|column| (column * TILE + lane) as f32);
            assert_eq!(row, [a, b, b, c, -1.0, a, b], "{width:?}");
        }
    }
}
