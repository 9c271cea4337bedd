//! Every form of directive, where each applies, and what a wrong one is told.

use serde_json::{Value, json};

use crate::support::Project;

/// Runs one variant per row: `in` is declared as the row says, and a copy must meet the `expect`.
#[track_caller]
fn check_copies(ty: &str, rows: &[(&str, &str)]) {
    let mut source = String::from("//@ global 4\n//@ arg out[4]\n");
    for (at, (declaration, wanted)) in rows.iter().enumerate() {
        source += &format!("//@ variant v{at}\n//@ run copy\n//@ arg in{declaration}\n//@ expect {wanted}\n");
    }
    source += &format!(
        "kernel void copy(global const {ty} *in, global {ty} *out) {{ out[get_global_id(0)] = in[get_global_id(0)]; }}"
    );
    let run = Project::portable_with(&source).once(&[]);
    assert_eq!(run.column("status"), vec!["ok"; rows.len()], "{:#?}", run.diagnostics());
}

#[test]
fn the_first_example_of_the_manual_runs() {
    let project = Project::portable_with(
        "//@ let n = 1M
         //@ global n
         //@ arg x[n] = random(-1, 1)
         //@arg   y [ n ]=iota   // spacing is free
         //@ arg alpha = 2.5
         //@ expect y = alpha * x[i] + y[i]
         kernel void saxpy(global const float *x, global float *y, float alpha, uint n) {
             size_t i = get_global_id(0);
             if (i < n) y[i] += alpha * x[i];
         }",
    );
    let run = project.run(&["--time", "0.1"]).exits(0);
    let (result, variant) = (run.json(), run.variant("saxpy"));
    assert_eq!(result["schema"], 1);
    assert!(result["device"]["platform"].is_string() && result["device"]["name"] == variant["device"]);
    let wanted = json!({
        "status": "ok", "params": {}, "baseline": "saxpy", "global": [1 << 20], "local": null,
        "guesses": [], "printf": "", "verdict": "baseline", "ratio": null,
    });
    for (field, value) in wanted.as_object().unwrap() {
        assert_eq!(variant.get(field), Some(value), "{field}");
    }
    let time = ["min", "median", "p95"].map(|field| variant["time_ns"][field].as_u64().unwrap());
    let samples = variant["time_ns"]["samples"].as_array().unwrap();
    assert!(time.is_sorted() && samples.iter().filter_map(Value::as_u64).min() == Some(time[0]));
}

#[test]
fn every_initializer_fills_what_it_says() {
    check_copies(
        "int",
        &[
            ("[4] = zeros", "out = [0, 0, 0, 0]"),
            ("[4] = ones", "out = [1, 1, 1, 1]"),
            ("[4] = -7", "out = [-7, -7, -7, -7]"),
            ("[4] = iota", "out = [0, 1, 2, 3]"),
            ("[4] = range(10, -3)", "out = [10, 7, 4, 1]"),
            (" = [3, 1, 4, 1]", "out = [3, 1, 4, 1]"),
            ("[4] = i * i", "out = [0, 1, 4, 9]"),
            ("[2, 2] = 10 * row + col", "out = [0, 1, 10, 11]"),
            ("[4] = sorted([9, 2, 7, 4])", "out = [2, 4, 7, 9]"),
            ("[64] = sorted(permutation)", "out = [0, 1, 2, 3]"),
            ("[64] = permutation", "sum(in) = 2016"),
            ("[64] = permutation", "sum(k, 64, in[k] == k) < 32 = 1"),
            ("[1K] = random(5, 8)", "10 * min(in) + max(in) = 57"),
        ],
    );
    check_copies(
        "float3",
        &[
            ("[4] = iota", "out = 3 * i + lane"),
            ("[4] = 10 * i + lane", "out = [0, 1, 2, 10, 11, 12, 20, 21, 22, 30, 31, 32]"),
            (" = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]", "out = range(1, 1)"),
            ("[4] = range(0.5, 0.25)", "sum(out) = 22.5"),
            ("[4K] = random(-2, -1)", "min(in) >= -2 && min(in) < -1.99 && max(in) < -1 = 1"),
            ("[4K] = normal(50, 2)", "round(sum(in) / 12K) = 50"),
            ("[4K] = normal(0, 2)", "max(in) > 6 && max(in) < 12 = 1"),
        ],
    );
}

#[test]
fn expressions_follow_c_with_exact_integers() {
    let rows = [
        ("2 + 3 * 4 - 10 / 4 % 3", 12_i64),
        ("-7 / 2 * 10 + -7 % 2", -31),
        ("1 << 2 + 1 | 6 & 3 ^ 1", 11),
        ("~5 + !0 + !9 + (3 > 2 == 1)", -4),
        ("0 && 1 / 0 || 2 <= 2", 1),
        ("0 ? 1 : 0 ? 2 : 3", 3),
        ("1K + 2M + 3G + 0x10", 3_223_323_664),
        ("(1 << 62) + 1", (1 << 62) + 1),
        ("round_up(100, 12) * 100 + ceil_div(100, 12)", 10809),
        ("min(3, 4) * max(3, 4) + abs(-1)", 13),
        ("sqrt(81) + pow(2, 5) + floor(2.9) + log2(8) + cos(0)", 47),
        ("sum(k, 5, sum(j, 3, k * j))", 30),
    ];
    let rows = rows.map(|(text, value)| (format!("[4] = {text}"), format!("out = {value}")));
    check_copies("long", &rows.each_ref().map(|(declaration, wanted)| (&**declaration, &**wanted)));
}

#[test]
fn values_reach_the_kernel_as_scalars_vectors_structs_and_macros() {
    let project = Project::portable_with(
        "//@ let count = 2K
         //@ define TILE = count / 128
         //@ define OP in add, mul
         //@ define FAST
         //@ define SINGLE = -0.5f
         //@ global 1
         //@ arg i = 7
         //@ arg v = [1, 2, 3, 4]
         //@ arg body = {mass: 2, pos: [0, 5, 0]}
         //@ arg row[2] = [8, 9]
         //@ arg picked[3] = row[i % 2]
         //@ arg bodies[2] = {mass: iota, pos: 6}
         //@ arg out[9]
         //@ expect out = [2048, TILE, OP == add ? 7 : 12, 1, arg.i, 4, 7, 8 + row[1] + 8, 7]
         #define add(a, b) (a + b)
         #define mul(a, b) (a * b)
         typedef struct { int mass; float3 pos; } Body;
         kernel void k(global int *out, long count, char i, int4 v, Body body, constant int *row,
                       global const int *picked, global const Body *bodies) {
             out[0] = count; out[1] = TILE; out[2] = OP(3, 4); out[3] = FAST * sizeof(SINGLE) / 4; out[4] = i; out[5] = v.w;
             out[6] = body.mass + body.pos.y; out[7] = picked[0] + picked[1] + picked[2];
             out[8] = bodies[1].mass + bodies[0].pos.z;
         }",
    );
    let run = project.once(&[]).exits(0);
    assert_eq!(run.column("name"), ["k[OP=add]", "k[OP=mul]"]);
    assert_eq!(run.variant("k[OP=mul]")["params"], json!({"OP": "mul"}));
    assert_eq!(
        project.once(&["-D", "FAST=2"]).exits(1).variant("k[OP=add]")["mismatch"]["first"]["index"],
        3
    );
}

#[test]
fn the_ndrange_has_three_dimensions_and_an_offset() {
    let project = Project::portable_with(
        "//@ global 4, 6, 2
         //@ local 2, 3, 1
         //@ offset 10, 20, 30
         //@ arg out[3]
         //@ arg tile[6]
         //@ expect out = [4210, 6320, 2130]
         //@ view out hex
         kernel void k(global int *out, local int *tile) {
             if (get_global_id(0) + get_global_id(1) + get_global_id(2) == 60)
                 for (int d = 0; d < 3; d++)
                     out[d] = 1000 * get_global_size(d) + 100 * get_local_size(d) + get_global_offset(d);
         }",
    );
    let variant = project.once(&[]).exits(0).variant("k");
    assert_eq!([&variant["global"], &variant["local"]], [&json!([4, 6, 2]), &json!([2, 3, 1])]);
    let overrides = ["--global", "4x6x4", "--local", "auto", "-e", "expect out = [0, 0, 0]"];
    let variant = project.once(&overrides).exits(1).variant("k");
    assert_eq!([&variant["global"], &variant["local"]], [&json!([4, 6, 4]), &Value::Null]);
}

#[test]
fn sections_scope_and_the_command_line_overrides_them() {
    let project = Project::portable_with(
        r#"//@ let n = 1
           //@ global 1
           //@ kernel a
           //@ let n = 2
           //@ define M in 5, 6
           //@ kernel b
           //@ offset 3
           //@ variant inherits
           //@ run a
           //@ variant overrides
           //@ let n = 3
           //@ define M = 7
           //@ run a
           //@ variant other
           //@ run b
           kernel void a(int n) { printf("%d %d %d", n, M, (int)get_global_id(0)); }
           kernel void b(int n) { printf("%d %d %d", n, M, (int)get_global_id(0)); }"#,
    );
    let run = project.once(&[]).exits(0);
    assert_eq!(run.column("name"), ["inherits[M=5]", "inherits[M=6]", "overrides", "other"]);
    assert_eq!(run.column("printf"), ["2 5 0", "2 6 0", "3 7 0", "1 5 3"]);
    let run = project.once(&["-e", "let n = 8", "-DM=4", "-e", "let n = 9", "-e", "offset 1"]).exits(0);
    assert_eq!(run.column("printf"), ["9 4 1"; 3]);
    assert_eq!(project.once(&["-k", "b", "-k", "overrides"]).exits(0).column("name"), ["overrides", "other"]);
}

#[test]
fn random_data_depends_only_on_the_seed_and_the_name() {
    let project = Project::portable_with(
        r#"//@ global 1
           //@ arg x[8] = random(0, 1M)
           //@ arg y[8] = random(0, 1M)
           kernel void a(global const int *x, global const int *y) { printf("%d %d", x[5], y[5]); }
           kernel void b(global const long *y, global const uint *x) { printf("%d %d", x[5], (int)y[5]); }"#,
    );
    let first = project.once(&[]).exits(0).column("printf");
    let (x, y) = first[0].split_once(' ').unwrap();
    assert!(x != y && first[0] == first[1], "{first:?}");
    assert_eq!(project.once(&["-k", "b"]).exits(0).column("printf"), first[1..]);
    assert_ne!(project.once(&["--seed", "1"]).exits(0).column("printf"), first);
}

#[test]
fn a_stated_tolerance_holds_floats_to_it_and_integers_stay_exact() {
    let project = Project::portable_with(
        "//@ global 1
         //@ expect out = 1024
         //@ variant ulp
         //@ run floats
         //@ tolerance 4 ulp
         //@ variant few_ulp
         //@ run floats
         //@ tolerance 3 ulp
         //@ variant rel
         //@ run floats
         //@ tolerance 1e-6 rel
         //@ variant small_abs
         //@ run floats
         //@ tolerance 1e-6 abs
         //@ variant integer
         //@ run integers
         //@ tolerance 5 abs
         kernel void floats(global float *out) { out[0] = as_float(as_int(1024.0f) + 4); }
         kernel void integers(global int *out) { out[0] = 1025; }",
    );
    assert_eq!(project.once(&[]).exits(1).column("status"), ["ok", "mismatch", "ok", "mismatch", "mismatch"]);
}

#[test]
fn an_output_is_marked_and_whole_buffers_can_be_checked() {
    let project = Project::portable_with(
        "//@ global 4
         //@ arg in[8] = iota
         //@ arg out[4]
         //@ kernel pairs
         //@ expect sum(out) = sum(in)
         //@ expect min(out) = min(in) + 1
         //@ expect max(out) = 2 * max(in) - 1
         //@ kernel gap
         //@ expect out = 0
         //@ kernel adds
         //@ expect out = 1
         #define I get_global_id(0)
         kernel void pairs(global const int *in, global int *out) { out[I] = in[2 * I] + in[2 * I + 1]; }
         kernel void gap(global int *out) { if (I != 2) out[I] = 0; }
         kernel void adds(global int *out) { out[I] += 1; }",
    );
    let run = project.once(&[]).exits(1);
    assert_eq!(run.column("status"), ["ok", "mismatch", "mismatch"]);
    let first = &run.variant("gap")["mismatch"]["first"];
    assert_eq!([&first["index"], &first["got"]], [&json!(2), &Value::Null]);
    run.says("= zeros");
}

/// Each mistake, the text under its caret, and words of its message or hint.
const MISTAKES: &[(&str, &str, &str)] = &[
    ("gloabl 8", "gloabl", "did you mean `global`?"),
    ("global cuont", "cuont", "did you mean `count`?"),
    ("global 0", "0", "whole number from 1"),
    ("global 1.5", "1.5", "whole"),
    ("global 8 / (count - 8)", "8 /", "zero"),
    ("let x 4", "4", "`=` or `in`"),
    ("define size = 4", "size", "`let size`"),
    ("arg inn[8] = iota", "inn", "did you mean `in`?"),
    ("arg in[8] = zeroes", "zeroes", "did you mean `zeros`?"),
    ("arg in[8] = randon(0, 1)", "randon", "did you mean `random`?"),
    ("arg in[8] = random(1, 1)", "random", "random"),
    ("arg in[8] = [1, 2]", "[1, 2]", "2"),
    ("arg in[8] = file(\"none.npy\")", "file", "none.npy"),
    ("arg size = 1 << 40", "1 <<", "int"),
    ("kernel cpy", "cpy", "did you mean `copy`?"),
    ("run cpy", "cpy", "did you mean `copy`?"),
    ("run copy(in, out)", "run", "3"),
    ("compare cpy", "cpy", "did you mean `copy`?"),
    ("expect uot = 1", "uot", "did you mean `out`?"),
    ("expect sum(uot) = 1", "uot", "did you mean `out`?"),
    ("expect out = in[i + 1]", "i + 1", "index 8 is out of range"),
    ("tolerance 1 ulsp", "ulsp", "did you mean `ulp`?"),
    ("scratch uot", "uot", "did you mean `out`?"),
    ("view out heatmpa", "heatmpa", "did you mean `heatmap`?"),
    ("repeat 2", "repeat", "never closed"),
    ("end", "end", "closes no `repeat`"),
    ("swap in, out", "swap", "`run`"),
    ("where count > 8", "where", "drops every combination"),
    ("flops cuont", "cuont", "did you mean `count`?"),
];

const COPY: &str = "\
//@ let count = 8
//@ global count
//@ arg in[8] = iota
kernel void copy(global const int *in, global int *out, int size) { out[get_global_id(0)] = in[get_global_id(0)]; }
";

#[test]
fn each_mistake_gets_its_place_and_a_way_out() {
    let project = Project::portable_with(COPY);
    // One process for all, as most of a run is the start of the runtime.
    for (at, (directive, ..)) in MISTAKES.iter().enumerate() {
        project.write(&format!("wrong/{at:02}.cl"), format!("{COPY}//@ {directive}\n"));
    }
    let tested = project.clplay(&["test", "wrong", "--json"]).exits(2);
    assert_eq!(tested.stdout.lines().count(), MISTAKES.len());
    let mut faults = Vec::new();
    for (at, (line, (directive, culprit, words))) in tested.stdout.lines().zip(MISTAKES).enumerate() {
        let result: Value = serde_json::from_str(line).unwrap();
        let error = &result["diagnostics"][0];
        let column = 5 + directive.find(culprit).unwrap();
        let is_placed =
            error["file"] == format!("wrong/{at:02}.cl") && error["line"] == 5 && error["column"] == column;
        let is_helpful = format!("{} {}", error["message"], error["hint"]).contains(words);
        if !(result["exit_code"] == 2 && is_placed && is_helpful) {
            faults.push(format!("{directive} (column {column}): {error}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_mistake_is_shown_under_a_caret_and_all_are_listed() {
    let project = Project::portable_with(&format!("{COPY}//@ gloabl 8\n//@ local\n"));
    let run = project.clplay(&["run", "k.cl"]).exits(2);
    assert_eq!(run.stdout, "");
    assert!(run.stderr.contains("k.cl:5:5\n  |\n5 | //@ gloabl 8\n  |     ^^^^^^\n"), "{}", run.stderr);
    let run = project.once(&["-e", "lte x = 1"]).exits(2);
    let files: Vec<Value> = run.diagnostics().iter().map(|error| error["file"].clone()).collect();
    assert_eq!(files, ["-e", "k.cl", "k.cl"]);
    assert_eq!(run.json()["variants"], json!([]));
}

#[test]
fn a_wrong_directive_outranks_a_wrong_kernel_which_outranks_a_missing_feature() {
    let project = Project::with(
        "//@ global 8
         //@ variant wrong
         //@ run k
         //@ expect out = 2
         //@ variant unfit
         //@ local 3
         //@ run k
         //@ variant unsupported
         //@ define PIPES
         //@ run piped
         kernel void k(global int *out) { out[get_global_id(0)] = 1; }
         #if PIPES
         kernel void piped(write_only pipe int out) { int one = 1; write_pipe(out, &one); }
         #endif
         //@ kernel k
         //@ define PIPES = 0",
    );
    let run = project.once(&[]).exits(2);
    assert_eq!(run.column("status"), ["mismatch", "launch_error", "unsupported"]);
    for name in run.column("name") {
        assert!(run.diagnostics().iter().any(|error| error["variants"] == json!([name])), "{name}");
    }
    project.once(&["-k", "wrong", "-k", "unsupported"]).exits(1);
    project.once(&["-k", "unsupported"]).exits(3);
}

#[test]
fn characters_and_hexadecimal_floats_mean_what_they_mean_to_the_compiler() {
    let project = Project::portable_with(
        r#"//@ define C in 'K', '\'', '"', ',', '\xff' // it's "five"
           //@ define X = 0x1.8p3f
           //@ define Y = 2 * 0x1p-3f
           //@ define OP = a
           //@ where C != ','
           //@ let n = '\4'
           //@ global 1
           //@ arg text[n] = ['a', '\n', '\x41', '\0']
           //@ arg given[n] = file('a.bin')
           //@ arg by = 0x1p-2f
           //@ arg out[6]
           //@ expect out = [C, 12.25, 8, 'a' + 10 + 65, 0x1p-2, OP == 'a' ? 7 : 0]
           kernel void k(global const char *text, global const uchar *given, float by, global float *out) {
               out[0] = C;
               out[1] = X + Y;
               out[2] = sizeof(X) + sizeof(Y);
               out[3] = text[0] + text[1] + text[2] + text[3];
               out[4] = by;
               out[5] = given[3];
           }"#,
    );
    project.write("a.bin", [1, 2, 3, 7]);
    let run = project.once(&[]).exits(0);
    assert_eq!(run.column("name"), ["k[C='K']", r"k[C='\'']", r#"k[C='"']"#, r"k[C='\xff']"]);
    assert_eq!(run.column("status"), ["ok"; 4]);
    project.once(&["-e", "arg given = file('a')"]).exits(2).says("cannot tell the format of a");
    project.once(&["-e", "let n = 'ab'"]).exits(2).says("one ASCII character or one escape");
}

#[test]
fn steps_from_the_command_line_are_not_written_beside_the_files_own() {
    let source = "//@ global 4\n//@ arg y[4] = zeros\n//@ run k\nkernel void k(global int *y) { y[get_global_id(0)]++; }";
    let project = Project::portable_with(source);
    project.once(&["-e", "repeat 3", "-e", "run k", "-e", "end", "--write-directives"]).exits(2);
    assert_eq!(project.read("k.cl"), source);
}
