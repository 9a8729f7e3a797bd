package molangjit;

import static molangjit.Status.check;

/** A running effect, from {@link Particles#start}. Once it has ended, its methods do nothing. */
public final class Emitter {
    private final Handle particles;
    private final long number;

    Emitter(Handle particles, long number) {
        this.particles = particles;
        this.number = number;
    }

    /** {@return whether it has yet to end} */
    public boolean isAlive() {
        try (Handle own = particles.acquire()) {
            return Native.PARTICLES_IS_ALIVE.call(own.address, number) != 0;
        }
    }

    /**
     * Sets one of its variables or inputs.
     * @param name such as {@code v.color.r}
     * @param value its value
     */
    public void set(String name, Value value) {
        try (Handle own = particles.acquire(); Scratch scratch = Scratch.open()) {
            check(Native.PARTICLES_SET.call(own.address, number, scratch.string(name), Values.write(value, scratch)));
        }
    }

    /**
     * Moves it.
     * @param placement where it is now
     */
    public void place(Placement placement) {
        send(Native.PARTICLES_PLACE, placement);
    }

    /**
     * Asks a manual emitter for a particle.
     * @param position the particle's, in the world
     * @param velocity what is added to the particle's own
     */
    public void emit(Vec3 position, Vec3 velocity) {
        send(Native.PARTICLES_EMIT, Placement.at(position).moving(velocity));
    }

    /** Ends it. Its particles live on. */
    public void stop() {
        try (Handle own = particles.acquire()) {
            check(Native.PARTICLES_STOP.call(own.address, number));
        }
    }

    private void send(Native function, Placement placement) {
        try (Handle own = particles.acquire(); Scratch scratch = Scratch.open()) {
            check(function.call(own.address, number, placement.write(scratch)));
        }
    }
}
