// Packs that lie in folders, as the package takes them.

import { readdirSync, readFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

export const SAMPLE = fileURLToPath(new URL('../../../examples/sample-pack', import.meta.url));

/** @type {(folder: string) => { name: string, files: Record<string, Buffer> }} */
export function readPack(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const paths = files.map((file) => join(file.parentPath, file.name));
  return {
    name: 'pack',
    files: Object.fromEntries(
      paths.map((path) => [relative(folder, path).replaceAll(sep, '/'), readFileSync(path)]),
    ),
  };
}
