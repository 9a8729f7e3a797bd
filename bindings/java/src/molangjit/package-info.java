/**
 * Expressions, packs, crowds and particles. An {@link molangjit.Engine} makes all the rest.
 *
 * <p>No argument may be null unless its method says so. A wrong index, a short buffer, a slot or object of another
 * engine, or a string with a NUL or half a surrogate pair is an {@link java.lang.IllegalArgumentException}.
 *
 * <p>Bulk data is in a {@code float[]} or a {@link java.lang.foreign.MemorySegment}, in the machine's byte order, as
 * {@link molangjit.Layouts} describes. {@link java.lang.foreign.MemorySegment#ofBuffer} views any NIO buffer so.
 */
package molangjit;
