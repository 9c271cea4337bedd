//! The checker's findings in a plain run that has gone wrong.

use serde_json::json;

use crate::support::Project;

/// On PoCL, the divergent barrier makes the kernel read past `in`.
const SWAP_HALVES: &str = "//@ global 2K\n//@ local 256\n//@ arg in[2K] = iota\n//@ arg out[2K]\n\
    //@ expect out = in[i ^ 128]\n\
    kernel void swap_halves(global const int *in, global int *out) {\n\
    local int shared[256];\n\
    size_t i = get_global_id(0), me = get_local_id(0);\n\
    shared[me] = in[i];\n\
    if (me < 128) barrier(CLK_LOCAL_MEM_FENCE);\n\
    out[i] = shared[(me + 128) % 256];\n}\n";

#[test]
fn a_divergent_barrier_is_not_taken_for_a_short_buffer() {
    let run = Project::with(SWAP_HALVES).once(&[]).exits(1);
    assert_eq!(run.says("divergent barrier"), run.diagnostics()[0]);
    assert_eq!(run.diagnostics()[0]["line"], 10);
    assert!(!run.stdout.contains("longer") && !run.stdout.contains("elements"), "{:#?}", run.diagnostics());
}

#[test]
fn other_guesses_do_not_hide_a_divergent_barrier() {
    let bare = SWAP_HALVES.lines().filter(|line| !line.starts_with("//@")).collect::<Vec<_>>().join("\n");
    let run = Project::with(&bare).once(&[]).exits(1);
    assert_eq!(run.diagnostics(), [run.says("only 128 of 256 work-items")]);
    assert!(!run.stdout.contains("grown"), "{}", run.stdout);
}

#[test]
fn a_finding_leads_an_overrun_a_crash_and_a_mismatch() {
    let project = Project::with(
        "//@ global 16\n//@ local 16\n//@ arg out[16]\n//@ expect out = 15 - i\n#define I get_global_id(0)\n\
        kernel void overruns(global int *out) {\nout[I + 1] = 1; }\n\
        kernel void crashes(global int *out) {\n*(volatile global int *)(8 * I + 8) = 1; }\n\
        kernel void races(global int *out) { local int t[16];\nt[I] = I; out[I] = t[15 - I]; }\n\
        kernel void errs(global int *out) { out[I] = I; }\n",
    );
    let run = project.once(&[]).exits(1);
    assert_eq!(run.column("status"), ["out_of_bounds", "crash", "mismatch", "mismatch"]);
    let first =
        |name: &str| run.diagnostics().into_iter().find(|own| own["variants"] == json!([name])).unwrap();
    for (name, words, line) in [
        ("overruns", "work-item 15 wrote out[16]", 7),
        ("crashes", "belongs to no array", 9),
        ("races", "race", 11),
    ] {
        assert!(first(name)["message"].as_str().unwrap().contains(words), "{:#}", first(name));
        assert_eq!(first(name)["line"], line);
    }
    assert!(first("errs")["message"].as_str().unwrap().contains("differ"), "{:#}", first("errs"));
    assert!(run.variant("races")["mismatch"].is_object());
}

#[test]
fn a_race_in_the_baseline_explains_a_disagreement() {
    let project = Project::with(
        "//@ global 16\n//@ local 16\n//@ arg out[1] = zeros\n//@ compare racy, right\n\
        kernel void racy(global int *out) {\nout[0] = get_global_id(0); }\n\
        kernel void right(global int *out) { atomic_add(out, get_global_id(0)); }\n",
    );
    let run = project.once(&[]).exits(1);
    assert_eq!(run.says("in its baseline racy: data race"), run.diagnostics()[0]);
    assert_eq!(run.diagnostics()[0]["line"], 6);
}
