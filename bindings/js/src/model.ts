// Models, and their meshes.

import { array, put, putAll, string, struct, u32, type Vector, vector } from './codec.js';
import { check, errorOf } from './errors.js';
import { get, getNames, SHORT_BUFFER } from './outputs.js';
import type { EntityType, Skin } from './type.js';
import { memory, wasm, withArena } from './wasm.js';

/** Triangles in model space. */
export interface Mesh {
  /** Three numbers for each vertex. */
  positions: Float32Array;
  normals: Float32Array;
  /** Two for each vertex, from the top left of the texture. */
  uvs: Float32Array;
  /** For each vertex, the place of its matrix among the model's. */
  bones: Uint32Array;
  /** Three for each triangle. */
  indices: Uint32Array;
  /** For each bone, the start and the end of its part of the indices. */
  boneRanges: Uint32Array;
}

/** A decoded texture, as `ImageData` is. */
export interface Image {
  width: number;
  height: number;
  data: Uint8Array | Uint8ClampedArray;
}

const rawImage = struct({ path: string, rgba: u32, width: u32, height: u32 });
const rawMesh = array(array(u32, 2), 3);
const VERTEX_WORDS = 9;

/** One geometry of a type or of a skin. */
export class Model {
  readonly #type: EntityType;
  readonly #skin: Skin | undefined;
  /** Its place among the type's models. */
  readonly index: number;
  readonly id: string;

  /** @internal */
  constructor(type: EntityType, skin: Skin | undefined, index: number, id: string) {
    [this.#type, this.#skin, this.index, this.id] = [type, skin, index, id];
  }

  /** The names of its bones, in the order of its matrices. */
  bones(): string[] {
    return this.#with((model) => getNames((out) => wasm.molang_model_bones(model, out)));
  }

  /** A box to cull it by. */
  bounds(): { min: Vector; max: Vector } {
    return this.#with((model) =>
      get(struct({ min: vector, max: vector }), (out) => wasm.molang_model_bounds(model, out)),
    );
  }

  /** The paths of the textures that its mesh is made of, as a bow's is. Most have none. */
  images(): string[] {
    return this.#with((model) => getNames((out) => wasm.molang_model_images(model, out)));
  }

  /** `images` has those textures by their paths. */
  mesh(images: Record<string, Image> = {}): Mesh {
    const [vertices, indices, boneRanges] = withArena((arena) => {
      const all = Object.entries(images).map(([path, { width, height, data }]) => {
        if (data.length !== 4 * (width >>> 0) * (height >>> 0))
          throw new RangeError(`expected four bytes for each pixel of ${path}`);
        return { path, rgba: arena.copy(data), width, height };
      });
      const [given, out] = [
        putAll(arena, rawImage, all),
        put(arena, rawMesh, [
          [0, 0],
          [0, 0],
          [0, 0],
        ]),
      ];
      const write = (): number =>
        this.#with((model) => wasm.molang_model_mesh(model, given, all.length, out));
      // The first call tells the lengths.
      const status = write();
      if (status !== 0 && status !== SHORT_BUFFER) throw errorOf(status);
      const words = [VERTEX_WORDS, 1, 2];
      const buffers = rawMesh
        .read(out)
        .map(([, count], at) => [arena.allocate(4 * words[at] * count), count]);
      rawMesh.write(out, buffers, arena);
      check(write());
      return buffers.map(([block, count], at) =>
        new Uint32Array(memory().buffer, block, words[at] * count).slice(),
      );
    });
    const field = (start: number, width: number): Uint32Array =>
      Uint32Array.from(
        { length: (vertices.length / VERTEX_WORDS) * width },
        (_, at) => vertices[Math.floor(at / width) * VERTEX_WORDS + start + (at % width)],
      );
    const [positions, normals, uvs] = [field(0, 3), field(3, 3), field(6, 2)].map(
      ({ buffer }) => new Float32Array(buffer),
    );
    return { positions, normals, uvs, bones: field(8, 1), indices, boneRanges };
  }

  #with<T>(use: (model: number) => T): T {
    return withArena((arena) =>
      use(putAll(arena, u32, [this.#type.address, this.#skin?.address ?? 0, this.index])),
    );
  }
}
