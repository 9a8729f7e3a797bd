// The scene, and the camera that orbits it.

import { Color, GridHelper, PerspectiveCamera, Scene, Vector3, WebGLRenderer } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

export class Stage {
  readonly scene = Object.assign(new Scene(), { background: new Color('#39465a') });
  readonly #camera = new PerspectiveCamera(40, 1, 0.05, 5000);
  readonly #renderer: WebGLRenderer;
  readonly #controls: OrbitControls;

  constructor(canvas: HTMLCanvasElement) {
    this.#renderer = new WebGLRenderer({ canvas });
    this.#controls = new OrbitControls(this.#camera, canvas);
    this.scene.add(new GridHelper(16, 16, '#6b7a90', '#4d5b70'));
    this.#camera.position.set(-5, 3, -7);
    new ResizeObserver(() => {
      this.#renderer.setDrawingBufferSize(canvas.clientWidth, canvas.clientHeight, devicePixelRatio);
      this.#camera.aspect = canvas.clientWidth / canvas.clientHeight;
      this.#camera.updateProjectionMatrix();
    }).observe(canvas);
  }

  /** Looks at a sphere, from the same side as before. */
  frame(center: Vector3, radius: number): void {
    const away = this.#camera.position
      .clone()
      .sub(this.#controls.target)
      .setLength(3.6 * radius);
    this.#controls.target.copy(center);
    this.#camera.position.copy(center).add(away);
    this.#camera.near = radius / 20;
    this.#camera.updateProjectionMatrix();
    this.#controls.update();
  }

  /** From the camera to the world, as three rows. */
  get eye(): number[] {
    this.#camera.updateMatrixWorld();
    return this.#camera.matrixWorld.clone().transpose().elements.slice(0, 12);
  }

  /** Calls `step` before each picture, with the seconds since the last. */
  play(step: (seconds: number) => void): void {
    let last: number | undefined;
    this.#renderer.setAnimationLoop((now) => {
      step(Math.min(0.1, (now - (last ?? now)) / 1000));
      last = now;
      this.#renderer.render(this.scene, this.#camera);
    });
  }
}
