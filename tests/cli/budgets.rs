//! `require`, wherever a file is run.

use serde_json::json;

use crate::support::Project;
use crate::terminal::Terminal;

/// Two warps read floats that lie 16 bytes apart, and so 32 sectors for the 8 that they could.
const STRIDED: &str = "\
//@ let n = 64
//@ global n
//@ local n
//@ arg in[4 * n] = 3
//@ arg out[n]
//@ expect out = 6
//@ require global_load_sectors <= n / 8
kernel void k(global const float *in, global float *out) {
    int i = get_global_id(0);
    float x = in[4 * i];
    out[i] = 2 * x;
}
";

#[test]
fn a_kernel_over_budget_fails_with_its_figure_line_and_advice() {
    let project = Project::portable_with(STRIDED);
    let more = "require 32 <= active_lanes && global_load_sectors / 5 > 6.3";
    let run = project.once(&["-e", more]).exits(1);
    let error = run.says("over budget: global_load_sectors is 32, and must be at most 8");
    assert_eq!((&error["line"], &error["column"]), (&json!(10), &json!(15)));
    assert!(error["hint"].as_str().unwrap().starts_with("neighbours read `in` 16 bytes apart"));
    let budgets = json!([
        {"require": "global_load_sectors <= n / 8", "figure": 32.0, "limit": 8.0, "met": false},
        {"require": "32 <= active_lanes", "figure": 32.0, "limit": 32.0, "met": true},
        {"require": "global_load_sectors / 5 > 6.3", "figure": 6.4, "limit": 6.3, "met": true},
    ]);
    assert_eq!((&run.variant("k")["budgets"], &run.variant("k")["profile"]), (&budgets, &json!(null)));

    let profile = project.clplay(&["profile", "k.cl", "--once", "--model", "amd"]).exits(1);
    assert!(profile.stdout.contains("✗ k ") && !profile.stdout.contains("verified"), "{profile:?}");
    assert!(profile.stderr.contains("global_load_sectors is 16,"), "{profile:?}");

    let partly = project.clplay(&["run", "k.cl", "--once", "-e", "require barriers == 0"]).exits(1);
    assert!(!partly.stdout.contains("within budget"), "{partly:?}");

    let test = project.clplay(&["test", "k.cl"]).exits(1);
    assert!(test.stdout.starts_with("FAILED  k.cl  (k: over budget"), "{test:?}");
}

#[test]
fn a_budget_that_cannot_be_judged_never_passes() {
    let hidden = "float __attribute__((overloadable)) fabs(global const float *p) { return *p; }\nkernel";
    let project =
        Project::portable_with(&STRIDED.replace("kernel", hidden).replace("in[4 * i]", "fabs(in + 4 * i)"));
    assert_eq!(project.once(&[]).exits(3).says("the budget cannot be judged")["line"], 7);

    let run = project.once(&["-e", "require barrier == 0", "-e", "require n > 4"]).exits(2);
    run.says("did you mean `barriers`?");
    run.says("names no total");
    project.once(&["-e", "require barriers"]).exits(2).says("must be a comparison");
    project.once(&["-e", "require 1 < barriers < 4"]).exits(2).says("do not chain");
}

#[test]
fn a_repeat_of_no_rounds_exceeds_no_budget() {
    let steps = "//@ arg out[n] = 6\n//@ repeat 0\n//@ run k\n//@ end\n//@ require active_lanes >= 30";
    Project::portable_with(&STRIDED.replace("//@ arg out[n]", steps)).once(&[]).exits(0);
}

#[test]
fn the_ui_shows_a_kernel_over_budget_as_failed_until_it_is_mended() {
    let project = Project::portable_with(STRIDED);
    let ui = Terminal::open(&project, &["k.cl", "--once"], (120, 35));
    ui.shows(&["✗ over budget", "✗ k", "global_load_sectors is 32"]);
    assert!(!ui.has_sent("✓"));
    project.write("k.cl", STRIDED.replace("in[4 * i]", "in[i]"));
    assert!(!ui.shows(&["save 2", "1/1 verified", "✓ k"]).contains("over budget"));
}
