// Usage: node workload.js FILE.jsonl
//
// The job of `cargo bench --bench workload`, from JavaScript.

import { readFileSync } from 'node:fs';

import { CompileError, Engine } from 'molang-jit';

const [ENTITIES, FUSED] = [1024, 16];

/** @type {(name: string, entity: number) => number} */
function input(name, entity) {
  let hash = 0x811c9dc5;
  for (const byte of Buffer.from(`${name}:${entity}`)) hash = Math.imul(hash ^ byte, 0x01000193);
  return /(^|\.)(is|has|can)_[^.]*$/.test(name) ? hash & 1 : 0.25 + (hash & 1023) / 256;
}

/** @type {(engine: Engine, count: number) => import('molang-jit').State[]} */
function statesOf(engine, count) {
  const slots = [...engine.slots(), engine.slot('this')];
  return Array.from({ length: count }, (_, entity) =>
    slots.reduce((state, slot) => state.set(slot, input(slot.name, entity)), engine.state(entity)),
  );
}

/**
 * Each compiles, and gives a function that sets the inputs. That gives one which runs a round, and sums its results if asked.
 *
 * @type {Record<string, (engine: Engine, sources: string[]) => (entities: number) => (sums: boolean) => number>}
 */
const jobs = {
  call(engine, sources) {
    const programs = sources.map((source) => engine.compile(source));
    return (entities) => {
      const states = statesOf(engine, entities);
      return () => {
        let sum = 0;
        for (const state of states) for (const program of programs) sum += program.eval(state);
        return sum;
      };
    };
  },
  batch(engine, sources) {
    const all = Array.from({ length: Math.ceil(sources.length / FUSED) }, (_, at) =>
      engine.fuse(sources.slice(at * FUSED, (at + 1) * FUSED)),
    );
    return (entities) => {
      const [batch, rows] = [engine.batch(), new Float32Array(FUSED * entities)];
      statesOf(engine, entities).forEach((state) => batch.push(state));
      return (sums) => {
        let sum = 0;
        for (const fused of all) {
          fused.evalBatch(batch, rows);
          if (sums) for (const number of rows.subarray(0, fused.width * entities)) sum += number;
        }
        return sum;
      };
    };
  },
};

/** @type {<T>(work: () => T) => [number, T]} */
function timed(work) {
  const [start, result] = [performance.now(), work()];
  return [performance.now() - start, result];
}

const lines = readFileSync(process.argv[2], 'utf8')
  .split('\n')
  .filter((line) => line.trim());
const probe = new Engine();
const sources = lines
  .map((line) => JSON.parse(line).expr)
  .filter((source) => {
    try {
      return probe.compile(source);
    } catch (error) {
      if (error instanceof CompileError) return false;
      throw error;
    }
  });

for (const [name, job] of Object.entries(jobs)) {
  const loads = Array.from({ length: 5 }, () => {
    const [compiling, prepare] = timed(() => job(new Engine(), sources));
    const run = prepare(1);
    return compiling + timed(() => run(false))[0];
  });
  const run = job(new Engine(), sources)(ENTITIES);
  const checksum = run(true);
  let best = Infinity;
  for (const end = performance.now() + 2000; performance.now() < end;)
    best = Math.min(best, timed(() => run(false))[0]);
  console.log(
    JSON.stringify({
      name,
      ns_per_eval: Number(((best * 1e6) / (sources.length * ENTITIES)).toFixed(3)),
      load_us_per_expr: Number(((Math.min(...loads) * 1e3) / sources.length).toFixed(2)),
      refused: lines.length - sources.length,
      checksum,
    }),
  );
}
