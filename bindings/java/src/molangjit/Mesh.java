package molangjit;

import static molangjit.Status.check;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.function.LongUnaryOperator;
import molangjit.Structs.CMesh;

/**
 * The triangles of a model, in direct buffers of the machine's byte order that are the caller's to keep.
 * @param vertices each a {@link Layouts#VERTEX}
 * @param indices three for each triangle
 * @param bones for each bone, the start and the end of its part of the indices
 */
public record Mesh(ByteBuffer vertices, IntBuffer indices, IntBuffer bones) {
    /** Asks for the sizes, and then for the contents. */
    static Mesh fetch(Scratch scratch, LongUnaryOperator copy) {
        long out = scratch.allocate(CMesh.SIZEOF);
        Status.fits(copy.applyAsLong(out));
        Mesh mesh = new Mesh(buffer(out + CMesh.VERTICES, out + CMesh.VERTEX_COUNT, Layouts.VERTEX),
                buffer(out + CMesh.INDICES, out + CMesh.INDEX_COUNT, ValueLayout.JAVA_INT).asIntBuffer(),
                buffer(out + CMesh.BONES, out + CMesh.BONE_COUNT, Layouts.RANGE).asIntBuffer());
        check(copy.applyAsLong(out));
        Reference.reachabilityFence(mesh);
        return mesh;
    }

    private static ByteBuffer buffer(long pointer, long count, MemoryLayout element) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(Math.toIntExact(Memory.getLong(count) * element.byteSize()));
        Memory.putLong(pointer, MemorySegment.ofBuffer(buffer).address());
        return buffer.order(ByteOrder.nativeOrder());
    }
}
