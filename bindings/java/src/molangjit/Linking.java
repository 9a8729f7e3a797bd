package molangjit;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Collections;

/** Makes calls to and from C, of the signatures that {@link Native} describes. */
final class Linking {
    private static final SymbolLookup SYMBOLS = Library.load();
    private static final Linker LINKER = Linker.nativeLinker();
    private static final int WORDS = 6;
    private static final MethodType UNIFORM = MethodType.methodType(long.class, Collections.nCopies(WORDS, long.class))
            .appendParameterTypes(MemorySegment.class, MemorySegment.class, MemorySegment.class);
    private static final MethodHandle FLOAT_OF_BITS = find(MethodHandles.lookup(), Float.class, "intBitsToFloat",
            MethodType.methodType(float.class, int.class));

    private Linking() { }

    @SuppressWarnings("restricted")
    static MethodHandle downcall(String symbol, String signature, Linker.Option... options) {
        MemorySegment address = SYMBOLS.find(symbol).orElseThrow(
                () -> new UnsatisfiedLinkError("the native library of molang-jit has no " + symbol));
        return LINKER.downcallHandle(address, describe(signature), options);
    }

    /** The address of a C function that calls a static method of the lookup's class. It is never freed. */
    @SuppressWarnings("restricted")
    static long upcall(MethodHandles.Lookup lookup, String method, String signature) {
        FunctionDescriptor descriptor = describe(signature);
        MethodHandle target = find(lookup, lookup.lookupClass(), method, descriptor.toMethodType());
        return LINKER.upcallStub(target, descriptor, Arena.global()).address();
    }

    /** Adapts a function to take its scalars as six longs and then its buffers, so one call site serves for all. */
    static MethodHandle uniform(MethodHandle function) {
        MethodHandle adapted = function;
        MethodType type = function.type().changeReturnType(long.class);
        int[] places = new int[type.parameterCount()];
        int word = 0;
        int buffer = WORDS;
        for (int at = 0; at < places.length; at++) {
            if (type.parameterType(at) == float.class) {
                adapted = MethodHandles.filterArguments(adapted, at, FLOAT_OF_BITS);
            }
            places[at] = type.parameterType(at).isPrimitive() ? word++ : buffer++;
            type = type.changeParameterType(at, UNIFORM.parameterType(places[at]));
        }
        return MethodHandles.permuteArguments(MethodHandles.explicitCastArguments(adapted, type), UNIFORM, places);
    }

    private static MethodHandle find(MethodHandles.Lookup lookup, Class<?> owner, String name, MethodType type) {
        try {
            return lookup.findStatic(owner, name, type);
        } catch (ReflectiveOperationException cause) {
            throw new LinkageError(name, cause);
        }
    }

    private static FunctionDescriptor describe(String signature) {
        MemoryLayout[] parameters = signature.chars().skip(2).mapToObj(Linking::layout).toArray(MemoryLayout[]::new);
        char result = signature.charAt(0);
        return result == 'v'
                ? FunctionDescriptor.ofVoid(parameters)
                : FunctionDescriptor.of(layout(result), parameters);
    }

    private static MemoryLayout layout(int letter) {
        return switch (letter) {
            case 'w' -> ValueLayout.JAVA_LONG;
            case 'i' -> ValueLayout.JAVA_INT;
            case 'b' -> ValueLayout.JAVA_BOOLEAN;
            case 'f' -> ValueLayout.JAVA_FLOAT;
            case 'm', 'h' -> ValueLayout.ADDRESS;
            default -> throw new AssertionError(letter);
        };
    }
}
