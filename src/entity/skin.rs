//! Geometry and textures that one entity has in place of its type's.

use std::fmt;
use std::sync::Arc;

use super::extra::Extra;
use super::frame::{Frame, geometries};
use super::{Appearance, Crowd, EntityType, Pose};
use crate::model::{CHANNELS_PER_BONE, Model, queries};
use crate::pack::load::{self, LoadSettings};
use crate::pack::problem::Quoted;
use crate::pack::{PackSource, Problem};
use crate::runtime::{Batch, Layout, Word};
use crate::{Access, Severity, World};

/// Models and textures for some entities of one type, as a player's skin has. It is cheap to clone.
#[derive(Clone)]
pub struct Skin {
    layout: Layout,
    models: Arc<[Model]>,
    /// Each with the place among its type's of the one that it replaces.
    textures: Arc<[(usize, Box<str>)]>,
}

/// Why there is no [`Skin`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum SkinError {
    /// The type is neither `minecraft:player`, nor from [`Resources::skinnable`](super::Resources::skinnable).
    NotSkinnable,
    /// The resource patch is not JSON of the right form. The text says why.
    Patch(String),
    /// The first error in the geometry's JSON.
    Geometry(Box<Problem>),
    /// Neither the JSON nor the packs have the geometry with this identifier.
    UnknownGeometry(String),
}

impl fmt::Display for SkinError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotSkinnable => f.write_str("this entity type takes no skins; see `Resources::skinnable`"),
            Self::Patch(cause) => write!(f, "the skin's resource patch is faulty: {cause}"),
            Self::Geometry(problem) => problem.fmt(f),
            Self::UnknownGeometry(id) => {
                write!(f, "the skin names the geometry {}, which is not defined", Quoted(id))
            }
        }
    }
}

impl std::error::Error for SkinError {}

/// The geometry of a skin that has neither a patch nor JSON.
const USUAL_GEOMETRY: &str = "geometry.humanoid.custom";

/// The most bytes of a resource patch.
const LONGEST_PATCH: usize = 4096;

impl Skin {
    /// Reads a skin as the game sends it. It compiles nothing.
    ///
    /// `patch` chooses a geometry for some of the type's short names, as in
    /// `{"geometry": {"default": "geometry.x"}}`. They are those of `geometry`, a file's JSON, or else of the
    /// packs. Either text may be empty: with no patch, the JSON's first geometry is the default one. `texture` is what draws are to give in place of the path of
    /// `Texture.default`: any name by which the host knows the skin's image.
    ///
    /// # Errors
    ///
    /// See [`SkinError`].
    pub fn new<W, A: Access<W>>(
        entity_type: &EntityType<W, A>,
        geometry: &str,
        patch: &str,
        texture: &str,
    ) -> Result<Self, SkinError> {
        let frame = &*entity_type.frame;
        frame.posing.own_rest.as_ref().ok_or(SkinError::NotSkinnable)?;
        let has_json = !matches!(geometry.trim(), "" | "null");
        let files = Vec::from_iter(has_json.then(|| PackSource::files("<skin>", [("skin.json", geometry)])));
        let loaded = load::load(&files, &frame.packs.analyser, &LoadSettings::default());
        if let Some(error) = loaded.problems.into_iter().find(|problem| problem.severity() == Severity::Error)
        {
            return Err(SkinError::Geometry(error.into()));
        }
        let (short_names, mut models) = (geometries(frame.definition()), Vec::new());
        let first =
            loaded.definitions.geometries.values().next().map_or(USUAL_GEOMETRY, |first| &first.id().text);
        let chosen =
            if patch.trim().is_empty() { vec![("default".into(), first.into())] } else { read_patch(patch)? };
        for (short, id) in chosen {
            let Some(index) = short_names.iter().position(|known| known.0.eq_ignore_ascii_case(&short))
            else {
                continue;
            };
            let found = [&loaded.definitions, &frame.packs.definitions]
                .into_iter()
                .find_map(|all| all.geometries.get(&id));
            let found = found.ok_or(SkinError::UnknownGeometry(id))?;
            models.push(frame.skeleton.replacement(index, found.id().text.clone(), found.get().clone()));
        }
        crate::sort::by_key(&mut models, Model::index);
        let skin = Self { layout: frame.layout.clone(), models: models.into(), textures: Arc::default() };
        Ok(skin.with_texture(entity_type, "default", texture))
    }

    /// The same skin, which also replaces the texture with this short name, such as `cape`.
    pub fn with_texture<W, A: Access<W>>(
        self,
        entity_type: &EntityType<W, A>,
        short_name: &str,
        texture: &str,
    ) -> Self {
        let place = entity_type.frame.definition().and_then(|entity| entity.textures.index_of(short_name));
        let textures =
            place.map(|place| (place, texture.into())).into_iter().chain(self.textures.iter().cloned());
        Self { textures: textures.collect(), ..self }
    }

    /// Its models, to upload their meshes. [`Model::index`] tells which of the type's each replaces.
    pub fn models(&self) -> &[Model] {
        &self.models
    }

    /// The one that replaces the type's model at this place, if one does.
    #[inline]
    pub fn model(&self, index: usize) -> Option<&Model> {
        self.models.iter().find(|model| model.index() == index)
    }

    pub(super) fn texture(&self, place: usize) -> Option<&str> {
        self.textures.iter().find(|texture| texture.0 == place).map(|texture| &*texture.1)
    }
}

/// Each short name, with the identifier of its geometry.
fn read_patch(patch: &str) -> Result<Vec<(String, String)>, SkinError> {
    let fault = |cause: &str| SkinError::Patch(cause.into());
    if patch.len() > LONGEST_PATCH || patch.matches(['[', '{']).count() > 64 {
        return Err(fault("it is too large"));
    }
    let root = jsonc_parser::parse_to_value(patch.trim_start_matches('\u{feff}'), &Default::default());
    let Some(jsonc_parser::JsonValue::Object(mut root)) = root.map_err(|error| fault(&error.to_string()))?
    else {
        return Err(fault("expected an object"));
    };
    let named = root.take_object("geometry").ok_or_else(|| fault("expected an object under `geometry`"))?;
    let entry = |(short, id): (std::borrow::Cow<'_, str>, _)| match id {
        jsonc_parser::JsonValue::String(id) => Ok((short.into_owned(), id.into_owned())),
        _ => Err(fault("expected an identifier for each short name")),
    };
    named.into_iter().map(entry).collect()
}

impl fmt::Debug for Skin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.models.iter().map(Model::id)).finish()
    }
}

impl Frame {
    /// The model at `index`, for an entity with this skin.
    #[inline]
    pub(super) fn model<'a>(&'a self, skin: Option<&'a Skin>, index: usize) -> Option<&'a Model> {
        skin.and_then(|skin| skin.model(index)).or(self.skeleton.models.get(index))
    }

    /// Has `this` and the geometry queries of one entity follow its skin and its holder.
    pub(super) fn fit(&self, states: &mut Batch, index: usize, extra: &Extra) {
        let skin = extra.skin.as_ref();
        let holder = extra.holder.as_ref().and_then(|holder| holder.body());
        let own_body = &self.skeleton.models[Pose::new(self, states, index).own_body().index()];
        let body = skin.and_then(|skin| skin.models.first()).unwrap_or(own_body);
        let (table, lane) = states.lane_mut(index);
        for name in self.layout.names() {
            let answer = self.model(skin, 0).and_then(|model| queries::answer(name, model, holder));
            answer.into_iter().for_each(|answer| table.set_any(name.slot().id, lane, answer));
        }
        let Some(own) = &self.posing.own_rest else { return };
        let counts_for = match (holder, skin) {
            (Some(_), _) => -1.0,
            (None, skin) => skin.map_or(0.0, |_| body.index() as f32 + 1.0),
        };
        table.put(own.body, lane, Word::number(counts_for));
        for (&channel, &slot) in &own.channels {
            let bone = channel / CHANNELS_PER_BONE;
            let appearance = Appearance::new(self, states, index);
            let anchor = extra
                .holder
                .as_ref()
                .and_then(|it| it.bone_for(appearance, bone, &self.skeleton.bones[bone]));
            let follows_namesake = anchor.is_some_and(|(_, is_bound)| !is_bound);
            let rest = if follows_namesake { 0.0 } else { body.rest_of(bone)[channel % CHANNELS_PER_BONE] };
            states.lane_mut(index).0.put(slot, lane, Word::number(rest));
        }
    }
}

impl<W: World, A: Access<W>> Crowd<W, A> {
    /// Gives an entity a skin, or with `None`, its type's own models again.
    ///
    /// # Panics
    ///
    /// If the skin was made for another type.
    #[track_caller]
    pub fn wear(&mut self, index: usize, skin: Option<&Skin>) {
        let frame = &self.entity_type.frame;
        assert!(skin.is_none_or(|skin| skin.layout == frame.layout), "this skin is for another entity type");
        Extra::change(&mut self.states, index, |extra, states| {
            extra.skin = skin.cloned();
            frame.fit(states, index, extra);
        });
    }
}
