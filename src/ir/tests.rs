//! What the optimiser makes of sources, and what the verifier rejects.
//!
//! A case in `testdata` is a `#` comment, a `>` line for each expression of a fused list, and the
//! optimised IR. With `MOLANG_BLESS` set, the files are rewritten to what is found.

use std::fs;

use super::*;
use crate::runtime::{Meter, SlotId};
use crate::{Engine, Options};

fn optimised(case: &str) -> String {
    let builder = Engine::<()>::builder().all_inputs().query("impure", |_, _| 0.0);
    let engine = builder.pure_query("pure", |_, _| 0.0).build().unwrap();
    let options = Options::new().array("a", ["1", "2", "3"]);
    let head: Vec<_> = case.lines().take_while(|line| line.starts_with(['#', '>'])).collect();
    let sources = head.iter().filter_map(|line| Some((line.strip_prefix('>')?, &options)));
    format!("{}\n{}", head.join("\n"), engine.fuse(sources).unwrap().explain().optimised_ir())
}

fn check_file(name: &str) {
    let path = format!("{}/src/ir/testdata/{name}.ir", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let found: Vec<_> = text.split("\n\n").map(optimised).collect();
    if std::env::var_os("MOLANG_BLESS").is_some() {
        return fs::write(path, found.join("\n")).unwrap();
    }
    for (expected, found) in text.split("\n\n").zip(found) {
        assert!(expected.trim_end() == found.trim_end(), "expected\n{expected}\nfound\n{found}");
    }
}

#[test]
fn folding() {
    check_file("folding");
}

#[test]
fn value_numbering() {
    check_file("numbering");
}

#[test]
fn forwarding() {
    check_file("forwarding");
}

#[test]
fn dead_code() {
    check_file("dead_code");
}

/// ```text
/// b0:
///     v1: number = load this
///     v2: bool = less v1, 2.0
///     branch_if v2, b7(v1)
/// b4(v4: number):
///     v5: number = sqrt v1
///     jump b7(v5)
/// b7(v7: number):
///     output 0, v7
/// ```
fn valid() -> Function {
    let b = Builder::new(Tier::General, 0, &Meter::new(100));
    let (this, done) = (b.load(SlotId::THIS, Type::Number), b.block());
    b.branch_if(this.lt(2.0), done, this);
    b.output(0, b.join(done, this.sqrt()));
    b.finish().unwrap()
}

#[test]
fn the_verifier_rejects_each_kind_of_fault() {
    fn value(id: u32) -> Operand {
        Operand::of(ValueId(id))
    }
    type Damage = fn(&mut Function);
    let faults: [(Damage, &str); 14] = [
        (|f| f.insts[0].op = Op::Nop, "0: labels must be"),
        (|f| f.insts[5].op = Op::Label, "5: labels must be"),
        (|f| f.insts[6].op = Op::Jump(BlockId(5)), "6: the target is no label"),
        (|f| f.insts[6].op = Op::Jump(BlockId(4)), "6: the function does not end, or has an undeclared loop"),
        (|f| f.insts[2].args[0] = value(2), "2: an operand's definition does not dominate"),
        (|f| f.insts[8].args[0] = value(5), "8: an operand's definition does not dominate"),
        (|f| f.insts[5].args[0] = value(3), "5: an operand is no value"),
        (|f| f.insts[5].args[0] = value(2), "5: an operand has the wrong type"),
        (|f| f.insts[1].ty = Type::Any, "2: an operand has the wrong type"),
        (|f| f.insts[5].ty = Type::Bool, "5: the result has the wrong type"),
        (|f| f.slots = 2, "1: it names something out of range"),
        (|f| f.width = 0, "8: it names something out of range"),
        (|f| f.insts[5].op = Op::Lookup(TableId(0)), "5: it names something out of range"),
        (|f| f.insts[1].op = Op::LoadNumber(SlotId::THIS), "does not belong in this function"),
    ];
    assert!(valid().verify().is_ok());
    for (damage, expected) in faults {
        let mut function = valid();
        damage(&mut function);
        let found = function.verify().expect_err(expected);
        assert!(found.contains(expected), "{found}, not {expected}");
    }
}
