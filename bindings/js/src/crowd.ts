// The entities of one type: their frames, matrices and draws.

import { f32, put, putAll, putString, string, struct, toId, u32 } from './codec.js';
import { type Draw, draw, part, type Sound, sound } from './draws.js';
import { check } from './errors.js';
import { addressOf, expect } from './handle.js';
import { Movement } from './movement.js';
import { FloatBuffer, getAll, getList } from './outputs.js';
import { Entities } from './state.js';
import { type EntityType, Skin } from './type.js';
import { finite, type Arena, index, memory, wasm, withArena } from './wasm.js';

const ITEM_SLOTS = ['main-hand', 'off-hand', 'head', 'chest', 'legs', 'feet', 'body'] as const;

/** Where an item is on its holder. */
export type ItemSlot = (typeof ITEM_SLOTS)[number];

/** The other arguments of `/playanimation`. */
export interface PlayOptions {
  nextState?: string;
  stopExpression?: string;
  layer?: string;
  blendOut?: number;
}

/** The bones of every entity's body, in the world. */
export interface Matrices {
  /** Three rows of four numbers for each bone. */
  rows: Float32Array;
  /** For each entity, the first of its bones and the one after its last. */
  ranges: Uint32Array;
}

const play = struct<PlayOptions & { animation: string }>({
  animation: string,
  nextState: string,
  stopExpression: string,
  layer: string,
  blendOut: f32,
});

const MATRIX = 12;
const NONE = 0xffffffff;

/** @internal */
export function putTransforms(arena: Arena, transforms: ArrayLike<number>, count: number): number {
  if (transforms.length !== MATRIX * count)
    throw new RangeError(
      `expected ${MATRIX} numbers for each of ${count} transforms, not ${transforms.length}`,
    );
  return arena.floats(transforms);
}

/** The entities of one type. An array that a method gives is filled again by that method's next call. */
export class Crowd extends Entities {
  readonly type: EntityType;
  readonly #channels = new FloatBuffer();
  readonly #rows = new FloatBuffer();
  readonly #modelRows = new FloatBuffer();
  #ranges = new Uint32Array();

  /** @internal */
  constructor(address: number, type: EntityType) {
    super(address, 'crowd', type.layout, type.host);
    this.type = type;
  }

  /** In place of `update`, for crowds of holders and the crowds of their attachables. All are of one engine. */
  static updateAll(holders: readonly Crowd[], attachables: readonly Crowd[], seconds: number): void {
    const all = [...holders, ...attachables].map((crowd) => expect(crowd, Crowd));
    if (all.some(({ host }) => host !== all[0].host))
      throw new TypeError('these crowds are of different engines');
    if (new Set(all).size < all.length) throw new TypeError('a crowd is given twice');
    const [addresses, taken] = [all.map(({ address }) => address), all.slice(1)];
    withArena((arena) => {
      const at = putAll(arena, u32, addresses);
      taken.forEach((crowd) => crowd.take());
      try {
        all[0]?.run(() =>
          check(
            wasm.molang_crowds_update(
              at,
              holders.length,
              at + u32.size * holders.length,
              attachables.length,
              finite(seconds, 'seconds'),
            ),
          ),
        );
      } finally {
        taken.forEach((crowd) => crowd.release());
      }
    });
  }

  /** Adds an entity with the host's own number for it, and gives its index. */
  spawn(entity: number): number {
    check(wasm.molang_crowd_spawn(this.address, toId(entity)));
    return this.length - 1;
  }

  /** Removes an entity. The last one takes its index. */
  despawn(entityIndex: number): void {
    check(wasm.molang_crowd_despawn(this.address, index(entityIndex)));
  }

  /** An entity that is not seen has no matrices, and costs nearly nothing. */
  setSeen(entityIndex: number, isSeen: boolean): void {
    check(wasm.molang_crowd_set_seen(this.address, index(entityIndex), Number(isSeen)));
  }

  /** Fills an entity's inputs from its movement, when `alpha` of a tick has passed since the last. */
  setMovement(entityIndex: number, movement: Movement, alpha: number): void {
    check(
      wasm.molang_crowd_set_movement(
        this.address,
        index(entityIndex),
        addressOf(movement, Movement),
        finite(alpha, 'alpha'),
      ),
    );
  }

  /** Gives an entity a skin, or with none, its type's own models again. */
  wear(entityIndex: number, skin?: Skin): void {
    check(wasm.molang_crowd_wear(this.address, index(entityIndex), skin ? addressOf(skin, Skin) : 0));
  }

  /** Puts one of these attachables on the entity with the number `holder`. Its matrices then need the holder's transform. */
  attach(entityIndex: number, holder: number, slot: ItemSlot): void {
    if (!ITEM_SLOTS.includes(slot)) throw new RangeError(`there is no item slot ${slot}`);
    check(wasm.molang_crowd_attach(this.address, index(entityIndex), toId(holder), ITEM_SLOTS.indexOf(slot)));
  }

  /** Plays an animation on one entity, over its own. */
  play(entityIndex: number, animation: string, options?: PlayOptions): void {
    withArena((arena) => {
      const how = put(arena, play, { ...options, animation });
      check(wasm.molang_crowd_play(this.address, index(entityIndex), how));
    });
  }

  /** Ends what plays on one of an entity's layers. */
  stop(entityIndex: number, layer: string): void {
    withArena((arena) =>
      check(wasm.molang_crowd_stop(this.address, index(entityIndex), putString(arena, layer))),
    );
  }

  /** Runs a frame: scripts, controllers, animations and render controllers. */
  update(seconds: number): void {
    const step = finite(seconds, 'seconds');
    this.run((address) => check(wasm.molang_crowd_update(address, step)));
  }

  /** Nine numbers for each of the type's bones, for each entity: position, rotation and scale, in a pack's own axes. */
  channels(): Float32Array {
    return this.#channels.fill(1, (...out) => wasm.molang_crowd_channels(this.address, ...out));
  }

  /** `transforms` has three rows of four numbers for each entity, which take it from model space to the world's. */
  matrices(transforms: ArrayLike<number>): Matrices {
    return withArena((arena) => {
      const { length } = this;
      const [given, ranges] = [putTransforms(arena, transforms, length), arena.allocate(8 * length)];
      const rows = this.#rows.fill(MATRIX, (...out) =>
        wasm.molang_crowd_matrices(this.address, given, ranges, length, ...out),
      );
      if (this.#ranges.length !== 2 * length) this.#ranges = new Uint32Array(2 * length);
      this.#ranges.set(new Uint32Array(memory().buffer, ranges, 2 * length));
      return { rows, ranges: this.#ranges };
    });
  }

  /** One entity's matrices in model space, for any model of its type, such as a cape. */
  modelMatrices(entityIndex: number, model: number): Float32Array {
    return this.#modelRows.fill(MATRIX, (...out) =>
      wasm.molang_crowd_model_matrices(this.address, index(entityIndex), index(model), ...out),
    );
  }

  /** For each entity, the place among the type's models of its body, which `matrices` is for. */
  bodies(): number[] {
    return getAll(u32, (...out) => wasm.molang_crowd_bodies(this.address, ...out));
  }

  draws(entityIndex: number): Draw[] {
    return getAll(draw, (...out) => wasm.molang_crowd_draws(this.address, index(entityIndex), ...out)).map(
      (each, at) => ({
        ...each,
        model: each.model === NONE ? undefined : each.model,
        parts: getAll(part, (...out) => wasm.molang_crowd_parts(this.address, entityIndex, at, ...out)),
      }),
    );
  }

  /** The state of each of an entity's animation controllers. */
  states(entityIndex: number): Map<string, string> {
    const items = getList((out) => wasm.molang_crowd_states(this.address, index(entityIndex), out));
    return new Map(items.map(({ text, detail }) => [text, detail]));
  }

  /** Those that the last update started. */
  sounds(): Sound[] {
    return getAll(sound, (...out) => wasm.molang_crowd_sounds(this.address, ...out));
  }
}
