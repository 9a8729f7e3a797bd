package molangjit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class ParticlesTest {
    static final String DROP = """
            {"particle_effect": {"description": {"identifier": "test:drop"},
            "events": {"plop": {"sound_effect": {"event_name": "drip"}}}, "components": {
            "minecraft:emitter_lifetime_expression": {}, "minecraft:emitter_rate_manual": {"max_particles": 9},
            "minecraft:emitter_shape_point": {}, "minecraft:particle_lifetime_expression": {"max_lifetime": 9},
            "minecraft:particle_lifetime_events": {"creation_event": "plop"},
            "minecraft:particle_motion_dynamic": {}, "minecraft:particle_motion_collision": {"collision_radius": 0.25},
            "minecraft:particle_expire_if_in_blocks": ["minecraft:water"],
            "minecraft:particle_appearance_billboard": {"size": ["v.size", 1]}}}}""";

    private final Resources packs = Fixtures.load(DROP);
    private final Particles particles = packs.newParticles(0);
    private final float[] numbers = new float[240];

    @Test
    void anEmitterGivesQuadsUntilItIsStopped() {
        Emitter emitter = particles.start("sample:dust", Placement.at(Vec3.ZERO));
        emitter.place(Placement.at(new Vec3(50, 0, 0)).rotated(Placement.Quaternion.IDENTITY).boundTo(1, Vec3.ZERO));
        Sprites dust = particles.update(0.1f, null).getFirst();
        assertEquals(List.of("textures/snuffler/dust", Material.Blend.ALPHA, false, 4, 4), List.of(dust.texture(),
                dust.material().blend(), dust.isLit(), dust.count(), dust.quads(Fixtures.identities(1), numbers)));
        assertEquals(50, numbers[0], 1);
        assertThrows(IllegalArgumentException.class, () -> dust.instances(new float[18]));
        assertTrue(emitter.isAlive());
        emitter.stop();
        assertEquals(4, particles.update(0.1f, null).getFirst().count());
        IntStream.range(0, 10).forEach(frame -> particles.update(0.1f, null));
        assertFalse(emitter.isAlive());
        Fixtures.assertFails(MolangException.Kind.NOT_FOUND, () -> particles.start("none", Placement.at(Vec3.ZERO)));
    }

    @Test
    void aParticleHasItsVariablesAndItsSound() {
        assertTrue(particles.inputs("test:drop").contains("variable.size"));
        drop().set("v.size", Value.of(3));
        assertEquals(1, particles.update(0.01f, null).getFirst().instances(numbers));
        assertEquals(3, numbers[4]);
        assertEquals(List.of("drip"), particles.sounds().stream().map(Sound::name).toList());
        assertEquals(7, particles.sounds().getFirst().position().x(), 0.01);
    }

    @Test
    void aReportNamesItsEffect() {
        Particles faulty = Fixtures.load(DROP.replace("v.size", "q.health")).newParticles(0);
        for (int count = 0; count < 70_000; count++) {
            try {
                faulty.start("test:drop", Placement.at(Vec3.ZERO));
            } catch (MolangException refused) {
                assertEquals(MolangException.Kind.REFUSED, refused.kind());
                break;
            }
        }
        assertEquals("test:drop", faulty.takeReports().getFirst().effect());
    }

    @Test
    void aTerrainStopsAndEndsParticles() {
        drop();
        Terrain floor = sweep -> {
            assertEquals(List.of(7f, 7f, 2f, 2f), List.of(sweep.fromX(), sweep.toX(), sweep.fromZ(), sweep.toZ()));
            if (sweep.toY() < sweep.fromY()) {
                sweep.hit(sweep.toX(), sweep.radius(), sweep.toZ(), new Vec3(0, 1, 0));
            }
        };
        particles.update(0.5f, floor).getFirst().instances(numbers);
        assertEquals(0.25f, numbers[1]);
        assertEquals(0, particles.update(0.5f, new Sea()).stream().mapToInt(Sprites::count).sum());
    }

    @Test
    void aTerrainThatThrowsClosesTheParticles() {
        drop();
        Error thrown = new Error();
        assertSame(thrown, assertThrows(Error.class, () -> particles.update(0.5f, sweep -> {
            throw thrown;
        })));
        assertThrows(IllegalStateException.class, particles::sounds);
    }

    @Test
    void effectsFollowACrowd() {
        Crowd crowd = Fixtures.crowd(packs.type(Fixtures.SNUFFLER), 1);
        List<Sprites> sprites = List.of();
        for (int frame = 0; frame < 32; frame++) {
            crowd.update(0.05f);
            particles.follow(crowd, Fixtures.identities(1));
            sprites = particles.update(0.05f, null);
        }
        assertTrue(sprites.getFirst().count() > 0);
        assertThrows(IllegalArgumentException.class, () -> particles.follow(Fixtures.snufflers(0), numbers));
    }

    private Emitter drop() {
        Emitter emitter = particles.start("test:drop", Placement.at(Vec3.ZERO));
        emitter.emit(new Vec3(7, 1, 2), new Vec3(0, -4, 0));
        return emitter;
    }

    private static final class Sea implements Terrain.WithBlocks {
        @Override
        public void sweep(Sweep sweep) { }

        @Override
        public boolean isInBlocks(List<String> blocks, float x, float y, float z) {
            return blocks.equals(List.of("minecraft:water")) && x == 7 && z == 2;
        }
    }
}
