package molangjit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import molangjit.Structs.CFile;
import molangjit.Structs.CPack;

/** Where a pack or an add-on comes from, for {@link Engine#load}. Its bytes are read when it is loaded. */
public final class Pack {
    private final String name;
    private final byte[] archive;
    private final List<Map.Entry<String, byte[]>> files;

    private Pack(String name, byte[] archive, List<Map.Entry<String, byte[]>> files) {
        this.name = Objects.requireNonNull(name);
        this.archive = archive;
        this.files = files;
    }

    /**
     * {@return a folder, an archive or a lone file} A folder or an archive may also be on another file system, such
     * as that of a mod's jar, and is then read into memory now.
     * @param path its place
     * @throws UncheckedIOException if it is on another file system, and cannot be read
     */
    public static Pack of(Path path) {
        if (path.getFileSystem() == FileSystems.getDefault()) {
            return new Pack(path.toString(), null, null);
        }
        try {
            return Files.isDirectory(path)
                    ? ofFiles(path.toString(), readFolder(path))
                    : ofArchive(path.toString(), Files.readAllBytes(path));
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    /**
     * {@return a zip archive in memory}
     * @param name its name in messages
     * @param bytes the archive
     */
    public static Pack ofArchive(String name, byte[] bytes) {
        return new Pack(name, Objects.requireNonNull(bytes), null);
    }

    /**
     * {@return files in memory}
     * @param name its name in messages
     * @param files their bytes by their paths within the pack, with {@code /}
     */
    public static Pack ofFiles(String name, Map<String, byte[]> files) {
        return new Pack(name, null, List.copyOf(new TreeMap<>(files).entrySet()));
    }

    private static Map<String, byte[]> readFolder(Path folder) throws IOException {
        Map<String, byte[]> found = new TreeMap<>();
        try (Stream<Path> all = Files.walk(folder)) {
            for (Path file : all.filter(Files::isRegularFile).toList()) {
                String within = folder.relativize(file).toString();
                found.put(within.replace(folder.getFileSystem().getSeparator(), "/"), Files.readAllBytes(file));
            }
        }
        return found;
    }

    void write(long out, Scratch scratch) {
        Memory.putLong(out + CPack.PATH, scratch.string(name));
        if (archive != null) {
            Memory.putLong(out + CPack.BYTES, scratch.bytes(archive));
            Memory.putLong(out + CPack.BYTE_COUNT, archive.length);
        } else if (files != null) {
            Memory.putLong(out + CPack.FILES, scratch.array(files, CFile.SIZEOF, (file, at) -> {
                Memory.putLong(at + CFile.PATH, scratch.string(file.getKey()));
                Memory.putLong(at + CFile.BYTES, scratch.bytes(file.getValue()));
                Memory.putLong(at + CFile.BYTE_COUNT, file.getValue().length);
            }));
            Memory.putLong(out + CPack.FILE_COUNT, files.size());
        }
    }
}
