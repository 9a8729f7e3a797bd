import { readFileSync } from 'node:fs';
import { Engine } from 'molang-jit';

const resources = new Engine().load([readFileSync('sample.mcpack')]);
const type = resources.entity('sample:snuffler');
if (!type) throw new Error(resources.problems()[0]?.message);
const [crowd, particles] = [type.crowd(2), resources.particles()];
// Three rows for each entity, from sixteenths of a block to the world.
const transforms = [0, 3].flatMap((x) => [1 / 16, 0, 0, x, 0, 1 / 16, 0, 0, 0, 0, 1 / 16, 0]);

// In each frame:
crowd.fill('q.modified_move_speed', [0.5, 0]).update(1 / 60);
const { rows, ranges } = crowd.matrices(transforms);
particles.follow(crowd, transforms);
for (const sprites of particles.update(1 / 60)) console.log(sprites.texture, sprites.instances());
console.log(rows.length / 12, ...ranges); // 18 0 9 9 18
