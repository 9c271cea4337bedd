//! Who is compared with whom, who may get a verdict, and what a measurement reports.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Finished, Project};

/// Long enough for the samples that show a field. No verdict may depend on it.
const BRIEFLY: [&str; 2] = ["--time", "0.1"];

/// A kernel that runs `body` for each `i`, with an `in` and an `out` of floats.
fn kernel(name: &str, body: &str) -> String {
    format!(
        "kernel void {name}(global const float *in, global float *out) {{ size_t i = get_global_id(0); {body}; }}\n"
    )
}

fn twice(name: &str) -> String {
    kernel(name, "out[i] = 2 * in[i]")
}

fn thrice(name: &str) -> String {
    kernel(name, "out[i] = 3 * in[i]")
}

/// A kernel whose time is in proportion to `rounds`, and whose output does not depend on it.
/// A xorshift never reaches 0, but the compiler cannot know that, and so must keep the loop.
pub fn spinner(name: &str, rounds: u32) -> String {
    format!(
        "kernel void {name}(global uint *out) {{
            uint i = get_global_id(0);
            uint x = i + 1;
            for (int round = 0; round < {rounds}; round++) {{ x ^= x << 13; x ^= x >> 17; x ^= x << 5; }}
            out[i] = x == 0 ? 0 : i;
        }}\n"
    )
}

fn project(parts: &[&str]) -> Project {
    Project::portable_with(&parts.concat())
}

/// Whether each variant has a speed verdict or a ratio.
fn is_rated(run: &Finished) -> Vec<bool> {
    let is_rated = |variant: &Value| {
        !variant["ratio"].is_null() || !(variant["verdict"].is_null() || variant["verdict"] == "baseline")
    };
    run.json()["variants"].as_array().unwrap().iter().map(is_rated).collect()
}

pub fn commit(project: &Project) {
    for args in ["init -q", "add -A", "-c user.name=test -c user.email=test@example.com commit -qm save"] {
        let mut git = Command::new("git");
        git.args(args.split(' ')).current_dir(project.path("")).env("GIT_CONFIG_GLOBAL", "/dev/null");
        let output = git.output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

#[test]
fn disagreeing_costs_the_verdict_and_under_compare_the_run() {
    let project = project(&["//@ global 64\n", &twice("a"), &twice("b"), &thrice("c")]);
    let run = project.run(&BRIEFLY).exits(0);
    assert_eq!(run.column("status"), ["ok"; 3]);
    assert_eq!(run.column("baseline"), ["a"; 3]);
    assert_eq!(is_rated(&run), [false, true, false]);
    assert_eq!(run.says("no speed verdict")["severity"], "warning");

    let run = project.run(&["--time", "0.1", "-e", "compare b, c, a"]).exits(1);
    assert_eq!(run.column("name"), ["b", "c", "a"]);
    assert_eq!(run.column("status"), ["ok", "mismatch", "ok"]);
    assert_eq!(run.column("baseline"), ["b"; 3]);
    assert_eq!(is_rated(&run), [false, false, true]);
}

#[test]
fn unrelated_kernels_get_no_verdict_and_no_warning() {
    let project = project(&[
        "//@ global 64\n",
        &twice("a"),
        "kernel void other_name(global float *sum) { sum[get_global_id(0)] = 1; }\n",
        "kernel void other_type(global int *out) { out[get_global_id(0)] = 1; }\n",
        "//@ kernel other_shape\n//@ global 32\n",
        &thrice("other_shape"),
    ]);
    assert_eq!(project.once(&[]).exits(0).diagnostics(), [] as [Value; 0]);
    let run = project.run(&BRIEFLY).exits(0);
    assert_eq!(run.column("verdict")[1..], ["null"; 3]);
    assert!(run.variant("other_name")["time_ns"]["median"].is_number());
    assert_eq!(project.once(&["-e", "compare"]).exits(1).column("status")[1..], ["mismatch"; 3]);
}

#[test]
fn doing_less_of_the_work_never_agrees() {
    let two = |name: &str, body: &str| {
        format!(
            "kernel void {name}(global int *out, global int *more) {{ int i = get_global_id(0); {body}; }}\n"
        )
    };
    let project = project(&[
        "//@ global 64\n//@ arg out[64]\n//@ arg more[64]\n",
        &two("whole", "out[i] = 0; more[i] = i"),
        &two("nothing", ""),
        &two("no_zeros", "more[i] = i"),
        &two("all_but_one", "out[i] = 0; if (i < 63) more[i] = i"),
        "//@ kernel short_output\n//@ arg more[32]\n",
        &two("short_output", "out[i] = 0; if (i < 32) more[i] = i"),
    ]);
    assert_eq!(is_rated(&project.run(&BRIEFLY).exits(0)), [false; 5]);
    assert_eq!(project.once(&["-e", "compare"]).exits(1).column("status")[1..], ["mismatch"; 4]);
}

#[test]
fn an_update_in_place_must_be_made_and_no_other() {
    let update = |name: &str, body: &str| {
        format!("kernel void {name}(global int *x, global int *y) {{ int i = get_global_id(0); {body}; }}\n")
    };
    let project = project(&[
        "//@ global 64\n//@ arg x[64] = iota\n//@ arg y[64] = iota\n//@ compare\n",
        &update("a", "y[i] += x[i]"),
        &update("b", "y[i] = x[i] + y[i]"),
        &update("idle", "if (i < 0) y[i] += x[i]"),
        &update("wrong_way", "x[i] += y[i]"),
    ]);
    assert_eq!(project.once(&[]).exits(1).column("status"), ["ok", "ok", "mismatch", "mismatch"]);
}

#[test]
fn an_expect_judges_its_variant_and_a_wrong_one_is_no_baseline() {
    let project = project(&[
        "//@ global 64\n//@ expect out = 2 * in[i]\n//@ compare\n",
        &thrice("wrong"),
        &twice("a"),
        "//@ kernel own_rule\n//@ expect out = 3 * in[i]\n",
        &thrice("own_rule"),
    ]);
    let run = project.run(&BRIEFLY).exits(1);
    assert_eq!(run.column("status"), ["mismatch", "ok", "ok"]);
    assert_eq!(run.column("verdict")[..2], ["null", "baseline"]);
    assert_eq!(is_rated(&run), [false, false, true]);
}

#[test]
fn a_baseline_that_differs_from_a_checked_variant_is_pointed_out() {
    let project = project(&[
        "//@ global 64\n//@ compare\n//@ kernel checked\n//@ expect out = 2 * in[i]\n",
        &thrice("unchecked"),
        &twice("checked"),
    ]);
    project.once(&[]).exits(0).says("its baseline unchecked has none and gives another out");
}

#[test]
fn the_default_tolerance_passes_a_reordered_matmul_and_catches_a_dropped_term() {
    let matmul = |name: &str, steps: &str| {
        format!(
            "kernel void {name}(global const float *a, global const float *b, global float *c, int n) {{
                int x = get_global_id(0), y = get_global_id(1);
                float sum = 0;
                {steps} sum += a[y * n + k] * b[k * n + x];
                c[y * n + x] = sum;
            }}\n"
        )
    };
    let project = project(&[
        "//@ let n = 256\n//@ global n, rows\n//@ arg c[rows, n]\n",
        "//@ arg a[rows, n] = random(low, 1)\n//@ arg b[n, n] = random(low, 1)\n",
        &matmul("forward", "for (int k = 0; k < n; k++)"),
        &matmul("backward", "for (int k = n - 1; k >= 0; k--)"),
        &matmul("dropped", "for (int k = x == 7 && y == 9; k < n; k++)"),
    ]);
    // An unoptimized clplay is slow to work out the sums.
    for (low, rows, rule) in [
        ("let low = 0", "let rows = 256", "compare"),
        ("let low = -1", "let rows = 256", "compare"),
        ("let low = -1", "let rows = 16", "expect c = sum(k, n, a[row, k] * b[k, col])"),
    ] {
        let run = project.once(&["-e", low, "-e", rows, "-e", rule]).exits(1);
        assert_eq!(run.column("status"), ["ok", "ok", "mismatch"], "{low}, {rule}");
        let mismatch = &run.variant("dropped")["mismatch"];
        assert_eq!([&mismatch["count"], &mismatch["worst"]["index"]], [1, 9 * 256 + 7]);
        assert!(["abs", "rel", "ulp"].iter().all(|error| mismatch["first"][error].as_f64().unwrap() > 0.0));
    }
}

#[test]
fn the_default_tolerance_passes_a_reordered_sum_and_catches_a_dropped_term() {
    let project = project(&[
        "//@ global 1\n//@ arg in[4096] = random(0.5, 1)\n//@ arg out[1]\n",
        &kernel("forward", "float s = 0; for (int k = 0; k < 4096; k++) s += in[k]; out[0] = s"),
        &kernel("backward", "float s = 0; for (int k = 4095; k >= 0; k--) s += in[k]; out[0] = s"),
        &kernel("dropped", "float s = 0; for (int k = 1; k < 4096; k++) s += in[k]; out[0] = s"),
    ]);
    for rule in ["compare", "expect out = sum(in)", "expect sum(out) = sum(in)"] {
        assert_eq!(project.once(&["-e", rule]).exits(1).column("status"), ["ok", "ok", "mismatch"], "{rule}");
    }
}

#[test]
fn nan_and_infinity_equal_only_their_like() {
    let writing = |name: &str, first: &str, second: &str| {
        kernel(name, &format!("out[i] = i == 0 ? {first} : i == 1 ? {second} : 1"))
    };
    let project = project(&[
        "//@ global 3\n//@ compare\n",
        &writing("a", "NAN", "INFINITY"),
        &writing("same", "-NAN", "INFINITY"),
        &writing("number", "0", "INFINITY"),
        &writing("negative", "NAN", "-INFINITY"),
        &writing("finite", "NAN", "FLT_MAX"),
        &writing("more_nan", "NAN", "NAN"),
    ]);
    for rule in ["tolerance 1e30 abs, 1 rel", "expect out = [nan, inf, 1]"] {
        let run = project.once(&["-e", rule]).exits(1);
        assert_eq!(run.column("status"), ["ok", "ok", "mismatch", "mismatch", "mismatch", "mismatch"]);
        assert_eq!(run.variant("negative")["mismatch"]["first"]["got"], "-inf");
    }
}

#[test]
fn a_sweep_is_named_filtered_and_skips_what_cannot_run() {
    let project = project(&[
        "//@ global 64\n//@ define UNROLL in 1, 2\n//@ let wg in 48, 16, 1M\n//@ where UNROLL * wg != 96\n",
        "//@ options -cl-std=CL1.2\n//@ local wg\n//@ compare\n",
        &twice("k"),
    ]);
    let run = project.run(&BRIEFLY).exits(0);
    let points = ["1,wg=48", "1,wg=16", "1,wg=1048576", "2,wg=16", "2,wg=1048576"];
    assert_eq!(run.column("name"), points.map(|point| format!("k[UNROLL={point}]")));
    assert_eq!(run.column("status"), ["skipped", "ok", "skipped", "ok", "skipped"]);
    run.says("64 is not a multiple of the local size 48");
    let last = run.variant("k[UNROLL=2,wg=16]");
    assert_eq!(last["params"], json!({"UNROLL": 2, "wg": 16}));
    assert_eq!(last["baseline"], "k[UNROLL=1,wg=16]");

    assert_eq!(project.once(&["-k", "k[UNROLL=2,wg=16]"]).exits(0).column("status"), ["ok"]);
    assert_eq!(project.once(&["-k", "k", "-D", "UNROLL=1"]).exits(0).column("name").len(), 3);
    assert_eq!(project.once(&["-e", "let wg in 1M, 2M"]).exits(2).column("status"), ["skipped"; 4]);
}

#[test]
fn hundreds_of_skipped_points_do_not_hide_a_disagreement() {
    let sizes: Vec<String> = (65..365).chain([1, 2]).map(|size| size.to_string()).collect();
    let project = project(&[
        &format!("//@ global 64\n//@ let wg in {}\n//@ local wg\n//@ compare\n", sizes.join(", ")),
        &kernel("k", "out[i] = get_local_size(0)"),
    ]);
    assert_eq!(project.once(&[]).exits(1).column("status")[299..], ["skipped", "ok", "mismatch"]);
}

#[test]
fn variants_may_differ_in_build_options_alone() {
    let project = project(&[
        "//@ global 4\n//@ variant plain\n//@ run k\n//@ expect out = 0\n",
        "//@ variant fast\n//@ options -cl-fast-relaxed-math\n//@ run k\n//@ expect out = 1\n",
        "#ifdef __FAST_RELAXED_MATH__\n#define IS_FAST 1\n#else\n#define IS_FAST 0\n#endif\n",
        &kernel("k", "out[i] = IS_FAST"),
    ]);
    assert_eq!(project.once(&[]).exits(0).column("name"), ["plain", "fast"]);
}

#[test]
fn each_problem_size_has_its_own_baseline() {
    let project = project(&[
        "//@ scale n in 64, 1K\n//@ global n\n//@ compare\n",
        &twice("a"),
        &kernel("b", "out[i] = i < 64 ? 2 * in[i] : 0"),
    ]);
    let run = project.run(&BRIEFLY).exits(1);
    assert_eq!(run.column("name"), ["a[n=64]", "b[n=64]", "a[n=1024]", "b[n=1024]"]);
    assert_eq!(run.column("baseline"), ["a[n=64]", "a[n=64]", "a[n=1024]", "a[n=1024]"]);
    assert_eq!(is_rated(&run), [false, true, false, false]);
    assert_eq!(run.variant("a[n=1024]")["global"], json!([1024]));
}

#[test]
fn several_files_share_directives_and_compare_namesakes() {
    let project = project(&["//@ global 24\n", &twice("a"), &twice("b")]);
    project.write("sub/new.cl", [twice("b"), thrice("a"), twice("c")].concat());
    let run = project.run(&["sub/new.cl", "--time", "0.1"]).exits(1);
    assert_eq!(run.column("name"), ["k.cl:a", "k.cl:b", "new.cl:b", "new.cl:a", "new.cl:c"]);
    assert_eq!(run.column("baseline"), ["k.cl:a", "k.cl:a", "k.cl:b", "k.cl:a", "k.cl:a"]);
    assert_eq!(is_rated(&run), [false, true, true, false, true]);
    assert_eq!(run.variant("new.cl:c")["global"], json!([24]));
    assert_eq!(project.once(&["sub/new.cl", "-k", "b"]).exits(0).column("name"), ["k.cl:b", "new.cl:b"]);
}

#[test]
fn a_variant_whose_namesake_fails_is_still_held_to_compare() {
    let project = project(&["//@ global 8\n", &twice("a"), &thrice("b"), &thrice("c")]);
    project.write("new.cl", [thrice("b"), twice("c")].concat());
    let run = project.run(&["new.cl", "--time", "0.1"]).exits(1);
    assert_eq!(run.column("status"), ["ok", "mismatch", "mismatch", "mismatch", "ok"]);
    assert_eq!(is_rated(&run), [false; 5]);
}

#[test]
fn against_runs_the_old_file_with_its_old_headers() {
    let project =
        project(&["//@ global 8\n#include \"lib/factor.h\"\n", &kernel("k", "out[i] = FACTOR * in[i]")]);
    project.write("lib/factor.h", "#define FACTOR 2\n");
    commit(&project);
    let against = ["--against", "HEAD", "--time", "0.1"];

    project.write("lib/factor.h", "#define FACTOR (1 + 1)\n");
    let run = project.run(&against).exits(0);
    assert_eq!(run.column("name"), ["HEAD:k", "k"]);
    assert_eq!(run.column("baseline"), ["HEAD:k"; 2]);
    assert_eq!(is_rated(&run), [false, true]);

    project.write("lib/factor.h", "#define FACTOR 3\n");
    assert_eq!(is_rated(&project.run(&against).exits(0)), [false, false]);
    assert_eq!(
        project.once(&["--against", "HEAD", "-e", "compare"]).exits(1).column("status")[1],
        "mismatch"
    );
    project.once(&["--against", "nowhere"]).exits(2).says("nowhere");
}

#[test]
fn a_broken_revision_is_no_baseline() {
    let directives = "//@ global 8\n//@ expect out = 2 * in[i]\n";
    let project = project(&[directives, &thrice("k")]);
    commit(&project);
    project.write("k.cl", [directives, &twice("k")].concat());
    let run = project.run(&["--against", "HEAD", "--time", "0.1"]).exits(1);
    assert_eq!(run.column("status"), ["mismatch", "ok"]);
    assert_eq!(is_rated(&run), [false, false]);
    run.says("k has no verdict, as its baseline HEAD:k did not pass");
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn all_devices_compare_with_the_first() {
    let project = project(&[
        "//@ global 64\n",
        &twice("a"),
        "#ifdef cl_intel_subgroups\n",
        &thrice("b"),
        "#else\n",
        &twice("b"),
        "#endif\n",
    ]);
    let run = project.beside_intel().run(&["--device", "all", "--time", "0.2"]).exits(0);
    assert_eq!(run.column("name"), ["a@0", "b@0", "a@1", "b@1"]);
    assert_eq!(run.column("baseline"), ["a@0", "a@0", "a@0", "b@0"]);
    assert_eq!(is_rated(&run), [false, true, true, false]);
    assert_ne!(run.column("device")[0], run.column("device")[2]);
}

const PIPELINE: &str = "\
//@ let n = 64
//@ global n
//@ arg a[n]
//@ arg b[n]
//@ setup fill(a)
//@ scratch b

//@ variant stepped
//@ repeat 3 as t
//@   run add(a, b, t + 1)
//@   swap a, b
//@ end

//@ variant two_passes
//@ run add(a, b, 4)
//@ run add(b, a, 2)
//@ compare

kernel void fill(global int *out) { out[get_global_id(0)] = 10 * get_global_id(0); }
kernel void add(global const int *in, global int *out, int step) {
    out[get_global_id(0)] = in[get_global_id(0)] + step;
}";

#[test]
fn pipelines_agree_by_their_final_names_and_time_each_step() {
    let project = Project::portable_with(PIPELINE);
    let run = project.run(&BRIEFLY).exits(0);
    assert_eq!(run.column("name"), ["stepped", "two_passes"]);
    assert_eq!(is_rated(&run), [false, true]);
    assert_eq!(run.variant("stepped")["steps"][0]["launches"], 3);
    let steps = run.variant("two_passes")["steps"].as_array().unwrap().clone();
    assert_eq!(steps.iter().filter(|step| step["median_ns"].as_f64().unwrap() > 0.0).count(), 2);

    project.once(&["-e", "expect a = 10 * i + 6", "--dump", "dump"]).exits(0);
    let ends_with = |file: &str, value: i32| {
        std::fs::read(project.path(&format!("dump/{file}.npy"))).unwrap().ends_with(&value.to_le_bytes())
    };
    assert!(ends_with("stepped/a", 636) && ends_with("stepped/b", 633) && ends_with("two_passes/b", 634));

    project.write("k.cl", PIPELINE.replace("//@ scratch b", ""));
    assert_eq!(project.once(&[]).exits(1).variant("two_passes")["mismatch"]["buffer"], "b");
}

#[test]
fn a_reduction_takes_its_sizes_from_the_counter() {
    let project = Project::portable_with(
        "//@ scale n in 256, 1K
         //@ arg x[n] = iota
         //@ variant tree
         //@ repeat log2(n) as t
         //@   global n >> (t + 1)
         //@   run fold(x, n >> (t + 1))
         //@ end
         //@ expect x[0] = sum(x)
         kernel void fold(global int *x, int rest) { x[get_global_id(0)] += x[get_global_id(0) + rest]; }",
    );
    let run = project.once(&[]).exits(0);
    assert_eq!(run.variant("tree[n=1024]")["steps"][0]["launches"], 10);
    project.once(&["-e", "expect x[0] = sum(x) + 1"]).exits(1);
}

#[test]
fn fail_slower_fails_only_what_is_surely_that_much_slower() {
    let project = project(&["//@ global 1K\n", &spinner("quick", 100), &spinner("slow", 10_000)]);
    let run = project.run(&["--fail-slower", "50", "--time", "60"]).exits(1);
    assert_eq!(run.column("verdict"), ["baseline", "slower"]);
    run.says("the 50% that --fail-slower allows");
    let ratio = ["low", "estimate", "high"].map(|end| run.variant("slow")["ratio"][end].as_f64().unwrap());
    assert!(1.5 < ratio[0] && ratio.is_sorted(), "{ratio:?}");

    project.run(&["--fail-slower", "10000000", "--time", "0.3"]).exits(0);
    let run = project.run(&["--fail-slower", "0", "--time", "60", "-e", "compare slow, quick"]).exits(0);
    assert_eq!(run.column("verdict"), ["baseline", "faster"]);
}

#[test]
fn too_little_time_gives_no_winner_and_says_why() {
    let project = project(&["//@ global 1K\n", &spinner("quick", 100), &spinner("slow", 10_000)]);
    let run = project.run(&["--time", "0.000001", "--fail-slower", "5", "--cold"]).exits(0);
    assert_eq!(run.column("verdict"), ["baseline", "unclear"]);
    assert_eq!(run.json()["stop"]["reason"], "time_up");
    assert_eq!(run.variant("slow")["time_ns"]["samples"].as_array().unwrap().len(), 1);
    run.says("--fail-slower could not judge slow");
}

#[test]
fn throughput_is_work_over_time_and_the_peak_is_probed_once() {
    let project = project(&["//@ let n = 64K\n//@ global n\n//@ bytes 8 * n\n//@ flops n\n", &twice("k")]);
    let first = project.run(&BRIEFLY).exits(0).variant("k");
    let work = |rate: &str| first[rate].as_f64().unwrap() * first["time_ns"]["median"].as_f64().unwrap();
    assert!((work("gb_per_s") / 524_288.0 - 1.0).abs() < 1e-3);
    assert!((work("gflop_per_s") / 65_536.0 - 1.0).abs() < 1e-3);
    let peak = |variant: &Value| variant["peak"]["gb_per_s"].as_f64().unwrap();
    assert!((peak(&project.run(&BRIEFLY).exits(0).variant("k")) / peak(&first) - 1.0).abs() < 1e-12);
}

#[test]
fn a_trace_has_each_variants_uploads_kernels_and_reads_in_order() {
    let project = project(&["//@ global 64\n", &twice("a"), &twice("b")]);
    project.once(&["--trace", "trace.json"]).exits(0);
    let trace: Value = serde_json::from_str(&project.read("trace.json")).unwrap();
    for name in ["a", "b"] {
        let all = trace["traceEvents"].as_array().unwrap();
        let own: Vec<&Value> = all.iter().filter(|event| event["args"]["variant"] == name).collect();
        let launch = own.iter().position(|event| event["name"] == name).unwrap();
        assert!(0 < launch && launch < own.len() - 1, "{own:#?}");
        assert!(own.iter().map(|event| event["ts"].as_f64().unwrap()).is_sorted());
    }
    project.once(&["--trace", "k.cl"]).exits(2).says("would be overwritten");
}

fn generated_code_differs_by_kernel(project: Project) {
    project.write(
        "k.cl",
        ["//@ global 64\n", &twice("plain"), &kernel("root", "out[i] = sqrt(in[i])")].concat(),
    );
    project.once(&["--code", "code"]).exits(0);
    assert!(project.read("code/root.asm").contains("sqrt"));
    assert!(!project.read("code/plain.asm").contains("sqrt"));
}

#[test]
fn generated_code_is_saved() {
    generated_code_differs_by_kernel(Project::new());
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn generated_code_is_saved_on_intel() {
    generated_code_differs_by_kernel(Project::new().on_intel());
}

#[test]
fn dumps_keep_their_declared_shapes() {
    let project = Project::portable_with(
        "//@ global 6
         //@ arg grid[2, 3]
         typedef struct { char kind; float mass; } Body;
         kernel void k(global float4 *four, global float3 *three, global int *grid, global Body *bodies) {
             int i = get_global_id(0);
             four[i] = i; three[i] = i; grid[i] = i; bodies[i] = (Body){1, i};
         }",
    );
    project.once(&["--dump", "dump"]).exits(0);
    for (name, words) in [("four", "(6,4"), ("three", "(6,3"), ("grid", "(2,3"), ("bodies", "('mass','<f4')")]
    {
        let bytes = std::fs::read(project.path(&format!("dump/k/{name}.npy"))).unwrap();
        let header = String::from_utf8_lossy(&bytes).replace(' ', "");
        assert!(header.contains(words), "{header}");
    }
    project.once(&["--dump", "k.cl"]).exits(2).says("cannot create");
}
