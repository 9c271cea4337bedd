//! A ✓ and green are for what was checked, is current, and has no known fault.

use super::*;
use crate::results::{Grade, Inspection, Save, Status, VariantResult};

const CHECKED: &str =
    "//@ global 8\n//@ arg out[8]\n//@ expect out = i + 1\nkernel void a(global int *out) { out[0] = 1; }";

/// The finished run, with itself as the whole history.
fn run(source: &str, number: usize) -> Outcome {
    let outcome = Rig::new([("a", Kernel::writing(|id| id + 1))]).verify(source);
    recorded(Outcome { run: number, save: number, ..outcome })
}

fn recorded(outcome: Outcome) -> Outcome {
    let save = Save::of(&outcome, outcome.run, format!("save {}", outcome.save));
    Outcome { history: Arc::new(vec![save]), ..outcome }
}

fn check_of(run: &Outcome, finding: Option<&str>) -> Outcome {
    let has_findings = finding.is_some();
    let variant = VariantResult {
        status: if has_findings { Status::Mismatch } else { Status::Ok },
        diagnostics: finding.map(Diagnostic::kernel).into_iter().collect(),
        inspection: Some(Inspection {
            has_findings,
            has_race: has_findings,
            covers_races: true,
            covers_uninitialized: true,
            covers_unwritten_local_memory: false,
            is_partial: false,
        }),
        ..VariantResult::pending(run.variants[0].spec.clone())
    };
    Outcome { mode: Mode::Check, variants: vec![Arc::new(variant)], ..run.clone() }
}

fn show(app: &mut App, outcome: &Outcome) {
    app.receive(&Update::Outcome(Arc::new(outcome.clone())));
}

fn check(app: &mut App, outcome: &Outcome, finding: Option<&str>) {
    app.receive(&Update::Checked(Arc::new(check_of(outcome, finding))));
}

/// With the Variants and Saves panes in view.
fn app_after(outcome: &Outcome) -> App {
    let mut app = after("9");
    show(&mut app, outcome);
    app
}

fn text(app: &App) -> String {
    screen(app, 160, 30)
}

fn claims_success(app: &App) -> bool {
    let mut terminal = Terminal::new(TestBackend::new(160, 30)).unwrap();
    let frame = terminal.draw(|frame| app.draw(frame)).unwrap();
    let is_green = frame.buffer.content.iter().any(|cell| Some(cell.fg) == app.state.theme.good.fg);
    is_green || text(app).contains('✓') || text(app).replace("not verified", "").contains("verified")
}

#[test]
fn only_what_was_checked_is_verified() {
    let verified = app_after(&run(CHECKED, 3));
    assert!(["1/1 verified", "✓ a", "✓ save 3"].iter().all(|part| text(&verified).contains(part)));
    let ran = app_after(&run(&CHECKED.replace("//@ expect", "// no"), 3));
    assert!(
        ["1/1 ran", "○ a", "○ ran, but out is unchecked", "○ save 3"]
            .iter()
            .all(|part| text(&ran).contains(part))
    );
    assert!(claims_success(&verified) && !claims_success(&ran), "{}", text(&ran));
}

#[test]
fn a_race_counts_against_its_source_until_that_changes() {
    let first = run(CHECKED, 3);
    let mut app = app_after(&first);
    check(&mut app, &first, Some("data race on best"));
    assert!(
        !claims_success(&app) && text(&app).contains("✗ a      check: data race on best"),
        "{}",
        text(&app)
    );
    press(&mut app, "⎋", SMALL);
    assert!(!claims_success(&app) && app.state.problems().is_empty());
    show(&mut app, &run(CHECKED, 4));
    assert!(!claims_success(&app) && app.state.problems().len() == 1);
    assert_eq!(app.state.checks.amended(&app.state.latest).grade(), Grade::Failed);
    show(&mut app, &run(&CHECKED.replace("= 1;", "= 2;"), 5));
    assert!(claims_success(&app) && app.state.problems().is_empty());
    show(&mut app, &run(CHECKED, 6));
    assert!(!claims_success(&app));
}

#[test]
fn an_override_clears_a_race_only_with_a_clean_check_of_its_own() {
    let first = run(CHECKED, 3);
    let mut app = app_after(&first);
    check(&mut app, &first, Some("data race"));
    let steered = recorded(Outcome { overrides: vec!["local 1".into()], ..run(CHECKED, 4) });
    show(&mut app, &steered);
    assert!(!claims_success(&app));
    check(&mut app, &steered, None);
    assert!(text(&app).contains("1/1 verified"));
    show(&mut app, &run(CHECKED, 5));
    assert!(!claims_success(&app));
}

#[test]
fn a_clean_check_says_so_beside_any_other_message() {
    let wrong = run(&CHECKED.replace("i + 1", "i + 2"), 3);
    let mut app = app_after(&wrong);
    check(&mut app, &wrong, None);
    let screen = screen(&app, 80, 24);
    assert!(
        ["○ the check found no race", "barrier", "8 of 8 values"].iter().all(|part| screen.contains(part)),
        "{screen}"
    );
    assert!(!claims_success(&app));
}

#[test]
fn a_hanging_kernel_is_running_and_leaves_no_mark_of_success_when_cancelled() {
    let first = run(CHECKED, 3);
    let mut app = app_after(&first);
    let variants = vec![Arc::new(VariantResult::pending(first.variants[0].spec.clone()))];
    let hanging = Outcome { run: 4, save: 4, progress: Progress::Verifying, variants, ..first };
    show(&mut app, &hanging);
    assert!(text(&app).lines().next().unwrap().ends_with("running"));
    show(&mut app, &recorded(Outcome { progress: Progress::Cancelled, ..hanging }));
    assert!(!claims_success(&app) && text(&app).contains("stale, from save 3"), "{}", text(&app));
    assert!(text(&app).contains("· save 4"));
}

fn check_unasked(app: &mut App, check: Outcome) {
    app.receive(&Update::CheckedUnasked(Arc::new(check)));
}

fn is_green(app: &App, mark: &str) -> bool {
    let mut terminal = Terminal::new(TestBackend::new(80, 24)).unwrap();
    let frame = terminal.draw(|frame| app.draw(frame)).unwrap();
    let mut rows = frame.buffer.content.iter().skip(80);
    rows.any(|cell| cell.symbol() == mark && Some(cell.fg) == app.state.theme.good.fg)
}

#[test]
fn a_variant_turns_green_only_once_the_unasked_check_is_clean() {
    let (first, mut app) = (run(CHECKED, 3), after(""));
    app.state.settings.checks_unasked = true;
    show(&mut app, &first);
    let waiting = screen(&app, 80, 24);
    assert!(waiting.lines().next().unwrap().ends_with("checking") && waiting.contains(" checking… ┓"));
    assert!(waiting.contains("✓ a") && !is_green(&app, "✓"), "{waiting}");
    check_unasked(&mut app, check_of(&first, None));
    assert!(screen(&app, 80, 24).contains(" checked: clean ┓") && is_green(&app, "✓"));
    assert!(app.state.problems().is_empty() && !screen(&app, 80, 24).contains("found no"));

    let second = run(&CHECKED.replace("= 1;", "= 2;"), 4);
    show(&mut app, &second);
    let mut racy = check_of(&second, Some("data race on out"));
    Arc::make_mut(&mut racy.variants[0]).diagnostics[0].location =
        Some(Location::line("<stdin>".into(), 4, "x"));
    check_unasked(&mut app, racy);
    let told = ["✗ check failed on line 4", "✗ a      check, line 4: data race on out", "<stdin>:4:1: "];
    assert!(told.iter().all(|part| text(&app).contains(part)) && !claims_success(&app), "{}", text(&app));
}

#[test]
fn an_unasked_check_does_not_clear_what_oclgrind_has_found() {
    let first = run(CHECKED, 3);
    let mut app = app_after(&first);
    check(&mut app, &first, Some("uninitialized value"));
    let again = run(CHECKED, 4);
    show(&mut app, &again);
    check_unasked(&mut app, check_of(&again, None));
    assert!(!claims_success(&app), "{}", text(&app));
}

#[test]
fn a_fault_of_one_variant_leaves_another_green_that_was_checked_itself() {
    let source = format!("{CHECKED}\nkernel void b(global int *out) {{ out[0] = 1; }}");
    let both = Rig::new(["a", "b"].map(|name| (name, Kernel::writing(|id| id + 1)))).verify(&source);
    let both = recorded(Outcome { run: 3, ..both });
    let (mut app, mut found) = (after(""), check_of(&both, Some("data race")));
    show(&mut app, &both);
    let second = VariantResult::pending(both.variants[1].spec.clone());
    found.variants.push(Arc::new(second.clone()));
    check_unasked(&mut app, found.clone());
    assert!(text(&app).contains("✗ a") && text(&app).contains("○ b"), "{}", text(&app));
    let inspection = check_of(&both, None).variants[0].inspection;
    found.variants[1] = Arc::new(VariantResult { status: Status::Ok, inspection, ..second });
    check_unasked(&mut app, found);
    assert!(text(&app).contains("✗ a") && text(&app).contains("✓ b"), "{}", text(&app));
}
