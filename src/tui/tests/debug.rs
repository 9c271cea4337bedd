//! The Debug pane, on timelines that are made up.

use std::sync::Arc;

use proptest::prelude::*;
use ratatui::layout::Rect;

use super::SMALL;
use super::answers::{Desk, SOURCE};
use crate::diagnostic::Diagnostic;
use crate::results::{Mode, Outcome};
use crate::session::Update;

#[track_caller]
fn assert_shows(screen: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| screen.contains(part)), "{screen}");
}

#[test]
fn grids_of_variables_expressions_and_local_arrays() {
    let mut desk = Desk::new(SMALL);
    insta::assert_snapshot!("local_array", desk.press("Dg11⏎→o"));
    insta::assert_snapshot!("heatmap", desk.press("v"));
    desk.local = vec![8, 2, 2];
    insta::assert_snapshot!("three_dimensions", desk.press("va2 * me⏎↓↓⏎↓→"));
    insta::assert_snapshot!("wide", Desk::new(Rect::new(0, 0, 150, 32)).press("Da2 * me⏎g11⏎→o"));
}

#[test]
fn stepping_goes_both_ways_and_never_to_the_device() {
    let mut desk = Desk::new(SMALL);
    for (keys, wanted) in [
        ("D", "step 1 of 21 "),
        ("←", "the group has no earlier step"),
        ("→n", "step 3 of 21, round 1 "),
        ("bb", "step 8 of 21, round 2, after 1 barrier "),
        ("o", "step 12 of 21, round 3"),
        ("OB", "step 4 of 21"),
        ("oooo", "step 19 of 21, the loop ends, after 4 barriers"),
        ("g12⏎", "▶13"),
        ("⇲", "1 of 32 active"),
        ("⏎→→→⏎", "step 14 of 21"),
        ("", "work-item 3: ↑ sums[3]"),
    ] {
        assert_shows(&desk.press(keys), &[wanted]);
    }
    assert_eq!(desk.foci.len(), 1);
}

#[test]
fn a_save_or_another_group_keeps_the_place_and_a_broken_save_the_picture() {
    let mut desk = Desk::new(SMALL);
    assert_shows(&desk.press("Dbbi37⏎"), &["group 1 of 2", "round 2", "▶10", "work-item 37, local 5"]);
    desk.save(&format!("// racy\n\n{SOURCE}"));
    assert_shows(
        &desk.press("~"),
        &["group 1 of 2", "round 2", "▶12", "work-item 37", "a replay may differ"],
    );
    let failed = Outcome { run: 5, save: 5, ..Outcome::failed(Mode::Measure, Diagnostic::input("no file")) };
    desk.app.receive(&Update::Outcome(Arc::new(failed)));
    assert_shows(&desk.press("→"), &["Debug [stale, from save 4]", "▶13", "no file"]);
    desk.save(&format!("// one group\n{SOURCE}"));
    assert_shows(&desk.press("~"), &["Debug sum  group 0 of 2", "round 2", "▶12"]);
}

#[test]
fn a_wrong_answer_to_a_prompt_says_what_would_do() {
    let mut desk = Desk::new(SMALL);
    assert_shows(&desk.press("DG2⏎"), &["there is no work-group 2", "the last is 1"]);
    assert_shows(&desk.press("⎋ix⏎"), &["`x` is no whole number"]);
    assert_shows(&desk.press("⎋g99⏎"), &["there is no line `99`", "choose from 1 to 14"]);
    assert_shows(&desk.press("⎋aoops⏎"), &["`oops`: no such name", "A removes it"]);
    assert!(!desk.press("A").contains("oops"));
}

#[test]
fn a_long_line_gives_way_to_its_statement_and_leaves_the_others_in_place() {
    let mut desk = Desk::new(SMALL);
    desk.save(&SOURCE.replace("if (me < s)", &format!("if (me < s) /* {} */", "größer ".repeat(9))));
    assert_shows(&desk.press("Dg11⏎→"), &["▶11 …", "*/ sums[me] += sums[me + s];", "┃ 10         barrier("]);
    assert_shows(&desk.press("3⏎"), &["11 │ …", "*/ sums[me] += sums[me + s];"]);
}

#[test]
fn the_help_has_the_debuggers_keys_and_fits() {
    insta::assert_snapshot!("help", Desk::new(SMALL).press("D?"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..crate::host::seeded::config() })]

    #[test]
    fn no_key_panics_at_any_size(keys in "[↑↓←→→⇲⎋⏎⏎nNoObBvAfD]{0,12}", width in 1..170u16, height in 1..50u16) {
        let mut desk = Desk::new(Rect::new(0, 0, width, height));
        for key in "⏎D".chars().chain(keys.chars()) {
            desk.press(&key.to_string());
        }
        prop_assert!(desk.foci.len() == 1);
    }
}
