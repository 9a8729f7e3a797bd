package molangjit;

import java.util.List;
import java.util.Objects;
import molangjit.Structs.CDraw;
import molangjit.Structs.CPart;
import molangjit.Structs.CText;

/** One model to draw for an entity. It belongs to a {@link Draws}, and changes when that is filled again. */
public final class Draw {
    /** The most textures that a draw has. */
    public static final int LAYERS = 3;

    private final int[] textureIndices = new int[LAYERS];
    private final String[] textures = new String[LAYERS];
    private final float[] overlay = new float[4];
    private final float[] uvOffset = new float[2];
    private final float[] uvScale = new float[2];
    private Model model;
    private boolean isBody;
    private boolean ignoresLighting;
    private int boneCount;
    private Material[] materials = {};
    private boolean[] visible = {};

    Draw() { }

    /** {@return its model, or null if the packs lack it} For a skin's wearer, draw {@link Model#inSkin} instead. */
    public Model model() {
        return model;
    }

    /** {@return whether {@link Crowd#matrices} gives this model's} Otherwise {@link Crowd#modelMatrices} does. */
    public boolean isBody() {
        return isBody;
    }

    /** {@return whether it is drawn at full brightness} */
    public boolean ignoresLighting() {
        return ignoresLighting;
    }

    /**
     * {@return a texture's path, the host's own name for that of a skin, or the empty string for none}
     * @param layer below {@link #LAYERS}
     */
    public String texture(int layer) {
        return textures[layer];
    }

    /**
     * {@return a texture's place among {@link Resources#textures}, or -1 for none or for that of a skin}
     * @param layer below {@link #LAYERS}
     */
    public int textureIndex(int layer) {
        return textureIndices[layer];
    }

    /**
     * {@return a part of the colour that is mixed in before lighting}
     * @param channel 0 to 3, for red, green, blue and alpha
     */
    public float overlay(int channel) {
        return overlay[channel];
    }

    /**
     * {@return what is added to texture coordinates}
     * @param axis 0 for U, or 1 for V
     */
    public float uvOffset(int axis) {
        return uvOffset[axis];
    }

    /**
     * {@return what texture coordinates are multiplied by}
     * @param axis 0 for U, or 1 for V
     */
    public float uvScale(int axis) {
        return uvScale[axis];
    }

    /** {@return the number of its model's bones} */
    public int boneCount() {
        return boneCount;
    }

    /**
     * {@return how to draw a bone}
     * @param bone its place among the model's
     */
    public Material material(int bone) {
        return materials[Objects.checkIndex(bone, boneCount)];
    }

    /**
     * {@return whether to draw a bone}
     * @param bone its place among the model's
     */
    public boolean isVisible(int bone) {
        return visible[Objects.checkIndex(bone, boneCount)];
    }

    void read(long draw, List<Model> models) {
        int place = Memory.getInt(draw + CDraw.MODEL);
        model = place < 0 ? null : models.get(place);
        for (int layer = 0; layer < LAYERS; layer++) {
            textureIndices[layer] = Memory.getInt(draw + CDraw.TEXTURES + layer * Integer.BYTES);
            textures[layer] = Texts.readName(draw + CDraw.TEXTURE_NAMES + layer * CText.SIZEOF);
        }
        readFloats(draw + CDraw.OVERLAY_COLOR, overlay);
        readFloats(draw + CDraw.UV_OFFSET, uvOffset);
        readFloats(draw + CDraw.UV_SCALE, uvScale);
        isBody = Memory.getBool(draw + CDraw.IS_BODY);
        ignoresLighting = Memory.getBool(draw + CDraw.IGNORES_LIGHTING);
    }

    void readParts(long parts, int count) {
        if (materials.length < count) {
            materials = new Material[count];
            visible = new boolean[count];
        }
        boneCount = count;
        // Most bones have the material of the one before.
        long known = -1;
        Material material = null;
        for (int bone = 0; bone < count; bone++) {
            long part = parts + (long) bone * CPart.SIZEOF;
            long bits = Material.bits(part + CPart.MATERIAL);
            if (bits != known) {
                known = bits;
                material = Material.read(part + CPart.MATERIAL);
            }
            if (materials[bone] != material) {
                materials[bone] = material;
            }
            visible[bone] = Memory.getBool(part + CPart.IS_VISIBLE);
        }
    }

    private static void readFloats(long address, float[] out) {
        for (int at = 0; at < out.length; at++) {
            out[at] = Memory.getFloat(address + at * Float.BYTES);
        }
    }
}
