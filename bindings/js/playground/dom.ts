// The page's elements. Text from packs only ever becomes text nodes.

export function find<T extends Element>(id: string, kind: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${id}`);
  return found;
}

export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** One line of a list, with a smaller one beneath it. */
export interface Row {
  text: string;
  detail?: string;
  severity?: string;
}

const MOST_ROWS = 200;

/** Leaves the list alone if it says the same already, so that its text can be selected. */
export function showRows(id: string, rows: Row[], otherwise = ''): void {
  const [list, shown] = [find(id, HTMLElement), rows.slice(0, MOST_ROWS)];
  if (rows.length > MOST_ROWS) shown.push({ text: `and ${rows.length - MOST_ROWS} more` });
  if (rows.length === 0 && otherwise) shown.push({ text: '', detail: otherwise });
  if (list.textContent === shown.map(({ text, detail = '' }) => text + detail).join('')) return;
  list.replaceChildren(
    ...shown.map(({ text, detail = '', severity = '' }) =>
      make('li', { className: severity }, text, make('small', {}, detail)),
    ),
  );
}

/** `none` labels an empty choice, which comes first. */
export function offer(select: HTMLSelectElement, choices: string[], chosen: string, none?: string): void {
  select.replaceChildren(...(none ? [new Option(none, '')] : []));
  for (const choice of choices) select.add(new Option(choice, choice, false, choice === chosen));
}

export function showFailure(error?: unknown): void {
  find('failure', HTMLElement).textContent = error instanceof Error ? error.message : '';
}
