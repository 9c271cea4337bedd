//! On PoCL, the later points of a sweep are built as one program. Nobody may be able to tell.

use crate::support::Project;

const SWEEP: &str = "//@ define TILE in 1, 2, 4
//@ global 256 / TILE
//@ local 16
//@ arg in[256] = random(0, 1)
//@ arg out[256]
//@ expect out = sqrt(in[i]) * TILE
#ifndef SCALE
#define SCALE TILE
#endif
float root(float x) { return sqrt(x); }
kernel void k(global const float *in, global float *out) {
    for (int t = 0; t < TILE; t++) out[get_global_id(0) * TILE + t] = root(in[get_global_id(0) * TILE + t]) * SCALE;
}
";

#[test]
fn a_bundled_kernel_has_the_code_that_it_has_alone() {
    let project = Project::with(SWEEP);
    let together = project.once(&["--code", "together"]).exits(0).json();
    project.once(&["--code", "alone", "-k", "k[TILE=4]"]).exits(0);
    // Members of a bundle share its time.
    assert_eq!(together["builds"][1]["time_ns"], together["builds"][2]["time_ns"]);
    let instructions = |folder: &str| {
        let listing = project.read(&format!("{folder}/k[TILE=4].asm"));
        // Addresses move with the length of the kernel's name.
        let operation = |line: &str| line.split_whitespace().nth(1).map(str::to_owned);
        listing.lines().filter_map(operation).collect::<Vec<_>>()
    };
    assert!(instructions("alone").iter().any(|operation| operation.contains("sqrt")));
    assert_eq!(instructions("together"), instructions("alone"));
}

#[test]
fn a_second_start_takes_a_whole_bundle_from_the_cache() {
    let project = Project::with(SWEEP).with_own_cache();
    let [first, second] = [(); 2].map(|()| project.once(&[]).exits(0).json());
    assert_eq!([&first["compiles"], &second["compiles"]], [3, 0]);
    assert_eq!(first["builds"], second["builds"]);
}

#[test]
fn an_error_in_one_point_is_its_own_and_on_the_users_line() {
    let run = Project::with(&format!("{SWEEP}#if TILE == 4\n#error four\n#endif\n")).once(&[]).exits(1);
    assert_eq!(run.column("status"), ["ok", "ok", "build_error"]);
    assert_eq!(run.says("four")["line"], 15);
}
