package molangjit;

import java.util.List;
import java.util.function.LongUnaryOperator;
import molangjit.Handle.Access;
import molangjit.Item.Listing;

/**
 * A loaded stack of packs, from {@link Engine#load}. A method that is given a name which the packs lack throws a
 * {@link MolangException} of the kind {@code NOT_FOUND}.
 */
public final class Resources extends NativeObject {
    /** Stands for this in its types, which should not keep it alive. */
    private final Object origin = new Object();

    Resources(Handle handle) {
        super(handle);
    }

    /** {@return the faults that loading found} */
    public List<Problem> problems() {
        return Item.fetch(handle, Native.RESOURCES_LIST, Listing.PROBLEMS, Item::toProblem);
    }

    /** {@return the identifiers of its client entities} */
    public List<String> entities() {
        return names(Listing.ENTITIES);
    }

    /** {@return the identifiers of its attachables} */
    public List<String> attachables() {
        return names(Listing.ATTACHABLES);
    }

    /** {@return the identifiers of its animations} */
    public List<String> animations() {
        return names(Listing.ANIMATIONS);
    }

    /** {@return the identifiers of its particle effects} */
    public List<String> effects() {
        return names(Listing.EFFECTS);
    }

    /** {@return the paths of its textures, in the order of {@link Draw#textureIndex}} */
    public List<String> textures() {
        return names(Listing.TEXTURES);
    }

    /**
     * {@return the file of a texture, from the highest pack that has it}
     * @param path such as {@code textures/entity/pig/pig}
     */
    public TextureFile readTexture(String path) {
        try (Handle own = handle.acquire(); Scratch scratch = Scratch.open()) {
            long name = scratch.string(path);
            long count = scratch.word();
            long isTga = scratch.word();
            long bytes = 0;
            long room = 0;
            while (!Status.fits(Native.RESOURCES_TEXTURE.call(own.address, name, bytes, room, count, isTga))) {
                room = Memory.getLong(count);
                bytes = scratch.allocate(room);
            }
            return new TextureFile(Memory.getBytes(bytes, Memory.getCount(count)), Memory.getBool(isTga));
        }
    }

    /**
     * {@return the client entity, or else the attachable, or else the lone animation with an identifier}
     * @param id such as {@code minecraft:pig}
     */
    public EntityType type(String id) {
        try (Handle own = handle.acquire(); Scratch scratch = Scratch.open()) {
            return newType(out -> Native.TYPE_NEW.call(own.address, scratch.string(id), out));
        }
    }

    /**
     * {@return a type that plays one animation alone}
     * @param animation its identifier
     * @param on the type whose models, scripts and textures it has
     */
    public EntityType playing(String animation, EntityType on) {
        try (Handle own = handle.acquire(); Handle base = acquire(on); Scratch scratch = Scratch.open()) {
            return newType(out -> Native.TYPE_PLAYING.call(own.address, scratch.string(animation), base.address, out));
        }
    }

    /**
     * {@return a type that takes skins, as {@code minecraft:player} does by itself}
     * @param like the type that it is like otherwise
     */
    public EntityType skinnable(EntityType like) {
        try (Handle own = handle.acquire(); Handle base = acquire(like)) {
            return newType(out -> Native.TYPE_SKINNABLE.call(own.address, base.address, out));
        }
    }

    /**
     * {@return the attachable that shows an item}
     * @param item the item's identifier
     * @param holder the type of the entities that hold or wear it
     * @param isForBaby whether those are babies
     */
    public EntityType attachable(String item, EntityType holder, boolean isForBaby) {
        try (Handle own = handle.acquire(); Handle base = acquire(holder); Scratch scratch = Scratch.open()) {
            return newType(out -> Native.TYPE_ATTACHABLE.call(
                    own.address, scratch.string(item), base.address, isForBaby ? 1 : 0, out));
        }
    }

    /**
     * {@return a world of particles with no emitters}
     * @param seed with the same calls, the same seed gives the same particles
     */
    public Particles newParticles(long seed) {
        try (Handle own = handle.acquire()) {
            return new Particles(Handle.create(Native.PARTICLES_FREE, Access.EXCLUSIVE, own.host,
                    out -> Native.PARTICLES_NEW.call(own.address, seed, out)));
        }
    }

    private List<String> names(Listing listing) {
        return Item.fetch(handle, Native.RESOURCES_LIST, listing, Item::text);
    }

    private EntityType newType(LongUnaryOperator make) {
        return new EntityType(origin, Handle.create(Native.TYPE_FREE, Access.SHARED, handle.host, make));
    }

    private Handle acquire(EntityType type) {
        if (type.origin != origin) {
            throw new IllegalArgumentException("this type is of other resources");
        }
        return type.handle.acquire();
    }
}
