//! Engines, and the host's callbacks.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use molang_jit::{Call, Compile, Engine, EngineBuilder, Entity, Layout, Name, Slot, Value, World};
use smallvec::SmallVec;

use crate::pointers::{Out, give, give_new, given, slice, text, texts};
use crate::status::{MolangStatus, Outcome, abandon, content, guard};
use crate::{Lent, MolangList, MolangText, MolangValue};

/// The host's queries, a cache of programs, and the layout of their states.
pub struct MolangEngine {
    pub(crate) engine: Engine<MolangWorld>,
    pub(crate) world: MolangWorld,
}

/// One call of a query, which lasts until its callback returns.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MolangCall {
    /// The one that is asked about.
    pub entity: u64,
    pub arguments: *const MolangValue,
    pub argument_count: usize,
}

/// Answers a query in `result`, which starts as 0 and is copied. Giving false ends the evaluation.
pub type MolangCallback = Option<
    unsafe extern "C" fn(user: *mut c_void, call: *const MolangCall, result: *mut MolangValue) -> bool,
>;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct MolangQuery {
    /// Such as `health` or `mod.lean`.
    pub name: *const c_char,
    /// If it is null, the query is an input, whose slot the host writes. That is faster.
    pub callback: MolangCallback,
    pub user: *mut c_void,
    /// It has no effect, and gives one answer for the same entity and arguments during an evaluation.
    pub is_pure: bool,
}

// SAFETY: The README tells a host that its callbacks run on whichever threads it evaluates on.
unsafe impl Send for MolangQuery {}
// SAFETY: The same.
unsafe impl Sync for MolangQuery {}

/// How `->` reaches entities outside the state or batch that is evaluated. Each function may be null.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct MolangWorld {
    pub user: *mut c_void,
    pub is_alive: Option<unsafe extern "C" fn(user: *mut c_void, entity: u64) -> bool>,
    /// Answers a read of a variable or an input by its full name. `result` starts as 0. Giving false ends the evaluation.
    pub get: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            entity: u64,
            name: *const MolangText,
            result: *mut MolangValue,
        ) -> bool,
    >,
    pub set: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            entity: u64,
            name: *const MolangText,
            value: *const MolangValue,
        ) -> bool,
    >,
}

/// All zeros gives the defaults.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct MolangEngineOptions {
    pub queries: *const MolangQuery,
    pub query_count: usize,
    /// Prefixes such as `ysm`, whose names read 0 unless they are among the queries.
    pub namespaces: *const *const c_char,
    pub namespace_count: usize,
    pub world: MolangWorld,
    /// Every documented query that is not listed is an input.
    pub all_inputs: bool,
    /// It makes no machine code.
    pub interprets: bool,
}

pub(crate) fn succeeded(is_fine: bool) {
    if !is_fine {
        abandon(MolangStatus::CallbackFailed.because("a callback failed"));
    }
}

/// Runs a callback that fills in a value.
fn answer(callback: impl FnOnce(&mut MolangValue) -> bool) -> Option<Value> {
    let mut result = MolangValue::default();
    succeeded(callback(&mut result));
    // SAFETY: The README tells a host that the pointers of a result must outlast its callback.
    unsafe { result.read() }.unwrap_or_else(|failure| abandon(failure))
}

impl World for MolangWorld {
    fn is_alive(&self, entity: Entity) -> bool {
        // SAFETY: The host has given this function with its `user`.
        self.is_alive.is_none_or(|is_alive| unsafe { is_alive(self.user, entity.0) })
    }

    fn get(&self, entity: Entity, name: Name<'_>) -> Option<Value> {
        self.get.and_then(|get| {
            // SAFETY: The same.
            answer(|result| unsafe { get(self.user, entity.0, &name.as_str().into(), result) })
        })
    }

    fn set(&self, entity: Entity, name: Name<'_>, value: Value) {
        let mut lent = Lent::default();
        let value = lent.lend(Some(value));
        // SAFETY: The same.
        succeeded(
            self.set.is_none_or(|set| unsafe { set(self.user, entity.0, &name.as_str().into(), &value) }),
        );
    }
}

impl MolangQuery {
    fn ask(&self, call: &Call<'_>) -> Value {
        // It outlives the copying of the result, which may be one of the arguments.
        let mut lent = Lent::default();
        let arguments = (0..call.arg_count()).map(|index| lent.lend_too(call.value(index)));
        let arguments = SmallVec::<_, 4>::from_iter(arguments);
        let call = MolangCall {
            entity: call.entity().0,
            arguments: arguments.as_ptr(),
            argument_count: arguments.len(),
        };
        // SAFETY: The host has given this function with its `user`.
        self.callback
            .and_then(|callback| answer(|result| unsafe { callback(self.user, &call, result) }))
            .unwrap_or_default()
    }
}

/// `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_engine_new(
    options: Option<&MolangEngineOptions>,
    out: Option<&mut MaybeUninit<*mut MolangEngine>>,
) -> MolangStatus {
    guard(|| {
        let options = options.copied().unwrap_or_default();
        let mut builder =
            Engine::builder().policy(if options.interprets { Compile::Never } else { Compile::default() });
        // SAFETY: The caller gives that many queries.
        for &query in unsafe { slice(options.queries, options.query_count) }? {
            // SAFETY: Each has a name.
            let name = unsafe { text(query.name) }?;
            builder = match query.callback {
                None => builder.input(name),
                Some(_) if query.is_pure => builder.pure_query(name, move |_, call| query.ask(call)),
                Some(_) => builder.query(name, move |_, call| query.ask(call)),
            };
        }
        // SAFETY: The caller gives that many prefixes.
        let namespaces = unsafe { texts(options.namespaces, options.namespace_count) }?;
        let builder = namespaces.into_iter().fold(builder, EngineBuilder::namespace);
        let builder = if options.all_inputs { builder.all_inputs() } else { builder };
        give_new(out, MolangEngine { engine: content(builder.build())?, world: options.world })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_engine_free(engine: Option<Box<MolangEngine>>) {
    drop(engine);
}

/// `name` ends in a zero.
pub(crate) unsafe fn find_slot(layout: &Layout, name: *const c_char, out: Out<'_, u32>) -> Outcome {
    // SAFETY: The caller vouches for it.
    give(out, content(layout.slot(unsafe { text(name) }?))?.index())
}

/// Refuses a query whose slot no program would read.
fn check_is_input(engine: &Engine<MolangWorld>, name: &str) -> Outcome {
    let layout = Layout::new();
    if layout.slot(name).is_err() || layout.names().all(|name| name.query().is_none()) {
        return Ok(());
    }
    match engine.compile_with(name, &molang_jit::Options::new().layout(&layout)) {
        Ok(program) if program.reads().is_empty() => {
            Err(MolangStatus::BadArgument.because(format_args!("{name:?} is not an input of this engine")))
        }
        // A query that is only retired still has a slot, for older versions.
        Err(error) if error.diagnostics()[0].code() == molang_jit::Code::UnknownQuery => content(Err(error)),
        _ => Ok(()),
    }
}

#[inline]
pub(crate) fn slot_at(layout: &Layout, slot: u32) -> Outcome<Slot> {
    layout
        .slot_at(slot)
        .ok_or_else(|| MolangStatus::BadArgument.because(format_args!("there is no slot {slot}")))
}

/// The slot in this engine's states and batches of a name such as `v.home.x`, `q.position(1)`, `c.other` or `this`.
/// A query must be one of its inputs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_engine_slot(
    engine: Option<&MolangEngine>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<u32>>,
) -> MolangStatus {
    // SAFETY: The caller gives a name.
    guard(|| unsafe {
        let engine = &given(engine)?.engine;
        check_is_input(engine, text(name)?).and_then(|()| find_slot(engine.layout(), name, out))
    })
}

/// Lets the other entities of a batch reach a variable through `->`.
#[unsafe(no_mangle)]
pub extern "C" fn molang_engine_publish(engine: Option<&MolangEngine>, slot: u32) -> MolangStatus {
    guard(|| {
        let layout = given(engine)?.engine.layout();
        slot_at(layout, slot).map(|slot| layout.publish(slot))
    })
}

/// Every variable and input that has a slot so far, each with that.
#[unsafe(no_mangle)]
pub extern "C" fn molang_engine_names(
    engine: Option<&MolangEngine>,
    out: Option<&mut MaybeUninit<*mut MolangList>>,
) -> MolangStatus {
    guard(|| give_new(out, MolangList::of(given(engine)?.engine.layout().names())))
}

/// Waits for the machine code that another thread is making.
#[unsafe(no_mangle)]
pub extern "C" fn molang_engine_finish_compiling(engine: Option<&MolangEngine>) -> MolangStatus {
    guard(|| given(engine).map(|it| it.engine.finish_compiling()))
}
