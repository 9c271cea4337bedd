//! The terminal UI. Input changes a [`State`], and each frame is drawn from that alone.

mod action;
mod buffers;
mod control;
mod dialog;
mod editor;
mod highlight;
mod later;
mod layout;
mod palette;
mod panes;
mod picker;
mod state;
mod steer;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;

use std::io;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, unbounded};
use crossterm::event::{Event, KeyEventKind};
use ratatui::Frame;

use crate::diagnostic::{Diagnostic, Result};
use crate::engine::{Input, Service, Settings};
use crate::files;
use crate::files::config::Config;
use crate::host::limits;
use control::Effect;
use picker::{Picked, Picker};
use state::{Message, State};
use terminal::Screen;

/// How often the spinner turns. When nothing is running, nothing is drawn.
const SPINNER_STEP: Duration = Duration::from_millis(200);

pub struct Options {
    pub theme: Option<String>,
    pub poll: bool,
    pub config: Config,
}

struct Ui<'a> {
    screen: Screen,
    state: State,
    options: &'a Options,
    sender: Sender<Message>,
    messages: Receiver<Message>,
}

/// Goes on, or ends with this exit status.
type Flow<T = ()> = io::Result<ControlFlow<u8, T>>;

/// Opens a picker first if `files` is empty or is one folder. Returns the exit status.
pub fn run(files: &[PathBuf], settings: Settings, options: &Options) -> Result<u8> {
    let folder = files.first().filter(|first| files.len() == 1 && first.is_dir());
    // A mistyped name is better told on the command line than in an empty UI.
    files
        .iter()
        .filter(|_| folder.is_none())
        .try_for_each(|file| files::read_file(file, limits::SOURCE_BYTES as u64).map(drop))?;
    let theme = theme::Theme::load(
        options.theme.as_ref().or(options.config.theme.as_ref()).map_or(theme::DEFAULT, String::as_str),
    )?;
    let (sender, messages) = unbounded();
    let wake = sender.clone();
    let later = later::Later::new(move || drop(wake.send(Message::Finished(None))));
    let mut state =
        State::new(Settings { is_live: true, ..settings }, theme, palette::Palette::detect(), later);
    state.pixels =
        buffers::Pixels::detect(options.config.pictures).filter(|_| state.palette != palette::Palette::None);

    let no_terminal = |error: io::Error| {
        Diagnostic::input(format!("cannot use the terminal: {error}")).hint("`clplay run` needs none")
    };
    let mut ui = Ui { screen: Screen::open(&sender).map_err(no_terminal)?, state, options, sender, messages };
    let files = match (files, folder) {
        ([_, ..], None) => files.to_vec(),
        _ => match ui.pick(Picker::new(folder.map(PathBuf::as_path))).map_err(no_terminal)? {
            ControlFlow::Continue(file) => vec![file],
            ControlFlow::Break(status) => return Ok(status),
        },
    };
    ui.state.settings.inputs = files.into_iter().map(Input::File).collect();
    ui.draw(layout::draw).map_err(no_terminal)?;
    let updates = ui.sender.clone();
    let service = Service::start(ui.state.settings.clone(), options.poll, move |update| {
        drop(updates.send(Message::Engine(update)))
    })?;
    let status = ui.play(&service);
    // The terminal comes back at once; the workers may take a moment longer.
    drop(ui);
    status.map_err(no_terminal)
}

impl Ui<'_> {
    fn draw(&mut self, draw: impl FnOnce(&mut Frame, &State)) -> io::Result<()> {
        let state = &self.state;
        self.screen.terminal.draw(|frame| {
            let area = frame.area();
            frame.buffer_mut().set_style(area, state.theme.text);
            draw(frame, state);
            state.palette.apply(frame.buffer_mut(), &state.theme);
        })?;
        Ok(())
    }

    fn pick(&mut self, mut picker: Picker) -> Flow<PathBuf> {
        loop {
            self.draw(|frame, state| picker.draw(frame, state))?;
            let picked = match self.messages.recv() {
                Ok(Message::Input(Event::Key(key))) if key.kind != KeyEventKind::Release => picker.press(key),
                Ok(Message::Signal(signal)) => return Ok(ControlFlow::Break(128 + signal)),
                _ => Ok(None),
            };
            self.screen.read_on();
            self.state.notice = picked.as_ref().err().cloned();
            match picked {
                Ok(Some(Picked::File(path))) => return Ok(ControlFlow::Continue(path)),
                Ok(Some(Picked::Nothing)) => return Ok(ControlFlow::Break(0)),
                _ => {}
            }
        }
    }

    fn play(&mut self, service: &Service) -> io::Result<u8> {
        loop {
            let first = if self.state.is_busy() {
                self.messages.recv_timeout(SPINNER_STEP).ok()
            } else {
                self.messages.recv().ok()
            };
            let mut is_dirty = first.is_none();
            self.state.frames += usize::from(first.is_none());
            for message in first.into_iter().chain(self.messages.clone().try_iter().take(256)) {
                is_dirty |= !matches!(&message, Message::Input(Event::Mouse(mouse)) if mouse.kind == crossterm::event::MouseEventKind::Moved);
                if let ControlFlow::Break(status) = self.take(message, service)? {
                    return Ok(status);
                }
            }
            self.state.wanted_listings().into_iter().for_each(|command| service.send(command));
            if is_dirty {
                self.draw(layout::draw)?;
            }
        }
    }

    fn take(&mut self, message: Message, service: &Service) -> Flow {
        match message {
            Message::Signal(signal) => return Ok(ControlFlow::Break(128 + signal)),
            Message::Engine(update) => self.state.receive(update),
            Message::Finished(notice) => self.state.notice = notice.or(self.state.notice.take()),
            Message::Jump(buffer, lane) => buffers::jump(&mut self.state, buffer, lane),
            Message::Input(event) => {
                match self.state.handle(event) {
                    Some(Effect::Quit) => return Ok(ControlFlow::Break(0)),
                    Some(Effect::Send(command)) => service.send(command),
                    Some(Effect::Cancel) => service.cancel(),
                    Some(Effect::Edit(place)) => {
                        self.state.notice = self
                            .screen
                            .lend(|| editor::open(self.options.config.editor.as_deref(), &place))?
                            .err()
                    }
                    Some(Effect::Suspend) => self.screen.lend(terminal::suspend)?,
                    Some(Effect::Spawn(work)) => {
                        let sender = self.sender.clone();
                        std::thread::spawn(move || drop(sender.send(work())));
                    }
                    None => {}
                }
                self.screen.read_on();
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
