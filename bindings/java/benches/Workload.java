import com.google.gson.JsonParser;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import molangjit.Batch;
import molangjit.CompileException;
import molangjit.Compiled;
import molangjit.Engine;
import molangjit.Fused;
import molangjit.Program;
import molangjit.Slot;
import molangjit.State;

/** The job of {@code cargo bench --bench workload}: every expression of a file, for each of 1,024 entities. */
final class Workload implements AutoCloseable {
    private static final int ENTITIES = 1024;
    private static final int FUSED = 16;

    private final Engine engine = Engine.builder().allInputs().build();
    private final Batch batch = engine.newBatch();
    private final MemorySegment rows = Arena.ofAuto().allocate(FUSED * ENTITIES * Float.BYTES, 64);
    private final Program[] programs;
    private final Fused[] fused;
    private final State[] states;
    /** The nanoseconds from source text to full speed, but for the setting of inputs. */
    private final long loading;

    private Workload(List<String> sources, boolean isBatch, int entities) {
        long start = System.nanoTime();
        programs = sources.stream().filter(source -> !isBatch).map(engine::compile).toArray(Program[]::new);
        fused = IntStream.iterate(0, at -> isBatch && at < sources.size(), at -> at + FUSED)
                .mapToObj(at -> engine.fuse(sources.subList(at, Math.min(at + FUSED, sources.size()))))
                .toArray(Fused[]::new);
        long compiling = System.nanoTime() - start;

        List<Slot> slots = Stream.concat(engine.slots().stream(), Stream.of(engine.slot("this"))).toList();
        states = IntStream.range(0, entities).mapToObj(engine::newState).toArray(State[]::new);
        for (int entity = 0; entity < entities; entity++) {
            for (Slot slot : slots) {
                states[entity].set(slot, input(slot.name(), entity));
            }
            batch.add(states[entity]);
        }

        start = System.nanoTime();
        run(false);
        engine.finishCompiling();
        loading = compiling + System.nanoTime() - start;
    }

    public static void main(String[] arguments) throws IOException {
        List<String> all = Files.readAllLines(Path.of(arguments[0])).stream().filter(line -> !line.isBlank())
                .map(line -> JsonParser.parseString(line).getAsJsonObject().get("expr").getAsString()).toList();
        List<String> sources;
        try (Engine probe = Engine.builder().allInputs().interpretOnly().build()) {
            sources = all.stream().filter(source -> compiles(probe, source)).toList();
        }
        if (sources.isEmpty()) {
            System.err.println("no expression compiles");
            System.exit(1);
        }
        report(sources, all.size() - sources.size(), false);
        report(sources, all.size() - sources.size(), true);
    }

    private static boolean compiles(Engine probe, String source) {
        try {
            probe.compile(source).close();
            return true;
        } catch (CompileException refused) {
            return false;
        }
    }

    private static float input(String name, int entity) {
        int hash = 0x811c9dc5;
        for (byte next : (name + ":" + entity).getBytes(StandardCharsets.UTF_8)) {
            hash = (hash ^ next & 0xff) * 0x01000193;
        }
        String last = name.substring(name.lastIndexOf('.') + 1);
        boolean isFlag = last.startsWith("is_") || last.startsWith("has_") || last.startsWith("can_");
        return isFlag ? hash & 1 : 0.25f + (hash & 1023) / 256f;
    }

    private static void report(List<String> sources, int refused, boolean isBatch) {
        long loading = Long.MAX_VALUE;
        for (int round = 0; round < 3; round++) {
            try (Workload job = new Workload(sources, isBatch, 1)) {
                loading = Math.min(loading, job.loading);
            }
        }
        try (Workload job = new Workload(sources, isBatch, ENTITIES)) {
            double checksum = job.run(true);
            double time = Timing.fastest(() -> job.run(false));
            System.out.printf(Locale.ROOT, "{\"name\":\"%s\",\"ns_per_eval\":%.3f,\"load_us_per_expr\":%.3f,"
                    + "\"refused\":%d,\"checksum\":%s}%n", isBatch ? "batch" : "call",
                    time / sources.size() / ENTITIES, loading / 1e3 / sources.size(), refused, checksum);
        }
    }

    /** Gives the sum of the results. Those of a batch are only summed if {@code sums}. */
    private double run(boolean sums) {
        double sum = 0;
        for (Fused program : fused) {
            program.eval(batch, rows);
            for (int at = 0; sums && at < program.width() * states.length; at++) {
                sum += rows.getAtIndex(ValueLayout.JAVA_FLOAT, at);
            }
        }
        for (int entity = 0; programs.length > 0 && entity < states.length; entity++) {
            sum += call(states[entity]);
        }
        return sum;
    }

    private double call(State state) {
        double sum = 0;
        for (Program program : programs) {
            sum += program.eval(state);
        }
        return sum;
    }

    @Override
    public void close() {
        Stream.concat(Stream.of(programs), Stream.of(fused)).forEach(Compiled::close);
        Stream.of(states).forEach(State::close);
        batch.close();
        engine.close();
    }
}
