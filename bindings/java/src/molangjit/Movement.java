package molangjit;

import static molangjit.Status.check;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import molangjit.Handle.Access;
import molangjit.Structs.CMatrix;
import molangjit.Structs.CPoint;

/** One entity's movement over its last ticks. It gives the entity's transform, and inputs for its crowd. */
public final class Movement extends NativeObject {
    private static final MethodHandle TRANSFORM = Native.MOVEMENT_TRANSFORM.linkShort();

    /**
     * The place that transforms count from, in blocks. Near the camera, it keeps floats exact in a large world.
     * @param x to the east
     * @param y upward
     * @param z to the south
     */
    public record Origin(double x, double y, double z) {
        /** The world's own. */
        public static final Origin ZERO = new Origin(0, 0, 0);
    }

    /**
     * Starts at rest.
     * @param first the entity's first tick
     */
    public Movement(Tick first) {
        super(create(first));
    }

    /**
     * Goes on by one tick.
     * @param tick the entity now
     */
    public void tick(Tick tick) {
        try (Handle own = handle.acquire(); Scratch scratch = Scratch.open()) {
            check(Native.MOVEMENT_TICK.call(own.address, tick.write(scratch)));
        }
    }

    /** Starts a swing of the arm. */
    public void swing() {
        try (Handle own = handle.acquire()) {
            check(Native.MOVEMENT_SWING.call(own.address));
        }
    }

    /**
     * Writes the transform from model space to the world's.
     * @param alpha the part of a tick that has passed since the last
     * @param origin the place that it counts from
     * @param scale the server's scale for the entity
     * @param out holds a {@link Layouts#MATRIX} for each entity
     * @param index which of those to write
     */
    public void transform(float alpha, Origin origin, float scale, MemorySegment out, int index) {
        requireRoom(Buffers.capacity(out, Layouts.MATRIX), index);
        long matrix = transform(alpha, origin, scale);
        MemorySegment.copy(Memory.ALL, matrix, out, (long) index * CMatrix.SIZEOF, CMatrix.SIZEOF);
    }

    /**
     * As {@link #transform(float, Origin, float, MemorySegment, int)}.
     * @param alpha the part of a tick that has passed since the last
     * @param origin the place that it counts from
     * @param scale the server's scale for the entity
     * @param out holds 12 floats for each entity
     * @param index which entity's to write
     */
    public void transform(float alpha, Origin origin, float scale, float[] out, int index) {
        int floats = CMatrix.SIZEOF / Float.BYTES;
        requireRoom(out.length / floats, index);
        long matrix = transform(alpha, origin, scale);
        MemorySegment.copy(Memory.ALL, ValueLayout.JAVA_FLOAT, matrix, out, index * floats, floats);
    }

    /** Gives the address of the matrix, which lasts until this thread's next call. */
    private long transform(float alpha, Origin origin, float scale) {
        Local local = Local.get();
        long point = local.cell() + CMatrix.SIZEOF;
        Memory.putPoint(point + CPoint.POSITION, origin.x, origin.y, origin.z);
        try (Handle own = handle.acquire()) {
            check((int) TRANSFORM.invokeExact(own.address, alpha, point, scale, local.cell()), local);
            return local.cell();
        } catch (Throwable thrown) {
            throw Status.rethrow(thrown);
        }
    }

    private static void requireRoom(long capacity, int index) {
        Buffers.requireAtLeast(capacity, Integer.toUnsignedLong(index) + 1, "places for transforms");
    }

    private static Handle create(Tick first) {
        try (Scratch scratch = Scratch.open()) {
            return Handle.create(Native.MOVEMENT_FREE, Access.EXCLUSIVE, null,
                    out -> Native.MOVEMENT_NEW.call(first.write(scratch), out));
        }
    }
}
