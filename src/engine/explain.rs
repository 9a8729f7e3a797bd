//! A look inside a compiled program.

use std::fmt;

use super::Unit;
use super::compiler::Compiler;
use super::unit::Variant;
use crate::backend::{Reason, Shape, Target};

/// How a program was understood and compiled, as text for people. The text may change in any release.
pub struct Explanation<'a> {
    pub(super) unit: &'a Unit,
}

impl Explanation<'_> {
    /// The source with every operator in parentheses, one line for each expression.
    pub fn grouping(&self) -> String {
        let lines: Vec<_> =
            self.unit.analysed().expressions.iter().map(|(tree, _)| tree.grouping()).collect();
        lines.join("\n")
    }

    /// The IR as lowered, with every check and branch in place.
    pub fn plain_ir(&self) -> String {
        self.unit.analysed().plain().display(&self.unit.layout).to_string()
    }

    /// The IR that runs. Where it has `load_number` or `bail`, a more general function takes over if
    /// a value is unset or no number.
    pub fn optimised_ir(&self) -> String {
        self.unit.derive(self.unit.speculates).display(&self.unit.layout).to_string()
    }

    /// The steps that run over a batch's columns, unless its entities run one by one.
    pub fn batch_plan(&self) -> Option<String> {
        let interpreter = self.unit.batching(self.unit.speculates).interpreter.as_ref()?;
        Some(interpreter.plan.display(&self.unit.layout).to_string())
    }

    /// The machine code for one entity, for any target.
    ///
    /// # Errors
    ///
    /// If there can be none.
    pub fn assembly(&self, target: Target) -> Result<String, Reason> {
        self.listing(Variant { is_speculative: self.unit.speculates, shape: Shape::Scalar }, target)
    }

    /// The machine code for batches, for any target.
    ///
    /// # Errors
    ///
    /// If there can be none.
    pub fn batch_assembly(&self, target: Target) -> Result<String, Reason> {
        self.listing(self.unit.batch_variant(), target)
    }

    fn listing(&self, variant: Variant, target: Target) -> Result<String, Reason> {
        let (source, _) =
            self.unit.source(variant, self.unit.core.limits.compile_effort).ok_or(Reason::TooLarge)?;
        Compiler::assembly(&source, target)
    }
}

impl fmt::Debug for Explanation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Explanation").field(&self.grouping()).finish()
    }
}
