//! A sweep's answer and its list, the local sizes, and a tune.

use super::*;
use crate::output::lead;
use crate::results::Change;
use crate::results::tuning::{SearchEnd, TimedPoint, Tuning};
use crate::variants::VariantKey;

const KERNEL: &str = "kernel void k(global int *out) { out[0] = T + U + V; }";

/// `T=20` is the fastest, with `T=21` beside it, and `T=7` is wrong.
fn swept(sweep: &str) -> Outcome {
    let kernel = Kernel::new(|item| item.write("out", item.id, i32::from(item.macros["T"] == 7)));
    let kernel = kernel.timed(|macros, sample| {
        let steps = if macros["T"] == 21 { 0 } else { macros["T"].abs_diff(20) };
        Ok(1_000_000 + 300_000 * u64::from(steps) + 100 * (sample as u64 % 7))
    });
    let source = format!("//@ global 1\n//@ arg out[1]\n//@ expect out = 0\n{sweep}\n{KERNEL}");
    Outcome { run: 3, save: 3, ..Rig::new([("k", kernel)]).measure(&source) }
}

fn long_sweep() -> Outcome {
    swept(&format!("//@ define T in {}", human::join(1..=30, ", ")))
}

fn showing(outcome: Outcome) -> App {
    let mut app = after("");
    app.receive(&Update::Outcome(Arc::new(outcome)));
    app.take_effects();
    app
}

/// Its hint.
fn refusal_of_w(app: &mut App) -> String {
    assert!(commands(app, "w", SMALL).is_empty());
    app.notice.take().unwrap().hint.unwrap().to_string()
}

fn selected(app: &App) -> &str {
    &app.state.variant().unwrap().name
}

fn listed(app: &App) -> Vec<&str> {
    app.state.listing().variants().map(|id| app.state.shown().variants[id].name.as_str()).collect()
}

#[test]
fn a_long_sweep_is_cut_to_its_leaders_and_keeps_its_baseline_and_its_failure() {
    let mut app = showing(long_sweep());
    assert!(["k[T=20]", "k[T=21]"].contains(&selected(&app)));
    assert_eq!(listed(&app)[12..], ["k[T=1]", "k[T=7]"]);
    let top = screen(&app, 80, 24);
    for text in ["✗ 1 failed", "★ best of 29: k[T=2", "tied with it: k[T=2", "w keep"] {
        assert!(top.contains(text), "{top}");
    }
    press(&mut app, "⇲", SMALL);
    assert!(screen(&app, 80, 24).contains("16 more: 16 slower; A lists all"), "{}", screen(&app, 80, 24));
}

#[test]
fn the_selection_stays_on_its_variant_through_sorting_and_cutting() {
    let mut app = showing(long_sweep());
    press(&mut app, "AS", SMALL);
    assert_eq!((listed(&app).len(), listed(&app)[1]), (30, "k[T=2]"));
    press(&mut app, "⇲.↓", SMALL);
    assert_eq!(selected(&app), "k[T=2]");
    press(&mut app, "SA", SMALL);
    assert_eq!((selected(&app), listed(&app).len()), ("k[T=2]", 15));
    app.receive(&Update::Outcome(Arc::new(Outcome { run: 4, ..long_sweep() })));
    assert!(screen(&app, 80, 24).contains("▸✓ k[T=2] "), "{}", screen(&app, 80, 24));
}

#[test]
fn long_names_keep_their_values_and_the_foot_tells_how_one_differs_from_the_best() {
    let app = showing(swept(
        "//@ define A_VERY_LONG_NAME in 1\n//@ define ANOTHER_ONE in 2\n//@ define T in 18, 19, 20",
    ));
    let screen = screen(&app, 80, 24);
    for text in ["▸✓ [1,2,18] ", "k[A_VERY_LONG_NAME=1,ANOTHER_ONE=2,T=20]", "the best with T=18"] {
        assert!(screen.contains(text), "{screen}");
    }
}

#[test]
fn w_keeps_the_selected_point_and_otherwise_writes_the_settings() {
    let mut app = showing(swept("//@ define T in 18, 19, 20"));
    assert!(matches!(commands(&mut app, "S↑w", SMALL)[..], [_, Command::Keep(_, 1, _)]));
    assert!(matches!(commands(&mut after(""), "w", SMALL)[..], [Command::Write(_)]));
}

#[test]
fn w_pins_no_point_that_nobody_has_selected() {
    let mut app = showing(swept("//@ define T in 18, 19, 20"));
    assert!(!screen(&app, 80, 24).contains("w keep"));
    assert!(matches!(commands(&mut app, "w", SMALL)[..], [Command::Write(_)]));
    press(&mut app, "↓", SMALL);
    assert!(screen(&app, 80, 24).contains("w keep"));

    // The best of a long sweep is not selected in the short one of the next save.
    let mut app = showing(long_sweep());
    app.receive(&Update::Outcome(Arc::new(Outcome {
        run: 4,
        save: 4,
        ..swept("//@ define T in 19, 20, 21")
    })));
    assert!(matches!(commands(&mut app, "w", SMALL)[..], [Command::Write(_)]));
}

/// The long sweep, in which this point has overtaken all others.
fn led_by(name: &str, run: usize) -> Arc<Outcome> {
    let mut outcome = Outcome { run, ..long_sweep() };
    for variant in outcome.variants.iter_mut().map(Arc::make_mut) {
        variant.timing = fixture::timing(if variant.name == name { 100_000 } else { 1_000_000 });
    }
    outcome.rank();
    Arc::new(outcome)
}

#[test]
fn the_selection_follows_the_best_until_the_user_chooses() {
    let mut app = showing(long_sweep());
    app.receive(&Update::Outcome(led_by("k[T=25]", 4)));
    assert_eq!(selected(&app), "k[T=25]");
    app.receive(&Update::Sharpened(led_by("k[T=26]", 4)));
    assert!(matches!(commands(&mut app, "w", SMALL).last(), Some(Command::Keep(_, 25, _))));
    press(&mut app, "↓↑", SMALL);
    app.receive(&Update::Sharpened(led_by("k[T=27]", 4)));
    app.receive(&Update::Outcome(led_by("k[T=28]", 5)));
    assert_eq!(selected(&app), "k[T=26]");
}

#[test]
fn a_save_without_variants_leaves_the_earlier_lead_on_show() {
    let mut app = showing(long_sweep());
    let best = selected(&app).to_owned();
    let mistyped = Outcome::failed(Mode::Measure, Diagnostic::input("there is no directive `gloabl`"));
    app.receive(&Update::Outcome(Arc::new(Outcome { run: 4, save: 4, ..mistyped })));
    assert_eq!(selected(&app), best);
    for pane in "1234567890".chars() {
        press(&mut app, &pane.to_string(), SMALL);
        assert!(screen(&app, 160, 48).contains("gloabl"), "{pane}");
    }
}

#[test]
fn the_best_local_size_is_named_and_kept_as_a_plain_size() {
    let source =
        "//@ global 4\n//@ arg out[4]\nkernel void k(global int *out) {}\nkernel void j(global int *out) {}";
    let mut rig = Rig::new([("k", Kernel::writing(|id| id)), ("j", Kernel::writing(|id| id))]);
    let mut app = showing(Outcome { run: 3, ..rig.measure(source) });
    press(&mut app, "↓L", SMALL);
    rig.overrides = app.state.settings.overrides.clone();
    let mut outcome = Outcome { run: 4, overrides: rig.overrides.clone(), ..rig.measure(source) };
    for variant in outcome.variants.iter_mut().map(Arc::make_mut) {
        let times = [("j[lx=1]", 900_000), ("j[lx=2]", 500_000), ("j[lx=4]", 500_100), ("k[lx=1]", 100_000)];
        let ns = times.iter().find(|(name, _)| *name == variant.name).map_or(1_000_000, |(_, ns)| *ns);
        (variant.timing, variant.verdict) = (fixture::timing(ns), None);
    }
    outcome.rank();
    app.receive(&Update::Outcome(Arc::new(outcome)));
    let notice = app.notice.clone().unwrap().message;
    assert!(
        notice.starts_with("best local size for j: 2, at 50") && notice.contains("; tied: 4;"),
        "{notice}"
    );
    let Some(Command::Keep(_, _, overrides)) = commands(&mut app, "w", SMALL).pop() else { panic!() };
    assert_eq!(overrides, ["kernel j", "local 2"]);
}

#[test]
fn a_space_that_is_too_large_offers_the_tune() {
    let values = human::join(1..=200, ", ");
    let mut app =
        showing(swept(&["T", "U", "V"].map(|name| format!("//@ define {name} in {values}")).join("\n")));
    assert!(screen(&app, 80, 24).contains("too large to sweep. Press T to tune it by a search."));
    assert_eq!(refusal_of_w(&mut app), "T tunes it, for w to keep the winner");
    assert!(matches!(commands(&mut app, "T", SMALL)[..], [Command::Tune]));
    let mut unswept = after("T");
    assert_eq!(unswept.notice.take().unwrap().message, "there is nothing to tune");
}

#[test]
fn a_search_shows_its_best_and_goes_on_to_confirm_that_when_it_is_stopped() {
    let start = swept("//@ define T in 1");
    let point = |template: &str, ns| {
        Some(TimedPoint { key: VariantKey { template: template.into(), ..VariantKey::default() }, ns })
    };
    let tuning = Tuning {
        space: 5000,
        most_points: Some(200),
        tried: 57,
        baseline: point("own", 3e6),
        leader: point("fast", 1e6),
        ..Tuning::default()
    };
    let searching = Outcome { progress: Progress::Searching, tuning: Some(tuning.into()), ..start.clone() };
    let mut moved = showing(searching.clone());
    press(&mut moved, "d⏎", SMALL);
    assert!(moved.notice.unwrap().message.contains("ended the tune, whose best was fast"));

    let mut app = showing(searching);
    let shown = screen(&app, 80, 24);
    assert!(shown.contains("57 of 200 points") && shown.contains("1.00 ms, about 3.00× as fast"), "{shown}");
    assert!(matches!(commands(&mut app, "wTcx", SMALL)[..], [Command::Refresh(_)]));
    app.receive(&Update::Outcome(Arc::new(Outcome { run: 4, save: 4, ..start })));
    assert!(app.notice.unwrap().message.contains("ended the tune, whose best was fast"));
}

/// The app after `L` on a file with these sizes, and the run that it has asked for.
fn after_l(sizes: &str) -> (App, Outcome) {
    let source = format!("{sizes}\n//@ arg out[1]\nkernel void k(global int *out) {{}}");
    let mut rig = Rig::new([("k", Kernel::new(|item| item.write("out", 0, 1)))]);
    let mut app = showing(Outcome { run: 3, ..rig.measure(&source) });
    commands(&mut app, "L", SMALL);
    rig.overrides = app.state.settings.overrides.clone();
    let outcome = Outcome { run: 4, overrides: rig.overrides.clone(), ..rig.measure(&source) };
    (app, outcome)
}

#[test]
fn the_baseline_of_a_local_sweep_is_the_size_that_the_variant_had() {
    for (sizes, own) in [
        ("//@ global 16\n//@ local 8", vec![8]),
        ("//@ global 24\n//@ local 6", vec![6]),
        ("//@ global 12, 8\n//@ local 3, 2", vec![3, 2]),
        ("//@ global 4, 4, 4\n//@ local 4, 2, 2", vec![4, 2, 2]),
        ("//@ let w = 3\n//@ global 12\n//@ local w", vec![3]),
    ] {
        let (mut app, outcome) = after_l(sizes);
        let baseline = outcome.baseline_of(outcome.variants.last().unwrap()).unwrap();
        assert_eq!(baseline.plan.as_ref().unwrap().first_launch().local, Some(own), "{sizes}");

        // Nor does a second sweep start from the point that is selected by then.
        let first = outcome.overrides[0].clone();
        app.receive(&Update::Outcome(Arc::new(outcome)));
        press(&mut app, "↓L", SMALL);
        assert!(app.state.settings.overrides.contains(&first), "{:?}", app.state.settings.overrides);
    }
}

#[test]
fn a_local_sweep_says_that_it_has_not_timed_the_drivers_choice() {
    let (mut app, outcome) = after_l("//@ global 16\n//@ local auto");
    assert_eq!(outcome.variants[0].name, "k[lx=16]");
    app.receive(&Update::Outcome(Arc::new(outcome)));
    assert!(app.notice.unwrap().message.contains("`local auto` was not timed"));
}

#[test]
fn w_never_writes_the_sweep_of_local_sizes() {
    let (mut app, done) = after_l("//@ global 16\n//@ local 8");
    for (outcome, hint) in [
        (Outcome { progress: Progress::Building, variants: Vec::new(), ..done.clone() }, "wait"),
        (Outcome { progress: Progress::Measuring(0.5), ..done.clone() }, "wait"),
        (Outcome { progress: Progress::Cancelled, ..done }, "select one"),
    ] {
        app.receive(&Update::Outcome(Arc::new(outcome)));
        assert!(refusal_of_w(&mut app).starts_with(hint));
    }
}

#[test]
fn an_unconfirmed_tune_keeps_nothing_and_leaves_the_figures_to_its_list() {
    let finalists = swept("//@ define T in 19, 20");
    let point = |id: usize, ns| Some(TimedPoint { key: finalists.variants[id].key().clone(), ns });
    let (baseline, leader) = (point(0, 21e6), point(1, 7e6));
    let tuning =
        Tuning { space: 5000, tried: 9, end: Some(SearchEnd::Points), baseline, leader, ..Tuning::default() };
    for (progress, hint) in [
        (Progress::Measuring(0.5), "wait until it is confirmed"),
        (Progress::Cancelled, "r confirms its best"),
    ] {
        let mut app = showing(Outcome { progress, tuning: Some(tuning.clone().into()), ..finalists.clone() });
        let shown = screen(&app, 80, 24);
        assert!(shown.contains("not confirmed: k[T=20]") && !shown.contains("7.00 ms"), "{shown}");
        assert_eq!(refusal_of_w(&mut app), hint);
    }
}

#[test]
fn a_tune_without_a_right_point_offers_no_best() {
    let tuning = Tuning { space: 5000, tried: 9, end: Some(SearchEnd::Points), ..Tuning::default() };
    let mut app = showing(Outcome { tuning: Some(tuning.into()), ..swept("//@ define T in 7") });
    let shown = screen(&app, 80, 24);
    assert!(shown.contains("None is right") && !shown.contains("searches on"), "{shown}");
    assert_eq!(refusal_of_w(&mut app), "the Log says what it has tried");
}

#[test]
fn a_tie_that_rests_on_launch_jitter_says_so() {
    let answers = |times: [u64; 2]| {
        let mut outcome = swept("//@ define T in 19, 20");
        for (variant, ns) in outcome.variants.iter_mut().map(Arc::make_mut).zip(times) {
            (variant.timing, variant.verdict) = (fixture::timing(ns), None);
        }
        outcome.rank();
        [lead::answers(&outcome).join("\n"), screen(&showing(outcome), 80, 24)]
    };
    for text in answers([100, 220]) {
        assert!(text.contains("within 150 ns of it, which is too short to tell: k[T=20]"), "{text}");
    }
    for text in answers([500_000, 500_100]) {
        assert!(text.contains("tied with it") && !text.contains("too short to tell"), "{text}");
    }
}

#[test]
fn a_heading_names_the_earlier_run_in_whole_words() {
    for (since, heading) in [("save 2", "vs save 2"), ("let lx in 64, 1, 2, 4", "vs last run")] {
        let mut outcome = swept("//@ define T in 19, 20");
        let variant = Arc::make_mut(&mut outcome.variants[0]);
        variant.change = Some(Change {
            since: since.into(),
            is_unchanged: true,
            has_new_sizes: false,
            has_new_output: false,
            comparison: None,
        });
        let shown = screen(&showing(outcome), 80, 24);
        assert!(shown.contains(heading), "{shown}");
    }
}
