import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';

import { CompileError, Engine, Entity, MolangError, Resource } from 'molang-jit';

test('the library is under 700 KB gzipped', () => {
  assert.ok(gzipSync(readFileSync(new URL('../dist/molang.wasm', import.meta.url))).length < 690_000);
});

test('a keyframe that is a number evaluates to itself', () => {
  const state = new Engine().state();
  assert.deepEqual([state.eval(5, { 'v.x': 2 }), state.eval('v.x')], [5, 2]);
});

test('a diagnostic has its span in UTF-16 units', () => {
  const source = "'🐷é' == 'a' ? math.sinn(1) : 0";
  assert.throws(
    () => new Engine().fuse(['1', source]),
    (error) => {
      const [{ start, end, expression, help }] = error.diagnostics;
      assert.deepEqual([source.slice(start, end), expression], ['math.sinn', 1]);
      assert.match(help, /math\.sin/);
      return error instanceof CompileError;
    },
  );
});

test('every kind of value goes in and comes out', () => {
  const engine = new Engine({ queries: { 'mod.echo': ({ args }) => args[0] } });
  const [echo, state] = [engine.compile('mod.echo(v.x)'), engine.state()];
  for (const value of [
    1.5,
    '\ufeffé\0',
    new Resource('texture.a'),
    new Entity(-7),
    [new Entity(2 ** 40)],
    { a: { b: 'c' }, d: 1 },
  ]) {
    assert.deepEqual(echo.evalValue(state.set('v.x', value)), value);
  }
  assert.equal(state.set('v.x', undefined).get('v.x'), undefined);
  echo.eval(state);
  assert.match(state.takeReports().join(), /variable\.x/);
});

test('inputs, namespaces and pure queries', () => {
  let calls = 0;
  const engine = new Engine({
    inputs: ['mod.lean'],
    namespaces: ['ysm'],
    pureQueries: { health: () => ++calls },
  });
  const program = engine.compile('mod.lean + ysm.other + q.health + q.health + q.anim_time');
  assert.deepEqual(
    program
      .reads()
      .map(({ name }) => name)
      .sort(),
    ['mod.lean', 'query.anim_time'],
  );
  assert.equal(
    program.eval(engine.state().set(new Engine({ inputs: ['mod.lean'] }).slot('mod.lean'), 10)),
    12,
  );
});

test('a batch gives what its states do', () => {
  const engine = new Engine();
  const [legs, batch] = [
    engine.fuse(['math.cos(q.anim_time * 90) * 80', 'v.n = 2; return -q.anim_time;']),
    engine.batch(3),
  ];
  batch.fill('q.anim_time', [0, 2, 9]).set(2, 'q.anim_time', 4);
  assert.deepEqual([...legs.evalBatch(batch)], [80, -0, -80, -2, 80, -4]);
  assert.deepEqual([...legs.eval(engine.state().set('q.anim_time', 2))], [-80, -2]);
  batch.remove(0);
  assert.deepEqual([batch.length, batch.get(0, 'q.anim_time'), batch.get(0, 'v.n')], [2, 4, 2]);

  engine.publish('v.n');
  engine.fuse(['v.got = v.pal->v.n;']).evalBatch(batch.set(0, 'v.pal', new Entity(1)));
  assert.deepEqual([batch.get(0, 'v.got'), batch.takeReports().map(({ index }) => index)], [2, [1]]);
});

test('what a callback throws reaches the caller, and ends the calls', () => {
  let calls = 0;
  const engine = new Engine({
    queries: { health: () => assert.fail(`call ${++calls}`), max_health: () => Symbol() },
  });
  const state = engine.state();
  assert.throws(() => state.eval('q.health + q.health'), /call 1/);
  assert.throws(() => state.eval('q.max_health'), TypeError);
  assert.deepEqual([calls, state.eval('1 + 1')], [1, 2]);
});

test('a callback may use other states, and dispose of anything', () => {
  let callback;
  const engine = new Engine({ queries: { health: () => callback() } });
  const [program, state] = [engine.compile('v.x = q.health; return v.x + q.health;'), engine.state()];
  callback = () => engine.state().eval('v.y * 2', { 'v.y': 3 });
  assert.equal(program.eval(state), 12);
  callback = () => state.get('v.x');
  assert.throws(() => program.eval(state), /in use/);
  callback = () => ([program, state, engine].forEach((each) => each.dispose()), 4);
  assert.equal(program.eval(state), 8);
  assert.throws(() => program.eval(state), /disposed/);
  assert.throws(() => state.set('v.x', 1), /disposed/);
});

test('misuse is an error', () => {
  const [engine, cyclic] = [new Engine(), {}];
  const [fused, batch] = [engine.fuse(['1', '2']), engine.batch(2)];
  cyclic.self = cyclic;
  assert.throws(() => engine.compile('1').eval(new Engine().state()), MolangError);
  assert.throws(() => engine.compile('1').eval(batch), TypeError);
  assert.throws(() => engine.compile('1\0 + 2'), RangeError);
  assert.throws(() => engine.compile('1', { version: 'new' }), MolangError);
  assert.throws(() => engine.state().set('v.x', cyclic), RangeError);
  assert.throws(() => engine.state().set('v.x', [1, 2]), TypeError);
  assert.throws(() => engine.state(0.5), RangeError);
  assert.throws(() => fused.evalBatch(batch, new Float32Array(3)), RangeError);
  assert.throws(() => batch.fill('v.x', [1]), MolangError);
  assert.throws(() => batch.get(NaN, 'v.x'), RangeError);
  assert.throws(() => batch.get(2, 'v.x'), MolangError);
});

test('the deepest expressions fit the stack, and deeper ones are refused', () => {
  const engine = new Engine();
  for (const [open, close] of [
    ['(', ')'],
    ['math.abs(', ')'],
    ['-(', ')'],
    ['v.x ? 1 : ', ''],
    ['loop(1, {', ';})'],
    ['v.x + ', ''],
  ]) {
    const compiles = (depth) => {
      try {
        engine
          .fuse([`${open.repeat(depth)}v.x${close.repeat(depth)};`])
          .evalBatch(engine.batch(5).fill('v.x', [0, 0, 0, 0, 0]));
        return true;
      } catch (error) {
        assert.ok(error instanceof CompileError, `${open} ${depth}: ${error}`);
        return false;
      }
    };
    let depth = 10;
    while (compiles(depth)) depth = Math.ceil(depth * 1.1);
    assert.ok(depth > 50, open);
  }
});

test('a value that nothing could read is refused', () => {
  const state = new Engine({ queries: { health: () => 1 } }).state();
  assert.throws(() => state.set('q.is_babby', 1), /is_baby/);
  assert.throws(() => state.set('q.health', 1), /not an input/);
  assert.throws(() => new Engine({ queries: { health: 20 } }), /function for the query health/);
  assert.throws(() => new Engine().fuse('1'), /array/);
});
