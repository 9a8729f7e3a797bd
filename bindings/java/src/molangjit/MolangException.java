package molangjit;

/** The engine could not do what it was asked, though it was asked in the right way. */
public sealed class MolangException extends RuntimeException permits CompileException {
    private static final long serialVersionUID = 1;

    /** Why it could not. */
    public enum Kind {
        /** An expression, a name or a file is faulty. */
        BAD_CONTENT,
        /** The packs have nothing of that name. */
        NOT_FOUND,
        /** A limit refuses it. */
        REFUSED,
        /** A fault of the library. */
        INTERNAL
    }

    /** Why it could not. */
    private final Kind kind;

    MolangException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    /** {@return why it could not} */
    public Kind kind() {
        return kind;
    }
}
