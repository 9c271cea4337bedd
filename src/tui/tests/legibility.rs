//! Nothing is cut without a sign, and what is said stands where it belongs.

use std::collections::HashSet;
use std::sync::Arc;

use crossterm::event::{Event, KeyCode};
use ratatui::layout::Rect;

use super::answers::Desk;
use super::profile::{profiled, transposing};
use super::{SMALL, after, press, screen};
use crate::diagnostic::Diagnostic;
use crate::lang::expr::Binary;
use crate::results::profile::Budget;
use crate::results::{Caveat, Change, Outcome, Peak, VariantResult};
use crate::run::fake::{Kernel, Rig};
use crate::session::Update;
use crate::tui::app::App;
use crate::tui::fixture;
use crate::tui::message::Effect;

const ROOMY: Rect = Rect::new(0, 0, 340, 70);
/// What only a small screen has to say.
const OF_SMALL_SCREENS: &str = "shows all scrolls pgdn more";

fn showing(outcome: Outcome) -> App {
    let mut app = after("");
    app.receive(&Update::Outcome(Arc::new(Outcome { run: 3, ..outcome })));
    app
}

fn edited(change: impl Fn(&mut VariantResult)) -> App {
    let mut outcome = fixture::outcome();
    outcome.variants.iter_mut().map(Arc::make_mut).for_each(change);
    showing(outcome)
}

/// Every column is filled, and every text is long.
fn crowded() -> App {
    edited(|variant| {
        variant.name = format!("{}_with_padded_tiles", variant.name);
        variant.change = Some(Change {
            since: "bytes eight times length".into(),
            is_unchanged: false,
            has_new_sizes: false,
            has_new_output: true,
            comparison: variant.comparison,
        });
        variant.caveats = vec![Caveat::LaunchOverhead];
    })
}

/// The runs of letters, but for those that touch a `…`. The tabs are left out, as they are abbreviated.
fn whole_words(screen: &str) -> HashSet<String> {
    let lines = screen.lines().enumerate().filter(|(row, _)| *row != 1);
    let words = lines.flat_map(|(_, line)| line.split(|c: char| !c.is_ascii_alphabetic() && c != '…'));
    words.filter(|word| !word.contains('…')).map(String::from).collect()
}

/// A word that is cut, or has run into another, is one that no roomy screen shows.
#[test]
fn no_word_is_cut_or_joined_to_another_at_any_size() {
    let mut scenes = Vec::new();
    for keys in
        ["", "↓↓1", "1→", "↓↓3", "3vv", "3vvv", "↓↓3vvvv", "4", "5", "↓6", "7", "8", "9", "w", ":gloabl 4⏎"]
    {
        let mut app = crowded();
        press(&mut app, keys, SMALL);
        scenes.push(app);
    }
    scenes.extend(["0", "0⏎", "1"].map(|keys| profiled(transposing(), keys, SMALL)));
    for keys in ["⏎", "Da2 * me⏎g11⏎→o"] {
        let mut desk = Desk::new(SMALL);
        desk.press(keys);
        scenes.push(desk.app);
    }
    // These lie over parts of words on a wider screen.
    let boxes = [after("?"), after("d")];
    let scenes: Vec<_> =
        scenes.iter().map(|app| (app, 150)).chain(boxes.iter().map(|app| (app, 80))).collect();
    let mut known = whole_words(OF_SMALL_SCREENS);
    known.extend(scenes.iter().flat_map(|(app, _)| whole_words(&screen(app, ROOMY.width, ROOMY.height))));
    let mut random = fastrand::Rng::with_seed(15);
    for (app, widest) in scenes {
        let sizes = (0..12).map(|_| (random.u16(40..=widest), random.u16(14..40)));
        for (width, height) in sizes.chain([(80, 24), (widest.min(120), 35)]) {
            let screen = screen(app, width, height);
            let strange: Vec<_> = whole_words(&screen).difference(&known).cloned().collect();
            assert!(strange.is_empty(), "{strange:?} at {width}×{height}:\n{screen}");
        }
    }
}

#[test]
fn a_message_is_wrapped_under_its_place_even_if_that_is_out_of_view() {
    let mut outcome = fixture::outcome();
    let line = outcome.sources[0].main.line(9);
    let out = line.text.rfind("out").unwrap();
    let message = "this message is far too long for one line of a narrow pane, and all of it must be read";
    outcome.diagnostics.push(line.at(out..out + 3).error(message));
    let mut app = showing(outcome);
    press(&mut app, "1", SMALL);
    insta::assert_snapshot!([screen(&app, 76, 18), screen(&app, 44, 24)].join("\n"));
}

#[test]
fn a_failure_that_leaves_no_buffers_shows_the_source_on_a_small_screen() {
    let source = "//@ global 8\n//@ arg out[8]\nkernel void a(global int *out) { out[8] = 0; }";
    let outcome = Rig::new([("a", Kernel::new(|item| item.write("out", 8, 0)))]).verify(source);
    let mut app = after("");
    app.state = app.state.anew(Default::default());
    app.receive(&Update::Outcome(Arc::new(outcome)));
    let text = screen(&app, 80, 24);
    assert!(text.contains("╭ Source") && text.contains("^ `a` wrote out[8]"), "{text}");
}

#[test]
fn a_long_notice_is_wrapped() {
    let mut app = after("");
    app.notice = Some(Diagnostic::input("word ".repeat(20).trim()).hint("the end"));
    assert!(screen(&app, 80, 24).ends_with("\n   word word word word word: the end"));
}

#[test]
fn a_caveat_stands_beside_its_time_and_is_no_problem() {
    let mut app = edited(|variant| {
        variant.caveats = vec![Caveat::LaunchOverhead];
        variant.diagnostics = vec![Caveat::LaunchOverhead.warning()];
    });
    let text = screen(&app, 80, 24);
    assert!(text.contains("40.1 µs†") && text.contains("† much of it is launch overhead"), "{text}");
    assert!(app.state.problems().is_empty());
    press(&mut app, "4", SMALL);
    assert!(screen(&app, 80, 24).contains("† caveat  a launch takes under 20 µs"));
}

#[test]
fn a_share_above_the_peak_is_explained() {
    let with_peak = |gigabytes_per_second, gigaflops| {
        screen(&edited(|variant| variant.peak = Some(Peak { gigabytes_per_second, gigaflops })), 100, 24)
    };
    let text = with_peak(0.04, 4.0);
    assert!(text.contains("(510%) from cache") && text.contains("--cold evicts it"), "{text}");
    let narrow = edited(|variant| variant.peak = Some(Peak { gigabytes_per_second: 0.04, gigaflops: 4.0 }));
    assert!(screen(&narrow, 72, 24).contains(" 510% from cache"));
    assert!(with_peak(1.0, 0.01).contains("fewer flops than are counted"));
    assert!(!with_peak(1.0, 4.0).contains("above the peak"));
}

fn timed<const N: usize>(times: [(&'static str, u64); N]) -> Outcome {
    let kernel = |(name, _)| format!("kernel void {name}(global int *out) {{ out[0] = 0; }}\n");
    let source = format!("//@ global 8\n//@ arg out[8]\n{}", times.map(kernel).concat());
    Rig::new(times.map(|(name, ns)| (name, Kernel::writing(|id| id).taking(ns)))).measure(&source)
}

const TWO_LEAD: [(&str, u64); 4] = [("a", 3_000_001), ("b", 1_000_000), ("c", 2_000_000), ("d", 1_003_000)];

#[test]
fn a_variant_over_budget_says_so_and_does_not_lead() {
    let with_overspent = |mut outcome: Outcome, id: usize| {
        let at = outcome.sources[0].main.line(1);
        let budget =
            Budget { at, subject: "barriers".into(), figure: 2.0, relation: Binary::Less, limit: 1.0 };
        Arc::make_mut(&mut outcome.variants[id]).budgets = Some(vec![budget]);
        outcome.rank();
        screen(&showing(outcome), 80, 24)
    };
    let alone = with_overspent(timed([TWO_LEAD[0]]), 0);
    assert!(alone.lines().nth(4).unwrap().contains("over budget"), "{alone}");
    let text = with_overspent(timed(TWO_LEAD), 1);
    assert!(text.contains("★ leads") && text.contains("d    ★"), "{text}");
}

#[test]
fn the_variants_that_tie_for_the_lead_are_marked() {
    let text = screen(&showing(timed(TWO_LEAD)), 80, 24);
    let marked = text.lines().skip(4).take(4).map(|row| row.contains('★'));
    assert!(text.contains("★ 2 tie for the lead") && marked.eq([false, true, false, true]), "{text}");
}

#[test]
fn the_editor_opens_in_the_kernel_unless_the_cursor_was_moved_or_a_directive_is_wrong() {
    let line_after = |expect: &str, keys: &str| {
        let source = format!(
            "//@ global 8\n//@ arg out[8]\n//@ expect {expect}\nkernel void a(global int *out) {{\n// Here.\nout[0] = 0;\n}}"
        );
        let mut app = showing(Rig::new([("a", Kernel::writing(|id| id))]).verify(&source));
        press(&mut app, keys, SMALL);
        app.handle(Event::Key(KeyCode::Char('e').into()), SMALL);
        let Some(Effect::Edit(place)) = app.take_effects().pop() else { panic!("no editor was opened") };
        place.line
    };
    assert_eq!(line_after("out = 2 * i", ""), 6);
    assert_eq!(line_after("out = 2 * i", "!"), 3);
    assert_eq!(line_after("out = 2 * i", "1↑"), 5);
    assert_eq!(line_after("out = unknown", ""), 3);
}
