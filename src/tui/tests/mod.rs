mod answers;
mod course;
mod debug;
mod legibility;
mod profile;
mod rounds;
mod sweeps;
mod trust;
mod wanted;
mod why;

use std::sync::Arc;
use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use proptest::prelude::*;
use ratatui::backend::TestBackend;
use ratatui::layout::Rect;
use ratatui::{Frame, Terminal};

use super::app::App;
use super::background::Background;
use super::keys::{HelpLine, Hint, Key, Topic};
use super::message::Effect;
use super::palette::Palette;
use super::pane::{Pane, Request, Slot};
use super::state::State;
use super::theme::Theme;
use super::{fixture, panes};
use crate::diagnostic::Location;
use crate::diagnostic::{Diagnostic, Result};
use crate::results::code::{Caveat, Instruction, KernelCode, Language, Listing, Row};
use crate::results::{Mode, Outcome, Progress, Remedy, Retry};
use crate::run::fake::{Kernel, Rig};
use crate::session::{Command, Settings, Update};
use crate::text::human;

const SMALL: Rect = Rect::new(0, 0, 80, 24);

/// Without colours, so that the snapshots show all that such a terminal does.
fn app_with(panes: Vec<Box<dyn Pane>>) -> App {
    let background = Background::new(crossbeam_channel::unbounded().0);
    let mut app = App::new(
        State::new(Settings::default(), Theme::built_in("dark").unwrap(), Palette::None, background),
        panes,
    );
    app.receive(&Update::Outcome(Arc::new(fixture::outcome())));
    app
}

fn screen(app: &App, width: u16, height: u16) -> String {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    let frame = terminal.draw(|frame| app.draw(frame)).unwrap();
    let row = |y| (0..width).map(|x| frame.buffer[(x, y)].symbol()).collect::<String>().trim_end().to_owned();
    human::join((0..height).map(row), "\n")
}

/// Returns how many commands were sent.
fn press(app: &mut App, keys: &str, area: Rect) -> usize {
    commands(app, keys, area).len()
}

/// Does at once what would go to the background.
fn commands(app: &mut App, keys: &str, area: Rect) -> Vec<Command> {
    let mut sent = Vec::new();
    for key in keys.chars() {
        let code = match key {
            '↑' => KeyCode::Up,
            '↓' => KeyCode::Down,
            '←' => KeyCode::Left,
            '→' => KeyCode::Right,
            '⏎' => KeyCode::Enter,
            '⇲' => KeyCode::End,
            '⎋' => KeyCode::Esc,
            '⇥' => KeyCode::Tab,
            _ => KeyCode::Char(key),
        };
        app.handle(Event::Key(KeyEvent::from(code)), area);
        for _ in 0..2 {
            for effect in app.take_effects() {
                match effect {
                    Effect::Spawn(work) => app.notice = work(),
                    Effect::Send(command) => sent.push(command),
                    _ => {}
                }
            }
            app.refresh(area);
        }
    }
    sent
}

fn after(keys: &str) -> App {
    let mut app = app_with(panes::all());
    press(&mut app, keys, SMALL);
    app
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
    let mut app = after("↓");
    assert_eq!([press(&mut app, "7", SMALL), press(&mut app, "7", SMALL)], [2, 0]);
    let line = Location::line("<stdin>".into(), 7, "    out[i] = 2 * x;");
    let listings = [
        ("add.s32 %r2, %r1, %r1;", Some(line), vec![]),
        ("shl.b32 %r2, %r1, 1;", None, vec![Caveat::NoLinesGiven]),
    ];
    for (at, (text, line, caveats)) in listings.into_iter().enumerate() {
        let rows =
            vec![Row::Instruction(Instruction { text: text.into(), at: line, ..Instruction::default() })];
        let kernels = vec![KernelCode { name: "k".into(), rows, resources: None, caveats }];
        let listing = Listing { language: Language::Ptx, target: None, kernels };
        app.receive(&Update::Listing(app.state.latest.variants[at].clone(), Ok(listing)));
    }
    insta::assert_snapshot!(screen(&app, 80, 14));
}

#[test]
fn a_run_without_results_leaves_the_old_ones_marked_stale() {
    let mut app = after("");
    let failed = Outcome { run: 3, save: 3, ..Outcome::failed(Mode::Measure, Diagnostic::input("no file")) };
    app.receive(&Update::Outcome(Arc::new(failed)));
    let screen = screen(&app, 80, 24);
    for text in ["Variants [stale, from save 2]", "Buffers [stale, from save 2]", "save 3"] {
        assert!(screen.contains(text), "{screen}");
    }
}

#[test]
fn the_header_says_which_variant_is_trying_what() {
    let (mut app, outcome) = (after(""), fixture::outcome());
    let variant = outcome.variants[1].key().clone();
    let wanted = format!("{variant}: trying longer buffers");
    let retry = Retry { variant, number: 4, remedy: Remedy::LongerBuffers, budget: Duration::from_secs(60) };
    let outcome = Outcome { run: 3, progress: Progress::Verifying, retries: vec![retry], ..outcome };
    app.receive(&Update::Outcome(Arc::new(outcome)));
    let screen = screen(&app, 80, 24);
    assert!(screen.lines().next().unwrap().ends_with(&wanted), "{screen}");
}

#[test]
fn size_keys_add_up_before_their_runs_come_back_and_can_be_undone() {
    assert_eq!(after("++]").state.settings.overrides, ["global 16, 16", "local 8, 4"]);
    assert_eq!(after("++u").state.settings.overrides, ["global 16, 8"]);
}

#[test]
fn each_key_has_one_meaning_and_is_in_the_manual() {
    let manual = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/keys.md"));
    let keys_of = |lines: Vec<HelpLine>| lines.into_iter().flat_map(|line| line.keys).collect::<Vec<_>>();
    let everywhere = keys_of(after("").help());
    let focused = panes::all().into_iter().map(|pane| keys_of(pane.focused_help()));
    for keys in focused.chain([everywhere]) {
        for key in &keys {
            assert_eq!(keys.iter().filter(|other| *other == key).count(), 1, "{key}");
            assert!(manual.contains(&format!("`{key}`")), "{key}");
        }
    }
    // A pane may hide the keys of other panes, but of the app's own only `esc`.
    for key in panes::all().into_iter().flat_map(|pane| keys_of(pane.focused_help())) {
        assert!(key == Key::Esc || super::keys::action(super::actions::ACTIONS, key).is_none(), "{key}");
    }
}

#[test]
fn a_pane_scrolls_to_its_end_before_it_was_ever_drawn() {
    let short = Rect::new(0, 0, 80, 14);
    let mut app = after("");
    press(&mut app, "4⇲", short);
    let screen = screen(&app, 80, 14);
    assert!(screen.contains("shift[n=1024]") && !screen.contains("range"), "{screen}");
}

/// All that a new pane has to be.
struct Counter(usize);

impl Pane for Counter {
    fn title(&self) -> &'static str {
        "Counter"
    }

    fn hints(&self, _: &State) -> Vec<Hint<'static>> {
        vec![("n", "count")]
    }

    fn help(&self) -> Vec<HelpLine> {
        vec![HelpLine { topic: Topic::Pane("Counter"), keys: vec![Key::Char('n')], what: "count up" }]
    }

    fn press(&mut self, _: Key, _: Slot, _: &State) -> Result<Vec<Request>> {
        self.0 += 1;
        Ok(Vec::new())
    }

    fn draw(&self, frame: &mut Frame, slot: Slot, state: &State) {
        slot.draw_border(frame, state, self.title(), &format!("at {}", self.0), None);
    }
}

#[test]
fn more_panes_get_their_keys_their_help_and_a_tab_with_the_focus_at_80_columns() {
    let mut all = panes::all();
    all.extend([0, 100].map(|start| Box::new(Counter(start)) as Box<dyn Pane>));
    let mut app = app_with(all);
    let mut shows = |keys: &str, texts: &[&str]| {
        press(&mut app, keys, SMALL);
        let screen = screen(&app, 80, 24);
        assert!(texts.iter().all(|text| screen.contains(text)), "{screen}");
    };
    shows("n", &["3Buffers", "0Profile"]);
    shows("D⇥nn", &[" Counter ", "Counter at 2", "n count"]);
    shows("⇥n", &["Counter at 101"]);
    shows("?", &["Keys: ↑↓ scrolls", "count up"]);
    shows("⇲", &["quit"]);
}

#[test]
fn drawing_a_large_buffer_starts_no_work_and_refreshing_does() {
    let source = "//@ global 1\n//@ arg out[100000] = iota\nkernel void a(global int *out) { out[0] = 1; }";
    let outcome = Rig::new([("a", Kernel::writing(|_| 1))]).verify(source);
    let (sender, woken) = crossbeam_channel::unbounded();
    let mut app = app_with(panes::all());
    app.state.background = Background::new(sender).into();
    app.receive(&Update::Outcome(Arc::new(Outcome { run: 3, ..outcome })));
    for _ in 0..3 {
        app.handle(Event::Key(KeyCode::Char('v').into()), SMALL);
    }
    screen(&app, 80, 24);
    assert!(woken.recv_timeout(Duration::from_millis(100)).is_err());
    // The histogram needs the range of the values first.
    while !screen(&app, 80, 24).contains("in a bar of") {
        app.refresh(SMALL);
        woken.recv_timeout(Duration::from_secs(60)).unwrap();
    }
}

#[test]
fn a_difference_that_is_found_after_the_buffer_has_changed_moves_nothing() {
    let source = "//@ global 1\n//@ arg in[9] = iota\n//@ arg out[100000] = iota\nkernel void a(global const int *in, global int *out) { out[5] = 1; }";
    let outcome = Rig::new([("a", Kernel::new(|item| item.write("out", 5, 1)))]).verify(source);
    let mut app = app_with(panes::all());
    app.receive(&Update::Outcome(Arc::new(Outcome { run: 3, ..outcome })));
    app.handle(Event::Key(KeyCode::Char('n').into()), SMALL);
    let Some(Effect::Spawn(search)) = app.take_effects().pop() else { panic!("no search was started") };
    press(&mut app, "b", SMALL);
    assert_eq!(search(), None);
    app.refresh(SMALL);
    assert!(screen(&app, 80, 24).contains("▸ 0"));
    press(&mut app, "bn", SMALL);
    assert!(screen(&app, 80, 24).contains("▸ 5"));
}

#[test]
fn a_click_on_a_tab_shows_its_pane() {
    let mut app = after("");
    let column = screen(&app, 80, 24).lines().nth(1).unwrap().find("Timings").unwrap() as u16;
    let kind = MouseEventKind::Down(MouseButton::Left);
    app.handle(Event::Mouse(MouseEvent { kind, column, row: 1, modifiers: KeyModifiers::NONE }), SMALL);
    assert_eq!(screen(&app, 80, 24), screen(&after("4"), 80, 24));
}

#[test]
fn a_kernels_escape_sequences_are_shown_and_not_sent() {
    assert!(screen(&after("5"), 80, 24).contains("hello ␛[2J"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, ..crate::host::seeded::config() })]

    /// It also shows that no key panics at any size.
    #[test]
    fn drawing_changes_nothing(keys in "[0-9↑↓←→⇲⎋⇥,.mf!bvVlgnzZo?dk<>+:⏎SAT]{0,14}", width in 1..170u16, height in 1..50u16) {
        let area = Rect::new(0, 0, width, height);
        let (mut drawn, mut undrawn) = (after(""), after(""));
        for key in keys.chars() {
            press(&mut drawn, &key.to_string(), area);
            screen(&drawn, width, height);
            screen(&drawn, 60, 12);
        }
        press(&mut undrawn, &keys, area);
        prop_assert_eq!(screen(&drawn, 120, 40), screen(&undrawn, 120, 40));
    }
}
