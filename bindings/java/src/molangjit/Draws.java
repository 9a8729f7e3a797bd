package molangjit;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;

/** What to draw for one entity. Keep one for a thread, and have {@link Crowd#draws} fill it for each entity in turn. */
public final class Draws extends AbstractList<Draw> implements RandomAccess {
    private final List<Draw> all = new ArrayList<>();
    private int size;

    /** Makes an empty one. */
    public Draws() { }

    @Override
    public Draw get(int index) {
        return all.get(Objects.checkIndex(index, size));
    }

    @Override
    public int size() {
        return size;
    }

    /** Gives it that many draws, which the caller fills in. */
    void resize(int count) {
        while (all.size() < count) {
            all.add(new Draw());
        }
        size = count;
    }
}
