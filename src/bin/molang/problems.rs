//! Shows the faults of the packs: those of what is played, and of the rest those that lost content.

use std::collections::HashSet;
use std::io::Write;

use molang_jit::Severity;
use molang_jit::pack::{Problem, ProblemCode, Resources};

/// The most problems that are listed of the subject's, and of the others.
const MOST_OWN: usize = 50;
const MOST_OTHERS: usize = 20;

/// `ids` are those of what is played, and `of_building` its faults that loading has not found.
pub fn show(resources: &Resources, ids: &[&str], of_building: &[Problem]) {
    let mut own: Vec<_> = ids.iter().flat_map(|id| resources.problems_of(id)).collect();
    let mut seen = HashSet::new();
    own.retain(|&problem| seen.insert(std::ptr::from_ref(problem)));
    own.splice(0..0, of_building);
    own.sort_by_key(|problem| !is_error(problem));

    // A warning with no line is of a whole file or pack, which may be the one that was meant to play.
    let others = resources.problems().iter().filter(|&problem| !seen.contains(&std::ptr::from_ref(problem)));
    let (mut grave, slight): (Vec<_>, Vec<_>) = others.partition(|problem| {
        is_error(problem)
            || problem.line().is_none()
            || ids.is_empty() && problem.code() == ProblemCode::Misplaced
    });
    grave.sort_by_key(|problem| !is_error(problem));

    let lacks_definitions = own.iter().any(|problem| {
        use ProblemCode::*;
        matches!(problem.code(), MissingAnimation | MissingGeometry | MissingRenderController)
    });
    let mut unlisted = slight;
    let mut text = String::new();
    for (problems, most) in [(own, MOST_OWN), (grave, MOST_OTHERS)] {
        text.extend(problems.iter().take(most).map(|problem| format!("{problem}\n")));
        unlisted.extend(problems.iter().skip(most));
    }
    let errors = unlisted.iter().filter(|problem| is_error(problem)).count();
    let counts: Vec<_> = [(errors, "error"), (unlisted.len() - errors, "warning")]
        .into_iter()
        .filter(|&(count, _)| count > 0)
        .map(|(count, noun)| format!("{count} other {noun}{}", if count == 1 { "" } else { "s" }))
        .collect();
    if !counts.is_empty() {
        text +=
            &format!("note: the packs have {}; `molang check` tells which matter\n", counts.join(" and "));
    }
    if lacks_definitions {
        text += "note: the game's own animations and models play only if its resource pack is given first\n";
    }
    // A message that cannot be shown must not cost the results.
    let _ = std::io::stderr().write_all(text.as_bytes());
}

fn is_error(problem: &Problem) -> bool {
    problem.severity() == Severity::Error
}
