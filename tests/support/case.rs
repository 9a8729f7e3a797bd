//! One generated case, and the check that every way of running it does the same.

use molang_jit::{
    Backend, Batch, Code, Compile, CompileError, Engine, Fused, Layout, Limits, Options, Program, State,
    Target, Version,
};

use super::arena::{self, Arena, FIRST_ACTOR, NESTED};
use super::choices::Choices;
use super::source::{Reach, source};

/// Entity counts around the edges of a vector and of a tile, and enough to be split over threads.
const COUNTS: [usize; 16] = [1, 0, 2, 3, 5, 5, 5, 9, 9, 9, 111, 112, 113, 250, 13, 6];
const THREADED_COUNT: usize = 2500;

/// Each entity is evaluated this often, so that later runs meet what earlier ones left.
const ROUNDS: usize = 2;

pub struct Case {
    pub expressions: Vec<(String, Options)>,
    layout: Layout,
    limits: Limits,
    states: Vec<State>,
}

/// A case as one engine compiled it.
pub struct Compiled {
    pub singles: Vec<Program<Arena>>,
    pub fused: Fused<Arena>,
    nested: Program<Arena>,
    next_draw: Program<Arena>,
}

/// Writes the results of every expression for one entity.
type Scalar<'a> = &'a dyn Fn(&mut State, &Arena, &mut [f32]);

impl Case {
    pub fn generate(choices: &mut impl Choices) -> Case {
        let (layout, mut limits) = (Layout::new(), Limits::default());
        limits.work = choices.pick(&[60, 60, 60, 12, 3, 0]);
        (limits.struct_members, limits.struct_depth) = choices.pick(&[(64, 8), (64, 8), (4, 2)]);
        let reach = choices.pick(&[Reach::EffectFree, Reach::LoopFree, Reach::Everything]);
        let count = choices.pick(&[1, 1, 2, 3, 5]);
        let expressions = (0..count).map(|_| (source(choices, reach), options(choices, &layout))).collect();
        let actors = if choices.one_in(100) { THREADED_COUNT } else { choices.pick(&COUNTS) };
        Case { expressions, states: arena::states(choices, &layout, actors), layout, limits }
    }

    pub fn compile(&self, policy: Compile, target: Target) -> Result<Compiled, CompileError> {
        let engine: Engine<Arena> =
            Arena::builder().policy(policy).target(target).limits(self.limits.clone()).build()?;
        let (sources, plain) = (self.expressions.iter(), Options::new().layout(&self.layout));
        let sources = sources.map(|(source, options)| (source.as_str(), options));
        let singles = sources.clone().map(|(source, options)| engine.compile_with(source, options));
        Ok(Compiled {
            singles: singles.collect::<Result<_, _>>()?,
            fused: engine.fuse(sources)?,
            nested: engine.compile_with(NESTED, &plain)?,
            next_draw: engine.compile_with("math.random(0, 1)", &plain)?,
        })
    }

    /// Panics unless all ways of running agree. Gives what they did, or `None` if strict mode
    /// refused the case.
    pub fn check(&self, target: Target) -> Option<Vec<String>> {
        let reference = match self.compile(Compile::Never, target) {
            Err(error) if error.first().code() == Code::Refused => return None,
            other => other.unwrap_or_else(|error| panic!("{error} in {}", self.listing())),
        };
        let expected = self.run_each(&reference, &|state, arena, out| reference.in_order(state, arena, out));
        let check = |way: &str, found: Vec<String>| {
            assert_eq!(expected.len(), found.len());
            if let Some((expected, found)) = expected.iter().zip(&found).find(|pair| pair.0 != pair.1) {
                panic!("{way} differs for {}\nexpected {expected}\n   found {found}", self.listing());
            }
        };

        let native = self.compile(Compile::Now, target).unwrap();
        self.compare_backends(&native);
        check(
            "machine code",
            self.run_each(&native, &|state, arena, out| native.in_order(state, arena, out)),
        );
        for (name, code) in [("interpreted", &reference), ("native", &native)] {
            let fused = &code.fused;
            check(
                &format!("{name} fused"),
                self.run_each(code, &|state, arena, out| fused.eval(state, arena, out)),
            );
            check(&format!("{name} batch"), self.run_batch(code, Fused::eval_batch));
        }
        #[cfg(feature = "rayon")]
        check("threaded batch", self.run_batch(&native, Fused::par_eval_batch));
        for backend in native.singles.iter().map(Program::backend).chain([native.fused.backend()]) {
            assert_eq!(
                backend == Backend::Native,
                cfg!(feature = "jit"),
                "{backend:?} for {}",
                self.listing()
            );
        }
        Some(expected)
    }

    fn compare_backends(&self, code: &Compiled) {
        let world = || Arena::new(&self.states, &code.nested);
        // Each comparison compiles anew, so only the first few entities get one.
        for (state, single) in self.states[FIRST_ACTOR..].iter().zip(code.singles.iter().cycle()).take(2) {
            if let Err(mismatch) =
                single.compare_backends(state, world).and(code.fused.compare_backends(state, world))
            {
                panic!("{mismatch} for {}", self.listing());
            }
        }
    }

    pub fn listing(&self) -> String {
        let lines = self.expressions.iter().map(|(source, options)| {
            format!("\n    {source}\n        {}", format!("{options:?}").split(", layout").next().unwrap())
        });
        format!("a budget of {}:{}", self.limits.work, lines.collect::<String>())
    }

    fn run_each(&self, code: &Compiled, eval: Scalar<'_>) -> Vec<String> {
        let (arena, mut seen) = (Arena::new(&self.states, &code.nested), Vec::new());
        for state in (0..ROUNDS).flat_map(|_| &arena.states[FIRST_ACTOR..]) {
            let mut out = vec![7.0; self.expressions.len()];
            eval(&mut state.lock().unwrap(), &arena, &mut out);
            seen.push(format!("{out:?}"));
        }
        code.describe(&arena, seen)
    }

    fn run_batch(
        &self,
        code: &Compiled,
        eval: fn(&Fused<Arena>, &mut Batch, &Arena, &mut [f32]),
    ) -> Vec<String> {
        let (arena, mut seen) = (Arena::new(&self.states, &code.nested), Vec::new());
        let (mut batch, width) = (Batch::new(&self.layout), self.expressions.len());
        for state in &self.states[FIRST_ACTOR..] {
            batch.push(state);
        }
        for _ in 0..ROUNDS {
            let mut out = vec![7.0; batch.len() * width];
            eval(&code.fused, &mut batch, &arena, &mut out);
            seen.extend(out.chunks(width).map(|out| format!("{out:?}")));
        }
        for (index, state) in arena.states[FIRST_ACTOR..].iter().enumerate() {
            *state.lock().unwrap() = batch.state(index);
        }
        code.describe(&arena, seen)
    }
}

impl Compiled {
    fn in_order(&self, state: &mut State, arena: &Arena, out: &mut [f32]) {
        self.singles.iter().zip(out).for_each(|(single, out)| *out = single.eval(state, arena));
    }

    fn describe(&self, arena: &Arena, mut seen: Vec<String>) -> Vec<String> {
        seen.extend(
            arena.states.iter().map(|state| arena.describe(state.lock().unwrap().clone(), &self.next_draw)),
        );
        seen
    }
}

fn options(choices: &mut impl Choices, layout: &Layout) -> Options {
    let old = [Version::new(1, 16, 0), Version::new(1, 18, 10), Version::new(1, 19, 50)];
    let options = Options::new()
        .layout(layout)
        .version(if choices.one_in(4) { choices.pick(&old) } else { Version::LATEST })
        .strict(choices.one_in(40))
        .unset_is_zero(choices.one_in(4))
        .array("numbers", ["1", "-2.5", "0"])
        .array("mixed", ["'a'", "texture.a", "4"])
        .array("nested", ["array.mixed", "array.empty", "array.numbers", "geometry.a"])
        .array("empty", [""; 0]);
    if choices.one_in(6) { options.this(layout.slot("q.life_time").unwrap()) } else { options }
}
