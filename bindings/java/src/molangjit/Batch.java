package molangjit;

import static molangjit.Status.check;

/** Entities for a {@link Fused} to evaluate all at once, from {@link Engine#newBatch}. */
public final class Batch extends Entities {
    private static final Functions FUNCTIONS = new Functions(Native.BATCH_LEN, Native.BATCH_REMOVE, Native.BATCH_FILL,
            Native.BATCH_SET, Native.BATCH_GET, Native.BATCH_TAKE_REPORTS);

    final Staging staging = new Staging();

    Batch(Slot.Owner slots, Handle handle) {
        super(slots, handle, FUNCTIONS);
    }

    /**
     * Adds an entity after the others.
     * @param state what it starts as, which is copied
     * @return its index
     */
    public int add(State state) {
        try (Handle own = handle.acquire(); Handle entity = state.handle.acquire()) {
            check(Native.BATCH_PUSH.call(own.address, entity.address));
            return size(own) - 1;
        }
    }
}
