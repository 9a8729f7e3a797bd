// What render controllers choose, and the sounds that go with it.

import { array, bool, f32, oneOf, struct, text, u32, type Vector, vector } from './codec.js';

/** What a material does. The manual's page on drawing tells more. */
export interface Material {
  blend: 'opaque' | 'alpha' | 'additive';
  /** The pixels that it discards: none, those with an alpha below a half or of 0, or those that are all 0. */
  cutout: 'never' | 'below-half' | 'clear' | 'empty';
  /** What further textures are for. */
  layering: 'single' | 'glint' | 'mixed' | 'dyed-third' | 'masked' | 'two-dyes';
  isTwoSided: boolean;
  isEmissive: boolean;
  isDyed: boolean;
}

/** How to draw one bone. */
export interface Part {
  material: Material;
  isVisible: boolean;
}

/** One model to draw for an entity. */
export interface Draw {
  /** Its place among the type's models, unless the type lacks it. */
  model: number | undefined;
  /** The places of its three layers in `resources.list('textures')`, or 0xffffffff. */
  textureIds: number[];
  /** The paths of three layers, or the host's names for those of a skin. One that is not there is empty. */
  textures: string[];
  overlayColor: number[];
  uvOffset: number[];
  uvScale: number[];
  /** `Crowd.matrices` gives this model's. */
  isBody: boolean;
  ignoresLighting: boolean;
  /** One for each bone of the model. */
  parts: Part[];
}

export interface Sound {
  name: string;
  /** In its entity's model space, or in the world for a particle's. */
  position: Vector;
  /** Its entity's index, or 0 for a particle's. */
  index: number;
}

/** @internal */
export const material = struct<Material>({
  blend: oneOf('opaque', 'alpha', 'additive'),
  cutout: oneOf('never', 'below-half', 'clear', 'empty'),
  layering: oneOf('single', 'glint', 'mixed', 'dyed-third', 'masked', 'two-dyes'),
  isTwoSided: bool,
  isEmissive: bool,
  isDyed: bool,
});

/** @internal */
export const part = struct<Part>({ material, isVisible: bool });

/** @internal */
export const draw = struct({
  model: u32,
  textureIds: array(u32, 3),
  textures: array(text, 3),
  overlayColor: array(f32, 4),
  uvOffset: array(f32, 2),
  uvScale: array(f32, 2),
  isBody: bool,
  ignoresLighting: bool,
});

/** @internal */
export const sound = struct<Sound>({ name: text, position: vector, index: u32 });
