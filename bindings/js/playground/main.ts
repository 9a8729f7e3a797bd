// The playground: which packs are loaded, and what of them is shown.

import { Engine, type EntityType, init, type Problem, type Resources } from 'molang-jit';

import { find, offer, type Row, showFailure, showRows } from './dom.js';
import { editExpression } from './expression.js';
import { dropped, type NamedPack, opened } from './files.js';
import { Inputs } from './inputs.js';
import { EffectShow, EntityShow, type Show } from './shows.js';
import { Stage } from './stage.js';
import { Textures } from './textures.js';

addEventListener('error', ({ error }) => showFailure(error));
addEventListener('unhandledrejection', ({ reason }) => showFailure(reason));
await init();

const [entity, animation, effect] = ['entity', 'animation', 'effect'].map((id) =>
  find(id, HTMLSelectElement),
);
const slider = find('count', HTMLInputElement);
const [engine, inputs, stage] = [new Engine(), new Inputs(), new Stage(find('stage', HTMLCanvasElement))];
const sample = { name: 'sample', archive: await (await fetch('sample.mcpack')).arrayBuffer() };

let packs: NamedPack[] = [];
let resources: Resources = engine.load([]);
let textures = new Textures(resources);
let types: EntityType[] = [];
let show: Show | undefined;
/** The engine's milliseconds in each frame since they were last shown. */
let times: number[] = [];
let shownAt = 0;

/** From 1 to 10,000. */
function count(): number {
  return Math.round(10 ** (slider.valueAsNumber / 25));
}

function rowOf({ message, help, file, line, column, severity }: Problem): Row {
  return {
    text: help ? `${message}; ${help}` : message,
    detail: line ? `${file}:${line}:${column}` : file,
    severity,
  };
}

function restart(): void {
  show?.release();
  [show, times] = [undefined, []];
  showFailure();
  const type = types.at(-1);
  if (effect.value) show = new EffectShow(resources, textures, effect.value, count());
  else if (type) show = new EntityShow(resources, textures, type, count());
  if (!show) {
    find('timing', HTMLElement).textContent = 'There is nothing to show.';
    for (const id of ['states', 'reports']) showRows(id, []);
    return;
  }
  stage.scene.add(show);
  stage.frame(show.sphere.center, show.sphere.radius);
}

function choose(): void {
  types.forEach((type) => type.dispose());
  textures.faults.clear();
  const base = entity.value ? resources.entity(entity.value) : undefined;
  const playing = animation.value
    ? base
      ? resources.animation(animation.value, base)
      : resources.entity(animation.value)
    : undefined;
  types = [base, playing].filter((type) => type !== undefined);
  const problems = [...(types.at(-1)?.problems() ?? []), ...resources.problems()];
  showRows(
    'problems',
    problems.sort((a, b) => a.severity.localeCompare(b.severity)).map(rowOf),
    'The packs load without any.',
  );
  restart();
  inputs.offer(show?.inputs() ?? []);
}

/** It shows the first entity, or else effect, of the top pack. */
function load(stack: NamedPack[]): void {
  const [loaded, top] = [engine.load(stack), engine.load(stack.slice(-1))];
  const ids = (from: Resources): string[] => [
    ...from.list('entities').sort(),
    ...from.list('attachables').sort(),
  ];
  const [newEntity, newEffect] = [ids(top).at(0), top.list('effects').sort().at(0)];
  [top, resources, textures].forEach((each) => each.dispose());
  [packs, resources, textures] = [stack, loaded, new Textures(loaded)];
  showRows(
    'packs',
    packs.map(({ name }) => ({ text: name })),
  );
  offer(entity, ids(resources), newEntity ?? entity.value);
  offer(animation, resources.list('animations').sort(), '', 'its own');
  offer(effect, resources.list('effects').sort(), newEntity ? '' : (newEffect ?? ''), 'none');
  choose();
}

function add(more: NamedPack[]): void {
  const kept = packs.filter((pack) => pack !== sample && !more.some(({ name }) => name === pack.name));
  if (more.length > 0) load([...kept, ...more]);
}

function step(seconds: number): void {
  if (!show) return;
  times.push(show.step(seconds, inputs.at(show.seconds), stage.eye));
  if (performance.now() - shownAt < 250) return;
  const mean = times.reduce((sum, time) => sum + time) / times.length;
  const [what, particles] = [count().toLocaleString('en'), show.particleCount.toLocaleString('en')];
  find('timing', HTMLElement).textContent =
    `${what} shown, ${particles} particles: ${mean.toFixed(2)} ms a frame in the engine`;
  showRows('states', show.states(), 'There are none.');
  const reports = [...show.reports, ...Array.from(textures.faults, ([path, fault]) => `${path}: ${fault}`)];
  showRows(
    'reports',
    reports.map((text) => ({ text, severity: 'warning' })),
  );
  [times, shownAt] = [[], performance.now()];
}

for (const kind of ['files', 'folder']) {
  const picker = find(kind, HTMLInputElement);
  find(`open-${kind}`, HTMLElement).onclick = () => picker.click();
  picker.onchange = async () => {
    add(await opened(Array.from(picker.files ?? [])));
    picker.value = '';
  };
}
document.ondragover = (event) => event.preventDefault();
document.ondrop = async (event) => {
  event.preventDefault();
  if (event.dataTransfer) add(await dropped(event.dataTransfer));
};
find('clear', HTMLElement).onclick = () => load([sample]);
entity.onchange = () => {
  animation.value = effect.value = '';
  choose();
};
animation.onchange = () => {
  effect.value = '';
  choose();
};
effect.onchange = choose;
slider.oninput = restart;

load([sample]);
editExpression();
stage.play(step);
