package molangjit;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import molangjit.Handle.Access;
import molangjit.Structs.CEngineOptions;

/** Says how the host answers queries. {@link Engine#builder} gives one. */
public final class EngineBuilder {
    private final List<Host.Binding> bindings = new ArrayList<>();
    private final List<String> namespaces = new ArrayList<>();
    private World world;
    private boolean allInputs;
    private boolean interprets;

    EngineBuilder() { }

    /**
     * Makes a query an input, whose {@link Slot} the host writes. That is much faster than a callback.
     * @param name such as {@code health} or {@code mod.lean}
     * @return this
     */
    public EngineBuilder input(String name) {
        return bind(name, null, null, false);
    }

    /**
     * Makes an input of every documented query that has no callback.
     * @return this
     */
    public EngineBuilder allInputs() {
        allInputs = true;
        return this;
    }

    /**
     * Answers a query with a number.
     * @param name as for {@link #input}
     * @param query its callback
     * @return this
     */
    public EngineBuilder query(String name, NumberQuery query) {
        return bind(name, Objects.requireNonNull(query), null, false);
    }

    /**
     * The same for a callback that has no effect, and gives one answer for the same entity and arguments during an
     * evaluation. Repeated calls are made once.
     * @param name as for {@link #input}
     * @param query its callback
     * @return this
     */
    public EngineBuilder pureQuery(String name, NumberQuery query) {
        return bind(name, Objects.requireNonNull(query), null, true);
    }

    /**
     * Answers a query with a value of any kind.
     * @param name as for {@link #input}
     * @param query its callback
     * @return this
     */
    public EngineBuilder valueQuery(String name, ValueQuery query) {
        return bind(name, null, Objects.requireNonNull(query), false);
    }

    /**
     * As {@link #pureQuery}, for a value of any kind.
     * @param name as for {@link #input}
     * @param query its callback
     * @return this
     */
    public EngineBuilder pureValueQuery(String name, ValueQuery query) {
        return bind(name, null, Objects.requireNonNull(query), true);
    }

    /**
     * Adds a prefix whose names read 0 unless they are bound.
     * @param prefix such as {@code ysm}
     * @return this
     */
    public EngineBuilder namespace(String prefix) {
        namespaces.add(prefix);
        return this;
    }

    /**
     * Says how {@code ->} reaches other entities.
     * @param others the host's entities
     * @return this
     */
    public EngineBuilder world(World others) {
        world = Objects.requireNonNull(others);
        return this;
    }

    /**
     * Makes no machine code. The results are the same.
     * @return this
     */
    public EngineBuilder interpretOnly() {
        interprets = true;
        return this;
    }

    /**
     * {@return a new engine}
     * @throws MolangException if a name is faulty
     */
    public Engine build() {
        Host host = new Host(bindings, world);
        List<String> prefixes = List.copyOf(namespaces);
        try (Scratch scratch = Scratch.open()) {
            long options = scratch.allocate(CEngineOptions.SIZEOF);
            host.write(options, scratch);
            Memory.putLong(options + CEngineOptions.NAMESPACES, scratch.strings(prefixes));
            Memory.putLong(options + CEngineOptions.NAMESPACE_COUNT, prefixes.size());
            Memory.putBool(options + CEngineOptions.ALL_INPUTS, allInputs);
            Memory.putBool(options + CEngineOptions.INTERPRETS, interprets);
            return new Engine(Handle.create(
                    Native.ENGINE_FREE, Access.SHARED, host, out -> Native.ENGINE_NEW.call(options, out)));
        }
    }

    private EngineBuilder bind(String name, NumberQuery number, ValueQuery value, boolean isPure) {
        bindings.add(new Host.Binding(name, number, value, isPure));
        return this;
    }
}
