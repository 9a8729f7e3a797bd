//! The flags `-v`, `-q` and `-c`, whose values are expressions that may read each other.

use molang_jit::{
    Engine, EngineBuilder, Layout, Name, Options, Program, Severity, Slot, State, Value, World,
    documented_names,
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
        Self::parse(text, Target::query)
    }

    /// Reads the value of `-v` or `-c`. The name gets the first of `prefixes`, unless it has one of them.
    fn variable(text: &str, prefixes: [&str; 2]) -> Result<Self, String> {
        Self::parse(text, |name| {
            let is_prefix = |first: &str| prefixes.iter().any(|prefix| first.eq_ignore_ascii_case(prefix));
            let path =
                name.split_once('.').filter(|(first, _)| is_prefix(first)).map_or(name, |(_, path)| path);
            let target =
                Target::parse(&format!("{}.{path}", prefixes[0])).ok().filter(|target| !target.is_query);
            target.ok_or_else(|| format!("expected a {} name before `=`", prefixes[0]))
        })
    }

    fn parse(text: &str, target: impl Fn(&str) -> Result<Target, String>) -> Result<Self, String> {
        let (name, source) = split_value(text).ok_or("expected NAME=VALUE")?;
        Ok(Self { target: target(name.trim())?, source: source.to_owned() })
    }
}

/// The two sides of the first `=` that is outside quotes.
pub fn split_value(text: &str) -> Option<(&str, &str)> {
    let outside_quotes = |&(at, _): &(usize, &str)| text[..at].matches('\'').count().is_multiple_of(2);
    text.match_indices('=').find(outside_quotes).map(|(at, _)| (&text[..at], &text[at + 1..]))
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Inputs (each value is an expression, and may read the others)")]
pub struct Assignments {
    /// Set a variable, or a member of one: -v speed=2, -v home.x=1
    #[arg(short, long = "variable", value_name = "NAME=VALUE")]
    #[arg(value_parser = |text: &str| Assignment::variable(text, ["variable", "v"]))]
    pub variables: Vec<Assignment>,
    /// Answer a query, for any arguments or for those given: -q "get_name='Toast'", -q 'position(1)=64'
    #[arg(short, long = "query", value_name = "NAME=VALUE")]
    #[arg(value_parser = Assignment::query)]
    pub queries: Vec<Assignment>,
    /// Set a context variable: -c is_first_person=1
    #[arg(short, long, value_name = "NAME=VALUE")]
    #[arg(value_parser = |text: &str| Assignment::variable(text, ["context", "c"]))]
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

    /// Warns of each value that sets none of `reads`, if it looks like a slip for a name that has none.
    pub fn warn_misspelt(&self, also: Option<&Target>, sources: &[String], reads: &[Name<'_>]) {
        let targets = || self.iter().map(|it| &it.target).chain(also);
        let names = || reads.iter().map(|name| name.as_str());
        // A query with no value is not among the reads.
        let text = sources.concat().to_lowercase();
        let is_named = |name: &String| name.strip_prefix("query").is_some_and(|end| text.contains(end));
        for target in targets().filter(|target| !names().any(|name| target.affects(name))) {
            let stem = target.name.split('(').next().unwrap_or_default();
            // All short names are near each other.
            if stem.rsplit('.').next().is_none_or(|last| last.len() <= 2) {
                continue;
            }
            let known = names().map(String::from).chain(documented_names().filter(is_named));
            let advice = did_you_mean(stem, known.filter(|name| !targets().any(|it| it.affects(name))));
            if !advice.is_empty() {
                diagnostic::say(Severity::Warning, format_args!("nothing reads `{}`{advice}", target.name));
            }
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

    /// Finds the slots of the targets that are `wanted`. Compile the programs that read them first.
    pub fn resolve_if(&self, layout: &Layout, wanted: impl Fn(&Target) -> bool) -> Resolved<W> {
        let steps = self.order.iter().map(|&at| &self.steps[at]).filter(|step| wanted(&step.target));
        Resolved(steps.map(|step| (step.program.clone(), step.target.slots(layout))).collect())
    }

    /// The same for every target.
    pub fn resolve(&self, layout: &Layout) -> Resolved<W> {
        self.resolve_if(layout, |_| true)
    }

    /// [`Resolved::apply`], for values that are needed once.
    pub fn apply(&self, state: &mut State, world: &W) {
        self.resolve(state.layout()).apply(state, world);
    }
}

/// Values in the order of their evaluation, each with the slots that it goes to.
pub struct Resolved<W = ()>(Vec<(Program<W>, Vec<Slot>)>);

impl<W: World> Resolved<W> {
    /// The slots that [`Resolved::apply`] may set.
    pub fn writes(&self) -> impl Iterator<Item = Slot> {
        self.0.iter().flat_map(|(program, slots)| {
            program.writes().into_iter().map(Name::slot).chain(slots.iter().copied())
        })
    }

    /// Evaluates and stores every value.
    pub fn apply(&self, state: &mut State, world: &W) {
        for (program, slots) in &self.0 {
            let value: Value = program.eval_value(state, world);
            slots.iter().for_each(|&slot| state.set(slot, value.clone()));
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
