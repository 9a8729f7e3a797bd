package molangjit;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import molangjit.Structs.CText;
import molangjit.Structs.CValue;

/** Converts between values and {@code MolangValue}. */
final class Values {
    enum Kind { NUMBER, STRING, RESOURCE, ENTITY, ENTITIES, STRUCT, UNSET }

    private static final Kind[] KINDS = Kind.values();

    private Values() { }

    static Value read(long value) {
        int count = Memory.getCount(value + CValue.COUNT);
        return switch (KINDS[Memory.getInt(value + CValue.KIND)]) {
            case NUMBER -> new Value.Num(Memory.getFloat(value + CValue.NUMBER));
            case STRING -> new Value.Str(Texts.readName(value + CValue.TEXT));
            case RESOURCE -> new Value.Resource(Texts.readName(value + CValue.TEXT));
            case ENTITY -> new Value.Entity(Memory.getLong(value + CValue.ENTITY));
            case ENTITIES -> new Value.EntityList(
                    Memory.getList(Memory.getLong(value + CValue.ENTITIES), count, Long.BYTES, Memory::getLong));
            case STRUCT -> readStruct(value, count);
            case UNSET -> Value.UNSET;
        };
    }

    static long write(Value value, Scratch scratch) {
        long out = scratch.allocate(CValue.SIZEOF);
        write(value, out, scratch);
        return out;
    }

    static long write(float number, Scratch scratch) {
        long out = scratch.allocate(CValue.SIZEOF);
        Memory.putFloat(out + CValue.NUMBER, number);
        return out;
    }

    /** Fills in the result of a callback. */
    static void answer(Value value, long result, Local local) {
        write(Objects.requireNonNull(value, "a callback gave null"), result, local.answer());
    }

    private static Value readStruct(long value, int count) {
        long names = Memory.getLong(value + CValue.NAMES);
        long members = Memory.getLong(value + CValue.MEMBERS);
        Map<String, Value> all = new LinkedHashMap<>();
        for (long at = 0; at < count; at++) {
            all.put(Texts.readName(names + at * CText.SIZEOF), read(members + at * CValue.SIZEOF));
        }
        return new Value.Struct(all);
    }

    private static void write(Value value, long out, Scratch scratch) {
        Kind kind = switch (value) {
            case Value.Num(float number) -> {
                Memory.putFloat(out + CValue.NUMBER, number);
                yield Kind.NUMBER;
            }
            case Value.Str(String text) -> {
                scratch.putText(out + CValue.TEXT, text);
                yield Kind.STRING;
            }
            case Value.Resource(String name) -> {
                scratch.putText(out + CValue.TEXT, name);
                yield Kind.RESOURCE;
            }
            case Value.Entity(long id) -> {
                Memory.putLong(out + CValue.ENTITY, id);
                yield Kind.ENTITY;
            }
            case Value.EntityList(List<Long> ids) -> {
                long list = scratch.array(ids, Long.BYTES, (id, at) -> Memory.putLong(at, id));
                Memory.putLong(out + CValue.ENTITIES, list);
                Memory.putLong(out + CValue.COUNT, ids.size());
                yield Kind.ENTITIES;
            }
            case Value.Struct(Map<String, Value> members) -> {
                Memory.putLong(out + CValue.NAMES, scratch.array(
                        List.copyOf(members.keySet()), CText.SIZEOF, (name, at) -> scratch.putText(at, name)));
                Memory.putLong(out + CValue.MEMBERS, scratch.array(
                        List.copyOf(members.values()), CValue.SIZEOF, (member, at) -> write(member, at, scratch)));
                Memory.putLong(out + CValue.COUNT, members.size());
                yield Kind.STRUCT;
            }
            case Value.Unset() -> Kind.UNSET;
        };
        Memory.putInt(out + CValue.KIND, kind.ordinal());
    }
}
