//! Steps with logic on the host: `until`, values from buffers, `fill`, `copy`, pointers and named arguments.

use serde_json::{Value, json};

use crate::export::assert_reproduces;
use crate::support::{Finished, Project};

/// One program for all, so that it is compiled once.
const KERNELS: &str = "
typedef struct { int id; float mass; short tag; } Body;
kernel void add(global int *x, int amount) { x[get_global_id(0)] += amount; }
kernel void next(global const int *from, global int *to) { to[get_global_id(0)] = from[get_global_id(0)] + 1; }
kernel void gain(global const int *by, global int *x) { x[get_global_id(0)] *= by ? by[get_global_id(0)] : -1; }
kernel void blind(global const int *by, global int *x) { x[get_global_id(0)] = by[get_global_id(0)]; }
kernel void before(global int *x, global int *y) { y[get_global_id(0)] = x[(int)get_global_id(0) - 1]; }
kernel void lanes(global int4 *v, int4 each) { v[get_global_id(0)] += each; }
kernel void weigh(global Body *bodies, Body other) { bodies[get_global_id(0)].mass += other.mass; }
kernel void turn(global int *x, local int *spare) {
    spare[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = spare[get_local_size(0) - 1 - get_local_id(0)];
}
";

/// Directives are separated by `;`, and so is each on a line of its own, from the first on.
fn source(directives: &str) -> String {
    directives.split(';').map(|line| format!("//@ {}\n", line.trim())).collect::<String>() + KERNELS
}

fn project(directives: &str) -> Project {
    Project::portable_with(&source(directives))
}

fn errors(run: &Finished) -> Vec<String> {
    let all = run.diagnostics().into_iter().filter(|own| own["severity"] == "error");
    all.map(|own| own["message"].as_str().unwrap().to_owned()).collect()
}

/// Each variant checks itself.
const RIGHT: &str = "
    global 4; arg x[4] = iota; arg s[1] = 2;
    variant until_met; repeat 1M as t; run add(x, t); until x[0] >= 6; expect x = i + 6; expect x[0 : 1] = t + 3;
    variant counted; run add(s, 1); repeat s[0] as t; run add(x, t + s[0]); end; expect x = i + 12;
        arg s[4] = 2; scratch s;
    variant odd_swaps; arg y[4]; scratch y; repeat 9; run next(x, y); swap x, y; until x[0] == 3; expect x = i + 3;
    variant even_swaps; arg y[4]; scratch y; repeat 9; run next(x, y); swap x, y; until x[3] == 7; expect x = i + 4;
    variant sizes; scratch s; global 1; run add(s, 1); global s[0] - 1; offset s[0] / 3; run add(x, 10);
        expect x = [0, 11, 12, 3];
    variant empty_range; global s[0] - 2; run add(x, 10); global 4; run add(x, 1); expect x = i + 1;
    variant groups; scratch s; global 1; run add(s, 0); global 4; local s[0]; run turn(x, s[0]); expect x = [1, 0, 3, 2];
    variant totals; run add(x, sum(x)); run add(x, max(x) - min(x) + sum(k, 2, x[k])); expect x = i + 22;
    variant lets; let last = x[3]; run add(x, last); run add(x, -2 * last); expect x = i - 9;
    variant arg_between; run add(x, 1); arg amount = x[0] * 5; run add; expect x = i + 6;
    variant restated; arg y[4]; arg v = 1; run add(x, v); arg v = 2; fill y = v; arg v = 7;
        repeat 9; run add(x, 2); until x[0] >= v; arg v = 100; run add(x, v); expect x = i + 107; expect y = 2;
    variant longer; arg y[8] = 5 * i; swap x, y; run add(y, x[7] + len(x)); expect y = i + 43;
    variant functions; run add(x, -3); global round_up(x[3] + 1, 4); run add(x, ceil_div(x[0], 2) + (1 << x[3] + 3));
        expect x = i + 4;
    variant listed; arg first = [5, 6, 7, 8]; let m = first[0] - 1; arg y[m]; copy first to x; run next(x, y);
        expect y = i + 6;
    variant table; arg steps = [1, 10, 100]; repeat 3 as t; run add(amount = steps[t]); end; expect x = i + 111;
    variant transfers; arg y[4]; arg z[6]; fill z = 7; fill y = x[3]; run next(y, x); copy x to z;
        expect z = i < 4 ? 4 : 7; expect y = 3; expect x = 4;
    variant pointers; global 2; run add(x + 2, 10); run before(x + 1, x + 2 - 0); expect x = [0, 1, 0, 1];
    variant moving_pointer; global 1; repeat 4 as t; run add(x + t, t); end; run add(x + x[1], 5);
        expect x = [0, 2, 9, 6];
    variant null; run gain(NULL, x); arg by = NULL; run gain; run gain(x = x, by = NULL); expect x = -i;
    variant vectors; arg v[4]; fill v = [1, x[1], 3, 4]; run lanes(v, v[0]); run lanes(each = x[2]);
        expect v = lane == 1 ? 4 : 2 * lane + 4;
    variant structs; arg bodies[4]; fill bodies = {id: 1, mass: 2, tag: 3}; run weigh(other = {mass: 0.5});
        expect bodies = {id: 1, mass: 2.5, tag: 3}";

#[test]
fn every_form_gives_the_right_values_on_pocl() {
    let run = Project::with(&source(RIGHT)).run(&["--time", "0.05"]).exits(0);
    assert_eq!(run.column("status"), ["ok"; 21]);
    let looping = run.variant("until_met");
    assert_eq!((&looping["steps"][0]["launches"], &looping["waits"]["count"]), (&json!(4), &json!(4)));
    assert!(looping["waits"]["median_ns"].as_f64().unwrap() > 0.0);
    assert_eq!(run.variant("transfers")["transfers"]["count"], 3);
    assert_eq!(run.variant("empty_range")["steps"][0]["launches"], 0);
    // Nothing changes the table, so the host has it at hand.
    assert_eq!(run.variant("table")["waits"], Value::Null);
}

#[test]
fn every_form_is_checked_and_profiled() {
    let project = project(RIGHT);
    let checked = project.clplay(&["check", "k.cl", "--builtin", "--json"]).exits(0);
    assert_eq!((checked.column("status"), checked.diagnostics()), (vec!["ok".to_owned(); 21], vec![]));
    assert_eq!(checked.variant("odd_swaps")["steps"][0]["launches"], 3);

    let profiled = project.clplay(&["profile", "k.cl", "--once", "--json"]).exits(0);
    let stores = |name| profiled.variant(name)["profile"]["totals"]["global_store_requests"].clone();
    assert!(profiled.json()["variants"].as_array().unwrap().iter().all(|own| own["profile"].is_object()));
    assert_eq!(["until_met", "empty_range", "transfers"].map(stores), [4, 1, 1].map(Value::from));
}

#[test]
fn both_exports_take_every_form() {
    let outputs = "arg_between/x counted/x empty_range/x even_swaps/x functions/x groups/x lets/x listed/x listed/y longer/y moving_pointer/x null/x \
        odd_swaps/x pointers/x restated/x restated/y sizes/x structs/bodies table/x totals/x transfers/x transfers/y transfers/z \
        until_met/x vectors/v";
    let [c, python] =
        assert_reproduces(&Project::with(&source(RIGHT)), &[], &outputs.split(' ').collect::<Vec<_>>());
    assert!(c.contains("if ((peek_int(&session, device_x, host_x, 0) >= 6) != 0) break;"), "{c}");
    assert!(python.contains("device_x, device_y = device_y, device_x"), "{python}");
}

#[test]
fn steps_that_cannot_go_on_name_their_line() {
    let cases = [
        ("repeat 5; run add(x, 1); until x[0] < 0", "`x[0] < 0` is still false after 5 rounds"),
        (
            "arg y[1]; repeat 5; run add(x, 1); until y[0] == 0",
            "y[0] is read here before any step has written it",
        ),
        ("repeat 5; run add(x, 1); until max(z) < 1; arg z[2] as float", "z[0] is read here"),
        ("arg y[4]; copy y to x; repeat 5; run add(x, 0); until x[1]", "x[1] is read here"),
        ("run add(x, 7); run add(x, x[x[0]])", "in `x[x[0]]`, the index 7 is out of range for x[4]"),
        ("run add(x, 0); run add(x, 1 / x[0])", "`1 / x[0]` has no value at this step"),
        (
            "run add(x, 1); run add(x, x[0] / 2.0)",
            "`x[0] / 2.0` comes to 0.5 at this step, but must fit an int",
        ),
        (
            "run add(x, -1); global x[0]; run add(x, 1)",
            "`x[0]` comes to -1 at this step, but must be a whole",
        ),
        (
            "run add(x, 4); run add(x + x[0], 1)",
            "comes to 4 at this step, but must be a whole number from 0 to 3",
        ),
    ];
    let variants = cases.iter().enumerate().map(|(at, (steps, _))| format!("; variant v{at}; {steps}"));
    let run =
        project(&format!("global 4; arg x[4] = iota{}", variants.collect::<String>())).once(&[]).exits(1);
    assert_eq!(run.column("status"), ["mismatch"; 9]);
    cases.iter().for_each(|(_, message)| drop(run.says(message)));
    assert_eq!(run.says("still false")["line"], 6);
}

#[test]
fn mistakes_in_steps_are_refused_with_a_fix() {
    let cases = [
        ("run add(amuont = 1)", "did you mean `amount`?"),
        ("run add(x, x = x)", "`x` is given twice"),
        ("run add(x + 4, 1)", "this points at x[4], but x has 4 elements"),
        ("let n = 1; run add(n + x, 1)", "pass NAME, NAME + OFFSET or NULL"),
        ("fill x = iota; run add(x, 1)", "a `fill` gives every element the same value"),
        ("arg y = NULL; copy x to y; run add(x, 1)", "`y` is NULL, but a step"),
        ("fill x = 0.5; run add(x, 1)", "0.5 does not fit `x`"),
        ("arg y[3]; copy x to y; run add(x, 1)", "`x` has 4 elements, but `y` has room for 3"),
        (
            "arg v[4] = 0; run lanes(v, 0); copy v to x; run add(x, 1)",
            "`v` holds int4 values, but `x` holds int",
        ),
        (
            "arg y[5]; repeat 2; run next(x, y); swap x, y; until 1",
            "cannot swap a buffer of 4 elements with one of 5",
        ),
        ("arg bodies[4] = zeros; run add(x, 1); run weigh(other = {id: x[0]})", "only a scalar or a vector"),
        ("let last = x[3]; run add(x, last); expect x = i + last", "only a step can use it"),
        ("run add(x, 1); arg x[4] = 0; run add(x, x[0])", "`x` starts afresh between the steps"),
    ];
    let variants = cases.iter().enumerate().map(|(at, (steps, _))| format!("; variant v{at}; {steps}"));
    let run =
        project(&format!("global 4; arg x[4] = iota{}", variants.collect::<String>())).once(&[]).exits(2);
    assert_eq!(errors(&run).len(), cases.len(), "{:#?}", errors(&run));
    cases.iter().for_each(|(_, message)| drop(run.says(message)));

    for (steps, message) in [
        ("run add; until 1", "this `until` closes no `repeat`"),
        ("run add(x = x, 1)", "this argument has no name"),
        ("fill x = 0", "its section has no `run` step"),
        ("fill x = 0; setup add; run add", "no `fill` or `copy` can come first"),
        ("fill xx = 0; run add", "there is no buffer `xx`"),
    ] {
        project(steps).once(&[]).exits(2).says(message);
    }
}

#[test]
fn a_value_from_a_list_stays_that_of_the_start_and_says_so() {
    let directives = "global len(x); arg x = [5, 6]; let first = x[0]; run add(x, first); run add(x, first); expect x = i + 15";
    project(directives).once(&[]).exits(0).says("`first` is taken from `x` as that is before the run");
}

#[test]
fn faults_are_told_by_the_whole_buffer_and_in_their_own_round() {
    let project = project(
        "global 4; arg x[4] = iota; arg y[4];
        variant past_end; run add(x + 1, 1);
        variant late; arg s[1] = 3; repeat 9; global 1; run add(s, 1); global s[0]; run add(x, 1); until s[0] == 9;
        variant null; run blind(NULL, x)",
    );
    for found in [project.once(&[]), project.clplay(&["check", "k.cl", "--builtin", "--json"])] {
        let found = found.exits(1);
        found.says("work-item 3 wrote x[4], but x has 4 elements");
        found.says("work-item 4 wrote x[4], but x has 4 elements (in launch 4 of `add`)");
        found.says("read through `by`, which is NULL");
    }
}

#[test]
fn why_follows_fills_copies_and_pointers() {
    let project = project(
        "global 2; arg x[4] = iota; arg y[4]; arg z[4];
        repeat 9; fill y = 50; run next(x, y + 2); copy y to z; run add(x, 1); until x[0] == 3",
    );
    let why = |cell: &str, more: &[&str]| {
        let asked = project.clplay(&[&["debug", "k.cl", "--json", "--why", cell], more].concat());
        asked.exits(0).variant("next")["why"].clone()
    };
    // The writes of the earlier rounds are gone, since the fill.
    let written = why("z[3]", &[]);
    assert_eq!(written["copies"], json!([{"file": "k.cl", "line": 8, "array": "y"}]));
    assert_eq!(written["writes"].as_array().unwrap().len(), 1);
    let write = &written["writes"][0];
    assert_eq!([&write["global_id"], &write["value"], &write["launch"]], [&json!([1]), &json!(4), &json!(5)]);
    let filled = why("z[0]", &[])["unwritten"]["message"].clone();
    assert!(filled.as_str().unwrap().starts_with("it comes from `fill y = 50` on line 6"), "{filled}");
}

/// The first launch takes three rounds, and the second, whose outputs start with other bytes, four.
#[test]
fn launches_that_take_other_rounds_are_compared_by_name() {
    let directives = "global 1; arg x[1] = 9; arg y[1]; arg rounds[1] = 0; arg junk[1] as uchar; scratch y, rounds, junk;
        repeat 9 as t; run add(rounds, 1); run blind(x, y); fill x = -1; swap x, y; until rounds[0] == (junk[0] == 0xcd ? 3 : 4);
        expect x = 9; expect sum(rounds) = t + 1";
    let run = project(directives).once(&[]).exits(0);
    assert_eq!(
        run.diagnostics().iter().filter(|own| own["message"].to_string().contains("changes")).count(),
        0
    );
}

#[test]
fn a_check_that_the_transfers_alone_pass_is_too_weak() {
    let run = project(
        "global 1; arg x[4] = iota; arg y[4];
        variant copied; copy x to y; run add(y, 0); expect sum(y) = sum(x);
        variant none_kept; arg count[1]; fill count = 0; run add(count, 0); run add(y, 0); expect y[0 : count[0]] = 2 * i",
    );
    let run = run.once(&["--strict"]).exits(1);
    run.says("the check of y is too weak to tell: what it is given by `fill` or `copy` would pass too");
    run.says("the check of count is too weak to tell");
}

#[test]
fn check_fails_steps_that_cannot_go_on() {
    let project = project("global 4; arg x[4] = iota; repeat 5; run add(x, 1); until x[0] < 0");
    project.clplay(&["check", "k.cl", "--builtin", "--json"]).exits(1).says("still false after 5 rounds");
}

#[test]
fn a_task_with_a_size_from_a_buffer_passes_its_own_solution() {
    let project =
        project("arg x[4] = random(0, 9); arg s[1] = 4; global s[0]; run add(x, 1); expect x = x[i] + 1");
    project.clplay(&["mark", "k.cl", "k.cl"]).exits(0);
}

#[test]
fn thousands_of_pointers_into_one_buffer_stay_valid() {
    let directives =
        "global 1; arg x[5001] = 0; repeat 5000 as t; run next(x + t, x + t + 1); end; expect x = i";
    project(directives).once(&[]).exits(0);
}

#[test]
fn a_run_whose_ranges_are_all_empty_says_so() {
    project("arg x[4] = 0; global x[0]; run add(x, 1)")
        .once(&[])
        .exits(0)
        .says("each range or count has come to 0");
}
