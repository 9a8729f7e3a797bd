package molangjit;

import java.util.List;

/** The host's blocks, which particles collide with. Implement {@link WithBlocks} to have them expire in blocks too. */
@FunctionalInterface
public interface Terrain {
    /**
     * Looks at one particle's step, and calls {@link Sweep#hit} if it touches something.
     * @param sweep the step, which is used again for the next
     */
    void sweep(Sweep sweep);

    /** A terrain that also ends the particles that must, or must not, be in some blocks. */
    interface WithBlocks extends Terrain {
        /**
         * {@return whether the block at a place is one of a list}
         * @param blocks their identifiers, in a list that is used again
         * @param x to the east
         * @param y upward
         * @param z to the south
         */
        boolean isInBlocks(List<String> blocks, float x, float y, float z);
    }
}
