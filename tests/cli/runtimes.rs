//! Mesa and a current PoCL, which `scripts/test` unpacks into the user's cache folder.

use std::path::PathBuf;

use crate::faults::build_library;
use crate::modern::{FEATURES, a_typo_is_told_beside_each_missing_feature, opencl_c_2_is_built_as_3};
use crate::samples::listed_as;
use crate::support::{Finished, Project, kernel_files};

/// llvmpipe generates a kernel's code within its first launch, and Mesa 22.3 is slow at that.
const PATIENCE: &str = "--timeout=300";
const FILL: &str = "//@ global 64\n//@ local 64\n//@ expect out = 1
    kernel void k(global int *out) { out[get_global_id(0)] = 1; }";

fn installed(runtime: &str) -> PathBuf {
    let home = || std::env::home_dir().unwrap().join(".cache");
    let folder =
        std::env::var_os("XDG_CACHE_HOME").map_or_else(home, PathBuf::from).join("clplay").join(runtime);
    assert!(folder.is_dir(), "scripts/test installs {}", folder.display());
    folder
}

pub fn on_new_pocl() -> Project {
    Project::new().env("OCL_ICD_VENDORS", installed("pocl-7").join("etc/OpenCL/vendors").display())
}

/// As a distribution installs it: with Clover, and with no driver turned on.
fn on_mesa() -> Project {
    let (project, root) = (Project::new(), installed("mesa"));
    let libraries = root.join(format!("usr/lib/{}-linux-gnu", std::env::consts::ARCH));
    let preload = build_library(&project, "moved_libclc.c", "../libclc.so", &[&format!("-DROOT={root:?}")]);
    project
        .env("OCL_ICD_VENDORS", root.join("etc/OpenCL/vendors").display())
        .env("LD_LIBRARY_PATH", libraries.display())
        .env("GALLIUM_PIPE_SEARCH_DIR", libraries.join("gallium-pipe").display())
        .env("LD_PRELOAD", preload)
        // Without it, each start compiles libclc.
        .env("MESA_SHADER_CACHE_DIR", env!("CARGO_TARGET_TMPDIR"))
        .env("RUSTICL_ENABLE", "")
        .env("RUSTICL_FEATURES", "")
}

fn samples_pass_or_lack_a_feature(project: &Project) {
    project.clplay(&["new", "samples", "samples"]).exits(0);
    let tested = project.clplay(&["test", "samples", "--strict", PATIENCE]).exits(0);
    let (beyond, runnable): (Vec<String>, Vec<String>) = kernel_files("samples")
        .into_iter()
        .partition(|name| name == "device_enqueue.cl" || name == "pipes.cl");
    assert_eq!((listed_as("ok", &tested), listed_as("skipped", &tested)), (runnable, beyond));
    for line in tested.stdout.lines().filter(|line| line.contains("skipped") && line.contains(".cl")) {
        assert!(line.contains("does not support") || line.contains("switched off by an #if"), "{line}");
    }
}

/// `profile`, `debug`, and `check` once the barrier is gone.
fn look_into_a_kernel(project: &Project) -> [Finished; 3] {
    let source =
        "//@ global 64\n//@ local 64\n//@ arg in[64] = iota\n//@ arg out[64]\n//@ expect out = 63 - i
        kernel void k(global const int *in, global int *out) {
            local int tile[64];
            int at = get_local_id(0);
            tile[at] = in[at];
            barrier(CLK_LOCAL_MEM_FENCE);
            out[at] = tile[63 - at];
        }";
    project.write("k.cl", source);
    project.write("racy.cl", source.replace("barrier(CLK_LOCAL_MEM_FENCE);", ""));
    [
        project.clplay(&["profile", "k.cl", "--once", PATIENCE]),
        project.clplay(&["debug", "k.cl", "--why", "out[3]", PATIENCE]),
        project.clplay(&["check", "racy.cl", "--builtin", PATIENCE]),
    ]
}

fn assert_insight(runs: [Finished; 3]) {
    let wanted = [(0, "global loads   2 requests"), (0, "tile[60] = 60"), (1, "data race")];
    for (run, (code, words)) in runs.into_iter().zip(wanted) {
        let text = run.exits(code).stdout;
        assert!(text.contains(words), "{text}");
    }
}

#[test]
#[ignore = "needs PoCL 7"]
fn samples_pass_on_new_pocl() {
    samples_pass_or_lack_a_feature(&on_new_pocl());
}

#[test]
#[ignore = "needs Mesa"]
fn samples_pass_on_mesa() {
    samples_pass_or_lack_a_feature(&on_mesa());
}

#[test]
#[ignore = "needs PoCL 7"]
fn kernels_can_be_looked_into_on_new_pocl() {
    assert_insight(look_into_a_kernel(&on_new_pocl()));
}

#[test]
#[ignore = "needs Mesa"]
fn kernels_are_looked_into_truly_or_not_at_all_on_mesa() {
    let project = on_mesa();
    let runs = look_into_a_kernel(&project);
    let driver = project.clplay(&["devices", "--json"]).json()["devices"][0]["driver"].clone();
    if !driver.as_str().unwrap().starts_with("22.") {
        return assert_insight(runs);
    }
    for run in runs {
        let errors = run.exits(3).stderr;
        assert!(errors.contains("this driver miscompiles"), "{errors}");
    }
}

#[test]
#[ignore = "needs Mesa"]
fn llvmpipe_is_turned_on_only_where_there_is_nothing_else_on_mesa() {
    let project = on_mesa();
    project.write("k.cl", FILL);
    let run = project.once(&[]).exits(0);
    assert_eq!((&run.json()["device"]["platform"], run.diagnostics().len()), (&"rusticl".into(), 0));

    let project = project.env("RUSTICL_ENABLE", "no_such_driver");
    project.once(&[]).exits(3).says("only if RUSTICL_ENABLE names its driver");

    let beside_pocl = project.env("RUSTICL_ENABLE", "").env("OCL_ICD_FILENAMES", "libpocl.so.2");
    let listed = beside_pocl.clplay(&["devices"]).exits(0);
    assert!(!listed.stdout.contains("llvmpipe") && listed.stderr.contains("RUSTICL_ENABLE"), "{listed:?}");
}

#[test]
#[ignore = "needs Mesa"]
fn clover_is_never_the_default_on_mesa() {
    // With this, the Clover of Mesa 22.3 has a device, and comes first.
    let project = on_mesa().env("LP_CL", 1);
    project.write("k.cl", FILL);
    assert_eq!(project.once(&[]).exits(0).json()["device"]["platform"], "rusticl");
}

#[test]
#[ignore = "needs Mesa"]
fn what_would_abort_the_compiler_is_named_on_mesa() {
    let project = on_mesa();
    let block =
        ("enqueue", "kernel void k(global int *out) { int (^one)(void) = ^{ return 1; }; *out = one(); }");
    let is_mishandled =
        |(name, _): &(&str, &str)| ["work-group", "program-scope", "pipes", "enqueue"].contains(name);
    for (feature, source) in FEATURES.into_iter().filter(is_mishandled).chain([block]) {
        project.write("k.cl", format!("//@ options -cl-std=CL2.0\n{source}"));
        let run = project.once(&[]).exits(3);
        assert!(run.says(feature)["message"].as_str().unwrap().contains("does not support"), "{source}");
    }
}

#[test]
#[ignore = "needs Mesa"]
fn the_users_own_errors_are_told_on_mesa() {
    let project = on_mesa();
    a_typo_is_told_beside_each_missing_feature(
        &project,
        "//@ options -cl-std=CL2.0\n",
        &["pipes", "enqueue"],
    );

    project.write("k.cl", format!("//@ options -cl-bogus\n{FILL}"));
    project.once(&[]).exits(2).says("refuses the options `-cl-bogus`");
    project.write("k.cl", format!("int one(void);\n{}", FILL.replace("= 1;", "= one();")));
    assert!(project.once(&[]).exits(1).says("one")["line"].is_number());

    project.write("k.cl", format!("//@ options -cl-std=CL2.0\n{}", FEATURES[2].1));
    project.once(&[]).says("no generic address space, though its compiler takes this");

    // These atomics work without the whole feature.
    let atomics = "//@ global 4\n//@ local 4\n//@ arg out[1] = zeros\n//@ expect out = 4
        kernel void k(global atomic_int *out) {
            atomic_fetch_add_explicit(out, 1, memory_order_relaxed, memory_scope_work_group);
        }";
    project.write("k.cl", atomics);
    project.once(&[]).exits(0);
    for (right, wrong) in [("(out, 1", "(out, one"), ("group);", "group)")] {
        project.write("k.cl", atomics.replace(right, wrong));
        assert_eq!(project.once(&[]).exits(1).diagnostics().len(), 1, "{wrong}");
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_long_loop_is_right_or_warned_of_on_mesa() {
    let project = on_mesa();
    project.write(
        "k.cl",
        "//@ global 1\n//@ arg in[100000] = 1\n//@ arg out[1]\n//@ expect out = 100000
        kernel void k(global const int *in, global int *out) { int s = 0; for (int j = 0; j < 100000; j++) s += in[j]; *out = s; }",
    );
    let run = project.once(&[]);
    if run.code != 0 {
        run.says("leaves any loop after 65535 rounds");
    }
}

#[test]
#[ignore = "needs PoCL 7"]
fn opencl_c_2_is_not_refused_on_new_pocl() {
    let project = on_new_pocl();
    opencl_c_2_is_built_as_3(&project);
    project.write("k.cl", FILL.replace("= 1;", "= __OPENCL_C_VERSION__ == 200;"));
    project.once(&["-e", "options -cl-std=CL2.0"]).exits(2).says("refuses the options");
}
