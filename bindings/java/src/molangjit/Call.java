package molangjit;

import java.util.Objects;
import molangjit.Structs.CCall;
import molangjit.Structs.CValue;

/** One call of a query. It can only be read within its callback, on that thread, and is used again for later calls. */
public final class Call {
    /** That of the {@code MolangCall}, or 0 between calls. */
    long address;
    private final Thread thread = Thread.currentThread();

    Call() { }

    /** {@return the entity that is asked about} */
    public long entity() {
        return Memory.getLong(current() + CCall.ENTITY);
    }

    /** {@return the number of arguments} */
    public int size() {
        return Memory.getCount(current() + CCall.ARGUMENT_COUNT);
    }

    /**
     * {@return the number that an argument reads as}
     * @param index its place, below {@link #size}
     */
    public float number(int index) {
        return Memory.getFloat(argument(index) + CValue.NUMBER);
    }

    /**
     * {@return an argument of any kind}
     * @param index its place, below {@link #size}
     */
    public Value value(int index) {
        return Values.read(argument(index));
    }

    private long argument(int index) {
        return (long) Objects.checkIndex(index, size()) * CValue.SIZEOF + Memory.getLong(address + CCall.ARGUMENTS);
    }

    private long current() {
        if (thread != Thread.currentThread() || address == 0) {
            throw new IllegalStateException("a call can only be read within its callback");
        }
        return address;
    }
}
