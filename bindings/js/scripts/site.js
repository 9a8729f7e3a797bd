// The playground as a static page.

import { cpSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

import { context } from 'esbuild';
import { zipSync } from 'three/addons/libs/fflate.module.js';

import { readPack, SAMPLE } from './packs.js';

/** @param {string} path */
const at = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/**
 * Builds it into `playground/site`, and serves that.
 *
 * @param {number} [port] By default, it is a free one.
 */
export async function serve(port) {
  const site = at('playground/site');
  const bundler = await context({
    entryPoints: ['main.ts', 'index.html', 'style.css'].map((file) => at(`playground/${file}`)),
    loader: { '.html': 'copy' },
    bundle: true,
    minify: true,
    format: 'esm',
    outdir: site,
  });
  await bundler.rebuild();
  cpSync(at('dist/molang.wasm'), `${site}/molang.wasm`);
  writeFileSync(`${site}/sample.mcpack`, zipSync(readPack(SAMPLE).files));
  const server = await bundler.serve({ host: '127.0.0.1', port, servedir: site });
  return { url: `http://127.0.0.1:${server.port}/`, close: () => bundler.dispose() };
}
