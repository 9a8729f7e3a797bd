package molangjit;

import molangjit.Structs.CMaterial;

/**
 * What a material does.
 * @param blend how it meets what is behind it
 * @param cutout which pixels it discards
 * @param layering what a draw's further textures are for
 * @param isTwoSided whether back faces are drawn
 * @param isEmissive whether the texture's alpha says where it glows
 * @param isDyed whether the texture's alpha says where it takes the entity's dye
 */
public record Material(Blend blend, Cutout cutout, Layering layering, boolean isTwoSided, boolean isEmissive,
        boolean isDyed) {
    /** How a material meets what is behind it. */
    public enum Blend {
        /** It replaces it. */
        OPAQUE,
        /** It is mixed in by its alpha. */
        ALPHA,
        /** It is added. */
        ADDITIVE
    }

    /** Which pixels a material discards. */
    public enum Cutout {
        /** None. */
        NEVER,
        /** Those with an alpha below a half. */
        BELOW_HALF,
        /** Those with an alpha of 0. */
        CLEAR,
        /** Those that are all 0. */
        EMPTY
    }

    /** What a draw's further textures are for. */
    public enum Layering {
        /** They are unused. */
        SINGLE,
        /** A glint. */
        GLINT,
        /** They are mixed in. */
        MIXED,
        /** As a horse's. */
        DYED_THIRD,
        /** As a villager's. */
        MASKED,
        /** As a tropical fish's. */
        TWO_DYES
    }

    /** By four bits of each field that is an enum, and one of each flag. Threads race for its places harmlessly. */
    private static final Material[] KNOWN = new Material[1 << 15];

    /** The six bytes of a {@code MolangMaterial}, to compare by. */
    static long bits(long material) {
        return (long) Memory.getInt(material) << 32 ^ Memory.getInt(material + 2) & 0xffffffffL;
    }

    static Material read(long material) {
        int blend = Memory.getByte(material + CMaterial.BLEND);
        int cutout = Memory.getByte(material + CMaterial.CUTOUT);
        int layering = Memory.getByte(material + CMaterial.LAYERING);
        int twoSided = Memory.getByte(material + CMaterial.IS_TWO_SIDED);
        int emissive = Memory.getByte(material + CMaterial.IS_EMISSIVE);
        int dyed = Memory.getByte(material + CMaterial.IS_DYED);
        int key = blend << 11 | cutout << 7 | layering << 3 | twoSided << 2 | emissive << 1 | dyed;
        Material known = KNOWN[key];
        if (known == null) {
            known = new Material(Blend.values()[blend], Cutout.values()[cutout], Layering.values()[layering],
                    twoSided != 0, emissive != 0, dyed != 0);
            KNOWN[key] = known;
        }
        return known;
    }
}
