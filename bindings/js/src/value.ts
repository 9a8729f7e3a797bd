// The values of Molang, as JavaScript has them.

import { array, type Codec, f32, id, putAll, struct, text, u32 } from './codec.js';
import type { Arena } from './wasm.js';

/** A name such as `texture.default`. */
export class Resource {
  constructor(readonly name: string) {}
}

/** A reference to an entity, by the host's own number for it. */
export class Entity {
  constructor(readonly id: number) {}
}

/** Named members. */
export interface Struct {
  [name: string]: Value;
}

/** Anything that an expression can give or a variable can hold. */
export type Value = number | string | Resource | Entity | Entity[] | Struct;

/** A value that the host gives. A boolean is 1 or 0, and `undefined` is unset, or 0 as the answer of a query. */
export type Given = Value | boolean | undefined | { readonly [name: string]: Given };

const raw = struct<{
  kind: number;
  number?: number;
  entity?: number;
  text?: string;
  entities?: number;
  names?: number;
  members?: number;
  count?: number;
}>({
  kind: u32,
  number: f32,
  entity: id,
  text,
  entities: u32,
  names: u32,
  members: u32,
  count: u32,
});

/** `MolangKind`. */
const [NUMBER, STRING, RESOURCE, ENTITY, ENTITIES, STRUCT, UNSET] = [0, 1, 2, 3, 4, 5, 6];

/** The library refuses deeper structs, and could not throw from within a callback. */
const DEEPEST_STRUCT = 64;

function read(at: number): Value | undefined {
  if (u32.read(at) === NUMBER) return f32.read(at + 4);
  const found = raw.read(at) as Required<ReturnType<typeof raw.read>>;
  switch (found.kind) {
    case STRING:
      return found.text;
    case RESOURCE:
      return new Resource(found.text);
    case ENTITY:
      return new Entity(found.entity);
    case ENTITIES:
      return array(id, found.count)
        .read(found.entities)
        .map((each) => new Entity(each));
    case STRUCT: {
      const members = array(value, found.count).read(found.members) as Value[];
      return Object.fromEntries(
        array(text, found.count)
          .read(found.names)
          .map((name, at) => [name, members[at]]),
      );
    }
    default:
      return undefined;
  }
}

function describe(given: Given, arena: Arena, depth: number): ReturnType<typeof raw.read> {
  if (given === undefined || given === null) return { kind: UNSET };
  if (typeof given === 'string') return { kind: STRING, text: given };
  if (given instanceof Resource) return { kind: RESOURCE, text: given.name };
  if (given instanceof Entity) return { kind: ENTITY, entity: given.id };
  if (Array.isArray(given) && given.every((each) => each instanceof Entity)) {
    return {
      kind: ENTITIES,
      entities: putAll(
        arena,
        id,
        given.map((each) => each.id),
      ),
      count: given.length,
    };
  }
  if (Object.prototype.toString.call(given) !== '[object Object]') {
    throw new TypeError(`Molang has no such value as ${Object.prototype.toString.call(given)}`);
  }
  if (depth === DEEPEST_STRUCT) throw new RangeError('a struct nests too deep');
  const [names, members] = [Object.keys(given), Object.values(given) as Given[]];
  return {
    kind: STRUCT,
    names: putAll(arena, text, names),
    members: putAll(arena, atDepth(depth + 1), members),
    count: names.length,
  };
}

function atDepth(depth: number): Codec<Given> {
  const write = (at: number, given: Given, arena: Arena): void => {
    if (typeof given === 'number' || typeof given === 'boolean') {
      u32.write(at, NUMBER, arena);
      f32.write(at + 4, Number(given), arena);
    } else {
      raw.write(at, describe(given, arena, depth), arena);
    }
  };
  return { ...raw, read, write };
}

/** @internal */
export const value = atDepth(0);

/** @internal */
export const foundValue = value as Codec<Value | undefined>;
