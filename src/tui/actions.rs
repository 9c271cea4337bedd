//! The keys that belong to no pane.

use super::keys::Binding;
use super::keys::Key::{self, Char, Ctrl};
use super::keys::Topic::{Change, Look, More};

/// A number says which way: 1 or -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    CyclePane(isize),
    Select(isize),
    MarkRival,
    Maximize,
    NextProblem,
    Directive,
    Undo,
    Device,
    SwitchModel,
    ScaleGlobal(isize),
    ScaleLocal(isize),
    SweepLocal,
    Tune,
    NextKnob,
    StepKnob(isize),
    WriteSettings,
    Rerun,
    Cancel,
    Check,
    SaveReport,
    Theme,
    Help,
    Dismiss,
    Suspend,
    Leave,
    Quit,
}

use Action::*;

pub const ACTIONS: &[Binding<Action>] = &[
    Binding(Look, &[(Key::Tab, CyclePane(1)), (Key::BackTab, CyclePane(-1))], "next pane; or its number"),
    Binding(Look, &[(Char(','), Select(-1)), (Char('.'), Select(1))], "previous, next variant"),
    Binding(Look, &[(Char('m'), MarkRival)], "mark it to compare with"),
    Binding(Look, &[(Char('f'), Maximize)], "fill the screen"),
    Binding(Look, &[(Char('!'), NextProblem)], "next error or warning"),
    Binding(Change, &[(Char(':'), Directive), (Char('u'), Undo)], "add a directive; undo it"),
    Binding(Change, &[(Char('d'), Device)], "choose the device"),
    Binding(Change, &[(Char('M'), SwitchModel)], "model NVIDIA or AMD"),
    Binding(Change, &[(Char('+'), ScaleGlobal(1)), (Char('-'), ScaleGlobal(-1))], "double, halve global"),
    Binding(Change, &[(Char(']'), ScaleLocal(1)), (Char('['), ScaleLocal(-1))], "double, halve local"),
    Binding(Change, &[(Char('L'), SweepLocal), (Char('T'), Tune)], "sweep local sizes; tune"),
    Binding(
        Change,
        &[(Char('k'), NextKnob), (Char('>'), StepKnob(1)), (Char('<'), StepKnob(-1))],
        "pick a value; step it",
    ),
    Binding(Change, &[(Char('w'), WriteSettings)], "write settings; keep point"),
    Binding(More, &[(Char('r'), Rerun), (Char('x'), Cancel)], "run again; cancel"),
    Binding(More, &[(Char('c'), Check)], "check with Oclgrind too"),
    Binding(More, &[(Char('R'), SaveReport)], "save a report"),
    Binding(More, &[(Char('t'), Theme)], "next theme"),
    Binding(More, &[(Char('?'), Help), (Key::Esc, Dismiss)], "this help; close"),
    Binding(More, &[(Ctrl('z'), Suspend)], "suspend"),
    Binding(More, &[(Char('q'), Leave), (Ctrl('c'), Quit)], "leave the file; quit"),
];
