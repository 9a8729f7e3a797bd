package molangjit;

import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import molangjit.Structs.CText;

/** Converts between strings and UTF-8. */
final class Texts {
    /** Threads race for its places, which is harmless, as an entry is immutable. */
    private static final Known[] KNOWN = new Known[1 << 12];
    private static final int LONGEST_KNOWN = 256;

    private record Known(MemorySegment bytes, String text) { }

    private Texts() { }

    /** Refuses what C would cut short, or UTF-8 would change. */
    static byte[] encode(String text) {
        for (int at = 0; at < text.length(); at = text.offsetByCodePoints(at, 1)) {
            int point = text.codePointAt(at);
            if (point == 0 || point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                throw new IllegalArgumentException("a string has a NUL or half a surrogate pair at " + at);
            }
        }
        return text.getBytes(StandardCharsets.UTF_8);
    }

    /** The number of chars in the first bytes of a string's UTF-8. */
    static int charIndex(String text, int byteIndex) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return new String(bytes, 0, Math.min(byteIndex, bytes.length), StandardCharsets.UTF_8).length();
    }

    /** Reads a {@code MolangText}. */
    static String read(long text) {
        byte[] bytes = Memory.getBytes(Memory.getLong(text + CText.DATA), Memory.getCount(text + CText.LEN));
        return new String(bytes, StandardCharsets.UTF_8);
    }

    /** The same for a name that comes again in each frame, which then allocates nothing. */
    static String readName(long text) {
        long data = Memory.getLong(text + CText.DATA);
        long length = Memory.getLong(text + CText.LEN);
        if (length == 0 || length > LONGEST_KNOWN) {
            return length == 0 ? "" : read(text);
        }
        int place = Long.hashCode(data * 0x9e3779b97f4a7c15L) & KNOWN.length - 1;
        Known known = KNOWN[place];
        if (known == null || MemorySegment.mismatch(
                Memory.ALL, data, data + length, known.bytes, 0, known.bytes.byteSize()) >= 0) {
            known = new Known(MemorySegment.ofArray(Memory.getBytes(data, (int) length)), read(text));
            KNOWN[place] = known;
        }
        return known.text;
    }
}
