package molangjit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
final class LifetimesTest {
    private Runnable within = () -> { };
    private final Engine engine = Engine.builder().query("health", call -> {
        within.run();
        return 4;
    }).build();
    private final Program program = engine.compile("v.x = q.health; return v.x + q.health;");
    private final State state = engine.newState(1);

    @Test
    void useAfterCloseThrows() throws Exception {
        Fused fused = engine.fuse(List.of("1"));
        Batch batch = engine.newBatch();
        Resources packs = Fixtures.load(engine);
        EntityType type = packs.skinnable(packs.type(Fixtures.SNUFFLER));
        Crowd crowd = Fixtures.crowd(type, 1);
        Skin skin = type.newSkin(Fixtures.SKIN, null, "mine", null);
        Movement movement = new Movement(Tick.at(0, 0, 0));
        Particles particles = packs.newParticles(0);
        Emitter emitter = particles.start("sample:dust", Placement.at(Vec3.ZERO));
        Sprites sprites = particles.update(0.1f, null).getFirst();
        State open = engine.newState(2);
        Program one = engine.compile("1");
        Crowd living = Fixtures.crowd(type, 1);
        for (AutoCloseable each : List.of(engine, program, state, fused, batch, packs, type, crowd, skin, movement,
                particles)) {
            each.close();
            each.close();
        }
        Fixtures.assertEach(IllegalStateException.class, () -> engine.compile("1"), () -> program.eval(open),
                program::reads, () -> one.eval(state), () -> fused.eval(open, new float[1]), batch::size,
                packs::entities, type::newCrowd, type.models().getFirst()::bones, () -> crowd.update(1),
                () -> living.wear(0, skin), () -> living.setMovement(0, movement, 0), emitter::stop,
                () -> sprites.instances(new float[99]));
        assertEquals(List.of(1f, 1), List.of(one.eval(open), living.size()));
    }

    @Test
    void callbacksOutliveTheirEngine() {
        Engine gone = Engine.builder().query("health", call -> call.entity() + 5).build();
        Resources packs = Fixtures.load(gone, Fixtures.mob("v.swing = q.health;"));
        EntityType type = packs.type("test:mob");
        Slot swing = type.slot("v.swing");
        Crowd crowd = Fixtures.crowd(type, 1);
        List.of(gone, packs, type).forEach(NativeObject::close);
        WeakReference<Engine> watched = new WeakReference<>(gone);
        gone = null;
        awaitCollection(watched);
        crowd.update(1);
        assertEquals(Value.of(5), crowd.get(0, swing));
    }

    @Test
    void aCallbackMayCloseAllThatIsRunning() {
        within = this::closeAll;
        assertEquals(8, program.eval(state));
        assertThrows(IllegalStateException.class, state::takeReports);
    }

    @Test
    void anotherThreadMayCloseAllThatIsRunning() {
        within = () -> CompletableFuture.runAsync(this::closeAll).join();
        assertEquals(8, program.eval(state));
        assertThrows(IllegalStateException.class, program::reads);
    }

    @Test
    void itsMakerMayCloseAProgramThatAnotherThreadRuns() {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Void> closed = new CompletableFuture<>();
        within = () -> {
            entered.complete(null);
            closed.join();
        };
        CompletableFuture<Float> result = CompletableFuture.supplyAsync(() -> program.eval(state));
        entered.join();
        assertThrows(IllegalStateException.class, state::takeReports);
        closeAll();
        closed.complete(null);
        assertEquals(8, result.join());
    }

    @Test
    void aBufferCannotBeFreedWhileItIsWritten() {
        Arena arena = Arena.ofShared();
        MemorySegment out = arena.allocate(ValueLayout.JAVA_FLOAT);
        Fused fused = engine.fuse(List.of("q.health"));
        within = () -> assertThrows(IllegalStateException.class, arena::close);
        fused.eval(state, out);
        assertEquals(4, out.get(ValueLayout.JAVA_FLOAT, 0));
        arena.close();
        assertThrows(IllegalStateException.class, () -> fused.eval(state, out));
    }

    @Test
    void threadsThatRaceForAStateCountEachSuccess() throws Exception {
        Program count = engine.compile("v.n = (v.n ?? 0) + 1;");
        AtomicInteger successes = new AtomicInteger();
        AtomicInteger refusals = new AtomicInteger();
        runAll(Executors.newFixedThreadPool(4), 4, task -> {
            for (int round = 0; round < 50_000; round++) {
                try {
                    count.eval(state);
                    successes.incrementAndGet();
                } catch (IllegalStateException busy) {
                    refusals.incrementAndGet();
                }
            }
        });
        assertEquals(Value.of(successes.get()), state.get(engine.slot("v.n")));
        assertEquals(200_000, successes.get() + refusals.get());
    }

    @Test
    void virtualThreadsGetTheirOwnErrors() throws Exception {
        Resources packs = Fixtures.load(engine);
        within = () -> {
            Thread.yield();
            throw new IllegalStateException(Thread.currentThread().toString());
        };
        runAll(Executors.newVirtualThreadPerTaskExecutor(), 500, task -> {
            String id = "test:" + task + ":";
            assertTrue(assertThrows(MolangException.class, () -> packs.type(id)).getMessage().contains(id));
            Thread.yield();
            assertTrue(assertThrows(IllegalStateException.class, () -> program.eval(engine.newState(task)))
                    .getMessage().contains("#" + Thread.currentThread().threadId() + "]"));
        });
    }

    @Test
    void anEngineThatIsNotClosedIsCollectedThoughItsCallbackHoldsIt() {
        AtomicReference<Engine> own = new AtomicReference<>();
        own.set(Engine.builder().query("health", hashOf(own)).build());
        WeakReference<Handle> watched = new WeakReference<>(own.get().handle);
        own = null;
        awaitCollection(watched);
        assertNull(watched.get());
    }

    private static NumberQuery hashOf(Object held) {
        return call -> held.hashCode();
    }

    private void closeAll() {
        state.close();
        program.close();
        engine.close();
        System.gc();
    }

    private static void awaitCollection(WeakReference<?> watched) {
        for (int round = 0; round < 100 && !watched.refersTo(null); round++) {
            System.gc();
        }
    }

    private static void runAll(ExecutorService threads, int tasks, Consumer<Integer> task) throws Exception {
        try (threads) {
            for (Future<?> done : IntStream.range(0, tasks).mapToObj(at -> threads.submit(() -> task.accept(at)))
                    .toList()) {
                done.get();
            }
        }
    }
}
