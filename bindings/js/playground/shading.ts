// The game's materials as shaders, after the manual's page on drawing.

import type { Material } from 'molang-jit';
import {
  AdditiveBlending,
  DoubleSide,
  FrontSide,
  type IUniform,
  NormalBlending,
  ShaderMaterial,
} from 'three';

/** Dyes come from a server, so here they are white. */
const LAYERS: Record<Material['layering'], string> = {
  single: 'first',
  glint: 'first',
  mixed: 'over(over(first, second), third)',
  'dyed-third': 'vec4(third.a > 0. ? third.rgb : over(first, second).rgb, second.a > 0. ? 1. : first.a)',
  masked: 'isLayered && (second.rgb == vec3(0) || second.a == 1.) ? second : first',
  'two-dyes': 'vec4(over(first, second).rgb, max(first.a, second.a))',
};

const CUTOUTS: Record<Material['cutout'], string> = {
  never: 'false',
  'below-half': 'texel.a < .5',
  clear: 'texel.a == 0.',
  empty: 'texel == vec4(0)',
};

/** The vertex shader sets `place` in the texture, `tint` and `light`. The uniforms have `layers`, and may have `isLayered` and `overlay`. */
export function shade(
  material: Material,
  vertexShader: string,
  uniforms: Record<string, IUniform>,
): ShaderMaterial {
  const varyings = 'varying vec2 place; varying vec4 tint; varying float light;';
  const isOpaque = material.blend === 'opaque';
  return new ShaderMaterial({
    uniforms,
    side: material.isTwoSided ? DoubleSide : FrontSide,
    transparent: !isOpaque,
    depthWrite: isOpaque,
    blending: material.blend === 'additive' ? AdditiveBlending : NormalBlending,
    vertexShader: varyings + vertexShader,
    fragmentShader: `${varyings}
      uniform sampler2D layers[3];
      uniform bool isLayered;
      uniform vec4 overlay;
      vec4 over(vec4 under, vec4 top) { return vec4(mix(under.rgb, top.rgb, top.a), under.a); }
      void main() {
        vec4 first = texture2D(layers[0], place), second = texture2D(layers[1], place), third = texture2D(layers[2], place);
        vec4 texel = ${LAYERS[material.layering]};
        if (${CUTOUTS[material.cutout]}) discard;
        vec3 color = mix(texel.rgb * tint.rgb, overlay.rgb, ${material.blend === 'additive' ? '0.' : 'overlay.a'});
        float alpha = ${isOpaque ? '1.' : material.blend === 'alpha' ? 'texel.a * tint.a' : 'tint.a'};
        gl_FragColor = vec4(color * mix(1., light, ${material.isEmissive ? 'texel.a' : '1.'}), alpha);
      }`,
  });
}
