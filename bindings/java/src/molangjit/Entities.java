package molangjit;

import static molangjit.Status.check;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import molangjit.Structs.CValue;

/** The variables and inputs of many entities, whose indices count from 0: a {@link Batch} or a {@link Crowd}. */
public abstract sealed class Entities extends NativeObject permits Batch, Crowd {
    record Functions(Native len, Native remove, Native fill, Native set, Native get, Native takeReports) { }

    private final Slot.Owner slots;
    private final Functions functions;

    Entities(Slot.Owner slots, Handle handle, Functions functions) {
        super(handle);
        this.slots = slots;
        this.functions = functions;
    }

    /** {@return the number of entities} */
    public final int size() {
        try (Handle own = handle.acquire()) {
            return size(own);
        }
    }

    final int size(Handle own) {
        return Math.toIntExact(functions.len.call(own.address));
    }

    /**
     * Removes an entity. The last one takes its index.
     * @param index the entity's
     */
    public final void remove(int index) {
        try (Handle own = handle.acquire()) {
            check(functions.remove.call(own.address, index));
        }
    }

    /**
     * Sets one slot of every entity.
     * @param slot its place
     * @param numbers begins with a float for each entity
     */
    public final void fill(Slot slot, MemorySegment numbers) {
        try (Handle own = handle.acquire()) {
            int size = size(own);
            Buffers.requireAtLeast(Buffers.count(numbers, ValueLayout.JAVA_FLOAT), size, "numbers");
            check(functions.fill.call(own.address, slot.indexIn(slots), numbers, size));
        }
    }

    /**
     * Sets one slot of every entity.
     * @param slot its place
     * @param numbers begins with a float for each entity
     */
    public final void fill(Slot slot, float[] numbers) {
        fill(slot, Views.of(numbers));
    }

    /**
     * Sets one slot of one entity to a number.
     * @param index the entity's
     * @param slot its place
     * @param number its value
     */
    public final void set(int index, Slot slot, float number) {
        try (Scratch scratch = Scratch.open()) {
            setFrom(index, slot, Values.write(number, scratch));
        }
    }

    /**
     * Sets one slot of one entity.
     * @param index the entity's
     * @param slot its place
     * @param value its value, or {@link Value#UNSET}
     */
    public final void set(int index, Slot slot, Value value) {
        try (Scratch scratch = Scratch.open()) {
            setFrom(index, slot, Values.write(value, scratch));
        }
    }

    /**
     * {@return the value in one slot of one entity}
     * @param index the entity's
     * @param slot its place
     */
    public final Value get(int index, Slot slot) {
        try (Handle own = handle.acquire(); Scratch scratch = Scratch.open()) {
            long out = scratch.allocate(CValue.SIZEOF);
            check(functions.get.call(own.address, index, slot.indexIn(slots), out));
            return Values.read(out);
        }
    }

    /** {@return what the entities have reported since the last call} */
    public final List<Report> takeReports() {
        return Item.fetch(handle, functions.takeReports, item -> new Report(item.number(), item.text()));
    }

    private void setFrom(int index, Slot slot, long value) {
        try (Handle own = handle.acquire()) {
            check(functions.set.call(own.address, index, slot.indexIn(slots), value));
        }
    }
}
