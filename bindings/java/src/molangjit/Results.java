package molangjit;

import static java.lang.foreign.MemorySegment.NULL;

import java.lang.foreign.MemorySegment;

/** A native array that a function fills, and that grows until it is long enough. Its owner is held meanwhile. */
final class Results {
    private final Staging staging = new Staging();
    private final int stride;
    private MemorySegment memory = NULL;
    private long capacity;
    private int size;

    Results(int stride) {
        this.stride = stride;
    }

    long address() {
        return memory.address();
    }

    long address(int index) {
        return memory.address() + (long) index * stride;
    }

    long capacity() {
        return capacity;
    }

    int size() {
        return size;
    }

    /** Takes the status of a call, and the place of its count. If it gives true, the call is to be made again. */
    boolean grew(long status, long count) {
        boolean fits = Status.fits(status);
        size = Memory.getCount(count);
        if (!fits) {
            memory = staging.atLeast((long) size * stride);
            capacity = memory.byteSize() / stride;
        }
        return !fits;
    }
}
