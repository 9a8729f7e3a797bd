package molangjit;

import static molangjit.Status.check;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import molangjit.Structs.CMatrix;
import molangjit.Structs.CSprites;

/** The particles of one effect, in no order. The next {@link Particles#update} may use this for another effect. */
public final class Sprites {
    private final Handle particles;
    private final int group;
    private String texture;
    private Material material;
    private boolean isLit;
    private int count;

    Sprites(Handle particles, int group) {
        this.particles = particles;
        this.group = group;
    }

    /** {@return the path of their texture, or the empty string} */
    public String texture() {
        return texture;
    }

    /** {@return how to draw them} */
    public Material material() {
        return material;
    }

    /** {@return whether the world's light falls on them} */
    public boolean isLit() {
        return isLit;
    }

    /** {@return the number of particles} */
    public int count() {
        return count;
    }

    /**
     * Copies them, to upload as they are.
     * @param out gets a {@link Layouts#INSTANCE} for each
     * @return their number
     */
    public int instances(MemorySegment out) {
        try (Handle own = particles.acquire()) {
            long written = Local.get().cell();
            check(Native.PARTICLES_INSTANCES.call(
                    own.address, group, out, Buffers.capacity(out, Layouts.INSTANCE), written));
            return Memory.getCount(written);
        }
    }

    /**
     * As {@link #instances(MemorySegment)}.
     * @param out gets 18 floats for each
     * @return their number
     */
    public int instances(float[] out) {
        return instances(Views.of(out));
    }

    /**
     * Writes their corners.
     * @param camera the 12 floats of the camera's transform, which is the inverse of a view matrix
     * @param out gets a {@link Layouts#QUAD} for each that is not hidden, but needs room for all
     * @return the number that it got
     */
    public int quads(float[] camera, MemorySegment out) {
        int floats = CMatrix.SIZEOF / Float.BYTES;
        Buffers.requireAtLeast(camera.length, floats, "floats for the camera");
        try (Handle own = particles.acquire(); Scratch scratch = Scratch.open()) {
            long matrix = scratch.allocate(CMatrix.SIZEOF);
            long written = scratch.word();
            MemorySegment.copy(camera, 0, Memory.ALL, ValueLayout.JAVA_FLOAT, matrix, floats);
            check(Native.PARTICLES_QUADS.call(
                    own.address, group, matrix, out, Buffers.capacity(out, Layouts.QUAD), written));
            return Memory.getCount(written);
        }
    }

    /**
     * As {@link #quads(float[], MemorySegment)}.
     * @param camera the 12 floats of the camera's transform
     * @param out gets 24 floats for each that is not hidden, but needs room for all
     * @return the number that it got
     */
    public int quads(float[] camera, float[] out) {
        return quads(camera, Views.of(out));
    }

    Sprites read(long sprites) {
        texture = Texts.readName(sprites + CSprites.TEXTURE);
        material = Material.read(sprites + CSprites.MATERIAL);
        isLit = Memory.getBool(sprites + CSprites.IS_LIT);
        count = Memory.getCount(sprites + CSprites.COUNT);
        return this;
    }
}
