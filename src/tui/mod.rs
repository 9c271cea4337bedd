//! The terminal UI.
//!
//! `main_loop` feeds keys and the engine's updates to the `app`, which passes them on to its
//! `panes`. `pane.rs` says what a pane owns, and how to add one.

mod actions;
mod app;
mod background;
mod bars;
mod checks;
mod editor;
#[cfg(test)]
mod fixture;
mod graphics;
mod heat;
mod highlight;
mod keys;
mod layout;
mod main_loop;
mod message;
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
#[cfg(test)]
mod tests;
mod theme;
mod widgets;

use std::io;
use std::ops::ControlFlow;
use std::path::PathBuf;

use app::App;
use background::Background;
use crossbeam_channel::unbounded;
use main_loop::MainLoop;
use message::Message;
use palette::Palette;
use picker::Picker;
use state::State;
use terminal::Screen;
use theme::Theme;

use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, config::Config};
use crate::host::limits;
use crate::session::{Input, Service, Settings};

pub struct Options {
    pub theme: Option<String>,
    pub poll: bool,
    pub config: Config,
}

fn no_terminal(error: io::Error) -> Diagnostic {
    Diagnostic::input(format!("cannot use the terminal: {error}")).hint("`clplay run` needs none")
}

/// Opens a picker first if `paths` is empty or is one folder. Returns the exit status.
pub fn run(paths: &[PathBuf], settings: Settings, options: &Options) -> Result<u8> {
    let picker = match paths {
        [] => Some(Picker::new(None)),
        [folder] if folder.is_dir() => Some(Picker::new(Some(folder))),
        _ => {
            // A mistyped name is better told on the command line than in an empty UI.
            paths
                .iter()
                .try_for_each(|path| files::read_file(path, limits::SOURCE_BYTES as u64).map(drop))?;
            None
        }
    };
    let config = &options.config;
    let theme = Theme::load(options.theme.as_deref().or(config.theme.as_deref()).unwrap_or(theme::DEFAULT))?;
    let (sender, messages) = unbounded();
    let profile = Some(settings.profile.unwrap_or_default());
    let settings = Settings { profile, profiles_on_demand: true, checks_unasked: true, ..settings };
    let mut state = State::new(settings, theme, Palette::detect(), Background::new(sender.clone()));
    if state.palette != Palette::None {
        state.pixels = graphics::detect(config.pictures);
    }

    let screen = Screen::open(&sender).map_err(no_terminal)?;
    let mut ui =
        MainLoop { screen, app: App::new(state, panes::all()), messages, editor: config.editor.clone() };
    let paths = match picker.map(|picker| ui.pick(picker)).transpose().map_err(no_terminal)? {
        None => paths.to_vec(),
        Some(ControlFlow::Continue(picked)) => vec![picked],
        Some(ControlFlow::Break(status)) => return Ok(status),
    };
    ui.app.state.settings.inputs = paths.into_iter().map(Input::File).collect();
    ui.draw(App::draw).map_err(no_terminal)?;
    let tell = move |update| drop(sender.send(Message::Engine(update)));
    let service = Service::start(ui.app.state.settings.clone(), options.poll, tell)?;
    let status = ui.play(&service);
    // The terminal comes back at once; the workers may take a moment longer.
    drop(ui);
    status.map_err(no_terminal)
}
