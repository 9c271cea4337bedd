//! The debugger's keys.

use super::prompts::Prompt;
use crate::results::debug::Stride;
use crate::tui::keys::Key::{self, Char};
use crate::tui::keys::{Binding, Hint, Topic};

pub const TITLE: &str = "Debug";

#[derive(Clone, Copy)]
pub enum Action {
    Forward(Stride),
    Backward(Stride),
    Ask(Prompt),
    Remove,
    SwitchView,
    Enter,
    Back,
}

use Action::*;

const OWN: Topic = Topic::Focused(TITLE);
pub const KEYS: &[Binding<Action>] = &[
    Binding(
        OWN,
        &[(Char('n'), Forward(Stride::Over)), (Char('N'), Backward(Stride::Over))],
        "as → ←, but over calls",
    ),
    Binding(
        OWN,
        &[(Char('o'), Forward(Stride::Round)), (Char('O'), Backward(Stride::Round))],
        "next, previous loop round",
    ),
    Binding(
        OWN,
        &[(Char('b'), Forward(Stride::Barrier)), (Char('B'), Backward(Stride::Barrier))],
        "next, previous barrier",
    ),
    Binding(OWN, &[(Char('g'), Ask(Prompt::Line))], "run to a line"),
    Binding(OWN, &[(Char('a'), Ask(Prompt::Expression)), (Char('A'), Remove)], "add an expression; remove"),
    Binding(
        OWN,
        &[(Char('i'), Ask(Prompt::Item)), (Char('G'), Ask(Prompt::Group))],
        "go to a work-item, group",
    ),
    Binding(OWN, &[(Char('l'), Ask(Prompt::Launch))], "go to a launch"),
    Binding(OWN, &[(Char('v'), SwitchView)], "table or heatmap"),
    Binding(OWN, &[(Key::Enter, Enter), (Key::Esc, Back)], "move in the grid; back"),
];

pub const HINTS: &[Hint] = &[
    ("←→", "step"),
    ("↑↓", "value"),
    ("o", "round"),
    ("b", "barrier"),
    ("g", "line"),
    ("a", "expression"),
    ("enter", "grid"),
    ("G", "group"),
    ("i", "work-item"),
    ("v", "heatmap"),
];
pub const GRID_HINTS: &[Hint] = &[
    ("←→↑↓", "move"),
    ("esc", "leave"),
    ("nN", "step"),
    ("oO", "round"),
    ("v", "heatmap"),
    ("bB", "barrier"),
];
