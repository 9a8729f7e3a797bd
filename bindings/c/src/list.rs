//! Lists of names and of findings.

use std::fmt::Display;
use std::mem::MaybeUninit;
use std::ops::Range;

use molang_jit::pack::Problem;
use molang_jit::{Diagnostic, Name, Severity};

use crate::MolangText;
use crate::pointers::{give, given, within};
use crate::status::{MolangStatus, guard};

/// Names, diagnostics, problems or reports.
pub struct MolangList(Vec<Item>);

#[derive(Default)]
pub(crate) struct Item {
    pub text: String,
    pub detail: String,
    pub help: String,
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub number: usize,
    pub span: Range<usize>,
    pub is_error: bool,
}

/// One item of a list, whose texts last as long as that does.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MolangItem {
    /// A name, or a message.
    pub text: MolangText,
    /// A diagnostic's or problem's code, such as `syntax`, or a controller's state.
    pub detail: MolangText,
    /// What may mend a diagnostic or a problem.
    pub help: MolangText,
    /// A problem's file, with its pack.
    pub file: MolangText,
    /// A problem's place in that file. They count from 1, and are 0 where there is none.
    pub line: usize,
    pub column: usize,
    /// A name's slot, the place of a diagnostic's expression, or the index of a report's entity.
    pub number: usize,
    /// The bytes of the expression that a diagnostic is about.
    pub start: usize,
    pub end: usize,
    pub is_error: bool,
}

impl Item {
    pub fn of(text: impl Display) -> Self {
        Self { text: text.to_string(), ..Self::default() }
    }
}

impl From<Name<'_>> for Item {
    fn from(name: Name<'_>) -> Self {
        Self { number: name.slot().index() as usize, ..Self::of(name) }
    }
}

impl From<&Diagnostic> for Item {
    fn from(found: &Diagnostic) -> Self {
        let (detail, is_error) = (found.code().to_string(), found.severity() == Severity::Error);
        Self {
            text: found.message().into(),
            detail,
            number: found.expression(),
            span: found.span(),
            is_error,
            help: found.help().unwrap_or_default().into(),
            ..Self::default()
        }
    }
}

impl From<&Problem> for Item {
    fn from(problem: &Problem) -> Self {
        Self {
            detail: problem.code().to_string(),
            help: problem.help().unwrap_or_default().into(),
            file: problem
                .file()
                .map_or_else(|| problem.pack().into(), |file| format!("{}/{file}", problem.pack())),
            line: problem.line().unwrap_or(0),
            column: problem.column().unwrap_or(0),
            is_error: problem.severity() == Severity::Error,
            ..Self::of(problem.message())
        }
    }
}

impl MolangList {
    pub(crate) fn of_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self::of(names.into_iter().map(Item::of))
    }

    pub(crate) fn of(items: impl IntoIterator<Item: Into<Item>>) -> Self {
        Self(items.into_iter().map(Into::into).collect())
    }
}

/// The number of items. A null list has none.
#[unsafe(no_mangle)]
pub extern "C" fn molang_list_len(list: Option<&MolangList>) -> usize {
    list.map_or(0, |list| list.0.len())
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_list_get(
    list: Option<&MolangList>,
    index: usize,
    out: Option<&mut MaybeUninit<MolangItem>>,
) -> MolangStatus {
    guard(|| {
        let items = &given(list)?.0;
        let item = &items[within(index, items.len())?];
        let [text, detail, help, file] =
            [&item.text, &item.detail, &item.help, &item.file].map(|text| text.as_str().into());
        let Item { line, column, number, span: Range { start, end }, is_error, .. } = *item;
        give(out, MolangItem { text, detail, help, file, line, column, number, start, end, is_error })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn molang_list_free(list: Option<Box<MolangList>>) {
    drop(list);
}
