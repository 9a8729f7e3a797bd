//! Finds the packs of a source, reads their manifests, and lists the files that matter.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Content, FileKind, Images, PackSource, Placement, Purpose, RawFile,
    archive::{ArchiveBytes, ArchiveTotals},
    container::Container,
    folder, folders,
    layout::{Entry, PackLayout, split_into_packs},
    refusal::Refusal,
};
use crate::{
    Dialect, Limits,
    pack::{
        Problem, ProblemCode,
        budget::Budget,
        file::{Pack, Side, join_path},
        json::Json,
        load::LoadSettings,
        problem::{Origin, Quoted},
        problem_list::ProblemList,
        read::{self, ActivePack, Manifest, Reader},
    },
};

/// Levels of archives within archives.
pub(super) const MAX_ARCHIVE_DEPTH: usize = 4;

/// Bytes in the path to a nested archive, which every pack inside it repeats in its name, and in the
/// path of a file within its folder or archive, which every problem in it repeats.
pub(super) const MAX_PATH: usize = 1024;

/// A pack whose files are listed but not read.
pub(in crate::pack) struct RawPack {
    pub(in crate::pack) pack: Arc<Pack>,
    pub(in crate::pack) files: Vec<RawFile>,
    pub(in crate::pack) images: Images,
    /// How high its world stacks it. Those that no world lists have 0.
    pub(super) rank: usize,
}

/// The packs of a source, lowest first.
pub(in crate::pack) fn gather(
    source: &PackSource,
    purpose: Purpose,
    settings: &LoadSettings,
    budget: &mut Budget<'_>,
    problems: &mut ProblemList,
) -> Vec<RawPack> {
    let reported = problems.len();
    let real_root = match &source.content {
        Content::Path(path) if folder::HAS_FILE_SYSTEM => path.canonicalize().ok(),
        _ => None,
    };
    let real_root =
        real_root.as_deref().and_then(|path| if path.is_dir() { Some(path) } else { path.parent() });
    let real_root = real_root.map_or_default(|root| root.to_string_lossy().into_owned());
    let mut gatherer = Gatherer { real_root, ..Gatherer::new(purpose, settings, budget, problems) };
    let name = &*source.name;
    let outcome = match &source.content {
        Content::Path(_) if !folder::HAS_FILE_SYSTEM => {
            Err(Refusal::unreadable("there is no file system here"))
        }
        Content::Path(root) if root.is_dir() => {
            let mut files = folder::list(root, name, folder::Textures::Skipped, gatherer.problems);
            let outer = outer_manifest(root, false, &mut files);
            gatherer.container(name, Container::Folder { root, files, is_whole: true }, outer)
        }
        Content::Path(path) => gatherer.lone_file(path),
        Content::Archive(bytes) => gatherer.archive(name, Ok(ArchiveBytes::in_memory(bytes.clone(), 0))),
        Content::Files(files) => gatherer.container(name, Container::Memory(files), None),
    };
    let mut packs = gatherer.packs;
    problems.extend(outcome.err().map(|refusal| refusal.at(Origin::whole(name, ""))));
    if packs.is_empty() && problems.len() == reported {
        let message = "there is no pack or JSON file here";
        problems.push(Problem::warning(ProblemCode::NoContent, Origin::whole(name, ""), message));
    }
    crate::sort::by_key(&mut packs, |pack| pack.rank);
    packs
}

/// The pack on disk that a file or folder is a part of, and the path of the part, as problems spell it.
pub(crate) fn pack_around(source: &PackSource, limits: &Limits) -> Option<(PackSource, PathBuf)> {
    let Content::Path(path) = &source.content else { return None };
    let is_text = matches!(FileKind::of(&path.to_string_lossy()), Some(FileKind::Json | FileKind::Molang));
    let folder = if path.is_dir() { path } else { path.parent().filter(|_| is_text && path.is_file())? };
    let mut files = Vec::new();
    let manifest = outer_manifest(folder, folder != path, &mut files)?;
    let up = files[0].parent()?.to_owned();

    // The manifest may be any program's.
    let (budget, problems, settings) =
        (&mut Budget::new(limits), &mut ProblemList::default(), &LoadSettings::default());
    let mut gatherer = Gatherer::new(Purpose::Check, settings, budget, problems);
    let container = &mut Container::Folder { root: folder, files, is_whole: false };
    gatherer.json("", container, &manifest, false, read::manifest).ok()?.filter(|it| it.is_games)?;

    // The root is spelt as the start of the path where it can be, so that problems have the path that was given.
    let real = |path: &Path| path.join(".").canonicalize().ok();
    let root = real(&folder.join(&up))?;
    let spelt = folder.ancestors().find(|&start| real(start).as_ref() == Some(&root));
    let spelt = spelt.map_or_else(|| folder.join(up), Path::to_owned);
    let part = real(folder)?.strip_prefix(root).ok()?.join(path.strip_prefix(folder).ok()?);
    Some((PackSource::folder(&spelt), spelt.join(part)))
}

/// Adds to `files` the manifest of the pack that `root` is a part of.
fn outer_manifest(root: &Path, counts_own: bool, files: &mut Vec<PathBuf>) -> Option<Entry> {
    let found = folder::outer_manifest(root, counts_own)?;
    let entry = Entry { index: files.len(), path: found.to_string_lossy().into(), kind: FileKind::Json };
    files.push(found);
    Some(entry)
}

/// Its methods fail only with a refusal that costs the outermost archive.
pub(super) struct Gatherer<'a, 'l> {
    pub(super) purpose: Purpose,
    pub(super) settings: &'a LoadSettings,
    pub(super) budget: &'a mut Budget<'l>,
    pub(super) problems: &'a mut ProblemList,
    pub(super) packs: Vec<RawPack>,
    pub(super) totals: ArchiveTotals,
    /// The packs that the source's world has turned on, by their identifiers.
    world: hashbrown::HashMap<String, ActivePack>,
    /// The source's folder on disk, however its path was typed.
    real_root: String,
    /// Archives that are open.
    depth: usize,
}

impl<'a, 'l> Gatherer<'a, 'l> {
    fn new(
        purpose: Purpose,
        settings: &'a LoadSettings,
        budget: &'a mut Budget<'l>,
        problems: &'a mut ProblemList,
    ) -> Self {
        let (packs, totals, world, real_root) = Default::default();
        Self { purpose, settings, budget, problems, packs, totals, world, real_root, depth: 0 }
    }

    fn lone_file(&mut self, path: &Path) -> Result<(), Refusal> {
        let root = path.parent().unwrap_or(Path::new(""));
        let file = Path::new(path.file_name().unwrap_or(path.as_os_str()));
        let path = file.to_string_lossy().into_owned();
        let kind = FileKind::of(&path)
            .filter(|&kind| matches!(kind, FileKind::Molang | FileKind::Archive))
            .unwrap_or(FileKind::Json);
        let mut files = vec![file.into()];
        let outer = outer_manifest(root, true, &mut files).filter(|_| kind != FileKind::Archive);
        let layout =
            PackLayout { files: vec![Entry { index: 0, kind, path }], outer, ..PackLayout::default() };
        self.pack(&root.to_string_lossy(), &mut Container::Folder { root, files, is_whole: false }, layout)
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
            self.problems.push(Refusal::past_limit(message).at(Origin::whole(name, "")));
        }
        self.budget.spend(container.packed_listing(&entries), |meter| {
            meter.keep(entries.iter().map(|entry| entry.bytes(name.len())).fold(0, usize::saturating_add));
            Refusal::unless_affordable(meter)
        })?;
        if let Some(list) = entries.iter().position(Entry::is_world_list) {
            let list = self.json(name, &mut container, &entries.remove(list), true, read::active_packs)?;
            self.world.extend(list.into_iter().flatten());
        }
        let mut layouts = split_into_packs(entries);
        layouts[0].outer =
            outer.filter(|_| layouts[0].files.iter().any(|file| file.kind != FileKind::Archive));
        layouts
            .into_iter()
            .try_for_each(|layout| self.pack(&join_path(name, &layout.root), &mut container, layout))
    }

    fn archive(&mut self, name: &str, bytes: Result<ArchiveBytes, Refusal>) -> Result<(), Refusal> {
        let packs_before = self.packs.len();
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
        match outcome {
            Err(refusal) if refusal.is_fatal && self.depth > 0 => return Err(refusal),
            Err(refusal) => {
                self.packs.truncate(packs_before);
                self.problems.push(refusal.at(Origin::whole(name, "")));
            }
            Ok(()) => {}
        }
        if self.depth == 0 {
            self.totals = ArchiveTotals::default();
        }
        Ok(())
    }

    fn pack(&mut self, name: &str, container: &mut Container<'_>, layout: PackLayout) -> Result<(), Refusal> {
        let has_assets = || layout.files.iter().any(|entry| folders::below_assets(&entry.path).is_some());
        // A mod may hold the manifest of some other program.
        let manifest = self.manifest(name, container, &layout)?.filter(|it| it.is_games || !has_assets());
        let place =
            if self.depth == 0 { join_path(&self.real_root, &layout.root) } else { layout.root.to_string() };
        let PackLayout { mut files, manifest: own, root, .. } = layout;
        let mut archives: Vec<_> = files.extract_if(.., |entry| entry.kind == FileKind::Archive).collect();
        let pack = |dialect| Pack {
            version: self.settings.version.or(manifest.as_ref().and_then(|manifest| manifest.version)),
            side: manifest.as_ref().map_or(Side::Resources, |manifest| manifest.side),
            dialect: self.settings.dialect.unwrap_or(dialect),
            is_version_forced: self.settings.version.is_some(),
            is_cobblemons: folders::leads_into_cobblemon(&format!("{place}/")),
            ..Pack::bare(name)
        };
        match &manifest {
            Some(manifest) => {
                let pack = pack(Dialect::Bedrock);
                if pack.side != Side::World {
                    for entry in archives.drain(..) {
                        self.skip(name, &entry.path, "an archive inside a pack is not loaded");
                    }
                }
                let mut active = self.world.get(&manifest.uuid).cloned().unwrap_or_default();
                // Of several versions of a pack, the one that is listed lies on top.
                active.rank =
                    2 * active.rank + usize::from(active.rank > 0 && active.version == manifest.own_version);
                self.pack_with_subpacks(pack, (&root, own.is_some()), container, files, active)?;
            }
            None => {
                let is_steve_model = files.iter().any(|entry| entry.path == "ysm.json");
                let is_asset = |entry: &mut Entry| {
                    is_steve_model
                        || folders::below_assets(&entry.path).is_some()
                        || folders::leads_into_mod(&join_path(&place, &entry.path))
                };
                let assets: Vec<_> = files.extract_if(.., is_asset).collect();
                let is_jar = name.to_ascii_lowercase().ends_with(".jar");
                if is_jar || !assets.is_empty() {
                    for entries in [&mut files, &mut archives] {
                        entries.retain(|entry| !is_jar && !folders::is_mod_data(&entry.path));
                    }
                }
                for (pack, files) in [(pack(Dialect::Bedrock), files), (pack(Dialect::Java), assets)] {
                    let (before, has_images) =
                        (self.packs.len(), files.iter().any(|it| it.kind == FileKind::Image));
                    self.pack_with_subpacks(pack, (&root, false), container, files, ActivePack::default())?;
                    self.packs
                        .extract_if(before.., |pack| pack.files.is_empty() && !has_images)
                        .for_each(drop);
                }
            }
        }
        archives.into_iter().try_for_each(|entry| {
            let bytes = container.open(entry.index, self.budget, &mut self.totals);
            self.archive(&join_path(name, &entry.path), bytes)
        })
    }

    /// The pack's own manifest, or that of the pack that it is a part of. A subpack's own has no say.
    fn manifest(
        &mut self,
        name: &str,
        container: &mut Container<'_>,
        layout: &PackLayout,
    ) -> Result<Option<Manifest>, Refusal> {
        let outer = match &layout.outer {
            // It may be any program's, so its faults are not reported.
            Some(entry) => self.json(name, container, entry, false, read::manifest)?.filter(|it| it.is_games),
            None => None,
        };
        match &layout.manifest {
            Some(entry) if outer.is_none() => {
                Ok(Some(self.json(name, container, entry, true, read::manifest)?.unwrap_or_default()))
            }
            _ => Ok(outer),
        }
    }

    /// Reads a file that tells how to read the others.
    fn json<T>(
        &mut self,
        pack: &str,
        container: &mut Container<'_>,
        entry: &Entry,
        reports: bool,
        read: fn(&mut Reader<'_>, &Json<'_>) -> T,
    ) -> Result<Option<T>, Refusal> {
        let pack = Arc::new(Pack::bare(pack));
        let Some(handle) = self.claim(&pack, container, entry)? else { return Ok(None) };
        let (name, placement) = ((*entry.path).into(), Placement::Free);
        let file = RawFile { pack, name, kind: FileKind::Json, placement, handle };
        let outcome = file.size().and_then(|size| {
            self.budget.spend(size.packed, |meter| {
                let (source, warning) = file.text(size, meter)?;
                let (content, problems) = Reader::read(&source, placement, meter, |r| r.with_json(read));
                Ok((content, warning.into_iter().chain(problems).collect()))
            })
        });
        let (content, problems) = outcome.unwrap_or_else(|problem| (None, vec![problem]));
        self.problems.extend(problems.into_iter().filter(|_| reports));
        Ok(content)
    }

    pub(super) fn skip(&mut self, pack: &str, file: &str, message: &str) {
        self.problems.push(Problem::warning(ProblemCode::Skipped, Origin::whole(pack, file), message));
    }
}
