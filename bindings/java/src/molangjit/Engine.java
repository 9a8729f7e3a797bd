package molangjit;

import static molangjit.Status.check;

import java.util.List;
import molangjit.Handle.Access;
import molangjit.Structs.CPack;

/**
 * The host's queries, a cache of programs, and the layout of their states. Threads may share it, and what it has made
 * still works when it is closed.
 *
 * {@snippet :
 * try (Engine engine = Engine.builder().input("anim_time").build();
 *         Program swing = engine.compile("math.cos(q.anim_time * 90) * 80");
 *         State pig = engine.newState(1)) {
 *     pig.set(engine.slot("q.anim_time"), 2);
 *     float angle = swing.eval(pig);
 * }
 * }
 */
public final class Engine extends NativeObject {
    private final Slot.Owner slots = new Slot.Owner();

    Engine(Handle handle) {
        super(handle);
    }

    /** {@return a builder with no queries} */
    public static EngineBuilder builder() {
        return new EngineBuilder();
    }

    /**
     * {@return one expression, read with the default options}
     * @param source its text
     * @throws CompileException if it is faulty
     */
    public Program compile(String source) {
        return compile(source, Options.DEFAULT);
    }

    /**
     * {@return one expression}
     * @param source its text
     * @param options how to read it
     * @throws CompileException if it is faulty
     */
    public Program compile(String source, Options options) {
        try (Handle own = handle.acquire(); Scratch scratch = Scratch.open()) {
            long text = scratch.string(source);
            long settings = options.write(scratch);
            return new Program(slots, Compiled.make(Native.PROGRAM_FREE, own.host, List.of(source),
                    (out, diagnostics) -> Native.COMPILE.call(own.address, text, settings, out, diagnostics)));
        }
    }

    /**
     * {@return expressions that are evaluated together, read with the default options}
     * @param sources their texts
     * @throws CompileException if any is faulty
     */
    public Fused fuse(List<String> sources) {
        return fuse(sources, Options.DEFAULT);
    }

    /**
     * {@return expressions that are evaluated together}
     * @param sources their texts
     * @param options how to read them
     * @throws CompileException if any is faulty
     */
    public Fused fuse(List<String> sources, Options options) {
        List<String> all = List.copyOf(sources);
        try (Handle own = handle.acquire(); Scratch scratch = Scratch.open()) {
            long texts = scratch.strings(all);
            long settings = options.write(scratch);
            return new Fused(all.size(), Compiled.make(Native.FUSED_FREE, own.host, all,
                    (out, found) -> Native.FUSE.call(own.address, texts, all.size(), settings, out, found)));
        }
    }

    /**
     * {@return the slot of a name in this engine's states and batches}
     * @param name such as {@code v.home.x}, {@code q.position(1)}, {@code c.other} or {@code this}
     * @throws MolangException if it is no such name
     */
    public Slot slot(String name) {
        return slots.find(handle, Native.ENGINE_SLOT, name);
    }

    /** {@return every variable and input that has a slot so far} */
    public List<Slot> slots() {
        return Item.fetch(handle, Native.ENGINE_NAMES, item -> item.toSlot(slots));
    }

    /**
     * Lets the other entities of a batch reach a variable through {@code ->}.
     * @param slot the variable's
     */
    public void publish(Slot slot) {
        try (Handle own = handle.acquire()) {
            check(Native.ENGINE_PUBLISH.call(own.address, slot.indexIn(slots)));
        }
    }

    /**
     * {@return the variables and inputs of one entity}
     * @param entity the host's own number for it, and the seed of its random numbers
     */
    public State newState(long entity) {
        try (Handle own = handle.acquire()) {
            return new State(slots, Handle.create(Native.STATE_FREE, Access.EXCLUSIVE, own.host,
                    out -> Native.STATE_NEW.call(own.address, entity, out)));
        }
    }

    /** {@return a batch with no entities} */
    public Batch newBatch() {
        try (Handle own = handle.acquire()) {
            return new Batch(slots, Handle.create(
                    Native.BATCH_FREE, Access.EXCLUSIVE, own.host, out -> Native.BATCH_NEW.call(own.address, out)));
        }
    }

    /**
     * {@return a stack of packs, read with the default options}
     * @param packs the lowest first
     */
    public Resources load(Pack... packs) {
        return load(List.of(packs), Options.DEFAULT);
    }

    /**
     * {@return a stack of packs} A faulty file is no error, but one of its {@link Resources#problems}.
     * @param packs the lowest first
     * @param options how to read them
     */
    public Resources load(List<Pack> packs, Options options) {
        List<Pack> all = List.copyOf(packs);
        try (Handle own = handle.acquire(); Scratch scratch = Scratch.open()) {
            long list = scratch.array(all, CPack.SIZEOF, (pack, out) -> pack.write(out, scratch));
            long settings = options.write(scratch);
            return new Resources(Handle.create(Native.RESOURCES_FREE, Access.SHARED, own.host,
                    out -> Native.RESOURCES_LOAD.call(own.address, list, all.size(), settings, out)));
        }
    }

    /** Waits for the machine code that another thread is making. Until then, large programs are interpreted. */
    public void finishCompiling() {
        try (Handle own = handle.acquire()) {
            check(Native.ENGINE_FINISH_COMPILING.call(own.address));
        }
    }
}
