//! The pane's keys: those for a buffer, and those for the rounds of a `repeat`.

use super::TITLE;
use crate::tui::keys::Key::Char;
use crate::tui::keys::{Binding, Hint, Key, Topic};

/// A number says which way: 1 or -1.
#[derive(Clone, Copy)]
pub enum Action {
    CycleBuffer(isize),
    CycleView(isize),
    CycleLane,
    GridOrList,
    NextDifference,
    Zoom(i32),
    Groups,
    Why,
    AskIndex,
    AskFile,
}

#[derive(Clone, Copy)]
pub enum Play {
    Toggle,
    Step(isize),
    Jump(isize),
    AskRound,
}

const OWN: Topic = Topic::Pane(TITLE);
pub const KEYS: &[Binding<Action>] = &[
    Binding(OWN, &[(Key::Enter, Action::Why)], "why is this value here?"),
    Binding(
        OWN,
        &[(Char('b'), Action::CycleBuffer(1)), (Char('B'), Action::CycleBuffer(-1))],
        "next, previous buffer",
    ),
    Binding(
        OWN,
        &[(Char('v'), Action::CycleView(1)), (Char('V'), Action::CycleView(-1))],
        "table, hex or a picture",
    ),
    Binding(OWN, &[(Char('l'), Action::CycleLane)], "next lane"),
    Binding(OWN, &[(Char('a'), Action::GridOrList)], "2-D as a grid or a list"),
    Binding(OWN, &[(Char('g'), Action::AskIndex)], "go to an index"),
    Binding(OWN, &[(Char('n'), Action::NextDifference)], "next wrong or different"),
    Binding(OWN, &[(Char('z'), Action::Zoom(1)), (Char('Z'), Action::Zoom(-1))], "zoom in, out"),
    Binding(OWN, &[(Char('o'), Action::Groups)], "show work-groups"),
    Binding(OWN, &[(Char('s'), Action::AskFile)], "save as npy, csv or png"),
];

pub const PLAYING_KEYS: &[Binding<Play>] = &[
    Binding(Topic::More, &[(Char(' '), Play::Toggle)], "play a repeat's rounds"),
    Binding(
        Topic::More,
        &[
            (Char('('), Play::Step(-1)),
            (Char(')'), Play::Step(1)),
            (Char('{'), Play::Jump(-1)),
            (Char('}'), Play::Jump(1)),
        ],
        "step, jump through them",
    ),
    Binding(Topic::More, &[(Char('G'), Play::AskRound)], "go to a round"),
];

pub const HINTS: &[Hint] = &[
    ("enter", "why"),
    ("v", "view"),
    ("b", "buffer"),
    ("n", "next wrong"),
    ("g", "go to"),
    ("a", "grid/list"),
    ("zZ", "zoom"),
    ("o", "groups"),
    ("s", "save"),
];
pub const PLAYING_HINTS: &[Hint] = &[
    ("space", "play/pause"),
    ("()", "step"),
    ("esc", "result"),
    ("{}", "jump"),
    ("G", "go to round"),
    ("v", "view"),
    ("b", "buffer"),
];
