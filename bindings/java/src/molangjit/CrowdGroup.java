package molangjit;

import java.util.List;
import java.util.stream.Stream;

/** Crowds of holders and the crowds of their attachables, which must be updated together. It owns none of them. */
public final class CrowdGroup {
    private final Handle[] all;
    private final int holderCount;

    /**
     * Groups some crowds, each once.
     * @param holders those whose entities hold or wear things
     * @param attachables those of the things
     */
    public CrowdGroup(List<Crowd> holders, List<Crowd> attachables) {
        List<Crowd> first = List.copyOf(holders);
        all = Stream.concat(first.stream(), attachables.stream()).map(crowd -> crowd.handle).toArray(Handle[]::new);
        holderCount = first.size();
        if (Stream.of(all).distinct().count() < all.length) {
            throw new IllegalArgumentException("a crowd is given twice");
        }
    }

    /**
     * Runs a frame, in place of each crowd's {@link Crowd#update}. If a callback throws, all the crowds are closed.
     * @param seconds the time since the last
     */
    public void update(float seconds) {
        int held = 0;
        try (Scratch scratch = Scratch.open()) {
            long list = scratch.allocate((long) all.length * Long.BYTES);
            for (; held < all.length; held++) {
                Memory.putLong(list + (long) held * Long.BYTES, all[held].acquire().address);
            }
            Handle.checkUpdate(Native.CROWDS_UPDATE.call(list, holderCount, list + (long) holderCount * Long.BYTES,
                    all.length - holderCount, Native.bits(seconds)), all);
        } finally {
            while (held > 0) {
                all[--held].close();
            }
        }
    }
}
