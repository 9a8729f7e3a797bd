//! The flags `-v`, `-q` and `-c`, whose values are expressions that may read each other.

use molang_jit::{
    Engine, EngineBuilder, Layout, Name, Options, Program, Severity, Slot, State, Value, World,
};

use crate::diagnostic::{self, Source};
use crate::exit::{Exit, usage};
use crate::suggest::{did_you_mean, quoted};
use crate::target::Target;

/// One `name=value`.
#[derive(Clone)]
pub struct Assignment {
    pub target: Target,
    pub source: String,
}

impl Assignment {
    /// Reads the value of `-q`.
    pub fn query(text: &str) -> Result<Self, String> {
        Self::parse(text, ["query", "q"])
    }

    /// The name gets the first of `prefixes`, unless it has one of them.
    fn parse(text: &str, prefixes: [&str; 2]) -> Result<Self, String> {
        let outside_quotes = |&(at, _): &(usize, &str)| text[..at].matches('\'').count().is_multiple_of(2);
        let (at, _) = text.match_indices('=').find(outside_quotes).ok_or("expected NAME=VALUE")?;
        let (name, wants_query) = (text[..at].trim(), prefixes[0] == "query");
        // A query may have a namespace of its own.
        let has_prefix =
            name.split('(').next().and_then(|name| name.split_once('.')).is_some_and(|(first, _)| {
                wants_query || prefixes.iter().any(|prefix| first.eq_ignore_ascii_case(prefix))
            });
        let full = if has_prefix { name.to_owned() } else { format!("{}.{name}", prefixes[0]) };
        let target = Target::parse(&full).ok().filter(|target| target.is_query == wants_query);
        let target = target.ok_or_else(|| format!("expected a {} name before `=`", prefixes[0]))?;
        Ok(Self { target, source: text[at + 1..].to_owned() })
    }
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Inputs (each value is an expression, and may read the others)")]
pub struct Assignments {
    /// Set a variable, or a member of one: -v speed=2, -v home.x=1
    #[arg(short, long = "variable", value_name = "NAME=VALUE")]
    #[arg(value_parser = |text: &str| Assignment::parse(text, ["variable", "v"]))]
    pub variables: Vec<Assignment>,
    /// Answer a query, for any arguments or for those given: -q "get_name='Toast'", -q 'position(1)=64'
    #[arg(short, long = "query", value_name = "NAME=VALUE")]
    #[arg(value_parser = Assignment::query)]
    pub queries: Vec<Assignment>,
    /// Set a context variable: -c is_first_person=1
    #[arg(short, long, value_name = "NAME=VALUE")]
    #[arg(value_parser = |text: &str| Assignment::parse(text, ["context", "c"]))]
    pub context: Vec<Assignment>,
}

impl Assignments {
    pub fn iter(&self) -> impl Iterator<Item = &Assignment> {
        self.variables.iter().chain(&self.context).chain(&self.queries)
    }

    /// Warns of each value that sets none of the names that `subject` reads.
    pub fn warn_unread(&self, subject: &str, reads: &[Name<'_>]) {
        let names = || reads.iter().map(|name| name.as_str());
        for Assignment { target, .. } in self.iter().filter(|it| !names().any(|name| it.target.affects(name)))
        {
            let (subject, advice) = (quoted(subject), did_you_mean(&target.name, names()));
            let message = format!(
                "{subject} takes no `{}` from its host, so the value has no effect{advice}",
                target.name
            );
            diagnostic::say(Severity::Warning, message);
        }
    }

    /// Makes each query an input of the engine.
    pub fn declare<W: World>(&self, builder: EngineBuilder<W>) -> EngineBuilder<W> {
        self.queries.iter().fold(builder, |builder, query| query.target.declare(builder))
    }

    /// Compiles the values, and shows their errors and warnings.
    pub fn compile<W: World>(&self, engine: &Engine<W>, options: &Options) -> Result<Inputs<W>, Exit> {
        for Assignment { target, source } in self.iter() {
            let name = format!("<value of {}>", target.name);
            Source::new(&name, source).compile(engine, options).ok_or(Exit::Usage)?;
        }
        self.compile_quietly(engine, options).map_err(usage)
    }

    /// Compiles the values, and shows nothing.
    pub fn compile_quietly<W: World>(
        &self,
        engine: &Engine<W>,
        options: &Options,
    ) -> anyhow::Result<Inputs<W>> {
        let mut steps = Vec::new();
        for Assignment { target, source } in self.iter() {
            steps.push(Step { target: target.clone(), program: engine.compile_with(source, options)? });
        }
        let order = Order::of(&steps)?;
        Ok(Inputs { steps, order })
    }
}

struct Step<W> {
    target: Target,
    program: Program<W>,
}

/// Compiled [`Assignments`].
pub struct Inputs<W = ()> {
    steps: Vec<Step<W>>,
    /// Positions in `steps`, each after those that it reads.
    order: Vec<usize>,
}

impl<W: World> Inputs<W> {
    /// What the values may read.
    pub fn reads(&self) -> impl Iterator<Item = Name<'_>> {
        self.steps.iter().flat_map(|step| step.program.reads())
    }

    /// The slots that [`Inputs::apply`] may set.
    pub fn writes(&self, layout: &Layout) -> impl Iterator<Item = Slot> {
        self.steps.iter().flat_map(|Step { target, program }| {
            program.writes().into_iter().map(Name::slot).chain(target.slots(layout))
        })
    }

    /// Evaluates and stores every value. Compile the programs that read them first.
    pub fn apply(&self, state: &mut State, world: &W) {
        self.apply_if(state, world, |_| true);
    }

    /// [`Inputs::apply`] for some of the targets.
    pub fn apply_if(&self, state: &mut State, world: &W, wanted: impl Fn(&Target) -> bool) {
        for step in self.order.iter().map(|&at| &self.steps[at]).filter(|step| wanted(&step.target)) {
            let value: Value = step.program.eval_value(state, world);
            for slot in step.target.slots(state.layout()) {
                state.set(slot, value.clone());
            }
        }
    }
}

/// A depth-first search for the order of the steps.
struct Order<'a, W> {
    steps: &'a [Step<W>],
    done: Vec<usize>,
    open: Vec<usize>,
}

impl<'a, W: World> Order<'a, W> {
    fn of(steps: &'a [Step<W>]) -> anyhow::Result<Vec<usize>> {
        let mut order = Self { steps, done: Vec::new(), open: Vec::new() };
        (0..steps.len()).try_for_each(|at| order.visit(at))?;
        Ok(order.done)
    }

    fn visit(&mut self, at: usize) -> anyhow::Result<()> {
        if self.done.contains(&at) {
            return Ok(());
        }
        if let Some(first) = self.open.iter().position(|&open| open == at) {
            let cycle = self.open[first..].iter().chain([&at]);
            let names: Vec<_> = cycle.map(|&step| format!("`{}`", self.steps[step].target.name)).collect();
            anyhow::bail!("these values form a cycle: {}", names.join(" needs "));
        }
        self.open.push(at);
        let Step { target, program } = &self.steps[at];
        // A variable that reads itself sees its earlier value. A query has none.
        let mut reads = program.reads();
        reads.retain(|read| target.is_query || !target.affects(read.as_str()));
        for (other, Step { target: earlier, .. }) in self.steps.iter().enumerate() {
            // The later flag wins, but a query with arguments always wins over one without.
            let overrides = earlier.affects(&target.name)
                && (other < at || target.is_query && earlier.name != target.name);
            if overrides || reads.iter().any(|read| earlier.affects(read.as_str())) {
                self.visit(other)?;
            }
        }
        self.open.pop();
        self.done.push(at);
        Ok(())
    }
}
