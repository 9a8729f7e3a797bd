package molangjit;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.function.ObjLongConsumer;
import molangjit.Structs.CText;

/** Zeroed native memory for the arguments and results of one call. A thread uses its own again and again. */
final class Scratch implements AutoCloseable {
    private static final int BLOCK = 1024;

    private final MemorySegment block = Arena.ofAuto().allocate(BLOCK, Long.BYTES);
    /** What it holds outlasts its user, so the garbage collector frees that. */
    private final boolean isKept;
    private long used;
    private Arena overflow;
    private boolean isOpen;
    private Scratch nested;

    Scratch(boolean isKept) {
        this.isKept = isKept;
    }

    static Scratch open() {
        Scratch scratch = Local.get().arguments();
        while (scratch.isOpen) {
            if (scratch.nested == null) {
                scratch.nested = new Scratch(false);
            }
            scratch = scratch.nested;
        }
        scratch.isOpen = true;
        return scratch;
    }

    long allocate(long bytes) {
        if (bytes > BLOCK - used) {
            if (overflow == null) {
                overflow = isKept ? Arena.ofAuto() : Arena.ofConfined();
            }
            return overflow.allocate(bytes, Long.BYTES).address();
        }
        long address = block.address() + used;
        for (long end = used + bytes; used < end; used += Long.BYTES) {
            Memory.putLong(block.address() + used, 0);
        }
        return address;
    }

    /** A place for a pointer or a count. */
    long word() {
        return allocate(Long.BYTES);
    }

    /** A copy with a zero after it. */
    long bytes(byte[] bytes) {
        long address = allocate(bytes.length + 1L);
        MemorySegment.copy(bytes, 0, Memory.ALL, ValueLayout.JAVA_BYTE, address, bytes.length);
        return address;
    }

    long string(String text) {
        return bytes(Texts.encode(text));
    }

    long stringOrNull(String text) {
        return text == null ? 0 : string(text);
    }

    /** Fills in a {@code MolangText}. */
    void putText(long out, String text) {
        byte[] bytes = Texts.encode(text);
        Memory.putLong(out + CText.DATA, bytes(bytes));
        Memory.putLong(out + CText.LEN, bytes.length);
    }

    long strings(List<String> texts) {
        return array(texts, Long.BYTES, (text, out) -> Memory.putLong(out, string(text)));
    }

    /** An array of structs. No other thread may be able to change the list. */
    <T> long array(List<T> items, int stride, ObjLongConsumer<T> write) {
        long address = allocate((long) items.size() * stride);
        for (int at = 0; at < items.size(); at++) {
            write.accept(items.get(at), address + (long) at * stride);
        }
        return address;
    }

    @Override
    public void close() {
        if (overflow != null && !isKept) {
            overflow.close();
        }
        overflow = null;
        used = 0;
        isOpen = false;
    }
}
