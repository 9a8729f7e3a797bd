//! What the compiler has to say about a source, and where.

use std::fmt;
use std::ops::Range;

use super::Span;

/// Whether a finding stops the content from being used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// The content still runs.
    Warning,
    /// The content cannot be used.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Severity::Warning => "warning",
            Severity::Error => "error",
        })
    }
}

/// The kind of a finding. It displays as a stable name such as `unknown-query`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Code {
    /// A bad token, bracket, operand or statement.
    Syntax,
    /// An operand of a kind that its operator cannot take.
    InvalidOperand,
    /// A prefix, function or array that does not exist.
    UnknownName,
    /// A query that is neither documented nor bound.
    UnknownQuery,
    /// A query that the game dropped at or before the expression's version.
    RetiredQuery,
    /// A documented query that the host has not bound, or not for these arguments.
    UnboundQuery,
    /// Too few or too many arguments.
    ArgumentCount,
    /// The game does not load this form. It is an error in strict mode.
    Refused,
    /// The game loads this form, and logs a complaint.
    Logged,
    /// One of the [`Limits`](crate::Limits) was passed.
    Limit,
}

#[cfg(feature = "pack")]
impl Code {
    pub(crate) const ALL: [Code; 10] = {
        use Code::*;
        [
            Syntax,
            InvalidOperand,
            UnknownName,
            UnknownQuery,
            RetiredQuery,
            UnboundQuery,
            ArgumentCount,
            Refused,
            Logged,
            Limit,
        ]
    };
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Code::Syntax => "syntax",
            Code::InvalidOperand => "invalid-operand",
            Code::UnknownName => "unknown-name",
            Code::UnknownQuery => "unknown-query",
            Code::RetiredQuery => "retired-query",
            Code::UnboundQuery => "unbound-query",
            Code::ArgumentCount => "argument-count",
            Code::Refused => "refused",
            Code::Logged => "logged",
            Code::Limit => "limit-exceeded",
        })
    }
}

/// How the game treats a form that this engine can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grade {
    Refused,
    Logged,
}

/// One error or warning about an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub(crate) severity: Severity,
    pub(crate) code: Code,
    pub(crate) span: Span,
    pub(crate) expression: u32,
    pub(crate) message: Box<str>,
    pub(crate) help: Option<Box<str>>,
}

impl Diagnostic {
    pub(crate) fn error(code: Code, span: Span, message: impl Into<Box<str>>) -> Self {
        Self { severity: Severity::Error, code, span, expression: 0, message: message.into(), help: None }
    }

    pub(crate) fn warning(code: Code, span: Span, message: impl Into<Box<str>>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, span, message) }
    }

    pub(crate) fn graded(grade: Grade, span: Span, message: &str) -> Self {
        match grade {
            Grade::Refused => Self::warning(Code::Refused, span, format!("the game refuses {message}")),
            Grade::Logged => {
                Self::warning(Code::Logged, span, format!("the game logs an error for {message}"))
            }
        }
    }

    pub(crate) fn with_help(mut self, help: impl Into<Box<str>>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub(crate) fn suggesting(self, name: Option<impl fmt::Display>) -> Self {
        match name {
            Some(name) => self.with_help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    /// Whether this stops the expression from compiling.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The kind of finding.
    pub fn code(&self) -> Code {
        self.code
    }

    /// The bytes of the source that are at fault.
    pub fn span(&self) -> Range<usize> {
        self.span.range()
    }

    /// The position of the expression in a fused list, or 0 for a single one.
    pub fn expression(&self) -> usize {
        self.expression as usize
    }

    /// What is wrong. Control characters from the source are escaped.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// A suggested fix.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

/// Why a source did not compile. It displays as its first error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileError {
    diagnostics: Box<[Diagnostic]>,
    first: usize,
}

impl CompileError {
    /// Passes `diagnostics` through if none of them is an error.
    pub(crate) fn sift(diagnostics: Vec<Diagnostic>) -> Result<Vec<Diagnostic>, Self> {
        match diagnostics.iter().position(|found| found.severity == Severity::Error) {
            Some(first) => Err(Self { diagnostics: diagnostics.into(), first }),
            None => Ok(diagnostics),
        }
    }

    /// The first error.
    pub fn first(&self) -> &Diagnostic {
        &self.diagnostics[self.first]
    }

    /// Every error and warning, in source order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn in_expression(mut self, index: usize) -> Self {
        self.diagnostics.iter_mut().for_each(|found| found.expression = index as u32);
        self
    }
}

impl From<Diagnostic> for CompileError {
    fn from(error: Diagnostic) -> Self {
        Self { diagnostics: Box::new([error]), first: 0 }
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.first().fmt(f)
    }
}

impl std::error::Error for CompileError {}
