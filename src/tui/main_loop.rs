//! Waits for messages, hands them to the app, carries out its effects, and draws.

use std::io;
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, unbounded};
use crossterm::event::{Event, KeyEventKind, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::Rect;

use super::app::App;
use super::background::Background;
use super::editor;
use super::keys::Key;
use super::message::{Effect, Message};
use super::options::Options;
use super::palette::Palette;
use super::pane::Pane;
use super::picker::{Picked, Picker};
use super::state::State;
use super::terminal::{self, Screen};
use super::terminal_info::TerminalInfo;
use crate::device::quiet;
use crate::diagnostic::{Diagnostic, Result};
use crate::session::{Input, Service, Settings};

/// How often the spinner turns. When nothing is running, nothing is drawn.
const SPINNER_STEP: Duration = Duration::from_millis(200);
/// How long the first frame waits to be drawn in the right colours. Later answers still count.
const FIRST_ANSWERS: Duration = Duration::from_millis(20);
/// Messages that have piled up share one frame, up to this many.
const MESSAGES_PER_FRAME: usize = 256;

/// Goes on, or ends with this exit status.
type Flow<T = ()> = Result<ControlFlow<u8, T>>;

enum Ending {
    /// The user has left the files in play.
    Left,
    Exit(u8),
}

pub struct MainLoop<'a> {
    /// It is dropped first, so that the terminal comes back at once. The workers may take a moment longer.
    screen: Screen,
    pub app: App,
    /// That of the files in play.
    service: Option<Service>,
    /// Counts the services, to tell the last updates of one from those of the next.
    services: usize,
    messages: Receiver<Message>,
    sender: Sender<Message>,
    /// Those that each file starts with.
    settings: Settings,
    options: &'a Options,
}

fn no_terminal(error: io::Error) -> Diagnostic {
    Diagnostic::input(format!("cannot use the terminal: {error}")).hint("`clplay run` needs none")
}

impl<'a> MainLoop<'a> {
    /// Takes the terminal over.
    pub fn open(settings: Settings, options: &'a Options) -> Result<Self> {
        let theme = options.first_theme()?;
        let (sender, messages) = unbounded();
        let profile = Some(settings.profile.unwrap_or_default());
        let mut settings = Settings { profile, profiles_on_demand: true, checks_unasked: true, ..settings };
        settings.run.sharpens = true;
        let state = State::new(settings.clone(), theme, Palette::detect(), Background::new(sender.clone()));
        let screen = Screen::open(&sender).map_err(no_terminal)?;
        let app = App::new(state, Vec::new());
        let mut ui = Self { screen, app, service: None, services: 0, messages, sender, settings, options };
        ui.adapt(&TerminalInfo::default());
        match ui.messages.recv_timeout(FIRST_ANSWERS) {
            Ok(Message::Terminal(terminal)) => ui.adapt(&terminal),
            Ok(other) => drop(ui.sender.send(other)),
            Err(_) => {}
        }
        Ok(ui)
    }

    fn adapt(&mut self, terminal: &TerminalInfo) {
        if let Err(error) = self.options.fit_look(&mut self.app.state, terminal) {
            self.app.notice = Some(error);
        }
    }

    /// It has the look of the last one, and nothing else of it.
    pub fn app_for(&self, paths: &[PathBuf], panes: Vec<Box<dyn Pane>>) -> App {
        let inputs = paths.iter().cloned().map(Input::File).collect();
        App::new(self.app.state.anew(Settings { inputs, ..self.settings.clone() }), panes)
    }

    fn draw(&mut self, draw: impl FnOnce(&App, &mut Frame)) -> Result<()> {
        let (app, state) = (&self.app, &self.app.state);
        let drawn = self.screen.draw(|frame| {
            let area = frame.area();
            frame.buffer_mut().set_style(area, state.theme.text);
            draw(app, frame);
            state.palette.apply(frame.buffer_mut(), &state.theme);
        });
        drawn.map_err(no_terminal)
    }

    fn area(&self) -> Result<Rect> {
        let size = self.screen.size().map_err(no_terminal)?;
        Ok(Rect::new(0, 0, size.width, size.height))
    }

    pub fn pick(&mut self, picker: &mut Picker) -> Flow<PathBuf> {
        loop {
            self.draw(|app, frame| picker.draw(frame, &app.state))?;
            self.service = None;
            self.screen.read_on();
            let event = match self.messages.recv() {
                Ok(Message::Input(event)) => event,
                Ok(Message::Signal(signal)) => return Ok(Break(128 + signal)),
                Ok(Message::Terminal(terminal)) => {
                    self.adapt(&terminal);
                    continue;
                }
                _ => continue,
            };
            self.screen.has_read();
            let key = event.as_key_event().filter(|key| key.kind != KeyEventKind::Release);
            match key.and_then(Key::of).and_then(|key| picker.press(key)) {
                Some(Picked::File(path)) => return Ok(Continue(path)),
                Some(Picked::Nothing) => return Ok(Break(0)),
                None => {}
            }
        }
    }

    /// Runs the app's files on each save, and goes on once the user has left them.
    pub fn play(&mut self, app: App) -> Flow {
        self.app = app;
        self.draw(App::draw)?;
        self.start_service()?;
        self.screen.read_on();
        Ok(match self.serve()? {
            Ending::Left => Continue(()),
            Ending::Exit(status) => Break(status),
        })
    }

    fn start_service(&mut self) -> Result<()> {
        // The old workers would take the cores from the new ones.
        self.service = None;
        self.services += 1;
        let (sender, service) = (self.sender.clone(), self.services);
        let tell = move |update| drop(sender.send(Message::Engine { service, update }));
        self.service = Some(Service::start(self.app.state.settings.clone(), self.options.poll, tell)?);
        Ok(())
    }

    fn serve(&mut self) -> Result<Ending> {
        let mut next_frame: Option<Instant> = None;
        loop {
            // An animation would take the cores from a CPU device, as when its peak is probed.
            let frame_time = self.app.frame_time(self.area()?);
            let frame_time = frame_time.map(|time| if quiet::is_timing() { SPINNER_STEP } else { time });
            next_frame = frame_time.map(|time| next_frame.unwrap_or_else(|| Instant::now() + time));
            let next_turn = self.app.state.is_busy().then(|| Instant::now() + SPINNER_STEP);
            let first = match next_frame.or(next_turn) {
                Some(deadline) => self.messages.recv_deadline(deadline).ok(),
                None => self.messages.recv().ok(),
            };
            let mut is_dirty = first.is_none();
            if next_frame.take_if(|due| *due <= Instant::now()).is_some() && !quiet::is_timing() {
                self.app.advance();
                is_dirty = true;
            }
            self.app.ticks += usize::from(first.is_none());
            for message in first.into_iter().chain(self.messages.clone().try_iter().take(MESSAGES_PER_FRAME))
            {
                is_dirty |= !matches!(&message, Message::Input(Event::Mouse(mouse)) if mouse.kind == MouseEventKind::Moved);
                if let Some(ending) = self.take(message)? {
                    return Ok(ending);
                }
            }
            if is_dirty {
                self.app.refresh(self.area()?);
                if let Some(ending) = self.carry_out_effects()? {
                    return Ok(ending);
                }
                self.draw(App::draw)?;
            }
        }
    }

    fn take(&mut self, message: Message) -> Result<Option<Ending>> {
        match message {
            Message::Signal(signal) => return Ok(Some(Ending::Exit(128 + signal))),
            Message::Engine { service, update } if service == self.services => self.app.receive(&update),
            Message::Terminal(terminal) => self.adapt(&terminal),
            Message::Finished(Some(notice)) => self.app.notice = Some(notice),
            Message::Engine { .. } | Message::Finished(None) => {}
            Message::Input(event) => {
                self.screen.has_read();
                self.app.handle(event, self.area()?);
                // No more is read until then, as an editor may need the keyboard, or the shell after the end.
                let ending = self.carry_out_effects()?;
                if ending.is_none() {
                    self.screen.read_on();
                }
                return Ok(ending);
            }
        }
        Ok(None)
    }

    fn carry_out_effects(&mut self) -> Result<Option<Ending>> {
        for effect in self.app.take_effects() {
            match effect {
                Effect::Leave => return Ok(Some(Ending::Left)),
                Effect::Quit => return Ok(Some(Ending::Exit(0))),
                Effect::Send(command) => {
                    if let Some(service) = &self.service {
                        service.send(command);
                    }
                }
                Effect::Cancel => self.service.iter().for_each(Service::cancel),
                Effect::Edit(place) => {
                    let edit = || editor::open(self.options.config.editor.as_deref(), &place);
                    self.app.notice = self.screen.lend(edit).map_err(no_terminal)?.err();
                }
                Effect::Suspend => self.screen.lend(terminal::suspend).map_err(no_terminal)?,
                Effect::Spawn(work) => self.app.state.background.spawn(work),
            }
        }
        Ok(None)
    }
}
