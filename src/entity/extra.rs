//! What only some entities have: a skin, played animations, or a holder. It follows its entity in a crowd.

use std::sync::Arc;

use super::Skin;
use super::attach::Holder;
use super::play::Playing;
use crate::runtime::{Batch, Table};

#[derive(Clone, Default)]
pub(super) struct Extra {
    pub skin: Option<Skin>,
    pub playing: Playing,
    pub holder: Option<Holder>,
}

impl Extra {
    #[inline]
    pub fn of(table: &Table, lane: usize) -> Option<&Extra> {
        if table.with_extra >> lane & 1 == 1 {
            table.marks(lane).extra.as_ref()?.downcast_ref()
        } else {
            None
        }
    }

    /// Whether its bones are placed as any other entity's are.
    pub fn is_plain(&self) -> bool {
        self.skin.is_none() && self.holder.is_none() && self.playing.bones.is_empty()
    }

    /// Lends an entity's to `change`, along with the states.
    #[track_caller]
    pub fn change<T>(
        states: &mut Batch,
        index: usize,
        change: impl FnOnce(&mut Extra, &mut Batch) -> T,
    ) -> T {
        let taken = states.mark(index, |marks| marks.extra.take());
        let mut extra: Arc<Extra> = taken.and_then(|any| any.downcast().ok()).unwrap_or_default();
        let result = change(Arc::make_mut(&mut extra), states);
        states.mark(index, |marks| marks.extra = Some(extra));
        states.outdate_rows();
        result
    }
}
