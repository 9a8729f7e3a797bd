// The host's queries, and all that is made with them.

import { bool, list, put, putAll, putString, string, struct, toId, u32 } from './codec.js';
import { check } from './errors.js';
import { Handle } from './handle.js';
import { pointerTo, type Query, type World } from './host.js';
import { type CompileOptions, type LoadOptions, putOptions } from './options.js';
import { get } from './outputs.js';
import { compile, Fused, Program } from './program.js';
import { load, type Pack, type Resources } from './resources.js';
import { Layout, type Name, type Slot } from './slots.js';
import { Batch, State } from './state.js';
import { wasm, withArena } from './wasm.js';

/** The options of compiling are the defaults of its expressions. */
export interface EngineOptions extends CompileOptions {
  /** Queries whose values the host writes into states. Every documented query that has no callback is one already. */
  inputs?: readonly string[];
  /** Queries that are answered by a callback, by names such as `health` or `mod.lean`. */
  queries?: Record<string, Query>;
  /** The same, for those that have no effect and give one answer during an evaluation. Repeated calls are made once. */
  pureQueries?: Record<string, Query>;
  /** Prefixes such as `ysm`, whose names read 0 unless they are among the queries or inputs. */
  namespaces?: readonly string[];
  world?: World;
}

const raw = struct({
  queries: list(struct({ name: string, callback: u32, user: u32, isPure: bool })),
  namespaces: list(string),
  world: struct({ user: u32, isAlive: u32, get: u32, set: u32 }),
  allInputs: bool,
  interprets: bool,
});

/** The most sources whose programs `State.eval` keeps. */
const REMEMBERED = 4096;

/** The host's queries, a cache of programs, and the layout of their states. */
export class Engine extends Handle {
  /** @internal */
  readonly layout = new Layout((name, out) => wasm.molang_engine_slot(this.address, name, out));
  readonly #defaults: CompileOptions;
  readonly #remembered = new Map<string, Program>();

  constructor({
    inputs = [],
    queries = {},
    pureQueries = {},
    namespaces = [],
    world = {},
    ...defaults
  }: EngineOptions = {}) {
    const callbacks = Object.entries({ ...queries, ...pureQueries });
    for (const [name, query] of callbacks)
      if (typeof query !== 'function') throw new TypeError(`expected a function for the query ${name}`);
    const options = {
      queries: [
        ...inputs.map((name) => ({ name, callback: 0, user: 0, isPure: false })),
        ...callbacks.map(([name], user) => ({
          name,
          callback: pointerTo('query'),
          user,
          isPure: Object.hasOwn(pureQueries, name),
        })),
      ],
      namespaces,
      world: {
        user: 0,
        isAlive: pointerTo('is_alive', !!world.isAlive),
        get: pointerTo('get', !!world.get),
        set: pointerTo('set', !!world.set),
      },
      allInputs: true,
      interprets: true,
    };
    const address = withArena((arena) =>
      get(u32, (out) => wasm.molang_engine_new(put(arena, raw, options), out)),
    );
    super(address, wasm.molang_engine_free, { queries: callbacks.map(([, query]) => query), world });
    this.#defaults = defaults;
  }

  /** Throws a `CompileError` if the source is faulty. */
  compile(source: string, options?: CompileOptions): Program {
    return withArena((arena) => {
      const [text, how] = [putString(arena, source), putOptions(arena, { ...this.#defaults, ...options })];
      const { address, warnings } = compile([source], (...out) =>
        wasm.molang_compile(this.address, text, how, ...out),
      );
      return new Program(address, this, warnings);
    });
  }

  /** Compiles a list of expressions as one, which shares their work. */
  fuse(sources: readonly string[], options?: CompileOptions): Fused {
    if (typeof sources !== 'object') throw new TypeError('expected an array of sources');
    return withArena((arena) => {
      const [texts, how] = [
        putAll(arena, string, sources),
        putOptions(arena, { ...this.#defaults, ...options }),
      ];
      const { address, warnings } = compile(sources, (...out) =>
        wasm.molang_fuse(this.address, texts, sources.length, how, ...out),
      );
      return new Fused(address, this, warnings, sources.length);
    });
  }

  /** `entity` is the host's own number for it, and the seed of its random numbers. */
  state(entity = -1): State {
    return new State(
      get(u32, (out) => wasm.molang_state_new(this.address, toId(entity), out)),
      this,
    );
  }

  /** A batch with this many new entities, whose numbers are their indices. */
  batch(count = 0): Batch {
    const batch = new Batch(
      get(u32, (out) => wasm.molang_batch_new(this.address, out)),
      this,
    );
    for (let entity = 0; entity < count; entity++) {
      const state = this.state(entity);
      batch.push(state);
      state.dispose();
    }
    return batch;
  }

  slot(name: string): Slot {
    return this.layout.slot(name);
  }

  /** Every variable and input that has a slot so far. */
  slots(): Slot[] {
    return this.layout.list((out) => wasm.molang_engine_names(this.address, out));
  }

  /** Lets the other entities of a batch reach a variable through `->`. */
  publish(variable: Name): void {
    check(wasm.molang_engine_publish(this.address, this.layout.slot(variable).index));
  }

  /** Loads packs, the lowest first. A faulty file is no error, but one of the `problems`. */
  load(packs: readonly Pack[], options: LoadOptions = {}): Resources {
    return load(this, packs, options);
  }

  override dispose(): void {
    this.#remembered.forEach((program) => program.dispose());
    this.#remembered.clear();
    super.dispose();
  }

  /** @internal */
  remembered(source: string): Program {
    let program = this.#remembered.get(source);
    if (program === undefined) {
      this.#remembered.set(source, (program = this.compile(source)));
      for (const [oldest, dropped] of this.#remembered) {
        if (this.#remembered.size <= REMEMBERED) break;
        this.#remembered.delete(oldest);
        dropped.dispose();
      }
    }
    return program;
  }
}
