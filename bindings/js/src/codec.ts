// How data is laid out in C, and read from and written to the library's memory.

import { type Arena, memory, view } from './wasm.js';

export interface Codec<T> {
  size: number;
  align: number;
  read(at: number): T;
  write(at: number, value: T, arena: Arena): void;
}

function plain<T>(size: number, read: Codec<T>['read'], write: Codec<T>['write']): Codec<T> {
  return { size, align: size, read, write };
}

export const u8 = plain(
  1,
  (at) => view().getUint8(at),
  (at, value) => view().setUint8(at, value),
);
/** A pointer and a `size_t` too. */
export const u32 = plain(
  4,
  (at) => view().getUint32(at, true),
  (at, value) => view().setUint32(at, value, true),
);
export const f32 = plain(
  4,
  (at) => view().getFloat32(at, true),
  (at, value) => view().setFloat32(at, value, true),
);
export const f64 = plain(
  8,
  (at) => view().getFloat64(at, true),
  (at, value) => view().setFloat64(at, value, true),
);
export const id = plain(
  8,
  (at) => Number(view().getBigInt64(at, true)),
  (at, value) => view().setBigInt64(at, toId(value), true),
);
export const bool = mapped(u8, Boolean, Number);

export function toId(value: number): bigint {
  if (!Number.isSafeInteger(value)) throw new RangeError(`${String(value)} is no safe integer`);
  return BigInt(value);
}

export function mapped<T, U>(
  inner: Codec<U>,
  from: (raw: U) => T,
  to: (value: T, arena: Arena) => U,
): Codec<T> {
  return {
    ...inner,
    read: (at) => from(inner.read(at)),
    write: (at, value, arena) => inner.write(at, to(value, arena), arena),
  };
}

export function oneOf<const T extends string>(...names: T[]): Codec<T> {
  return mapped(
    u8,
    (code) => names[code],
    (name) => names.indexOf(name),
  );
}

export function array<T>(element: Codec<T>, length: number): Codec<T[]> {
  return {
    size: element.size * length,
    align: element.align,
    read: (at) => Array.from({ length }, (_, place) => element.read(at + place * element.size)),
    write(at, values, arena) {
      if (values.length !== length) throw new RangeError(`expected ${length} elements, not ${values.length}`);
      values.forEach((value, place) => element.write(at + place * element.size, value, arena));
    },
  };
}

/** A field that is left out is written as zeros. */
export function struct<T extends object>(fields: {
  [K in keyof T]-?: Codec<Exclude<T[K], undefined>>;
}): Codec<T> {
  const roundUp = (offset: number, align: number): number => Math.ceil(offset / align) * align;
  let [size, align] = [0, 1];
  const placed = Object.entries<Codec<unknown>>(fields).map(([name, codec]) => {
    const offset = roundUp(size, codec.align);
    [size, align] = [offset + codec.size, Math.max(align, codec.align)];
    return { name: name as keyof T, codec, offset };
  });
  size = roundUp(size, align);
  return {
    size,
    align,
    read(at) {
      const value: Partial<Record<keyof T, unknown>> = {};
      for (const { name, codec, offset } of placed) value[name] = codec.read(at + offset);
      return value as T;
    },
    write(at, value, arena) {
      memory().fill(0, at, at + size);
      for (const { name, codec, offset } of placed) {
        if (value[name] !== undefined) codec.write(at + offset, value[name], arena);
      }
    },
  };
}

/** Writes a value into a new block, and gives its address. */
export function put<T>(arena: Arena, codec: Codec<T>, value: T): number {
  const block = arena.allocate(codec.size);
  codec.write(block, value, arena);
  return block;
}

export function putAll<T>(arena: Arena, codec: Codec<T>, values: readonly T[]): number {
  return put(arena, array(codec, values.length), values as T[]);
}

const span = struct({ data: u32, count: u32 });

/** A pointer and a count. */
export function list<T>(element: Codec<T>): Codec<readonly T[]> {
  return mapped<readonly T[], { data: number; count: number }>(
    span,
    ({ data, count }) => array(element, count).read(data),
    (values, arena) => ({ data: putAll(arena, element, values), count: values.length }),
  );
}

export const bytes = mapped<Uint8Array, { data: number; count: number }>(
  span,
  ({ data, count }) => memory().subarray(data, data + count),
  (value, arena) => ({ data: arena.copy(value), count: value.byteLength }),
);

/** @internal */
export const encoder = new TextEncoder();
/** @internal */
export const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export const text = mapped(
  bytes,
  (raw) => decoder.decode(raw),
  (value) => encoder.encode(value),
);

export function putString(arena: Arena, value: string): number {
  if (typeof value !== 'string') throw new TypeError(`expected a string, not ${typeof value}`);
  if (value.includes('\0'))
    throw new RangeError(`a text has a NUL character at index ${value.indexOf('\0')}`);
  return arena.copy(encoder.encode(`${value}\0`));
}

export function stringAt(at: number): string {
  return decoder.decode(memory().subarray(at, memory().indexOf(0, at)));
}

/** A pointer to a text that ends in a zero. */
export const string = mapped(u32, stringAt, (value, arena) => putString(arena, value));

export type Vector = [x: number, y: number, z: number];

export const vector = array(f32, 3) as Codec<Vector>;
