package molangjit;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import molangjit.Structs.CArray;
import molangjit.Structs.COptions;

/** How expressions and packs are read. It is immutable. */
public final class Options {
    /** The latest version or each pack's own, and the game's leniency. */
    public static final Options DEFAULT = builder().build();

    private final String version;
    private final String subpack;
    private final List<Array> arrays;
    private final boolean isJava;
    private final boolean isStrict;
    private final boolean unsetIsZero;

    private record Array(String name, List<String> elements) { }

    private Options(Builder builder) {
        version = builder.version;
        subpack = builder.subpack;
        arrays = List.copyOf(builder.arrays);
        isJava = builder.isJava;
        isStrict = builder.isStrict;
        unsetIsZero = builder.unsetIsZero;
    }

    /** {@return a builder with the defaults} */
    public static Builder builder() {
        return new Builder();
    }

    long write(Scratch scratch) {
        long out = scratch.allocate(COptions.SIZEOF);
        Memory.putLong(out + COptions.VERSION, scratch.stringOrNull(version));
        Memory.putLong(out + COptions.SUBPACK, scratch.stringOrNull(subpack));
        Memory.putLong(out + COptions.ARRAYS, scratch.array(arrays, CArray.SIZEOF, (array, at) -> {
            Memory.putLong(at + CArray.NAME, scratch.string(array.name));
            Memory.putLong(at + CArray.ELEMENTS, scratch.strings(array.elements));
            Memory.putLong(at + CArray.ELEMENT_COUNT, array.elements.size());
        }));
        Memory.putLong(out + COptions.ARRAY_COUNT, arrays.size());
        Memory.putBool(out + COptions.IS_JAVA, isJava);
        Memory.putBool(out + COptions.IS_STRICT, isStrict);
        Memory.putBool(out + COptions.UNSET_IS_ZERO, unsetIsZero);
        return out;
    }

    /** Collects options. Each method returns this builder. */
    public static final class Builder {
        private final List<Array> arrays = new ArrayList<>();
        private String version;
        private String subpack;
        private boolean isJava;
        private boolean isStrict;
        private boolean unsetIsZero;

        private Builder() { }

        /**
         * Reads as a version of the game does.
         * @param engineVersion such as {@code 1.18.10}
         * @return this
         */
        public Builder version(String engineVersion) {
            version = Objects.requireNonNull(engineVersion);
            return this;
        }

        /**
         * Loads a subpack too. Expressions have no use for it.
         * @param folder its folder in {@code subpacks}
         * @return this
         */
        public Builder subpack(String folder) {
            subpack = Objects.requireNonNull(folder);
            return this;
        }

        /**
         * Adds an array that expressions may index as {@code array.NAME[i]}. Packs have no use for it.
         * @param name its name
         * @param elements such as {@code 1}, {@code texture.a} or {@code array.other}
         * @return this
         */
        public Builder array(String name, List<String> elements) {
            arrays.add(new Array(name, List.copyOf(elements)));
            return this;
        }

        /**
         * Reads the dialect of Java mods.
         * @return this
         */
        public Builder javaDialect() {
            isJava = true;
            return this;
        }

        /**
         * Makes an error of what the game only warns of.
         * @return this
         */
        public Builder strict() {
            isStrict = true;
            return this;
        }

        /**
         * Has an unset variable read 0, where the game ends the script.
         * @return this
         */
        public Builder unsetIsZero() {
            unsetIsZero = true;
            return this;
        }

        /** {@return the options so far} */
        public Options build() {
            return new Options(this);
        }
    }
}
