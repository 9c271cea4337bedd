//! Mistakes that OpenCL users report. The first comment of each file in `tests/cases` is its outcome.

use crate::support::{Project, in_repository};

fn case(name: &str) -> Project {
    Project::with(&std::fs::read_to_string(in_repository(&format!("tests/cases/{name}.cl"))).unwrap())
}

#[test]
fn a_divergent_barrier_is_one_finding() {
    let checked = case("barrier_divergence").clplay(&["check", "k.cl", "--json"]).exits(1);
    assert_eq!(checked.diagnostics().len(), 1);
    assert_eq!(checked.says("only 2 of 4 work-items")["line"], 15);
}

#[test]
fn dead_code_wins_nothing() {
    let run = case("dead_code").run(&["--time", "0.2"]).exits(1);
    assert_eq!(
        (run.column("status"), run.column("verdict")),
        (vec!["ok".into(), "mismatch".into()], vec!["baseline".into(), "null".into()])
    );
    assert_eq!(run.variant("dropped")["mismatch"]["first"]["want"], 3_123_393_277u32);
}

#[test]
fn an_endless_kernel_times_out_alone() {
    let project = case("endless");
    let run = project.once(&["--timeout", "1"]).exits(1);
    assert_eq!(run.column("status"), ["timeout", "ok"]);
    assert_eq!(run.variant("greet")["printf"].as_str().unwrap().lines().count(), 4);
    assert!(project.is_clean());
}

#[test]
fn sizes_that_do_not_divide_get_one_that_does() {
    let project = case("global_not_multiple");
    project.once(&[]).exits(2).says("100 is not a multiple of the local size 12; 108 would do");
    project.once(&["-e", "global round_up(n, 12)"]).exits(0);
}

#[test]
fn an_in_place_kernel_is_right_however_often_it_is_timed() {
    let run = case("in_place_drift").run(&["--time", "0.2"]).exits(0);
    assert!(run.variant("grow")["time_ns"]["samples"].is_array());
}

#[test]
fn the_required_group_size_is_taken_and_defended() {
    let project = case("required_group_size");
    assert_eq!(project.once(&[]).exits(0).variant("shape")["local"], serde_json::json!([8, 4]));
    project.once(&["--local", "4,4"]).exits(2).says("reqd_work_group_size(8, 4, 1)");
}

#[test]
fn padding_and_new_atomics_need_no_help() {
    for name in ["struct_padding", "vec3_stride", "needs_cl_std"] {
        case(name).once(&[]).exits(0);
    }
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn padding_and_new_atomics_need_no_help_on_intel() {
    for name in ["struct_padding", "vec3_stride", "needs_cl_std"] {
        case(name).on_intel().once(&[]).exits(0);
    }
}

#[test]
fn parameters_may_be_named_like_built_ins() {
    assert_eq!(case("builtin_names").once(&[]).exits(0).variant("k")["guesses"], serde_json::json!([]));
}

#[test]
fn a_write_past_the_end_is_named_and_the_rest_is_timed() {
    let run = case("write_past_end").run(&["--time", "0.2"]).exits(1);
    assert_eq!(run.column("status"), ["out_of_bounds", "ok"]);
    run.says("wrote out[60], but out has 60 elements");
    assert!(run.variant("careful")["time_ns"]["median"].is_number());
}
