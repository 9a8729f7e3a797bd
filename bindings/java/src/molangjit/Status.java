package molangjit;

import java.lang.invoke.MethodHandle;

/** Turns the status of a native call into an exception. */
enum Status {
    OK, BAD_ARGUMENT, SHORT_BUFFER, BAD_CONTENT, NOT_FOUND, REFUSED, CALLBACK_FAILED, INTERNAL;

    private static final MethodHandle LAST_ERROR = Native.LAST_ERROR.link();

    static {
        // The message belongs to the system's thread, which a virtual thread may leave whenever it blocks. So all that
        // reads it is loaded and linked before any call can fail.
        lastError();
    }

    /** Initialises this class, and so loads the library. */
    static void prepare() {
        assert LAST_ERROR != null;
    }

    static void check(long status) {
        check(status, Local.get());
    }

    /** Nothing that may block can come between a native call and this. */
    static void check(long status, Local local) {
        if (status != 0 || local.hasFailure()) {
            throw failure(status, local);
        }
    }

    /** The same, but a short buffer only gives false. */
    static boolean fits(long status) {
        boolean isShort = status == SHORT_BUFFER.ordinal();
        check(isShort ? 0 : status);
        return !isShort;
    }

    /** Throws anything as it is, though it be a checked exception. */
    @SuppressWarnings("unchecked")
    static <T extends Throwable> RuntimeException rethrow(Throwable thrown) throws T {
        throw (T) thrown;
    }

    private static RuntimeException failure(long status, Local local) {
        if (local.hasFailure()) {
            throw rethrow(local.takeFailure());
        }
        String message = lastError();
        return switch (values()[(int) status]) {
            case BAD_ARGUMENT, SHORT_BUFFER -> new IllegalArgumentException(message);
            case BAD_CONTENT -> new MolangException(MolangException.Kind.BAD_CONTENT, message);
            case NOT_FOUND -> new MolangException(MolangException.Kind.NOT_FOUND, message);
            case REFUSED -> new MolangException(MolangException.Kind.REFUSED, message);
            default -> new MolangException(MolangException.Kind.INTERNAL, message);
        };
    }

    private static String lastError() {
        try {
            return Memory.ALL.getString((long) LAST_ERROR.invokeExact());
        } catch (Throwable thrown) {
            throw rethrow(thrown);
        }
    }
}
