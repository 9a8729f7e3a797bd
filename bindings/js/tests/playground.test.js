// The playground, in headless Chromium. With MOLANG_SCREENSHOTS set to a folder, it leaves pictures there.

import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { after, afterEach, beforeEach, test } from 'node:test';

import { chromium } from 'playwright-core';
import { zipSync } from 'three/addons/libs/fflate.module.js';

import { serve } from '../scripts/site.js';

const { CHROMIUM, MOLANG_SCREENSHOTS, MOLANG_TEST_PACKS } = process.env;
const site = await serve();
const browser = await chromium.launch({
  executablePath: CHROMIUM ?? execSync('command -v chromium', { encoding: 'utf8' }).trim(),
  args: ['--enable-unsafe-swiftshader', '--disable-quic'],
});
let page, faults;

beforeEach(async () => {
  [page, faults] = [await browser.newPage({ viewport: { width: 1360, height: 760 } }), []];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on(
    'request',
    (request) =>
      (request.method() === 'GET' && request.url().startsWith(site.url)) || faults.push(request.url()),
  );
  await page.goto(site.url);
  await shows('#timing', /^1 shown/);
});

afterEach(async () => {
  await page.close();
  assert.deepEqual(faults, []);
});

after(() => Promise.all([browser.close(), site.close()]));

function shows(selector, hasText) {
  return page.locator(selector, { hasText }).first().waitFor();
}

/** Waits until this many pixels of the stage pass a test of red, green and blue. */
async function sees(name, least, passes) {
  const count = `new Promise((resolve) => requestAnimationFrame(() => {
    const stage = document.getElementById('stage'), copy = new OffscreenCanvas(stage.width, stage.height).getContext('2d');
    copy.drawImage(stage, 0, 0);
    const { data } = copy.getImageData(0, 0, stage.width, stage.height);
    resolve(data.filter((red, at) => at % 4 === 0 && (${passes})(red, data[at + 1], data[at + 2])).length);
  }))`;
  for (let tries = 0; (await page.evaluate(count)) < least; tries++)
    assert.ok(tries < 200, `${name} is not to be seen`);
  if (MOLANG_SCREENSHOTS) await page.screenshot({ path: `${MOLANG_SCREENSHOTS}/${name}.png` });
}

const isWarm = (red, _, blue) => red > blue + 30;

test('it opens on the sample mob, whose inputs have controls', async () => {
  await shows('#timing', /[1-9]\d* particles/);
  await sees('sample', 5000, isWarm);
  const walking = await page.textContent('#states');
  await page.fill('[name="query.modified_move_speed"]', '0');
  await page.waitForFunction((before) => document.getElementById('states').textContent !== before, walking);
});

test('the slider multiplies it', async () => {
  await page.fill('#count', '75');
  await shows('#timing', /^1,000 shown.* ms a frame/);
  await sees('thousand', 5000, isWarm);
});

test('an expression is plotted, or its error is underlined', async () => {
  await page.fill('#source', 'q.anim_time * -2');
  assert.equal(await page.textContent('#lowest'), '-10');
  await page.fill('#source', "'🐷' == 'a' ? math.coss(1) : 0");
  assert.equal(await page.textContent('#underlines .error'), 'math.coss');
  await shows('#diagnostics', /did you mean `math.cos`/);
});

test("a dropped pack's text stays text", async () => {
  const markup = '<img src=x onerror=alert(1)>';
  const description = {
    identifier: `a:${markup}`,
    scripts: { animate: [markup], pre_animation: [`v.x = q.property('${markup}');`] },
  };
  const archive = zipSync({
    'mob.json': Buffer.from(JSON.stringify({ 'minecraft:client_entity': { description } })),
  });
  const dataTransfer = await page.evaluateHandle(
    ([bytes, name]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    },
    [[...archive], `${markup}.mcpack`],
  );
  await page.dispatchEvent('main', 'drop', { dataTransfer });
  for (const selector of ['#packs', '#entity', '#problems', '#inputs']) await shows(selector, markup);
  assert.equal(await page.locator('img').count(), 0);
});

test('vanilla has mobs, animations and effects to show', { skip: !MOLANG_TEST_PACKS }, async () => {
  await page.setInputFiles('#folder', `${MOLANG_TEST_PACKS}/vanilla`);
  await shows('#packs', 'vanilla');
  for (const mob of ['pig', 'villager_v2', 'fox']) {
    await page.selectOption('#entity', `minecraft:${mob}`);
    await sees(mob, 2000, isWarm);
  }
  await page.selectOption('#animation', 'animation.fox.sit');
  await sees('sitting', 2000, isWarm);
  await page.selectOption('#effect', 'minecraft:totem_particle');
  await sees('totem', 200, (_, green, blue) => green > blue + 50);
});
