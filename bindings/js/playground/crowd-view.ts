// Draws a crowd. Its entities all have the same inputs, so the first one's draws stand for them all.

import type { Crowd, Draw, Material, Matrices, Mesh as Triangles, Model } from 'molang-jit';
import {
  BufferAttribute,
  Group,
  InstancedBufferAttribute,
  InstancedBufferGeometry,
  type IUniform,
  Mesh,
  type ShaderMaterial,
} from 'three';

import { BoneTexture, SKINNING } from './bones.js';
import { shade } from './shading.js';
import type { Textures } from './textures.js';

const ALPHA_TEST: Material = {
  blend: 'opaque',
  cutout: 'below-half',
  layering: 'single',
  isTwoSided: true,
  isEmissive: false,
  isDyed: false,
};

/** What one draw has on the GPU. */
class DrawView extends Group {
  readonly #bones = new BoneTexture();
  readonly #firstBones: InstancedBufferAttribute;
  readonly #uniforms: Record<string, IUniform> = { matrices: this.#bones };
  readonly #meshes: Mesh<InstancedBufferGeometry, ShaderMaterial>[] = [];

  constructor(triangles: Triangles, { parts }: Draw, count: number, order: number) {
    super();
    this.#firstBones = new InstancedBufferAttribute(new Float32Array(count), 1);
    for (const name of ['layers', 'isLayered', 'overlay', 'uvAnimation', 'ignoresLighting'])
      this.#uniforms[name] = { value: null };
    const attributes = {
      position: new BufferAttribute(triangles.positions, 3),
      normal: new BufferAttribute(triangles.normals, 3),
      uv: new BufferAttribute(triangles.uvs, 2),
      bone: new BufferAttribute(Float32Array.from(triangles.bones), 1),
      firstBone: this.#firstBones,
    };
    const keys = parts.map((part) => JSON.stringify(part));
    for (const key of new Set(keys)) {
      const { material, isVisible } = parts[keys.indexOf(key)];
      if (!isVisible) continue;
      const geometry = Object.assign(new InstancedBufferGeometry(), { attributes, instanceCount: count });
      geometry.setIndex(
        new BufferAttribute(
          triangles.indices.filter((vertex) => keys[triangles.bones[vertex]] === key),
          1,
        ),
      );
      const mesh = new Mesh(geometry, shade(material, SKINNING, this.#uniforms));
      this.#meshes.push(Object.assign(mesh, { frustumCulled: false, renderOrder: order }));
      this.add(mesh);
    }
  }

  update(draw: Draw, { rows, ranges }: Matrices, textures: Textures): void {
    this.#bones.set(rows);
    for (let entity = 0; entity < this.#firstBones.count; entity++)
      this.#firstBones.setX(entity, ranges[2 * entity]);
    this.#firstBones.needsUpdate = true;
    this.#uniforms.layers.value = draw.textures.map((path) => textures.get(path));
    this.#uniforms.isLayered.value = draw.textures[1] !== '';
    this.#uniforms.overlay.value = draw.overlayColor;
    this.#uniforms.uvAnimation.value = [...draw.uvOffset, ...draw.uvScale];
    this.#uniforms.ignoresLighting.value = draw.ignoresLighting;
  }

  release(): void {
    this.removeFromParent();
    this.#bones.value.dispose();
    for (const { geometry, material } of this.#meshes) [geometry, material].forEach((each) => each.dispose());
  }
}

/** The first entity's matrices for a model that is not its body, under each entity's transform. Those only scale and move. */
function placeAll(own: Float32Array, transforms: Float32Array): Matrices {
  const [count, bones] = [transforms.length / 12, own.length / 12];
  const rows = Float32Array.from({ length: count * own.length }, (_, at) => {
    const transform = 12 * Math.floor(at / own.length);
    return (
      own[at % own.length] * transforms[transform] + (at % 4 === 3 ? transforms[transform + (at % 12)] : 0)
    );
  });
  return { rows, ranges: Uint32Array.from({ length: 2 * count }, (_, at) => Math.ceil(at / 2) * bones) };
}

export class CrowdView extends Group {
  #views = new Map<string, DrawView>();
  readonly #triangles = new Map<Model, Triangles>();

  constructor(
    private readonly crowd: Crowd,
    private readonly textures: Textures,
  ) {
    super();
  }

  update(bodies: Matrices, transforms: Float32Array): void {
    const [before, draws] = [this.#views, this.crowd.draws(0)];
    this.#views = new Map();
    (draws.length > 0 ? draws : this.#plainBody()).forEach((draw, order) => {
      const triangles =
        draw.model === undefined ? undefined : this.#trianglesOf(this.crowd.type.models[draw.model]);
      if (!triangles || draw.model === undefined) return;
      const key = JSON.stringify([order, draw.model, draw.parts]);
      const view = before.get(key) ?? new DrawView(triangles, draw, this.crowd.length, order);
      view.update(
        draw,
        draw.isBody ? bodies : placeAll(this.crowd.modelMatrices(0, draw.model), transforms),
        this.textures,
      );
      before.delete(key);
      this.#views.set(key, view);
      this.add(view);
    });
    before.forEach((view) => view.release());
  }

  release(): void {
    this.removeFromParent();
    this.#views.forEach((view) => view.release());
  }

  /** For an entity that the game draws by code of its own. */
  #plainBody(): Draw[] {
    const { type } = this.crowd;
    const body = type.models.at(this.crowd.bodies()[0]);
    if (!body) return [];
    const [textures, parts] = [
      [type.texture('default') ?? 'default', '', ''],
      body.bones().map(() => ({ material: ALPHA_TEST, isVisible: true })),
    ];
    return [
      {
        model: body.index,
        textures,
        textureIds: [],
        parts,
        overlayColor: [0, 0, 0, 0],
        uvOffset: [0, 0],
        uvScale: [1, 1],
        isBody: true,
        ignoresLighting: false,
      },
    ];
  }

  /** They are `undefined` until any images that they are made of are decoded. */
  #trianglesOf(model: Model): Triangles | undefined {
    if (!this.#triangles.has(model)) {
      const paths = model.images().filter((path) => !this.textures.faults.has(path));
      const images = paths.flatMap((path) =>
        [this.textures.pixels(path)].flatMap((image) => (image ? [[path, image] as const] : [])),
      );
      if (images.length === paths.length) this.#triangles.set(model, model.mesh(Object.fromEntries(images)));
    }
    return this.#triangles.get(model);
  }
}
