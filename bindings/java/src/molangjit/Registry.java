package molangjit;

import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Numbers for the objects that C calls back, to pass as {@code user} pointers. They are weakly held, so that a
 * callback which refers to its own engine does not keep that alive. Their handles hold them strongly.
 */
final class Registry {
    private static final BitSet TAKEN = new BitSet();
    private static volatile WeakReference<?>[] objects = new WeakReference<?>[16];

    private Registry() { }

    static synchronized int add(Object object) {
        int number = TAKEN.nextClearBit(0);
        WeakReference<?>[] all = number < objects.length ? objects : Arrays.copyOf(objects, 2 * number);
        all[number] = new WeakReference<>(object);
        objects = all;
        TAKEN.set(number);
        Handle.CLEANER.register(object, () -> remove(number));
        return number;
    }

    static Object get(long number) {
        return objects[(int) number].get();
    }

    private static synchronized void remove(int number) {
        TAKEN.clear(number);
    }
}
