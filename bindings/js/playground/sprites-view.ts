// Draws particles.

import type { Material } from 'molang-jit';
import {
  Group,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  Mesh,
  type ShaderMaterial,
} from 'three';

import { shade } from './shading.js';
import type { Textures } from './textures.js';

export interface Quads {
  texture: string;
  material: Material;
  numbers: Float32Array;
}

const WIDTH = 24;
const ATTRIBUTES = { a: 3, b: 3, c: 3, d: 3, uvAB: 4, uvCD: 4, rgba: 4 };

const CORNERS = `
  attribute vec3 a, b, c, d;
  attribute vec4 uvAB, uvCD, rgba;
  void main() {
    place = vec2[4](uvAB.xy, uvAB.zw, uvCD.xy, uvCD.zw)[gl_VertexID];
    tint = rgba;
    light = 1.;
    gl_Position = projectionMatrix * viewMatrix * vec4(vec3[4](a, b, c, d)[gl_VertexID], 1);
  }`;

class QuadsView extends Mesh<InstancedBufferGeometry, ShaderMaterial> {
  readonly buffer: InstancedInterleavedBuffer;

  constructor(material: Material, length: number) {
    super(
      new InstancedBufferGeometry().setIndex([0, 1, 2, 0, 2, 3]),
      shade({ ...material, isTwoSided: true }, CORNERS, { layers: { value: null } }),
    );
    this.buffer = new InstancedInterleavedBuffer(new Float32Array(length), WIDTH);
    let offset = 0;
    for (const [name, size] of Object.entries(ATTRIBUTES)) {
      this.geometry.setAttribute(name, new InterleavedBufferAttribute(this.buffer, size, offset));
      offset += size;
    }
    Object.assign(this, { frustumCulled: false, renderOrder: Number.MAX_SAFE_INTEGER });
  }

  release(): void {
    this.removeFromParent();
    this.geometry.dispose();
    this.material.dispose();
  }
}

export class SpritesView extends Group {
  readonly #views = new Map<string, QuadsView>();

  update(all: Quads[], textures: Textures): void {
    this.#views.forEach((view) => (view.visible = false));
    all.forEach(({ texture, material, numbers }, place) => {
      const key = JSON.stringify([place, material]);
      let view = this.#views.get(key);
      if (!view || view.buffer.array.length < numbers.length) {
        view?.release();
        this.#views.set(key, (view = new QuadsView(material, 2 * numbers.length + WIDTH)));
        this.add(view);
      }
      view.buffer.set(numbers, 0).needsUpdate = true;
      view.geometry.instanceCount = numbers.length / WIDTH;
      view.material.uniforms.layers.value = [texture, '', ''].map((path) => textures.get(path));
      view.visible = true;
    });
  }

  release(): void {
    this.removeFromParent();
    this.#views.forEach((view) => view.release());
  }
}
