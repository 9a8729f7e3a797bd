package molangjit;

import static molangjit.Status.check;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.Reference;

/**
 * Several expressions that share one call and their common work, from {@link Engine#fuse}. Results go straight into
 * native memory, and by way of one copy onto the Java heap.
 */
public final class Fused extends Compiled {
    private final int width;

    Fused(int width, Parts parts) {
        super(parts);
        this.width = width;
    }

    /** {@return the number of expressions} */
    public int width() {
        return width;
    }

    /**
     * Evaluates for one entity.
     * @param state the entity
     * @param out gets a float for each expression
     */
    public void eval(State state, MemorySegment out) {
        try (Handle entity = state.handle.acquire()) {
            run(Native.EVAL_FUSED, entity, width, state.staging, out);
        }
    }

    /**
     * Evaluates for one entity.
     * @param state the entity
     * @param out gets a float for each expression
     */
    public void eval(State state, float[] out) {
        eval(state, Views.of(out));
    }

    /**
     * Evaluates for many entities, in vector code.
     * @param batch the entities
     * @param out gets a row for each entity, with a float for each expression
     */
    public void eval(Batch batch, MemorySegment out) {
        try (Handle entities = batch.handle.acquire()) {
            run(Native.EVAL_BATCH, entities, (long) width * batch.size(entities), batch.staging, out);
        }
    }

    /**
     * Evaluates for many entities, in vector code.
     * @param batch the entities
     * @param out gets a row for each entity, with a float for each expression
     */
    public void eval(Batch batch, float[] out) {
        eval(batch, Views.of(out));
    }

    private void run(Native eval, Handle on, long results, Staging staging, MemorySegment out) {
        Buffers.requireAtLeast(Buffers.capacity(out, ValueLayout.JAVA_FLOAT), results, "places for results");
        MemorySegment target = out.isNative() ? out : staging.atLeast(results * Float.BYTES);
        Handle pinned = pin();
        try {
            check(eval.call(address, on.address, target, results));
        } finally {
            Reference.reachabilityFence(pinned);
        }
        if (target != out) {
            MemorySegment.copy(target, 0, out, 0, results * Float.BYTES);
        }
    }
}
