package molangjit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

final class CallbacksTest {
    private NumberQuery health = call -> 1;
    private final Engine engine = Engine.builder().query("health", call -> health.answer(call)).build();
    private final Program program = engine.compile("q.health(2, 'a') + 1");
    private final State state = engine.newState(7);

    @Test
    void aCallHasItsEntityAndArgumentsUntilItReturns() {
        List<Call> kept = new ArrayList<>();
        health = call -> {
            kept.add(call);
            assertEquals(List.of(2, Value.of("a")), List.of(call.size(), call.value(1)));
            assertThrows(IndexOutOfBoundsException.class, () -> call.number(2));
            assertInstanceOf(IllegalStateException.class,
                    CompletableFuture.supplyAsync(call::entity).handle((_, thrown) -> thrown.getCause()).join());
            return call.entity() * call.number(0);
        };
        assertEquals(15, program.eval(state));
        assertThrows(IllegalStateException.class, kept.getFirst()::entity);
    }

    @Test
    void aPureQueryIsAskedOnce() {
        AtomicInteger calls = new AtomicInteger();
        Engine pure = Engine.builder().pureQuery("health", call -> calls.incrementAndGet())
                .pureValueQuery("get_name", call -> Value.of("n" + calls.incrementAndGet())).build();
        assertEquals(2, Fixtures.eval(pure, "q.health + q.health"));
        assertEquals(1, Fixtures.eval(pure, "q.get_name == q.get_name"));
        assertEquals(2, calls.get());
    }

    @Test
    void whatACallbackThrowsReachesTheCallerAsItself() {
        Batch batch = engine.newBatch();
        batch.add(state);
        Fused fused = engine.fuse(List.of("q.health"));
        for (Throwable thrown : List.of(new IllegalStateException(), new IOException(), new OutOfMemoryError())) {
            health = call -> {
                throw Status.rethrow(thrown);
            };
            assertSame(thrown, assertThrows(Throwable.class, () -> program.eval(state)));
            assertSame(thrown, assertThrows(Throwable.class, () -> fused.eval(batch, new float[1])));
        }
        health = call -> 5;
        assertEquals(6, program.eval(state));
    }

    @Test
    void aFaultyAnswerIsAnException() {
        Engine faulty = Engine.builder().valueQuery("a.none", call -> null)
                .valueQuery("a.nul", call -> Value.of("\0")).build();
        assertThrows(NullPointerException.class, () -> Fixtures.eval(faulty, "a.none"));
        assertThrows(IllegalArgumentException.class, () -> Fixtures.eval(faulty, "a.nul"));
    }

    @Test
    void aFailureOfIsAliveSkipsLaterCallbacks() {
        RuntimeException thrown = new RuntimeException();
        AtomicInteger calls = new AtomicInteger();
        Engine failing = Engine.builder().valueQuery("a.other", call -> new Value.Entity(9))
                .query("health", call -> calls.incrementAndGet()).world(new World() {
                    @Override
                    public boolean isAlive(long entity) {
                        throw thrown;
                    }
                }).build();
        for (String source : List.of("a.other->v.x", "(a.other->v.x ?? 0) + q.health")) {
            assertSame(thrown, assertThrows(RuntimeException.class, () -> Fixtures.eval(failing, source)));
        }
        assertEquals(1, Fixtures.eval(failing, "q.health"));
    }

    @Test
    void aCallbackMayCompileAndEvaluateOnOtherStates() {
        health = call -> call.entity() == 7 ? Fixtures.eval(engine, "q.health(30)") + call.number(0) : call.number(0);
        assertEquals(33, program.eval(state));
    }

    @Test
    void aCallbackCannotUseTheBusyState() {
        health = call -> program.eval(state);
        assertTrue(assertThrows(IllegalStateException.class, () -> program.eval(state))
                .getMessage().contains("in use"));
    }

    @Test
    void endlessRecursionIsAnError() {
        health = call -> program.eval(engine.newState(1));
        assertThrows(StackOverflowError.class, () -> program.eval(state));
        health = call -> health.answer(call);
        assertThrows(StackOverflowError.class, () -> program.eval(state));
        health = call -> 2;
        assertEquals(3, program.eval(state));
    }

    @Test
    void aFailedUpdateClosesItsCrowds() {
        EntityType type = Fixtures.load(engine, Fixtures.mob("v.swing = q.health;")).type("test:mob");
        Crowd alone = Fixtures.crowd(type, 2);
        Crowd grouped = Fixtures.crowd(type, 2);
        health = call -> alone.size();
        Fixtures.assertEach(IllegalStateException.class, () -> alone.update(1), alone::size,
                () -> new CrowdGroup(List.of(grouped), List.of()).update(1), grouped::size);
    }
}
