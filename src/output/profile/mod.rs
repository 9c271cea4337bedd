//! A profile for people. The UI and every report take their words from here.

pub mod events;
pub mod words;
