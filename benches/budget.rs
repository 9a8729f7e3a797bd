//! Times loops that spend the budget of an entity's frame, with the slowest bodies that are known, on every backend.
//! `docs/safety.md` states the bound that this checks.
//!
//! Usage: `cargo bench --bench budget`

#[expect(dead_code, reason = "it needs few of the helpers")]
mod support;

use molang_jit::{Batch, Compile, Engine, Entity, Limits};
use serde_json::json;
use support::{fastest, timed};

/// A name, what comes before the loop, and its body.
fn loops() -> Vec<(&'static str, String, String)> {
    let each =
        |count: usize, text: &str| (0..count).map(|n| text.replace('#', &n.to_string())).collect::<String>();
    let nested = |before: &str, inner: &str, after: &str| before.repeat(9) + inner + &after.repeat(9);
    let (long, wide) = ("x".repeat(1000), each(4000, "v.s.m#=1;"));
    let of = |name, before: &str, body: &str| (name, before.to_owned(), body.to_owned());
    vec![
        of("empty", "", "1;"),
        of("counter", "", "v.x=v.x+1;"),
        of("strings as numbers", "v.a='a';", "v.x=v.a+v.a;"),
        of("denormals", "v.a=1e-39;", "v.x=v.a*v.a;"),
        of("branches", "", &each(50, "v.x==#?{break;};")),
        of("inner loops", "", &nested("loop(1,{", "1;", "});")),
        of("die rolls", "", "math.die_roll_integer(1e9,1,6);v.x=1;"),
        of("huge sines", "", &format!("v.x={};", nested("math.sin(", "v.x", "*1e37)"))),
        of("huge remainders", "v.a=3e38;v.b=7e-45;", &each(9, "v.x=math.mod(v.a,v.b);v.a=v.a-v.x;")),
        of("powers", "", &format!("v.x={};", nested("math.pow(1.1+v.x,-0.3*", "v.x", ")"))),
        of("easings", "", &format!("v.x={};", nested("math.ease_in_out_elastic(0.1,0.9,", "v.x", ")"))),
        of("unset arguments", "", &each(400, "q.count(v.u#);")),
        of("logs", "", "q.log(v.x);v.x=v.x+1;"),
        of("callbacks", "", "q.echo;"),
        of("long names", &format!("v.s.{long}=1;v.c=v.s;"), &format!("v.x=v.x+v.c.{long};")),
        of("long strings", &format!("v.a='{long}a';v.b='{long}b';"), "v.x=v.x+(q.echo(v.a)==v.b)+v.a;"),
        of("struct copies", "v.s.a=1;", "v.c=v.s;"),
        of("wide struct copies", &wide, "v.c=v.s;"),
        of("members of a wide copy", &format!("{wide}v.c=v.s;"), "v.x=v.x+v.c.m3999;"),
        of("members of a temp", &format!("{wide}t.c=v.s;"), "t.c.m1=1;"),
        of("arrows", "", "v.x=q.me->v.x+1;"),
        of("writes through arrows", "", "q.me->v.x=v.x+1;"),
        of("entity lists", "", "for_each(t.e,q.combine_entities(q.me,q.me),{v.x=v.x+1;});"),
    ]
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut limits = Limits::default();
    limits.work = limits.frame_work;
    for (name, before, body) in loops() {
        let mut line = json!({"name": name});
        for (backend, policy) in [("interpreter", Compile::Never), ("jit", Compile::Now)] {
            let builder = Engine::<()>::builder()
                .limits(limits.clone())
                .policy(policy)
                .query("me", |(), call| call.entity());
            let engine = builder.query("echo", |(), call| call.value(0).unwrap_or_default()).build()?;
            engine.layout().publish(engine.layout().slot("v.x")?);
            let program = engine.compile(&format!("v.x=100;{before}loop(1e9,{{{body}}});"))?;
            let (mut state, mut batch) =
                (molang_jit::State::new(engine.layout(), Entity(0)), Batch::new(engine.layout()));
            batch.push(&state);
            let alone = fastest(0.0, || timed(|| _ = program.eval(&mut state, &())));
            let batched = fastest(0.0, || timed(|| program.eval_batch(&mut batch, &(), &mut [0.0])));
            line[format!("{backend}_ms")] = (alone.as_millis() as u64).into();
            line[format!("{backend}_batch_ms")] = (batched.as_millis() as u64).into();
        }
        println!("{line}");
    }
    Ok(())
}
