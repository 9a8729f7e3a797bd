package molangjit;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;

/** How bulk data lies in buffers. */
public final class Layouts {
    /** An affine transform as three rows of four floats. */
    public static final StructLayout MATRIX = MemoryLayout.structLayout(floats("rows", 12));

    /** A part of another buffer, as two ints. The end is not within it. */
    public static final StructLayout RANGE = MemoryLayout.structLayout(
            ValueLayout.JAVA_INT.withName("start"), ValueLayout.JAVA_INT.withName("end"));

    /** A corner of a mesh in model space: position (3 floats), normal (3), UV (2), and its bone's place as an int. */
    public static final StructLayout VERTEX = MemoryLayout.structLayout(
            floats("position", 3), floats("normal", 3), floats("uv", 2), ValueLayout.JAVA_INT.withName("bone"));

    /**
     * A particle as 18 floats: position (3), degrees within its own plane, half its width and height (2), the left,
     * top, right and bottom of its UVs (4), colour (4), direction (3) and age.
     */
    public static final StructLayout INSTANCE = MemoryLayout.structLayout(floats("position", 3), floats("rotation", 1),
            floats("size", 2), floats("uv", 4), floats("color", 4), floats("direction", 3), floats("age", 1));

    /** A particle as 24 floats: four corners in the world, counter-clockwise from top left, four UVs and a colour. */
    public static final StructLayout QUAD = MemoryLayout.structLayout(
            floats("corners", 12), floats("uvs", 8), floats("color", 4));

    private Layouts() { }

    private static MemoryLayout floats(String name, int count) {
        return MemoryLayout.sequenceLayout(count, ValueLayout.JAVA_FLOAT).withName(name);
    }
}
