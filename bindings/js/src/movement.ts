// The inputs that a client works out from what the server tells it.

import { array, bool, type Codec, f32, f64, put, struct, u32, type Vector } from './codec.js';
import { check } from './errors.js';
import { Handle } from './handle.js';
import { get } from './outputs.js';
import { finite, wasm, withArena } from './wasm.js';

/** An entity in one tick. Angles are degrees: a yaw of 0 faces +Z and one of 90 faces -X, and a positive pitch looks down. */
export interface Tick {
  /** That of its feet, in blocks. */
  position?: Vector;
  yaw?: number;
  headYaw?: number;
  pitch?: number;
  isAirborne?: boolean;
  isJumping?: boolean;
  isSneaking?: boolean;
  isRiding?: boolean;
  isHurt?: boolean;
  isBaby?: boolean;
  isPlayer?: boolean;
  isProjectile?: boolean;
  /** It is an ender dragon that has landed. */
  isPerched?: boolean;
}

const point = array(f64, 3) as Codec<Vector>;
const raw = struct<Tick>({
  position: point,
  yaw: f32,
  headYaw: f32,
  pitch: f32,
  isAirborne: bool,
  isJumping: bool,
  isSneaking: bool,
  isRiding: bool,
  isHurt: bool,
  isBaby: bool,
  isPlayer: bool,
  isProjectile: bool,
  isPerched: bool,
});
const matrix = array(f32, 12);

/** One entity's movement over its last ticks, for `Crowd.setMovement`. */
export class Movement extends Handle {
  constructor(first: Tick = {}) {
    const address = withArena((arena) =>
      get(u32, (out) => wasm.molang_movement_new(put(arena, raw, first), out)),
    );
    super(address, wasm.molang_movement_free, { queries: [], world: {} });
  }

  tick(tick: Tick): void {
    withArena((arena) => {
      const at = put(arena, raw, tick);
      check(wasm.molang_movement_tick(this.address, at));
    });
  }

  /** Starts a swing of the arm. */
  swing(): void {
    check(wasm.molang_movement_swing(this.address));
  }

  /** From model space to the world's, when `alpha` of a tick has passed since the last. `origin` may be the camera. */
  transform(alpha: number, origin: Vector = [0, 0, 0], scale = 1): number[] {
    return withArena((arena) =>
      get(matrix, (out) =>
        wasm.molang_movement_transform(
          this.address,
          finite(alpha, 'alpha'),
          put(arena, point, origin),
          scale,
          out,
        ),
      ),
    );
  }
}
