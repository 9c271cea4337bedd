//! Waits for messages, hands them to the app, carries out its effects, and draws.

use std::io;
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::PathBuf;
use std::time::Duration;

use crossbeam_channel::Receiver;
use crossterm::event::{Event, KeyEventKind, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::Rect;

use super::app::App;
use super::editor;
use super::keys::Key;
use super::message::{Effect, Message};
use super::picker::{Picked, Picker};
use super::terminal::{self, Screen};
use crate::session::Service;

/// How often the spinner turns. When nothing is running, nothing is drawn.
const SPINNER_STEP: Duration = Duration::from_millis(200);
/// Messages that have piled up share one frame, up to this many.
const MESSAGES_PER_FRAME: usize = 256;

/// Goes on, or ends with this exit status.
type Flow<T = ()> = io::Result<ControlFlow<u8, T>>;

pub struct MainLoop {
    pub screen: Screen,
    pub app: App,
    pub messages: Receiver<Message>,
    /// From the config file.
    pub editor: Option<String>,
}

impl MainLoop {
    pub fn draw(&mut self, draw: impl FnOnce(&App, &mut Frame)) -> io::Result<()> {
        let (app, state) = (&self.app, &self.app.state);
        self.screen.terminal.draw(|frame| {
            let area = frame.area();
            frame.buffer_mut().set_style(area, state.theme.text);
            draw(app, frame);
            state.palette.apply(frame.buffer_mut(), &state.theme);
        })?;
        Ok(())
    }

    fn area(&self) -> io::Result<Rect> {
        let size = self.screen.terminal.size()?;
        Ok(Rect::new(0, 0, size.width, size.height))
    }

    pub fn pick(&mut self, mut picker: Picker) -> Flow<PathBuf> {
        loop {
            self.draw(|app, frame| picker.draw(frame, &app.state))?;
            let picked = match self.messages.recv() {
                Ok(Message::Input(Event::Key(key))) if key.kind != KeyEventKind::Release => {
                    Key::of(key).and_then(|key| picker.press(key))
                }
                Ok(Message::Signal(signal)) => return Ok(Break(128 + signal)),
                _ => None,
            };
            self.screen.read_on();
            match picked {
                Some(Picked::File(path)) => return Ok(Continue(path)),
                Some(Picked::Nothing) => return Ok(Break(0)),
                None => {}
            }
        }
    }

    /// Returns the exit status.
    pub fn play(&mut self, service: &Service) -> io::Result<u8> {
        loop {
            let first = if self.app.state.is_busy() {
                self.messages.recv_timeout(SPINNER_STEP).ok()
            } else {
                self.messages.recv().ok()
            };
            let mut is_dirty = first.is_none();
            self.app.ticks += usize::from(first.is_none());
            for message in first.into_iter().chain(self.messages.clone().try_iter().take(MESSAGES_PER_FRAME))
            {
                is_dirty |= !matches!(&message, Message::Input(Event::Mouse(mouse)) if mouse.kind == MouseEventKind::Moved);
                if let Break(status) = self.take(message, service)? {
                    return Ok(status);
                }
            }
            if is_dirty {
                self.app.refresh(self.area()?);
                if let Break(status) = self.carry_out_effects(service)? {
                    return Ok(status);
                }
                self.draw(App::draw)?;
            }
        }
    }

    fn take(&mut self, message: Message, service: &Service) -> Flow {
        match message {
            Message::Signal(signal) => return Ok(Break(128 + signal)),
            Message::Engine(update) => self.app.receive(&update),
            Message::Finished(Some(notice)) => self.app.notice = Some(notice),
            Message::Finished(None) => {}
            Message::Input(event) => {
                self.app.handle(event, self.area()?);
                // No more is read until then, as an editor may need the keyboard.
                let flow = self.carry_out_effects(service)?;
                if flow.is_continue() {
                    self.screen.read_on();
                }
                return Ok(flow);
            }
        }
        Ok(Continue(()))
    }

    fn carry_out_effects(&mut self, service: &Service) -> Flow {
        for effect in self.app.take_effects() {
            match effect {
                Effect::Quit => return Ok(Break(0)),
                Effect::Send(command) => service.send(command),
                Effect::Cancel => service.cancel(),
                Effect::Edit(place) => {
                    self.app.notice = self.screen.lend(|| editor::open(self.editor.as_deref(), &place))?.err()
                }
                Effect::Suspend => self.screen.lend(terminal::suspend)?,
                Effect::Spawn(work) => self.app.state.background.spawn(work),
            }
        }
        Ok(Continue(()))
    }
}
