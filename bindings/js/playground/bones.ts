// The bone matrices of many entities, as a vertex shader reads them.

import { DataTexture, FloatType, RGBAFormat } from 'three';

/** Pixels in a row of the texture. Each is a row of a matrix. */
const WIDTH = 2048;

export const SKINNING = `
  uniform sampler2D matrices;
  uniform vec4 uvAnimation;
  uniform bool ignoresLighting;
  attribute float bone, firstBone;
  vec4 row(int at) { return texelFetch(matrices, ivec2(at % ${WIDTH}, at / ${WIDTH}), 0); }
  void main() {
    int at = 3 * int(firstBone + bone);
    mat3x4 matrix = mat3x4(row(at), row(at + 1), row(at + 2));
    vec3 facing = normalize(vec4(normal, 0) * matrix);
    light = ignoresLighting ? 1. : .75 + .25 * facing.y - .1 * facing.x * facing.x + .05 * facing.z * facing.z;
    place = uv * uvAnimation.zw + uvAnimation.xy;
    tint = vec4(1);
    gl_Position = projectionMatrix * viewMatrix * vec4(vec4(position, 1) * matrix, 1);
  }`;

export class BoneTexture {
  #numbers = new Float32Array();
  /** The uniform `matrices`. */
  value = new DataTexture();

  set(rows: Float32Array): void {
    const height = Math.ceil((rows.length + 1) / (4 * WIDTH));
    if (this.#numbers.length !== 4 * WIDTH * height) {
      this.value.dispose();
      this.#numbers = new Float32Array(4 * WIDTH * height);
      this.value = new DataTexture(this.#numbers, WIDTH, height, RGBAFormat, FloatType);
    }
    this.#numbers.set(rows);
    this.value.needsUpdate = true;
  }
}
