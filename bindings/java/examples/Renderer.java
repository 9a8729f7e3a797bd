import java.nio.file.Path;
import java.util.List;
import molangjit.Crowd;
import molangjit.Draws;
import molangjit.Engine;
import molangjit.EntityType;
import molangjit.Mesh;
import molangjit.Movement;
import molangjit.Pack;
import molangjit.Particles;
import molangjit.Resources;
import molangjit.Sprites;
import molangjit.Tick;

/** A renderer's loop over a hundred mobs and their particles. Its arguments are a pack and an entity. */
public final class Renderer {
    private static final int MOBS = 100;
    private static final float SECONDS = 0.05f;

    public static void main(String[] arguments) {
        try (Engine engine = Engine.builder().build();
                Resources packs = engine.load(Pack.of(Path.of(arguments[0])));
                EntityType type = packs.type(arguments[1]);
                Crowd crowd = type.newCrowd();
                Particles particles = packs.newParticles(0)) {
            Mesh mesh = type.models().getFirst().mesh();
            System.out.print(mesh.indices().remaining() / 3 + " triangles, ");
            run(crowd, particles);
        }
    }

    private static void run(Crowd crowd, Particles particles) {
        Movement[] movements = new Movement[MOBS];
        for (int mob = 0; mob < MOBS; mob++) {
            movements[crowd.spawn(mob)] = new Movement(Tick.at(mob, 0, 0));
        }
        float[] transforms = new float[12 * MOBS];
        int[] ranges = new int[2 * MOBS];
        float[] matrices = {};
        Draws draws = new Draws();
        List<Sprites> sprites = List.of();

        for (int frame = 0; frame < 32; frame++) {
            for (int mob = 0; mob < MOBS; mob++) {
                movements[mob].tick(Tick.at(mob, 0, frame * 0.1));
                crowd.setMovement(mob, movements[mob], 1);
                movements[mob].transform(1, Movement.Origin.ZERO, 1, transforms, mob);
            }
            crowd.update(SECONDS);
            if (matrices.length < 12 * crowd.matrixCount()) {
                matrices = new float[12 * crowd.matrixCount()];
            }
            crowd.matrices(transforms, ranges, matrices);
            for (int mob = 0; mob < MOBS; mob++) {
                crowd.draws(mob, draws); // Draw each with the matrices from ranges[2 * mob] on.
            }
            particles.follow(crowd, transforms);
            sprites = particles.update(SECONDS, null);
        }
        System.out.println(draws.getFirst().texture(0) + ", " + matrices.length / 12 + " matrices, "
                + sprites.stream().map(Sprites::texture).toList());
    }
}
