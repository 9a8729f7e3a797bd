//! Reads an effect's `curves`.

use super::{Reader, or, vector, word};
use crate::pack::{
    defs::{Molang, Name, Table, particle::*},
    json::{Json, JsonExt},
    read::reader::sort_distinct,
};

pub(super) fn curves(r: &mut Reader<'_>, json: &Json<'_>) -> Table<(Name, Curve)> {
    let mut table = Table::default();
    for (name, curve) in r.named("curve", json, |r, name, json| Some((name.into_variable(), curve(r, json)?)))
    {
        r.define(&mut table, &name.text, &name, (name.clone(), curve));
    }
    table
}

type ReadNodes = fn(&mut Reader<'_>, &Json<'_>) -> Option<Nodes>;

const KINDS: [(&str, ReadNodes); 4] = [
    ("linear", |r, json| at_least(r, json, 1).map(Nodes::Linear)),
    ("bezier", |r, json| vector(r, json).map(Nodes::Bezier)),
    ("catmull_rom", |r, json| at_least(r, json, 4).map(Nodes::CatmullRom)),
    ("bezier_chain", chain),
];

fn curve(r: &mut Reader<'_>, json: &Json<'_>) -> Option<Curve> {
    r.no_misspelt_fields(json, "type input nodes horizontal_range");
    let nodes = r.required(json, "nodes")?;
    let read = json.get("type").map_or(Some(KINDS[0].1), |kind| word(r, kind, &KINDS))?;
    Some(Curve {
        input: or(r, json, "input", 0.0),
        range: or(r, json, "horizontal_range", 1.0),
        nodes: read(r, nodes)?,
    })
}

fn at_least(r: &mut Reader<'_>, json: &Json<'_>, least: usize) -> Option<Vec<Molang>> {
    let count = json.one_or_many().len();
    if count < least {
        return r.expected(&format!("at least {least} nodes"), json);
    }
    Some(r.list(json, Reader::molang)).filter(|nodes| nodes.len() == count)
}

fn chain(r: &mut Reader<'_>, json: &Json<'_>) -> Option<Nodes> {
    let fields = r.object(json)?;
    let mut nodes = r.vec(fields.len())?;
    for field in fields {
        r.object(&field.value)?;
        let [values, slopes] = ["value", "slope"].map(|key| {
            let both = or(r, &field.value, key, 0.0);
            ["left", "right"].map(|side| {
                r.optional(&field.value, &format!("{side}_{key}"), Reader::molang).unwrap_or(both.clone())
            })
        });
        nodes.push(ChainNode { time: r.numeric_key(field)?, values, slopes });
    }
    sort_distinct(&mut nodes, |node| node.time);
    if nodes.is_empty() { r.expected("at least one node", json) } else { Some(Nodes::Chain(nodes)) }
}
