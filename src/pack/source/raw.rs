//! A file of a pack that has not been read yet, and the way to its text.

use std::sync::Arc;

use encoding_rs::Encoding;

use super::{
    FileKind, Placement,
    handle::{Handle, Size},
    refusal::Refusal,
};
use crate::pack::{
    Problem, ProblemCode,
    budget::FileMeter,
    file::{Location, Pack, SourceFile},
    problem::Origin,
};

pub(in crate::pack) struct RawFile {
    pub(in crate::pack) pack: Arc<Pack>,
    /// The path from the pack's root.
    pub(in crate::pack) name: Arc<str>,
    pub(in crate::pack) kind: FileKind,
    pub(in crate::pack) placement: Placement,
    pub(super) handle: Handle,
}

impl RawFile {
    pub(in crate::pack) fn size(&self) -> Result<Size, Problem> {
        self.handle.size().map_err(|refusal| self.refuse(refusal))
    }

    /// Its text, which counts as kept, and a warning if some bytes had to be replaced.
    pub(in crate::pack) fn text(
        &self,
        size: Size,
        meter: &FileMeter<'_>,
    ) -> Result<(Arc<SourceFile>, Option<Problem>), Problem> {
        let decoded = self.handle.read(size, meter.limits.file_bytes, meter).and_then(|it| decode(it, meter));
        let (text, expected) = decoded.map_err(|refusal| self.refuse(refusal))?;
        let file = Arc::new(SourceFile::new(self.pack.clone(), self.name.clone(), text));
        let warning = expected.filter(|_| self.placement.needs_json()).map(|encoding| {
            let at = file.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            let message =
                format!("bytes that are not {} were replaced; save the file as UTF-8", encoding.name());
            Problem::warning(
                ProblemCode::InvalidEncoding,
                Location { file: file.clone(), range: at..at },
                message,
            )
        });
        Ok((file, warning))
    }

    fn refuse(&self, refusal: Refusal) -> Problem {
        refusal.at(Origin::Whole { pack: self.pack.name.clone(), file: self.name.clone() })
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
