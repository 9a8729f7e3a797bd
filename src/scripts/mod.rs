//! A pack's expressions as values of an open function, and what else the parts of an entity type or an effect
//! share while it is built: its layout, its problems and its meter.
//!
//! The builders count all that they are asked for. Work that asks them for nothing is counted here:
//! by [`Scripts::metered`] for each item of a list, and by [`Scripts::count_bytes`] for memory.

pub(crate) mod curve;
pub(crate) mod trace;

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use self::trace::Probes;
use crate::engine::Core;
use crate::ir::{self, Arrays, Builder, Computed, Environment, Expression, Observer, Term, This, Tier, Want};
use crate::pack::analysis::{
    Analyser, Analyses, Analysis, Clock, FrameQuery, Parsed, QuerySet, temps_read_early,
};
use crate::pack::defs::{Molang, Name, Script, VisitScripts};
use crate::pack::game::FRAME_QUERIES;
use crate::pack::{LoadOptions, Problem};
use crate::runtime::{Layout, Limits, Meter, SlotId, SlotKind};
use crate::syntax::{CompileError, Kind, Language, Scope, Tree};

/// This many bytes, kept or searched, count as much as one instruction.
const BYTES_PER_UNIT: usize = 32;

/// Builds `body` so that it runs only where `condition` holds.
pub(crate) fn when<'b>(condition: Term<'b>, body: impl FnOnce()) {
    let b = condition.builder();
    let (after, nothing) = (b.block(), b.number(0.0));
    b.branch_if(!condition, after, nothing);
    body();
    b.join(after, nothing);
}

/// Whether `term` is a constant zero, of either sign.
pub(crate) fn is_zero(term: Term<'_>) -> bool {
    term.constant() == Some(0.0)
}

/// What an expression sees where it stands.
#[derive(Clone, Copy)]
pub(crate) struct ScriptContext<'a, 'b> {
    pub b: &'b Builder,
    pub this: This<'b>,
    pub arrays: Option<&'a Arrays>,
    /// Unset reads are 0 and are not reported, whatever the options say.
    pub unset_is_zero: bool,
    /// A trace has the values that the expression reads.
    notes_reads: bool,
    /// The share that its pose will get of blends by the shortest path, where a trace needs that.
    share: Option<Term<'b>>,
    supplied: [Term<'b>; FRAME_QUERIES.len()],
    computed: Option<Computed<'a, 'b>>,
}

impl<'a, 'b> ScriptContext<'a, 'b> {
    /// Outside any animation or controller.
    pub fn outside(b: &'b Builder) -> Self {
        let zero = b.number(0.0);
        ScriptContext {
            b,
            this: This::Number(zero),
            arrays: None,
            unset_is_zero: false,
            notes_reads: false,
            share: None,
            supplied: [zero; FRAME_QUERIES.len()],
            computed: None,
        }
    }

    pub fn with(mut self, query: FrameQuery, value: Term<'b>) -> Self {
        self.supplied[query as usize] = value;
        self
    }

    pub fn with_computed(self, computed: Computed<'a, 'b>) -> Self {
        Self { computed: Some(computed), ..self }
    }

    /// For a condition or a weight, which the next [probe](trace::Probe) is about.
    pub fn deciding(self) -> Self {
        Self { notes_reads: true, ..self }
    }

    pub fn with_share(self, share: Term<'b>) -> Self {
        Self { share: Some(self.shared(share)), ..self }
    }

    /// The weight that a trace tells.
    pub fn shared(&self, weight: Term<'b>) -> Term<'b> {
        self.share.map_or(weight, |share| share * weight)
    }

    pub fn with_this(self, this: Term<'b>) -> Self {
        Self { this: This::Number(this), ..self }
    }
}

/// The analysis of a script that compiles.
#[derive(Clone)]
pub(crate) struct Runnable<'a>(Rc<Analysis<'a>>);

impl<'a> Deref for Runnable<'a> {
    type Target = Parsed<'a>;

    fn deref(&self) -> &Parsed<'a> {
        self.0.runnable().expect("it was runnable")
    }
}

pub(crate) struct Scripts<'a> {
    pub core: &'a Arc<Core>,
    pub layout: &'a Layout,
    pub meter: Meter,
    /// The engine's, unless it may add fewer names.
    limits: Cow<'a, Limits>,
    options: &'a LoadOptions,
    analyses: Analyses<'a>,
    /// `None` for a script that does not compile, which loading has reported.
    by_address: RefCell<HashMap<*const Script, Option<Runnable<'a>>>>,
    out_of_names: Cell<bool>,
    /// How many slots it has taken, if it shares them with the type's other played animations.
    scratch: Option<Cell<usize>>,
    problems: RefCell<Vec<Problem>>,
    probes: Option<&'a Probes>,
}

impl<'a> Scripts<'a> {
    /// `size` is the limit of the meter.
    pub fn new(analyser: &'a Analyser, options: &'a LoadOptions, layout: &'a Layout, size: usize) -> Self {
        let (by_address, out_of_names, problems) = Default::default();
        let (core, analyses) = (&analyser.core, Analyses::new(analyser, 0));
        Self {
            core,
            layout,
            meter: Meter::new(size),
            limits: Cow::Borrowed(&core.limits),
            options,
            analyses,
            by_address,
            out_of_names,
            scratch: None,
            problems,
            probes: None,
        }
    }

    /// With `probes`, for the functions of a traced type.
    pub fn with_probes(self, probes: Option<&'a Probes>) -> Self {
        Self { probes, ..self }
    }

    /// For scripts that may add names and literals only while the layout has fewer than this many.
    pub fn with_most_names(mut self, most: usize) -> Self {
        self.limits.to_mut().names = most.min(self.limits.names);
        self
    }

    /// For a function whose own slots hold nothing from one run to the next.
    pub fn with_scratch_slots(self) -> Self {
        Self { scratch: Some(Cell::new(0)), ..self }
    }

    pub fn is_traced(&self) -> bool {
        self.probes.is_some()
    }

    /// If not, the type is built the plain way, which takes no shortcut and gives the same bits.
    pub fn optimises(&self) -> bool {
        !self.options.plain
    }

    /// Opens one of the type's functions. `size` is a guess at its number of instructions.
    pub fn builder(&self, size: usize) -> Builder {
        self.builder_within(size, self.core.limits.frame_work)
    }

    /// The same, for a function that may take this many steps.
    pub fn builder_within(&self, size: usize, steps: u32) -> Builder {
        let b = Builder::new(if self.optimises() { Tier::General } else { Tier::Plain }, size, &self.meter);
        b.open_budget(steps);
        b
    }

    /// Counts memory that is kept or searched, and gives whether the meter allows it.
    pub fn count_bytes(&self, bytes: usize) -> bool {
        self.meter.count(bytes.div_ceil(BYTES_PER_UNIT))
    }

    /// Counts each item, and ends early once the meter is spent.
    pub fn metered<T>(&self, items: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        items.into_iter().take_while(|_| self.meter.count(1))
    }

    /// [`metered`](Self::metered), for items whose names will be looked up.
    pub fn metered_by_name<'i, T>(
        &self,
        items: &'i [T],
        name: fn(&T) -> &Name,
    ) -> impl Iterator<Item = &'i T> {
        items.iter().take_while(move |item| self.count_bytes(1 + name(item).text.len()))
    }

    /// The limit that the type has passed, as the end of a sentence about it.
    pub fn limit_passed(&self) -> String {
        let limits = &self.core.limits;
        if self.out_of_names.get() {
            format!("has more than {} names, clocks and controllers (limit `names`)", limits.names)
        } else {
            format!("needs more than {} instructions and parts (limit `entity_size`)", limits.entity_size)
        }
    }

    /// Keeps the first few problems; an entity type's are repeated for every use of their cause.
    pub fn report(&self, problem: Problem) {
        let start = |problem: &Problem| problem.location().map(|at| (Arc::as_ptr(&at.file), at.range.start));
        let problems = &mut *self.problems.borrow_mut();
        self.count_bytes(size_of::<Problem>() + problem.message().len());
        if problems.len() < 32 && !problems.iter().any(|known| start(known) == start(&problem)) {
            problems.push(problem);
        }
    }

    pub fn into_problems(self) -> Vec<Problem> {
        self.problems.into_inner()
    }

    /// A full layout spends the meter, so that the type is given up.
    pub fn named_slot(&self, kind: SlotKind, key: &str) -> SlotId {
        self.layout.intern(kind, key, &[], self.core.limits.names).unwrap_or_else(|_| {
            self.out_of_names.set(self.out_of_names.get() || !self.meter.is_spent());
            self.meter.count(usize::MAX);
            SlotId::THIS
        })
    }

    /// A new slot that no expression can name. It starts at 0.
    pub fn slot(&self) -> SlotId {
        if !self.meter.count(1) {
            return SlotId::THIS;
        }
        if let Some(taken) = &self.scratch {
            return self
                .named_slot(SlotKind::Engine, &format!("<scratch {}>", taken.replace(taken.get() + 1)));
        }
        // Its key is `#` and its own index, a letter for every four bits.
        let index = self.layout.len();
        let key: [u8; 9] =
            std::array::from_fn(
                |at| if at == 0 { b'#' } else { b'a' + (index >> (4 * (at - 1)) & 15) as u8 },
            );
        self.named_slot(SlotKind::Engine, str::from_utf8(&key).expect("it is ASCII"))
    }

    /// The analysis of a field, unless it is a number or does not compile.
    pub fn parsed(&self, molang: &'a Molang, arrays: Option<&Arrays>) -> Option<Runnable<'a>> {
        let Molang::Source(script) = molang else { return None };
        self.analyse(script, arrays)
    }

    pub fn analyse(&self, script: &'a Script, arrays: Option<&Arrays>) -> Option<Runnable<'a>> {
        let find = || {
            self.count_bytes(script.text.len()).then_some(())?;
            let (analysis, is_new) = self.analyses.of(script, arrays);
            let nodes = analysis.runnable()?.tree.nodes.len();
            self.meter.count(if is_new { nodes } else { 0 }).then_some(Runnable(analysis))
        };
        self.by_address.borrow_mut().entry(std::ptr::from_ref(script)).or_insert_with(find).clone()
    }

    /// The frame's queries that the scripts of `owner` use.
    pub fn queries(&self, owner: &'a (impl VisitScripts + ?Sized)) -> QuerySet {
        let mut found = QuerySet::default();
        owner.visit_scripts(&mut |script| {
            found |= self.analyse(script, None).map_or_default(|parsed| parsed.queries);
        });
        found
    }

    /// Analyses the scripts of `owner`, for what is asked of all the scripts so far.
    pub fn include(&self, owner: &'a (impl VisitScripts + ?Sized), arrays: Option<&Arrays>) {
        owner.visit_scripts(&mut |script| drop(self.analyse(script, arrays)));
    }

    /// Gives a slot to each temp that one of the scripts so far may read before writing it, so that it
    /// lasts with the entity. It comes before anything is lowered.
    pub fn keep_temps(&self) {
        let analysed = self.analyses.all();
        let trees = analysed.iter().filter_map(|analysis| analysis.runnable()).map(|parsed| &parsed.tree);
        let names = crate::sort::distinct(trees.flat_map(temps_read_early));
        self.metered(names).for_each(|name| _ = self.named_slot(SlotKind::Temp, name));
    }

    /// The number that a clock's query gives, however the host has bound it.
    pub fn clock<'b>(&self, clock: Clock, b: &'b Builder) -> Term<'b> {
        let lower = |parsed: &Parsed<'_>| {
            self.lower_tree(&parsed.tree, &ScriptContext::outside(b), Want::Number, [None; 2]).ok()
        };
        self.analyses.analyser.clock(clock).runnable().and_then(lower).unwrap_or(b.number(0.0))
    }

    /// Appends a text that is in no pack, and gives its number.
    pub fn text<'b>(
        &self,
        text: &'a str,
        language: Language,
        context: &ScriptContext<'_, 'b>,
    ) -> Result<Term<'b>, CompileError> {
        let (analysis, _) = self.analyses.of_text(text, language, None);
        CompileError::sift(analysis.diagnostics().to_vec())?;
        let parsed = analysis.runnable().expect("it has no error");
        Ok(self.lower_tree(&parsed.tree, context, Want::Number, [None; 2])?)
    }

    /// Whether one of the scripts so far has this variable.
    pub fn names_variable(&self, name: &str) -> bool {
        let has = |tree: &Tree<'_>| {
            tree.nodes.iter().any(|node| matches!(node.kind, Kind::Variable { scope: Scope::Variable, path } if tree.name(path) == name))
        };
        self.analyses.all().iter().filter_map(|analysis| analysis.runnable()).any(|parsed| has(&parsed.tree))
    }

    /// The variables that the scripts so far both guard with `??` and assign.
    pub fn self_initialised(&self) -> HashSet<String> {
        let analysed = self.analyses.all();
        let (mut guarded, mut assigned) = (HashSet::new(), HashSet::new());
        for tree in analysed.iter().filter_map(|analysis| analysis.runnable()).map(|parsed| &parsed.tree) {
            for node in &tree.nodes {
                let (set, target) = match node.kind {
                    Kind::Coalesce(left, _) => (&mut guarded, left),
                    Kind::Assign { target, .. } => (&mut assigned, target),
                    _ => continue,
                };
                if let Kind::Variable { scope: Scope::Variable, path } = tree[tree.peel(target)].kind {
                    set.insert(tree.name(path));
                }
            }
        }
        guarded.intersection(&assigned).map(|&name| name.to_owned()).collect()
    }

    /// Appends an expression. One that does not compile gives `None`.
    pub fn lower<'b>(
        &self,
        molang: &'a Molang,
        context: &ScriptContext<'_, 'b>,
        want: Want,
    ) -> Option<Term<'b>> {
        let script = match molang {
            Molang::Number(number) => return Some(context.b.number(*number)),
            Molang::Source(script) => script,
        };
        let parsed = self.analyse(script, context.arrays)?;
        let value = match self.is_traced() {
            true => self.lower_observed(script, &parsed.tree, context, want),
            false => self.lower_tree(&parsed.tree, context, want, [None; 2]),
        };
        value.map_err(|error| self.report(Problem::in_script(script, &error))).ok()
    }

    fn lower_tree<'b>(
        &self,
        tree: &Tree<'_>,
        context: &ScriptContext<'_, 'b>,
        want: Want,
        [on_read, on_unset]: [Option<Observer<'_, 'b>>; 2],
    ) -> Result<Term<'b>, crate::Diagnostic> {
        let expression = Expression {
            tree,
            arrays: context.arrays,
            unset_is_zero: self.options.unset_is_zero || context.unset_is_zero,
            this: context.this,
            supplied: &context.supplied,
            computed: context.computed,
            on_read,
            on_unset,
        };
        let environment = Environment { layout: self.layout, limits: &self.limits };
        ir::lower(context.b, environment, &expression, want)
    }

    /// The number that a field gives, or `default` if it is absent or does not compile.
    pub fn number<'b>(
        &self,
        molang: impl Into<Option<&'a Molang>>,
        context: &ScriptContext<'_, 'b>,
        default: f32,
    ) -> Term<'b> {
        molang
            .into()
            .and_then(|molang| self.lower(molang, context, Want::Number))
            .unwrap_or(context.b.number(default))
    }

    /// Appends scripts for their effects.
    pub fn run(&self, scripts: impl IntoIterator<Item = &'a Molang>, context: &ScriptContext<'_, '_>) {
        for script in self.metered(scripts) {
            self.lower(script, context, Want::Inspected);
        }
    }

    /// The value of a field that folds to a constant. `default` stands for a faulty one.
    pub fn constant(&self, molang: &'a Molang, b: &Builder, default: f32) -> Option<f32> {
        if let Molang::Number(number) = molang {
            return Some(*number);
        }
        if self.parsed(molang, None).is_some_and(|parsed| !parsed.tree[parsed.tree.root()].constant) {
            return None;
        }
        self.number(molang, &ScriptContext::outside(b), default).constant()
    }
}
