package molangjit;

/** How bad a diagnostic or a problem is. */
public enum Severity {
    /** It still runs. */
    WARNING,
    /** It does not. */
    ERROR
}
