//! `--equip`: the attachables that the entity holds and wears.

use anyhow::Context;
use molang_jit::pack::{EntityType, ItemSlot, Resources};

use crate::diagnostic::printable;

#[derive(Clone)]
pub struct Item {
    slot: ItemSlot,
    id: String,
}

impl Item {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (slot, id) = text.split_once('=').unwrap_or((ItemSlot::MainHand.name(), text));
        let known = ItemSlot::ALL.into_iter().find(|known| known.name() == slot);
        let slot =
            known.ok_or_else(|| format!("the slots are {}", ItemSlot::ALL.map(ItemSlot::name).join(", ")))?;
        Ok(Self { slot, id: id.to_owned() })
    }
}

pub fn find(
    resources: &Resources,
    holder: &EntityType,
    items: &[Item],
    is_baby: bool,
) -> anyhow::Result<Vec<(EntityType, ItemSlot)>> {
    let find = |Item { slot, id }: &Item| {
        let found = [id.clone(), format!("minecraft:{id}")]
            .iter()
            .find_map(|id| resources.attachable_for(id, holder, &()));
        let found = found.map(|adult| is_baby.then(|| resources.for_baby(&adult)).flatten().unwrap_or(adult));
        Ok((found.with_context(|| format!("the packs have no attachable for `{}`", printable(id)))?, *slot))
    };
    items.iter().map(find).collect()
}
