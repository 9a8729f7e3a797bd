package molangjit;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;

/** Checks of the host's buffers. */
final class Buffers {
    private Buffers() { }

    static long count(MemorySegment buffer, MemoryLayout element) {
        return buffer.byteSize() / element.byteSize();
    }

    /** The same for one that is to be written. */
    static long capacity(MemorySegment out, MemoryLayout element) {
        if (out.isReadOnly()) {
            throw new IllegalArgumentException("a buffer for results is read-only");
        }
        return count(out, element);
    }

    static void requireAtLeast(long found, long needed, String what) {
        if (found < needed) {
            throw new IllegalArgumentException("expected " + needed + " " + what + ", not " + found);
        }
    }

    static void requireApart(MemorySegment one, MemorySegment other) {
        if (one.asOverlappingSlice(other).isPresent()) {
            throw new IllegalArgumentException("buffers overlap");
        }
    }
}
