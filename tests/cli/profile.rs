//! `clplay profile`: its JSON, its text and its exit status. `tracing.rs` checks the counting.

use serde_json::{Value, json};

use crate::support::{Finished, Project};
use crate::watching::Watch;

const GATHER: &str = "\
//@ global 4096
//@ local 256
//@ define STRIDE in 8, 1
//@ arg in[8 * 4096] = 1
//@ arg out[4096]
//@ expect out = 2
kernel void gather(global const float *in, global float *out) {
    size_t i = get_global_id(0);
    out[i] = 2 * in[i * STRIDE];
}
";

/// No two launches of `odd` write the same.
const UNTRACEABLE: &str = "\
//@ global 1
//@ arg out[1]
kernel void plain(global ulong *out) { out[0] = 1; }
kernel void odd(global ulong *out) { out[0] = __builtin_readcyclecounter(); }
";

fn profile(project: &Project, args: &[&str]) -> Finished {
    project.clplay(&[&["profile", "k.cl", "--json", "--once"], args].concat())
}

fn line(profile: &Value, number: usize) -> &Value {
    profile["lines"].as_array().unwrap().iter().find(|line| line["line"] == number).unwrap()
}

#[test]
fn json_has_the_documented_fields_and_each_report_says_the_same() {
    let project = Project::portable_with(GATHER);
    let run = profile(&project, &["--report", "r.md", "--report", "r.html", "--report", "r.csv"]).exits(0);
    let [strided, plain] = ["8", "1"].map(|stride| run.variant(&format!("gather[STRIDE={stride}]")));
    let figures = &strided["profile"];
    assert_eq!(
        (&figures["model"], &figures["groups"]),
        (&json!("nvidia"), &json!({"traced": 16, "total": 16}))
    );
    for counted in [&figures["totals"], line(figures, 9)] {
        assert_eq!([&counted["global_load_requests"], &counted["global_load_sectors"]], [128, 4096]);
        assert_eq!([&counted["global_store_sectors"], &counted["local_load_passes"]], [512, 0]);
    }
    assert_eq!(
        [&line(figures, 9)["executions"], &line(figures, 9)["active_lanes"]],
        [&json!(4096), &json!(32.0)]
    );
    assert_eq!(strided["flops"], json!({"amount": 4096.0, "modelled": true}));
    assert_eq!(plain["profile"]["advice"], json!([]));

    let advice = &figures["advice"][0];
    assert_eq!([&advice["file"], &advice["line"]], [&json!("k.cl"), &json!(9)]);
    let printed = project.clplay(&["profile", "k.cl", "--once"]).exits(0).stdout;
    assert!(printed.contains(&format!("line 9: {}", advice["message"].as_str().unwrap())), "{printed}");
    let [markdown, page, csv] = ["r.md", "r.html", "r.csv"].map(|name| project.read(name));
    for report in [&printed, &markdown, &page] {
        assert!(report.contains("128 requests × 32 sectors (ideal 4)"), "{report}");
        assert_eq!(report.matches("leaves out caches").count(), 1);
    }
    assert!(page.contains("aria-label=\"The global load on line 9: in[i * STRIDE]\""));
    assert!(csv.contains(",nvidia,16,16,false,") && csv.contains(",128,4096,512,"), "{csv}");
}

#[test]
fn the_model_is_chosen_and_a_wrong_kernel_is_still_profiled() {
    let run = profile(
        &Project::portable_with(GATHER),
        &["--model", "amd", "-D", "STRIDE=1", "-e", "expect out = 3"],
    )
    .exits(1);
    let figures = &run.variant("gather")["profile"];
    assert_eq!([&figures["model"], &figures["totals"]["global_load_requests"]], [&json!("amd"), &json!(64)]);
}

#[test]
fn only_profile_takes_a_model_and_only_a_known_one() {
    let project = Project::portable_with(GATHER);
    profile(&project, &["--model", "intel"]).exits(2).says("nvidia, amd");
    project.once(&["--model", "amd"]).exits(2).says("clplay profile");
    assert_eq!(
        project.once(&["-D", "STRIDE=1"]).exits(0).variant("gather").get("profile"),
        Some(&Value::Null)
    );
}

#[test]
fn a_trace_that_disagrees_gives_no_figures_and_fails_only_if_nothing_else_has_any() {
    let project = Project::portable_with(UNTRACEABLE);
    let both = profile(&project, &[]).exits(0);
    assert!(both.variant("odd")["profile"].is_null() && both.variant("plain")["profile"].is_object());
    assert_eq!(both.says("no profile, as ")["variants"], json!(["odd"]));
    let alone = project.clplay(&["profile", "k.cl", "--once", "-k", "odd"]).exits(3);
    assert!(
        alone.stderr.contains("no variant could be profiled") && !alone.stdout.contains("lanes"),
        "{alone:?}"
    );
}

#[test]
fn watching_prints_each_save_once_with_its_profiles() {
    let project = Project::portable_with(&GATHER.replace("in 8, 1", "= 1"));
    let watch = Watch::of_command(&project, "profile", &["--once"]);
    let sectors = |result: Value| result["variants"][0]["profile"]["totals"]["global_load_sectors"].clone();
    assert_eq!(sectors(watch.until(Value::is_object)), 512);
    project.write("draft", GATHER.replace("in 8, 1", "= 2"));
    std::fs::rename(project.path("draft"), project.path("k.cl")).unwrap();
    assert_eq!(sectors(watch.until(Value::is_object)), 1024);
}
