// Entity types, and their skins.

import { putString, text, u32 } from './codec.js';
import { Crowd } from './crowd.js';
import type { Problem } from './errors.js';
import { Handle } from './handle.js';
import type { Host } from './host.js';
import { Model } from './model.js';
import { get, getNames, getProblems, ifFound, Listing } from './outputs.js';
import { Layout, type Slot } from './slots.js';
import { wasm, withArena } from './wasm.js';

/** A skin as the game sends it. */
export interface SkinOptions {
  /** The JSON of its geometry. */
  geometry?: string;
  /** Its resource patch. */
  patch?: string;
  /** The host's own name for its image, which draws then give. */
  texture: string;
  /** The same for its cape. */
  cape?: string;
}

/** A client entity or an attachable. */
export class EntityType extends Handle {
  /** @internal */
  readonly layout = new Layout((name, out) => wasm.molang_type_slot(this.address, name, out));
  /** The names of the bones of all its models, in the order of a pose's channels. */
  readonly bones: readonly string[];
  readonly models: readonly Model[];

  /** @internal */
  constructor(address: number, host: Host) {
    super(address, wasm.molang_type_free, host);
    this.bones = getNames((out) => wasm.molang_type_list(address, Listing.bones, out));
    this.models = getNames((out) => wasm.molang_type_list(address, Listing.models, out)).map(
      (id, at) => new Model(this, undefined, at, id),
    );
  }

  /** Why it is empty, if it is past a limit. */
  problems(): Problem[] {
    return getProblems((out) => wasm.molang_type_list(this.address, Listing.problems, out));
  }

  /** What the host is to supply. */
  inputs(): Slot[] {
    return this.layout.list((out) => wasm.molang_type_list(this.address, Listing.inputs, out));
  }

  slot(name: string): Slot {
    return this.layout.slot(name);
  }

  /** The path of the texture with a short name such as `default`. */
  texture(shortName: string): string | undefined {
    return withArena((arena) =>
      ifFound(() =>
        get(text, (out) => wasm.molang_type_texture(this.address, putString(arena, shortName), out)),
      ),
    );
  }

  /** A crowd with this many new entities, numbered from `first`. Holders in different crowds need different numbers. */
  crowd(count = 0, first = 0): Crowd {
    const crowd = new Crowd(
      get(u32, (out) => wasm.molang_crowd_new(this.address, out)),
      this,
    );
    for (let entity = 0; entity < count; entity++) crowd.spawn(first + entity);
    return crowd;
  }

  skin({ geometry = '', patch = '', texture, cape }: SkinOptions): Skin {
    return withArena((arena) => {
      const [json, choice, image] = [geometry, patch, texture].map((each) => putString(arena, each));
      const capeImage = cape === undefined ? 0 : putString(arena, cape);
      return new Skin(
        get(u32, (out) => wasm.molang_skin_new(this.address, json, choice, image, capeImage, out)),
        this,
      );
    });
  }
}

/** Models and a texture for some entities of one type. */
export class Skin extends Handle {
  /** In place of each of its type's, and under the same identifiers. */
  readonly models: readonly Model[];

  /** @internal */
  constructor(address: number, type: EntityType) {
    super(address, wasm.molang_skin_free, type.host);
    this.models = type.models.map(({ index, id }) => new Model(type, this, index, id));
  }
}
