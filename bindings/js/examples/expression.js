import { CompileError, Engine } from 'molang-jit';

const engine = new Engine({ queries: { is_baby: () => true } });
const leg = engine.compile('math.cos(q.anim_time * 90) * (q.is_baby ? 40 : 80)');
const state = engine.state().set('q.anim_time', 2);
console.log(leg.eval(state)); // -40

try {
  engine.compile('1 + * 2');
} catch (error) {
  if (error instanceof CompileError) console.log(error.diagnostics[0].start); // 4
}
