// A control for each input. What is typed into one is Molang, of the time.

import { Engine, type Program, type Value } from 'molang-jit';

import { find, make } from './dom.js';

/** So that a mob walks at first. */
const WALKING = new Map([
  ['query.modified_move_speed', '0.5'],
  ['query.modified_distance_moved', 'q.life_time * 10'],
]);

function sourceOf(value: Value | undefined): string {
  return typeof value === 'string'
    ? `'${value}'`
    : typeof value === 'number'
      ? String(Number(value.toPrecision(6)))
      : '';
}

export class Inputs {
  readonly #engine = new Engine({ unsetIsZero: true });
  readonly #clock = this.#engine.state();
  readonly #programs = new Map<string, Program | undefined>();

  /** Each name comes with the value that it has by default. */
  offer(inputs: [name: string, value: Value | undefined][]): void {
    this.#programs.clear();
    const controls = inputs
      .sort(([a], [b]) => a.localeCompare(b))
      .map(([name, value]) =>
        /^\w+\.(is|has|can)_\w+$/.test(name)
          ? this.#flag(name, value === 1)
          : this.#field(name, WALKING.get(name) ?? sourceOf(value)),
      );
    // Flags come last, as a player has dozens.
    controls.sort((a, b) => a.className.localeCompare(b.className));
    find('inputs', HTMLElement).replaceChildren(...controls);
  }

  /** The values of those that have one, at this time. */
  at(seconds: number): [name: string, value: Value | undefined][] {
    this.#clock.set('q.life_time', seconds);
    return Array.from(this.#programs, ([name, program]) => [name, program?.evalValue(this.#clock)]);
  }

  /** Gives why the source does not compile, if it does not. */
  #set(name: string, source: string): string {
    try {
      this.#programs.set(name, source.trim() ? this.#engine.compile(source) : undefined);
      return '';
    } catch (error) {
      return (error as Error).message;
    }
  }

  #flag(name: string, checked: boolean): HTMLElement {
    const box = make('input', {
      type: 'checkbox',
      checked,
      name,
      onchange: () => this.#set(name, String(box.checked)),
    });
    return make('label', { className: 'flag' }, box, make('span', {}, name));
  }

  #field(name: string, source: string): HTMLElement {
    const limit = /rotation|angle|yaw|pitch/.test(name)
      ? 90
      : /speed|amount|time|alpha|scale|progress/.test(name)
        ? 1
        : 20;
    const slider = make('input', {
      type: 'range',
      min: limit === 90 ? '-90' : '0',
      max: String(limit),
      step: limit === 1 ? '0.01' : '1',
      ariaLabel: name,
    });
    const field = make('input', { value: source, name, spellcheck: false, placeholder: 'unset' });
    slider.value = String(Number(source) || 0);
    field.oninput = () => field.setCustomValidity((field.title = this.#set(name, field.value)));
    field.onchange = () => field.reportValidity();
    slider.oninput = () => {
      field.value = slider.value;
      field.dispatchEvent(new Event('input'));
    };
    if (WALKING.has(name)) this.#set(name, source);
    return make('label', {}, make('span', {}, name), field, slider);
  }
}
