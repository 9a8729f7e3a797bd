//! `--inputs`: what an entity takes from its host.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::player::Frame;
use super::trace::{binding, json};
use crate::cases::{quoted, write_number};
use crate::diagnostic::printable;

/// Lists the queries, the context and the game's variables that the entity and its attachables read.
pub fn write(out: &mut impl Write, frame: &Frame<'_>, is_json: bool) -> io::Result<()> {
    let mut inputs = BTreeMap::new();
    for crowd in frame.crowds() {
        let kind = crowd.entity_type();
        let queries = kind.reads().into_iter().filter(|name| name.query().is_some());
        for name in queries.chain(kind.supplied_by_host()) {
            inputs.entry(name.as_str()).or_insert_with(|| crowd.states().get(0, name.slot()));
        }
    }
    if is_json {
        let fields =
            Vec::from_iter(inputs.iter().map(|it| format!("{}:{}", quoted(it.0), json(it.1.as_ref()))));
        let time = write_number(frame.time);
        return writeln!(
            out,
            r#"{{"frame":{},"time":{time},"inputs":{{{}}}}}"#,
            frame.number,
            fields.join(",")
        );
    }
    writeln!(out, "inputs at frame {}, time {} s", frame.number, frame.time)?;
    inputs
        .iter()
        .try_for_each(|(name, value)| writeln!(out, "  {}", printable(&binding(name, value.as_ref()))))
}
