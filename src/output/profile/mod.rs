//! A profile for people. The UI and every report take their words from here.

pub mod events;
pub(super) mod listed;
pub(super) mod tables;
pub(super) mod text;
pub mod words;
