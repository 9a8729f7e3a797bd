package molangjit;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.StructLayout;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What Java assumes of {@code molang.h}. */
final class HeaderTest {
    private static final Path HEADER = Fixtures.ROOT.resolve("bindings/c/include/molang.h");

    private final StringBuilder claims = new StringBuilder("#include \"" + HEADER + "\"\n");

    @Test
    void everyFunctionIsBoundWithItsSignature() throws IOException {
        String header = Files.readString(HEADER).replaceAll("//.*", "");
        Map<String, String> declared = new TreeMap<>();
        Pattern.compile("\n([a-z][\\w *]+?)(molang_\\w+)\\(([^)]*)\\);").matcher(header).results().forEach(found ->
                declared.put(found.group(2), letter(found.group(1)) + ":" + Stream.of(found.group(3).split(","))
                        .map(HeaderTest::letter).collect(Collectors.joining()).replace("v", "")));
        Map<String, String> bound = new TreeMap<>();
        Stream.of(Native.values()).forEach(it -> bound.put(it.symbol(), it.signature().replaceAll("[mh]", "w")));
        assertEquals(declared, bound);
    }

    @Test
    void structsAndEnumsAreAsCLaysThemOut() throws IOException, InterruptedException, IllegalAccessException {
        for (Class<?> struct : Structs.class.getDeclaredClasses()) {
            for (Field field : struct.getFields()) {
                claimField(struct.getSimpleName().substring(1), field.getName(), field.getInt(null));
            }
        }
        for (Field field : Layouts.class.getFields()) {
            StructLayout layout = (StructLayout) field.get(null);
            String struct = field.getName().charAt(0) + field.getName().substring(1).toLowerCase(Locale.ROOT);
            claimField(struct, "SIZEOF", layout.byteSize());
            layout.memberLayouts().stream().map(member -> member.name().orElseThrow()).forEach(
                    name -> claimField(struct, name, layout.byteOffset(MemoryLayout.PathElement.groupElement(name))));
        }
        for (Tick.Flag flag : Tick.Flag.values()) {
            claimField("Tick", "is_" + flag, Structs.CTick.IS_AIRBORNE + flag.ordinal());
        }
        Map.of("STATUS", Status.values(), "KIND", Values.Kind.values(), "LISTING", Item.Listing.values(),
                "ITEM_SLOT", ItemSlot.values()).forEach((name, all) ->
                        Stream.of(all).forEach(each -> claim("MOLANG_" + name + "_" + each, each.ordinal())));

        Process compiler = new ProcessBuilder("cc", "-fsyntax-only", "-xc", "-").redirectErrorStream(true).start();
        try (var input = compiler.outputWriter()) {
            input.append(claims);
        }
        String messages = new String(compiler.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertEquals(0, compiler.waitFor(), messages);
    }

    @Test
    void platformsHaveTheNamesThatTheBuildGivesThem() {
        assertEquals(List.of("linux-x86_64", "windows-x86_64", "macos-aarch64"),
                List.of(Library.platform("Linux", "amd64"), Library.platform("Windows Server 2022", "amd64"),
                        Library.platform("Mac OS X", "aarch64")));
    }

    private static String letter(String type) {
        return type.contains("*") ? "w" : switch (type.strip().split(" ")[0]) {
            case "size_t", "uint64_t" -> "w";
            case "uint32_t", "enum" -> "i";
            case "float", "bool", "void" -> type.strip().substring(0, 1);
            default -> throw new AssertionError(type);
        };
    }

    private void claimField(String struct, String field, long value) {
        claim("SIZEOF".equals(field) ? "sizeof(Molang" + struct + ")"
                : "offsetof(Molang" + struct + ", " + field.toLowerCase(Locale.ROOT) + ")", value);
    }

    private void claim(String expression, long value) {
        claims.append("_Static_assert(" + expression + " == " + value + ", \"" + expression + "\");\n");
    }
}
