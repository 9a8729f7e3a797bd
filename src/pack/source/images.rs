//! The images of a pack, which are read only when a host asks for one.

use std::{
    fmt,
    path::PathBuf,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use hashbrown::HashMap;

use super::{FileKind, brarchive, folder, handle::Handle, layout::Entry, refusal::Refusal};
use crate::{
    Limits,
    pack::{Problem, budget::FileMeter, file::Pack, problem::Origin, problem_list::ProblemList},
};

/// The file format of a [`TextureFile`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageFormat {
    /// Truevision TGA, which has no signature to tell it by.
    Tga,
    /// PNG.
    Png,
    /// JPEG.
    Jpeg,
}

/// In the order that the game tries them.
pub(super) const EXTENSIONS: [(&str, ImageFormat); 4] = [
    ("tga", ImageFormat::Tga),
    ("png", ImageFormat::Png),
    ("jpg", ImageFormat::Jpeg),
    ("jpeg", ImageFormat::Jpeg),
];

/// A texture as it is saved, for the host to decode.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextureFile {
    /// What its extension says.
    pub format: ImageFormat,
    /// The whole file.
    pub bytes: Vec<u8>,
}

impl fmt::Debug for TextureFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TextureFile").field("format", &self.format).field("bytes", &self.bytes.len()).finish()
    }
}

/// Only a file that was listed can be read, so no path leads out of its pack.
pub(crate) struct Images {
    pack: Arc<str>,
    /// The folder to list, for a pack on disk.
    root: Option<PathBuf>,
    /// Images and `.brarchive`s, by their lower-case paths from the pack's root.
    files: OnceLock<HashMap<String, Handle>>,
    /// The folder of the last `.brarchive` that was read, and its files. Textures come a folder at a time.
    last_archive: Mutex<Option<(String, Arc<[brarchive::Listed]>)>>,
}

impl Images {
    pub(super) fn on_disk(pack: Arc<str>, root: PathBuf) -> Self {
        Self { pack, root: Some(root), files: OnceLock::new(), last_archive: Mutex::default() }
    }

    pub(super) fn listed(pack: Arc<str>, files: HashMap<String, Handle>) -> Self {
        Self { pack, root: None, files: files.into(), last_archive: Mutex::default() }
    }

    fn files(&self) -> &HashMap<String, Handle> {
        self.files.get_or_init(|| {
            let Some(root) = self.root.as_ref().filter(|_| folder::HAS_FILE_SYSTEM) else {
                return HashMap::new();
            };
            let paths = folder::list(root, &self.pack, folder::Textures::Listed, &mut ProblemList::default());
            let entry = |path: PathBuf| {
                let entry =
                    Entry::new(0, &path.to_string_lossy()).filter(|entry| entry.kind.may_hold_image())?;
                Some((entry.path.to_ascii_lowercase(), Handle::Disk(root.join(path).into())))
            };
            paths.into_iter().filter_map(entry).collect()
        })
    }

    pub(crate) fn is_of(&self, pack: &Pack) -> bool {
        self.pack == pack.name
    }

    /// The [`stem`](Self::stem) of every image.
    pub(crate) fn stems(&self, limits: &Limits) -> Vec<String> {
        let mut paths = Vec::new();
        for (path, handle) in self.files() {
            match brarchive::folder(path) {
                Some(folder) => {
                    let inner = archived(folder, handle, limits).into_iter().flatten();
                    paths.extend(
                        inner.filter(|it| it.0.kind == FileKind::Image).map(|it| Self::stem(&it.0.path)),
                    );
                }
                None => paths.push(Self::stem(path)),
            }
        }
        paths
    }

    /// A path as it is compared: in lower case, and without the extension of an image.
    pub(crate) fn stem(path: &str) -> String {
        let path = normal(path);
        let stem = path.rsplit_once('.').filter(|_| FileKind::of(&path) == Some(FileKind::Image));
        stem.map_or(&*path, |it| it.0).to_owned()
    }

    fn archive_of(&self, folder: &str, limits: &Limits) -> Result<Arc<[brarchive::Listed]>, Refusal> {
        let Some(archive) = self.files().get(&format!("__brarchive/{folder}.brarchive")) else {
            return Ok(Arc::default());
        };
        let mut last = self.last_archive.lock().unwrap_or_else(PoisonError::into_inner);
        let known = last.take().filter(|last| last.0 == folder).map(|last| Ok(last.1));
        let files = known.unwrap_or_else(|| archived(folder, archive, limits).map(Arc::from))?;
        Ok(last.insert((folder.to_owned(), files)).1.clone())
    }

    /// The image at `path`, in any letter case, and with or without its extension.
    pub(crate) fn read(&self, path: &str, limits: &Limits) -> Result<Option<TextureFile>, Problem> {
        let path = normal(path);
        let find = || {
            let folder = path.rsplit_once('/').map_or("", |it| it.0);
            let archived = self.archive_of(folder, limits)?;
            for (extension, format) in EXTENSIONS {
                for name in
                    [format!("{path}.{extension}")].iter().chain(path.ends_with(extension).then_some(&path))
                {
                    let inner = archived
                        .iter()
                        .find(|it| it.0.kind == FileKind::Image && it.0.path.eq_ignore_ascii_case(name));
                    let inner = inner.map(|it| it.1.clone()).transpose()?;
                    if let Some(handle) = inner.as_ref().or(self.files().get(name)) {
                        return Ok(Some(TextureFile { format, bytes: read(handle, limits)? }));
                    }
                }
            }
            Ok(None)
        };
        find().map_err(|refusal: Refusal| refusal.at(Origin::whole(&self.pack, &path)))
    }
}

fn normal(path: &str) -> String {
    path.replace('\\', "/").trim_start_matches('/').to_ascii_lowercase()
}

fn read(handle: &Handle, limits: &Limits) -> Result<Vec<u8>, Refusal> {
    handle.read(handle.size()?, limits.file_bytes, &FileMeter::unlimited())
}

fn archived(folder: &str, archive: &Handle, limits: &Limits) -> Result<Vec<brarchive::Listed>, Refusal> {
    brarchive::list(folder, read(archive, limits)?, 0, &FileMeter::unlimited())
}

impl fmt::Debug for Images {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Images").field(&self.pack).finish()
    }
}
