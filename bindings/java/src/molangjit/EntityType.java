package molangjit;

import static molangjit.Status.check;

import java.util.List;
import java.util.stream.IntStream;
import molangjit.Handle.Access;
import molangjit.Item.Listing;
import molangjit.Structs.CText;

/** A client entity or an attachable, from {@link Resources#type}. */
public final class EntityType extends NativeObject {
    /** Stands for the resources that made it. */
    final Object origin;
    final Slot.Owner slots = new Slot.Owner();
    private final List<Model> models;

    EntityType(Object origin, Handle handle) {
        super(handle);
        this.origin = origin;
        List<String> ids = Item.fetch(handle, Native.TYPE_LIST, Listing.MODELS, Item::text);
        models = IntStream.range(0, ids.size()).mapToObj(at -> new Model(this, null, at, ids.get(at))).toList();
    }

    /** {@return the faults in its definition} */
    public List<Problem> problems() {
        return Item.fetch(handle, Native.TYPE_LIST, Listing.PROBLEMS, Item::toProblem);
    }

    /** {@return the names of its bones, in the order of {@link Crowd#channels}} */
    public List<String> bones() {
        return Item.fetch(handle, Native.TYPE_LIST, Listing.BONES, Item::text);
    }

    /** {@return its models, which are the same objects that draws give} */
    public List<Model> models() {
        return models;
    }

    /** {@return the inputs and variables that it expects the host to supply} */
    public List<Slot> inputs() {
        return Item.fetch(handle, Native.TYPE_LIST, Listing.INPUTS, item -> item.toSlot(slots));
    }

    /**
     * {@return the slot of a name in this type's crowds}
     * @param name as for {@link Engine#slot}
     */
    public Slot slot(String name) {
        return slots.find(handle, Native.TYPE_SLOT, name);
    }

    /**
     * {@return the path of one of its textures}
     * @param shortName such as {@code default}
     * @throws MolangException if it has none of that name
     */
    public String texture(String shortName) {
        try (Handle own = handle.acquire(); Scratch scratch = Scratch.open()) {
            long out = scratch.allocate(CText.SIZEOF);
            check(Native.TYPE_TEXTURE.call(own.address, scratch.string(shortName), out));
            return Texts.read(out);
        }
    }

    /** {@return a crowd with no entities} */
    public Crowd newCrowd() {
        try (Handle own = handle.acquire()) {
            return new Crowd(this, Handle.create(
                    Native.CROWD_FREE, Access.EXCLUSIVE, own.host, out -> Native.CROWD_NEW.call(own.address, out)));
        }
    }

    /**
     * {@return a skin, read as the game sends it}
     * @param geometry its geometry's JSON, or null
     * @param resourcePatch its resource patch, or null
     * @param texture the host's own name for its image, which draws then give
     * @param cape the same for its cape, or null
     * @throws MolangException if it is faulty
     */
    public Skin newSkin(String geometry, String resourcePatch, String texture, String cape) {
        try (Handle own = handle.acquire(); Scratch scratch = Scratch.open()) {
            return new Skin(Handle.create(Native.SKIN_FREE, Access.SHARED, own.host,
                    out -> Native.SKIN_NEW.call(own.address, scratch.stringOrNull(geometry),
                            scratch.stringOrNull(resourcePatch), scratch.string(texture), scratch.stringOrNull(cape),
                            out)));
        }
    }
}
