package molangjit;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import molangjit.Structs.CSweep;
import molangjit.Structs.CTerrain;
import molangjit.Structs.CText;

/** Takes all the steps or places of an effect in one call from C, and puts each to a terrain. */
final class TerrainBridge {
    private final int number = Registry.add(this);
    private final Sweep sweep = new Sweep();
    private final List<String> blocks = new ArrayList<>();
    private final List<String> blocksView = Collections.unmodifiableList(blocks);
    private Terrain terrain;

    /** Gives a {@code MolangTerrain} that stands for this one until the next call, or null for null. */
    long open(Terrain next, Scratch scratch) {
        terrain = next;
        if (next == null) {
            return 0;
        }
        long out = scratch.allocate(CTerrain.SIZEOF);
        Memory.putLong(out + CTerrain.USER, number);
        Memory.putLong(out + CTerrain.SWEEP, Upcalls.SWEEP);
        Memory.putLong(out + CTerrain.IS_IN_BLOCKS, next instanceof Terrain.WithBlocks ? Upcalls.IS_IN_BLOCKS : 0);
        return out;
    }

    /** Lets go of the terrain, which may be a whole level. */
    void close() {
        terrain = null;
        Reference.reachabilityFence(this);
    }

    void sweep(float radius, long sweeps, long count) {
        for (long at = 0; at < count; at++) {
            sweep.show(terrain, radius, sweeps + at * CSweep.SIZEOF);
        }
    }

    void isInBlocks(long names, long nameCount, long positions, long answers, long count) {
        blocks.clear();
        for (long at = 0; at < nameCount; at++) {
            blocks.add(Texts.readName(names + at * CText.SIZEOF));
        }
        for (long at = 0; at < count; at++) {
            long x = positions + at * 3 * Float.BYTES;
            Memory.putBool(answers + at, ((Terrain.WithBlocks) terrain).isInBlocks(blocksView,
                    Memory.getFloat(x), Memory.getFloat(x + Float.BYTES), Memory.getFloat(x + 2 * Float.BYTES)));
        }
    }
}
