//! The default tolerance passes what rounding explains, and nothing else.

use serde_json::json;

use crate::support::{Finished, Project, in_repository};

fn case(name: &str) -> Project {
    Project::portable_with(
        &std::fs::read_to_string(in_repository(&format!("tests/cases/verify/{name}.cl"))).unwrap(),
    )
}

/// Each variant whose name starts with `wrong` fails, and the others pass.
#[track_caller]
fn tells_right_from_wrong(run: &Finished) {
    let wanted = |name: &String| if name.starts_with("wrong") { "mismatch" } else { "ok" };
    assert_eq!(
        run.column("status"),
        run.column("name").iter().map(wanted).collect::<Vec<_>>(),
        "{:#?}",
        run.diagnostics()
    );
}

#[test]
fn no_large_value_excuses_a_wrong_one() {
    let run = case("saxpy_empty").once(&["-e", "let n = 256K"]).exits(1);
    assert!(!run.says("first at y[0]")["message"].as_str().unwrap().contains("ulp"));
    case("half_any").once(&[]).exits(1).says("got 60000, want -23.77");
    case("sum_false_pass").once(&[]).exits(1).says("`sum(out)` is 0, but `sum(in)` is 1024");
}

#[test]
fn a_miss_of_rounding_names_a_tolerance_that_passes() {
    let project = case("right_serial_sum");
    let error = project.once(&[]).exits(1).says("rounding could explain this");
    let tolerance = error["hint"].as_str().unwrap().split('`').nth(1).unwrap();
    assert!(project.once(&["-e", tolerance, "--strict"]).exits(0).diagnostics().is_empty());
    project.once(&["-e", "tolerance 1e4 abs"]).exits(0).says("too weak to tell: zeros would pass");
}

#[test]
fn a_buffer_that_only_one_side_writes_must_agree_too() {
    let run = case("cmp_forgot_update").once(&[]).exits(1);
    assert_eq!(run.variant("fast")["mismatch"]["buffer"], "vel");

    let project = case("partial_expect");
    let run = project.once(&["--dump", "dump"]).exits(1);
    let checked_by = |name: &str| [0, 1].map(|at| run.variant(name)["outputs"][at]["checked_by"].clone());
    assert_eq!(checked_by("good"), [json!(null), json!("expect")]);
    assert_eq!(checked_by("bad"), [json!("baseline"), json!("expect")]);
    let dumped = |name: &str| std::fs::read(project.path(&format!("dump/{name}.npy"))).unwrap();
    assert_eq!(
        (dumped("bad/out.want"), dumped("bad/count.want")),
        (dumped("good/out"), dumped("good/count"))
    );
    assert!(!project.path("dump/good/out.want.npy").exists());
}

/// Sums that cancel, of large rows and one tiny row. Only that one is ever wrong.
const ROWS: &str = "//@ let n = 128
//@ global 1024
//@ arg x[1024, n] = noise[i] * (row == 7 ? 1e-6 : 1e4)
//@ arg noise[1024, n] = normal(0, 1.0)
//@ arg out[1024]
#define ROW int r = get_global_id(0); x += r * n; float s = 0, t = 0
kernel void forward(global const float *x, global float *out, int n) {
    ROW; for (int k = 0; k < n; k++) s += x[k]; out[r] = s;
}
kernel void split(global const float *x, global float *out, int n) {
    ROW; for (int k = n - 1; k > 0; k -= 2) { s += x[k]; t += x[k - 1]; } out[r] = s + t;
}
kernel void wrong(global const float *x, global float *out, int n) {
    ROW; for (int k = n - 1; k >= (r == 7); k--) s += x[k]; out[r] = s;
}
";

#[test]
fn each_sum_is_judged_by_its_own_terms() {
    let project = Project::portable_with(ROWS);
    project.once(&["-k", "forward", "--dump", "dump"]).exits(0);
    for check in ["expect out = sum(k, n, x[i, k])", "compare", "expect out = file(\"dump/forward/out.npy\")"]
    {
        let run = project.once(&["-e", check]).exits(1);
        let mismatch = &run.variant("wrong")["mismatch"];
        tells_right_from_wrong(&run);
        assert_eq!((&mismatch["count"], &mismatch["first"]["index"]), (&json!(1), &json!(7)), "{check}");
    }
}

#[test]
fn a_jump_in_the_baseline_excuses_nothing() {
    let project = Project::portable_with(
        "//@ global 4096
        //@ arg x[4096] = i == 9 ? 2 : 1000 + i / 8.0
        //@ compare
        kernel void exact(global const float *x, global float *out) {
            int i = get_global_id(0); out[i] = floor(x[i]) / 64;
        }
        kernel void wrong(global const float *x, global float *out) {
            int i = get_global_id(0); out[i] = (ceil(x[i]) - 1) / 64;
        }",
    );
    tells_right_from_wrong(&project.once(&[]));
}

#[test]
fn kernels_without_float_inputs_may_round_otherwise() {
    let project = Project::portable_with(
        "//@ global 16K
        //@ arg p[64K] = random(0, 256)
        //@ compare scaled, summed, wrong_pixel
        //@ compare waves, reordered, wrong_wave
        #define PIXELS(name, value) kernel void name(global const int *p, global float *out) { \\
            int i = get_global_id(0); p += 4 * i; out[i] = value; }
        PIXELS(scaled, p[0] / 255.0f + p[1] / 255.0f - p[2] / 255.0f - p[3] / 255.0f)
        PIXELS(summed, (p[0] + p[1] - p[2] - p[3]) / 255.0f)
        PIXELS(wrong_pixel, (p[0] + p[1] - p[2] - p[3] + (i == 5)) / 255.0f)
        #define WAVES(name, value) kernel void name(global float *wave) { int i = get_global_id(0); \\
            float a = sin(i * 0.05f), b = sin(i * 0.13f), c = cos(i * 0.007f); wave[i] = value; }
        WAVES(waves, a + b + c)
        WAVES(reordered, a + (b + c))
        WAVES(wrong_wave, a + (b + c) + (i == 5) * 1e-4f)",
    );
    tells_right_from_wrong(&project.once(&[]));
}

#[test]
fn a_kernel_may_round_in_steps_that_its_expect_does_not_have() {
    let project = Project::portable_with(
        "//@ global 8K
        //@ arg a[8K] = random(-1, 1)
        //@ arg b[8K] = random(-1, 1)
        //@ let square(x) = x * x
        //@ expect out = square(a[i] - b[i])
        #define SQUARE(name, value) kernel void name(global const float *a, global const float *b, \\
            global float *out) { int i = get_global_id(0); float x = a[i], y = b[i]; out[i] = value; }
        SQUARE(expanded, x * x - 2 * x * y + y * y)
        SQUARE(wrong, (x - y) * (x - y) + 1e-6f * (fabs(x) + fabs(y) < 0.1f))",
    );
    tells_right_from_wrong(&project.once(&[]));
}

#[test]
fn an_offset_that_the_inputs_share_excuses_nothing() {
    let project = Project::portable_with(
        "//@ global 1024
        //@ arg t[1025] = 1e6 + i * 0.5 + sin(i) * 0.2
        kernel void steps(global const float *t, global float *out) {
            int i = get_global_id(0); out[i] = t[i + 1] - t[i];
        }
        kernel void wrong(global const float *t, global float *out) { out[get_global_id(0)] = 0.5f; }",
    );
    for check in ["compare", "expect out = t[i + 1] - t[i]"] {
        tells_right_from_wrong(&project.once(&["-e", check]));
    }
}

#[test]
fn a_term_that_is_rounded_away_and_a_rounded_angle_are_no_mistakes() {
    let project = Project::portable_with(
        "//@ global 4096
        //@ arg x[4096] = normal(0, 3.0)
        //@ compare by_tanh, by_exp, wrong_gelu
        //@ compare times, over
        #define KERNEL(name, value) kernel void name(global const float *x, global float *out) { \\
            int i = get_global_id(0); float v = x[i], u = 0.8f * (v + 0.045f * v * v * v); out[i] = value; }
        KERNEL(by_tanh, 0.5f * v * (1 + tanh(u)))
        KERNEL(by_exp, v / (1 + exp(-2 * u)))
        KERNEL(wrong_gelu, v < -4 ? 0 : v / (1 + exp(-2 * u)))
        KERNEL(times, v * cos(i * 0.001f) - x[i ^ 1] * sin(i * 0.001f))
        KERNEL(over, v * cos(i / 1000.0f) - x[i ^ 1] * sin(i / 1000.0f))",
    );
    tells_right_from_wrong(&project.once(&[]));
}

#[test]
fn halves_fields_and_integers_are_held_to_what_they_are() {
    let project = Project::portable_with(
        "//@ global 16
        //@ arg table[16K] = random(1, 2)
        //@ compare real, wrong_type
        //@ kernel wrong_half
        //@ expect h = table[i]
        //@ kernel wrong_pairs
        //@ unordered p
        //@ expect p.x = i
        //@ expect p.y = 15 - i
        #define i get_global_id(0)
        kernel void real(global float *out) { out[i] = i + 0.75f; }
        kernel void wrong_type(global int *out) { out[i] = i; }
        kernel void wrong_half(global const float *table, global half *h) { vstore_half(table[i] * 1.02f, i, h); }
        kernel void wrong_pairs(global int2 *p) { p[i] = (int2)(i, i); }",
    );
    tells_right_from_wrong(&project.once(&[]));
}
