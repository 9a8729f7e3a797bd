package molangjit;

/**
 * A place, a direction or a size.
 * @param x its first part
 * @param y its upward part
 * @param z its last part
 */
public record Vec3(float x, float y, float z) {
    /** The origin. */
    public static final Vec3 ZERO = new Vec3(0, 0, 0);

    static Vec3 read(long address) {
        return new Vec3(Memory.getFloat(address), Memory.getFloat(address + 4), Memory.getFloat(address + 8));
    }

    static void write(long out, float x, float y, float z) {
        Memory.putFloat(out, x);
        Memory.putFloat(out + 4, y);
        Memory.putFloat(out + 8, z);
    }

    void write(long out) {
        write(out, x, y, z);
    }
}
