//! The rest pose of an entity that has several geometries, which depends on the one that it wears.

use hashbrown::HashMap;

use super::curve::{self, MOST_COMPARISONS};
use super::render::{ListedController, Symbols};
use super::scripts::{ScriptContext, Scripts};
use crate::ir::{Term, Want};
use crate::model::{CHANNELS_PER_BONE, Skeleton};

pub(super) struct RestPose<'s, 'b> {
    /// The index of the model whose rest pose the entity takes.
    pub body: Term<'b>,
    skeleton: &'s Skeleton,
    /// By channel, the models that differ from the default, each with its value.
    exceptions: HashMap<usize, Vec<(usize, f32)>>,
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
        RestPose { body: body.unwrap_or(context.b.number(0.0)), skeleton, exceptions }
    }

    pub fn channel(&self, scripts: &Scripts<'_>, channel: usize) -> Term<'b> {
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
