//! The screens and keys of `clplay learn`.

use std::fs;
use std::sync::Arc;

use ratatui::layout::Rect;
use tempfile::TempDir;

use super::{SMALL, app_with, press, screen};
use crate::course::StudentFolder;
use crate::diagnostic::{Diagnostic, Location};
use crate::lang::expr::Binary;
use crate::results::profile::Budget;
use crate::results::{Criterion, Mark, Outcome, Trial};
use crate::run::fake::{Kernel, Rig};
use crate::session::Update;
use crate::source::SourceFile;
use crate::tui::app::App;
use crate::tui::lesson::{COURSE_KEYS, Lesson};
use crate::tui::{keys, panes};

const EXERCISE: &str = "\
// Ones: fill a buffer.
//
// Each work-item writes one element. This paragraph is long enough to be
// wrapped, wherever its own lines end.
//     out[i] = 1

//@ let n = 4
//@ global n
//@ arg out[n]
//@ expect out = 1

//@ hint \"Use the global id.\"
//@ hint \"Write 1.\"

kernel void ones(global int *out) {
    out[0] = 0;
}
";

/// The first of three exercises, whose file has been edited and has run well.
fn lesson(exercise: &str) -> (App, TempDir) {
    let root = tempfile::tempdir().unwrap();
    let (course, mine) = (root.path().join("week"), root.path().join("mine"));
    fs::create_dir_all(course.join("solutions")).unwrap();
    for name in ["a_ones.cl", "b_more.cl", "c_last.cl"] {
        fs::write(course.join(name), exercise).unwrap();
    }
    let solve = |text: &str| text.replace("[0] = 0", "[get_global_id(0)] = 1");
    fs::write(course.join("solutions/a_ones.cl"), solve(exercise)).unwrap();
    let lesson = Lesson::first(StudentFolder::open(Some(&mine), Some(&course), &mut Vec::new()).unwrap());
    let answer = solve(&lesson.exercise().given);
    fs::write(lesson.file(), &answer).unwrap();
    let mut app = app_with(panes::all());
    app.teach(lesson);
    let outcome = Rig::new([("ones", Kernel::writing(|_| 1))]).verify(&answer);
    app.receive(&Update::Outcome(Arc::new(Outcome { run: 3, save: 3, ..outcome })));
    app.refresh(SMALL);
    (app, root)
}

fn open(app: &App) -> &Lesson {
    app.state.lesson.as_ref().unwrap()
}

fn receive(app: &mut App, mark: Mark) {
    let source = Some(Arc::new(SourceFile::read(&open(app).file(), None).unwrap()));
    app.receive(&Update::Marked(Arc::new(Mark { source, ..mark })));
}

fn failed(criterion: Criterion, reason: &str) -> Mark {
    Mark { failed: Some(criterion), diagnostics: vec![Diagnostic::kernel(reason)], ..Mark::default() }
}

fn after(app: &mut App, keys: &str) -> String {
    press(app, keys, SMALL);
    screen(app, 80, 24)
}

#[test]
fn a_failure_at_another_size_is_told_and_can_be_run() {
    let (mut app, _root) = lesson(EXERCISE);
    let trial = Some(Trial { overrides: vec!["let n = 37".into()], seed: 5 });
    receive(&mut app, Mark { trial, ..failed(Criterion::OtherSizes, "out[4] was never written") });
    insta::assert_snapshot!("other_size", after(&mut app, ""));
    assert_eq!(press(&mut app, "i", SMALL), 1);
    let settings = &app.state.settings;
    assert_eq!((&settings.overrides[..], settings.run.seed), (&["let n = 37".to_owned()][..], 5));
    press(&mut app, "u", SMALL);
    assert_eq!((app.state.settings.overrides.len(), app.state.settings.run.seed), (0, 0));
}

#[test]
fn a_budget_is_told_by_its_figure_and_edited_directives_are_pointed_out() {
    let (mut app, _root) = lesson(EXERCISE);
    let file = open(&app).file();
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("n = 4", "n = 1")).unwrap();
    let at = Location::line("a_ones.cl".into(), 1, "");
    let budget = Budget { at, subject: "barriers".into(), figure: 12.0, relation: Binary::Less, limit: 4.0 };
    receive(&mut app, Mark { budgets: vec![budget], ..failed(Criterion::Budget, "the whole answer") });
    insta::assert_snapshot!("over_budget", after(&mut app, ""));
}

#[test]
fn a_wide_screen_shows_whole_lines_of_code() {
    let line = format!("// {} end", "-".repeat(69));
    assert!(screen(&lesson(&format!("{EXERCISE}{line}\n")).0, 120, 35).contains(&line));
}

#[test]
fn success_names_the_next_key_and_opens_the_solution() {
    let (mut app, _root) = lesson(EXERCISE);
    assert!(after(&mut app, "s").contains("once you have solved it"));
    receive(&mut app, Mark::default());
    insta::assert_snapshot!("solved", after(&mut app, "⎋"));
    insta::assert_snapshot!("solved_wide", screen(&app, 120, 35));
    insta::assert_snapshot!("list", after(&mut app, "l↓"));
    let solution = after(&mut app, "s");
    assert!(solution.contains("A solution of a_ones") && !solution.contains("//@ hint"), "{solution}");

    // Buffers has its own use for `n`.
    assert!(after(&mut app, "3n").contains("Press 1, then n") && open(&app).destination.is_none());
    press(&mut app, "1n", SMALL);
    assert_eq!(open(&app).destination, Some(1));
    assert_eq!(Lesson::first(app.state.lesson.take().unwrap().folder).at, 1);
}

#[test]
fn hints_come_one_at_a_time_and_reading_them_again_gives_none_away() {
    let (mut app, _root) = lesson(EXERCISE);
    assert!(!after(&mut app, "T").contains("Hint"));
    assert!(!after(&mut app, "⎋h⎋h").contains("Hint 2"));
    insta::assert_snapshot!("hints", after(&mut app, "hh"));
}

#[test]
fn the_last_exercise_leads_back_to_one_that_was_skipped() {
    let (mut app, _root) = lesson(EXERCISE);
    assert!(after(&mut app, "p").contains("this is the first exercise"));
    press(&mut app, "l⇲⏎", SMALL);
    let last = app.state.lesson.take().unwrap().into_destination().unwrap();
    assert_eq!((last.at, last.next()), (2, Some(0)));
}

#[test]
fn a_mark_does_not_outlive_its_save() {
    let (mut app, _root) = lesson(EXERCISE);
    receive(&mut app, Mark::default());
    fs::write(open(&app).file(), "broken").unwrap();
    let next = Outcome { run: 4, save: 4, ..Outcome::clone(&app.state.latest) };
    app.receive(&Update::Outcome(Arc::new(next)));
    let screen = after(&mut app, "");
    assert!(screen.contains("0 of 3 solved") && !screen.contains("Solved!"), "{screen}");
}

#[test]
fn each_reset_keeps_a_copy() {
    let (mut app, _root) = lesson(EXERCISE);
    let file = open(&app).file();
    for text in ["first try", "second try"] {
        fs::write(&file, text).unwrap();
        press(&mut app, "XX", SMALL);
        assert_eq!(fs::read_to_string(&file).unwrap(), open(&app).exercise().given);
    }
    let copies =
        [1, 2, 3].map(|number| fs::read_to_string(file.with_extension(format!("cl.{number}.bak"))).ok());
    assert_eq!(copies, [Some("first try".into()), Some("second try".into()), None]);
}

#[test]
fn a_long_task_is_cut_with_a_sign_and_its_title_stays_beside_every_pane() {
    let (mut app, _root) = lesson(&EXERCISE.replace("//     out[i] = 1\n", &"//     a row\n".repeat(30)));
    for key in "1234567890D".chars() {
        let screen = after(&mut app, &key.to_string());
        assert!(screen.contains("\n Ones: fill a buffer.") && screen.contains("T shows all"), "{screen}");
    }
}

#[test]
fn no_page_panics_on_a_tiny_screen() {
    let (mut app, _root) = lesson(EXERCISE);
    receive(&mut app, Mark::default());
    for (width, height) in [(1, 1), (30, 10), (31, 3), (200, 10)] {
        for key in "l⇲↑hh⇲s⇲→T?⎋0".chars() {
            press(&mut app, &key.to_string(), Rect::new(0, 0, width, height));
            assert_ne!(screen(&app, width, height), "");
        }
    }
}

#[test]
fn the_keys_are_in_the_help_and_in_the_manual() {
    let manual = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/course.md"));
    let help = after(&mut lesson(EXERCISE).0, "?");
    for line in keys::help(COURSE_KEYS) {
        assert!(help.contains(line.what), "{help}");
        assert!(line.keys.iter().all(|key| manual.contains(&format!("`{key}`"))), "{}", line.what);
    }
}
