//! Finds the packs of a source, and reads their manifests and the text of the files that matter.

use std::{
    io::Cursor,
    path::{Path, PathBuf},
    sync::Arc,
};

use encoding_rs::Encoding;

use super::{
    Content, FileKind, PackSource, Purpose,
    archive::{ArchiveBytes, ArchiveTotals},
    container::{Container, Refusal},
    folder,
    layout::{Entry, PackLayout, split_into_packs},
};
use crate::pack::{
    Problem, ProblemCode,
    budget::{Budget, Cost, FileMeter},
    file::{Location, Pack, Side, SourceFile, join_path},
    problem::{Origin, Quoted},
    problem_list::ProblemList,
    read::{self, Reader},
};

/// Levels of archives within archives.
pub(super) const MAX_ARCHIVE_DEPTH: usize = 4;

/// Bytes in the path to a nested archive, which every pack inside it repeats in its name, and in the
/// path of a file within its folder or archive, which every problem in it repeats.
pub(super) const MAX_PATH: usize = 1024;

/// A pack whose files are read but not parsed.
pub(in crate::pack) struct RawPack {
    pub(in crate::pack) pack: Arc<Pack>,
    pub(in crate::pack) files: Vec<RawFile>,
}

pub(in crate::pack) struct RawFile {
    pub(in crate::pack) source: Arc<SourceFile>,
    pub(in crate::pack) kind: FileKind,
    pub(in crate::pack) is_in_subpack: bool,
    /// What its text has left of its allowance.
    pub(in crate::pack) allowance: Cost,
}

/// The packs of a source, lowest first.
pub(in crate::pack) fn gather(
    source: &PackSource,
    purpose: Purpose,
    budget: &mut Budget<'_>,
    problems: &mut ProblemList,
) -> Vec<RawPack> {
    let reported = problems.len();
    let mut gatherer =
        Gatherer { purpose, budget, problems, packs: Vec::new(), totals: ArchiveTotals::default(), depth: 0 };
    let name = &*source.name;
    let outcome = match &source.content {
        Content::Path(root) if root.is_dir() => {
            let mut files = folder::list(root, name, gatherer.problems);
            let outer = gatherer.outer_manifest(root, &mut files);
            gatherer.container(name, Container::Folder { root, files }, outer)
        }
        Content::Path(path) => gatherer.lone_file(path),
        Content::Archive(bytes) => gatherer.archive(name, Ok(ArchiveBytes::outermost(Cursor::new(&**bytes)))),
        Content::Files(files) => gatherer.container(name, Container::Memory(files), None),
    };
    if let Err(refusal) = outcome {
        gatherer.report(Origin::whole(name, ""), refusal);
    }
    let packs = gatherer.packs;
    if packs.is_empty() && problems.len() == reported {
        problems.push(Problem::warning(
            ProblemCode::NoContent,
            Origin::whole(name, ""),
            "there is no pack or JSON file here",
        ));
    }
    packs
}

/// Its methods fail only with a refusal that costs the outermost archive.
struct Gatherer<'a, 'l> {
    purpose: Purpose,
    budget: &'a mut Budget<'l>,
    problems: &'a mut ProblemList,
    packs: Vec<RawPack>,
    totals: ArchiveTotals,
    /// Archives that are open.
    depth: usize,
}

impl Gatherer<'_, '_> {
    fn lone_file(&mut self, path: &Path) -> Result<(), Refusal> {
        let root = path.parent().unwrap_or(Path::new(""));
        let file = Path::new(path.file_name().unwrap_or(path.as_os_str()));
        let path = file.to_string_lossy().into_owned();
        let entry = Entry { index: 0, kind: FileKind::of(&path).unwrap_or(FileKind::Json), path };
        let mut files = vec![file.into()];
        let manifest = self.outer_manifest(root, &mut files).filter(|_| entry.kind != FileKind::Archive);
        let layout = PackLayout { files: vec![entry], manifest, ..PackLayout::default() };
        self.pack(&root.to_string_lossy(), &mut Container::Folder { root, files }, layout)
    }

    /// When a part of a pack is checked, adds the manifest in or above `root` to its `files`.
    fn outer_manifest(&self, root: &Path, files: &mut Vec<PathBuf>) -> Option<Entry> {
        let found = (self.purpose == Purpose::Check).then(|| folder::nearest_manifest(root))??;
        let entry = Entry { index: files.len(), path: found.to_string_lossy().into(), kind: FileKind::Json };
        files.push(found);
        Some(entry)
    }

    /// `outer` is the manifest of the files that have none within the container.
    fn container(
        &mut self,
        name: &str,
        mut container: Container<'_>,
        outer: Option<Entry>,
    ) -> Result<(), Refusal> {
        let mut entries = container.entries();
        entries.retain(|entry| outer.as_ref().is_none_or(|outer| outer.index != entry.index));
        for entry in entries.extract_if(.., |entry| entry.path.len() > MAX_PATH) {
            let message = format!("the path {} is longer than {MAX_PATH} bytes", Quoted(&entry.path));
            self.report(Origin::whole(name, ""), Refusal::past_limit(message));
        }
        let meter = self.budget.meter(self.budget.allowance(container.packed_listing(&entries)));
        meter.keep(entries.iter().map(|entry| entry.bytes(name.len())).fold(0, usize::saturating_add));
        self.budget.settle(&meter);
        Refusal::unless_affordable(&meter)?;
        let mut layouts = split_into_packs(entries);
        if layouts[0].manifest.is_none() && layouts[0].files.iter().any(|file| file.kind != FileKind::Archive)
        {
            layouts[0].manifest = outer;
        }
        layouts
            .into_iter()
            .try_for_each(|layout| self.pack(&join_path(name, &layout.root), &mut container, layout))
    }

    fn archive(&mut self, name: &str, bytes: Result<ArchiveBytes<'_>, Refusal>) -> Result<(), Refusal> {
        let packs_before = self.packs.len();
        let held = bytes.as_ref().map_or(0, |bytes| bytes.held);
        self.depth += 1;
        let outcome = bytes.and_then(|bytes| {
            if self.depth > MAX_ARCHIVE_DEPTH {
                return Err(Refusal::past_limit(format!(
                    "archives are nested more than {MAX_ARCHIVE_DEPTH} deep"
                )));
            }
            if self.depth > 1 && name.len() > MAX_PATH {
                return Err(Refusal::past_limit(format!(
                    "the archive's path is longer than {MAX_PATH} bytes"
                )));
            }
            let archive = bytes.open(self.budget.limits, &mut self.totals)?;
            self.container(name, Container::Archive(archive), None)
        });
        self.depth -= 1;
        self.budget.release(held);
        match outcome {
            Err(refusal) if refusal.is_fatal && self.depth > 0 => return Err(refusal),
            Err(refusal) => {
                self.packs.truncate(packs_before);
                self.report(Origin::whole(name, ""), refusal);
            }
            Ok(()) => {}
        }
        if self.depth == 0 {
            self.totals = ArchiveTotals::default();
        }
        Ok(())
    }

    fn pack(&mut self, name: &str, container: &mut Container<'_>, layout: PackLayout) -> Result<(), Refusal> {
        let pack = self.manifest(name, container, layout.manifest.as_ref())?;
        let has_manifest = layout.manifest.is_some();
        let mut entries = layout.files;
        let is_wanted = self.purpose == Purpose::Check || pack.side == Side::Resources;
        entries.retain(|entry| is_wanted && entry.matters(self.purpose));
        if self.purpose == Purpose::Play && entries.iter().any(Entry::is_in_subpack) {
            entries.retain(|entry| !entry.is_in_subpack());
            self.skip(name, "subpacks", "subpacks are not loaded; to use one, stack its folder on the pack");
        }
        let (archives, entries): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|entry| entry.kind == FileKind::Archive);
        let mut files = Vec::with_capacity(entries.len());
        for entry in &entries {
            let source = self.text(&pack, container, entry)?;
            files.extend(source.map(|(source, allowance)| RawFile {
                source,
                allowance,
                kind: entry.kind,
                is_in_subpack: entry.is_in_subpack(),
            }));
        }
        if has_manifest || !files.is_empty() {
            self.packs.push(RawPack { pack, files });
        }
        for entry in archives {
            if has_manifest {
                self.skip(name, &entry.path, "an archive inside a pack is not loaded");
            } else {
                let bytes = container.open(entry.index, self.budget, &mut self.totals);
                self.archive(&join_path(name, &entry.path), bytes)?;
            }
        }
        Ok(())
    }

    fn manifest(
        &mut self,
        name: &str,
        container: &mut Container<'_>,
        entry: Option<&Entry>,
    ) -> Result<Arc<Pack>, Refusal> {
        let bare = Arc::new(Pack { name: name.into(), version: None, side: Side::Resources });
        let Some(entry) = entry else { return Ok(bare) };
        let Some((file, allowance)) = self.text(&bare, container, entry)? else { return Ok(bare) };
        let meter = self.budget.meter(allowance);
        let (manifest, problems) =
            Reader::read(&file, None, &meter, |reader| reader.with_json(read::manifest));
        self.budget.close(&meter);
        self.problems.extend(problems);
        Ok(match manifest {
            Some((version, side)) => Arc::new(Pack { name: bare.name.clone(), version, side }),
            None => bare,
        })
    }

    /// A file's text, and what is left of its allowance.
    fn text(
        &mut self,
        pack: &Arc<Pack>,
        container: &mut Container<'_>,
        entry: &Entry,
    ) -> Result<Option<(Arc<SourceFile>, Cost)>, Refusal> {
        let decoded =
            container.read(entry.index, self.budget, &mut self.totals).and_then(|(bytes, allowance)| {
                let meter = self.budget.meter(allowance);
                let decoded = decode(bytes, &meter);
                let allowance = self.budget.settle(&meter);
                Ok((decoded?, allowance))
            });
        let ((text, expected), allowance) = match decoded {
            Ok(decoded) => decoded,
            Err(refusal) if refusal.is_fatal => return Err(refusal),
            Err(refusal) => {
                self.report(Origin::Whole { pack: pack.name.clone(), file: (*entry.path).into() }, refusal);
                return Ok(None);
            }
        };
        let file = Arc::new(SourceFile::new(pack.clone(), (*entry.path).into(), text));
        if let Some(encoding) = expected {
            let at = file.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            let message =
                format!("bytes that are not {} were replaced; save the file as UTF-8", encoding.name());
            self.problems.push(Problem::warning(
                ProblemCode::InvalidEncoding,
                Location { file: file.clone(), range: at..at },
                message,
            ));
        }
        Ok(Some((file, allowance)))
    }

    fn report(&mut self, origin: Origin, refusal: Refusal) {
        self.problems.push(Problem::error(refusal.code, origin, refusal.message));
    }

    fn skip(&mut self, pack: &str, file: &str, message: &str) {
        self.problems.push(Problem::warning(ProblemCode::Skipped, Origin::whole(pack, file), message));
    }
}

/// The text of a file that is counted already, with the encoding that was expected if some bytes
/// had to be replaced.
fn decode(bytes: Vec<u8>, meter: &FileMeter<'_>) -> Result<(String, Option<&'static Encoding>), Refusal> {
    let bytes = match String::from_utf8(bytes) {
        Ok(mut text) => {
            if text.starts_with('\u{feff}') {
                text.remove(0);
            }
            return Ok((text, None));
        }
        Err(error) => error.into_bytes(),
    };
    // Each byte may become a replacement character, which takes three.
    meter.keep(bytes.len().saturating_mul(char::REPLACEMENT_CHARACTER.len_utf8()));
    Refusal::unless_affordable(meter)?;
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    Ok((text.into_owned(), is_malformed.then_some(encoding)))
}
