package molangjit;

import java.lang.ref.Reference;
import java.util.List;
import molangjit.Structs.CSound;

/**
 * A sound to play.
 * @param name such as {@code mob.pig.say}
 * @param position in its entity's model space, or in the world for a particle's
 * @param index its entity's index, or 0 for a particle's
 */
public record Sound(String name, Vec3 position, int index) {
    static List<Sound> fetch(Handle handle, Native copy, Results sounds) {
        try (Handle own = handle.acquire()) {
            long count = Local.get().cell();
            long status;
            do {
                status = copy.call(own.address, sounds.address(), sounds.capacity(), count);
            } while (sounds.grew(status, count));
            return Memory.getList(sounds.address(), sounds.size(), CSound.SIZEOF, Sound::read);
        } finally {
            Reference.reachabilityFence(sounds);
        }
    }

    private static Sound read(long sound) {
        return new Sound(Texts.readName(sound + CSound.NAME), Vec3.read(sound + CSound.POSITION),
                Memory.getCount(sound + CSound.INDEX));
    }
}
