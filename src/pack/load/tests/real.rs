//! Real packs, which run only if `MOLANG_TEST_PACKS` names a folder with `vanilla` and others in it.

use std::fs;

use crate::pack::{PackSource, testing::*};
use crate::{Limits, Severity};

#[test]
#[cfg_attr(not(real_packs), ignore = "needs MOLANG_TEST_PACKS")]
fn every_real_pack_loads_on_vanilla_without_errors() {
    let root = real_packs();
    let vanilla = [PackSource::path(root.join("vanilla"))];
    let loaded = load_stack(&vanilla);
    assert!(loaded.definitions.entities.get("minecraft:pig").is_some());
    for path in fs::read_dir(&root).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        let found = survey_within(&vanilla, &[PackSource::path(&path)], &Limits::default());
        let scripts: Vec<_> = found.findings.into_iter().flatten().map(|(_, script)| script).collect();
        assert!(!scripts.is_empty(), "{} has no Molang", path.display());
        for script in scripts {
            let quoted = script.location().range;
            assert_eq!(
                [quoted.start - 1, quoted.end].map(|at| script.file.text.as_bytes()[at]),
                *b"\"\"",
                "{script:?}"
            );
        }
        for problem in &found.loaded.problems {
            assert_eq!(problem.severity(), Severity::Warning, "{problem}");
        }
    }
}
