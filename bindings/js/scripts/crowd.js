// Usage: node crowd.js [PACK_FOLDER ENTITY]
//
// Times the loading of a pack, and whole frames of crowds: inputs, poses, appearances, and matrices in a typed array.

import { Engine } from 'molang-jit';

import { readPack, SAMPLE } from './packs.js';

const [folder = SAMPLE, id = 'sample:snuffler'] = process.argv.slice(2);
const [pack, start] = [readPack(folder), performance.now()];
const type = new Engine().load([pack]).entity(id);
if (!type) throw new Error(`there is no ${id}`);
console.log(JSON.stringify({ name: 'load', ms: Math.round(performance.now() - start) }));

for (const count of [10_000, 100, 1]) {
  const [crowd, walked] = [
    type.crowd(count),
    Float32Array.from({ length: count }, (_, entity) => entity % 97),
  ];
  const speeds = walked.map((distance) => distance / 97);
  const transforms = Float32Array.from({ length: 12 * count }, (_, at) => Number((at % 12) % 5 === 0));
  let best = Infinity;
  for (const end = performance.now() + 1500; performance.now() < end;) {
    for (let entity = 0; entity < count; entity++) walked[entity] += 0.1;
    const begun = performance.now();
    crowd
      .fill('q.modified_move_speed', speeds)
      .fill('q.modified_distance_moved', walked)
      .update(1 / 60);
    crowd.matrices(transforms);
    best = Math.min(best, performance.now() - begun);
  }
  console.log(JSON.stringify({ name: `frame of ${count}`, ns_per_entity: Math.round((best * 1e6) / count) }));
}
