package molangjit;

import java.lang.foreign.MemorySegment;
import java.util.IdentityHashMap;
import java.util.Map;

/** Segments for the arrays that a thread has passed, so that passing one again allocates nothing. */
final class Views {
    private static final int MOST = 1 << 12;

    private final Map<Object, MemorySegment> known = new IdentityHashMap<>();

    static MemorySegment of(float[] array) {
        return Local.get().views().find(array);
    }

    static MemorySegment of(int[] array) {
        return Local.get().views().find(array);
    }

    private MemorySegment find(Object array) {
        MemorySegment view = known.get(array);
        if (view == null) {
            view = array instanceof int[] ints ? MemorySegment.ofArray(ints) : MemorySegment.ofArray((float[]) array);
            if (known.size() == MOST) {
                known.clear();
            }
            known.put(array, view);
        }
        return view;
    }
}
