//! A file or a folder for each pane, and what some of them share. `pane.rs` says what a pane is.

mod buffers;
mod charts;
mod code;
mod debug;
mod diff;
mod log;
mod origin;
mod profile;
mod saves;
mod source;
mod timings;
mod trust;
mod variants;
mod why;

use super::pane::Pane;

/// In the order of the tabs. The first ten keep their places, as the keys 1 to 9 and 0 go to them.
pub fn all() -> Vec<Box<dyn Pane>> {
    vec![
        Box::<source::SourcePane>::default(),
        Box::<variants::VariantsPane>::default(),
        Box::<buffers::BuffersPane>::default(),
        Box::<timings::TimingsPane>::default(),
        Box::<log::LogPane>::default(),
        Box::<diff::DiffPane>::default(),
        Box::<code::CodePane>::default(),
        Box::<charts::ChartsPane>::default(),
        Box::<saves::SavesPane>::default(),
        Box::<profile::ProfilePane>::default(),
        Box::<why::WhyPane>::default(),
        Box::<debug::DebugPane>::default(),
    ]
}
