package molangjit;

import static molangjit.Status.check;

import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;
import java.util.List;
import molangjit.Structs.CValue;

/** One expression, from {@link Engine#compile}. */
public final class Program extends Compiled {
    private static final MethodHandle EVAL = Native.EVAL.link();

    private final Slot.Owner slots;

    Program(Slot.Owner slots, Parts parts) {
        super(parts);
        this.slots = slots;
    }

    /**
     * {@return the number that the result reads as}
     * @param state the entity to evaluate it for
     */
    public float eval(State state) {
        Handle pinned = pin();
        Local local = Local.get();
        try (Handle entity = state.handle.acquire()) {
            check((int) EVAL.invokeExact(address, entity.address, local.cell()), local);
            return Memory.getFloat(local.cell());
        } catch (Throwable thrown) {
            throw Status.rethrow(thrown);
        } finally {
            Reference.reachabilityFence(pinned);
        }
    }

    /**
     * {@return a result of any kind}
     * @param state the entity to evaluate it for
     */
    public Value evalValue(State state) {
        Handle pinned = pin();
        try (Handle entity = state.handle.acquire(); Scratch scratch = Scratch.open()) {
            long out = scratch.allocate(CValue.SIZEOF);
            check(Native.EVAL_VALUE.call(address, entity.address, out));
            return Values.read(out);
        } finally {
            Reference.reachabilityFence(pinned);
        }
    }

    /** {@return the inputs and variables that it may read} */
    public List<Slot> reads() {
        return Item.fetch(pin(), Native.PROGRAM_READS, item -> item.toSlot(slots));
    }
}
