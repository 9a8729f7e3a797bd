package molangjit;

import static molangjit.Status.check;

import java.lang.foreign.MemorySegment;
import molangjit.Handle.Access;
import molangjit.Structs.CPoint;

/** One entity's movement over its last ticks. It gives the entity's transform, and inputs for its crowd. */
public final class Movement extends NativeObject {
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
        Buffers.requireAtLeast(
                Buffers.capacity(out, Layouts.MATRIX), Integer.toUnsignedLong(index) + 1, "places for transforms");
        try (Handle own = handle.acquire(); Scratch scratch = Scratch.open()) {
            long bytes = Layouts.MATRIX.byteSize();
            long point = scratch.allocate(CPoint.SIZEOF);
            long matrix = scratch.allocate(bytes);
            Memory.putPoint(point + CPoint.POSITION, origin.x, origin.y, origin.z);
            check(Native.MOVEMENT_TRANSFORM.call(own.address, Native.bits(alpha), point, Native.bits(scale), matrix));
            MemorySegment.copy(Memory.ALL, matrix, out, index * bytes, bytes);
        }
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
        transform(alpha, origin, scale, Views.of(out), index);
    }

    private static Handle create(Tick first) {
        try (Scratch scratch = Scratch.open()) {
            return Handle.create(Native.MOVEMENT_FREE, Access.EXCLUSIVE, null,
                    out -> Native.MOVEMENT_NEW.call(first.write(scratch), out));
        }
    }
}
