package molangjit;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class ExpressionsTest {
    private final Engine engine = Engine.builder().input("anim_time").namespace("ysm").build();
    private final State state = engine.newState(1);

    @Test
    void aProgramSaysWhatItReads() {
        Program program = engine.compile("q.anim_time * 2 + ysm.lean");
        Slot time = engine.slot("q.anim_time");
        assertEquals(List.of(time), program.reads());
        assertTrue(engine.slots().stream().map(Slot::name).toList().contains("query.anim_time"));
        state.set(time, 3);
        assertEquals(6, program.eval(state));
        engine.finishCompiling();
        assertEquals(6, program.eval(state));
    }

    @Test
    void everyKindOfValueComesBack() {
        Value inner = new Value.Struct(Map.of("name", Value.of("é😀".repeat(500))));
        for (Value value : List.of(Value.of(1.5f), Value.of(""), new Value.Resource("texture.a"), new Value.Entity(-2),
                new Value.EntityList(List.of(1L, 2L)), new Value.Struct(Map.of("a", inner)), Value.UNSET)) {
            state.set(engine.slot("v.x"), value);
            assertEquals(value, state.get(engine.slot("v.x")));
        }
    }

    @Test
    void spansCountChars() {
        String source = "'é😀' == 'a' ? q.helth : 0";
        Diagnostic found = assertThrows(CompileException.class, () -> engine.fuse(List.of("1", source)))
                .diagnostics().getFirst();
        assertEquals("q.helth", source.substring(found.start(), found.end()));
        assertEquals(List.of(1, Severity.ERROR, "unknown-query"),
                List.of(found.expression(), found.severity(), found.code()));
        assertTrue(found.help().contains("health"), found::help);
    }

    @Test
    void anUnsetVariableIsReportedUnlessItReadsZero() {
        assertEquals(0, engine.compile("v.none + 1").eval(state));
        assertTrue(state.takeReports().getFirst().contains("variable.none"));
        assertEquals(1, engine.compile("v.none + 1", Options.builder().unsetIsZero().build()).eval(state));
        assertEquals(List.of(), state.takeReports());
    }

    @Test
    void resultsGoToArraysAndToBuffers() {
        Fused fused = engine.fuse(List.of("q.anim_time", "q.anim_time * 10"));
        Slot time = engine.slot("q.anim_time");
        state.set(time, 4);
        float[] array = {0, 0, -1};
        fused.eval(state, array);
        assertArrayEquals(new float[] {4, 40, -1}, array);

        Batch batch = engine.newBatch();
        assertEquals(List.of(0, 1, 2), List.of(batch.add(state), batch.add(state), batch.add(state)));
        batch.fill(time, new float[] {1, 2, 3, 99});
        batch.remove(0);
        batch.set(1, time, 5);
        array = new float[4];
        fused.eval(batch, array);
        assertArrayEquals(new float[] {3, 30, 5, 50}, array);
        FloatBuffer direct = ByteBuffer.allocateDirect(16).order(ByteOrder.nativeOrder()).asFloatBuffer();
        fused.eval(batch, MemorySegment.ofBuffer(direct));
        assertEquals(FloatBuffer.wrap(array), direct);
    }

    @Test
    void theEntitiesOfABatchReachEachOther() {
        Fused fused = engine.fuse(List.of("c.other->v.wool", "v.none"));
        Slot wool = engine.slot("v.wool");
        engine.publish(wool);
        Batch batch = engine.newBatch();
        for (int entity = 0; entity < 2; entity++) {
            batch.add(engine.newState(entity));
            batch.set(entity, engine.slot("c.other"), new Value.Entity(1 - entity));
            batch.set(entity, wool, 7 + entity);
        }
        batch.set(0, engine.slot("v.none"), 0);
        float[] rows = new float[4];
        fused.eval(batch, rows);
        assertArrayEquals(new float[] {8, 0, 7, 0}, rows);
        assertEquals(Value.of(8), batch.get(1, wool));
        assertEquals(List.of(1), batch.takeReports().stream().map(Report::index).toList());
    }

    @Test
    void wrongArgumentsAreRefused() {
        Engine other = Fixtures.engine();
        Fused fused = engine.fuse(List.of("1", "2"));
        Slot slot = engine.slot("v.x");
        Batch batch = engine.newBatch();
        batch.add(state);
        Fixtures.assertEach(IllegalArgumentException.class,
                () -> state.set(other.slot("v.x"), 1),
                () -> batch.fill(other.slot("v.x"), new float[1]),
                () -> Fixtures.snufflers(1).set(0, slot, 1),
                () -> Fixtures.snufflers(1).get(0, Fixtures.snufflers(1).type().slot("v.pace")),
                () -> other.compile("1").eval(state),
                () -> batch.add(other.newState(1)),
                () -> batch.remove(1),
                () -> batch.get(-1, slot),
                () -> batch.fill(slot, new float[0]),
                () -> fused.eval(batch, new float[1]),
                () -> fused.eval(state, Arena.ofAuto().allocate(8, 4).asReadOnly()),
                () -> fused.eval(state, Arena.ofAuto().allocate(9, 4).asSlice(1)),
                () -> engine.compile("1\0 + 2"),
                () -> engine.compile("1 \ud800 2"),
                () -> engine.slot("v.x\0y"),
                () -> state.set(slot, Value.of("a\0b")));
        Fixtures.assertFails(MolangException.Kind.BAD_CONTENT, () -> engine.slot("1 +"));
        Fixtures.assertFails(MolangException.Kind.BAD_CONTENT,
                () -> engine.compile("1", Options.builder().version("new").build()));
    }
}
