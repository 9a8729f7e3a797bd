// The names of variables and inputs, and where they are in states.

import { putString, u32 } from './codec.js';
import { get, getList } from './outputs.js';
import { withArena } from './wasm.js';

/** Where a variable or an input is kept. Using one spares looking up its name. */
export class Slot {
  /** @internal */
  readonly layout: Layout;
  /** @internal */
  readonly index: number;
  /** Such as `query.anim_time`. */
  readonly name: string;

  /** @internal */
  constructor(layout: Layout, index: number, name: string) {
    [this.layout, this.index, this.name] = [layout, index, name];
  }
}

/** A slot, or a name such as `v.home.x`, `q.position(1)`, `c.other` or `this`. */
export type Name = Slot | string;

/** @internal The slots of one engine or type. */
export class Layout {
  readonly #slots = new Map<string, Slot>();

  constructor(private readonly find: (name: number, out: number) => number) {}

  /** A slot of another layout stands for its name. */
  slot(name: Name): Slot {
    if (name instanceof Slot) return name.layout === this ? name : this.slot(name.name);
    let slot = this.#slots.get(name);
    if (slot === undefined) {
      const index = withArena((arena) => get(u32, (out) => this.find(putString(arena, name), out)));
      this.#slots.set(name, (slot = new Slot(this, index, name)));
    }
    return slot;
  }

  list(write: (out: number) => number): Slot[] {
    return getList(write).map(({ number, text }) => new Slot(this, number, text));
  }
}
