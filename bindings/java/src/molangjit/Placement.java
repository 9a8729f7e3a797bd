package molangjit;

import java.util.OptionalLong;
import molangjit.Structs.CPlacement;

/**
 * Where an emitter is, in blocks. Start from {@link #at}.
 * @param position in the world
 * @param rotation how it is turned
 * @param velocity for each second
 * @param entity the one that it is bound to, so that it can loop and take its particles along
 * @param entitySize the size of that entity's box
 */
public record Placement(Vec3 position, Quaternion rotation, Vec3 velocity, OptionalLong entity, Vec3 entitySize) {
    /**
     * A rotation.
     * @param x the first part of its vector
     * @param y the second
     * @param z the third
     * @param w its scalar
     */
    public record Quaternion(float x, float y, float z, float w) {
        /** No rotation. */
        public static final Quaternion IDENTITY = new Quaternion(0, 0, 0, 1);
    }

    /**
     * {@return a free emitter at rest}
     * @param position in the world
     */
    public static Placement at(Vec3 position) {
        return new Placement(position, Quaternion.IDENTITY, Vec3.ZERO, OptionalLong.empty(), Vec3.ZERO);
    }

    /**
     * {@return a copy that is turned}
     * @param by its rotation
     */
    public Placement rotated(Quaternion by) {
        return new Placement(position, by, velocity, entity, entitySize);
    }

    /**
     * {@return a copy that moves}
     * @param by its velocity
     */
    public Placement moving(Vec3 by) {
        return new Placement(position, rotation, by, entity, entitySize);
    }

    /**
     * {@return a copy that is bound to an entity}
     * @param id the host's number for it
     * @param size that of its box
     */
    public Placement boundTo(long id, Vec3 size) {
        return new Placement(position, rotation, velocity, OptionalLong.of(id), size);
    }

    long write(Scratch scratch) {
        long out = scratch.allocate(CPlacement.SIZEOF);
        position.write(out + CPlacement.POSITION);
        Vec3.write(out + CPlacement.ROTATION, rotation.x, rotation.y, rotation.z);
        Memory.putFloat(out + CPlacement.ROTATION + 3 * Float.BYTES, rotation.w);
        velocity.write(out + CPlacement.VELOCITY);
        entitySize.write(out + CPlacement.ENTITY_SIZE);
        Memory.putLong(out + CPlacement.ENTITY, entity.orElse(0));
        Memory.putBool(out + CPlacement.IS_BOUND, entity.isPresent());
        return out;
    }
}
