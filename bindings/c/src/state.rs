//! The variables and inputs of one entity, or of many.

use std::mem::MaybeUninit;

use molang_jit::{Batch, Entity, State, Value};

use crate::engine::slot_at;
use crate::list::Item;
use crate::pointers::{give, give_new, given, slice, within};
use crate::status::{MolangStatus, Outcome, guard, require};
use crate::{Lent, MolangEngine, MolangList, MolangValue};

/// The variables and inputs of one entity.
pub struct MolangState {
    pub(crate) state: State,
    pub(crate) lent: Lent,
}

/// Those of many entities, which are numbered from 0.
pub struct MolangBatch(pub(crate) Batch, Lent);

/// `entity` is the host's own number for it, and the seed of its random numbers.
#[unsafe(no_mangle)]
pub extern "C" fn molang_state_new(
    engine: Option<&MolangEngine>,
    entity: u64,
    out: Option<&mut MaybeUninit<*mut MolangState>>,
) -> MolangStatus {
    guard(|| {
        give_new(
            out,
            MolangState {
                state: State::new(given(engine)?.engine.layout(), Entity(entity)),
                lent: Lent::default(),
            },
        )
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_state_free(state: Option<Box<MolangState>>) {
    drop(state);
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_state_set_number(
    state: Option<&mut MolangState>,
    slot: u32,
    number: f32,
) -> MolangStatus {
    guard(|| {
        let state = &mut given(state)?.state;
        slot_at(state.layout(), slot).map(|slot| state.set(slot, number))
    })
}

/// The value is copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_state_set(
    state: Option<&mut MolangState>,
    slot: u32,
    value: Option<&MolangValue>,
) -> MolangStatus {
    guard(|| {
        let state = &mut given(state)?.state;
        let slot = slot_at(state.layout(), slot)?;
        // SAFETY: The caller gives a valid value.
        match unsafe { given(value)?.read() }? {
            Some(value) => state.set(slot, value),
            None => state.unset(slot),
        }
        Ok(())
    })
}

/// The value lasts until the state next gives one.
#[unsafe(no_mangle)]
pub extern "C" fn molang_state_get(
    state: Option<&mut MolangState>,
    slot: u32,
    out: Option<&mut MaybeUninit<MolangValue>>,
) -> MolangStatus {
    guard(|| {
        let MolangState { state, lent } = given(state)?;
        give(out, lent.lend(state.get(slot_at(state.layout(), slot)?)))
    })
}

/// What its evaluations have reported since the last call, such as reads of unset variables.
#[unsafe(no_mangle)]
pub extern "C" fn molang_state_take_reports(
    state: Option<&mut MolangState>,
    out: Option<&mut MaybeUninit<*mut MolangList>>,
) -> MolangStatus {
    guard(|| give_new(Some(given(out)?), MolangList::of(given(state)?.state.take_reports().map(Item::of))))
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_batch_new(
    engine: Option<&MolangEngine>,
    out: Option<&mut MaybeUninit<*mut MolangBatch>>,
) -> MolangStatus {
    guard(|| give_new(out, MolangBatch(Batch::new(given(engine)?.engine.layout()), Lent::default())))
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_batch_free(batch: Option<Box<MolangBatch>>) {
    drop(batch);
}

/// The number of entities. A null batch has none.
#[unsafe(no_mangle)]
pub extern "C" fn molang_batch_len(batch: Option<&MolangBatch>) -> usize {
    batch.map_or(0, |batch| batch.0.len())
}

/// Adds an entity with a copy of a state, after the others.
#[unsafe(no_mangle)]
pub extern "C" fn molang_batch_push(
    batch: Option<&mut MolangBatch>,
    state: Option<&MolangState>,
) -> MolangStatus {
    guard(|| {
        let (batch, state) = (&mut given(batch)?.0, &given(state)?.state);
        require(batch.layout() == state.layout(), "this state is of another engine")
            .map(|()| _ = batch.push(state))
    })
}

/// Removes an entity. The last one takes its index.
#[unsafe(no_mangle)]
pub extern "C" fn molang_batch_remove(batch: Option<&mut MolangBatch>, index: usize) -> MolangStatus {
    guard(|| {
        let batch = &mut given(batch)?.0;
        within(index, batch.len()).map(|index| _ = batch.swap_remove(index))
    })
}

/// `numbers` has `count` of them.
pub(crate) unsafe fn fill(batch: &mut Batch, slot: u32, numbers: *const f32, count: usize) -> Outcome {
    require(count == batch.len(), "expected one number for each entity")?;
    // SAFETY: The caller vouches for them.
    batch.fill(slot_at(batch.layout(), slot)?, unsafe { slice(numbers, count) }?);
    Ok(())
}

/// The value must be valid.
pub(crate) unsafe fn set(batch: &mut Batch, index: usize, slot: u32, value: Option<&MolangValue>) -> Outcome {
    let (index, slot) = (within(index, batch.len())?, slot_at(batch.layout(), slot)?);
    // SAFETY: The caller vouches for it.
    match unsafe { given(value)?.read() }? {
        Some(value) => batch.set(index, slot, value),
        None => batch.unset(index, slot),
    }
    Ok(())
}

pub(crate) fn get(batch: &Batch, index: usize, slot: u32) -> Outcome<Option<Value>> {
    Ok(batch.get(within(index, batch.len())?, slot_at(batch.layout(), slot)?))
}

pub(crate) fn reports(batch: &mut Batch) -> MolangList {
    MolangList::of(batch.take_reports().map(|(number, report)| Item { number, ..Item::of(report) }))
}

/// Sets one slot of every entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_batch_fill(
    batch: Option<&mut MolangBatch>,
    slot: u32,
    numbers: *const f32,
    count: usize,
) -> MolangStatus {
    // SAFETY: The caller gives that many numbers.
    guard(|| unsafe { fill(&mut given(batch)?.0, slot, numbers, count) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_batch_set(
    batch: Option<&mut MolangBatch>,
    index: usize,
    slot: u32,
    value: Option<&MolangValue>,
) -> MolangStatus {
    // SAFETY: The caller gives a valid value.
    guard(|| unsafe { set(&mut given(batch)?.0, index, slot, value) })
}

/// The value lasts until the batch next gives one.
#[unsafe(no_mangle)]
pub extern "C" fn molang_batch_get(
    batch: Option<&mut MolangBatch>,
    index: usize,
    slot: u32,
    out: Option<&mut MaybeUninit<MolangValue>>,
) -> MolangStatus {
    guard(|| {
        let MolangBatch(batch, lent) = given(batch)?;
        give(out, lent.lend(get(batch, index, slot)?))
    })
}

/// As for a state, each with its entity's index.
#[unsafe(no_mangle)]
pub extern "C" fn molang_batch_take_reports(
    batch: Option<&mut MolangBatch>,
    out: Option<&mut MaybeUninit<*mut MolangList>>,
) -> MolangStatus {
    guard(|| give_new(Some(given(out)?), reports(&mut given(batch)?.0)))
}
