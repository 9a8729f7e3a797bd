// Loaded packs.

import { bool, bytes, encoder, list, putAll, putString, string, struct, toId, u32 } from './codec.js';
import type { Engine } from './engine.js';
import type { Problem } from './errors.js';
import { addressOf, Handle } from './handle.js';
import { enter, type Host, leave } from './host.js';
import { type LoadOptions, putOptions } from './options.js';
import { get, getMany, getNames, getProblems, ifFound, Listing } from './outputs.js';
import { Particles } from './particles.js';
import { EntityType } from './type.js';
import { memory, wasm, withArena } from './wasm.js';

export type Bytes = ArrayBuffer | ArrayBufferView;

/** An archive such as a `.mcpack`, `.mcaddon` or `.jar`, or files by their paths. `name` is for messages. */
export type Pack =
  Bytes | { name: string; archive: Bytes } | { name: string; files: Record<string, Bytes | string> };

/** The file of a texture. One that is not a TGA is a PNG or a JPEG. */
export interface TextureFile {
  bytes: Uint8Array<ArrayBuffer>;
  isTga: boolean;
}

type RawPack = { name: string; archive?: Uint8Array; files?: readonly { path: string; bytes: Uint8Array }[] };

const raw = struct<RawPack>({ name: string, archive: bytes, files: list(struct({ path: string, bytes })) });

function toBytes(given: Bytes | string): Uint8Array {
  if (typeof given === 'string') return encoder.encode(given);
  if (ArrayBuffer.isView(given)) return new Uint8Array(given.buffer, given.byteOffset, given.byteLength);
  if (typeof given?.byteLength === 'number') return new Uint8Array(given);
  throw new TypeError('expected bytes, as an ArrayBuffer or a typed array');
}

function describe(pack: Pack, place: number): RawPack {
  if (typeof pack !== 'object')
    throw new TypeError('a pack is given as its bytes or its files, not by its path');
  if ('files' in pack) {
    return {
      name: pack.name,
      files: Object.entries(pack.files).map(([path, file]) => ({ path, bytes: toBytes(file) })),
    };
  }
  return 'archive' in pack
    ? { name: pack.name, archive: toBytes(pack.archive) }
    : { name: `pack ${place + 1}`, archive: toBytes(pack) };
}

/** @internal */
export function load(engine: Engine, packs: readonly Pack[], options: LoadOptions): Resources {
  if (!Array.isArray(packs)) throw new TypeError('expected an array of packs');
  return withArena((arena) => {
    const [all, how] = [putAll(arena, raw, packs.map(describe)), putOptions(arena, options)];
    return new Resources(
      get(u32, (out) => wasm.molang_resources_load(engine.address, all, packs.length, how, out)),
      engine.host,
    );
  });
}

/** A loaded stack of packs. What it does not have is `undefined`. */
export class Resources extends Handle {
  /** @internal */
  constructor(address: number, host: Host) {
    super(address, wasm.molang_resources_free, host);
  }

  problems(): Problem[] {
    return getProblems((out) => wasm.molang_resources_list(this.address, Listing.problems, out));
  }

  /** The identifiers of one kind, or the paths of the textures that entities name. */
  list(kind: 'entities' | 'attachables' | 'animations' | 'effects' | 'textures'): string[] {
    if (!Object.hasOwn(Listing, kind)) throw new RangeError(`there is no list of ${kind}`);
    return getNames((out) => wasm.molang_resources_list(this.address, Listing[kind], out));
  }

  /** The client entity, or else the attachable, or else the lone animation with this identifier. */
  entity(id: string): EntityType | undefined {
    return this.#type(id, (name, out) => wasm.molang_type_new(this.address, name, out));
  }

  /** A type that plays one animation alone, with the models, scripts and textures of another. */
  animation(id: string, on: EntityType): EntityType | undefined {
    return this.#type(id, (name, out) =>
      wasm.molang_type_playing(this.address, name, addressOf(on, EntityType), out),
    );
  }

  /** The attachable that shows an item on entities of a type, or on their babies. */
  attachable(item: string, holder: EntityType, { forBaby = false } = {}): EntityType | undefined {
    const outer = enter(this.host);
    try {
      return this.#type(item, (name, out) =>
        wasm.molang_type_attachable(this.address, name, addressOf(holder, EntityType), Number(forBaby), out),
      );
    } finally {
      leave(outer);
    }
  }

  /** A type like another that takes skins, as `minecraft:player` does by itself. */
  skinnable(base: EntityType): EntityType {
    return new EntityType(
      get(u32, (out) => wasm.molang_type_skinnable(this.address, addressOf(base, EntityType), out)),
      this.host,
    );
  }

  texture(path: string): TextureFile | undefined {
    return withArena((arena) => {
      const [name, isTga] = [putString(arena, path), arena.allocate(bool.size)];
      return ifFound(() =>
        getMany(
          1,
          (...out) => wasm.molang_resources_texture(this.address, name, ...out, isTga),
          (at, count) => ({ bytes: memory().slice(at, at + count), isTga: bool.read(isTga) }),
        ),
      );
    });
  }

  /** A world's particles. The same seed and the same calls give the same ones. */
  particles(seed = 0): Particles {
    return new Particles(
      get(u32, (out) => wasm.molang_particles_new(this.address, toId(seed), out)),
      this.host,
    );
  }

  #type(id: string, make: (name: number, out: number) => number): EntityType | undefined {
    return withArena((arena) =>
      ifFound(
        () =>
          new EntityType(
            get(u32, (out) => make(putString(arena, id), out)),
            this.host,
          ),
      ),
    );
  }
}
