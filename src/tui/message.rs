//! What the main loop waits for, and what it is asked to do.

use crossterm::event::Event;

use super::editor::Place;
use super::terminal_info::TerminalInfo;
use crate::diagnostic::Diagnostic;
use crate::session::{Command, Update};

pub enum Message {
    Input(Event),
    /// `service` is the number of the one that has sent it.
    Engine {
        service: usize,
        update: Update,
    },
    /// Background work has ended, with something to tell or just something to draw.
    Finished(Option<Diagnostic>),
    /// All that the terminal has told of itself so far.
    Terminal(TerminalInfo),
    Signal(u8),
}

/// Work on large buffers. It gives something to tell, if anything.
pub type Work = Box<dyn FnOnce() -> Option<Diagnostic> + Send>;

/// All that a key can do beyond the screen.
pub enum Effect {
    Send(Command),
    Cancel,
    Edit(Place),
    /// Runs in the background.
    Spawn(Work),
    Suspend,
    /// Goes back to where the files were opened from, if anywhere.
    Leave,
    Quit,
}
