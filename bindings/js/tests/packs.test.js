import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { Crowd, Engine, Movement } from 'molang-jit';
import { zipSync } from 'three/addons/libs/fflate.module.js';

import { readPack, SAMPLE } from '../scripts/packs.js';

const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0];
const sample = readPack(SAMPLE);

/** The sample pack, with JSON files on top. */
function load(...files) {
  return new Engine().load([
    sample,
    { name: 'top', files: Object.fromEntries(files.map((json, at) => [`${at}.json`, JSON.stringify(json)])) },
  ]);
}

test('the pose digest is that of Rust', () => {
  const crowd = new Engine()
    .load([zipSync(sample.files)])
    .entity('sample:snuffler')
    .crowd(130);
  const speeds = Float32Array.from({ length: 130 }, (_, entity) => (entity % 8) / 8);
  let digest = 0x811c9dc5;
  for (let frame = 0; frame < 100; frame++) {
    crowd.fill('q.modified_move_speed', speeds).fill(
      'q.modified_distance_moved',
      speeds.map((speed) => speed * frame),
    );
    crowd.update(0.0625);
    for (const numbers of [crowd.channels(), crowd.matrices(Array(130).fill(IDENTITY).flat()).rows]) {
      for (const word of new Uint32Array(numbers.slice().buffer)) {
        const mixed = Math.imul(digest ^ word, 0x01000193);
        digest = ((mixed << 13) | (mixed >>> 19)) >>> 0;
      }
    }
  }
  assert.equal(
    digest.toString(16).padStart(8, '0'),
    readFileSync(new URL('../../../tests/pose-digest.txt', import.meta.url), 'utf8').trim(),
  );
});

test('files load as people save them, and a faulty one has its place', () => {
  const text = '\ufeff{"animations": {"animation.é": {}}}';
  const saved = {
    utf8: text,
    little: Buffer.from(text, 'utf16le'),
    big: Buffer.from(text, 'utf16le').swap16(),
  };
  for (const file of Object.values(saved)) {
    const resources = new Engine().load([{ name: 'p', files: { 'a.json': file } }]);
    assert.deepEqual([resources.list('animations'), resources.problems()], [['animation.é'], []]);
  }
  const [problem] = new Engine().load([{ name: 'p', files: { 'a.json': '{\n  oops' } }]).problems();
  assert.deepEqual([problem.severity, problem.file, problem.line], ['error', 'p/a.json', 2]);
  assert.match(
    new Engine().load([{ name: 'x.mcpack', archive: new ArrayBuffer(0) }]).problems()[0].message,
    /not a zip/,
  );
  assert.throws(() => new Engine().load(['some/folder']), /bytes/);
});

test('a type has meshes, textures and draws', () => {
  const resources = load();
  const type = resources.entity('sample:snuffler');
  const [[model], crowd] = [type.models, type.crowd(2)];
  const { positions, normals, uvs, bones, indices, boneRanges } = model.mesh();
  assert.deepEqual([positions.length / 3, normals.length / 3, uvs.length / 2], Array(3).fill(bones.length));
  assert.deepEqual([indices.length, boneRanges.length, Math.hypot(...normals.subarray(0, 3))], [468, 18, 1]);
  assert.ok(model.bounds().min[0] < 0 && model.bones().includes('head') && model.images().length === 0);
  assert.ok(type.inputs().some(({ name }) => name === 'query.modified_move_speed'));

  crowd.setSeen(0, false);
  crowd.update(0.05);
  assert.deepEqual([...crowd.matrices([...IDENTITY, ...IDENTITY]).ranges], [0, 0, 0, 9]);
  assert.deepEqual(
    [crowd.bodies(), crowd.modelMatrices(1, 0).length, crowd.states(1).size > 0],
    [[0, 0], 9 * 12, true],
  );
  const [{ textures, textureIds, parts, isBody }] = crowd.draws(1);
  assert.deepEqual(
    [textures[0], isBody, parts.length, parts[0].material.blend],
    [resources.list('textures')[textureIds[0]], true, 9, 'opaque'],
  );
  assert.deepEqual(Buffer.from(resources.texture(textures[0]).bytes), sample.files[`${textures[0]}.png`]);
  assert.deepEqual(
    [resources.entity('none'), resources.texture('none'), type.texture('none')],
    Array(3).fill(undefined),
  );
});

test('animations play alone or on top, with their sounds', () => {
  const resources = load({
    animations: {
      'animation.up': {
        loop: true,
        bones: { head: { position: [0, 100, 0] } },
        sound_effects: { 0: { effect: 'pop' } },
      },
    },
  });
  const type = resources.entity('sample:snuffler');
  const isUp = (crowd) => (
    crowd.update(0.05),
    crowd.channels()[9 * crowd.type.bones.indexOf('head') + 1] > 50
  );
  const [alone, crowd] = [resources.animation('animation.up', type).crowd(1), type.crowd(1)];
  assert.deepEqual(
    [isUp(alone), alone.sounds().map(({ name }) => name), isUp(crowd)],
    [true, ['pop'], false],
  );
  crowd.play(0, 'animation.up', { layer: 'mine', stopExpression: '0' });
  assert.ok(isUp(crowd));
  crowd.stop(0, 'mine');
  assert.ok(!isUp(crowd));
});

test('a skin replaces a model', () => {
  const resources = load();
  const type = resources.skinnable(resources.entity('sample:snuffler'));
  const geometry = JSON.stringify({
    'minecraft:geometry': [{ description: { identifier: 'geometry.x' }, bones: [{ name: 'body' }] }],
  });
  const [skin, crowd] = [type.skin({ geometry, texture: 'mine' }), type.crowd(1)];
  crowd.wear(0, skin);
  crowd.update(0.05);
  assert.deepEqual([skin.models[0].bones(), crowd.matrices(IDENTITY).rows.length], [['body'], 12]);
});

test('an attachable reads its holder, which reads its movement', () => {
  const resources = load(
    {
      'minecraft:client_entity': {
        description: {
          identifier: 'demo:knight',
          scripts: {
            variables: { 'variable.swing': 'public' },
            pre_animation: ['v.swing = q.position(2) + q.is_baby;'],
          },
        },
      },
    },
    {
      'minecraft:attachable': {
        description: {
          identifier: 'demo:sword',
          animations: { held: 'animation.held' },
          scripts: { animate: ['held'] },
        },
      },
    },
    {
      animations: {
        'animation.held': { loop: true, bones: { blade: { rotation: ['c.owning_entity->v.swing', 0, 0] } } },
      },
    },
  );
  const [knights, movement] = [resources.entity('demo:knight').crowd(2), new Movement()];
  const swords = resources.attachable('demo:sword', knights.type).crowd(1);
  movement.tick({ position: [0, 0, 4], isBaby: true });
  knights.setMovement(1, movement, 0.5);
  swords.attach(0, 1, 'main-hand');
  assert.throws(() => Crowd.updateAll([knights], [knights], 0.05), /twice/);
  assert.throws(() => Crowd.updateAll([swords], [knights], 0.05), /among the holders/);
  assert.throws(() => Crowd.updateAll([knights, knights.type.crowd(2)], [swords], 0.05), /with the number 1/);
  assert.throws(() => knights.setMovement(1, movement), /finite number for alpha/);
  assert.throws(() => knights.update(), /finite number for seconds/);
  Crowd.updateAll([knights, knights.type.crowd(2, 2)], [swords], 0.05);
  assert.deepEqual([swords.channels()[3], movement.transform(0.5, [0, 0, 1])[11]], [3, 1]);
});

test('particles collide, expire in blocks and give quads', () => {
  const particles = load({
    particle_effect: {
      description: {
        identifier: 'demo:drop',
        basic_render_parameters: { material: 'particles_blend', texture: 'textures/drop' },
      },
      components: {
        'minecraft:emitter_rate_instant': { num_particles: 'v.count' },
        'minecraft:emitter_lifetime_once': {},
        'minecraft:emitter_shape_point': { direction: [0, -1, 0] },
        'minecraft:particle_initial_speed': 100,
        'minecraft:particle_lifetime_expression': { max_lifetime: 9 },
        'minecraft:particle_motion_dynamic': {},
        'minecraft:particle_motion_collision': { collision_radius: 0.25 },
        'minecraft:particle_expire_if_in_blocks': ['minecraft:lava'],
        'minecraft:particle_appearance_billboard': { size: [1, 1], facing_camera_mode: 'rotate_xyz' },
      },
    },
  }).particles();
  const sweep = (radius, steps) => {
    for (let at = 0; at < steps.length; at += 9) [steps[at + 4], steps[at + 7]] = [radius, 1];
  };
  assert.deepEqual(particles.inputs('demo:drop'), ['variable.count']);
  assert.ok(particles.start('demo:drop', { position: [7, 1, 0] }).set('v.count', 3).isAlive);
  const [sprites] = particles.update(0.05, { sweep });
  assert.deepEqual([sprites.texture, sprites.material.blend, sprites.count], ['textures/drop', 'alpha', 3]);
  assert.deepEqual(
    [...sprites.instances().subarray(0, 3), ...sprites.quads(IDENTITY).subarray(0, 3)],
    [7, 0.25, 0, 6, 1.25, 0],
  );
  assert.deepEqual(
    particles.update(0.05, { isInBlocks: (blocks, [x]) => blocks.includes('minecraft:lava') && x === 7 }),
    [],
  );
  assert.throws(() => sprites.instances(), /earlier update/);
  assert.throws(() => particles.start('none'), { kind: 'not-found' });
  assert.deepEqual([particles.takeReports(), particles.sounds()], [[], []]);
});

test("a crowd's effects become particles", () => {
  const resources = load();
  const [crowd, particles] = [resources.entity('sample:snuffler').crowd(1), resources.particles()];
  const counts = Array.from({ length: 60 }, () => {
    crowd.set(0, 'q.modified_move_speed', 0.5).update(0.05);
    particles.follow(crowd, IDENTITY);
    return particles.update(0.05)[0]?.count ?? 0;
  });
  assert.ok(Math.max(...counts) > 0);
});
