//! A fast, faithful engine for Molang.

mod runtime;
mod syntax;

pub use runtime::Limits;
pub use syntax::{ParseVersionError, Version};
