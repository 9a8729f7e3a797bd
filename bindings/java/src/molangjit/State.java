package molangjit;

import static molangjit.Status.check;

import java.lang.invoke.MethodHandle;
import java.util.List;
import molangjit.Structs.CValue;

/** The variables and inputs of one entity, from {@link Engine#newState}. */
public final class State extends NativeObject {
    private static final MethodHandle SET_NUMBER = Native.STATE_SET_NUMBER.linkShort();

    final Staging staging = new Staging();
    private final Slot.Owner slots;

    State(Slot.Owner slots, Handle handle) {
        super(handle);
        this.slots = slots;
    }

    /**
     * Sets a variable or an input to a number.
     * @param slot its place
     * @param number its value
     */
    public void set(Slot slot, float number) {
        Local local = Local.get();
        try (Handle own = handle.acquire()) {
            check((int) SET_NUMBER.invokeExact(own.address, slot.indexIn(slots), number), local);
        } catch (Throwable thrown) {
            throw Status.rethrow(thrown);
        }
    }

    /**
     * Sets a variable or an input.
     * @param slot its place
     * @param value its value, or {@link Value#UNSET}
     */
    public void set(Slot slot, Value value) {
        try (Handle own = handle.acquire(); Scratch scratch = Scratch.open()) {
            check(Native.STATE_SET.call(own.address, slot.indexIn(slots), Values.write(value, scratch)));
        }
    }

    /**
     * {@return the value of a variable or an input}
     * @param slot its place
     */
    public Value get(Slot slot) {
        try (Handle own = handle.acquire(); Scratch scratch = Scratch.open()) {
            long out = scratch.allocate(CValue.SIZEOF);
            check(Native.STATE_GET.call(own.address, slot.indexIn(slots), out));
            return Values.read(out);
        }
    }

    /** {@return what its evaluations have reported since the last call, such as reads of unset variables} */
    public List<String> takeReports() {
        return Item.fetch(handle, Native.STATE_TAKE_REPORTS, Item::text);
    }
}
