package molangjit;

import java.lang.ref.Reference;
import java.util.List;
import molangjit.Structs.CDraw;
import molangjit.Structs.CPart;

/** Copies a crowd's draws and their parts into Java. The crowd is held meanwhile. */
final class DrawReader {
    private final Results draws = new Results(CDraw.SIZEOF);
    private final Results parts = new Results(CPart.SIZEOF);

    void read(long crowd, int index, List<Model> models, Draws out) {
        long count = Local.get().cell();
        long status;
        do {
            status = Native.CROWD_DRAWS.call(crowd, index, draws.address(), draws.capacity(), count);
        } while (draws.grew(status, count));
        out.resize(draws.size());
        for (int at = 0; at < draws.size(); at++) {
            do {
                status = Native.CROWD_PARTS.call(crowd, index, at, parts.address(), parts.capacity(), count);
            } while (parts.grew(status, count));
            out.get(at).read(draws.address(at), models);
            out.get(at).readParts(parts.address(), parts.size());
        }
        Reference.reachabilityFence(this);
    }
}
