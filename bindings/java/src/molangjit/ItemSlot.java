package molangjit;

/** Where an item is on its holder. */
public enum ItemSlot {
    /** The main hand. */
    MAIN_HAND,
    /** The other hand. */
    OFF_HAND,
    /** As a helmet. */
    HEAD,
    /** As a chestplate. */
    CHEST,
    /** As leggings. */
    LEGS,
    /** As boots. */
    FEET,
    /** As an animal's armour. */
    BODY
}
