//! A look inside a compiled program.

use std::fmt;

use super::Unit;
use crate::ir::Tier;
use crate::jit::{self, Reason, Shape, Target};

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
        self.unit.lower(Tier::Plain).display(&self.unit.layout).to_string()
    }

    /// The IR that runs. Where it has `load_number` or `bail`, a more general function takes over if
    /// a value is unset or no number.
    pub fn optimised_ir(&self) -> String {
        self.unit.primary.display(&self.unit.layout).to_string()
    }

    /// The machine code for one entity, for any target.
    ///
    /// # Errors
    ///
    /// If there can be none.
    pub fn assembly(&self, target: Target) -> Result<String, Reason> {
        self.listing(Shape::Row, target)
    }

    /// The machine code for batches, for any target.
    ///
    /// # Errors
    ///
    /// If there can be none.
    pub fn batch_assembly(&self, target: Target) -> Result<String, Reason> {
        self.listing(self.unit.tile_shape, target)
    }

    fn listing(&self, shape: Shape, target: Target) -> Result<String, Reason> {
        if self.unit.primary.effort(shape == Shape::Vector) > self.unit.core.limits.compile_effort {
            return Err(Reason::TooLarge);
        }
        jit::assembly(&self.unit.primary, shape, target)
    }
}

impl fmt::Debug for Explanation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Explanation").field(&self.grouping()).finish()
    }
}
