//! The debugger's answers in words.

pub mod words;
