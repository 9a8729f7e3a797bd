//! Reads the properties of a behaviour pack's entity, and the materials of a resource pack.

use std::sync::Arc;

use super::Reader;
use crate::pack::{
    defs::{
        Definition, Name, Table,
        declared::{DeclaredMaterial, Properties, Property, PropertyDefault},
    },
    json::{FieldExt, Json, JsonExt},
};

/// `json` is a `minecraft:entity`. The rest of it is the server's business, so nothing there is a fault.
pub(super) fn properties(r: &mut Reader<'_>, json: &Json<'_>) -> Option<Definition> {
    let description = json.get("description")?;
    let id = identifier(r, description)?;
    let (mut defaults, mut all) = (Table::default(), Table::default());
    for field in description.get("properties").map_or(&[][..], JsonExt::fields) {
        let is_synced = r.flag(&field.value, "client_sync");
        let values = field.value.get("values").map_or(&[][..], JsonExt::one_or_many);
        let mut property = Property { is_synced, values: Table::default() };
        for value in values.iter().filter(|it| it.text().is_some()).filter_map(|it| r.name(it)) {
            property.values.insert_as_written(&value.text.clone(), value);
        }
        r.key(field).map(|key| all.insert(&key.text, property));
        r.no_misspelt_fields(&field.value, "type default values range client_sync");
        let Some(default) = field.value.get("default").filter(|_| is_synced) else { continue };
        let default =
            match default.text().is_some() && values.iter().any(|value| value.text() == default.text()) {
                true => r.name(default).map(PropertyDefault::Text),
                false => r.molang(default).map(PropertyDefault::Value),
            };
        default.zip(r.key(field)).map(|(default, key)| defaults.insert(&key.text, default));
    }
    let [events, groups] = ["events", "component_groups"].map(|key| {
        let (fields, mut names) =
            (json.get(key).filter(|_| r.is_checking).map_or(&[][..], JsonExt::fields), Table::default());
        fields.iter().filter_map(|field| r.key(field)).for_each(|name| _ = names.insert(&name.text, ()));
        names
    });
    Some(Definition::Properties(Arc::new(Properties { id, defaults, all, events, groups })))
}

/// That in the `description` of a behaviour pack's entity.
pub(super) fn identifier(r: &mut Reader<'_>, description: &Json<'_>) -> Option<Name> {
    r.name(description.get("identifier").filter(|id| id.text().is_some())?)
}

/// Reads a `.material` file.
pub(in crate::pack) fn materials(r: &mut Reader<'_>, root: &Json<'_>) -> Vec<Definition> {
    let entries =
        root.get("materials").unwrap_or(root).fields().iter().filter(|it| it.value.as_object().is_some());
    let material = |field: &crate::pack::json::Field<'_>| {
        let key = r.key(field)?;
        let (name, parent) =
            field.key().split_once(':').map_or((field.key(), None), |it| (it.0, Some(it.1.into())));
        let mut switches = Vec::new();
        for list in field
            .value
            .fields()
            .iter()
            .filter(|it| it.key().ends_with("states") || it.key().ends_with("defines"))
        {
            switches.extend(
                r.list(&list.value, Reader::name)
                    .into_iter()
                    .map(|name| (name, !list.key().starts_with('-'))),
            );
        }
        let is_additive = field.value.get("blendDst").and_then(JsonExt::text) == Some("One");
        let id = Name { text: name.into(), ..key };
        Some(Definition::Material(Arc::new(DeclaredMaterial { id, parent, switches, is_additive })))
    };
    entries.filter_map(material).collect()
}
