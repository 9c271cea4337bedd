//! Global sizes that the local size does not divide. Intel's CPU runtime runs them, and PoCL 3.1 does not.

use serde_json::{Value, json};

use crate::export::assert_reproduces;
use crate::support::Project;

const SIZES: &str = "\
//@ global 1000
//@ local 64
//@ arg out[1000]
//@ expect out = i < 960 ? 64 : 40
kernel void k(global int *out) { out[get_global_id(0)] = get_local_size(0); }
";

/// Groups of 4×3, 2×3, 4×2 and 2×2. Each reverses its numbers, with a barrier.
const MIRROR: &str = "\
//@ global 10, 5
//@ local 4, 3
//@ arg out[5, 10]
kernel void k(global int *out) {
    local int tile[12];
    int x = get_global_id(0), y = get_global_id(1);
    int items = get_local_size(0) * get_local_size(1), own = get_local_id(1) * get_local_size(0) + get_local_id(0);
    tile[own] = 100 * y + x;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[10 * y + x] = tile[items - 1 - own];
}
";

fn on_intel(source: &str) -> Project {
    Project::with(source).on_intel().env("CL_CONFIG_USE_VECTORIZER", "False")
}

fn ask(project: &Project, command: &str, args: &[&str]) -> Value {
    project.clplay(&[&[command, "k.cl", "--json"], args].concat()).exits(0).variant("k")
}

#[test]
fn a_device_without_them_says_so_and_what_would_do() {
    let run = Project::with(SIZES).once(&[]).exits(2);
    let hint = run.says("1000 is not a multiple of the local size 64; 1024 would do")["hint"].to_string();
    assert!(hint.contains("does not support non-uniform work-groups") && hint.contains("Intel's"), "{hint}");
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn they_run_on_the_device_that_has_them_which_the_other_names() {
    let project = Project::with(SIZES).beside_intel();
    project.once(&["-d", "0"]).exits(2).says("has it: use -d 1");
    project.clplay(&["test", "k.cl", "-d", "0"]).exits(2);
    let run = project.once(&["-d", "all"]).exits(0);
    assert_eq!(run.column("status"), ["skipped", "ok"]);
    assert!(run.variant("k@1")["guesses"].to_string().contains("-cl-std=CL3.0"));
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn options_can_rule_them_out_and_a_required_size_does_not() {
    let project = on_intel(
        &SIZES.replace("kernel void", "kernel __attribute__((reqd_work_group_size(64, 1, 1))) void"),
    );
    project.once(&[]).exits(0);
    for option in ["-cl-std=CL1.2", "-cl-uniform-work-group-size"] {
        project.once(&["-e", &format!("options {option}")]).exits(2).says(&format!("ruled out by {option}"));
    }
    project.write("k.cl", format!("{SIZES}#if __OPENCL_C_VERSION__ > 120\n#error too new\n#endif\n"));
    project.once(&[]).exits(2).says("as which the source does not build");
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn a_sweep_tries_them_unless_the_kernel_may_count_on_whole_groups() {
    let source = |value: &str| {
        format!(
            "//@ let L in 50, 64\n//@ global 1000\n//@ local L\n//@ arg out[1000]\n//@ expect out = i\n\
             kernel void k(global int *out) {{ out[get_global_id(0)] = {value}; }}"
        )
    };
    let project = on_intel("");
    for (value, status) in [
        ("get_group_id(0) * get_local_size(0) + get_local_id(0)", "skipped"),
        ("get_group_id(0) * get_enqueued_local_size(0) + get_local_id(0)", "ok"),
        ("get_global_id(0)", "ok"),
    ] {
        project.write("k.cl", source(value));
        assert_eq!(project.once(&[]).exits(0).column("status"), ["ok", status], "{value}");
    }
    let tune = project.clplay(&["tune", "k.cl", "--json", "--time", "1"]).exits(0);
    assert_eq!(tune.column("status"), ["ok", "ok"]);
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn the_profile_counts_only_the_work_items_that_there_are() {
    let profile = ask(&on_intel(SIZES), "profile", &["--once"])["profile"].take();
    assert_eq!((&profile["groups"]["total"], &profile["lines"][0]["executions"]), (&json!(16), &json!(1000)));
    // The last group has a whole warp and one of 8 lanes.
    let totals = &profile["totals"];
    assert_eq!(
        (&totals["global_store_requests"], &totals["global_store_sectors"]),
        (&json!(32), &json!(125))
    );
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn the_checker_passes_right_groups_and_names_the_work_items_of_wrong_ones() {
    let project = on_intel(MIRROR);
    let run = project.clplay(&["check", "k.cl", "--json"]).exits(0);
    assert_eq!((run.diagnostics(), run.variant("k")["counts"].is_object()), (vec![], true));

    let check = |wrong: String| {
        project.write("k.cl", wrong);
        project.clplay(&["check", "k.cl", "--json", "--builtin"]).exits(1)
    };
    check(MIRROR.replace("tile[own] =", "tile[x == 9 && y == 4 ? 12 : own] =")).says("(9, 4)");
    check(MIRROR.replace("    barrier", "    if (x < 9 || y < 4) barrier")).says("only 3 of 4 work-items");
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn the_debugger_shows_a_partial_group_with_its_own_ids() {
    let project = on_intel(MIRROR);
    let values =
        ask(&project, "debug", &["--at", "8", "--print", "100 * y + x", "--group", "2,1"])["values"].take();
    let values: Vec<_> =
        values.as_array().unwrap().iter().map(|own| json!([own["global_id"], own["value"]])).collect();
    assert_eq!(json!(values), json!([[[8, 3], 308], [[9, 3], 309], [[8, 4], 408], [[9, 4], 409]]));

    let write = ask(&project, "debug", &["--why", "out[49]"])["why"]["writes"][0].take();
    assert_eq!((&write["global_id"], &write["value"]), (&json!([9, 4]), &json!(308)));
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn both_exports_launch_the_same_groups() {
    assert_reproduces(&on_intel(MIRROR), &[], &["k/out"]);
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn a_kernel_that_may_count_on_whole_groups_is_warned_of() {
    let project = on_intel(MIRROR);
    project.once(&[]).exits(0).says("the last work-group of `k` has only 2 of 4 work-items");
    assert_eq!(project.once(&["-e", "options -cl-std=CL3.0"]).exits(0).diagnostics(), Vec::<Value>::new());
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn a_size_from_a_buffer_is_refused_with_what_would_allow_it() {
    let steps =
        "//@ arg n[1] = 1000\n//@ global 64\n//@ run touch\n//@ global n[0]\n//@ run k\n//@ scratch n\n";
    let source = SIZES.replace("//@ global 1000\n", "").replace("//@ expect", &format!("{steps}//@ expect"));
    let project = Project::with(&(source + "kernel void touch(global int *n) {}")).beside_intel();
    project.once(&["-d", "0"]).exits(2).says("has no non-uniform work-groups");
    project.once(&["-d", "1"]).exits(2).says("state `options -cl-std=CL2.0`");
    project.once(&["-d", "1", "-e", "options -cl-std=CL2.0"]).exits(0);
}
