package molangjit;

import static java.lang.foreign.MemorySegment.NULL;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Native memory that stands in for a buffer on the Java heap, in a call that may be long or may call back. */
final class Staging {
    private static final int CACHE_LINE = 64;

    private MemorySegment memory = NULL;

    MemorySegment atLeast(long bytes) {
        if (memory.byteSize() < bytes) {
            memory = Arena.ofAuto().allocate(Math.max(bytes, 2 * memory.byteSize()), CACHE_LINE);
        }
        return memory;
    }
}
