// The editor of one expression, with its diagnostics and its curve.

import { CompileError, type Diagnostic, Engine, type Name } from 'molang-jit';

import { find, make, offer, showRows } from './dom.js';

const [WIDTH, HEIGHT, MARGIN] = [300, 140, 16];

/** The source, with a span for each diagnostic. One at its very end marks a space after it. */
function underline(source: string, diagnostics: readonly Diagnostic[]): void {
  const [padded, pieces] = [`${source} `, [] as (Node | string)[]];
  let done = 0;
  for (const { start, end, severity } of diagnostics) {
    if (start < done) continue;
    pieces.push(padded.slice(done, start));
    done = Math.max(end, start + 1);
    pieces.push(make('span', { className: severity }, padded.slice(start, done).replace(/^ $/, '\u00a0')));
  }
  find('underlines', HTMLElement).replaceChildren(...pieces, padded.slice(done));
}

function plot(values: number[]): void {
  const finite = values.filter(Number.isFinite);
  const [lowest, highest] = [Math.min(0, ...finite), Math.max(0, ...finite)];
  const y = (value: number): number =>
    HEIGHT - MARGIN - ((value - lowest) / (highest - lowest || 1)) * (HEIGHT - 2 * MARGIN);
  const points = values.map((value, x) =>
    Number.isFinite(value) ? `${Number.isFinite(values[x - 1]) ? 'L' : 'M'}${x} ${y(value).toFixed(1)}` : '',
  );
  find('curve', SVGElement).setAttribute('d', points.join(''));
  for (const end of ['y1', 'y2']) find('zero', SVGElement).setAttribute(end, String(y(0)));
  for (const [id, value] of Object.entries({ lowest, highest }))
    find(id, SVGElement).textContent = String(Number(value.toPrecision(4)));
}

export function editExpression(): void {
  const [source, over, end] = [
    find('source', HTMLTextAreaElement),
    find('over', HTMLSelectElement),
    find('end', HTMLInputElement),
  ];

  /** Other names are 1. A new engine forgets those that were typed on the way. */
  function evaluate(engine: Engine): readonly Diagnostic[] {
    const program = engine.compile(source.value);
    const slots = new Map<string, Name>(program.reads().map((slot) => [slot.name, slot]));
    if (/\bthis\b/i.test(source.value)) slots.set('this', 'this');
    const names = [...slots.keys()];
    offer(
      over,
      names,
      names.includes(over.value) ? over.value : (names.find((name) => name.includes('time')) ?? ''),
    );
    const [state, input] = [engine.state(), slots.get(over.value)];
    slots.forEach((slot) => state.set(slot, slot === 'this' ? 0 : 1));
    const others = names.filter((name) => name !== over.value && name !== 'this');
    find('others', HTMLElement).textContent = others.length > 0 ? `With ${others.join(' = ')} = 1` : '';
    plot(
      Array.from({ length: WIDTH + 1 }, (_, x) =>
        program.eval(input ? state.set(input, (x / WIDTH) * end.valueAsNumber) : state),
      ),
    );
    return program.warnings;
  }

  function update(): void {
    const engine = new Engine({ unsetIsZero: true });
    let diagnostics: readonly Diagnostic[];
    try {
      diagnostics = evaluate(engine);
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      diagnostics = error.diagnostics;
      plot([]);
    } finally {
      engine.dispose();
    }
    underline(source.value, diagnostics);
    showRows(
      'diagnostics',
      diagnostics.map(({ message, help, severity }) => ({ text: message, detail: help, severity })),
    );
  }

  source.oninput = over.oninput = end.oninput = update;
  update();
}
