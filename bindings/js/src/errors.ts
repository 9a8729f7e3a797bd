// What goes wrong.

import { stringAt } from './codec.js';
import { wasm } from './wasm.js';

const KINDS = [
  'bad-argument',
  'short-buffer',
  'bad-content',
  'not-found',
  'refused',
  'callback-failed',
  'internal',
] as const;

/** A call that the library refused. */
export class MolangError extends Error {
  override name = 'MolangError';

  constructor(
    readonly kind: (typeof KINDS)[number],
    message: string,
  ) {
    super(message);
  }
}

/** Something that the compiler or the loader has to say. */
export interface Finding {
  severity: 'error' | 'warning';
  /** Such as `syntax`. */
  code: string;
  message: string;
  /** What may mend it, or an empty string. */
  help: string;
}

/** A finding about an expression. */
export interface Diagnostic extends Finding {
  /** It is about `source.slice(start, end)`. */
  start: number;
  end: number;
  /** The place of that source among those that were fused. */
  expression: number;
}

/** A finding about a pack. Lines and columns count from 1, and are 0 where there is none. */
export interface Problem extends Finding {
  file: string;
  line: number;
  column: number;
}

/** An expression that does not compile. */
export class CompileError extends MolangError {
  override name = 'CompileError';

  constructor(
    message: string,
    readonly diagnostics: readonly Diagnostic[],
  ) {
    super('bad-content', message);
  }
}

/** @internal */
export function errorOf(status: number): MolangError {
  return new MolangError(KINDS[status - 1], stringAt(wasm.molang_last_error() >>> 0));
}

/** @internal */
export function check(status: number): void {
  if (status !== 0) throw errorOf(status);
}
