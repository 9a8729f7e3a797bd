//! The names that the game's own resource pack defines or uses. Every pack lies on top of that one.

use std::sync::LazyLock;

use crate::pack::known::Known;

pub(super) static VANILLA: LazyLock<Known> = LazyLock::new(|| Known::parse(include_str!("vanilla.txt")));
