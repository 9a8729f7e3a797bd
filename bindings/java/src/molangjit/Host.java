package molangjit;

import java.util.List;
import molangjit.Structs.CEngineOptions;
import molangjit.Structs.CQuery;
import molangjit.Structs.CValue;
import molangjit.Structs.CWorld;

/** The callbacks of one engine. Every handle that comes of that engine refers to this. The world may be null. */
record Host(List<Binding> bindings, World world) {
    Host {
        // A builder may make many engines. Each registers copies, whose numbers are free again when it is gone.
        bindings = bindings.stream().map(it -> new Binding(it.name, it.number, it.value, it.isPure)).toList();
    }

    /** A query with one of the two kinds of callback, or with neither, which makes it an input. */
    record Binding(String name, NumberQuery number, ValueQuery value, boolean isPure) {
        void write(long out, Scratch scratch) {
            Memory.putLong(out + CQuery.NAME, scratch.string(name));
            if (number != null || value != null) {
                Memory.putLong(out + CQuery.CALLBACK, Upcalls.QUERY);
                Memory.putLong(out + CQuery.USER, Registry.add(this));
                Memory.putBool(out + CQuery.IS_PURE, isPure);
            }
        }

        void answer(Local local, long address, long result) {
            Call call = local.call();
            call.address = address;
            try {
                if (number != null) {
                    Memory.putFloat(result + CValue.NUMBER, (float) number.answer(call));
                } else {
                    Values.answer(value.answer(call), result, local);
                }
            } finally {
                call.address = 0;
            }
        }
    }

    /** Fills in its part of a {@code MolangEngineOptions}. */
    void write(long options, Scratch scratch) {
        Memory.putLong(options + CEngineOptions.QUERIES,
                scratch.array(bindings, CQuery.SIZEOF, (binding, out) -> binding.write(out, scratch)));
        Memory.putLong(options + CEngineOptions.QUERY_COUNT, bindings.size());
        if (world != null) {
            long out = options + CEngineOptions.WORLD;
            Memory.putLong(out + CWorld.USER, Registry.add(this));
            Memory.putLong(out + CWorld.IS_ALIVE, Upcalls.IS_ALIVE);
            Memory.putLong(out + CWorld.GET, Upcalls.GET);
            Memory.putLong(out + CWorld.SET, Upcalls.SET);
        }
    }
}
