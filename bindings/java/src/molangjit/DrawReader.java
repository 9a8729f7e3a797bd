package molangjit;

import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;
import java.util.List;
import molangjit.Structs.CDraw;
import molangjit.Structs.CPart;

/** Copies a crowd's draws and their parts into Java. The crowd is held meanwhile. */
final class DrawReader {
    private static final MethodHandle DRAWS = Native.CROWD_DRAWS.linkShort();
    private static final MethodHandle PARTS = Native.CROWD_PARTS.link();

    private final Results draws = new Results(CDraw.SIZEOF);
    private final Results parts = new Results(CPart.SIZEOF);

    void read(long crowd, long index, List<Model> models, Draws out) throws Throwable {
        long count = Local.get().cell();
        long status;
        do {
            status = (int) DRAWS.invokeExact(crowd, index, draws.address(), draws.capacity(), count);
        } while (draws.grew(status, count));
        out.resize(draws.size());
        for (int at = 0; at < draws.size(); at++) {
            do {
                status = (int) PARTS.invokeExact(crowd, index, (long) at, parts.address(), parts.capacity(), count);
            } while (parts.grew(status, count));
            out.get(at).read(draws.address(at), models);
            out.get(at).readParts(parts.address(), parts.size());
        }
        Reference.reachabilityFence(this);
    }
}
