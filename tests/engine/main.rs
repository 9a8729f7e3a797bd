//! The expression engine, through its public API.

#[path = "../support/mod.rs"]
mod support;

mod caching;
mod errors;
mod fuzzed;
mod generated;
mod harness;
mod hosts;
mod limits;
mod math;
mod safety;
