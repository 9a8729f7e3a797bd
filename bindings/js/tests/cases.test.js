// The language cases.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';

import { CompileError, Engine, Entity, Resource } from 'molang-jit';

const folder = new URL('../../../tests/cases/', import.meta.url);

function agrees(found, expected) {
  if (typeof expected === 'number')
    return found === expected || Math.abs(found - expected) <= 1e-5 * Math.max(1, Math.abs(expected));
  if (expected?.between) return found >= expected.between[0] && found <= expected.between[1];
  assert.deepEqual(found, expected);
  return true;
}

function run(data) {
  const names = Object.keys(data.entities ?? {});
  const entityOf = (name) => new Entity(names.indexOf(name));
  const toValue = (json) => {
    if (json === null) return undefined;
    if (typeof json !== 'object' || json.between) return json;
    if (json.$entity ?? json.$entities) return json.$entities?.map(entityOf) ?? entityOf(json.$entity);
    if (json.$number ?? json.$resource)
      return json.$number ? Number(json.$number) : new Resource(json.$resource);
    return Object.fromEntries(Object.entries(json).map(([name, member]) => [name, toValue(member)]));
  };
  const others = names.map((name) => toValue(data.entities[name].variables ?? {}));
  const holders = [data, ...Object.values(data.entities ?? {})];
  const publicPath = (entity, name) => {
    const path = name.split('.').slice(1);
    return holders[entity + 1].public?.includes(path[0]) ? path : undefined;
  };
  const queries = holders.flatMap((holder) => Object.keys(holder.queries ?? {}));
  const engine = new Engine({
    queries: Object.fromEntries(
      queries.map((name) => [name, ({ entity }) => toValue(holders[entity + 1].queries?.[name] ?? 0)]),
    ),
    world: {
      isAlive: (entity) => !holders[entity + 1].removed,
      get: (entity, name) => publicPath(entity, name)?.reduce((at, key) => at?.[key], others[entity]),
      set(entity, name, value) {
        const path = publicPath(entity, name);
        if (path)
          path.slice(0, -1).reduce((at, key) => (at[key] ??= {}), others[entity])[path.at(-1)] = value;
      },
    },
    version: data.version,
    dialect: data.dialect,
    arrays: data.arrays,
  });
  if (data.strict_error) assert.throws(() => engine.compile(data.expr, { strict: true }), CompileError);
  if (data.error) return assert.throws(() => engine.compile(data.expr), CompileError);

  const [program, state] = [engine.compile(data.expr), engine.state().set('this', data.this ?? 0)];
  for (const [prefix, all] of [
    ['v', data.variables],
    ['c', data.context],
  ]) {
    for (const [name, json] of Object.entries(all ?? {})) state.set(`${prefix}.${name}`, toValue(json));
  }
  const [found, { expect }] = [program.evalValue(state), data];
  if (expect !== undefined) {
    const expected =
      typeof expect === 'string'
        ? Number(expect)
        : expect.resource
          ? new Resource(expect.resource)
          : (expect.string ?? expect);
    assert.ok(Object.is(found, expected) || agrees(found, expected), `it gives ${found}`);
  }
  for (const [name, json] of Object.entries(data.after ?? {})) {
    const left = state.get(`v.${name}`);
    assert.ok(Object.is(left, toValue(json)) || agrees(left, toValue(json)), `${name} is ${left}`);
  }
}

for (const file of readdirSync(folder)) {
  test(file, () => {
    const lines = readFileSync(new URL(file, folder), 'utf8').trim().split('\n');
    for (const line of lines) assert.doesNotThrow(() => run(JSON.parse(line)), line);
  });
}
