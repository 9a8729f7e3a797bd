//! The engine, state and world that a case describes.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, ensure};
use molang_jit::{
    CompileError, Engine, EngineBuilder, Entity, Layout, Name, Options, Program, Slot, State, Value, World,
};

use super::{Case, Named, OtherEntity};
use crate::target::Target;

/// The other entities of a case, by position. Those that were removed are `None`.
#[derive(Clone)]
pub struct Others(Vec<Option<RefCell<State>>>);

impl Others {
    fn state(&self, entity: Entity) -> Option<&RefCell<State>> {
        self.0.get(usize::try_from(entity.0).ok()?)?.as_ref()
    }
}

impl World for Others {
    fn is_alive(&self, entity: Entity) -> bool {
        self.state(entity).is_some()
    }

    fn get(&self, entity: Entity, name: Name<'_>) -> Option<Value> {
        self.state(entity)?.borrow().get_public(name)
    }

    fn set(&self, entity: Entity, name: Name<'_>, value: Value) {
        if let Some(state) = self.state(entity) {
            state.borrow_mut().set_public(name, value);
        }
    }
}

/// Gives a state the values that lie under a case's own.
pub type Defaults = Box<dyn Fn(&mut State, &Others)>;

/// A case that is ready to compile.
pub struct Run<'a> {
    case: &'a Case,
    pub engine: Engine<Others>,
    options: Options,
    pub defaults: Option<Defaults>,
    pub state: State,
    pub world: Others,
}

impl<'a> Run<'a> {
    /// Each case has its own engine, because the queries that it names decide what compiles.
    pub fn new(
        case: &'a Case,
        mut builder: EngineBuilder<Others>,
        mut options: Options,
    ) -> anyhow::Result<Self> {
        for (name, answers) in case.answers()? {
            builder =
                builder.query(&name, move |_, call| answers.get(&call.entity()).cloned().unwrap_or_default());
        }
        let engine = builder.build()?;
        if let Some(version) = case.version {
            options = options.version(version);
        }
        let options = case.dialect.into_iter().fold(options, Options::dialect);
        let options =
            case.arrays.iter().fold(options, |options, (name, elements)| options.array(name, elements));
        let world = Others(case.entities.iter().zip(0..).map(other_state).collect::<Result<_, _>>()?);
        let mut state = State::new(engine.layout(), Entity::NONE);
        case.fill(&mut state)?;
        Ok(Self { case, engine, options, defaults: None, state, world })
    }

    pub fn compile(&self) -> Result<Program<Others>, CompileError> {
        self.engine.compile_with(&self.case.expr, &self.options)
    }

    pub fn compile_strictly(&self) -> Result<Program<Others>, CompileError> {
        self.engine.compile_with(&self.case.expr, &self.options.clone().strict(true))
    }

    /// Gives the state the defaults, under the case's own values. Call it after compiling.
    pub fn fill(&mut self) -> anyhow::Result<()> {
        if let Some(defaults) = &self.defaults {
            defaults(&mut self.state, &self.world);
        }
        self.case.fill(&mut self.state)
    }
}

impl Case {
    fn fill(&self, state: &mut State) -> anyhow::Result<()> {
        if let Some(this) = self.this {
            state.set(state.layout().slot("this")?, this);
        }
        set_all(state, "variable", &self.variables)?;
        set_all(state, "context", &self.context)
    }

    /// What each query gives for each entity, by its full name.
    pub fn answers(&self) -> anyhow::Result<BTreeMap<String, HashMap<Entity, Value>>> {
        let others = self.entities.iter().zip(0..).map(|(other, id)| (Entity(id), &other.queries));
        let mut answers = BTreeMap::<_, HashMap<_, _>>::new();
        for (entity, queries) in others.chain([(Entity::NONE, &self.queries)]) {
            for (name, value) in queries {
                let target = Target::query(name).map_err(anyhow::Error::msg)?;
                ensure!(!name.contains('('), "the query `{name}` must be named without arguments");
                answers.entry(target.name).or_default().insert(entity, value.clone());
            }
        }
        Ok(answers)
    }
}

/// Each entity has a layout of its own, because the layout says which names are public.
fn other_state((other, id): (&OtherEntity, u64)) -> anyhow::Result<Option<RefCell<State>>> {
    let layout = Layout::new();
    for name in &other.public {
        layout.publish(slot(&layout, "variable", name)?);
    }
    let mut state = State::new(&layout, Entity(id));
    set_all(&mut state, "variable", &other.variables)?;
    Ok((!other.removed).then(|| state.into()))
}

fn set_all(state: &mut State, prefix: &str, values: &Named) -> anyhow::Result<()> {
    for (name, value) in values {
        state.set(slot(state.layout(), prefix, name)?, value.clone());
    }
    Ok(())
}

fn slot(layout: &Layout, prefix: &str, name: &str) -> anyhow::Result<Slot> {
    layout.slot(&format!("{prefix}.{name}")).ok().with_context(|| format!("`{name}` is no {prefix} name"))
}
