// The package, as Node.js gets it: ready at once.

import { readFileSync } from 'node:fs';

import { imports } from './host.js';
import { install } from './wasm.js';

export * from './index.js';

const module = new WebAssembly.Module(readFileSync(new URL('molang.wasm', import.meta.url)));
install(new WebAssembly.Instance(module, { host: imports }));
