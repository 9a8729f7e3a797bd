//! Compiling and evaluating.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use molang_jit::{CompileError, Diagnostic, Dialect, Fused, Options, Program};

use crate::pointers::{Out, give, give_new, given, optional_text, room, slice, text, texts};
use crate::status::{MolangStatus, Outcome, content, guard, require};
use crate::{MolangBatch, MolangEngine, MolangList, MolangState, MolangValue, MolangWorld};

/// One expression.
pub struct MolangProgram(Compiled<Program<MolangWorld>>);

/// Several expressions, evaluated together.
pub struct MolangFused(Compiled<Fused<MolangWorld>>);

/// It starts a cache line, as a host goes through thousands of these in turn.
#[repr(C, align(64))]
struct Compiled<T> {
    code: T,
    world: MolangWorld,
}

const FOREIGN: &str = "this program is of another engine";

/// An array that expressions may index as `array.NAME[i]`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MolangArray {
    pub name: *const c_char,
    /// Such as `1`, `texture.a` or `array.other`.
    pub elements: *const *const c_char,
    pub element_count: usize,
}

/// How sources are read. All zeros gives the defaults.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct MolangOptions {
    /// Such as `1.18.10`. If it is null, it is the latest, or each pack's own.
    pub version: *const c_char,
    /// The folder in `subpacks` to load. Only packs have use for it.
    pub subpack: *const c_char,
    /// Packs have no use for these.
    pub arrays: *const MolangArray,
    pub array_count: usize,
    /// They are in the dialect of Java mods.
    pub is_java: bool,
    /// What the game only warns of is an error.
    pub is_strict: bool,
    pub unset_is_zero: bool,
}

impl MolangOptions {
    /// Its pointers must be valid.
    pub(crate) unsafe fn version(&self) -> Outcome<Option<molang_jit::Version>> {
        // SAFETY: The caller vouches for it.
        content(unsafe { optional_text(self.version) }?.map(str::parse).transpose())
    }

    unsafe fn read(&self) -> Outcome<Options> {
        let options = Options::new().strict(self.is_strict).unset_is_zero(self.unset_is_zero);
        let mut options = options.dialect(if self.is_java { Dialect::Java } else { Dialect::Bedrock });
        // SAFETY: The caller vouches for every pointer here.
        unsafe {
            for array in slice(self.arrays, self.array_count)? {
                options = options.array(text(array.name)?, texts(array.elements, array.element_count)?);
            }
            Ok(self.version()?.into_iter().fold(options, Options::version))
        }
    }
}

fn diagnose<T>(
    result: Result<T, CompileError>,
    warnings: fn(&T) -> &[Diagnostic],
    out: Out<'_, *mut MolangList>,
) -> Outcome<T> {
    if out.is_some() {
        give_new(out, MolangList::of(result.as_ref().map_or_else(CompileError::diagnostics, warnings)))?;
    }
    content(result)
}

/// `options` may be null. So may `diagnostics`, which otherwise gets a list for `OK` and for a faulty expression.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_compile(
    engine: Option<&MolangEngine>,
    source: *const c_char,
    options: Option<&MolangOptions>,
    out: Option<&mut MaybeUninit<*mut MolangProgram>>,
    diagnostics: Option<&mut MaybeUninit<*mut MolangList>>,
) -> MolangStatus {
    guard(|| {
        // SAFETY: The caller gives valid pointers.
        let (source, options) = unsafe { (text(source)?, options.copied().unwrap_or_default().read()?) };
        let (engine, out) = (given(engine)?, Some(given(out)?));
        let program = diagnose(engine.engine.compile_with(source, &options), Program::warnings, diagnostics)?;
        give_new(out, MolangProgram(Compiled { code: program, world: engine.world }))
    })
}

/// As `molang_compile`, for a list that shares its work.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_fuse(
    engine: Option<&MolangEngine>,
    sources: *const *const c_char,
    count: usize,
    options: Option<&MolangOptions>,
    out: Option<&mut MaybeUninit<*mut MolangFused>>,
    diagnostics: Option<&mut MaybeUninit<*mut MolangList>>,
) -> MolangStatus {
    guard(|| {
        // SAFETY: The caller gives valid pointers.
        let (sources, options) =
            unsafe { (texts(sources, count)?, options.copied().unwrap_or_default().read()?) };
        let (engine, out) = (given(engine)?, Some(given(out)?));
        let fused = diagnose(
            engine.engine.fuse(sources.into_iter().map(|it| (it, &options))),
            Fused::warnings,
            diagnostics,
        )?;
        give_new(out, MolangFused(Compiled { code: fused, world: engine.world }))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_program_free(program: Option<Box<MolangProgram>>) {
    drop(program);
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_fused_free(fused: Option<Box<MolangFused>>) {
    drop(fused);
}

/// The inputs and variables that it may read, each with its slot.
#[unsafe(no_mangle)]
pub extern "C" fn molang_program_reads(
    program: Option<&MolangProgram>,
    out: Option<&mut MaybeUninit<*mut MolangList>>,
) -> MolangStatus {
    guard(|| give_new(out, MolangList::of(given(program)?.0.code.reads())))
}

/// Gives the number that the result reads as.
#[unsafe(no_mangle)]
pub extern "C" fn molang_eval(
    program: Option<&MolangProgram>,
    state: Option<&mut MolangState>,
    out: Option<&mut MaybeUninit<f32>>,
) -> MolangStatus {
    let (Some(program), Some(state), Some(out)) = (program, state, out) else {
        std::hint::cold_path();
        return guard(|| given(None));
    };
    let Some(number) = program.0.code.eval_directly(&mut state.state) else {
        return eval_guarded(program, state, out);
    };
    out.write(number);
    MolangStatus::Ok
}

// Apart, so that most calls set up nothing to catch a panic.
#[cold]
#[inline(never)]
extern "C" fn eval_guarded(
    program: &MolangProgram,
    state: &mut MolangState,
    out: &mut MaybeUninit<f32>,
) -> MolangStatus {
    guard(|| {
        let (Compiled { code, world }, state) = (&program.0, &mut state.state);
        require(code.layout() == state.layout(), FOREIGN).map(|()| _ = out.write(code.eval(state, world)))
    })
}

/// Gives a result of any kind, which lasts until the state next gives one.
#[unsafe(no_mangle)]
pub extern "C" fn molang_eval_value(
    program: Option<&MolangProgram>,
    state: Option<&mut MolangState>,
    out: Option<&mut MaybeUninit<MolangValue>>,
) -> MolangStatus {
    guard(|| {
        let (program, MolangState { state, lent }, out) = (&given(program)?.0, given(state)?, given(out)?);
        require(program.code.layout() == state.layout(), FOREIGN)?;
        give(Some(out), lent.lend(Some(program.code.eval_value(state, &program.world))))
    })
}

/// Writes a number for each expression.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_eval_fused(
    fused: Option<&MolangFused>,
    state: Option<&mut MolangState>,
    out: *mut f32,
    capacity: usize,
) -> MolangStatus {
    guard(|| {
        let (fused, state) = (&given(fused)?.0, &mut given(state)?.state);
        require(fused.code.layout() == state.layout(), FOREIGN)?;
        // SAFETY: The caller gives a buffer of that capacity.
        fused.code.eval(state, &fused.world, unsafe { room(out, capacity, fused.code.width(), None) }?);
        Ok(())
    })
}

/// Writes a row for each entity, with a number for each expression.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn molang_eval_batch(
    fused: Option<&MolangFused>,
    batch: Option<&mut MolangBatch>,
    out: *mut f32,
    capacity: usize,
) -> MolangStatus {
    guard(|| {
        let (fused, batch) = (&given(fused)?.0, &mut given(batch)?.0);
        require(fused.code.layout() == batch.layout(), FOREIGN)?;
        // SAFETY: The caller gives a buffer of that capacity.
        let out = unsafe { room(out, capacity, fused.code.width() * batch.len(), None) }?;
        fused.code.eval_batch(batch, &fused.world, out);
        Ok(())
    })
}
