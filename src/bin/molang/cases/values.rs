//! Molang's values in JSON. Inputs and variables have one form, and results another.

use anyhow::{Context, bail, ensure};
use molang_jit::{Entity, Limits, State, Struct, Value};
use serde_json::value::RawValue;

use super::json::{Object, number, parse, quoted};

/// The names of a case's entities, in order. An [`Entity`] is a position here, or else goes by its number.
#[derive(Default)]
pub struct EntityNames(Vec<String>);

impl EntityNames {
    pub fn new<'a>(sorted: impl Iterator<Item = &'a str>) -> Self {
        Self(sorted.map(str::to_owned).collect())
    }

    fn entity(&self, name: &String) -> anyhow::Result<Entity> {
        let position = self.0.binary_search(name).ok();
        Ok(Entity(position.with_context(|| format!("`entities` has no `{name}`"))? as u64))
    }

    fn name(&self, entity: Entity) -> String {
        self.0.get(entity.0 as usize).map_or_else(|| quoted(&entity.0.to_string()), |name| quoted(name))
    }

    /// Reads an input.
    pub fn read(&self, raw: &RawValue) -> anyhow::Result<Value> {
        self.read_within(raw, Limits::default().struct_depth)
    }

    fn read_within(&self, raw: &RawValue, levels: usize) -> anyhow::Result<Value> {
        match raw.get().as_bytes() {
            [b'{', ..] => {}
            [b'"', ..] => return Ok(parse::<String>(raw)?.into()),
            [b't' | b'f', ..] => return Ok(parse::<bool>(raw)?.into()),
            _ => return Ok(number(raw).context("expected a number, a string or an object")?.into()),
        }
        let object = Object::new(raw)?;
        if let Some((kind, raw)) = object.iter().find_map(|(key, raw)| Some((key.strip_prefix('$')?, raw))) {
            ensure!(object.iter().len() == 1, "`${kind}` must be the only key of its object");
            return self.read_kind(kind, raw);
        }
        ensure!(levels > 0, "structs are nested too deeply");
        let member = |(name, raw)| Ok((name, self.read_within(raw, levels - 1)?));
        Ok(object.iter().map(member).collect::<anyhow::Result<Struct>>()?.into())
    }

    fn read_kind(&self, kind: &str, raw: &RawValue) -> anyhow::Result<Value> {
        Ok(match kind {
            "number" => match number(raw) {
                Some(number) => number.into(),
                None => parse::<String>(raw)?.parse::<f32>().ok().context(NOT_A_NUMBER)?.into(),
            },
            "string" => parse::<String>(raw)?.into(),
            "resource" => Value::Resource(parse::<String>(raw)?.to_ascii_lowercase().as_str().into()),
            "entity" => self.entity(&parse(raw)?)?.into(),
            "entities" => {
                let names: Vec<String> = parse(raw)?;
                names.iter().map(|name| self.entity(name)).collect::<Result<Vec<_>, _>>()?.into()
            }
            _ => bail!("`{kind}` is no kind of value"),
        })
    }

    /// Reads what [`EntityNames::write_result`] writes.
    pub fn read_result(&self, raw: &RawValue) -> anyhow::Result<Value> {
        let Ok(object) = Object::new(raw) else { return self.read_kind("number", raw) };
        match object.iter().collect::<Vec<_>>()[..] {
            [("struct", members)] => self.read(members),
            [("between", _)] => bail!("`between` takes a list of two numbers"),
            [(kind, raw)] => self.read_kind(kind, raw),
            _ => bail!(r#"expected an object with one key, such as {{"string": "a"}}"#),
        }
    }

    /// Writes a value as an input.
    pub fn write(&self, value: &Value) -> String {
        match (value, self.kind_and_content(value)) {
            (Value::Number(number), (_, content)) if number.is_finite() => content,
            (Value::String(_) | Value::Struct(_), (_, content)) => content,
            (_, (kind, content)) => format!(r#"{{"${kind}":{content}}}"#),
        }
    }

    pub fn write_result(&self, value: &Value) -> String {
        match (value, self.kind_and_content(value)) {
            (Value::Number(_), (_, content)) => content,
            (_, (kind, content)) => format!(r#"{{"{kind}":{content}}}"#),
        }
    }

    pub fn write_variables(&self, state: &State) -> String {
        let variables = state.variables();
        let variables =
            variables.filter_map(|(name, value)| Some((name.as_str().strip_prefix("variable.")?, value)));
        self.write(&variables.collect::<Struct>().into())
    }

    fn kind_and_content(&self, value: &Value) -> (&'static str, String) {
        match value {
            Value::Number(number) => ("number", write_number(*number)),
            Value::String(text) => ("string", quoted(text)),
            Value::Resource(name) => ("resource", quoted(name)),
            Value::Entity(entity) => ("entity", self.name(*entity)),
            Value::Entities(entities) => {
                let names: Vec<_> = entities.iter().map(|&entity| self.name(entity)).collect();
                ("entities", format!("[{}]", names.join(",")))
            }
            Value::Struct(members) => {
                let member = |(name, value)| format!("{}:{}", quoted(name), self.write(value));
                ("struct", format!("{{{}}}", members.iter().map(member).collect::<Vec<_>>().join(",")))
            }
            other => ("other", quoted(&other.to_string())),
        }
    }
}

const NOT_A_NUMBER: &str = r#"expected a number, "NaN", "Infinity" or "-Infinity""#;

/// The shortest text that gives the same f32, even to a reader that takes `-0` for an integer or
/// rounds to an f64 first. A number that is not finite is a string.
pub fn write_number(number: f32) -> String {
    match Value::Number(number).to_string() {
        text if !number.is_finite() => quoted(&text),
        text if text == "-0" => "-0.0".to_owned(),
        text if text.parse().is_ok_and(|wide: f64| wide as f32 == number) => text,
        _ => format!("{:e}", f64::from(number)),
    }
}
