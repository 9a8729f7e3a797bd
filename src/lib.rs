//! A fast, faithful engine for Molang.

#[cfg(feature = "pack")]
pub mod pack;
mod runtime;
mod syntax;

pub use runtime::Limits;
pub use syntax::{ParseVersionError, Version};
