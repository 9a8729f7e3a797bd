//! The names that can be given a value.

use molang_jit::{EngineBuilder, Layout, Printable, Slot, World};

/// Something that the command line gives a value, by its full name: `variable.a.b`,
/// `query.position(0)` or `this`.
#[derive(Clone, PartialEq, Eq)]
pub struct Target {
    pub name: String,
    pub is_query: bool,
}

impl Target {
    /// Reads any spelling of a name with its prefix.
    pub fn parse(text: &str) -> Result<Self, String> {
        let layout = Layout::new();
        let slot = layout.slot(text).map_err(|error| error.to_string())?;
        Ok(match layout.names().find(|name| name.slot() == slot) {
            Some(name) => Self { name: name.to_string(), is_query: name.query().is_some() },
            None => Self { name: "this".to_owned(), is_query: false },
        })
    }

    /// Reads a query as an engine binds it: `is_baby`, `q.position(0)`, `ysm.wing` or a Java mod's `c.npc.play`.
    pub fn query(text: &str) -> Result<Self, String> {
        let has_prefix = text.split('(').next().is_some_and(|name| name.contains('.'));
        let full = if has_prefix { text.to_owned() } else { format!("query.{text}") };
        let target = match Self::parse(&full)? {
            // Java mods call the members of variables.
            variable if !variable.is_query => Self::parse(&format!("{full}()")).ok(),
            query => Some(query),
        };
        target.filter(|it| it.is_query).ok_or_else(|| format!("`{}` is no name for a query", Printable(text)))
    }

    /// Whether giving this a value changes what `name` reads.
    pub fn affects(&self, name: &str) -> bool {
        let extends =
            |long: &str, short, by| long.strip_prefix(short).is_some_and(|rest| rest.starts_with(by));
        match self.is_query {
            _ if name == self.name => true,
            true => extends(name, &*self.name, '('),
            false => extends(name, &*self.name, '.') || extends(&self.name, name, '.'),
        }
    }

    /// Makes a query an input of the engine.
    pub fn declare<W: World>(&self, builder: EngineBuilder<W>) -> EngineBuilder<W> {
        if self.is_query { builder.input(&self.name) } else { builder }
    }

    /// Its slots: for a query, one for each list of arguments that programs have used so far.
    pub fn slots(&self, layout: &Layout) -> Vec<Slot> {
        // A Java mod's query may be spelt like a variable.
        let own = Self::parse(&self.name)
            .is_ok_and(|it| it == *self)
            .then(|| layout.slot(&self.name).ok())
            .flatten();
        let with_arguments = layout.names().filter(|name| name.query() == Some(&self.name));
        own.into_iter()
            .chain(with_arguments.map(|name| name.slot()).filter(|&slot| Some(slot) != own))
            .collect()
    }
}
