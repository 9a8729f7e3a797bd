// The textures of a stack of packs, each decoded when it is first asked for.

import type { Image, Resources, TextureFile } from 'molang-jit';
import { DataTexture, NearestFilter, RepeatWrapping, Texture } from 'three';
import { TGALoader } from 'three/addons/loaders/TGALoader.js';

/** Alpha is often a mask, so it is never premultiplied. */
async function decode({ bytes, isTga }: TextureFile): Promise<ImageBitmap> {
  const tga = isTga ? (new TGALoader().parse(bytes.buffer) as unknown as Image) : undefined;
  const source = tga
    ? new ImageData(new Uint8ClampedArray(tga.data), tga.width, tga.height)
    : new Blob([bytes]);
  return createImageBitmap(source, { premultiplyAlpha: 'none', colorSpaceConversion: 'none' });
}

function plain(...rgba: number[]): Texture {
  return Object.assign(new DataTexture(new Uint8Array(rgba), 1, 1), { needsUpdate: true });
}

const [CLEAR, MISSING] = [plain(0, 0, 0, 0), plain(200, 200, 200, 255)];

export class Textures {
  /** Why some are not shown, by their paths. */
  readonly faults = new Map<string, string>();
  readonly #decoded = new Map<string, { texture: Texture; image?: ImageBitmap }>();

  constructor(private readonly resources: Resources) {}

  /** It is clear until it is decoded, and grey if it cannot be. */
  get(path: string): Texture {
    return path === '' ? CLEAR : this.#entry(path).texture;
  }

  /** It is `undefined` until it is decoded. */
  pixels(path: string): Image | undefined {
    const { image } = this.#entry(path);
    const context = image && new OffscreenCanvas(image.width, image.height).getContext('2d');
    if (!image || !context) return undefined;
    context.drawImage(image, 0, 0);
    return context.getImageData(0, 0, image.width, image.height);
  }

  dispose(): void {
    this.#decoded.forEach(({ texture }) => texture.dispose());
  }

  #entry(path: string): { texture: Texture; image?: ImageBitmap } {
    const known = this.#decoded.get(path);
    if (known) return known;
    this.#decoded.set(path, { texture: CLEAR });
    this.#load(path).catch((error: Error) => {
      this.faults.set(path, error.message);
      this.#decoded.set(path, { texture: MISSING });
    });
    return { texture: CLEAR };
  }

  async #load(path: string): Promise<void> {
    const file = this.resources.texture(path);
    if (!file) throw new Error('the packs have no such texture');
    const image = await decode(file);
    const texture = new Texture(
      image,
      undefined,
      RepeatWrapping,
      RepeatWrapping,
      NearestFilter,
      NearestFilter,
    );
    this.#decoded.set(path, {
      image,
      texture: Object.assign(texture, { generateMipmaps: false, needsUpdate: true }),
    });
  }
}
