//! The terminal UI.
//!
//! `main_loop` feeds keys and the engine's updates to the `app`, which passes them on to its
//! `panes`. `pane.rs` says what a pane owns, and how to add one.

mod actions;
mod app;
mod background;
mod bars;
mod checks;
mod clip;
mod editor;
#[cfg(test)]
mod fixture;
mod heat;
mod highlight;
mod keyboard;
mod keys;
mod layout;
mod lesson;
mod listing;
mod local_sweep;
mod main_loop;
mod message;
mod options;
mod overlay;
mod overrides;
mod palette;
mod pane;
mod panes;
mod picker;
mod save;
mod state;
mod subject;
mod terminal;
mod terminal_info;
#[cfg(test)]
mod tests;
mod theme;
mod widgets;

use std::ops::ControlFlow::{Break, Continue};
use std::path::PathBuf;

use lesson::Lesson;
use main_loop::MainLoop;
pub use options::Options;
use picker::Picker;

use crate::course::StudentFolder;
use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::host::limits;
use crate::session::Settings;

/// Opens a picker first if `paths` is empty or is one folder. Returns the exit status.
pub fn run(paths: &[PathBuf], settings: Settings, options: &Options) -> Result<u8> {
    match paths {
        [] => browse(Picker::new(None), settings, options),
        [folder] if folder.is_dir() => browse(Picker::new(Some(folder)), settings, options),
        _ => {
            // A mistyped name is better told on the command line than in an empty UI.
            for path in paths {
                files::read_file(path, limits::SOURCE_BYTES as u64)?;
            }
            let mut ui = MainLoop::open(settings, options)?;
            Ok(ui.play(ui.app_for(paths, panes::all()))?.break_value().unwrap_or(0))
        }
    }
}

/// Leaving a file leads back to the picker.
fn browse(mut picker: Picker, settings: Settings, options: &Options) -> Result<u8> {
    let mut ui = MainLoop::open(settings, options)?;
    loop {
        let path = match ui.pick(&mut picker)? {
            Continue(path) => path,
            Break(status) => return Ok(status),
        };
        let mut app = ui.app_for(std::slice::from_ref(&path), panes::all());
        app.leaving = "back";
        if let Break(status) = ui.play(app)? {
            return Ok(status);
        }
        picker.return_from(&path);
    }
}

/// One exercise after another, each in a fresh playground. `notice` is shown until the first key.
pub fn learn(
    folder: StudentFolder,
    mut notice: Option<Diagnostic>,
    settings: Settings,
    options: &Options,
) -> Result<u8> {
    let (mut ui, mut next) = (MainLoop::open(settings, options)?, Some(Lesson::first(folder)));
    while let Some(lesson) = next {
        let mut app = ui.app_for(&[lesson.file()], panes::all());
        app.state.settings.choice = ui.app.state.settings.choice.clone();
        app.teach(lesson);
        app.notice = app.notice.or(notice.take());
        if let Break(status) = ui.play(app)? {
            return Ok(status);
        }
        next = ui.app.state.lesson.take().and_then(Lesson::into_destination);
    }
    Ok(0)
}
