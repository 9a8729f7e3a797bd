package molangjit;

import static molangjit.Status.check;

import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import molangjit.Structs.CBounds;
import molangjit.Structs.CImage;
import molangjit.Structs.CModel;

/** One of a type's models. To read its bones, bounds or mesh, that type and any skin must be open. */
public final class Model {
    /**
     * A box in model space.
     * @param min its least corner
     * @param max its greatest corner
     */
    public record Bounds(Vec3 min, Vec3 max) { }

    private final EntityType type;
    private final Skin skin;
    private final int index;
    private final String id;

    Model(EntityType type, Skin skin, int index, String id) {
        this.type = type;
        this.skin = skin;
        this.index = index;
        this.id = id;
    }

    /** {@return the identifier of the type's own model in this place, such as {@code geometry.pig}} */
    public String id() {
        return id;
    }

    /** {@return its place among {@link EntityType#models}} */
    public int index() {
        return index;
    }

    /**
     * {@return the model that wearers of a skin have in this place}
     * @param worn a skin of the same type
     */
    public Model inSkin(Skin worn) {
        return new Model(type, Objects.requireNonNull(worn), index, id);
    }

    /** {@return the names of its bones, in the order of its matrices} */
    public List<String> bones() {
        return use((model, scratch) -> Item.fetch(out -> Native.MODEL_BONES.call(model, out), Item::text));
    }

    /** {@return the paths of the textures that its mesh is made of, as a bow's is} Most have none. */
    public List<String> images() {
        return use((model, scratch) -> Item.fetch(out -> Native.MODEL_IMAGES.call(model, out), Item::text));
    }

    /** {@return a box to cull it by} */
    public Bounds bounds() {
        return use((model, scratch) -> {
            long out = scratch.allocate(CBounds.SIZEOF);
            check(Native.MODEL_BOUNDS.call(model, out));
            return new Bounds(Vec3.read(out + CBounds.MIN), Vec3.read(out + CBounds.MAX));
        });
    }

    /**
     * {@return its triangles}
     * @param images those that {@link #images} names
     */
    public Mesh mesh(Image... images) {
        return use((model, scratch) -> {
            long list = scratch.array(List.of(images), CImage.SIZEOF, (image, out) -> image.write(out, scratch));
            return Mesh.fetch(scratch, out -> Native.MODEL_MESH.call(model, list, images.length, out));
        });
    }

    int indexIn(EntityType user) {
        if (user != type) {
            throw new IllegalArgumentException("this model is of another type");
        }
        return index;
    }

    /** Runs a function of the address of a {@code MolangModel}. */
    private <T> T use(BiFunction<Long, Scratch, T> body) {
        try (Handle own = type.handle.acquire(); Handle worn = Skin.acquire(skin); Scratch scratch = Scratch.open()) {
            long model = scratch.allocate(CModel.SIZEOF);
            Memory.putLong(model + CModel.ENTITY_TYPE, own.address);
            Memory.putLong(model + CModel.SKIN, worn == null ? 0 : worn.address);
            Memory.putLong(model + CModel.INDEX, index);
            return body.apply(model, scratch);
        }
    }

    @Override
    public String toString() {
        return id;
    }
}
