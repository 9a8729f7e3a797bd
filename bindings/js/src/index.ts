// The package, as browsers get it.

/// <reference lib="esnext.disposable" preserve="true" />

import { imports } from './host.js';
import { install, isLoaded } from './wasm.js';

export type { Vector } from './codec.js';
export { Crowd, type ItemSlot, type Matrices, type PlayOptions } from './crowd.js';
export type { Draw, Material, Part, Sound } from './draws.js';
export { Engine, type EngineOptions } from './engine.js';
export { CompileError, type Diagnostic, type Finding, MolangError, type Problem } from './errors.js';
export type { Call, Query, Terrain, World } from './host.js';
export type { Image, Mesh, Model } from './model.js';
export { Movement, type Tick } from './movement.js';
export type { CompileOptions, LanguageOptions, LoadOptions } from './options.js';
export type { Emitter, Particles, Placement, Sprites } from './particles.js';
export type { Fused, Program } from './program.js';
export type { Bytes, Pack, Resources, TextureFile } from './resources.js';
export type { Name, Slot } from './slots.js';
export type { Batch, Entities, Report, State } from './state.js';
export type { EntityType, Skin, SkinOptions } from './type.js';
export { Entity, type Given, Resource, type Struct, type Value } from './value.js';

/**
 * Loads the WebAssembly. A browser awaits this once, before all else. Node.js has no need to.
 *
 * @param source The address or the bytes of `molang.wasm`, if it does not lie beside this module.
 */
export async function init(
  source: string | URL | ArrayBuffer | ArrayBufferView<ArrayBuffer> = new URL('molang.wasm', import.meta.url),
): Promise<void> {
  if (isLoaded()) return;
  const bytes = typeof source === 'string' || source instanceof URL ? await download(source) : source;
  const { instance } = await WebAssembly.instantiate(bytes, { host: imports });
  if (!isLoaded()) install(instance);
}

async function download(address: string | URL): Promise<ArrayBuffer> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${response.url} gives the status ${response.status}`);
  return response.arrayBuffer();
}
