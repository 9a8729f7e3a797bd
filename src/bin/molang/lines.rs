//! The lines of a text file or of standard input, read as they arrive.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::path::Path;
use std::str::Utf8Error;

use anyhow::Context;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// Calls `each` with the number and text of every line that is not blank. `-` is standard input.
pub fn for_each(
    path: &Path,
    mut each: impl FnMut(usize, Result<&str, Utf8Error>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    until_break(path, |number, line| each(number, line).map(ControlFlow::Continue))
}

/// [`for_each`], which reads no further once `each` breaks.
pub fn until_break(
    path: &Path,
    mut each: impl FnMut(usize, Result<&str, Utf8Error>) -> anyhow::Result<ControlFlow<()>>,
) -> anyhow::Result<()> {
    let context = || format!("cannot read {}", path.display());
    let bytes: Box<dyn Read> =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path).with_context(context)?) };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    for (index, line) in BufReader::new(text).split(b'\n').enumerate() {
        let line = line.with_context(context)?;
        if !line.trim_ascii().is_empty() && each(index + 1, str::from_utf8(line.trim_ascii_end()))?.is_break()
        {
            break;
        }
    }
    Ok(())
}
