package molangjit;

import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.function.Supplier;
import molangjit.Handle.Access;

/** A {@link Program} or a {@link Fused}. It is immutable, and threads may evaluate it at the same time. */
public abstract sealed class Compiled implements AutoCloseable permits Program, Fused {
    record Parts(Handle handle, List<Diagnostic> warnings) { }

    final long address;
    private final List<Diagnostic> warnings;
    private final long maker = Thread.currentThread().threadId();
    // To count evaluations would cost more than most of them do, and threads would contend for the count. So an
    // evaluation only keeps the handle reachable, and `close` frees it only where none can be running.
    private volatile Handle handle;
    private volatile boolean isShared;

    Compiled(Parts parts) {
        handle = parts.handle;
        address = parts.handle.address;
        warnings = parts.warnings;
    }

    /** Runs a native function that is given places for the new object and for its diagnostics. */
    static Parts make(Native free, Host host, List<String> sources, LongBinaryOperator compile) {
        try (Scratch scratch = Scratch.open()) {
            long list = scratch.word();
            Supplier<List<Diagnostic>> found = () -> Item.take(Memory.getLong(list), it -> it.toDiagnostic(sources));
            Handle made;
            try {
                made = Handle.create(free, Access.SHARED, host, out -> compile.applyAsLong(out, list));
            } catch (MolangException cause) {
                List<Diagnostic> diagnostics = found.get();
                throw diagnostics.isEmpty() ? cause : new CompileException(cause.getMessage(), diagnostics);
            }
            return new Parts(made, found.get());
        }
    }

    /** What the caller must keep reachable for as long as it uses the address. */
    final Handle pin() {
        if (!isShared && Thread.currentThread().threadId() != maker) {
            isShared = true;
        }
        Handle pinned = handle;
        if (pinned == null) {
            throw Handle.closed();
        }
        return pinned;
    }

    /** {@return what is doubtful in its source} */
    public final List<Diagnostic> warnings() {
        return warnings;
    }

    /**
     * Makes later evaluations throw {@link IllegalStateException}. Its memory is freed at once if only the thread that
     * compiled it has used it, and that closes it outside any callback. Otherwise the garbage collector frees it.
     */
    @Override
    public final void close() {
        Handle closed = handle;
        handle = null;
        if (closed != null && !isShared && Thread.currentThread().threadId() == maker && Local.get().depth == 0) {
            closed.dispose();
        }
    }
}
