//! How the type of an engine names the type of its world, which may have a lifetime.

use crate::runtime::World;

/// A world that holds borrows, such as a query of an entity-component system, which last one frame.
/// [`Engine::borrowing`](crate::Engine::borrowing) makes an engine for one.
///
/// ```
/// use molang_jit::{Borrowed, Borrows, Engine, World};
///
/// struct Frame<'a> {
///     health: &'a [f32],
/// }
/// impl World for Frame<'_> {}
/// impl Borrows for Frame<'_> {
///     type For<'a> = Frame<'a>;
/// }
///
/// let engine: Engine<Frame<'static>, Borrowed> = Engine::<Frame, _>::borrowing()
///     .query("health", |frame, _| frame.health[0])
///     .build()?;
/// let (program, mut state) = (engine.compile("q.health / 2")?, engine.state());
/// for health in [20.0, 8.0] {
///     let health = vec![health];
///     assert_eq!(program.eval(&mut state, &Frame { health: &health }), health[0] / 2.0);
/// }
/// # Ok::<(), molang_jit::CompileError>(())
/// ```
pub trait Borrows: World {
    /// The same type, with borrows that last for `'a`.
    type For<'a>: World;
}

/// Marks an engine whose evaluations are given a `W`. This is the default.
#[derive(Clone, Copy, Debug)]
pub enum Owned {}

/// Marks an engine whose evaluations are given a `W` of any lifetime: see [`Borrows`].
#[derive(Clone, Copy, Debug)]
pub enum Borrowed {}

/// [`Owned`] or [`Borrowed`].
pub trait Access<W>: Sealed {
    /// What evaluations and callbacks are given.
    type World<'a>;

    #[doc(hidden)]
    fn erase<'w>(world: &'w Self::World<'_>) -> &'w dyn World
    where
        W: World;
}

impl<W> Access<W> for Owned {
    type World<'a> = W;

    fn erase(world: &W) -> &dyn World
    where
        W: World,
    {
        world
    }
}

impl<W: Borrows> Access<W> for Borrowed {
    type World<'a> = W::For<'a>;

    fn erase<'w>(world: &'w W::For<'_>) -> &'w dyn World {
        world
    }
}

pub trait Sealed {}
impl Sealed for Owned {}
impl Sealed for Borrowed {}
