//! The trace and its model: each construct, the hardware's own counters, sampling, and runs that give no figures.

use std::fs;

use serde_json::Value;

use crate::support::{Finished, Project, in_repository};

fn profile(project: &Project, file: &str, more: &[&str]) -> Finished {
    project.clplay(&[&["profile", file, "--json", "--once"], more].concat())
}

fn profiles(finished: &Finished) -> Vec<Value> {
    let variants = finished.json()["variants"].as_array().unwrap().clone();
    assert!(variants.iter().all(|variant| variant["profile"].is_object()), "{:#?}", finished.diagnostics());
    variants.iter().map(|variant| variant["profile"].clone()).collect()
}

/// Holds each line of the files that has a `//=` comment against every profile that has run it.
fn assert_marked_lines(project: &Project, files: &[&str]) {
    let path = |file: &str| in_repository("tests/traces").join(file).display().to_string();
    let profiles = profiles(&profile(project, &path(files[0]), &[]).exits(0));
    let mut wrong = Vec::new();
    for file in files {
        for (at, text) in fs::read_to_string(path(file)).unwrap().lines().enumerate() {
            let Some((_, figures)) = text.split_once("//= ") else { continue };
            let lines = profiles.iter().flat_map(|profile| profile["lines"].as_array().unwrap());
            let own: Vec<_> = lines
                .filter(|line| line["line"] == at + 1 && line["file"].as_str().unwrap().ends_with(file))
                .collect();
            assert!(!own.is_empty(), "{file}:{} has not run", at + 1);
            for (name, want) in figures.split(", ").map(|figure| figure.split_once(' ').unwrap()) {
                let differs = own.iter().filter(|line| line[name].as_f64() != want.parse().ok());
                wrong.extend(
                    differs.map(|line| format!("{file}:{}: {name} is {}, not {want}", at + 1, line[name])),
                );
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_construct_counts_on_its_line() {
    assert_marked_lines(&Project::new(), &["constructs.cl", "helpers.h"]);
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn each_construct_counts_on_its_line_on_intel() {
    assert_marked_lines(&Project::new().on_intel(), &["constructs.cl", "helpers.h"]);
    assert_marked_lines(&Project::new().on_intel(), &["modern.cl"]);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn each_construct_counts_on_its_line_on_nvidia() {
    assert_marked_lines(&Project::new().on_nvidia(), &["constructs.cl", "helpers.h"]);
}

/// Against what Nsight Compute has counted for the kernels of the file.
fn assert_hardware_counters(project: &Project, name: &str) {
    let folder = in_repository("tests/counters");
    let finished = profile(project, folder.join(format!("{name}.cl")).to_str().unwrap(), &[]).exits(0);
    let table = if name == "patterns" { "counters.csv".to_owned() } else { format!("{name}.csv") };
    let table = fs::read_to_string(folder.join(table)).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().map(|row| row.split(',').collect()).collect();
    assert_eq!(rows.len() - 1, finished.column("name").len());
    for row in &rows[1..] {
        let totals = &finished.variant(row[0])["profile"]["totals"];
        let modelled: Vec<String> = rows[0][1..].iter().map(|counter| totals[counter].to_string()).collect();
        assert_eq!(modelled, row[1..], "{}", row[0]);
    }
}

const MEASURED: [&str; 6] = ["patterns", "divergence", "groups", "algorithms", "types", "banks"];

#[test]
fn the_counters_are_those_of_the_hardware() {
    MEASURED.iter().for_each(|name| assert_hardware_counters(&Project::new(), name));
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn the_counters_are_those_of_the_hardware_on_intel() {
    MEASURED[..3].iter().for_each(|name| assert_hardware_counters(&Project::new().on_intel(), name));
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_counters_are_those_of_the_hardware_on_nvidia() {
    MEASURED.iter().for_each(|name| assert_hardware_counters(&Project::new().on_nvidia(), name));
}

#[test]
fn amd_has_wider_wavefronts_and_sectors() {
    let file = in_repository("tests/counters/patterns.cl");
    let finished = profile(&Project::new(), file.to_str().unwrap(), &["--model", "amd", "-k", "tile_column"]);
    let totals = &profiles(&finished)[0]["totals"];
    let counters =
        ["global_load_requests", "global_load_sectors", "local_load_requests", "local_load_passes"];
    // Each half of a wavefront meets an 8-way conflict.
    assert_eq!(counters.map(|counter| totals[counter].as_u64().unwrap()), [64, 256, 64, 1024]);
}

#[test]
fn a_large_range_is_sampled_and_scaled_with_its_first_and_last_group() {
    let project = Project::portable_with(
        "//@ let n = 1M - 100\n//@ global 1M\n//@ local 256\n//@ arg in[2 * n] = 1\n//@ arg out[n]\n\
        kernel void k(global const float *in, global float *out, int n) {\n\
            int i = get_global_id(0);\n\
            if (i >= n) return;\n\
            float sum = 0;\n\
            for (int k = 0; k < 20; k++)\n\
                sum += in[2 * i];\n\
            if (i == 0)\n\
                sum = 0;\n\
            out[i] = sum;\n}",
    );
    let profile = &profiles(&profile(&project, "k.cl", &[]).exits(0))[0];
    assert_eq!(profile["groups"]["total"], 4096);
    assert!(profile["groups"]["traced"].as_u64().unwrap() <= 1024);
    let line = |number: u64| {
        profile["lines"].as_array().unwrap().iter().find(|line| line["line"] == number).unwrap()
    };
    let items = (1 << 20) - 100;
    assert_eq!(
        [11, 13, 14].map(|number| line(number)["executions"].as_u64().unwrap()),
        [20 * items, 1, items]
    );
    let sectors = line(11)["global_load_sectors"].as_f64().unwrap();
    assert!((sectors / (20 * items / 4) as f64 - 1.0).abs() < 1e-3, "{sectors}");
    let repeated = line(11)["global_load_repeated_sectors"].as_f64().unwrap();
    assert!((repeated / sectors - 0.95).abs() < 1e-3, "{repeated}");
    // Half of `in` is asked for twenty times, which is more than all of it.
    assert_eq!(profile["bytes_moved"], 12 * items);
}

#[test]
fn a_guard_far_inside_a_large_range_is_counted_closely() {
    let project = Project::portable_with(
        "//@ global 1M\n//@ local 256\n//@ arg out[5000]\n\
        kernel void k(global int *out) { if (get_global_id(0) < 5000) out[get_global_id(0)] = 1; }",
    );
    let stored =
        profiles(&profile(&project, "k.cl", &[]).exits(0))[0]["totals"]["global_store_bytes"].as_u64();
    assert!((4 * 4400..4 * 5600).contains(&stored.unwrap()), "{stored:?}");
}

#[test]
fn atomics_whose_results_are_used_are_named_and_may_round_in_another_order() {
    let project = Project::portable_with(
        "//@ global 64K\n//@ local 64\n//@ arg in[64K] = random(-0.5, 0.5)\n//@ arg sums[4] = zeros\n//@ arg count[1] = zeros\n\
        kernel void add(global const float *in, global float *sums) {\n\
            volatile global uint *sum = (global uint *)sums + get_global_id(0) % 4;\n\
            uint old;\n\
            do old = *sum; while (atomic_cmpxchg(sum, old, as_uint(as_float(old) + in[get_global_id(0)])) != old);\n}\n\
        kernel void tally(global int *count) { atomic_inc(count); }",
    );
    let omissions = profiles(&profile(&project, "k.cl", &[]).exits(0))
        .into_iter()
        .map(|own| own["omissions"].to_string());
    assert_eq!(Vec::from_iter(omissions), ["[\"atomic_order\"]", "[]"]);
}

#[test]
fn bytes_that_a_warp_shares_move_once_and_a_request_may_span_arrays() {
    let project = Project::portable_with(
        "//@ global 64\n//@ local 32\n//@ arg a[64] = 1\n//@ arg b[64] = 2\n//@ arg out[64]\n\
        kernel void k(global const int *a, global const int *b, global int *out) {\n\
            int i = get_global_id(0), first = a[0];\n\
            out[i] = first + (i % 2 ? b : a)[i];\n}",
    );
    let profile = &profiles(&profile(&project, "k.cl", &[]).exits(0))[0];
    assert_eq!(profile["bytes_moved"], 2 * 4 + 64 * 4 + 64 * 4);
    let mixed = &profile["lines"][1]["accesses"][1];
    assert_eq!([&mixed["requests"], &mixed["transactions"]], [2, 16]);
    assert_eq!(mixed["array"], Value::Null);
    assert_eq!(mixed["example"]["offsets"].as_array().unwrap()[..4], [0, 260, 8, 268]);
}

#[test]
fn a_pipeline_counts_its_timed_launches_and_not_its_setup() {
    let project = Project::portable_with(
        "//@ global 64\n//@ local 32\n//@ arg a[64]\n//@ arg b[64]\n//@ setup fill(a)\n\
        //@ repeat 3\n//@ run step(a, b)\n//@ swap a, b\n//@ end\n//@ global 32\n//@ run step(a, b)\n\
        kernel void fill(global int *a) { a[get_global_id(0)] = 1; }\n\
        kernel void step(global const int *a, global int *b) { b[get_global_id(0)] = a[0] + 1; }",
    );
    let profile = &profiles(&profile(&project, "k.cl", &[]).exits(0))[0];
    assert_eq!(profile["groups"]["total"], 7);
    let totals = ["global_load_sectors", "global_store_sectors"].map(|name| profile["totals"][name].clone());
    assert_eq!(totals, [7, 28]);
    assert_eq!(profile["lines"].as_array().unwrap().len(), 1);
}

#[test]
fn a_kernel_that_asks_for_its_group_gets_the_drivers_own() {
    let project = Project::with(
        "//@ global 1024\n//@ local auto\n//@ arg out[1024]\n\
        kernel void k(global int *out) { out[get_global_id(0)] = get_local_size(0); }",
    );
    assert_eq!(profiles(&profile(&project, "k.cl", &[]).exits(0))[0]["totals"]["global_store_bytes"], 4096);
}

#[test]
fn a_copy_that_disagrees_or_does_not_build_gives_no_figures() {
    // A column is another in the copy, which also has names of its own.
    for (statement, reason) in [
        ("out[0] = __builtin_COLUMN();", "the traced run left `out` other than the plain run did"),
        ("int clplay_row = 1; out[0] = clplay_row;", "the instrumented copy does not build"),
    ] {
        let source = format!("//@ global 1\nkernel void k(global int *out) {{ {statement} }}");
        let finished = profile(&Project::portable_with(&source), "k.cl", &[]);
        finished.says(reason);
        assert_eq!(
            (&finished.variant("k")["status"], &finished.variant("k")["profile"]),
            (&"ok".into(), &Value::Null)
        );
    }
}
