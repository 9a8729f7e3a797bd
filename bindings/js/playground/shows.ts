// What is on the stage: copies of an entity or of an effect, in a square.

import type { Crowd, Emitter, EntityType, Particles, Resources, Terrain, Value, Vector } from 'molang-jit';
import { Box3, Group, Sphere, Vector3 } from 'three';

import { CrowdView } from './crowd-view.js';
import type { Row } from './dom.js';
import { SpritesView } from './sprites-view.js';
import type { Textures } from './textures.js';

type Values = [name: string, value: Value | undefined][];

const FLOOR: Terrain = {
  sweep(radius, steps) {
    for (let at = 0; at < steps.length; at += 9) {
      if (steps[at + 4] < radius) [steps[at + 4], steps[at + 7]] = [radius, 1];
    }
  },
};

function square(count: number, spacing: number): Vector[] {
  const side = Math.ceil(Math.sqrt(count));
  const along = (place: number): number => (place - (side - 1) / 2) * spacing;
  return Array.from({ length: count }, (_, at) => [along(at % side), 0, along(Math.floor(at / side))]);
}

export abstract class Show extends Group {
  /** What there is to see, in blocks. */
  readonly sphere = new Sphere(new Vector3(0, 1, 0), 1.5);
  /** What its scripts have reported so far. */
  readonly reports = new Set<string>();
  seconds = 0;
  particleCount = 0;
  protected readonly particles: Particles;
  readonly #sprites = new SpritesView();

  constructor(
    resources: Resources,
    protected readonly textures: Textures,
  ) {
    super();
    this.particles = resources.particles();
    this.add(this.#sprites);
  }

  abstract inputs(): [name: string, value: Value | undefined][];
  abstract states(): Row[];

  /** Does the engine's part of a frame, and gives the renderer's. */
  protected abstract advance(seconds: number, values: Values): () => void;

  /** Gives the milliseconds that the engine took. */
  step(seconds: number, values: Values, eye: number[]): number {
    const start = performance.now();
    this.seconds += seconds;
    const draw = this.advance(seconds, values);
    const all = this.particles.update(seconds, FLOOR);
    const quads = all.map((sprites) => ({ ...sprites, numbers: sprites.quads(eye) }));
    const took = performance.now() - start;

    draw();
    this.#sprites.update(quads, this.textures);
    this.particleCount = all.reduce((sum, { count }) => sum + count, 0);
    for (const { effect, message } of this.particles.takeReports()) this.report(`${effect}: ${message}`);
    return took;
  }

  release(): void {
    this.removeFromParent();
    this.#sprites.release();
    this.particles.dispose();
  }

  protected report(message: string): void {
    if (this.reports.size < 50) this.reports.add(message);
  }
}

/** The box of a new entity's body as it stands, in blocks. */
function measure(type: EntityType): Box3 {
  const [crowd, box] = [type.crowd(1), new Box3()];
  crowd.update(0);
  const body = type.models.at(crowd.bodies()[0]);
  if (body) {
    const [{ positions, bones }, rows] = [body.mesh(), crowd.modelMatrices(0, body.index)];
    bones.forEach((bone, vertex) => {
      const point = [...positions.subarray(3 * vertex, 3 * vertex + 3), 1];
      const placed = [0, 4, 8].map(
        (row) => point.reduce((sum, each, column) => sum + each * rows[12 * bone + row + column], 0) / 16,
      );
      box.expandByPoint(new Vector3(...placed));
    });
  }
  crowd.dispose();
  const size = box.getSize(new Vector3()).length();
  return size > 0.1 && size < 1000 ? box : new Box3(new Vector3(-0.5, 0, -0.5), new Vector3(0.5, 2, 0.5));
}

export class EntityShow extends Show {
  readonly #crowd: Crowd;
  readonly #view: CrowdView;
  readonly #transforms: Float32Array;
  readonly #column: Float32Array;
  /** What each input was last set to. */
  readonly #given = new Map<string, Value | undefined>();

  constructor(resources: Resources, textures: Textures, type: EntityType, count: number) {
    super(resources, textures);
    const box = measure(type);
    const size = box.getSize(new Vector3());
    const places = square(count, 1.3 * Math.max(size.x, size.z));
    box.getBoundingSphere(this.sphere).radius += 0.8 * Math.abs(places[0][0]);
    this.#transforms = Float32Array.from(
      places.flatMap(([x, y, z]) => [1 / 16, 0, 0, x, 0, 1 / 16, 0, y, 0, 0, 1 / 16, z]),
    );
    this.#column = new Float32Array(count);
    this.#crowd = type.crowd(count);
    this.add((this.#view = new CrowdView(this.#crowd, textures)));
  }

  inputs(): [name: string, value: Value | undefined][] {
    return this.#crowd.type.inputs().map((slot) => [slot.name, this.#crowd.get(0, slot)]);
  }

  states(): Row[] {
    return Array.from(this.#crowd.states(0), ([controller, state]) => ({ text: state, detail: controller }));
  }

  protected advance(seconds: number, values: Values): () => void {
    for (const [name, value] of values.filter(([name, value]) => this.#given.get(name) !== value)) {
      this.#given.set(name, value);
      if (typeof value === 'number') this.#crowd.fill(name, this.#column.fill(value));
      else this.#column.forEach((_, index) => this.#crowd.set(index, name, value));
    }
    this.#crowd.update(seconds);
    this.particles.follow(this.#crowd, this.#transforms);
    const matrices = this.#crowd.matrices(this.#transforms);
    return () => {
      this.#view.update(matrices, this.#transforms);
      for (const { message } of this.#crowd.takeReports()) this.report(message);
    };
  }

  override release(): void {
    super.release();
    this.#view.release();
    this.#crowd.dispose();
  }
}

export class EffectShow extends Show {
  readonly #places: Vector[];
  #emitters: Emitter[] = [];
  #started = -Infinity;
  #given = '';

  constructor(
    resources: Resources,
    textures: Textures,
    private readonly effect: string,
    count: number,
  ) {
    super(resources, textures);
    this.#places = square(count, 3);
    this.sphere.radius += 0.8 * Math.abs(this.#places[0][0]);
  }

  inputs(): [name: string, value: undefined][] {
    return this.particles.inputs(this.effect).map((name) => [name, undefined]);
  }

  states(): Row[] {
    return [];
  }

  /** It starts again when it is over, and when an input changes. */
  protected advance(_: number, values: Values): () => void {
    const given = JSON.stringify(values);
    const isOver =
      this.particleCount === 0 && this.seconds - this.#started > (this.#emitters[0]?.isAlive ? 3 : 0.3);
    if (isOver || (given !== this.#given && this.seconds - this.#started > 1)) {
      this.#emitters.forEach((emitter) => emitter.stop());
      this.#emitters = this.#places.map(([x, , z]) =>
        this.particles.start(this.effect, { position: [x, 1, z], entity: 0, entitySize: [1, 1, 1] }),
      );
      this.#started = this.seconds;
    } else if (given === this.#given) {
      return () => {};
    }
    this.#given = given;
    for (const emitter of this.#emitters) values.forEach(([name, value]) => emitter.set(name, value));
    return () => {};
  }
}
