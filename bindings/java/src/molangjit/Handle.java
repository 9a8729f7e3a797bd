package molangjit;

import static molangjit.Status.check;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/**
 * Owns one native object, and frees it once: when it is disposed of and no call uses it, or when it is unreachable.
 * A call holds it as {@code try (Handle own = handle.acquire())}.
 */
final class Handle implements AutoCloseable {
    /** Whether calls may overlap. */
    enum Access { SHARED, EXCLUSIVE }

    static final Cleaner CLEANER = Cleaner.create();
    private static final AtomicIntegerFieldUpdater<Handle> USERS =
            AtomicIntegerFieldUpdater.newUpdater(Handle.class, "users");
    private static final int FREED = -1;

    final long address;
    /** The callbacks that it may reach, which this keeps alive. It is null for an object of no engine. */
    final Host host;
    private final boolean isExclusive;
    private final Cleaner.Cleanable cleanable;
    private volatile int users;
    private volatile boolean isDisposed;

    private Handle(long address, Native free, Access access, Host host) {
        this.address = address;
        this.host = host;
        isExclusive = access == Access.EXCLUSIVE;
        cleanable = CLEANER.register(this, () -> free.call(address));
    }

    /** Runs a native function that is given a place for the new object. */
    static Handle create(Native free, Access access, Host host, LongUnaryOperator make) {
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            long status = make.applyAsLong(out);
            Handle made = status == 0 ? new Handle(Memory.getLong(out), free, access, host) : null;
            check(status);
            return made;
        }
    }

    static IllegalStateException closed() {
        return new IllegalStateException("this object is closed");
    }

    Handle acquire() {
        if (!(isExclusive ? USERS.compareAndSet(this, 0, 1) : join())) {
            throw isDisposed ? closed() : new IllegalStateException(
                    "this object is in use, by another thread or by the call that this callback is within");
        }
        if (isDisposed) {
            close();
            throw closed();
        }
        return this;
    }

    private boolean join() {
        return USERS.getAndUpdate(this, count -> count == FREED ? FREED : count + 1) != FREED;
    }

    /** Ends a call. */
    @Override
    public void close() {
        if (isExclusive) {
            // With no fence, this and a racing `dispose` may each miss the other. The cleaner then frees it.
            USERS.lazySet(this, 0);
        } else {
            USERS.decrementAndGet(this);
        }
        if (isDisposed) {
            freeIfIdle();
        }
        Reference.reachabilityFence(this);
    }

    /** Refuses new calls. Those that are running finish, and the last frees the object. */
    void dispose() {
        isDisposed = true;
        freeIfIdle();
    }

    /** Checks the status of an update. One that failed leaves its object within a frame, fit only to be freed. */
    void checkUpdate(long status) {
        try {
            check(status);
        } catch (Throwable thrown) {
            dispose();
            throw thrown;
        }
    }

    /** The same for an update of several. A wrong argument is found before any has changed. */
    static void checkUpdate(long status, Handle[] all) {
        try {
            check(status);
        } catch (Throwable thrown) {
            if (status != Status.BAD_ARGUMENT.ordinal()) {
                Stream.of(all).forEach(Handle::dispose);
            }
            throw thrown;
        }
    }

    private void freeIfIdle() {
        if (USERS.compareAndSet(this, 0, FREED)) {
            cleanable.clean();
        }
    }
}
