import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import molangjit.Crowd;
import molangjit.Draws;
import molangjit.Engine;
import molangjit.EntityType;
import molangjit.Layouts;
import molangjit.Movement;
import molangjit.Pack;
import molangjit.Program;
import molangjit.Resources;
import molangjit.Slot;
import molangjit.State;
import molangjit.Tick;

/** Times the frames of 10,000 walking entities of one type, and a callback. Its arguments are a pack and the type. */
final class Frames {
    private static final int ENTITIES = 10_000;
    private static final float SECONDS = 1f / 60;
    private static final List<String> INPUTS = List.of("query.life_time", "query.modified_distance_moved",
            "query.modified_move_speed", "query.target_x_rotation", "query.target_y_rotation", "query.is_baby");

    private final Crowd crowd;
    private final Slot[] slots;
    private final float[][] columns;
    private final float[] transforms = new float[12 * ENTITIES];
    private final Movement[] movements = new Movement[ENTITIES];
    private float time;

    private Frames(EntityType type) {
        crowd = type.newCrowd();
        slots = type.inputs().stream().filter(slot -> INPUTS.contains(slot.name())).toArray(Slot[]::new);
        columns = new float[slots.length][ENTITIES];
        for (int entity = 0; entity < ENTITIES; entity++) {
            crowd.spawn(entity);
            movements[entity] = new Movement(Tick.at(entity % 100, 0, entity / 100));
        }
        move();
        crowd.update(SECONDS);
    }

    public static void main(String[] arguments) {
        try (Engine engine = Engine.builder().build(); Resources packs = engine.load(Pack.of(Path.of(arguments[0])))) {
            Frames frames = new Frames(packs.type(arguments[1]));
            engine.finishCompiling();
            frames.report();
        }
        try (Engine engine = Engine.builder().query("health", call -> call.entity() + call.number(0)).build()) {
            Program program = engine.compile("q.health(2) * 3");
            State state = engine.newState(1);
            print("callback", Timing.fastest(() -> {
                for (int entity = 0; entity < ENTITIES; entity++) {
                    program.eval(state);
                }
            }));
        }
    }

    private static void print(String name, double nanoseconds) {
        System.out.printf(Locale.ROOT, "{\"name\":\"%s\",\"ns_per_entity\":%.1f}%n", name, nanoseconds / ENTITIES);
    }

    private void report() {
        int room = 2 * crowd.matrixCount();
        MemorySegment places = Arena.ofAuto().allocateFrom(ValueLayout.JAVA_FLOAT, transforms);
        MemorySegment ranges = Arena.ofAuto().allocate(Layouts.RANGE, ENTITIES);
        MemorySegment matrices = Arena.ofAuto().allocate(room * Layouts.MATRIX.byteSize(), 64);
        print("frame", Timing.fastest(this::prepare, () -> {
            update();
            crowd.matrices(places, ranges, matrices);
        }));

        int[] rangeArray = new int[2 * ENTITIES];
        float[] matrixArray = new float[12 * room];
        print("frame-arrays", Timing.fastest(this::prepare, () -> {
            update();
            crowd.matrices(transforms, rangeArray, matrixArray);
        }));

        Draws draws = new Draws();
        print("draws", Timing.fastest(() -> {
            for (int entity = 0; entity < ENTITIES; entity++) {
                crowd.draws(entity, draws);
            }
        }));
        print("movement", Timing.fastest(this::move));
    }

    /** Works out the next frame's columns, as a game's own logic would. */
    private void prepare() {
        time += SECONDS;
        for (int input = 0; input < slots.length; input++) {
            for (int entity = 0; entity < ENTITIES; entity++) {
                float share = entity * 37 % 1024 / 1024f;
                columns[input][entity] = switch (slots[input].name()) {
                    case "query.is_baby" -> entity % 10 == 0 ? 1 : 0;
                    case "query.modified_move_speed" -> 0.3f + 0.5f * share;
                    case "query.life_time", "query.modified_distance_moved" -> 3600 * share + time;
                    default -> 30 * (float) Math.sin(time + 6 * share);
                };
            }
        }
    }

    private void update() {
        for (int input = 0; input < slots.length; input++) {
            crowd.fill(slots[input], columns[input]);
        }
        crowd.update(SECONDS);
    }

    private void move() {
        for (int entity = 0; entity < ENTITIES; entity++) {
            crowd.setMovement(entity, movements[entity], 0.5f);
            movements[entity].transform(0.5f, Movement.Origin.ZERO, 1, transforms, entity);
        }
    }
}
