//! Times are true whatever a driver's events say. `tests/drivers/false_clock.c` imitates the flaws.

use serde_json::{Value, json};

use crate::faults::behind_loader;
use crate::support::{Finished, Project};

const ONE: &str = "//@ global 4096\n//@ arg out[4096]\n\
    kernel void k(global float *out) { out[get_global_id(0)] = sin((float)get_global_id(0)); }\n";
/// What that loader adds to each launch, on the host.
const DELAY_NS: f64 = 2e6;
const BRIEFLY: [&str; 2] = ["--time", "0.05"];

fn with_clock(flaw: &str, source: &str) -> Project {
    behind_loader(Project::portable_with(source), "false_clock.c").env("CLOCK", flaw)
}

/// Asserts that the driver has had an event of this duration, to within a tick.
#[track_caller]
fn assert_true(project: &Project, ns: f64) {
    let is_near = |line: &str| (line.parse::<f64>().unwrap() - ns).abs() < 43.0;
    assert!(project.read("durations").lines().any(is_near), "no event took {ns} ns");
}

fn samples(variant: &Value) -> Vec<f64> {
    variant["time_ns"]["samples"].as_array().unwrap().iter().map(|ns| ns.as_f64().unwrap()).collect()
}

fn traced_ns(project: &Project) -> Vec<f64> {
    let trace: Value = serde_json::from_str(&project.read("trace.json")).unwrap();
    let spans = trace["traceEvents"].as_array().unwrap().iter();
    spans.filter_map(|span| Some(span["dur"].as_f64()? * 1e3)).collect()
}

#[test]
fn an_honest_clock_is_left_alone_although_the_host_waits_far_longer() {
    let project = with_clock("honest", ONE);
    let run = project.run(&BRIEFLY).exits(0);
    assert_eq!(run.variant("k")["clock"], json!({"source": "events", "factor": 1.0, "flaw": null}));
    samples(&run.variant("k")).into_iter().for_each(|ns| assert_true(&project, ns));
}

#[test]
fn ticks_become_nanoseconds_in_samples_and_traces() {
    let project = with_clock("ticks", ONE);
    let run = project.run(&[&BRIEFLY[..], &["--trace", "trace.json"]].concat()).exits(0);
    let variant = run.variant("k");
    assert_eq!(variant["clock"], json!({"source": "scaled_events", "factor": 125.0 / 3.0, "flaw": null}));
    assert_eq!(run.says("multiplied by 41.67")["severity"], "note");
    let traced = traced_ns(&project);
    assert_eq!(traced.len(), 3);
    let launch = variant["launch_ns"].as_f64().unwrap();
    [samples(&variant), traced, vec![launch]].concat().into_iter().for_each(|ns| assert_true(&project, ns));
    assert!(project.clplay(&["doctor"]).exits(0).stdout.contains("multiplied by 41.67"));
}

#[test]
fn honest_transfers_do_not_vouch_for_kernels() {
    let project = with_clock("kernel_ticks", ONE);
    let variant = project.run(&BRIEFLY).exits(0).variant("k");
    assert_eq!(variant["clock"]["source"], "scaled_events");
    samples(&variant).into_iter().for_each(|ns| assert_true(&project, ns));
}

#[test]
fn useless_or_missing_events_give_way_to_the_hosts_clock() {
    let project = with_clock("", ONE);
    for (cue, flaw) in [
        ("counting", "constant"),
        ("hasty", "constant"),
        ("backwards", "backwards"),
        ("coarse", "coarse"),
        ("unavailable", "missing"),
        ("refused", "missing"),
    ] {
        let mut command = project.command(&[&["run", "k.cl", "--json"], &BRIEFLY[..]].concat());
        let run = Finished::from(command.env("CLOCK", cue).output().unwrap()).exits(0);
        let variant = run.variant("k");
        assert_eq!(variant["clock"], json!({"source": "host", "factor": null, "flaw": flaw}), "{cue}");
        assert_eq!(run.says("taken by the host's clock")["severity"], "warning");
        let samples = samples(&variant);
        assert!(samples.iter().all(|&ns| ns >= DELAY_NS), "{cue}: {samples:?}");
        // No more than these fit into the time.
        assert!(samples.len() <= 25, "{cue}: {samples:?}");
    }
}

#[test]
fn the_host_times_each_step_of_a_pipeline() {
    let project = with_clock("counting", &format!("{ONE}//@ run k\n//@ repeat 3\n//@ run k\n//@ end\n"));
    let run = project.run(&[&BRIEFLY[..], &["--trace", "trace.json"]].concat()).exits(0);
    let variant = &run.json()["variants"][0];
    assert!(samples(variant).iter().all(|&ns| ns >= 4.0 * DELAY_NS));
    let steps = variant["steps"].as_array().unwrap();
    assert_eq!(steps.len(), 2);
    assert!(steps.iter().all(|step| step["median_ns"].as_f64().unwrap() > 100.0), "{steps:?}");
    assert!(traced_ns(&project).iter().all(|&ns| ns > 100.0));
}

#[test]
fn a_peak_that_was_stored_by_a_false_clock_is_not_used() {
    let project = with_clock("ticks", &format!("//@ flops 4096\n{ONE}"));
    let device = &project.clplay(&["devices", "--json"]).json()["devices"][0];
    let [platform, name, driver] = ["platform", "name", "driver"].map(|key| device[key].as_str().unwrap());
    let key = format!("{platform} | {name} | {driver} | {} units", device["compute_units"]);
    let peak = |figure: f64| json!({"gigabytes_per_second": figure, "gigaflops": figure});
    let peaks = json!({&key: peak(4e4), format!("{key} | events × 41.67"): peak(12.5)});
    project.write("../cache/clplay/peaks-1.json", peaks.to_string());
    assert_eq!(project.run(&BRIEFLY).exits(0).variant("k")["peak"]["gb_per_s"], 12.5);
}

#[test]
fn a_journal_is_not_resumed_by_another_clock() {
    let project = with_clock("honest", &format!("//@ let L in 4, 8\n//@ local L\n{ONE}"));
    let tune = ["tune", "k.cl", "--json", "--points", "1", "--time", "0.1", "--journal", "journal"];
    project.clplay(&tune).exits(0);
    project
        .env("CLOCK", "ticks")
        .clplay(&tune)
        .exits(2)
        .says("the clock has changed from events to events × 41.67");
}
