/** What the benchmarks share. */
final class Timing {
    private static final long NANOSECONDS = 3_000_000_000L;

    private Timing() { }

    /** The nanoseconds of the fastest of many rounds. */
    static double fastest(Runnable job) {
        return fastest(() -> { }, job);
    }

    /** The same, with untimed work before each round. */
    static double fastest(Runnable prepare, Runnable job) {
        long best = Long.MAX_VALUE;
        for (long end = System.nanoTime() + NANOSECONDS; System.nanoTime() < end;) {
            prepare.run();
            long start = System.nanoTime();
            job.run();
            best = Math.min(best, System.nanoTime() - start);
        }
        return best;
    }
}
