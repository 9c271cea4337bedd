//! Keys, and the tables that bind them to actions. The same tables make the help screen.

use std::fmt;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Char(char),
    Ctrl(char),
    Tab,
    BackTab,
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    Home,
    End,
    Enter,
    Esc,
}

impl Key {
    pub fn of(event: KeyEvent) -> Option<Self> {
        Some(match event.code {
            KeyCode::Char(c) if event.modifiers.contains(KeyModifiers::CONTROL) => Self::Ctrl(c),
            // The same key without shift.
            KeyCode::Char('=') => Self::Char('+'),
            KeyCode::Char(c) => Self::Char(c),
            KeyCode::Tab => Self::Tab,
            KeyCode::BackTab => Self::BackTab,
            KeyCode::Up => Self::Up,
            KeyCode::Down => Self::Down,
            KeyCode::Left => Self::Left,
            KeyCode::Right => Self::Right,
            KeyCode::PageUp => Self::PageUp,
            KeyCode::PageDown => Self::PageDown,
            KeyCode::Home => Self::Home,
            KeyCode::End => Self::End,
            KeyCode::Enter => Self::Enter,
            KeyCode::Esc => Self::Esc,
            _ => return None,
        })
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Char(' ') => "space",
            Self::Char(c) => return write!(f, "{c}"),
            Self::Ctrl(c) => return write!(f, "^{c}"),
            Self::Tab => "tab",
            Self::BackTab => "⇧tab",
            Self::Up => "↑",
            Self::Down => "↓",
            Self::Left => "←",
            Self::Right => "→",
            Self::PageUp => "pgup",
            Self::PageDown => "pgdn",
            Self::Home => "home",
            Self::End => "end",
            Self::Enter => "enter",
            Self::Esc => "esc",
        })
    }
}

/// The headings of the help screen, in its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    /// The keys that only the focused pane has, under its title.
    Focused(&'static str),
    Look,
    /// The pane of this title.
    Pane(&'static str),
    Change,
    More,
}

impl Topic {
    pub fn title(self) -> &'static str {
        match self {
            Self::Look => "Look around",
            Self::Focused(title) | Self::Pane(title) => title,
            Self::Change => "Change the run",
            Self::More => "More",
        }
    }
}

/// Keys that share a line of the help screen, each with its action, and what that line says.
pub struct Binding<A: 'static>(pub Topic, pub &'static [(Key, A)], pub &'static str);

pub struct HelpLine {
    pub topic: Topic,
    pub keys: Vec<Key>,
    pub what: &'static str,
}

pub fn action<A: Copy>(bindings: &[Binding<A>], key: Key) -> Option<A> {
    let mut all = bindings.iter().flat_map(|Binding(_, keys, _)| *keys);
    all.find(|(own, _)| *own == key).map(|(_, action)| *action)
}

pub fn help<A>(bindings: &[Binding<A>]) -> Vec<HelpLine> {
    let line = |&Binding(topic, keys, what): &Binding<A>| HelpLine {
        topic,
        keys: keys.iter().map(|(key, _)| *key).collect(),
        what,
    };
    bindings.iter().map(line).collect()
}

/// Some keys, and what they do, for the last line of the screen.
pub type Hint<'a> = (&'a str, &'a str);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Rows(isize),
    Columns(isize),
    Pages(isize),
    Start,
    End,
}

pub const MOTIONS: &[Binding<Motion>] = &[
    Binding(
        Topic::Look,
        &[
            (Key::Up, Motion::Rows(-1)),
            (Key::Down, Motion::Rows(1)),
            (Key::Left, Motion::Columns(-1)),
            (Key::Right, Motion::Columns(1)),
        ],
        "move in the pane",
    ),
    Binding(
        Topic::Look,
        &[(Key::PageUp, Motion::Pages(-1)), (Key::PageDown, Motion::Pages(1))],
        "move by a page",
    ),
    Binding(Topic::Look, &[(Key::Home, Motion::Start), (Key::End, Motion::End)], "move to either end"),
];

impl Motion {
    /// `position` moved within `0..len`. `page` is the height of a page.
    pub fn apply(self, position: usize, len: usize, page: usize) -> usize {
        let target = match self {
            Self::Rows(rows) => position.saturating_add_signed(rows),
            Self::Pages(pages) => position.saturating_add_signed(pages * page as isize),
            Self::Columns(_) => position,
            Self::Start => 0,
            Self::End => usize::MAX,
        };
        target.min(len.saturating_sub(1))
    }
}

/// `position` stepped round a ring of `len`.
pub fn cycled(position: usize, step: isize, len: usize) -> usize {
    (position as isize + step).rem_euclid(len.max(1) as isize) as usize
}
