//! Real packs, which run only if `MOLANG_TEST_PACKS` names a folder with `vanilla` and others in it.

use std::fs;

use super::*;
use crate::{Severity, pack::testing::real_packs};

#[test]
#[cfg_attr(not(real_packs), ignore = "needs MOLANG_TEST_PACKS")]
fn real_packs_have_no_errors() {
    let root = real_packs();
    let alone = Checker::new(&Engine::<()>::builder().namespace("ysm").namespace("ctrl").build().unwrap());
    let on_vanilla = alone.clone().base(PackSource::path(root.join("vanilla")));
    for path in fs::read_dir(&root).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        for checker in [&alone, &on_vanilla] {
            for problem in checker.check(&[PackSource::path(&path)]) {
                assert_eq!(problem.severity(), Severity::Warning, "{problem}");
            }
        }
    }
}
