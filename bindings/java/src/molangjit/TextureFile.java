package molangjit;

/**
 * The file of a texture, which the host decodes.
 * @param bytes its contents
 * @param isTga whether it is a TGA; otherwise it is a PNG or a JPEG
 */
public record TextureFile(byte[] bytes, boolean isTga) { }
