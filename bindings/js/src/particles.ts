// Emitters, and the instances that they leave to draw.

import {
  array,
  bool,
  f32,
  id,
  put,
  putAll,
  putString,
  struct,
  text,
  toId,
  u32,
  type Vector,
  vector,
} from './codec.js';
import { Crowd, putTransforms } from './crowd.js';
import { type Material, material, type Sound, sound } from './draws.js';
import { check } from './errors.js';
import { addressOf, Handle } from './handle.js';
import { type Host, pointerTo, type Terrain } from './host.js';
import { FloatBuffer, get, getAll, getList, getNames } from './outputs.js';
import { type Given, value } from './value.js';
import { finite, type Arena, wasm, withArena } from './wasm.js';

/** Where an emitter is, in blocks. By default it is a free one at the origin. */
export interface Placement {
  position?: Vector;
  /** A quaternion: X, Y, Z and W. */
  rotation?: number[];
  velocity?: Vector;
  entitySize?: Vector;
  /** The entity that it is bound to, so that it can loop and take its particles along. */
  entity?: number;
}

/** The particles of one effect. It lasts until the next update, and its arrays until they are next asked for. */
export interface Sprites {
  /** Its path. */
  texture: string;
  material: Material;
  isLit: boolean;
  count: number;
  /** 18 numbers each: position (3), rotation, half size (2), UV rectangle (4), colour (4), direction (3) and age. */
  instances(): Float32Array;
  /**
   * 24 numbers for each that is not hidden: four corners in the world (12), counter-clockwise from the top left, their
   * UVs (8), and a colour (4). `camera` is three rows of four numbers that take the camera to the world.
   */
  quads(camera: ArrayLike<number>): Float32Array;
}

const placement = struct<Placement & { isBound: boolean }>({
  position: vector,
  rotation: array(f32, 4),
  velocity: vector,
  entitySize: vector,
  entity: id,
  isBound: bool,
});
const sprites = struct({ texture: text, material, isLit: bool, count: u32 });

function putPlacement(arena: Arena, given: Placement): number {
  return put(arena, placement, { ...given, isBound: given.entity !== undefined });
}

/** The emitters and particles of a world. */
export class Particles extends Handle {
  readonly #buffers: { instances: FloatBuffer; quads: FloatBuffer }[] = [];
  #updates = 0;

  /** @internal */
  constructor(address: number, host: Host) {
    super(address, wasm.molang_particles_free, host);
  }

  start(effect: string, where: Placement = {}): Emitter {
    return withArena((arena) => {
      const [name, at] = [putString(arena, effect), putPlacement(arena, where)];
      return new Emitter(
        this,
        toId(get(id, (out) => wasm.molang_particles_start(this.address, name, at, out))),
      );
    });
  }

  /** The inputs and variables that an effect reads and its host may set. */
  inputs(effect: string): string[] {
    return withArena((arena) =>
      getNames((out) => wasm.molang_particles_inputs(this.address, putString(arena, effect), out)),
    );
  }

  /** Starts, moves and stops the effects of a crowd. Call it after each of its updates, with the transforms of its matrices. */
  follow(crowd: Crowd, transforms: ArrayLike<number>): void {
    withArena((arena) => {
      const given = putTransforms(arena, transforms, crowd.length);
      check(wasm.molang_particles_follow(this.address, addressOf(crowd, Crowd), given, crowd.length));
    });
  }

  /** Goes on by this many seconds, and gives what there is to draw. */
  update(seconds: number, terrain?: Terrain): Sprites[] {
    finite(seconds, 'seconds');
    const groups = withArena((arena) => {
      const blocks = terrain
        ? putAll(arena, u32, [
            0,
            pointerTo('sweep', !!terrain.sweep),
            pointerTo('is_in_blocks', !!terrain.isInBlocks),
          ])
        : 0;
      this.#updates++;
      return this.run(
        (address) => get(u32, (out) => wasm.molang_particles_update(address, seconds, blocks, out)),
        { ...this.host, terrain },
      );
    });
    return Array.from({ length: groups }, (_, group) => this.#sprites(group));
  }

  /** Those that the last update started. */
  sounds(): Sound[] {
    return getAll(sound, (...out) => wasm.molang_particles_sounds(this.address, ...out));
  }

  /** What has gone wrong since the last call. */
  takeReports(): { effect: string; message: string }[] {
    const items = getList((out) => wasm.molang_particles_take_reports(this.address, out));
    return items.map(({ detail, text }) => ({ effect: detail, message: text }));
  }

  #sprites(group: number): Sprites {
    const [update, buffers] = [
      this.#updates,
      (this.#buffers[group] ??= { instances: new FloatBuffer(), quads: new FloatBuffer() }),
    ];
    const address = (): number => {
      if (update !== this.#updates) throw new TypeError('these sprites are of an earlier update');
      return this.address;
    };
    return {
      ...get(sprites, (out) => wasm.molang_particles_sprites(this.address, group, out)),
      instances: () =>
        buffers.instances.fill(18, (...out) => wasm.molang_particles_instances(address(), group, ...out)),
      quads: (camera) =>
        withArena((arena) => {
          const eye = putTransforms(arena, camera, 1);
          return buffers.quads.fill(24, (...out) =>
            wasm.molang_particles_quads(address(), group, eye, ...out),
          );
        }),
    };
  }
}

/** One that the host has started. Once it has ended, its methods do nothing. */
export class Emitter {
  readonly #particles: Particles;
  readonly #id: bigint;

  /** @internal */
  constructor(particles: Particles, emitter: bigint) {
    [this.#particles, this.#id] = [particles, emitter];
  }

  get isAlive(): boolean {
    return wasm.molang_particles_is_alive(this.#particles.address, this.#id) !== 0;
  }

  /** Sets one of its variables or inputs, such as `v.color.r`. */
  set(name: string, given: Given): this {
    withArena((arena) => {
      const [text, at] = [putString(arena, name), put(arena, value, given)];
      check(wasm.molang_particles_set(this.#particles.address, this.#id, text, at));
    });
    return this;
  }

  place(where: Placement): void {
    this.#call(wasm.molang_particles_place, where);
  }

  /** Asks a manual emitter for a particle at a position in the world, with a velocity added. */
  emit(position: Vector, velocity?: Vector): void {
    this.#call(wasm.molang_particles_emit, { position, velocity });
  }

  stop(): void {
    check(wasm.molang_particles_stop(this.#particles.address, this.#id));
  }

  #call(call: typeof wasm.molang_particles_place, where: Placement): void {
    withArena((arena) => {
      const at = putPlacement(arena, where);
      check(call(this.#particles.address, this.#id, at));
    });
  }
}
