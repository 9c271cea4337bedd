//! `clplay check`, with the real Oclgrind beside it or in its place.

use serde_json::json;

use crate::support::{Finished, Project, in_repository};

const HEAD: &str = "//@ global 64\n//@ local 16\n//@ arg out[64]\n//@ arg in[64] = iota\n\
    #define I ((int)get_global_id(0))\n#define L ((int)get_local_id(0))\n#define SYNC barrier(CLK_LOCAL_MEM_FENCE)\n";

fn check(project: &Project, args: &[&str]) -> Finished {
    project.clplay(&[&["check", "k.cl", "--json"], args].concat())
}

fn kernel(name: &str, ty: &str, body: &str) -> String {
    format!("kernel void {name}(global {ty} *out, global {ty} *in) {{\n{body}\n}}\n")
}

fn errors(checked: &Finished) -> Vec<serde_json::Value> {
    checked.diagnostics().into_iter().filter(|diagnostic| diagnostic["severity"] != "note").collect()
}

/// Each body gives one finding on its last line: with the first words, or with any second ones if Oclgrind is alone.
const WRONG: &[(&str, &str, &str)] = &[
    ("out[0] = I;", "writes out[0] here, and work-item", "both write out[0]"),
    (
        "local int tile[16];\ntile[L] = in[I];\nout[I] = tile[15 - L];",
        "reads tile[",
        "read and write `tile` in local memory",
    ),
    ("out[I] = in[I + 1];", "work-item 63 read in[64], but in has 64 elements", ""),
    ("out[I - 1] = 1;", "work-item 0 wrote out[-1]", ""),
    (
        "local int a[16], b[16]; a[L] = b[L] = 1; SYNC;\nout[I] = a[L] + b[L + 1];",
        "work-item 15 read b[16], but b has 16",
        "",
    ),
    ("int four[4];\nfour[in[I] % 5] = 1;", "work-item 4 wrote four[4], but four has 4 elements", ""),
    ("*(global int *)(size_t)in[I] = 1;", "memory that belongs to no array", ""),
    (
        "int sum; if (I > 3) sum = 1;\nout[I] = sum;",
        "uninitialized value: work-item 0 wrote it to out[0]",
        "",
    ),
    (
        "local int tile[16]; if (L < 8) tile[L] = 1; SYNC;\nout[I] = tile[L];",
        "work-item 8 read tile[8]",
        "work-item 8 wrote it to out[8]",
    ),
    ("int flags[2]; flags[0] = 1;\nif (flags[I % 2]) out[I] = 1;", "work-item 1 used it to branch", ""),
    ("out[I] = 1;\nif (L < 8) SYNC;", "in work-group 0, only 8 of 16 work-items reach it", ""),
    (
        "out[I] = 1;\nif (L < 4) SYNC; else SYNC;",
        "only 4 of 16 work-items reach it",
        "its work-items stop at different barriers",
    ),
    ("out[I] = ((global int4 *)(in + 1))[0].x;", "misaligned access: work-item 0", ""),
];

#[test]
fn each_cause_is_one_finding_on_its_line() {
    let (mut source, mut lines) = (HEAD.to_owned(), Vec::new());
    for (at, (body, ..)) in WRONG.iter().enumerate() {
        source += &kernel(&format!("k{at}"), "int", body);
        lines.push(source.lines().count() - 1);
    }
    for (project, is_alone) in
        [(Project::with(&source), false), (Project::with(&source).without_devices(), true)]
    {
        let checked = check(&project, &[]).exits(1);
        for (at, &(_, ours, others)) in WRONG.iter().enumerate() {
            let words = if is_alone && !others.is_empty() { others } else { ours };
            let finding = checked.says(words);
            assert_eq!(
                (&finding["line"], &finding["variants"]),
                (&json!(lines[at]), &json!([format!("k{at}")])),
                "{words}"
            );
        }
        assert_eq!(errors(&checked).len(), WRONG.len(), "{:#?}", checked.diagnostics());
    }
}

#[test]
fn a_finding_in_a_header_has_its_place_and_ids_have_their_dimensions() {
    let project = Project::with(
        "//@ global 4, 4\n//@ arg in[4, 4] = iota\n//@ arg out[4, 4]\n//@ define STEP = (0 + 1)\n#include \"lib/peek.h\"\n\
        kernel void k(global int *out, global const int *in) {\n\
        int i = get_global_id(1) * 4 + get_global_id(0); out[i] = peek(in, i + STEP); }",
    );
    project.write("lib/peek.h", "int peek(global const int *p, int i) {\n\treturn p[i];\n}\n");
    let finding = check(&project, &[]).exits(1).says("work-item (3, 3) read in[16]");
    assert_eq!(
        [&finding["file"], &finding["line"], &finding["column"]],
        [&json!("lib/peek.h"), &json!(2), &json!(9)]
    );
}

#[test]
fn right_kernels_get_no_finding() {
    let helpers = "typedef struct { char tag; float3 at; } Point;\n\
        inline Point point(float x) { Point p; p.tag = 1; p.at = x; return p; }\n\
        kernel void padded(global Point *out) { out[I] = point(I); }\n\
        constant sampler_t S = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;\n\
        kernel void pixels(read_only image2d_t raw, global float *out) { out[I] = read_imagef(raw, S, (int2)(I, 0)).x; }\n\
        kernel void lanes(global int2 *out) { if (I % 2) out[I / 2].x = I; else out[I / 2].y = I; }\n";
    let right = [
        ("float3", "float3 v; v.x = in[I].x; v.y = 1; v.z = 2; out[I] = normalize(cross(v, v.zyx));"),
        ("float4", "float4 v; v.xy = in[I].x; v.z = 1; v.w = 2; out[I] = v;"),
        ("float", "float cosine, sine = sincos(in[I], &cosine); out[I] = sine + cosine;"),
        ("int", "union { int16 v; int a[16]; } u; u.v = vload16(0, in); out[I] = u.a[L];"),
        ("int", "int4 v = vload4(0, in); out[I] = any(v > L) + shuffle2(v, v, (uint4)L).x;"),
        ("int", "local int n; if (L == 0) n = 0; SYNC; atomic_inc(&n); SYNC; out[I] = n;"),
        ("int", "int old; do old = in[0]; while (atomic_cmpxchg(in, old, old + 1) != old); out[I] = 1;"),
        (
            "int",
            "local int t[16]; event_t e = async_work_group_copy(t, in, 16, 0); wait_group_events(1, &e); out[I] = t[L];",
        ),
        ("int4", "out[I] = (int4)(in[I].zw, in[I].s31);"),
        ("int2", "int8 v = (int8)(in[I], in[I], 1, 2, 3, 4); out[I] = v.hi.even + v.lo.lo;"),
        ("int4", "int8 v = (int8)(in[I].xy, in[I].yx, in[I].wzyx); out[I] = v.lo + in[I].xy.xyxy;"),
        ("int", "out[0] = 1; if (I == 5) printf(\"hello from %d\\n\", I);"),
    ];
    let kernels: String =
        right.iter().enumerate().map(|(at, (ty, body))| kernel(&format!("k{at}"), ty, body)).collect();
    let checked = check(&Project::with(&[HEAD, helpers, &kernels].concat()), &[]).exits(0);
    assert!(errors(&checked).is_empty(), "{:#?}", checked.diagnostics());
    assert_eq!(checked.variant("k11")["printf"], "hello from 5\n");
}

#[test]
fn no_sample_gets_a_finding_from_oclgrind() {
    let project = Project::new().without_devices();
    let paths = std::fs::read_dir(in_repository("samples")).unwrap().map(|entry| entry.unwrap().path());
    let samples: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "cl")).collect();
    assert!(!samples.is_empty());
    for sample in samples {
        // These run the same code at a fraction of the simulator's time.
        let smaller: &[&str] = match sample.file_name().unwrap().to_str().unwrap() {
            // One work-group of `pipelined` takes it half a minute.
            "matmul.cl" => &["-e", "let n = 128", "-k", "naive", "-k", "tiled", "-k", "blocked"],
            "vec_access.cl" => &["-e", "let hops = 8"],
            "heat.cl" => &["-e", "let steps = 4"],
            _ => &[],
        };
        let checked = project
            .clplay(&[&["check", sample.to_str().unwrap(), "--json", "--timeout", "100"], smaller].concat());
        if sample.ends_with("pipes.cl") || sample.ends_with("device_enqueue.cl") {
            checked.exits(3).says("(Oclgrind) does not support");
        } else if sample.ends_with("bfs.cl") || sample.ends_with("conjugate_gradients.cl") {
            // Their steps hang on values in buffers, which only a device can give.
            checked.exits(3).says("as there is no OpenCL device");
        } else {
            assert!(errors(&checked).is_empty(), "{sample:?}: {:#?}", checked.diagnostics());
        }
    }
}

#[test]
fn counts_are_per_variant_and_a_sweep_is_checked_point_by_point() {
    let body = "int sum = 0; for (int j = 0; j < TERMS; j++) sum += in[I / 2 + 16 * j]; out[I] = sum;";
    let project =
        Project::portable_with(&[HEAD, "//@ define TERMS in 1, 3, 4\n", &kernel("k", "int", body)].concat());
    let checked = check(&project, &[]).exits(1);
    assert_eq!(checked.column("status"), ["ok", "ok", "out_of_bounds"]);
    let [one, three] = ["k[TERMS=1]", "k[TERMS=3]"].map(|name| checked.variant(name)["counts"].clone());
    assert_eq!(one["memory"]["store_global"], json!({"accesses": 64, "bytes": 256}));
    assert_eq!(three["memory"]["load_global"], json!({"accesses": 192, "bytes": 768}));
    assert!(three["instructions"].as_u64() > one["instructions"].as_u64());
    assert!(project.clplay(&["check", "k.cl"]).stdout.to_lowercase().contains("instructions"));
}

#[test]
fn every_kernel_of_a_long_pipeline_is_checked_after_its_setup() {
    let steps = "//@ arg mid[64]\n//@ variant all\n//@ setup fill(mid, in)\n//@ repeat 100\n//@ run bump(out, mid)\n//@ end\n\
        //@ run last(out, mid)\n";
    let kernels =
        [("fill", "out[I] = in[I];"), ("bump", "out[I] = ++in[I];"), ("last", "out[I] = in[I + SLIP];")];
    let kernels = kernels.map(|(name, body)| kernel(name, "int", body)).concat();
    let project = Project::portable_with(&[HEAD, steps, &kernels].concat());
    let checked = check(&project, &["-D", "SLIP=0"]).exits(0);
    checked.says("only 10 of 102 launches");
    assert_eq!(checked.variant("all")["counts"]["memory"]["load_global"]["accesses"], 102 * 64);
    check(&project, &["-D", "SLIP=1"]).exits(1).says("read mid[64]");
}

#[test]
fn a_guess_is_never_the_kernels_fault() {
    let project = Project::portable_with(
        "kernel void spread(global const float *a, global float *b) { int i = get_global_id(0); b[3 * i + 2] = a[5 * i + 7]; }\n\
        kernel void total(global float *sums, global const float *a) { sums[get_global_id(0)] += a[0]; }\n\
        kernel void seed(global int *wide) { wide[7 * get_global_id(0)] = 1; }\n",
    );
    assert!(errors(&check(&project, &["--global", "256"]).exits(0)).is_empty());
    assert!(errors(&check(&project, &["--global", "256", "-e", "setup seed"]).exits(0)).is_empty());
}

#[test]
fn oclgrind_runs_two_groups_of_a_big_range_and_says_so() {
    let project = Project::portable_with(&[HEAD, &kernel("k", "char", "out[I + 1] = 1;")].concat());
    let checked = check(&project, &["--global", "1M", "-e", "arg out[1M]"]).exits(1);
    checked.says("work-item 1048575 wrote out[1048576]");
    checked.says("only the first and the last of 64K work-groups");
    assert_eq!(checked.variant("k")["counts"]["memory"]["store_global"]["accesses"], 1 << 20);
}

#[test]
fn sampled_counts_are_scaled_to_the_whole_run() {
    let project = Project::portable_with(&[HEAD, &kernel("k", "float", "out[I] = in[I];")].concat());
    let sizes = ["--global", "64K", "-e", "arg in[64K]", "-e", "arg out[64K]"];
    let checked =
        check(&project, &[&sizes[..], &["-e", "let wg in 16, 1024", "--local", "wg"]].concat()).exits(0);
    let [small, large] = ["k[wg=16]", "k[wg=1024]"].map(|name| checked.variant(name)["counts"].clone());
    assert_eq!(small, large);
    assert_eq!(small["memory"]["load_global"], json!({"accesses": 65536, "bytes": 262144}));
    assert_eq!(small["scaled"], true);
    assert!(project.clplay(&[&["check", "k.cl"], &sizes[..]].concat()).stdout.contains("(scaled up)"));
}

#[test]
fn built_in_functions_count_as_the_accesses_that_they_make() {
    let copy = "local float t[16]; event_t e = async_work_group_strided_copy(t, in, 5, 2, 0);\n\
        wait_group_events(1, &e); e = async_work_group_copy(out + I - L, t, 5, 0); wait_group_events(1, &e);";
    let all = |accesses: u64, each: u64| json!({"accesses": accesses, "bytes": accesses * each});
    let vectors = json!({"load_global": all(64, 16), "store_global": all(64, 16)});
    let cases = [
        ("vstore4(vload4(I, in), I, out);", vectors.clone()),
        ("((global float4 *)out)[I] = ((global float4 *)in)[I];", vectors),
        (
            "vstore_half3(vload_half2(I, (global half *)in).xyx, I, (global half *)out);",
            json!({"load_global": all(64, 4), "store_global": all(64, 6)}),
        ),
        ("atomic_inc((global int *)in);", json!({"atomic_global": all(64, 4)})),
        (
            copy,
            json!({"load_global": all(20, 4), "store_local": all(20, 4), "load_local": all(20, 4), "store_global": all(20, 4)}),
        ),
    ];
    let kernels = cases.iter().enumerate().map(|(at, (body, _))| kernel(&format!("k{at}"), "float", body));
    let project = Project::portable_with(&(HEAD.replace("[64]", "[256]") + &kernels.collect::<String>()));
    let checked = check(&project, &[]).exits(0);
    for (at, (body, wanted)) in cases.iter().enumerate() {
        let mut counts = checked.variant(&format!("k{at}"))["counts"].clone();
        counts["memory"].as_object_mut().unwrap().retain(|kind, _| !kind.ends_with("private"));
        assert_eq!((&counts["memory"], &counts["scaled"]), (wanted, &json!(false)), "{body}");
    }
}

#[test]
fn a_clean_check_says_so_and_how_far_it_went() {
    let project = Project::with(&[HEAD, &kernel("k", "char", "out[I] = 1;")].concat());
    let clean = "the check found no race, invalid access, uninitialized value or divergent barrier";
    let whole = project.clplay(&["check", "k.cl"]).exits(0).stdout;
    assert!(whole.lines().any(|line| line == clean) && !whole.contains('✓'), "{whole}");
    let own = project.clplay(&["check", "k.cl", "--builtin"]).exits(0).stdout;
    assert!(own.contains(&clean.replace("uninitialized", "unwritten local")), "{own}");
    let part = project.without_devices().clplay(&["check", "k.cl", "--global", "32K", "-e", "arg out[32K]"]);
    assert!(part.stdout.contains(&format!("{clean} in the part that it covered")), "{part:?}");
}

#[test]
fn an_endless_kernel_times_out_under_either_checker() {
    let project = Project::with(&[HEAD, &kernel("k", "volatile int", "for (;;) out[I] = 1;")].concat());
    let args = ["--timeout", "0.5", "--global", "16"];
    check(&project, &args).exits(1).says("`k` timed out under the checker");
    let project = project.without_devices();
    check(&project, &args).exits(1).says("`k` timed out under Oclgrind");
    assert!(project.is_clean());
}

#[test]
fn a_check_needs_no_oclgrind() {
    let project = Project::with(&[HEAD, &kernel("k", "int", "out[0] = I;")].concat());
    // PoCL needs the linker.
    std::os::unix::fs::symlink("/usr/bin/ld", project.path("ld")).unwrap();
    let folder = project.path("");
    let checked = check(&project.env("PATH", folder.display()), &[]).exits(1);
    assert_eq!(checked.diagnostics(), [checked.says("data race")]);
    assert_eq!(checked.variant("k")["counts"], json!(null));
}

#[test]
fn a_kernel_that_was_not_checked_does_not_pass() {
    let body = "if (I < 0) { again: SYNC; }\nout[I] = 1; if (in[0]) goto again;";
    let project = Project::portable_with(&[HEAD, &kernel("k", "int", body)].concat());
    let unchecked = check(&project, &["--builtin"]).exits(3);
    assert_eq!(unchecked.says("`k` was not checked")["line"], 10);
    assert_eq!(unchecked.column("status"), ["unsupported"]);
    let simulated = check(&project, &[]).exits(0);
    assert_eq!(simulated.says("Oclgrind has checked it instead")["severity"], "note");
    assert_eq!(simulated.column("status"), ["ok"]);
}

#[test]
fn a_folder_is_checked_file_by_file_and_test_does_both() {
    let lucky = "local int t[16]; t[L] = in[I];\nout[I] = t[0] - in[I - L];";
    let project = Project::portable();
    for (name, body) in [("lucky", lucky), ("wrong", "out[I] = 1;")] {
        project.write(
            &format!("all/{name}.cl"),
            [HEAD, "//@ expect out = 0\n", &kernel("k", "int", body)].concat(),
        );
    }
    let checked = project.clplay(&["check", "all", "--builtin"]).exits(1).stdout;
    assert!(checked.contains("FAILED  all/lucky.cl  (k: data race"), "{checked}");
    assert!(checked.contains("ok      all/wrong.cl"), "{checked}");
    let tested = project.clplay(&["test", "all", "--check", "--builtin"]).exits(1).stdout;
    assert!(tested.contains("FAILED  all/lucky.cl  (k: data race"), "{tested}");
    assert!(tested.contains("FAILED  all/wrong.cl  (k: 64 of 64 differ"), "{tested}");
}

#[test]
fn samplers_and_restrict_are_followed_through_declarations() {
    let fetch = |name: &str, body: &str| {
        format!("kernel void {name}(read_only image2d_t raw, global uint *out) {{ {body} }}\n")
    };
    let source = [
        "//@ global 1\n//@ arg raw[2, 2] as r8ui = iota\n//@ arg out[1]\n//@ arg v[1] = ones\n\
        #define FETCH(sampler) *out = read_imageui(raw, sampler, (float2)0).x;\n\
        enum { EDGE = CLK_ADDRESS_CLAMP_TO_EDGE };\n\
        constant sampler_t SHARP = EDGE | CLK_FILTER_NEAREST, SMOOTH = EDGE | CLK_FILTER_LINEAR;\n\
        typedef global int *__restrict Own;\n\
        kernel void add(Own a, global int *b) { *a += *b; }\n\
        kernel void copy(global int *a, global int *b) { *a = *b; }\n",
        &fetch("sharp", "FETCH(SHARP)"),
        &fetch("smooth", "FETCH(SMOOTH)"),
        &fetch("renamed", "sampler_t own = SMOOTH; FETCH(own)"),
        &fetch("shadowed", "sampler_t SMOOTH = SHARP; FETCH(SMOOTH)"),
    ];
    let runs = ["add(v, v)", "copy(v, v)", "sharp", "smooth", "renamed", "shadowed"];
    let variants = runs.iter().enumerate().map(|(at, run)| format!("//@ variant v{at}\n//@ run {run}\n"));
    let project = Project::with(&(source.concat() + &variants.collect::<String>()));
    let checked = check(&project, &["--builtin"]).exits(1);
    assert_eq!(checked.column("status"), ["mismatch", "ok", "ok", "mismatch", "mismatch", "ok"]);
    checked.says("gets v as `b` and as `a`, which it writes, but `a` is `restrict`");
    checked.says("filters linearly, but the image raw holds integers");
}
