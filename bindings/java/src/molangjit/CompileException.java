package molangjit;

import java.util.List;

/** An expression does not compile. */
public final class CompileException extends MolangException {
    private static final long serialVersionUID = 1;

    /** Its errors and warnings. */
    private final Diagnostic[] diagnostics;

    CompileException(String message, List<Diagnostic> diagnostics) {
        super(Kind.BAD_CONTENT, message);
        this.diagnostics = diagnostics.toArray(Diagnostic[]::new);
    }

    /** {@return its errors and warnings, each with its span} */
    public List<Diagnostic> diagnostics() {
        return List.of(diagnostics);
    }
}
