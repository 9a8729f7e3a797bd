package molangjit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** The language cases, on both backends. */
final class CasesTest {
    @TestFactory
    Stream<DynamicTest> cases() throws IOException {
        List<JsonObject> all = new ArrayList<>();
        try (Stream<Path> files = Files.list(Fixtures.ROOT.resolve("tests/cases"))) {
            for (Path file : files.toList()) {
                Files.readAllLines(file).forEach(line -> all.add(JsonParser.parseString(line).getAsJsonObject()));
            }
        }
        assertTrue(all.size() > 750);
        return all.stream().map(json -> DynamicTest.dynamicTest(json.get("id").getAsString(),
                () -> assertEquals(run(json, true), run(json, false))));
    }

    private static Value run(JsonObject json, boolean interprets) {
        Case world = new Case(json);
        String source = json.get("expr").getAsString();
        try (Engine engine = (interprets ? world.builder().interpretOnly() : world.builder()).build();
                State state = engine.newState(Case.OWN)) {
            if (Case.isTrue(json, "error")) {
                assertThrows(CompileException.class, () -> engine.compile(source, world.options().build()));
                return Value.UNSET;
            }
            Program program = engine.compile(source, world.options().build());
            if (Case.isTrue(json, "strict_error")) {
                assertThrows(CompileException.class, () -> engine.compile(source, world.options().strict().build()));
                assertFalse(program.warnings().isEmpty());
            }
            for (String scope : List.of("variables", "context")) {
                Case.part(json, scope).asMap().forEach(
                        (name, value) -> state.set(engine.slot(scope.charAt(0) + "." + name), world.value(value)));
            }
            if (json.has("this")) {
                state.set(engine.slot("this"), json.get("this").getAsFloat());
            }
            Value found = program.evalValue(state);
            if (json.has("expect")) {
                checkResult(world, json.get("expect"), found);
            }
            Case.part(json, "after").asMap().forEach(
                    (name, value) -> checkValue(world.value(value), state.get(engine.slot("v." + name))));
            return found;
        }
    }

    private static void checkResult(Case world, JsonElement expected, Value found) {
        if (!(expected instanceof JsonObject object)) {
            checkValue(Value.of(expected.getAsFloat()), found);
        } else if (object.get("between") instanceof JsonArray ends) {
            float number = assertInstanceOf(Value.Num.class, found).number();
            assertTrue(ends.get(0).getAsFloat() <= number && number <= ends.get(1).getAsFloat(), found::toString);
        } else if (object.has("resource")) {
            checkValue(new Value.Resource(object.get("resource").getAsString()), found);
        } else {
            checkValue(world.value(object.has("string") ? object.get("string") : object), found);
        }
    }

    private static void checkValue(Value expected, Value found) {
        if (expected instanceof Value.Num(float number) && Float.isFinite(number)) {
            assertEquals(number, assertInstanceOf(Value.Num.class, found).number(),
                    1e-5 * Math.max(Math.abs(number), 1));
        } else {
            assertEquals(expected, found);
        }
    }
}
