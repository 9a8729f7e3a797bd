// Usage: node shrink.js LINKED.wasm LINKER_MAP OUT.wasm
//
// Takes out what the linker cannot tell is unused, and optimises the rest with Binaryen.

import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';

const [linked, map, out] = process.argv.slice(2);
const bytes = readFileSync(linked);

// Files are UTF-8 or UTF-16, but encoding_rs links the tables of every other encoding too. As zeros, they take no room.
const TABLE = /^ +\w+ +(\w+) +(\w+) .*:\(\.rodata\.\S*encoding_rs4data/gm;
for (const [, offset, size] of readFileSync(map, 'utf8').matchAll(TABLE)) {
  bytes.fill(0, parseInt(offset, 16), parseInt(offset, 16) + parseInt(size, 16));
}

// The zip crate brings wasm-bindgen's exports along, and with them imports that no host has.
const exported = WebAssembly.Module.exports(new WebAssembly.Module(bytes)).map(({ name }) => name);
const kept = exported.filter((name) => name === 'memory' || name.startsWith('molang_'));
const [draft, roots] = [`${out}.draft`, `${out}.roots`];
writeFileSync(draft, bytes);
writeFileSync(
  roots,
  JSON.stringify(kept.map((name) => ({ name: `root ${name}`, export: name, root: true }))),
);

const features = [
  'simd',
  'bulk-memory',
  'sign-ext',
  'nontrapping-float-to-int',
  'reference-types',
  'multivalue',
];
const flags = features.map((name) => `--enable-${name}`);
execFileSync('wasm-metadce', [draft, '--graph-file', roots, ...flags, '-g', '-o', draft]);
// Functions of like names are alike, and compress better side by side.
execFileSync('wasm-opt', [draft, '-Os', '--converge', '--reorder-functions-by-name', ...flags, '-o', out]);
[draft, roots].forEach((file) => rmSync(file));
