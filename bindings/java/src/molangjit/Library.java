package molangjit;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Finds and loads the native library. */
final class Library {
    private static final String PROPERTY = "molangjit.library";

    private Library() { }

    @SuppressWarnings("restricted")
    static SymbolLookup load() {
        String chosen = System.getProperty(PROPERTY);
        try {
            return chosen == null ? loadBundled() : SymbolLookup.libraryLookup(Path.of(chosen), Arena.global());
        } catch (IOException | IllegalArgumentException cause) {
            throw (Error) failure("cannot load its native library (" + cause + ")").initCause(cause);
        }
    }

    /** The name of the jar's folder for a system. The build script gives the same names. */
    static String platform(String os, String arch) {
        String system = os.toLowerCase(Locale.ROOT).split(" ")[0];
        return ("mac".equals(system) ? "macos" : system) + "-" + ("amd64".equals(arch) ? "x86_64" : arch);
    }

    @SuppressWarnings("restricted")
    private static SymbolLookup loadBundled() throws IOException {
        String platform = platform(System.getProperty("os.name"), System.getProperty("os.arch"));
        String name = System.mapLibraryName("molang");
        try (InputStream bundled = Library.class.getResourceAsStream("natives/" + platform + "/" + name)) {
            if (bundled == null) {
                throw failure("has no native library for " + platform + " in this jar");
            }
            // Only its owner can enter a temporary folder, so nobody can swap the file before it is loaded.
            Path folder = Files.createTempDirectory("molang-jit");
            Path file = folder.resolve(name);
            try {
                Files.copy(bundled, file);
                return SymbolLookup.libraryLookup(file, Arena.global());
            } finally {
                // Windows refuses while the library is loaded, and the file then stays.
                file.toFile().delete();
                folder.toFile().delete();
            }
        }
    }

    private static UnsatisfiedLinkError failure(String what) {
        return new UnsatisfiedLinkError("molang-jit " + what + "; -D" + PROPERTY + "=FILE chooses another");
    }
}
