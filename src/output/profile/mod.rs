//! A profile for people. The UI and every report take their words from here.

pub mod events;
pub mod explanation;
pub(super) mod listed;
pub mod tables;
pub(super) mod text;
pub mod words;
