//! Types that tell why their entities do what they do.

use super::{Crowd, EntityType, Recipe, Resources};
use crate::scripts::trace::TraceEvent;
use crate::{Access, World};

impl<W: World, A: Access<W>> Resources<W, A> {
    /// A new type like `base`, whose entities keep a [trace](Crowd::take_trace). It gives the same
    /// results, far more slowly.
    pub fn traced(&self, base: &EntityType<W, A>) -> EntityType<W, A> {
        self.rebuild(base, Recipe { is_traced: true, ..base.frame.recipe.clone() })
    }
}

impl<W: World, A: Access<W>> Crowd<W, A> {
    /// Takes all that an entity's updates have decided since the last call, in order. There is nothing unless
    /// its type is [`traced`](Resources::traced). Past 100,000 events and reads, the later ones are lost.
    #[track_caller]
    pub fn take_trace(&mut self, index: usize) -> Vec<TraceEvent> {
        self.check_states();
        let (table, lane) = self.states.lane_mut(index);
        self.entity_type.frame.probes.events(table.reports(lane).take_notes())
    }
}
