//! Lists the files of one pack: those of its subpacks, and those inside its `.brarchive`s.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    FileKind, Purpose, RawFile, RawPack, brarchive,
    container::Container,
    folders,
    gather::Gatherer,
    handle::Handle,
    layout::{Entry, file_order},
    refusal::Refusal,
};
use crate::pack::{
    file::{Pack, Side, join_path},
    problem::{Origin, Quoted},
    read::ActivePack,
};

impl Gatherer<'_, '_> {
    /// Adds a pack, and on top of it the subpack that is chosen. A checker gets the others too.
    /// `root` is its path in the container.
    pub(super) fn pack_with_subpacks(
        &mut self,
        pack: Pack,
        (root, has_folders): (&str, bool),
        container: &mut Container<'_>,
        mut entries: Vec<Entry>,
        ActivePack { rank, subpack, .. }: ActivePack,
    ) -> Result<(), Refusal> {
        let mut subpacks = BTreeMap::<String, Vec<Entry>>::new();
        for mut entry in entries.extract_if(.., |entry| entry.subpack_root().is_some()) {
            let root = entry.subpack_root().unwrap_or_default().to_owned();
            entry.path.drain(..=root.len());
            subpacks.entry(root).or_default().push(entry);
        }
        let pack = Arc::new(pack);
        let images = container.images(&pack, root, &entries);
        let files = self.files(&pack, has_folders, container, entries)?;
        self.packs.push(RawPack { pack: pack.clone(), files, images, rank });

        let name = |root: &str| root.rsplit('/').next().unwrap_or_default().to_owned();
        let exists = |wanted: &&String| subpacks.keys().any(|root| name(root).eq_ignore_ascii_case(wanted));
        let chosen = self.settings.subpack.iter().chain(&subpack).find(exists).cloned();
        if chosen.is_none()
            && !subpacks.is_empty()
            && self.purpose != Purpose::Check
            && pack.side == Side::Resources
        {
            let some: Vec<_> = subpacks.keys().take(8).map(|root| Quoted(&name(root)).to_string()).collect();
            self.skip(
                &pack.name,
                "subpacks",
                &format!("no subpack is loaded; choose one of {}", some.join(", ")),
            );
        }
        for (folder, entries) in subpacks {
            let is_chosen = chosen.as_ref().is_some_and(|chosen| name(&folder).eq_ignore_ascii_case(chosen));
            if is_chosen || self.purpose == Purpose::Check {
                let (name, subpack) = (join_path(&pack.name, &folder).into(), Some(is_chosen));
                let pack = Arc::new(Pack { name, chosen_subpack: subpack, ..*pack });
                let images = container.images(&pack, &join_path(root, &folder), &entries);
                let files = self.files(&pack, has_folders, container, entries)?;
                self.packs.push(RawPack { pack, files, images, rank });
            }
        }
        Ok(())
    }

    /// The files that are worth reading, in the order in which they count.
    fn files(
        &mut self,
        pack: &Arc<Pack>,
        has_folders: bool,
        container: &mut Container<'_>,
        entries: Vec<Entry>,
    ) -> Result<Vec<RawFile>, Refusal> {
        let purpose = self.purpose;
        let place = |path: &str, kind| folders::place(pack, has_folders, (path, kind), purpose);
        let raw = |entry: Entry, handle| {
            let placement = place(&entry.path, entry.kind)?;
            Some(RawFile { pack: pack.clone(), name: entry.path.into(), kind: entry.kind, placement, handle })
        };
        let (mut files, mut loose) = (Vec::new(), Vec::new());
        for entry in entries {
            match (entry.kind, brarchive::folder(&entry.path)) {
                (FileKind::Brarchive, Some(folder))
                    if [FileKind::Json, FileKind::Material]
                        .iter()
                        .any(|&kind| place(&format!("{folder}/"), kind).is_some()) =>
                {
                    let listed = self.brarchive(container, entry.index, folder);
                    for (entry, handle) in self.or_report(pack, &entry, listed)?.into_iter().flatten() {
                        let is_text = entry.kind.is_text();
                        let handle = self.or_report(pack, &entry, handle)?.filter(|_| is_text);
                        files.extend(handle.and_then(|handle| raw(entry, handle)));
                    }
                }
                (kind, _) if kind.is_text() && place(&entry.path, entry.kind).is_some() => {
                    loose.extend(self.claim(pack, container, &entry)?.and_then(|handle| raw(entry, handle)));
                }
                _ => {}
            }
        }
        // A loose file with the path of an archived one is a stand-in for it.
        let archived: hashbrown::HashSet<_> = files.iter().map(|file| file.name.clone()).collect();
        files.extend(loose.into_iter().filter(|file| !archived.contains(&file.name)));
        crate::sort::by_cached_key(&mut files, |file| file_order(&file.name));
        Ok(files)
    }

    fn brarchive(
        &mut self,
        container: &mut Container<'_>,
        index: usize,
        folder: &str,
    ) -> Result<Vec<brarchive::Listed>, Refusal> {
        let handle = container.claim(index, u64::MAX, self.budget, &mut self.totals)?;
        let size = handle.size()?;
        self.budget.spend(size.packed, |meter| {
            brarchive::list(folder, handle.read(size, u64::MAX, meter)?, size.packed, meter)
        })
    }

    pub(super) fn claim(
        &mut self,
        pack: &Pack,
        container: &mut Container<'_>,
        entry: &Entry,
    ) -> Result<Option<Handle>, Refusal> {
        let handle =
            container.claim(entry.index, self.budget.limits.file_bytes, self.budget, &mut self.totals);
        self.or_report(pack, entry, handle)
    }

    /// Reports a refusal that costs only `entry`.
    fn or_report<T>(
        &mut self,
        pack: &Pack,
        entry: &Entry,
        outcome: Result<T, Refusal>,
    ) -> Result<Option<T>, Refusal> {
        match outcome {
            Err(refusal) if !refusal.is_fatal => {
                self.problems.push(refusal.at(Origin::whole(&pack.name, &entry.path)));
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }
}
