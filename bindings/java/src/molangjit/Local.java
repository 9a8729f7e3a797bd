package molangjit;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import molangjit.Structs.CMatrix;
import molangjit.Structs.CPoint;

/** What one thread, platform or virtual, needs for native calls and for the callbacks within them. */
final class Local {
    /** The JVM cannot survive running out of stack between C and Java, so recursion through callbacks ends here. */
    private static final int DEEPEST_CALLBACK = 32;
    private static final ThreadLocal<Local> OF_THREAD = ThreadLocal.withInitial(Local::new);

    /** What a callback threw, until the native call around it has returned. */
    Throwable failure;
    /** How many callbacks are running. */
    int depth;

    private final Scratch arguments = new Scratch(false);
    private final MemorySegment cellMemory = Arena.ofAuto().allocate(CMatrix.SIZEOF + CPoint.SIZEOF, Long.BYTES);
    private final long cell = cellMemory.address();
    private final Call[] calls = new Call[DEEPEST_CALLBACK];
    private Scratch answer;
    private WeakReference<Views> views = new WeakReference<>(null);

    private Local() {
        Status.prepare();
    }

    static Local get() {
        return OF_THREAD.get();
    }

    Scratch arguments() {
        return arguments;
    }

    /** A place for a small result, which is read as soon as the call that writes it has returned. */
    long cell() {
        return cell;
    }

    /** Room for what a callback gives, which lasts until the next one gives something. */
    Scratch answer() {
        if (answer == null) {
            answer = new Scratch(true);
        }
        answer.close();
        return answer;
    }

    /** They are weakly held, so as to keep none of the host's arrays alive. */
    Views views() {
        Views known = views.get();
        if (known == null) {
            known = new Views();
            views = new WeakReference<>(known);
        }
        return known;
    }

    boolean hasFailure() {
        return failure != null;
    }

    Throwable takeFailure() {
        Throwable taken = failure;
        failure = null;
        return taken;
    }

    void checkDepth() {
        if (depth > DEEPEST_CALLBACK) {
            throw new StackOverflowError("callbacks nest more than " + DEEPEST_CALLBACK + " deep");
        }
    }

    /** The innermost callback's. */
    Call call() {
        if (calls[depth - 1] == null) {
            calls[depth - 1] = new Call();
        }
        return calls[depth - 1];
    }
}
