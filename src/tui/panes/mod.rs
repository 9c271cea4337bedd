//! One file for each pane. `pane.rs` says what a pane is.

mod buffers;
mod charts;
mod code;
mod diff;
mod log;
mod profile;
mod saves;
mod source;
mod timings;
mod variants;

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
    ]
}
