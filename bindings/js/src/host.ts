// The host's callbacks, as the library calls them.
//
// WebAssembly cannot unwind. So what a callback throws is kept, later callbacks are skipped, and it is thrown
// again when the library has returned.

import { array, type Codec, id, list, struct, text, type Vector, vector } from './codec.js';
import { floatsAt } from './outputs.js';
import { foundValue, type Given, value, type Value } from './value.js';
import { Arena, memory, wasm } from './wasm.js';

/** One call of a query. */
export interface Call {
  /** The one that is asked about. */
  entity: number;
  args: readonly Value[];
}

export type Query = (call: Call) => Given;

/** How `->` reaches entities outside the state or batch that is evaluated. */
export interface World {
  /** By default every entity is. */
  isAlive?(entity: number): boolean;
  /** Reads a variable or an input by its full name, such as `variable.wool`. */
  get?(entity: number, name: string): Given;
  set?(entity: number, name: string, value: Value): void;
}

/** The host's blocks. Each function gets all the particles of an effect at once. */
export interface Terrain {
  /**
   * `steps` has nine numbers for each particle: where it was, where it is going, and zeros. On contact, correct
   * the second three, and put the normal in the last three.
   */
  sweep?(radius: number, steps: Float32Array): void;
  /** Whether the block at a position is one of `blocks`. */
  isInBlocks?(blocks: readonly string[], position: Vector): boolean;
}

/** @internal */
export interface Host {
  queries: readonly Query[];
  world: World;
  terrain?: Terrain;
}

let current: Host | undefined;
let failure: { error: unknown } | undefined;
const postponed: (() => void)[] = [];

/** @internal Lets the library call `host`. Pass the result to `leave`. */
export function enter(host: Host): Host | undefined {
  const outer = current;
  current = host;
  return outer;
}

/** @internal */
export function leave(outer: Host | undefined): void {
  current = outer;
  while (outer === undefined && postponed.length > 0) postponed.pop()?.();
  if (failure !== undefined) {
    const { error } = failure;
    failure = undefined;
    throw error;
  }
}

/** @internal Does some work now, or when the library has returned if this is within a callback. */
export function whenIdle(work: () => void): void {
  if (current === undefined) work();
  else postponed.push(work);
}

/** What the last answer points to. The library copies it at once. */
const answers = new Arena();

function answer(at: number, given: Given): void {
  if (typeof given !== 'number') answers.free();
  value.write(at >>> 0, given, answers);
}

/** Gives what `work` does, or else true. */
function guarded<A extends unknown[]>(work: (host: Host, ...args: A) => boolean | void) {
  return (...args: A): boolean => {
    try {
      return failure !== undefined || current === undefined || (work(current, ...args) ?? true);
    } catch (error) {
      failure = { error };
      return true;
    }
  };
}

const call = struct<Call>({ entity: id, args: list(foundValue as Codec<Value>) });

/** @internal In the order of `molang_import`. */
export const imports = {
  query: guarded((host, place: number, about: number, out: number) => {
    answer(out, host.queries[place](call.read(about >>> 0)));
  }),
  is_alive: guarded((host, _: number, entity: bigint) => Boolean(host.world.isAlive?.(Number(entity)))),
  get: guarded((host, _: number, entity: bigint, name: number, out: number) => {
    answer(out, host.world.get?.(Number(entity), text.read(name >>> 0)));
  }),
  set: guarded((host, _: number, entity: bigint, name: number, given: number) => {
    host.world.set?.(Number(entity), text.read(name >>> 0), value.read(given >>> 0) as Value);
  }),
  sweep: guarded((host, _: number, radius: number, at: number, count: number) => {
    const steps = floatsAt(at >>> 0, 9 * count).slice();
    host.terrain?.sweep?.(radius, steps);
    floatsAt(at >>> 0, 9 * count).set(steps);
  }),
  is_in_blocks: guarded(
    (host, _: number, names: number, nameCount: number, at: number, out: number, count: number) => {
      const blocks = array(text, nameCount).read(names >>> 0);
      const found = array(vector, count)
        .read(at >>> 0)
        .map((position) => (host.terrain?.isInBlocks?.(blocks, position) ? 1 : 0));
      memory().set(found, out >>> 0);
    },
  ),
};

/** @internal A pointer to one of those, or null if the host has no use for it. */
export function pointerTo(name: keyof typeof imports, isWanted = true): number {
  return isWanted ? wasm.molang_import(Object.keys(imports).indexOf(name)) : 0;
}
