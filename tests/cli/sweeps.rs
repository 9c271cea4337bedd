//! The answer of a sweep, and the points that share their code.

use serde_json::json;

use crate::support::Project;

#[test]
fn every_format_has_the_answer_and_only_those_for_people_are_cut() {
    let project = Project::portable_with(
        "//@ global 64
         //@ arg out[64]
         //@ define UNUSED in 1, 2
         //@ let steps in 40000, 1, 20000
         //@ expect out = 1
         kernel void k(volatile global int *out, int steps) {
             for (int at = 0; at < steps; at++) out[get_global_id(0)] = 1;
         }",
    );
    let reports = ["--report", "r.md", "--report", "r.html", "--report", "r.csv"];
    let run = project.run(&[&["--time", "0.2", "--top", "2"], &reports[..]].concat()).exits(0);
    let (best, twin) = ("k[UNUSED=1,steps=1]", "k[UNUSED=2,steps=1]");
    let lead = &run.json()["leads"][0];
    assert_eq!(lead["best"], json!({"name": best, "params": {"UNUSED": 1, "steps": 1}}));
    assert_eq!((&lead["tied"][0], &run.variant(twin)["same_as"]), (&json!(twin), &json!(best)));
    assert_eq!(run.json()["builds"].as_array().unwrap().len(), 1);

    for report in ["r.md", "r.html"].map(|name| project.read(name).replace('\\', "")) {
        for words in [&format!("of 6: {best} at"), "same code as UNUSED=1", "3 more: "] {
            assert!(report.contains(words), "{words} in {report}");
        }
    }
    let csv = project.read("r.csv");
    assert_eq!((csv.lines().count(), csv.lines().position(|line| line.contains(",best,\""))), (7, Some(2)));
}

#[test]
fn a_build_that_fails_elsewhere_in_the_file_is_not_shared() {
    let project = Project::portable_with(
        "//@ define N in -1, 1\n//@ global 4\n//@ arg out[4]
         kernel void k(global int *out) { out[get_global_id(0)] = 1; }
         void unused(void) { int sized[N]; }",
    );
    assert_eq!(project.once(&[]).exits(1).column("status"), ["build_error", "ok"]);
}
