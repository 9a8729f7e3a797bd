package molangjit;

import java.lang.invoke.MethodHandles;

/**
 * Every way from C into Java. There is one stub for each kind of callback, which lasts as long as the JVM. Nothing
 * is thrown from here: it is kept for {@link Status#check} to throw when the native call has returned.
 */
final class Upcalls {
    static final long QUERY = Linking.upcall(MethodHandles.lookup(), "query", "b:www");
    static final long IS_ALIVE = Linking.upcall(MethodHandles.lookup(), "isAlive", "b:ww");
    static final long GET = Linking.upcall(MethodHandles.lookup(), "get", "b:wwww");
    static final long SET = Linking.upcall(MethodHandles.lookup(), "set", "b:wwww");
    static final long SWEEP = Linking.upcall(MethodHandles.lookup(), "sweep", "b:wfww");
    static final long IS_IN_BLOCKS = Linking.upcall(MethodHandles.lookup(), "isInBlocks", "b:wwwwww");

    private enum Kind { QUERY, IS_ALIVE, GET, SET, SWEEP, IS_IN_BLOCKS }

    private Upcalls() { }

    private static boolean query(long user, long call, long result) {
        return run(Kind.QUERY, user, call, result, 0, 0, 0);
    }

    private static boolean isAlive(long user, long entity) {
        return run(Kind.IS_ALIVE, user, entity, 0, 0, 0, 0);
    }

    private static boolean get(long user, long entity, long name, long result) {
        return run(Kind.GET, user, entity, name, result, 0, 0);
    }

    private static boolean set(long user, long entity, long name, long value) {
        return run(Kind.SET, user, entity, name, value, 0, 0);
    }

    private static boolean sweep(long user, float radius, long sweeps, long count) {
        return run(Kind.SWEEP, user, Native.bits(radius), sweeps, count, 0, 0);
    }

    private static boolean isInBlocks(long user, long blocks, long kinds, long positions, long answers, long count) {
        return run(Kind.IS_IN_BLOCKS, user, blocks, kinds, positions, answers, count);
    }

    private static boolean run(Kind kind, long user, long a, long b, long c, long d, long e) {
        Local local = null;
        try {
            local = Local.get();
            local.depth++;
            local.checkDepth();
            // `is_alive` cannot end an evaluation, so the next callback after its failure does.
            return !local.hasFailure() && dispatch(kind, local, Registry.get(user), a, b, c, d, e);
        } catch (Throwable thrown) {
            // There may be no stack or heap left, so this only writes fields.
            if (local != null) {
                local.failure = thrown;
            }
            return false;
        } finally {
            if (local != null) {
                local.depth--;
            }
        }
    }

    private static boolean dispatch(Kind kind, Local local, Object target, long a, long b, long c, long d, long e) {
        switch (kind) {
            case QUERY -> ((Host.Binding) target).answer(local, a, b);
            case IS_ALIVE -> {
                return ((Host) target).world().isAlive(a);
            }
            case GET -> Values.answer(((Host) target).world().get(a, Texts.readName(b)), c, local);
            case SET -> ((Host) target).world().set(a, Texts.readName(b), Values.read(c));
            case SWEEP -> ((TerrainBridge) target).sweep(Float.intBitsToFloat((int) a), b, c);
            case IS_IN_BLOCKS -> ((TerrainBridge) target).isInBlocks(a, b, c, d, e);
            default -> throw new AssertionError(kind);
        }
        return true;
    }
}
