//! The `molang` program.
fn main() {}
