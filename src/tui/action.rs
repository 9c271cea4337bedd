//! What the keys do. This table is also the help screen.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pane {
    Source,
    Variants,
    Buffers,
    Timings,
    Output,
    Diff,
    Code,
    Charts,
    History,
}

impl Pane {
    pub const ALL: [Self; 9] = [
        Self::Source,
        Self::Variants,
        Self::Buffers,
        Self::Timings,
        Self::Output,
        Self::Diff,
        Self::Code,
        Self::Charts,
        Self::History,
    ];

    pub fn title(self) -> &'static str {
        ["Source", "Variants", "Buffers", "Timings", "Log", "Diff", "Code", "Charts", "Saves"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Rows(isize),
    Columns(isize),
    Pages(isize),
    Start,
    End,
}

/// A number says which way: 1 or -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Show(Pane),
    CyclePane(isize),
    Move(Motion),
    Select(isize),
    MarkRival,
    Maximize,
    NextProblem,
    Edit,
    Directive,
    Undo,
    Device,
    ScaleGlobal(isize),
    ScaleLocal(isize),
    SweepLocal,
    NextKnob,
    StepKnob(isize),
    Rerun,
    Cancel,
    Check,
    Pin,
    CycleBuffer(isize),
    CycleView(isize),
    CycleLane,
    GoTo,
    NextDifference,
    Zoom(isize),
    Groups,
    SaveBuffer,
    SaveReport,
    WriteSettings,
    Theme,
    Help,
    Dismiss,
    Suspend,
    Quit,
}

use Action::*;

/// Each group's title, and each line's keys, their actions in the same order, and what they do.
type Line = (&'static str, &'static [Action], &'static str);
pub const KEYS: [(&str, &[Line]); 4] = [
    (
        "Look around",
        &[
            ("tab ⇧tab", &[CyclePane(1), CyclePane(-1)], "next pane; or 1 to 9"),
            (
                "↑ ↓ ← →",
                &[
                    Move(Motion::Rows(-1)),
                    Move(Motion::Rows(1)),
                    Move(Motion::Columns(-1)),
                    Move(Motion::Columns(1)),
                ],
                "move in the pane",
            ),
            ("pgup pgdn", &[Move(Motion::Pages(-1)), Move(Motion::Pages(1))], "move by a page"),
            ("home end", &[Move(Motion::Start), Move(Motion::End)], "move to either end"),
            (", .", &[Select(-1), Select(1)], "previous, next variant"),
            ("m", &[MarkRival], "mark it to compare with"),
            ("f", &[Maximize], "fill the screen"),
            ("!", &[NextProblem], "next error or warning"),
        ],
    ),
    (
        "Buffers",
        &[
            ("b B", &[CycleBuffer(1), CycleBuffer(-1)], "next, previous buffer"),
            ("v V", &[CycleView(1), CycleView(-1)], "table, hex or a picture"),
            ("l", &[CycleLane], "next lane in a picture"),
            ("g", &[GoTo], "go to an index"),
            ("n", &[NextDifference], "next difference"),
            ("z Z", &[Zoom(1), Zoom(-1)], "zoom in, out"),
            ("o", &[Groups], "show work-groups"),
            ("s", &[SaveBuffer], "save as npy, csv or png"),
        ],
    ),
    (
        "Change the run",
        &[
            ("e", &[Edit], "edit in $EDITOR"),
            (": u", &[Directive, Undo], "add a directive; undo it"),
            ("d", &[Device], "choose the device"),
            ("+ -", &[ScaleGlobal(1), ScaleGlobal(-1)], "double, halve global"),
            ("] [", &[ScaleLocal(1), ScaleLocal(-1)], "double, halve local"),
            ("L", &[SweepLocal], "sweep the local sizes"),
            ("k > <", &[NextKnob, StepKnob(1), StepKnob(-1)], "pick a value; step it"),
            ("w", &[WriteSettings], "write settings to the file"),
        ],
    ),
    (
        "More",
        &[
            ("r x", &[Rerun, Cancel], "run again; cancel"),
            ("c", &[Check], "check with Oclgrind"),
            ("p", &[Pin], "pin a save as baseline"),
            ("R", &[SaveReport], "save a report"),
            ("t", &[Theme], "next theme"),
            ("? esc", &[Help, Dismiss], "this help; close"),
            ("^z", &[Suspend], "suspend"),
            ("q ^c", &[Quit, Quit], "quit"),
        ],
    ),
];

fn spelling(key: KeyEvent) -> Option<String> {
    Some(match key.code {
        KeyCode::Char(c) if key.modifiers.contains(KeyModifiers::CONTROL) => format!("^{c}"),
        KeyCode::Char('=') => "+".into(),
        KeyCode::Char(c) => c.into(),
        KeyCode::Tab => "tab".into(),
        KeyCode::BackTab => "⇧tab".into(),
        KeyCode::Up => "↑".into(),
        KeyCode::Down => "↓".into(),
        KeyCode::Left => "←".into(),
        KeyCode::Right => "→".into(),
        KeyCode::PageUp => "pgup".into(),
        KeyCode::PageDown => "pgdn".into(),
        KeyCode::Home => "home".into(),
        KeyCode::End => "end".into(),
        KeyCode::Esc => "esc".into(),
        _ => return None,
    })
}

fn bindings() -> impl Iterator<Item = (&'static str, Action)> {
    KEYS.iter()
        .flat_map(|(_, lines)| *lines)
        .flat_map(|(keys, actions, _)| keys.split(' ').zip(actions.iter().copied()))
}

impl Action {
    pub fn of(key: KeyEvent) -> Option<Self> {
        let pressed = spelling(key)?;
        let pane = pressed.parse::<usize>().ok().and_then(|number| Pane::ALL.get(number.checked_sub(1)?));
        pane.map(|&pane| Show(pane))
            .or_else(|| bindings().find(|(key, _)| *key == pressed).map(|(_, action)| action))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_key_has_one_action_and_is_in_the_manual() {
        let manual = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/keys.md"));
        for (key, _) in bindings() {
            assert_eq!(bindings().filter(|(other, _)| *other == key).count(), 1, "{key}");
            assert!(manual.contains(&format!("`{key}`")), "{key}");
        }
        assert!(
            KEYS.iter()
                .flat_map(|(_, lines)| *lines)
                .all(|(keys, actions, _)| keys.split(' ').count() == actions.len())
        );
    }
}
