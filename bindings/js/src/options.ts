// How sources are read.

import { bool, list, put, string, struct } from './codec.js';
import type { Arena } from './wasm.js';

export interface LanguageOptions {
  /** The `min_engine_version`, such as `1.18.10`. By default it is the latest, or each pack's own. */
  version?: string;
  /** `java` is that of GeckoLib and other mods. Packs tell their own by default. */
  dialect?: 'bedrock' | 'java';
  /** What the game only warns of is an error. */
  strict?: boolean;
  /** A variable that has no value reads as 0, where the game would end the script. */
  unsetIsZero?: boolean;
}

export interface CompileOptions extends LanguageOptions {
  /** What expressions may index as `array.NAME[i]`, with elements such as `1`, `texture.a` or `array.other`. */
  arrays?: Record<string, readonly (string | number)[]>;
}

export interface LoadOptions extends LanguageOptions {
  /** The folder in `subpacks` to load. */
  subpack?: string;
}

type Raw = LoadOptions & {
  arrays: readonly { name: string; elements: readonly string[] }[];
  isJava: boolean;
};

const raw = struct<Omit<Raw, 'dialect'>>({
  version: string,
  subpack: string,
  arrays: list(struct({ name: string, elements: list(string) })),
  isJava: bool,
  strict: bool,
  unsetIsZero: bool,
});

/** @internal */
export function putOptions(arena: Arena, options: CompileOptions & LoadOptions): number {
  const { dialect = 'bedrock', arrays = {} } = options;
  if (!['bedrock', 'java'].includes(dialect)) throw new RangeError(`there is no dialect ${dialect}`);
  const lists = Object.entries(arrays).map(([name, all]) => ({ name, elements: all.map(String) }));
  return put(arena, raw, { ...options, arrays: lists, isJava: dialect === 'java' });
}
