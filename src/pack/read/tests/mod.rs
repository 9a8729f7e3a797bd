//! Tests of single files.

mod animation;
mod entity;
mod text;
