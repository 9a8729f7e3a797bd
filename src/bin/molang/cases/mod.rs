//! Cases: an expression with all that it can see, as one line of JSON.
//!
//! `tests/language.rs` includes this module, so of the program it may use only `target`.

mod expect;
mod json;
mod run;
mod values;

use anyhow::{Context, anyhow, bail};
pub use expect::{check, unknown_keys};
pub use json::{Object, number, quoted};
use molang_jit::{Dialect, Value, Version};
pub use run::Run;
use serde_json::value::RawValue;
pub use values::{EntityNames, write_number};

/// Values by name, without a prefix.
type Named = Vec<(String, Value)>;

pub struct Case {
    expr: String,
    version: Option<Version>,
    dialect: Option<Dialect>,
    variables: Named,
    context: Named,
    queries: Named,
    this: Option<f32>,
    /// Each element as Molang source.
    arrays: Vec<(String, Vec<String>)>,
    /// In the order of `names`.
    entities: Vec<OtherEntity>,
    pub names: EntityNames,
}

/// An entity that `->` can reach.
struct OtherEntity {
    variables: Named,
    public: Vec<String>,
    queries: Named,
    removed: bool,
}

impl Case {
    pub const KEYS: [&str; 10] =
        ["id", "expr", "version", "dialect", "variables", "context", "queries", "this", "arrays", "entities"];

    pub fn read(case: &Object<'_>) -> anyhow::Result<Self> {
        let entities = case.object("entities")?;
        let names = EntityNames::new(entities.iter().map(|(name, _)| name));
        let entity =
            |(name, raw)| OtherEntity::read(raw, &names).with_context(|| format!("in entity `{name}`"));
        let array = |(name, raw): (&str, _)| {
            anyhow::Ok((name.to_owned(), elements(raw).with_context(|| format!("in array `{name}`"))?))
        };
        let this = case.get("this").map(|raw| number(raw).context("`this` must be a number"));
        Ok(Self {
            expr: case.parse("expr")?.context("the case has no `expr`")?,
            version: case.parse::<String>("version")?.map(|text| text.parse()).transpose()?,
            dialect: match case.parse::<String>("dialect")?.as_deref() {
                None => None,
                Some("bedrock") => Some(Dialect::Bedrock),
                Some("java") => Some(Dialect::Java),
                Some(_) => bail!("`dialect` must be \"bedrock\" or \"java\""),
            },
            variables: named(case, "variables", &names)?,
            context: named(case, "context", &names)?,
            queries: named(case, "queries", &names)?,
            this: this.transpose()?,
            arrays: case.object("arrays")?.iter().map(array).collect::<Result<_, _>>()?,
            entities: entities.iter().map(entity).collect::<Result<_, _>>()?,
            names,
        })
    }
}

impl OtherEntity {
    fn read(raw: &RawValue, names: &EntityNames) -> anyhow::Result<Self> {
        const KEYS: [&str; 4] = ["variables", "public", "queries", "removed"];
        let entity = Object::new(raw)?;
        if let Some((key, _)) = entity.iter().find(|(key, _)| !KEYS.contains(key)) {
            bail!("unknown key `{key}`; expected one of {}", KEYS.join(", "));
        }
        Ok(Self {
            variables: named(&entity, "variables", names)?,
            public: entity.parse("public")?.unwrap_or_default(),
            queries: named(&entity, "queries", names)?,
            removed: entity.parse("removed")?.unwrap_or_default(),
        })
    }
}

fn named(object: &Object<'_>, key: &str, names: &EntityNames) -> anyhow::Result<Named> {
    let entry = |(name, raw): (&str, _)| {
        Ok((name.to_owned(), names.read(raw).with_context(|| format!("in `{key}`, `{name}`"))?))
    };
    object.object(key)?.iter().map(entry).collect()
}

fn elements(list: &RawValue) -> anyhow::Result<Vec<String>> {
    let element = |raw: &RawValue| match number(raw) {
        Some(_) => Ok(raw.get().to_owned()),
        None => json::parse(raw).map_err(|_| anyhow!("each element must be a number or a string")),
    };
    json::parse::<Vec<&RawValue>>(list)?.into_iter().map(element).collect()
}
