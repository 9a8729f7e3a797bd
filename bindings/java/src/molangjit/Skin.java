package molangjit;

/** Models and a texture for some entities of one type, from {@link EntityType#newSkin}. Its wearers outlast it. */
public final class Skin extends NativeObject {
    Skin(Handle handle) {
        super(handle);
    }

    /** Gives null for none, which a {@code try} takes. */
    static Handle acquire(Skin skin) {
        return skin == null ? null : skin.handle.acquire();
    }
}
