//! The rest pose of an entity that has several geometries, which depends on the one that it wears.

use std::cell::RefCell;
use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::render::{ListedController, Symbols};
use crate::ir::{Builder, Term, Type, Want};
use crate::model::{CHANNELS_PER_BONE, Skeleton};
use crate::runtime::SlotId;
use crate::scripts::curve::{self, MOST_COMPARISONS};
use crate::scripts::{ScriptContext, Scripts};

pub(super) struct RestPose<'s, 'b> {
    /// The index of the model whose rest pose the entity takes.
    pub body: Term<'b>,
    skeleton: &'s Skeleton,
    /// By channel, the models that differ from the default, each with its value.
    exceptions: HashMap<usize, Vec<(usize, f32)>>,
    /// Where an entity has a rest pose of its own, if any can, and the slots of the channels that are read.
    own: Option<(Term<'b>, RefCell<BTreeMap<usize, SlotId>>)>,
}

/// The slots in which an entity has its own rest pose, for `this`.
pub(in crate::entity) struct OwnRest {
    /// One more than the index of the body for which they count, or −1 for any.
    pub body: SlotId,
    /// By channel.
    pub channels: BTreeMap<usize, SlotId>,
}

impl<'s, 'b> RestPose<'s, 'b> {
    pub fn new<'a>(
        scripts: &Scripts<'a>,
        context: &ScriptContext<'_, 'b>,
        skeleton: &'s Skeleton,
        symbols: &Symbols,
        controllers: &[ListedController<'a>],
    ) -> Self {
        let (body, mut exceptions) =
            (choose_body(scripts, context, symbols, controllers), HashMap::<_, Vec<_>>::new());
        for model in skeleton.models.iter().filter(|_| body.is_some()) {
            let own = model.own_rest().flat_map(|(bone, rest)| (bone * CHANNELS_PER_BONE..).zip(*rest));
            for (channel, value) in
                scripts.metered(own.filter(|&(channel, value)| value != model.rest[channel]))
            {
                exceptions.entry(channel).or_default().push((model.index(), value));
            }
        }
        RestPose { body: body.unwrap_or(context.b.number(0.0)), skeleton, exceptions, own: None }
    }

    /// A rest pose that is always in slots.
    pub fn in_slots(b: &'b Builder, skeleton: &'s Skeleton) -> Self {
        let own = Some((b.number(1.0).is_true(), RefCell::default()));
        RestPose { body: b.number(0.0), skeleton, exceptions: HashMap::new(), own }
    }

    /// Lets an entity have its own. `body` is that of [`OwnRest`].
    pub fn allow_own(&mut self, body: SlotId) {
        let wanted = self.body.builder().load(body, Type::Number);
        self.own = Some((wanted.eq(self.body + 1.0) | wanted.lt(0.0), RefCell::default()));
    }

    /// The slots of the channels that have been read.
    pub fn own_slots(&self) -> BTreeMap<usize, SlotId> {
        self.own.as_ref().map_or_default(|own| own.1.take())
    }

    pub fn channel(&self, scripts: &Scripts<'_>, channel: usize) -> Term<'b> {
        let shared = self.shared_channel(scripts, channel);
        self.own.as_ref().map_or(shared, |(is_own, slots)| {
            let slot = *slots.borrow_mut().entry(channel).or_insert_with(|| scripts.slot());
            is_own.select(shared.builder().load(slot, Type::Number), shared)
        })
    }

    fn shared_channel(&self, scripts: &Scripts<'_>, channel: usize) -> Term<'b> {
        let (body, models) = (self.body, &self.skeleton.models);
        let (usual, exceptions) =
            (models[0].rest[channel], self.exceptions.get(&channel).map_or(&[][..], |it| it));
        if exceptions.len() <= MOST_COMPARISONS || !scripts.optimises() {
            let choose = |rest, &(model, value)| body.eq(model as f32).select(value, rest);
            return scripts.metered(exceptions).fold(body.builder().number(usual), choose);
        }
        if !scripts.count_bytes(models.len() * size_of::<f32>()) {
            return body;
        }
        let mut values = vec![usual; models.len()];
        exceptions.iter().for_each(|&(model, value)| values[model] = value);
        curve::pick(body, &values)
    }
}

/// The index of the model that is chosen by the first render controller that chooses among
/// geometries, as between a baby's and an adult's.
fn choose_body<'a, 'b>(
    scripts: &Scripts<'a>,
    context: &ScriptContext<'_, 'b>,
    symbols: &Symbols,
    controllers: &[ListedController<'a>],
) -> Option<Term<'b>> {
    let chosen = scripts.metered(controllers).find_map(|controller| {
        let (geometry, arrays) = (controller.definition.geometry.as_ref()?, Some(&*controller.arrays));
        scripts
            .parsed(geometry, arrays)
            .filter(|it| !it.tree.is_fixed(it.tree.root()) && it.is_repeatable)?;
        let mut context = *context;
        (context.arrays, context.unset_is_zero) = (arrays, true);
        scripts.lower(geometry, &context, Want::Inspected)
    })?;
    let (b, models) = (context.b, symbols.geometry_words().enumerate().skip(1));
    Some(
        models.fold(b.number(0.0), |body, (index, word)| {
            chosen.same_bits(b.word(word)).select(index as f32, body)
        }),
    )
}
