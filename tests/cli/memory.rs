//! Memory errors that the ordinary run catches, and right kernels that it leaves alone.

use crate::faults::with_faulty_loader;
use crate::support::Project;

/// 61 elements end at no page and at no multiple of an alignment.
const HEAD: &str = "//@ global 61\n//@ local 1\n//@ arg out[61]\n//@ arg in[61] = iota\n\
    #define I ((int)get_global_id(0))\n";

/// A kernel's name, the type of its `out` and `in`, its body, and what is said of it.
type Case = (&'static str, &'static str, &'static str, &'static str);

fn source(cases: &[Case]) -> String {
    let kernel = |(name, ty, body, _): &Case| {
        format!("kernel void {name}(global {ty} *out, global const {ty} *in) {{ {body} }}\n")
    };
    HEAD.to_owned() + &cases.iter().map(kernel).collect::<String>()
}

/// Any device shows these.
const NEAR: &[Case] = &[
    ("past", "int", "out[I + 1] = 1;", "`past` wrote out[61], but out has 61 elements"),
    ("before", "int", "out[I - 1] = 1;", "`before` wrote out[-1]"),
    ("bytes", "char", "out[I + 1] = 0;", "`bytes` wrote out[61]"),
    ("triples", "float3", "out[I + 1] = 1;", "`triples` wrote out[61]"),
    ("gap", "short", "out[I + 700] = 1;", "`gap` wrote out[700]"),
    ("input", "int", "out[I] = ((global int *)in)[I + 1] = 1;", "`input` wrote in[61]"),
    ("like_canary", "uchar", "out[I + 1] = 0xa5;", "`like_canary` wrote out[61]"),
    ("cast", "int", "out[I] = ((global const char *)in)[4 * I + 4];", "`cast` read outside in"),
];

/// These take guard pages, and so a CPU device.
const GUARDED: &[Case] = &[
    ("far", "int", "out[I + 100000000] = 1;", "`far` wrote out[100000000]"),
    ("far_before", "int", "out[I - 5000060] = 1;", "`far_before` wrote out[-50000"),
    ("wraps", "int", "out[(uint)I - 1] = 1;", "this is -1 as a uint"),
    ("runaway", "volatile int", "for (long j = 0;; j++) out[j] = 1;", "`runaway` wrote out[61]"),
    ("peeks", "int", "out[I] = in[I + 1];", "`peeks` read in[61], but in has 61 elements"),
    ("peeks_before", "int", "out[I] = in[I - 1];", "`peeks_before` read in[-1]"),
    ("peeks_byte", "char", "out[I] = in[I + 1];", "`peeks_byte` read in[61]"),
    (
        "scans",
        "int",
        "int h = 0; for (int j = 0; j < 3000; j++) h = h / 2 ^ in[j]; out[I] = h;",
        "`scans` read in[61]",
    ),
];

fn assert_overruns(project: &Project, cases: &[Case]) {
    let run = project.once(&[]).exits(1);
    assert_eq!(run.column("status"), vec!["out_of_bounds"; cases.len()]);
    for (at, (.., words)) in cases.iter().enumerate() {
        assert_eq!(run.says(words)["line"], HEAD.lines().count() + at + 1, "{words}");
    }
}

#[test]
fn overruns_are_named_in_the_users_terms() {
    let cases = [NEAR, GUARDED].concat();
    assert_overruns(&Project::with(&source(&cases)), &cases);
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn overruns_are_named_on_intel() {
    let cases = [NEAR, GUARDED].concat();
    assert_overruns(&Project::with(&source(&cases)).on_intel(), &cases);
}

#[test]
fn canaries_catch_overruns_where_there_are_no_guard_pages() {
    let project = with_faulty_loader(&source(NEAR)).env("POSE_AS_GPU", 1);
    assert!(project.clplay(&["devices"]).stdout.contains("GPU"));
    assert_overruns(&project, NEAR);
}

#[test]
fn the_step_that_overran_is_named_at_any_size() {
    let project = Project::with(
        "//@ scale n in 1, 1023, 1024, 1025\n//@ global n\n//@ arg mid[n]\n//@ arg out[n]\n\
        //@ variant both\n//@ run produce\n//@ run consume\n\
        kernel void produce(global int *mid) { mid[get_global_id(0)] = 1; }\n\
        kernel void consume(global int *mid, global int *out) { out[get_global_id(0)] = mid[get_global_id(0) + 1]; }",
    );
    let run = project.once(&["--local", "1"]).exits(1);
    for n in [1, 1023, 1024, 1025] {
        assert_eq!(run.says(&format!("`consume` read mid[{n}], but mid has"))["line"], 9);
    }
}

const DOUBTFUL: &[Case] = &[
    ("holes", "int", "if (I < 30) out[I] = 1;", "31 of 61 values of out were never written, first out[30]"),
    ("lanes", "float2", "((global float *)out)[2 * I] = 1;", "61 of 122 values of out were never written"),
    ("adds", "uint", "out[I] += 1;", "`out` is read before it is written"),
    ("highest", "float", "out[I] = fmax(out[I], in[I] + 1);", "`out` is read before it is written"),
    ("lowest", "uint", "out[I] = min(out[I], 7u);", "`out` is read before it is written"),
    ("roots", "float", "out[I] = sqrt(in[I] - 3);", "out has 3 NaNs that no input has, first at out[0]"),
];

const RIGHT: &[Case] = &[
    ("marker_byte", "uchar", "out[I] = I % 2 ? 0xcd : 0x3b;", ""),
    ("marker_word", "uint", "out[I] = 0xcdcdcdcd;", ""),
    ("last_three", "float", "float3 v = vload3(0, in + min(I, 58)); out[I] = v.x + v.y + v.z;", ""),
    (
        "aligned_cast",
        "int",
        "int4 v = ((global const int4 *)in)[I % 15]; out[I] = v.x * v.y + v.z * v.w;",
        "",
    ),
    ("last_sixteen", "char", "char16 v = vload16(0, in + min(I, 45)); out[I] = v.s0 + v.sf;", ""),
    ("padded", "float3", "out[I] = in[I] * 2;", ""),
    ("wide", "long16", "out[I] = in[60 - I];", ""),
    ("loops", "short", "short sum = 0; for (int j = 0; j < 61; j++) sum += in[j]; out[I] = sum;", ""),
];

fn warns_only_of_doubtful_results(on: fn(Project) -> Project) {
    let run = on(Project::with(&source(DOUBTFUL))).once(&[]).exits(0);
    for (name, .., words) in DOUBTFUL {
        let is_its = |said: &serde_json::Value| {
            said["severity"] == "warning"
                && said["message"].as_str().unwrap().contains(words)
                && said["variants"].as_array().unwrap().contains(&(*name).into())
        };
        assert!(run.diagnostics().iter().any(is_its), "{name}: {:#?}", run.diagnostics());
    }
    let run = on(Project::with(&source(RIGHT))).once(&[]).exits(0);
    assert!(run.diagnostics().is_empty(), "{:#?}", run.diagnostics());
}

#[test]
fn doubtful_results_get_a_warning_and_right_ones_none() {
    warns_only_of_doubtful_results(|project| project);
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn doubtful_results_get_a_warning_on_intel() {
    warns_only_of_doubtful_results(Project::on_intel);
}

#[test]
fn the_fixes_for_doubtful_results_work() {
    let project = Project::portable_with(&source(&DOUBTFUL[2..3]));
    let wrong = project.once(&["-e", "expect out = 1"]).exits(1);
    assert_eq!(wrong.says("add `= zeros` to `arg out`")["severity"], "error");
    assert!(
        project
            .once(&["-e", "expect out = 1", "-e", "arg out[61] = zeros"])
            .exits(0)
            .diagnostics()
            .is_empty()
    );
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_result_that_changes_between_runs_gets_a_warning() {
    // A race may agree with itself by chance; the processor's clock never does.
    let clock = [("clock", "ulong", "out[I] = I < 7 ? 0 : __builtin_readcyclecounter();", "")];
    let run = Project::with(&source(&clock)).once(&[]).exits(0);
    run.says("`out` changes between identical runs: 54 values differed, first at out[7]");
}
