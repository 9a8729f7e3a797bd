//! Lists the files under a folder. Links are followed, but no folder is entered twice.

use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use walkdir::WalkDir;

use super::{gather::MAX_PATH, layout::is_litter};
use crate::pack::{Problem, ProblemCode, problem::Origin, problem_list::ProblemList};

/// Browsers have none, and so need not download the code that reads one.
pub(super) const HAS_FILE_SYSTEM: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

/// A deep folder must not use up the handles of its host.
const MOST_OPEN: usize = 8;

/// Whether to enter a pack's `textures`, which are most of its files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Textures {
    Listed,
    Skipped,
}

/// Everything under `root` that is not a folder, as paths from `root`.
pub(super) fn list(root: &Path, name: &str, textures: Textures, problems: &mut ProblemList) -> Vec<PathBuf> {
    let relative = |path: &Path| path.trim_prefix(root).to_owned();
    let origin = |path: &Path| Origin::whole(name, &relative(path).to_string_lossy());
    let repeated = |path: &Path| {
        Problem::warning(
            ProblemCode::Skipped,
            origin(path),
            "links lead to this folder more than once; it is read once",
        )
    };
    let mut entered = HashSet::new();
    let mut files = Vec::new();
    // By depth, the folders that lead here, without links.
    let mut real: Vec<PathBuf> = Vec::new();
    let walk = WalkDir::new(root)
        .follow_links(true)
        .max_open(MOST_OPEN)
        .sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()))
        .into_iter();
    let mut walk =
        walk.filter_entry(|entry| entry.depth() == 0 || !is_litter(&entry.file_name().to_string_lossy()));
    while let Some(entry) = walk.next() {
        match entry {
            Ok(entry) if !entry.file_type().is_dir() => files.push(relative(entry.path())),
            Ok(entry) if entry.path().trim_prefix(root).as_os_str().len() > MAX_PATH => {
                let message = format!("a folder's path is longer than {MAX_PATH} bytes, so it is left out");
                problems.push(Problem::error(ProblemCode::LimitExceeded, origin(entry.path()), message));
                walk.skip_current_dir();
            }
            Ok(entry) => {
                real.truncate(entry.depth());
                let here = match real.last().filter(|_| !entry.path_is_symlink()) {
                    Some(parent) => parent.join(entry.file_name()),
                    None => entry.path().canonicalize().unwrap_or_else(|_| entry.path().to_owned()),
                };
                real.push(here.clone());
                if !entered.insert(here) {
                    problems.push(repeated(entry.path()));
                    walk.skip_current_dir();
                } else if textures == Textures::Skipped
                    && entry.depth() > 0
                    && entry.file_name() == "textures"
                    && entry.path().with_file_name("manifest.json").exists()
                {
                    walk.skip_current_dir();
                }
            }
            Err(error) => {
                let path = error.path().unwrap_or(root);
                match error.io_error() {
                    None => problems.push(repeated(path)),
                    // A broken link is reported when it is read, if it matters.
                    Some(_) if path.is_symlink() && !path.exists() => files.push(relative(path)),
                    Some(cause) => problems.push(Problem::error(
                        ProblemCode::Unreadable,
                        origin(path),
                        format!("cannot be read: {cause}"),
                    )),
                }
            }
        }
    }
    files
}

/// The path from `root` to the manifest of the pack that it is a part of. That is the nearest one above,
/// unless `root` has its own and is no subpack. For one file, `root` is its folder, whose own manifest counts.
pub(super) fn outer_manifest(root: &Path, counts_own: bool) -> Option<PathBuf> {
    let real = root.join(".").canonicalize().ok()?;
    let folders = std::iter::successors(Some(PathBuf::new()), |folder| Some(folder.join("..")));
    let is_subpack = |folder: &Path| {
        folder.parent().and_then(Path::file_name).is_some_and(|name| name.eq_ignore_ascii_case("subpacks"))
    };
    let mut candidates = (folders.zip(real.ancestors()).filter(|(_, real)| !is_subpack(real)))
        .flat_map(|(folder, _)| ["manifest.json", "Manifest.json"].map(|name| folder.join(name)));
    candidates.find(|manifest| root.join(manifest).is_file()).filter(|it| counts_own || it.starts_with(".."))
}
