// The variables and inputs of one entity, or of many.

import { put } from './codec.js';
import type { Engine } from './engine.js';
import { check } from './errors.js';
import { addressOf, Handle } from './handle.js';
import type { Host } from './host.js';
import { get, getList, getNames } from './outputs.js';
import type { Layout, Name } from './slots.js';
import { foundValue, type Given, value, type Value } from './value.js';
import { index, wasm, withArena } from './wasm.js';

/** The variables and inputs of one entity. */
export class State extends Handle {
  readonly #engine: Engine;

  /** @internal */
  constructor(address: number, engine: Engine) {
    super(address, wasm.molang_state_free, engine.host);
    this.#engine = engine;
  }

  set(name: Name, given: Given): this {
    const slot = this.#engine.layout.slot(name).index;
    if (typeof given === 'number') check(wasm.molang_state_set_number(this.address, slot, given));
    else
      withArena((arena) => {
        const at = put(arena, value, given);
        check(wasm.molang_state_set(this.address, slot, at));
      });
    return this;
  }

  /** It is `undefined` if it is unset. */
  get(name: Name): Value | undefined {
    const slot = this.#engine.layout.slot(name).index;
    return get(foundValue, (out) => wasm.molang_state_get(this.address, slot, out));
  }

  /** Sets these names, and gives the number that a source evaluates to. The source is only compiled at first. */
  eval(source: string | number, values: Record<string, Given> = {}): number {
    const program = typeof source === 'number' ? undefined : this.#engine.remembered(source);
    for (const name in values) this.set(name, values[name]);
    return program?.eval(this) ?? Math.fround(Number(source));
  }

  /** What its evaluations have reported since the last call, such as reads of unset variables. */
  takeReports(): string[] {
    return getNames((out) => wasm.molang_state_take_reports(this.address, out));
  }
}

/** What one entity's scripts have reported. */
export interface Report {
  index: number;
  message: string;
}

/** The variables and inputs of entities that are numbered from 0. */
export abstract class Entities extends Handle {
  readonly #kind: 'batch' | 'crowd';
  readonly #layout: Layout;

  /** @internal */
  constructor(address: number, kind: 'batch' | 'crowd', layout: Layout, host: Host) {
    super(address, wasm[`molang_${kind}_free`], host);
    [this.#kind, this.#layout] = [kind, layout];
  }

  get length(): number {
    return wasm[`molang_${this.#kind}_len`](this.address);
  }

  /** Sets one name for every entity, from a number for each. */
  fill(name: Name, numbers: ArrayLike<number>): this {
    const slot = this.#layout.slot(name).index;
    if (typeof numbers !== 'object') throw new TypeError('expected an array, with a number for each entity');
    withArena((arena) => {
      const at = arena.floats(numbers);
      check(wasm[`molang_${this.#kind}_fill`](this.address, slot, at, numbers.length));
    });
    return this;
  }

  set(entityIndex: number, name: Name, given: Given): this {
    const slot = this.#layout.slot(name).index;
    withArena((arena) => {
      const at = put(arena, value, given);
      check(wasm[`molang_${this.#kind}_set`](this.address, index(entityIndex), slot, at));
    });
    return this;
  }

  /** It is `undefined` if it is unset. */
  get(entityIndex: number, name: Name): Value | undefined {
    const slot = this.#layout.slot(name).index;
    return get(foundValue, (out) =>
      wasm[`molang_${this.#kind}_get`](this.address, index(entityIndex), slot, out),
    );
  }

  /** What their scripts have reported since the last call, such as reads of unset variables. */
  takeReports(): Report[] {
    const items = getList((out) => wasm[`molang_${this.#kind}_take_reports`](this.address, out));
    return items.map(({ number, text }) => ({ index: number, message: text }));
  }
}

/** Many entities, for `Fused.evalBatch`. */
export class Batch extends Entities {
  /** @internal */
  constructor(address: number, engine: Engine) {
    super(address, 'batch', engine.layout, engine.host);
  }

  /** Adds an entity with a copy of a state, and gives its index. */
  push(state: State): number {
    check(wasm.molang_batch_push(this.address, addressOf(state, State)));
    return this.length - 1;
  }

  /** Removes an entity. The last one takes its index. */
  remove(entityIndex: number): void {
    check(wasm.molang_batch_remove(this.address, index(entityIndex)));
  }
}
