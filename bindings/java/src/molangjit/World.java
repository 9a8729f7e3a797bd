package molangjit;

/** How {@code ->} reaches entities outside the state, batch or crowd that is evaluated. */
public interface World {
    /**
     * {@return whether an entity still exists}
     * @param entity the host's number for it
     */
    default boolean isAlive(long entity) {
        return true;
    }

    /**
     * {@return another entity's variable or input}
     * @param entity the host's number for it
     * @param name the full name, such as {@code variable.wool}
     */
    default Value get(long entity, String name) {
        return Value.UNSET;
    }

    /**
     * Writes another entity's variable. By default that does nothing.
     * @param entity the host's number for it
     * @param name the full name
     * @param value its new value
     */
    default void set(long entity, String name, Value value) { }
}
