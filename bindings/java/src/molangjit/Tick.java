package molangjit;

import java.util.Set;
import molangjit.Structs.CTick;

/**
 * An entity in one tick. Its place is that of its feet, in blocks, and angles are degrees.
 * @param x to the east
 * @param y upward
 * @param z to the south
 * @param yaw 0 faces +Z, and 90 faces -X
 * @param headYaw the same for its head
 * @param pitch a positive one looks down
 * @param flags what is true of it
 */
public record Tick(double x, double y, double z, float yaw, float headYaw, float pitch, Set<Flag> flags) {
    /** What may be true of an entity. */
    public enum Flag {
        /** It is not on the ground. */
        AIRBORNE,
        /** It jumps. */
        JUMPING,
        /** It sneaks. */
        SNEAKING,
        /** It rides something. */
        RIDING,
        /** It has just been hurt. */
        HURT,
        /** It is a baby. */
        BABY,
        /** It is a player. */
        PLAYER,
        /** It is a projectile. */
        PROJECTILE,
        /** It is an ender dragon that has landed. */
        PERCHED
    }

    private static final Flag[] FLAGS = Flag.values();

    /** Copies the flags. */
    public Tick {
        flags = Set.copyOf(flags);
    }

    /**
     * {@return an entity that faces +Z, with no flags}
     * @param x to the east
     * @param y upward
     * @param z to the south
     */
    public static Tick at(double x, double y, double z) {
        return new Tick(x, y, z, 0, 0, 0, Set.of());
    }

    long write(Scratch scratch) {
        long out = scratch.allocate(CTick.SIZEOF);
        Memory.putPoint(out + CTick.POSITION, x, y, z);
        Memory.putFloat(out + CTick.YAW, yaw);
        Memory.putFloat(out + CTick.HEAD_YAW, headYaw);
        Memory.putFloat(out + CTick.PITCH, pitch);
        for (Flag flag : FLAGS) {
            Memory.putBool(out + CTick.IS_AIRBORNE + flag.ordinal(), flags.contains(flag));
        }
        return out;
    }
}
