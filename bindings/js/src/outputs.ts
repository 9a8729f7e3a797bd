// The ways in which the library gives its results.

import { array, bool, type Codec, struct, text, u32 } from './codec.js';
import { check, errorOf, type Finding, type Problem } from './errors.js';
import { memory, result, wasm, withArena } from './wasm.js';

/** Calls `write` with a place for one value, and reads that. */
export function get<T>(codec: Codec<T>, write: (out: number) => number): T {
  return withArena((arena) => {
    const out = arena.allocate(codec.size);
    check(write(out));
    return codec.read(out);
  });
}

/** Gives `undefined` where the packs have nothing of that name. */
export function ifFound<T>(find: () => T): T | undefined {
  try {
    return find();
  } catch (error) {
    if ((error as { kind?: string }).kind === 'not-found') return undefined;
    throw error;
  }
}

export type Write = (out: number, capacity: number, count: number) => number;

/** Asks `write` for its length and then for its items, and has `read` take those. */
export function getMany<T>(itemSize: number, write: Write, read: (at: number, count: number) => T): T {
  const status = write(0, 0, result);
  if (status === 0) return read(0, 0);
  if (status !== SHORT_BUFFER) throw errorOf(status);
  return withArena((arena) => {
    const capacity = u32.read(result);
    const out = arena.allocate(capacity * itemSize);
    check(write(out, capacity, result));
    return read(out, u32.read(result));
  });
}

export const SHORT_BUFFER = 2;

export function getAll<T>(codec: Codec<T>, write: Write): T[] {
  return getMany(codec.size, write, (at, count) => array(codec, count).read(at));
}

export function floatsAt(at: number, length: number): Float32Array {
  return new Float32Array(memory().buffer, at, length);
}

/** An array that is filled again in each frame, and only grows. */
export class FloatBuffer {
  #room = new Float32Array();

  /** Takes items of `width` numbers each. */
  fill(width: number, write: Write): Float32Array {
    return getMany(4 * width, write, (at, count) => {
      const length = width * count;
      if (this.#room.length < length) this.#room = new Float32Array(length + (length >> 2));
      this.#room.set(floatsAt(at, length));
      return this.#room.subarray(0, length);
    });
  }
}

const item = struct({
  text,
  detail: text,
  help: text,
  file: text,
  line: u32,
  column: u32,
  number: u32,
  start: u32,
  end: u32,
  isError: bool,
});

export type Item = ReturnType<typeof item.read>;

/** Reads a list, and frees it. */
export function takeList(list: number): Item[] {
  const items = Array.from({ length: wasm.molang_list_len(list) }, (_, at) =>
    get(item, (out) => wasm.molang_list_get(list, at, out)),
  );
  wasm.molang_list_free(list);
  return items;
}

export function getList(write: (out: number) => number): Item[] {
  return takeList(get(u32, write));
}

export function getNames(write: (out: number) => number): string[] {
  return getList(write).map(({ text }) => text);
}

export function toFinding({ isError, detail, text, help }: Item): Finding {
  return { severity: isError ? 'error' : 'warning', code: detail, message: text, help };
}

export function getProblems(write: (out: number) => number): Problem[] {
  return getList(write).map((it) => ({ ...toFinding(it), file: it.file, line: it.line, column: it.column }));
}

/** `MolangListing`. */
export const Listing = {
  problems: 0,
  entities: 1,
  attachables: 2,
  animations: 3,
  effects: 4,
  textures: 5,
  bones: 6,
  models: 7,
  inputs: 8,
} as const;
