package molangjit;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import molangjit.Structs.CSweep;

/** A particle's step, in blocks, as a {@link Terrain} is shown it. */
public final class Sweep {
    private static final int FROM = CSweep.FROM / Float.BYTES;
    private static final int TO = CSweep.TO / Float.BYTES;
    private static final int NORMAL = CSweep.NORMAL / Float.BYTES;

    private final float[] floats = new float[CSweep.SIZEOF / Float.BYTES];
    private float radius;

    Sweep() { }

    /** {@return the particle's radius} */
    public float radius() {
        return radius;
    }

    /** {@return the X of where it starts} */
    public float fromX() {
        return floats[FROM];
    }

    /** {@return the Y of where it starts} */
    public float fromY() {
        return floats[FROM + 1];
    }

    /** {@return the Z of where it starts} */
    public float fromZ() {
        return floats[FROM + 2];
    }

    /** {@return the X of where it would end} */
    public float toX() {
        return floats[TO];
    }

    /** {@return the Y of where it would end} */
    public float toY() {
        return floats[TO + 1];
    }

    /** {@return the Z of where it would end} */
    public float toZ() {
        return floats[TO + 2];
    }

    /**
     * Says that the particle touches something.
     * @param x the X of where it ends instead
     * @param y the Y of that
     * @param z the Z of that
     * @param normal that of the surface, which is not zero
     */
    public void hit(float x, float y, float z, Vec3 normal) {
        put(TO, x, y, z);
        put(NORMAL, normal.x(), normal.y(), normal.z());
    }

    /** Shows a copy of a {@code MolangSweep} to a terrain, and writes it back. */
    void show(Terrain terrain, float particleRadius, long sweep) {
        radius = particleRadius;
        MemorySegment.copy(Memory.ALL, ValueLayout.JAVA_FLOAT, sweep, floats, 0, floats.length);
        terrain.sweep(this);
        MemorySegment.copy(floats, 0, Memory.ALL, ValueLayout.JAVA_FLOAT, sweep, floats.length);
    }

    private void put(int at, float x, float y, float z) {
        floats[at] = x;
        floats[at + 1] = y;
        floats[at + 2] = z;
    }
}
