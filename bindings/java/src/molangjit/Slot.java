package molangjit;

import static molangjit.Status.check;

/**
 * The place of a variable or an input. Look it up once, and keep it. One from an {@link Engine} or its programs serves
 * that engine's states and batches, and one from an {@link EntityType} serves the crowds that this object made.
 */
public final class Slot {
    /** Stands for an engine or a type. */
    static final class Owner {
        Slot find(Handle handle, Native find, String name) {
            try (Handle own = handle.acquire(); Scratch scratch = Scratch.open()) {
                long out = scratch.word();
                check(find.call(own.address, scratch.string(name), out));
                return new Slot(this, Memory.getInt(out), name);
            }
        }
    }

    private final Owner owner;
    private final int index;
    private final String name;

    Slot(Owner owner, int index, String name) {
        this.owner = owner;
        this.index = index;
        this.name = name;
    }

    /** {@return the name that it was looked up by, or its full name if it came from a list} */
    public String name() {
        return name;
    }

    int indexIn(Owner user) {
        if (user != owner) {
            throw new IllegalArgumentException("this slot of " + name + " is of another engine or type");
        }
        return index;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Slot slot && slot.owner == owner && slot.index == index;
    }

    @Override
    public int hashCode() {
        return 31 * owner.hashCode() + index;
    }

    @Override
    public String toString() {
        return name;
    }
}
