package molangjit;

import static java.lang.foreign.MemorySegment.NULL;

import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Locale;

/**
 * The functions of {@code molang.h}, each linked when it is first called.
 *
 * <p>A signature has a letter for the result, and one for each parameter: {@code w} is a pointer or another 64-bit
 * word, {@code i} 32 bits, {@code b} a bool, {@code f} a float and {@code v} nothing. {@code m} is the host's buffer,
 * which the linker keeps open during the call. So is {@code h}, which may also be on the Java heap: such a function
 * calls nothing back, and only takes the time to go through its buffer.
 */
enum Native {
    BATCH_FILL("i:wihw"), BATCH_FREE("v:w"), BATCH_GET("i:wwiw"), BATCH_LEN("w:w"), BATCH_NEW("i:ww"),
    BATCH_PUSH("i:ww"), BATCH_REMOVE("i:ww"), BATCH_SET("i:wwiw"), BATCH_TAKE_REPORTS("i:ww"),
    COMPILE("i:wwwww"),
    CROWDS_UPDATE("i:wwwwf"), CROWD_ATTACH("i:wwwi"), CROWD_BODIES("i:whww"), CROWD_CHANNELS("i:whww"),
    CROWD_DESPAWN("i:ww"), CROWD_DRAWS("i:wwwww"), CROWD_FILL("i:wihw"), CROWD_FREE("v:w"), CROWD_GET("i:wwiw"),
    CROWD_LEN("w:w"), CROWD_MATRICES("i:whhwhww"), CROWD_MODEL_MATRICES("i:wwwhww"), CROWD_NEW("i:ww"),
    CROWD_PARTS("i:wwwwww"), CROWD_PLAY("i:www"), CROWD_SET("i:wwiw"), CROWD_SET_MOVEMENT("i:wwwf"),
    CROWD_SET_SEEN("i:wwb"), CROWD_SOUNDS("i:wwww"), CROWD_SPAWN("i:ww"), CROWD_STATES("i:www"), CROWD_STOP("i:www"),
    CROWD_TAKE_REPORTS("i:ww"), CROWD_UPDATE("i:wf"), CROWD_WEAR("i:www"),
    ENGINE_FINISH_COMPILING("i:w"), ENGINE_FREE("v:w"), ENGINE_NAMES("i:ww"), ENGINE_NEW("i:ww"),
    ENGINE_PUBLISH("i:wi"), ENGINE_SLOT("i:www"),
    EVAL("i:www"), EVAL_BATCH("i:wwmw"), EVAL_FUSED("i:wwmw"), EVAL_VALUE("i:www"),
    FUSE("i:wwwwww"),
    FUSED_FREE("v:w"),
    LAST_ERROR("w:"),
    LIST_FREE("v:w"), LIST_GET("i:www"), LIST_LEN("w:w"),
    MODEL_BONES("i:ww"), MODEL_BOUNDS("i:ww"), MODEL_IMAGES("i:ww"), MODEL_MESH("i:wwww"),
    MOVEMENT_FREE("v:w"), MOVEMENT_NEW("i:ww"), MOVEMENT_SWING("i:w"), MOVEMENT_TICK("i:ww"),
    MOVEMENT_TRANSFORM("i:wfwfw"),
    PARTICLES_EMIT("i:www"), PARTICLES_FOLLOW("i:wwmw"), PARTICLES_FREE("v:w"), PARTICLES_INPUTS("i:www"),
    PARTICLES_INSTANCES("i:wwhww"), PARTICLES_IS_ALIVE("b:ww"), PARTICLES_NEW("i:www"), PARTICLES_PLACE("i:www"),
    PARTICLES_QUADS("i:wwwhww"), PARTICLES_SET("i:wwww"), PARTICLES_SOUNDS("i:wwww"), PARTICLES_SPRITES("i:www"),
    PARTICLES_START("i:wwww"), PARTICLES_STOP("i:ww"), PARTICLES_TAKE_REPORTS("i:ww"), PARTICLES_UPDATE("i:wfww"),
    PROGRAM_FREE("v:w"), PROGRAM_READS("i:ww"),
    RESOURCES_FREE("v:w"), RESOURCES_LIST("i:wiw"), RESOURCES_LOAD("i:wwwww"), RESOURCES_TEXTURE("i:wwwwww"),
    SKIN_FREE("v:w"), SKIN_NEW("i:wwwwww"),
    STATE_FREE("v:w"), STATE_GET("i:wiw"), STATE_NEW("i:www"), STATE_SET("i:wiw"), STATE_SET_NUMBER("i:wif"),
    STATE_TAKE_REPORTS("i:ww"),
    TYPE_ATTACHABLE("i:wwwbw"), TYPE_FREE("v:w"), TYPE_LIST("i:wiw"), TYPE_NEW("i:www"), TYPE_PLAYING("i:wwww"),
    TYPE_SKINNABLE("i:www"), TYPE_SLOT("i:www"), TYPE_TEXTURE("i:www");

    private final String signature;
    private volatile MethodHandle usual;
    private volatile MethodHandle onHeap;

    Native(String signature) {
        this.signature = signature;
    }

    /** How a float is passed to {@code call}. */
    static long bits(float number) {
        return Float.floatToRawIntBits(number);
    }

    String symbol() {
        return "molang_" + name().toLowerCase(Locale.ROOT);
    }

    String signature() {
        return signature;
    }

    /** A handle of the function's own type, for a caller that keeps it as a constant. */
    MethodHandle link(Linker.Option... options) {
        return Linking.downcall(symbol(), signature, options);
    }

    /** The same for a function that takes under a microsecond and calls nothing back, which is cheaper to enter. */
    MethodHandle linkShort() {
        return link(Linker.Option.critical(false));
    }

    long call(long a) {
        return invoke(a, 0, 0, 0, 0, 0, NULL, NULL, NULL);
    }

    long call(long a, long b) {
        return invoke(a, b, 0, 0, 0, 0, NULL, NULL, NULL);
    }

    long call(long a, long b, long c) {
        return invoke(a, b, c, 0, 0, 0, NULL, NULL, NULL);
    }

    long call(long a, long b, long c, long d) {
        return invoke(a, b, c, d, 0, 0, NULL, NULL, NULL);
    }

    long call(long a, long b, long c, long d, long e) {
        return invoke(a, b, c, d, e, 0, NULL, NULL, NULL);
    }

    long call(long a, long b, long c, long d, long e, long f) {
        return invoke(a, b, c, d, e, f, NULL, NULL, NULL);
    }

    long call(long a, MemorySegment x, long b, long c) {
        return invoke(a, b, c, 0, 0, 0, x, NULL, NULL);
    }

    long call(long a, long b, MemorySegment x, long c) {
        return invoke(a, b, c, 0, 0, 0, x, NULL, NULL);
    }

    long call(long a, long b, MemorySegment x, long c, long d) {
        return invoke(a, b, c, d, 0, 0, x, NULL, NULL);
    }

    long call(long a, long b, long c, MemorySegment x, long d, long e) {
        return invoke(a, b, c, d, e, 0, x, NULL, NULL);
    }

    long call(long a, MemorySegment x, MemorySegment y, long b, MemorySegment z, long c, long d) {
        return invoke(a, b, c, d, 0, 0, x, y, z);
    }

    private long invoke(long a, long b, long c, long d, long e, long f,
            MemorySegment x, MemorySegment y, MemorySegment z) {
        MethodHandle function = x.isNative() && y.isNative() && z.isNative() ? usual() : onHeap();
        try {
            return (long) function.invokeExact(a, b, c, d, e, f, x, y, z);
        } catch (Throwable thrown) {
            throw Status.rethrow(thrown);
        }
    }

    private MethodHandle usual() {
        if (usual == null) {
            usual = Linking.uniform(link());
        }
        return usual;
    }

    private MethodHandle onHeap() {
        if (onHeap == null) {
            assert signature.contains("h") : this;
            onHeap = Linking.uniform(link(Linker.Option.critical(true)));
        }
        return onHeap;
    }
}
