package molangjit;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** A language case as a world, whose other entities are numbered by their places in it. */
final class Case implements World {
    static final long OWN = -1;

    private final JsonObject json;
    private final List<String> others;

    Case(JsonObject json) {
        this.json = json.deepCopy();
        others = List.copyOf(part(json, "entities").keySet());
    }

    static JsonObject part(JsonObject holder, String key) {
        return holder.get(key) instanceof JsonObject found ? found : new JsonObject();
    }

    static boolean isTrue(JsonObject holder, String key) {
        return holder.has(key) && holder.get(key).getAsBoolean();
    }

    EngineBuilder builder() {
        Set<String> names = new TreeSet<>();
        for (long id = OWN; id < others.size(); id++) {
            names.addAll(part(entity(id), "queries").keySet());
        }
        EngineBuilder builder = Engine.builder().world(this);
        names.forEach(name ->
                builder.valueQuery(name, call -> value(part(entity(call.entity()), "queries").get(name))));
        return builder;
    }

    Options.Builder options() {
        Options.Builder options = Options.builder();
        part(json, "arrays").asMap().forEach((name, list) ->
                options.array(name, list.getAsJsonArray().asList().stream().map(JsonElement::getAsString).toList()));
        if (json.has("version")) {
            options.version(json.get("version").getAsString());
        }
        return json.has("dialect") && "java".equals(json.get("dialect").getAsString())
                ? options.javaDialect() : options;
    }

    Value value(JsonElement given) {
        if (given == null || given.isJsonNull()) {
            return Value.UNSET;
        } else if (given instanceof JsonObject object) {
            return compound(object);
        } else if (given.getAsJsonPrimitive().isBoolean()) {
            return Value.of(given.getAsBoolean() ? 1 : 0);
        }
        return given.getAsJsonPrimitive().isString() ? Value.of(given.getAsString()) : Value.of(given.getAsFloat());
    }

    @Override
    public boolean isAlive(long entity) {
        return !isTrue(entity(entity), "removed");
    }

    @Override
    public Value get(long entity, String name) {
        JsonObject holder = publicHolder(entity, name, false);
        return value(holder.get(name.substring(name.lastIndexOf('.') + 1)));
    }

    @Override
    public void set(long entity, String name, Value value) {
        put(publicHolder(entity, name, true), name.substring(name.lastIndexOf('.') + 1), value);
    }

    private static void put(JsonObject holder, String member, Value value) {
        switch (value) {
            case Value.Num(float number) -> holder.addProperty(member, number);
            case Value.Str(String text) -> holder.addProperty(member, text);
            case Value.Struct(Map<String, Value> members) -> {
                holder.add(member, new JsonObject());
                members.forEach((name, inner) -> put(part(holder, member), name, inner));
            }
            default -> throw new AssertionError("no case writes " + value + " to another entity");
        }
    }

    /** The object that has the last part of a name, or a stray one if the variable is not public. */
    private JsonObject publicHolder(long entity, String name, boolean makes) {
        String[] path = name.split("\\.");
        JsonObject holder = entity(entity);
        if (!(holder.get("public") instanceof JsonArray open)
                || open.asList().stream().noneMatch(it -> it.getAsString().equals(path[1]))) {
            return new JsonObject();
        }
        path[0] = "variables";
        for (int at = 0; at < path.length - 1; at++) {
            JsonObject inner = part(holder, path[at]);
            if (makes) {
                holder.add(path[at], inner);
            }
            holder = inner;
        }
        return holder;
    }

    private Value compound(JsonObject object) {
        if (object.has("$entity")) {
            return new Value.Entity(id(object.get("$entity")));
        } else if (object.has("$entities")) {
            return new Value.EntityList(object.getAsJsonArray("$entities").asList().stream().map(this::id).toList());
        } else if (object.has("$number")) {
            return Value.of(object.get("$number").getAsFloat());
        } else if (object.has("$resource")) {
            return new Value.Resource(object.get("$resource").getAsString());
        }
        Map<String, Value> members = new LinkedHashMap<>();
        object.asMap().forEach((name, member) -> members.put(name, value(member)));
        return new Value.Struct(members);
    }

    private long id(JsonElement name) {
        return others.indexOf(name.getAsString());
    }

    private JsonObject entity(long id) {
        return id == OWN ? json : part(part(json, "entities"), others.get((int) id));
    }
}
