package molangjit;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What an expression, a variable or an argument can be. All are immutable. */
public sealed interface Value {
    /** What a variable is until it is set. */
    Value UNSET = new Unset();

    /**
     * {@return a number}
     * @param number its value
     */
    static Value of(float number) {
        return new Num(number);
    }

    /**
     * {@return a string}
     * @param text its text
     */
    static Value of(String text) {
        return new Str(text);
    }

    /**
     * A number.
     * @param number its value
     */
    record Num(float number) implements Value { }

    /**
     * A string.
     * @param text its text
     */
    record Str(String text) implements Value { }

    /**
     * A texture, a geometry or a material.
     * @param name such as {@code texture.default}
     */
    record Resource(String name) implements Value { }

    /**
     * An entity.
     * @param id the host's number for it
     */
    record Entity(long id) implements Value { }

    /**
     * A list of entities, as {@code for_each} takes.
     * @param ids the host's numbers for them
     */
    record EntityList(List<Long> ids) implements Value {
        /** Copies the list. */
        public EntityList {
            ids = List.copyOf(ids);
        }
    }

    /**
     * A struct.
     * @param members its values by name
     */
    record Struct(Map<String, Value> members) implements Value {
        /** Copies the map. */
        public Struct {
            members = Collections.unmodifiableMap(new LinkedHashMap<>(members));
        }
    }

    /** No value. */
    record Unset() implements Value { }
}
