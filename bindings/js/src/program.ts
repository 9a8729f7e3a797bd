// Compiled expressions.

import { array, decoder, encoder, f32, put, u32 } from './codec.js';
import type { Engine } from './engine.js';
import { check, CompileError, type Diagnostic, errorOf } from './errors.js';
import { expect, Handle } from './handle.js';
import { enter, leave } from './host.js';
import { floatsAt, get, takeList, toFinding } from './outputs.js';
import type { Slot } from './slots.js';
import { Batch, State } from './state.js';
import { foundValue, type Value } from './value.js';
import { result, wasm, withArena } from './wasm.js';

const outputs = array(u32, 2);

/** @internal */
export function compile(
  sources: readonly string[],
  call: (out: number, diagnostics: number) => number,
): { address: number; warnings: Diagnostic[] } {
  return withArena((arena) => {
    const out = put(arena, outputs, [0, 0]);
    const status = call(out, out + u32.size);
    const [address, list] = outputs.read(out);
    const diagnostics = takeList(list).map((item) => {
      const bytes = encoder.encode(sources[item.number]);
      const [start, end] = [item.start, item.end].map(
        (byte) => decoder.decode(bytes.subarray(0, byte)).length,
      );
      return { ...toFinding(item), start, end, expression: item.number };
    });
    if (status === 0) return { address, warnings: diagnostics };
    throw list === 0 ? errorOf(status) : new CompileError(errorOf(status).message, diagnostics);
  });
}

/** One expression. */
export class Program extends Handle {
  readonly #engine: Engine;
  readonly warnings: readonly Diagnostic[];

  /** @internal */
  constructor(address: number, engine: Engine, warnings: Diagnostic[]) {
    super(address, wasm.molang_program_free, engine.host);
    [this.#engine, this.warnings] = [engine, warnings];
  }

  /** Gives the number that the result reads as. */
  eval(state: State): number {
    // This is `state.run`, without its closure.
    const program = this.address;
    const address = expect(state, State).take();
    const outer = enter(this.host);
    try {
      check(wasm.molang_eval(program, address, result));
      return f32.read(result);
    } finally {
      state.release();
      leave(outer);
    }
  }

  /** Gives a result of any kind. */
  evalValue(state: State): Value {
    return (
      expect(state, State).run((at) =>
        get(foundValue, (out) => wasm.molang_eval_value(this.address, at, out)),
      ) ?? 0
    );
  }

  /** The inputs and variables that it may read. */
  reads(): Slot[] {
    return this.#engine.layout.list((out) => wasm.molang_program_reads(this.address, out));
  }
}

/** Several expressions, evaluated together. */
export class Fused extends Handle {
  readonly warnings: readonly Diagnostic[];
  /** The number of expressions. */
  readonly width: number;

  /** @internal */
  constructor(address: number, engine: Engine, warnings: Diagnostic[], width: number) {
    super(address, wasm.molang_fused_free, engine.host);
    [this.warnings, this.width] = [warnings, width];
  }

  /** Gives a number for each expression, at the start of `out` if that is given. */
  eval(state: State, out?: Float32Array): Float32Array {
    return this.#write(wasm.molang_eval_fused, expect(state, State), this.width, out);
  }

  /** Gives a row of those numbers for each entity. */
  evalBatch(batch: Batch, out?: Float32Array): Float32Array {
    return this.#write(wasm.molang_eval_batch, expect(batch, Batch), this.width * batch.length, out);
  }

  #write(
    call: typeof wasm.molang_eval_batch,
    on: Handle,
    length: number,
    out: Float32Array = new Float32Array(length),
  ): Float32Array {
    if (out.length < length) throw new RangeError(`expected room for ${length} numbers, not ${out.length}`);
    withArena((arena) => {
      const at = arena.allocate(4 * length);
      on.run((address) => check(call(this.address, address, at, length)));
      out.set(floatsAt(at, length));
    });
    return out;
  }
}
