//! Whole entities, posed from packs through the public API. Expected values come from the rules in
//! `docs/packs.md`, and every frame is also compared across the backends.

mod animations;
mod channels;
mod controllers;
mod crowds;
mod entities;
mod hostile;
mod limits;
mod mob;
mod real;
mod render;
mod rig;
mod soak;
