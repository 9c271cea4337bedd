//! The debugger's answers in words.

mod grid;
pub mod text;
pub mod words;
