//! The images of a pack, which are read only when a host asks for one.

use std::{
    fmt,
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use hashbrown::HashMap;

use super::{FileKind, brarchive, folder, handle::Handle, layout::Entry, refusal::Refusal};
use crate::{
    Limits,
    pack::{Problem, budget::FileMeter, problem::Origin, problem_list::ProblemList},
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
}

impl Images {
    pub(super) fn on_disk(pack: Arc<str>, root: PathBuf) -> Self {
        Self { pack, root: Some(root), files: OnceLock::new() }
    }

    pub(super) fn listed(pack: Arc<str>, files: HashMap<String, Handle>) -> Self {
        Self { pack, root: None, files: files.into() }
    }

    fn files(&self) -> &HashMap<String, Handle> {
        self.files.get_or_init(|| {
            let Some(root) = &self.root else { return HashMap::new() };
            let paths = folder::list(root, &self.pack, folder::Textures::Listed, &mut ProblemList::default());
            let entry = |path: PathBuf| {
                let entry =
                    Entry::new(0, &path.to_string_lossy()).filter(|entry| entry.kind.may_hold_image())?;
                Some((entry.path.to_ascii_lowercase(), Handle::Disk(root.join(path).into())))
            };
            paths.into_iter().filter_map(entry).collect()
        })
    }

    /// The image at `path`, in any letter case, and with or without its extension.
    pub(crate) fn read(&self, path: &str, limits: &Limits) -> Result<Option<TextureFile>, Problem> {
        let path = path.replace('\\', "/").trim_start_matches('/').to_ascii_lowercase();
        let find = || {
            let read =
                |handle: &Handle| handle.read(handle.size()?, limits.file_bytes, &FileMeter::unlimited());
            let mut archived = Vec::new();
            let folder = path.rsplit_once('/').map_or("", |it| it.0);
            if let Some(archive) = self.files().get(&format!("__brarchive/{folder}.brarchive")) {
                archived = brarchive::list(folder, read(archive)?, 0, &FileMeter::unlimited())?;
            }
            for (extension, format) in EXTENSIONS {
                for name in
                    [format!("{path}.{extension}")].iter().chain(path.ends_with(extension).then_some(&path))
                {
                    let inner = archived
                        .iter()
                        .position(|it| it.0.kind == FileKind::Image && it.0.path.eq_ignore_ascii_case(name));
                    let inner = inner.map(|at| archived.swap_remove(at).1).transpose()?;
                    if let Some(handle) = inner.as_ref().or(self.files().get(name)) {
                        return Ok(Some(TextureFile { format, bytes: read(handle)? }));
                    }
                }
            }
            Ok(None)
        };
        find().map_err(|refusal: Refusal| refusal.at(Origin::whole(&self.pack, &path)))
    }
}

impl fmt::Debug for Images {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Images").field(&self.pack).finish()
    }
}
