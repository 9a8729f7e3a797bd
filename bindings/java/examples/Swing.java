import molangjit.CompileException;
import molangjit.Diagnostic;
import molangjit.Engine;
import molangjit.Program;
import molangjit.State;

public final class Swing {
    public static void main(String[] arguments) {
        try (Engine engine = Engine.builder().input("anim_time").query("health", call -> 10).build();
                Program swing = engine.compile("math.cos(q.anim_time * 90) * 80 * q.health / 20");
                State pig = engine.newState(1)) {
            pig.set(engine.slot("q.anim_time"), 2);
            System.out.println(swing.eval(pig));

            engine.compile("1 + * 2");
        } catch (CompileException error) {
            Diagnostic first = error.diagnostics().getFirst();
            System.out.println(first.code() + " at " + first.start());
        }
    }
}
