//! The rest pose of an entity that has several geometries, which depends on the one that it wears.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::curve::{self, MOST_COMPARISONS};
use super::render::{ListedController, Symbols};
use super::scripts::{ScriptContext, Scripts};
use crate::ir::{Term, Want};
use crate::model::{CHANNELS_PER_BONE, Skeleton};

pub(super) struct RestPose<'s, 'b> {
    /// The index of the model whose rest pose the entity takes.
    pub body: Term<'b>,
    default: &'s [f32],
    /// The channels in which some model differs from the default.
    varying: HashMap<usize, Term<'b>>,
}

impl<'s, 'b> RestPose<'s, 'b> {
    pub fn new<'a>(
        scripts: &Scripts<'a>,
        context: &ScriptContext<'_, 'b>,
        skeleton: &'s Skeleton,
        symbols: &Symbols,
        controllers: &[ListedController<'a>],
    ) -> Self {
        let default = &*skeleton.models[0].rest;
        let Some(body) = choose_body(scripts, context, symbols, controllers) else {
            return RestPose { body: context.b.number(0.0), default, varying: HashMap::new() };
        };
        // By channel, the models that differ, each with its value.
        let mut exceptions = BTreeMap::<usize, Vec<(usize, f32)>>::new();
        for model in &skeleton.models {
            let own = model.own_rest().flat_map(|(bone, rest)| (bone * CHANNELS_PER_BONE..).zip(*rest));
            for (channel, value) in scripts.metered(own.filter(|&(channel, value)| value != default[channel]))
            {
                exceptions.entry(channel).or_default().push((model.index(), value));
            }
        }
        let choose = |(channel, exceptions): (usize, Vec<(usize, f32)>)| {
            let value = if exceptions.len() <= MOST_COMPARISONS || !scripts.optimises() {
                let usual = context.b.number(default[channel]);
                exceptions
                    .iter()
                    .fold(usual, |rest, &(model, value)| body.eq(model as f32).select(value, rest))
            } else {
                let mut values = vec![default[channel]; skeleton.models.len()];
                exceptions.iter().for_each(|&(model, value)| values[model] = value);
                curve::pick(body, &values)
            };
            (channel, value)
        };
        RestPose { body, default, varying: scripts.metered(exceptions).map(choose).collect() }
    }

    pub fn channel(&self, channel: usize) -> Term<'b> {
        self.varying.get(&channel).copied().unwrap_or(self.body.builder().number(self.default[channel]))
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
