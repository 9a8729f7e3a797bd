package molangjit;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.junit.jupiter.api.Test;

final class AllocationTest {
    private static final int FRAMES = 2000;

    @Test
    void aSteadyFrameAllocatesNothing() {
        Engine engine = Engine.builder().query("health", call -> call.number(0)).build();
        Program program = engine.compile("q.health(1)");
        Fused fused = engine.fuse(List.of("1", "2"));
        State state = engine.newState(1);
        Resources packs = Fixtures.load(engine, ParticlesTest.DROP);
        Crowd crowd = Fixtures.crowd(packs.type(Fixtures.SNUFFLER), 2);
        Slot speed = crowd.type().slot("q.modified_move_speed");
        Movement movement = new Movement(Tick.at(0, 0, 0));
        Particles particles = packs.newParticles(0);
        particles.start("test:drop", Placement.at(Vec3.ZERO)).emit(Vec3.ZERO, new Vec3(1, 0, 0));
        float[] transforms = Fixtures.identities(2);
        float[] numbers = new float[999];
        int[] ranges = new int[4];
        Draws draws = new Draws();
        Runnable frame = () -> {
            program.eval(state);
            fused.eval(state, numbers);
            crowd.fill(speed, numbers);
            crowd.set(0, speed, 1);
            crowd.setMovement(1, movement, 0.5f);
            movement.transform(0.5f, Movement.Origin.ZERO, 1, transforms, 1);
            crowd.update(0);
            crowd.matrixCount();
            crowd.matrices(transforms, ranges, numbers);
            crowd.draws(1, draws);
            crowd.sounds();
            particles.follow(crowd, transforms);
            particles.update(1e-6f, Sweep::radius).getFirst().quads(transforms, numbers);
        };
        // The JDK's own adapters allocate until they are compiled.
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long bytes = Long.MAX_VALUE;
        for (int round = 0; round < 500 && bytes > 0; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int count = 0; count < FRAMES; count++) {
                frame.run();
            }
            bytes = threads.getCurrentThreadAllocatedBytes() - before;
        }
        assertEquals(0, bytes / FRAMES);
    }
}
