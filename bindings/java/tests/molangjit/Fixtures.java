package molangjit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;

/** What the tests share. They leave most objects to the cleaner. */
final class Fixtures {
    static final Path ROOT = Path.of(System.getProperty("molangjit.root"));
    static final Path SAMPLE = ROOT.resolve("examples/sample-pack");
    static final String SNUFFLER = "sample:snuffler";
    static final String SKIN = """
            {"minecraft:geometry": [{"description": {"identifier": "geometry.x"}, "bones": [{"name": "body"}]}]}""";

    private Fixtures() { }

    static Engine engine() {
        return Engine.builder().build();
    }

    /** The sample pack, with these JSON files on top. */
    static Resources load(Engine engine, String... files) {
        Map<String, byte[]> top = new HashMap<>();
        Stream.of(files).forEach(text -> top.put(top.size() + ".json", text.getBytes(StandardCharsets.UTF_8)));
        return engine.load(Pack.of(SAMPLE), Pack.ofFiles("top", top));
    }

    static Resources load(String... files) {
        return load(engine(), files);
    }

    static Crowd crowd(EntityType type, int size) {
        Crowd crowd = type.newCrowd();
        IntStream.range(0, size).forEach(crowd::spawn);
        return crowd;
    }

    static Crowd snufflers(int size) {
        return crowd(load().type(SNUFFLER), size);
    }

    static float[] identities(int count) {
        float[] all = new float[12 * count];
        IntStream.range(0, 3 * count).forEach(row -> all[4 * row + row % 3] = 1);
        return all;
    }

    static float eval(Engine engine, String source) {
        try (Program program = engine.compile(source); State state = engine.newState(1)) {
            return program.eval(state);
        }
    }

    /** The client entity {@code test:mob}. */
    static String mob(String preAnimation) {
        return """
                {"minecraft:client_entity": {"description": {"identifier": "test:mob", "scripts":
                {"variables": {"variable.swing": "public"}, "pre_animation": ["%s"]}}}}""".formatted(preAnimation);
    }

    static void assertFails(MolangException.Kind kind, Executable action) {
        assertEquals(kind, assertThrows(MolangException.class, action).kind());
    }

    static void assertEach(Class<? extends Throwable> thrown, Executable... actions) {
        for (int at = 0; at < actions.length; at++) {
            assertThrows(thrown, actions[at], "action " + at);
        }
    }
}
