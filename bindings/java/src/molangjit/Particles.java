package molangjit;

import static molangjit.Status.check;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import molangjit.Structs.CSound;
import molangjit.Structs.CSprites;

/** The emitters and particles of a world, from {@link Resources#newParticles}. */
public final class Particles extends NativeObject {
    /**
     * Something that went wrong in an effect.
     * @param effect its identifier
     * @param message what happened
     */
    public record EffectReport(String effect, String message) { }

    private final TerrainBridge bridge = new TerrainBridge();
    private final Staging staging = new Staging();
    private final Results sounds = new Results(CSound.SIZEOF);
    private final List<Sprites> groups = new ArrayList<>();
    private final List<Sprites> groupsView = Collections.unmodifiableList(groups);
    private final List<Sprites> spare = new ArrayList<>();

    Particles(Handle handle) {
        super(handle);
    }

    /**
     * {@return the names of the inputs and variables that an effect reads, and that {@link Emitter#set} may set}
     * @param effect its identifier
     * @throws MolangException if the packs lack it
     */
    public List<String> inputs(String effect) {
        try (Handle own = handle.acquire(); Scratch scratch = Scratch.open()) {
            long id = scratch.string(effect);
            return Item.fetch(out -> Native.PARTICLES_INPUTS.call(own.address, id, out), Item::text);
        }
    }

    /**
     * Starts an effect.
     * @param effect its identifier
     * @param placement where it is
     * @return its emitter, which need not be kept
     * @throws MolangException if the packs lack it, or there are too many emitters
     */
    public Emitter start(String effect, Placement placement) {
        try (Handle own = handle.acquire(); Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            check(Native.PARTICLES_START.call(own.address, scratch.string(effect), placement.write(scratch), out));
            return new Emitter(own, Memory.getLong(out));
        }
    }

    /**
     * Starts, moves and stops the effects of a crowd. Call it after each of that crowd's updates.
     * @param crowd one of the same engine
     * @param transforms as for {@link Crowd#matrices}
     */
    public void follow(Crowd crowd, MemorySegment transforms) {
        if (crowd.handle.host != handle.host) {
            throw new IllegalArgumentException("this crowd is of another engine");
        }
        try (Handle own = handle.acquire(); Handle followed = crowd.handle.acquire()) {
            int size = crowd.size(followed);
            Buffers.requireAtLeast(Buffers.count(transforms, Layouts.MATRIX), size, "transforms");
            MemorySegment source = transforms;
            if (!transforms.isNative()) {
                source = staging.atLeast(size * Layouts.MATRIX.byteSize());
                MemorySegment.copy(transforms, 0, source, 0, size * Layouts.MATRIX.byteSize());
            }
            check(Native.PARTICLES_FOLLOW.call(own.address, followed.address, source, size));
        }
    }

    /**
     * As {@link #follow(Crowd, MemorySegment)}.
     * @param crowd one of the same engine
     * @param transforms 12 floats for each entity
     */
    public void follow(Crowd crowd, float[] transforms) {
        follow(crowd, Views.of(transforms));
    }

    /**
     * Runs a frame. If a callback throws, the frame cannot be finished, and this is closed.
     * @param seconds the time since the last
     * @param terrain the host's blocks, or null for none
     * @return what to draw, in a list that the next update changes
     */
    public List<Sprites> update(float seconds, Terrain terrain) {
        try (Handle own = handle.acquire(); Scratch scratch = Scratch.open()) {
            long count = scratch.word();
            try {
                own.checkUpdate(Native.PARTICLES_UPDATE.call(
                        own.address, Native.bits(seconds), bridge.open(terrain, scratch), count));
            } finally {
                bridge.close();
            }
            groups.clear();
            long sprites = scratch.allocate(CSprites.SIZEOF);
            for (int group = 0; group < Memory.getCount(count); group++) {
                if (group == spare.size()) {
                    spare.add(new Sprites(own, group));
                }
                check(Native.PARTICLES_SPRITES.call(own.address, group, sprites));
                groups.add(spare.get(group).read(sprites));
            }
            return groupsView;
        }
    }

    /** {@return the sounds that the last update started} */
    public List<Sound> sounds() {
        return Sound.fetch(handle, Native.PARTICLES_SOUNDS, sounds);
    }

    /** {@return what has gone wrong since the last call} */
    public List<EffectReport> takeReports() {
        return Item.fetch(handle, Native.PARTICLES_TAKE_REPORTS, item -> new EffectReport(item.detail(), item.text()));
    }
}
