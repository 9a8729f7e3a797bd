package molangjit;

import static java.lang.foreign.MemorySegment.NULL;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongFunction;

/** Reads and writes at raw addresses, which the caller keeps alive. */
final class Memory {
    @SuppressWarnings("restricted")
    static final MemorySegment ALL = NULL.reinterpret(Long.MAX_VALUE);

    private Memory() { }

    static long getLong(long address) {
        return ALL.get(ValueLayout.JAVA_LONG_UNALIGNED, address);
    }

    /** A {@code size_t} that counts or indexes something. */
    static int getCount(long address) {
        return Math.toIntExact(getLong(address));
    }

    static int getInt(long address) {
        return ALL.get(ValueLayout.JAVA_INT_UNALIGNED, address);
    }

    static float getFloat(long address) {
        return ALL.get(ValueLayout.JAVA_FLOAT_UNALIGNED, address);
    }

    static byte getByte(long address) {
        return ALL.get(ValueLayout.JAVA_BYTE, address);
    }

    static boolean getBool(long address) {
        return getByte(address) != 0;
    }

    static byte[] getBytes(long address, int count) {
        byte[] bytes = new byte[count];
        MemorySegment.copy(ALL, ValueLayout.JAVA_BYTE, address, bytes, 0, count);
        return bytes;
    }

    static void putLong(long address, long value) {
        ALL.set(ValueLayout.JAVA_LONG_UNALIGNED, address, value);
    }

    static void putInt(long address, int value) {
        ALL.set(ValueLayout.JAVA_INT_UNALIGNED, address, value);
    }

    static void putFloat(long address, float value) {
        ALL.set(ValueLayout.JAVA_FLOAT_UNALIGNED, address, value);
    }

    static void putBool(long address, boolean value) {
        ALL.set(ValueLayout.JAVA_BOOLEAN, address, value);
    }

    /** A {@code MolangPoint}. */
    static void putPoint(long address, double x, double y, double z) {
        ALL.set(ValueLayout.JAVA_DOUBLE_UNALIGNED, address, x);
        ALL.set(ValueLayout.JAVA_DOUBLE_UNALIGNED, address + Double.BYTES, y);
        ALL.set(ValueLayout.JAVA_DOUBLE_UNALIGNED, address + 2 * Double.BYTES, z);
    }

    /** Reads each struct of an array. An empty one allocates nothing. */
    static <T> List<T> getList(long address, int count, int stride, LongFunction<T> read) {
        if (count == 0) {
            return List.of();
        }
        List<T> items = new ArrayList<>(count);
        for (long at = 0; at < count; at++) {
            items.add(read.apply(address + at * stride));
        }
        return Collections.unmodifiableList(items);
    }
}
