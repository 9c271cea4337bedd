//! Takes the terminal over, and gives it back however clplay ends.

use std::io::{self, Stdout};

use crossbeam_channel::{Sender, bounded};
use crossterm::event::{DisableMouseCapture, EnableMouseCapture};
use crossterm::terminal::{
    self, BeginSynchronizedUpdate, EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen,
};
use crossterm::{cursor, execute, queue};
use ratatui::Frame;
use ratatui::backend::CrosstermBackend;
use ratatui::layout::Size;

use super::keyboard::Keyboard;
use super::message::Message;

/// One write per frame, which a line-buffered standard output would split up.
type Terminal = ratatui::Terminal<CrosstermBackend<io::BufWriter<Stdout>>>;

pub struct Screen {
    terminal: Terminal,
    /// The input thread reads one event for each of these, so an editor can have the keyboard.
    permits: Sender<()>,
    /// Whether the input thread has sent an event, and waits for a permit.
    is_paused: bool,
}

fn enter() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    execute!(
        io::stdout(),
        EnterAlternateScreen,
        EnableMouseCapture,
        terminal::Clear(terminal::ClearType::All)
    )
}

fn leave() {
    let _ = execute!(io::stdout(), DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
    let _ = terminal::disable_raw_mode();
}

fn new_terminal() -> io::Result<Terminal> {
    Terminal::new(CrosstermBackend::new(io::BufWriter::with_capacity(1 << 18, io::stdout())))
}

impl Screen {
    pub fn open(messages: &Sender<Message>) -> io::Result<Self> {
        forward_signals(messages.clone())?;
        let report = std::panic::take_hook();
        // A panic on any thread ends the process. The workers then clean up by themselves.
        std::panic::set_hook(Box::new(move |panic| {
            leave();
            report(panic);
            std::process::exit(101);
        }));
        let (permits, permitted) = bounded(1);
        let screen = Self { terminal: new_terminal()?, permits, is_paused: false };
        enter()?;
        // One that knows no such question may print it.
        #[cfg(unix)]
        execute!(
            io::stdout(),
            crossterm::style::Print(super::terminal_info::QUESTIONS),
            terminal::Clear(terminal::ClearType::All)
        )?;
        let messages = messages.clone();
        std::thread::spawn(move || {
            let mut keyboard = Keyboard::listen();
            loop {
                let message = keyboard.read().unwrap_or(Message::Signal(1));
                let needs_permit = !matches!(message, Message::Terminal(_));
                if messages.send(message).is_err() || (needs_permit && permitted.recv().is_err()) {
                    break;
                }
            }
        });
        Ok(screen)
    }

    pub fn size(&self) -> io::Result<Size> {
        self.terminal.size()
    }

    /// The terminal is told where the frame begins and ends, so that it never shows half of one.
    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        queue!(self.terminal.backend_mut(), BeginSynchronizedUpdate)?;
        self.terminal.draw(draw)?;
        execute!(self.terminal.backend_mut(), EndSynchronizedUpdate)
    }

    /// Call for each input event. No other is read until [`Self::read_on`].
    pub fn has_read(&mut self) {
        self.is_paused = true;
    }

    pub fn read_on(&mut self) {
        if std::mem::take(&mut self.is_paused) {
            let _ = self.permits.try_send(());
        }
    }

    /// Hands the terminal to something else for a while.
    pub fn lend<T>(&mut self, borrower: impl FnOnce() -> T) -> io::Result<T> {
        leave();
        let result = borrower();
        // A fresh one knows that the screen is blank.
        self.terminal = new_terminal()?;
        enter().map(|()| result)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // Spares ratatui's own attempt, which panics if the terminal has gone away.
        if self.terminal.show_cursor().is_err() {
            std::panic::set_hook(Box::new(|_| std::process::exit(129)));
        }
        leave();
    }
}

#[cfg(unix)]
fn forward_signals(messages: Sender<Message>) -> io::Result<()> {
    let mut signals =
        signal_hook::iterator::Signals::new([libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT])?;
    std::thread::spawn(move || {
        signals.forever().try_for_each(|signal| messages.send(Message::Signal(signal as u8)).ok())
    });
    Ok(())
}

/// Ctrl-C arrives as a key in raw mode.
#[cfg(not(unix))]
fn forward_signals(_: Sender<Message>) -> io::Result<()> {
    Ok(())
}

pub fn suspend() {
    #[cfg(unix)]
    let _ = signal_hook::low_level::raise(libc::SIGTSTP);
}
