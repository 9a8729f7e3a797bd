// The one instance of the library, and its memory.

import type { Exports } from './exports.js';

/** @internal */
interface Library extends Exports {
  memory: WebAssembly.Memory;
  molang_allocate: (bytes: number) => number;
  molang_deallocate: (block: number, bytes: number) => void;
  molang_import: (place: number) => number;
}

const absent = new Proxy({} as Library, {
  get() {
    throw new Error('molang-jit is not loaded yet: `await init()` first');
  },
});

/** @internal */
export let wasm = absent;

/** Eight bytes for a result that is read at once. */
export let result = 0;

let bytes = new Uint8Array();
let data = new DataView(bytes.buffer);

export function isLoaded(): boolean {
  return wasm !== absent;
}

/** @internal */
export function install(instance: WebAssembly.Instance): void {
  wasm = instance.exports as unknown as Library;
  result = wasm.molang_allocate(8);
}

/** The memory as it is now. Any call may grow it, which empties the views from before. */
export function memory(): Uint8Array<ArrayBuffer> {
  if (bytes.length === 0) {
    bytes = new Uint8Array(wasm.memory.buffer);
    data = new DataView(bytes.buffer);
  }
  return bytes;
}

export function view(): DataView {
  memory();
  return data;
}

/** Blocks of that memory which are freed together. */
export class Arena {
  readonly #blocks: [block: number, size: number][] = [];

  allocate(size: number): number {
    const block = size < 2 ** 31 ? wasm.molang_allocate(size) >>> 0 : 0;
    if (block === 0) throw new RangeError(`there is no memory for ${size} bytes`);
    this.#blocks.push([block, size]);
    return block;
  }

  copy(from: ArrayBufferView): number {
    const block = this.allocate(from.byteLength);
    memory().set(new Uint8Array(from.buffer, from.byteOffset, from.byteLength), block);
    return block;
  }

  floats(numbers: ArrayLike<number>): number {
    const block = this.allocate(4 * numbers.length);
    new Float32Array(memory().buffer, block, numbers.length).set(numbers);
    return block;
  }

  free(): void {
    for (const [block, size] of this.#blocks.splice(0)) wasm.molang_deallocate(block, size);
  }
}

export function withArena<T>(work: (arena: Arena) => T): T {
  const arena = new Arena();
  try {
    return work(arena);
  } finally {
    arena.free();
  }
}

/** WebAssembly would take a missing number for NaN. */
export function finite(value: number, name: string): number {
  if (!Number.isFinite(value)) throw new TypeError(`expected a finite number for ${name}`);
  return value;
}

/** WebAssembly would take a fraction or NaN for some other index. */
export function index(value: number): number {
  if (value >>> 0 !== value) throw new RangeError(`${String(value)} is no index`);
  return value;
}
