use std::sync::Arc;

use crossterm::event::{Event, KeyCode, KeyEvent};
use proptest::prelude::*;
use ratatui::Terminal;
use ratatui::backend::TestBackend;

use super::control::Effect;
use super::later::Later;
use super::palette::Palette;
use super::state::{Message, State};
use super::theme::Theme;
use super::{buffers, layout};
use crate::engine::{Listing, Mode, Outcome, Settings, Update, fixture};

/// Without colours, so that the snapshots show all that such a terminal does.
fn state() -> State {
    let mut state =
        State::new(Settings::default(), Theme::built_in("dark").unwrap(), Palette::None, Later::new(|| {}));
    state.receive(Update::Outcome(Arc::new(fixture::outcome())));
    state
}

fn screen(state: &State, width: u16, height: u16) -> String {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    let frame = terminal.draw(|frame| layout::draw(frame, state)).unwrap();
    let row = |y| (0..width).map(|x| frame.buffer[(x, y)].symbol()).collect::<String>().trim_end().to_owned();
    crate::text::human::join((0..height).map(row), "\n")
}

fn press(state: &mut State, keys: &str) {
    for key in keys.chars() {
        let code = [
            ('↑', KeyCode::Up),
            ('↓', KeyCode::Down),
            ('←', KeyCode::Left),
            ('→', KeyCode::Right),
            ('⏎', KeyCode::Enter),
            ('⇲', KeyCode::End),
            ('⎋', KeyCode::Esc),
        ]
        .into_iter()
        .find(|(sign, _)| *sign == key);
        if let Some(Effect::Spawn(work)) =
            state.handle(Event::Key(KeyEvent::from(code.map_or(KeyCode::Char(key), |(_, code)| code))))
            && let Message::Jump(buffer, lane) = work()
        {
            buffers::jump(state, buffer, lane);
        }
    }
}

fn after(keys: &str) -> State {
    let mut state = state();
    press(&mut state, keys);
    state
}

#[test]
fn every_pane_at_80_by_24() {
    for (name, keys) in [
        ("overview", ""),
        ("source", "↓↓1"),
        ("table", "↓↓n"),
        ("hex", "v"),
        ("plot", "vv"),
        ("histogram", "vvv"),
        ("heatmap", "vvvvo"),
        ("difference", "↓↓V"),
        ("timings", "4"),
        ("log", "5"),
        ("diff", "↓6"),
        ("charts", "8"),
        ("saves", "9"),
        ("help", "?"),
        ("devices", "d"),
        ("wrong_directive", ":gloabl 4⏎"),
    ] {
        insta::assert_snapshot!(name, screen(&after(keys), 80, 24));
    }
}

#[test]
fn the_wide_layout() {
    insta::assert_snapshot!(screen(&after("↓↓n"), 160, 30));
}

#[test]
fn generated_code_is_asked_for_once_and_shown_side_by_side() {
    let mut state = after("↓7");
    assert_eq!((state.wanted_listings().len(), state.wanted_listings().len()), (2, 0));
    for (at, text) in ["  add.s32 %r2, %r1, %r1;", "  shl.b32 %r2, %r1, 1;"].into_iter().enumerate() {
        state.receive(Update::Listing(
            state.latest.variants[at].clone(),
            Ok(Listing { language: "ptx", text: text.into() }),
        ));
    }
    insta::assert_snapshot!(screen(&state, 80, 14));
}

#[test]
fn a_run_without_results_leaves_the_old_ones_marked_stale() {
    let mut state = state();
    state.receive(Update::Outcome(Arc::new(Outcome {
        run: 3,
        save: 3,
        ..Outcome::failed(Mode::Measure, crate::diagnostic::Diagnostic::input("no file"))
    })));
    let screen = screen(&state, 80, 24);
    assert!(
        screen.contains("Variants [stale, from save 2]")
            && screen.contains("Buffers [stale, from save 2]")
            && screen.contains("save 3"),
        "{screen}"
    );
}

#[test]
fn size_keys_add_up_before_their_runs_come_back_and_can_be_undone() {
    assert_eq!(after("++]").settings.overrides, ["global 16, 16", "local 8, 4"]);
    assert_eq!(after("++u").settings.overrides, ["global 16, 8"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, ..crate::host::seeded::config() })]

    #[test]
    fn any_keys_at_any_size_draw_only_text(keys in "[1-9↑↓←→⇲⎋,.mf!bvVlgnzZo?dk<>+:⏎]{0,14}", width in 1..170u16, height in 1..50u16) {
        let mut state = state();
        for key in keys.chars() {
            press(&mut state, &key.to_string());
            prop_assert!(!screen(&state, width, height).contains('\x1b'));
        }
    }
}
