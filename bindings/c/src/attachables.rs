//! Armour and held items.

use std::collections::HashSet;
use std::ffi::c_char;
use std::mem::MaybeUninit;

use molang_jit::Entity;
use molang_jit::pack::ItemSlot;

use crate::pointers::{give_new, given, slice, text, within};
use crate::status::{MolangStatus, Outcome, found, guard, require};
use crate::{MolangCrowd, MolangResources, MolangType};

/// Where an item is on its holder.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MolangItemSlot {
    MainHand,
    OffHand,
    Head,
    Chest,
    Legs,
    Feet,
    Body,
}

/// The attachable that shows an item on entities of the type `holder`, or on their babies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_type_attachable(
    resources: Option<&MolangResources>,
    item: *const c_char,
    holder: Option<&MolangType>,
    is_for_baby: bool,
    out: Option<&mut MaybeUninit<*mut MolangType>>,
) -> MolangStatus {
    guard(|| {
        // SAFETY: The caller gives an identifier.
        let (MolangResources { resources, world }, item) = (given(resources)?, unsafe { text(item) }?);
        let usual = found(resources.attachable_for(item, &given(holder)?.entity_type, world), item)?;
        let entity_type = is_for_baby.then(|| resources.for_baby(&usual)).flatten().unwrap_or(usual);
        give_new(out, MolangType { entity_type, world: *world })
    })
}

/// Puts one of a crowd's attachables on `holder`, the host's number for an entity of another crowd. `slot` is a
/// `MolangItemSlot`. Its matrices then need its holder's transform.
#[unsafe(no_mangle)]
pub extern "C" fn molang_crowd_attach(
    crowd: Option<&mut MolangCrowd>,
    index: usize,
    holder: u64,
    slot: u32,
) -> MolangStatus {
    guard(|| {
        let (crowd, slot) = (given(crowd)?, ItemSlot::ALL[within(slot as usize, ItemSlot::ALL.len())?]);
        crowd.entity(index).map(|index| crowd.crowd.attach(index, Entity(holder), slot))
    })
}

/// It looks holders up before `follow` does, so that a call that is refused has changed nothing.
fn check_holders(holders: &[&mut MolangCrowd], attachables: &[&mut MolangCrowd]) -> Outcome {
    let is_attached =
        |each: &&mut MolangCrowd| !each.crowd.states().is_empty() && each.crowd.held_at(0).is_some();
    require(!holders.iter().any(is_attached), "a crowd of attachables is among the holders")?;
    for MolangCrowd { crowd, .. } in attachables.iter().filter(|_| holders.len() > 1) {
        for (entity, _) in (0..crowd.states().len()).filter_map(|index| crowd.held_at(index)) {
            if holders.iter().filter(|each| each.crowd.states().index_of(entity).is_some()).count() > 1 {
                let message = format_args!("several crowds have a holder with the number {}", entity.0);
                return Err(MolangStatus::BadArgument.because(message));
            }
        }
    }
    Ok(())
}

/// In place of `molang_crowd_update`, for crowds of holders and the crowds of their attachables. A holder's number
/// may be in only one of the crowds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_crowds_update(
    holders: *const *mut MolangCrowd,
    holder_count: usize,
    attachables: *const *mut MolangCrowd,
    attachable_count: usize,
    delta_time: f32,
) -> MolangStatus {
    guard(|| {
        let mut seen = HashSet::new();
        let mut crowds = |all, count| {
            // SAFETY: The caller gives that many crowds, and none is borrowed twice.
            let each = unsafe { slice::<*mut MolangCrowd>(all, count) }?.iter().map(|&crowd| unsafe {
                require(seen.insert(crowd), "a crowd is given twice").and_then(|()| given(crowd.as_mut()))
            });
            each.collect::<Outcome<Vec<_>>>()
        };
        let (mut holders, mut attachables) =
            (crowds(holders, holder_count)?, crowds(attachables, attachable_count)?);
        check_holders(&holders, &attachables)?;
        holders.iter_mut().chain(&mut attachables).for_each(|each| each.crowd.advance(delta_time));
        for holder in &mut holders {
            holder.crowd.update_poses(&holder.world);
            attachables.iter_mut().for_each(|held| held.crowd.follow(&mut holder.crowd, &holder.world));
            holder.crowd.update_appearances(&holder.world);
        }
        for held in attachables {
            held.crowd.update_poses(&held.world);
            held.crowd.update_appearances(&held.world);
        }
        Ok(())
    })
}
