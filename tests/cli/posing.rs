//! Drivers whose hardware the tests lack, as `posing_loader.c` imitates them on PoCL.

use crate::faults::behind_loader;
use crate::support::Project;

const FILL: &str = "kernel void fill(global int *out) { out[get_global_id(0)] = 1; }";

fn posing_as(driver: &str, source: &str) -> Project {
    behind_loader(Project::with(source), "posing_loader.c").env("POSE_AS", driver).with_own_cache()
}

#[test]
fn rocm_runs_a_group_of_1024_only_if_the_kernel_requires_it() {
    let required =
        FILL.replace("void fill", "__attribute__((reqd_work_group_size(1024, 1, 1))) void required");
    let source = format!("//@ global 1024\n//@ local 1024\n//@ expect out = 1\n{required}\n{FILL}");
    let run = posing_as("rocm", &source).once(&[]).exits(2);
    assert_eq!(run.column("status"), ["ok", "launch_error"]);
    run.says("at most 256 in all, or give `fill` a reqd_work_group_size");
}

#[test]
fn too_much_local_memory_for_an_intel_gpu_skips_that_point_of_a_sweep() {
    let sweep = format!("//@ global 4\n//@ define NAME in fits, too_large, too_large_in_silence\n{FILL}");
    let run = posing_as("intel-gpu", &sweep.replace("= 1;", "= 1; int NAME;")).once(&[]).exits(0);
    assert_eq!(run.column("status"), ["ok", "skipped", "skipped"]);
    for words in ["Size of SLM (131072) larger than available (65536)", "CL_OUT_OF_RESOURCES"] {
        assert!(run.says(words)["hint"].as_str().unwrap().contains("of local memory"));
    }
}

#[test]
fn a_build_that_fails_without_a_log_is_told_by_its_code() {
    let run = posing_as("intel-gpu", FILL).once(&["-D", "NAME=fails_in_silence"]).exits(1);
    run.says("failed with CL_BUILD_PROGRAM_FAILURE, and the driver gives no log");
}

#[test]
fn the_cache_of_an_intel_gpu_neither_swallows_a_warning_nor_defeats_clplays() {
    let project = posing_as("intel-gpu", &format!("//@ global 4\n#warning mind this\n{FILL}"));
    let [first, second] = [(); 2].map(|()| project.once(&[]).exits(0));
    for (run, compiles) in [(first, 1), (second, 0)] {
        run.says("mind this");
        assert_eq!(run.json()["compiles"], compiles);
    }
}

#[test]
fn printf_reaches_the_user_on_mali() {
    let source = r#"//@ global 1
        kernel void k() { printf("six sevens are %d\n", 42); }"#;
    let run = posing_as("mali", source).once(&[]).exits(0);
    assert_eq!(run.variant("k")["printf"], "six sevens are 42\n");
}

#[test]
fn a_device_that_cannot_be_used_is_listed_but_not_run() {
    for (driver, reason) in
        [("clover", "older than OpenCL 1.2"), ("absent", "not available"), ("embedded", "no compiler")]
    {
        let project = posing_as(driver, FILL);
        assert!(project.once(&[]).exits(3).says(reason)["hint"].as_str().unwrap().contains("on the CPU"));
        let listed = project.clplay(&["devices"]).exits(0).stdout;
        assert!(listed.contains(reason) && !listed.contains("(default)"), "{listed}");
    }
}
