package molangjit;

import static java.lang.foreign.MemorySegment.NULL;
import static molangjit.Status.check;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import molangjit.Structs.CSound;

/**
 * The entities of one type, from {@link EntityType#newCrowd}. In each frame, write their inputs, call {@link #update},
 * and read their {@link #matrices} and {@link #draws}.
 */
public final class Crowd extends Entities {
    private static final Functions FUNCTIONS = new Functions(Native.CROWD_LEN, Native.CROWD_DESPAWN, Native.CROWD_FILL,
            Native.CROWD_SET, Native.CROWD_GET, Native.CROWD_TAKE_REPORTS);
    private static final MethodHandle SET_MOVEMENT = Native.CROWD_SET_MOVEMENT.link();

    private final EntityType type;
    private final DrawReader drawReader = new DrawReader();
    private final Results sounds = new Results(CSound.SIZEOF);

    Crowd(EntityType type, Handle handle) {
        super(type.slots, handle, FUNCTIONS);
        this.type = type;
    }

    /** {@return the type that made it} */
    public EntityType type() {
        return type;
    }

    /**
     * Adds an entity after the others.
     * @param entity the host's own number for it
     * @return its index
     */
    public int spawn(long entity) {
        try (Handle own = handle.acquire()) {
            check(Native.CROWD_SPAWN.call(own.address, entity));
            return size(own) - 1;
        }
    }

    /**
     * Hides or shows an entity. One that is not seen has no matrices, and costs nearly nothing.
     * @param index the entity's
     * @param isSeen whether it is in sight
     */
    public void setSeen(int index, boolean isSeen) {
        try (Handle own = handle.acquire()) {
            check(Native.CROWD_SET_SEEN.call(own.address, index, isSeen ? 1 : 0));
        }
    }

    /**
     * Fills an entity's inputs from its movement.
     * @param index the entity's
     * @param movement its last ticks
     * @param alpha the part of a tick that has passed since the last
     */
    public void setMovement(int index, Movement movement, float alpha) {
        try (Handle own = handle.acquire(); Handle moves = movement.handle.acquire()) {
            check((int) SET_MOVEMENT.invokeExact(own.address, (long) index, moves.address, alpha));
        } catch (Throwable thrown) {
            throw Status.rethrow(thrown);
        }
    }

    /**
     * Plays an animation on one entity, over its own.
     * @param index the entity's
     * @param play what to play
     * @throws MolangException if the animation is unknown, the stop expression is faulty, or a limit refuses it
     */
    public void play(int index, Play play) {
        try (Handle own = handle.acquire(); Scratch scratch = Scratch.open()) {
            check(Native.CROWD_PLAY.call(own.address, index, play.write(scratch)));
        }
    }

    /**
     * Ends what plays on one of an entity's layers.
     * @param index the entity's
     * @param layer as given to {@link Play#onLayer}
     */
    public void stop(int index, String layer) {
        try (Handle own = handle.acquire(); Scratch scratch = Scratch.open()) {
            check(Native.CROWD_STOP.call(own.address, index, scratch.string(layer)));
        }
    }

    /**
     * Gives an entity a skin.
     * @param index the entity's
     * @param skin one of this type, or null for the type's own models
     */
    public void wear(int index, Skin skin) {
        try (Handle own = handle.acquire(); Handle worn = Skin.acquire(skin)) {
            check(Native.CROWD_WEAR.call(own.address, index, worn == null ? 0 : worn.address));
        }
    }

    /**
     * Puts an attachable on an entity of another crowd. Update both through a {@link CrowdGroup}, and give the
     * attachable its holder's transform.
     * @param index the attachable's
     * @param holder the host's number for its holder
     * @param slot where it is on that
     */
    public void attach(int index, long holder, ItemSlot slot) {
        try (Handle own = handle.acquire()) {
            check(Native.CROWD_ATTACH.call(own.address, index, holder, slot.ordinal()));
        }
    }

    /**
     * Runs a frame: scripts, controllers, animations and render controllers. If a callback throws, the frame cannot be
     * finished, and the crowd is closed.
     * @param seconds the time since the last
     */
    public void update(float seconds) {
        try (Handle own = handle.acquire()) {
            own.checkUpdate(Native.CROWD_UPDATE.call(own.address, Native.bits(seconds)));
        }
    }

    /**
     * Copies nine floats for each of the type's bones of each entity: position, rotation and scale, in a pack's axes.
     * @param out gets them
     * @return the number of floats
     */
    public int channels(MemorySegment out) {
        return copy(Native.CROWD_CHANNELS, out, ValueLayout.JAVA_FLOAT);
    }

    /**
     * As {@link #channels(MemorySegment)}.
     * @param out gets them
     * @return the number of floats
     */
    public int channels(float[] out) {
        return channels(Views.of(out));
    }

    /**
     * Writes the {@link Model#index} of each entity's body, which {@link #matrices} is for.
     * @param out gets an int for each entity
     * @return the number of entities
     */
    public int bodies(MemorySegment out) {
        return copy(Native.CROWD_BODIES, out, ValueLayout.JAVA_INT);
    }

    /**
     * As {@link #bodies(MemorySegment)}.
     * @param out gets an int for each entity
     * @return the number of entities
     */
    public int bodies(int[] out) {
        return bodies(Views.of(out));
    }

    /** {@return the number of matrices that {@link #matrices} would write} Any update may change it. */
    public int matrixCount() {
        try (Handle own = handle.acquire()) {
            long count = Local.get().cell();
            // The function fails for want of buffers, but gives the count first.
            Native.CROWD_MATRICES.call(own.address, NULL, NULL, 0, NULL, 0, count);
            return Memory.getCount(count);
        }
    }

    /**
     * Writes a {@link Layouts#MATRIX} in the world for each bone of each entity's body.
     * @param transforms begins with a matrix for each entity, from model space to the world's
     * @param ranges gets a {@link Layouts#RANGE} for each entity, which says which matrices are its own
     * @param out gets the matrices, and needs room for {@link #matrixCount}
     * @return the number of matrices
     */
    public int matrices(MemorySegment transforms, MemorySegment ranges, MemorySegment out) {
        Buffers.requireApart(transforms, ranges);
        Buffers.requireApart(transforms, out);
        Buffers.requireApart(ranges, out);
        try (Handle own = handle.acquire()) {
            int size = size(own);
            Buffers.requireAtLeast(Buffers.count(transforms, Layouts.MATRIX), size, "transforms of 12 floats");
            Buffers.requireAtLeast(Buffers.capacity(ranges, Layouts.RANGE), size, "ranges of two ints");
            long count = Local.get().cell();
            check(Native.CROWD_MATRICES.call(
                    own.address, transforms, ranges, size, out, Buffers.capacity(out, Layouts.MATRIX), count));
            return Memory.getCount(count);
        }
    }

    /**
     * As {@link #matrices(MemorySegment, MemorySegment, MemorySegment)}.
     * @param transforms 12 floats for each entity
     * @param ranges gets two ints for each entity
     * @param out gets 12 floats for each matrix
     * @return the number of matrices
     */
    public int matrices(float[] transforms, int[] ranges, float[] out) {
        return matrices(Views.of(transforms), Views.of(ranges), Views.of(out));
    }

    /**
     * Writes one entity's matrices in model space for any model of its type, such as a cape.
     * @param index the entity's
     * @param model one of the type's; a skin that the entity wears is heeded
     * @param out gets a {@link Layouts#MATRIX} for each bone
     * @return the number of matrices
     */
    public int modelMatrices(int index, Model model, MemorySegment out) {
        try (Handle own = handle.acquire()) {
            long count = Local.get().cell();
            check(Native.CROWD_MODEL_MATRICES.call(
                    own.address, index, model.indexIn(type), out, Buffers.capacity(out, Layouts.MATRIX), count));
            return Memory.getCount(count);
        }
    }

    /**
     * As {@link #modelMatrices(int, Model, MemorySegment)}.
     * @param index the entity's
     * @param model one of the type's
     * @param out gets 12 floats for each bone
     * @return the number of matrices
     */
    public int modelMatrices(int index, Model model, float[] out) {
        return modelMatrices(index, model, Views.of(out));
    }

    /**
     * Finds what to draw for one entity.
     * @param index the entity's
     * @param out gets that, in place of what it held
     * @return {@code out}
     */
    public Draws draws(int index, Draws out) {
        try (Handle own = handle.acquire()) {
            drawReader.read(own.address, index, type.models(), out);
            return out;
        } catch (Throwable thrown) {
            throw Status.rethrow(thrown);
        }
    }

    /** {@return the sounds that the last update started} */
    public List<Sound> sounds() {
        return Sound.fetch(handle, Native.CROWD_SOUNDS, sounds);
    }

    /**
     * {@return the state of each of an entity's animation controllers, by their identifiers}
     * @param index the entity's
     */
    public Map<String, String> states(int index) {
        try (Handle own = handle.acquire()) {
            Map<String, String> states = new LinkedHashMap<>();
            Item.fetch(out -> Native.CROWD_STATES.call(own.address, index, out), item -> item)
                    .forEach(item -> states.put(item.text(), item.detail()));
            return Collections.unmodifiableMap(states);
        }
    }

    private int copy(Native function, MemorySegment out, MemoryLayout element) {
        try (Handle own = handle.acquire()) {
            long count = Local.get().cell();
            check(function.call(own.address, out, Buffers.capacity(out, element), count));
            return Memory.getCount(count);
        }
    }
}
