package molangjit;

import java.io.Serializable;

/**
 * A fault in an expression. {@code source.substring(start, end)} is the part that it is about.
 * @param severity how bad it is
 * @param code its kind, such as {@code syntax}
 * @param message what is wrong
 * @param help what may mend it, or the empty string
 * @param expression the place of its source among those that were fused, or 0
 * @param start the index of its first char
 * @param end the index after its last char
 */
public record Diagnostic(Severity severity, String code, String message, String help, int expression, int start,
        int end) implements Serializable { }
