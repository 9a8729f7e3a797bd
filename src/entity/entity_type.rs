//! A client entity or an attachable, ready to be posed.

use std::fmt;
use std::sync::Arc;

use super::frame::Frame;
use crate::engine::{Callbacks, Unit};
use crate::model::Model;
use crate::pack::{Problem, game};
use crate::runtime::{Routine, SlotKind};
use crate::{Access, Backend, Layout, Name, Owned};

/// A client entity or an attachable. It is `Send + Sync` and cheap to clone.
pub struct EntityType<W = (), A: Access<W> = Owned> {
    pub(super) frame: Arc<Frame>,
    pub(super) callbacks: Arc<Callbacks<W, A>>,
}

impl<W, A: Access<W>> EntityType<W, A> {
    /// The identifier, such as `minecraft:pig`.
    pub fn id(&self) -> &str {
        &self.frame.id
    }

    /// The layout of its entities' states, which gives the [slots](Layout::slot) to write.
    pub fn layout(&self) -> &Layout {
        &self.frame.layout
    }

    /// The lower-case names of the bones of all its models, in the order of a pose. If its geometry
    /// is missing, they are the bones that its animations name. Names of a Java mod that differ only in
    /// case keep theirs.
    pub fn bones(&self) -> impl ExactSizeIterator<Item = &str> {
        self.frame.skeleton.bones.iter().map(|name| &**name)
    }

    /// Its geometries, the default first. There is always one, though it may have no bones.
    pub fn models(&self) -> &[Model] {
        &self.frame.skeleton.models
    }

    /// `enable_attachables`: whether the items that it holds and wears are drawn as attachables.
    pub fn enables_attachables(&self) -> bool {
        self.frame.definition().is_some_and(|entity| entity.enable_attachables == Some(true))
    }

    /// `hide_armor`.
    pub fn hides_armor(&self) -> bool {
        self.frame.definition().is_some_and(|entity| entity.hide_armor == Some(true))
    }

    /// `held_item_ignores_lighting`.
    pub fn held_item_ignores_lighting(&self) -> bool {
        self.frame.definition().is_some_and(|entity| entity.held_item_ignores_lighting == Some(true))
    }

    /// What its frames run, with the animations that have been played so far.
    fn units(&self) -> Vec<Arc<Unit>> {
        let Frame { posing, rendering, clips, .. } = &*self.frame;
        [vec![posing.unit.clone(), rendering.unit.clone()], clips.units()].concat()
    }

    /// The inputs, variables and context variables that it may read on its own entities.
    /// [`Name::query`] tells the inputs, which a host has to fill.
    pub fn reads(&self) -> Vec<Name<'_>> {
        self.frame
            .posing
            .unit
            .names(self.units().iter().flat_map(|unit| unit.function().reads(self.layout())))
    }

    /// Those of its [`reads`](Self::reads) that are the host's to supply: the context, the variables that the
    /// game sets, and all inputs but the clocks and its model's queries.
    pub fn supplied_by_host(&self) -> Vec<Name<'_>> {
        let Frame { defaults, clocks, .. } = &*self.frame;
        let mut names = self.reads();
        names.retain(|name| match name.info().kind {
            SlotKind::Variable => {
                game::is_entity_variable(name.key()) && !defaults.own_variables.contains(name.key())
            }
            _ => !clocks.contains(&name.slot().id) && !self.frame.is_of_model(*name),
        });
        names
    }

    /// The constant that a new entity has for a name, in place of the game, if it [`reads`](Self::reads) that.
    pub fn default_of(&self, name: Name<'_>) -> Option<crate::Value> {
        self.frame.subject().default(name, &self.frame.defaults.own_variables)
    }

    /// The effects that its entities may start.
    pub fn effects(&self) -> impl Iterator<Item = &super::Effect> {
        self.frame.posing.effects.iter()
    }

    /// The short name and the identifier of each of its animations and controllers.
    pub fn animations(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self.frame.definition().into_iter().flat_map(|entity| entity.animations.iter());
        all.map(|(name, id)| (name, &*id.text))
    }

    /// The path that it gives the texture with this short name.
    pub fn texture(&self, short_name: &str) -> Option<&str> {
        Some(&self.frame.definition()?.textures.get(short_name)?.text)
    }

    /// The inputs and variables that it may read through `->`, as an attachable does on its holder.
    pub fn reads_of_others(&self) -> Vec<Name<'_>> {
        let layout = self.layout();
        let units = self.units();
        let slots = routines(&units).flat_map(|routine| match *routine {
            Routine::ArrowGet(slot) => vec![slot],
            Routine::Input { query, arrow: true } => layout.inputs_of(query).collect(),
            _ => Vec::new(),
        });
        self.frame.posing.unit.names(slots)
    }

    /// The queries that it may call the host's callbacks for, in order of name.
    pub fn callbacks(&self) -> Vec<&str> {
        let name = |routine: &Routine| match routine {
            Routine::Query { callback, .. } => {
                Some(&*self.frame.packs.analyser.core.bindings.callbacks[callback.0 as usize].name)
            }
            _ => None,
        };
        crate::sort::distinct(routines(&self.units()).filter_map(name))
    }

    /// Whether it passed a limit, so that nothing of it plays. Its [`problems`](Self::problems) name the limit.
    pub fn is_left_out(&self) -> bool {
        self.frame.recipe.entity.is_none() && self.frame.recipe.solo.is_none()
    }

    /// What went wrong in putting it together, beyond the problems that loading found.
    pub fn problems(&self) -> &[Problem] {
        &self.frame.problems
    }

    /// How its poses are computed, and why. Asking makes its machine code, and so leaves nothing to
    /// compile later. Otherwise its first frames are interpreted while another thread does that.
    pub fn backend(&self) -> Backend {
        self.frame.prepare()
    }
}

fn routines(units: &[Arc<Unit>]) -> impl Iterator<Item = &Routine> {
    units.iter().flat_map(|unit| &unit.function().sites).map(|site| &site.routine)
}

impl<W, A: Access<W>> Clone for EntityType<W, A> {
    fn clone(&self) -> Self {
        Self { frame: self.frame.clone(), callbacks: self.callbacks.clone() }
    }
}

impl<W, A: Access<W>> fmt::Debug for EntityType<W, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("EntityType").field(&self.id()).finish()
    }
}
