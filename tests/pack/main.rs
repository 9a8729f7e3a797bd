//! Whole entities, posed from packs through the public API. Expected values come from the rules in
//! `docs/packs.md`, and every frame is also compared, on both backends, with the build that is not
//! optimised.

mod animations;
mod channels;
#[path = "../support/choices.rs"]
mod choices;
mod clocks;
mod controllers;
mod crowds;
mod digest;
mod entities;
mod generated;
mod hostile;
mod java;
mod limits;
mod loading;
mod matrices;
mod mob;
mod models;
#[path = "../support/packs/mod.rs"]
mod packs;
mod particles;
mod played;
mod real;
mod render;
mod rig;
#[path = "../support/stacks.rs"]
mod small_stacks;
mod soak;
mod stacks;
mod world;
