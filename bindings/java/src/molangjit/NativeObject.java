package molangjit;

/**
 * An object that owns native memory. Close such objects in any order, or leave them to the garbage collector. A method
 * that needs the memory of a closed one throws {@link IllegalStateException}.
 *
 * <p>Threads may share an engine, resources, a type or a skin. The others serve one call at a time, on any thread: a
 * second call, from another thread or from a callback, throws {@link IllegalStateException}.
 */
public abstract sealed class NativeObject implements AutoCloseable
        permits Engine, State, Entities, Resources, EntityType, Skin, Movement, Particles {
    final Handle handle;

    NativeObject(Handle handle) {
        this.handle = handle;
    }

    /** Frees it, or has it freed when the calls that are using it have ended. Closing it again does nothing. */
    @Override
    public final void close() {
        handle.dispose();
    }
}
