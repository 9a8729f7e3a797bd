// Packs from what is dropped or opened.

import type { Pack } from 'molang-jit';

export type NamedPack = Extract<Pack, { name: string }>;

/** A file, with its path from what was chosen. */
type Found = [path: string, file: File];

async function walk(entry: FileSystemEntry): Promise<Found[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [[entry.fullPath.slice(1), file]];
  }
  const [reader, found] = [(entry as FileSystemDirectoryEntry).createReader(), [] as Found[][]];
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (some.length === 0) return found.flat();
    found.push(...(await Promise.all(some.map(walk))));
  }
}

/** Each folder and each archive is a pack, and loose JSON files and images make one together. */
async function toPacks(found: Found[]): Promise<NamedPack[]> {
  const contents = await Promise.all(found.map(([, file]) => file.arrayBuffer()));
  const [archives, folders] = [[] as NamedPack[], new Map<string, Record<string, ArrayBuffer>>()];
  found.forEach(([path], at) => {
    const slash = path.indexOf('/');
    if (slash < 0 && !/\.(json|png|tga|jpe?g)$/i.test(path)) {
      archives.push({ name: path, archive: contents[at] });
    } else {
      const name = slash < 0 ? 'files' : path.slice(0, slash);
      folders.set(name, Object.assign(folders.get(name) ?? {}, { [path.slice(slash + 1)]: contents[at] }));
    }
  });
  return [...archives, ...Array.from(folders, ([name, files]) => ({ name, files }))];
}

export function opened(files: Iterable<File>): Promise<NamedPack[]> {
  return toPacks(Array.from(files, (file) => [file.webkitRelativePath || file.name, file]));
}

export async function dropped(transfer: DataTransfer): Promise<NamedPack[]> {
  const entries = Array.from(transfer.items).flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (entries.length === 0) return opened(Array.from(transfer.files));
  return toPacks((await Promise.all(entries.map(walk))).flat());
}
