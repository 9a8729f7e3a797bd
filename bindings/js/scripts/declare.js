// Turns the functions of the C header, on standard input, into TypeScript, so that each call of one is type-checked.

import { readFileSync } from 'node:fs';

/** @param {string} parameter */
const declare = (parameter) =>
  `${/\w+$/.exec(parameter)?.[0]}_: ${/^uint64_t \w/.test(parameter.trim()) ? 'bigint' : 'number'}`;

console.log('export interface Exports {');
for (const [, name, list] of readFileSync(0, 'utf8').matchAll(/^\w[\w *]*\b(molang_\w+)\(([^)]*)\);/gm)) {
  console.log(`  ${name}: (${list === 'void' ? '' : list.split(',').map(declare).join(', ')}) => number;`);
}
console.log('}');
