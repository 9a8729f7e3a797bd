package molangjit;

/**
 * A fault in a pack.
 * @param severity how bad it is
 * @param code its kind
 * @param message what is wrong
 * @param help what may mend it, or the empty string
 * @param file its file, with its pack
 * @param line its line from 1, or 0 if it has none
 * @param column its column from 1, or 0 if it has none
 */
public record Problem(Severity severity, String code, String message, String help, String file, int line,
        int column) { }
