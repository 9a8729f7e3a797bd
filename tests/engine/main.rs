//! The expression engine, through its public API.

#[path = "../support/stacks.rs"]
mod small_stacks;
#[path = "../support/mod.rs"]
mod support;

mod batches;
mod caching;
mod errors;
mod fuzzed;
mod generated;
mod harness;
mod hosts;
mod limits;
mod math;
mod names;
mod safety;
mod stacks;
