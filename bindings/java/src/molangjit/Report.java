package molangjit;

/**
 * Something that went wrong while an entity of a batch or a crowd ran, such as a read of an unset variable.
 * @param index the entity's index
 * @param message what happened
 */
public record Report(int index, String message) { }
