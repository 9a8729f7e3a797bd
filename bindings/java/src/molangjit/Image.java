package molangjit;

import molangjit.Structs.CImage;

/**
 * A decoded texture, for {@link Model#mesh}.
 * @param path as {@link Model#images} gives it
 * @param width in pixels
 * @param height in pixels
 * @param rgba four bytes for each pixel, row by row from the top
 */
public record Image(String path, int width, int height, byte[] rgba) {
    /** Checks that the sizes agree. */
    public Image {
        if (width < 0 || height < 0 || rgba.length != 4L * width * height) {
            throw new IllegalArgumentException("expected four bytes for each of " + width + " by " + height);
        }
    }

    void write(long out, Scratch scratch) {
        Memory.putLong(out + CImage.PATH, scratch.string(path));
        Memory.putLong(out + CImage.RGBA, scratch.bytes(rgba));
        Memory.putInt(out + CImage.WIDTH, width);
        Memory.putInt(out + CImage.HEIGHT, height);
    }
}
