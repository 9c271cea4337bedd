//! `clplay export`: both programs are run, and must print exactly what clplay itself computes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Finished, Project};

/// Prints the buffers of `--dump` as the exported programs print theirs.
const PRINT_DUMP: &str = r#"
import pathlib
import numpy as np

def lanes(x: np.ndarray) -> list:
    if x.dtype.names:
        return [v for item in x.ravel() for name in x.dtype.names for v in lanes(np.asarray(item[name]))]
    return list((x.astype(np.float32) if x.dtype == np.float16 else x).ravel())

for variant in pathlib.Path("dump").iterdir():
    print(variant.name, "on the device")
    for file in variant.iterdir():
        print(" ", file.stem, "=", *lanes(np.load(file)))
"#;

fn python() -> String {
    std::env::var("CLPLAY_TEST_PYTHON").unwrap_or_else(|_| "/usr/bin/python3".to_owned())
}

/// The C++ library that comes with Intel's runtime, if the project runs on that.
fn intels_cpp_library(project: &Project) -> Option<PathBuf> {
    let icd = std::env::var("CLPLAY_TEST_INTEL_ICD").ok()?;
    project.variables().iter().find(|(_, value)| *value == icd)?;
    let driver = std::fs::read_to_string(icd).unwrap();
    Path::new(driver.trim())
        .ancestors()
        .map(|folder| folder.join("libstdc++.so.6"))
        .find(|path| path.exists())
}

#[track_caller]
fn execute(project: &Project, program: &str, args: &[&str]) -> String {
    let mut command = Command::new(program);
    command.args(args).current_dir(project.path("")).envs(project.variables().iter().cloned());
    // PyOpenCL would load the system's C++ library first, which may be too old.
    command.envs(intels_cpp_library(project).map(|library| ("LD_PRELOAD", library)));
    Finished::from(command.output().unwrap_or_else(|error| panic!("cannot run {program}: {error}")))
        .exits(0)
        .stdout
}

/// The lanes of each `variant/buffer`, spelled one way.
fn values(printed: &str) -> BTreeMap<String, Vec<String>> {
    let canonical = |word: &str| {
        let float = word.parse::<f64>().unwrap();
        if word.parse::<i128>().is_ok() { word.to_owned() } else { float.to_string() }
    };
    let (mut found, mut variant) = (BTreeMap::new(), "");
    for line in printed.lines() {
        if let Some((name, lanes)) = line.split_once(" = ") {
            let lanes = lanes.split([' ', '(', ')', ',']).filter(|word| !word.is_empty()).map(canonical);
            found.insert(format!("{variant}/{}", name.trim()), lanes.collect());
        } else if let Some((name, _)) = line.split_once(" on ") {
            variant = name;
        }
    }
    found
}

/// Checks that both programs print just these outputs, whole, with clplay's values. Returns them.
#[track_caller]
pub fn assert_reproduces(project: &Project, args: &[&str], outputs: &[&str]) -> [String; 2] {
    let export =
        |language| project.clplay(&[&["export", "k.cl", "--to", language, "--dump", "dump"], args].concat());
    let programs = ["c", "pyopencl"].map(|language| export(language).exits(0).stdout);
    project.write("host.c", &programs[0]);
    project.write("host.py", &programs[1]);
    let wanted = values(&execute(project, &python(), &["-c", PRINT_DUMP]));
    let flags = "-std=c99 -O1 -ffp-contract=off -Wall -Wextra -Werror host.c -o host -lOpenCL -lm";
    execute(project, "cc", &flags.split(' ').collect::<Vec<_>>());
    let from_c = execute(project, project.path("host").to_str().unwrap(), &["100000"]);
    for (language, printed) in
        [("C", from_c), ("Python", execute(project, &python(), &["host.py", "100000"]))]
    {
        let got = values(&printed);
        assert_eq!(got.keys().collect::<Vec<_>>(), outputs, "{language}");
        for (name, lanes) in &got {
            assert_eq!(lanes, &wanted[name], "{name} in {language}");
        }
        let time = printed
            .split_once("event time: ")
            .and_then(|(_, rest)| rest.split(' ').next()?.parse::<f64>().ok());
        assert!(time.is_some_and(|time| time > 0.0), "{printed:.300}");
    }
    programs
}

/// Each `(type, initializer)` fills a buffer whose first byte a kernel then changes, which makes it an output.
fn assert_same_inputs(inputs: &[(&str, &str)], args: &[&str]) -> [String; 2] {
    let names: Vec<String> = (0..inputs.len()).map(|at| format!("b{at:02}")).collect();
    let each = |line: fn(&str, &str, &str) -> String, separator: &str| {
        names
            .iter()
            .zip(inputs)
            .map(|(name, (ty, init))| line(name, ty, init))
            .collect::<Vec<_>>()
            .join(separator)
    };
    let project = Project::portable_with(&format!(
        "//@ global 1\n{}
        typedef struct {{ char tag; float3 pos; ushort ids[2]; double mass; }} Body;
        kernel void k({}) {{ {} }}",
        each(|name, _, init| format!("//@ arg {name}[5, 8] = {init}"), "\n"),
        each(|name, ty, _| format!("global {ty} *{name}"), ", "),
        each(|name, _, _| format!("*(global uchar *){name} ^= 1;"), " "),
    ));
    project.write("data.txt", (0..40).map(|value| format!("{}\n", value * value)).collect::<String>());
    crate::data_files::python(&project, "np.savez_compressed('data.npz', a=np.arange(1, 41) / 8, b=[1])");
    let outputs: Vec<String> = names.iter().map(|name| format!("k/{name}")).collect();
    assert_reproduces(&project, args, &outputs.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn generators_give_the_same_values() {
    let inputs = [
        ("float", "random(-1, 1)"),
        ("double", "random(3, 1e6)"),
        ("half", "random(-4, 4)"),
        ("int", "random(-50, 50)"),
        ("ulong", "random(0, 1 << 64)"),
        ("long", "random(-(1 << 50), 12345678901234)"),
        ("float", "normal(5, 2)"),
        ("short", "normal(0, 100)"),
        ("uint", "permutation"),
        ("int2", "sorted(random(-1000, 1000))"),
        ("ulong", "sorted(random(0, 1 << 64))"),
        ("uchar", "iota"),
        ("float", "range(-1, 0.1)"),
        ("float3", "random(0, 1)"),
        ("int4", "[1, -2, 3, 4]"),
        ("char3", "ones"),
        ("char", r#""é\"\\??/\0001 n""#),
        ("ushort3", r#"["\xff", "", "c", "d", "e"]"#),
        ("uchar4", r#"text("data.txt")"#),
        ("float", "'a' + 0x1.8p3"),
        ("Body", "{tag: i, pos: {x: normal(0, 1), z: 2.5}, ids: permutation, mass: random(1, 2)}"),
    ];
    for program in assert_same_inputs(&inputs, &["--seed", "18446744073709551557"]) {
        assert!(!program.contains("set_bytes") && !program.contains("fromhex"), "something was embedded");
    }
}

#[test]
fn expressions_give_the_same_values() {
    let inputs = [
        ("int", "(i - 20) / 3 * 100 + (i - 20) % 7"),
        ("float", "sin(row * 0.3) * cos(col) + sqrt(i) + pow(2, -col)"),
        ("int", "i > 0 && col != 3 ? b00[i - 1] / (col - 3) : -1"),
        ("uint", "uint(i * 2654435761) >> 7 ^ ~i & 255"),
        ("long", "(i < 9) + (i < 19) + (1 << i) + (row ? 100000 : 3) * 100000"),
        ("float4", "b01[row, col] * lane + clamp(i, 3, 9) + abs(4 - i) + min(i, 2.5)"),
        ("float", "sum(k, 8, b01[row, k] * b05[k].y) + sum(k, col, k * k) + sum(b00)"),
        ("int", "round(i * 0.5 - 7) + int(-i * 0.7) + popcount(i) + round_up(i, 8) + char(i * 9)"),
        (
            "float",
            "mix(1, 3, i / 40.0) + rsqrt(i + 1) + sign(i - 5) + half(i / 3.0) + erf(i / 9.0) + isnan(i)",
        ),
        ("Body", "{mass: b05[i].z, ids: i + lane}"),
        ("double", "b09[i].mass + b09[39 - i].ids[1] + float(i / 7.0)"),
    ];
    for program in assert_same_inputs(&inputs, &[]) {
        assert!(!program.contains("set_bytes") && !program.contains("fromhex"), "something was embedded");
    }
}

#[test]
fn what_cannot_be_computed_is_embedded() {
    let inputs = [
        ("int", "file(\"data.txt\")"),
        ("ulong", "ulong(i * 0x9e3779b97f4a7c15)"),
        ("int", "b00[i] + 1"),
        ("float", r#"file("data.npz", "a")"#),
    ];
    assert_same_inputs(&inputs, &[]);

    let project = Project::portable_with(
        "//@ global 1\n//@ arg x[1M] = ulong(i * 0x9e3779b97f4a7c15)\nkernel void k(global ulong *x) { x[0]++; }",
    );
    let refused = project.clplay(&["export", "k.cl", "--to", "c"]).exits(2);
    assert!(refused.stdout.is_empty() && refused.stderr.contains("cannot compute `x`"), "{refused:?}");
}

#[test]
fn every_kind_of_argument_is_passed() {
    let project = Project::with(
        r#"//@ global 16
        //@ local 4
        //@ offset 2
        //@ define SCALE in 2, 3
        //@ arg class[18] = iota
        //@ arg session[4]
        //@ arg weights = [0.5, 0.25]
        //@ arg shift = [1, 2, 3]
        //@ arg body = {tag: 3, pos: [4, 5, 6]}
        //@ arg big = (1 << 64) - 1
        //@ arg out[18] = zeros
        #include "body.h"
        // Text that both languages must quote: """ \ ??/ */ %s é
        kernel void k(global const float *class, local float *session, constant float *weights,
                      float3 shift, Body body, ulong big, float tenth, global float3 *out) {
            int i = get_global_id(0), l = get_local_id(0);
            session[l] = class[i];
            barrier(CLK_LOCAL_MEM_FENCE);
            out[i] = session[3 - l] * weights[i % 2] * SCALE + shift * body.pos + body.tag + big % 10 + tenth + EXTRA;
        }
        kernel void unwanted(global int *other) { other[get_global_id(0)] = 1; }"#,
    );
    project.write("body.h", "typedef struct { char tag; float3 pos; } Body;");
    let args = ["-k", "k", "-D", "EXTRA=7", "-e", "arg tenth = 0.1"];
    assert_reproduces(&project, &args, &["k[SCALE=2]/out", "k[SCALE=3]/out"]);
}

#[test]
fn images_and_samplers_are_reproduced() {
    let project = Project::with(
        "//@ global 6, 4
        //@ arg source[4, 6] as rgba8 = random(0, 256)
        //@ arg target[4, 6] as rgba32f
        kernel void k(read_only image2d_t source, sampler_t sampler, write_only image2d_t target) {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(target, at, read_imagef(source, sampler, convert_float2(at) + 1.25f));
        }",
    );
    assert_reproduces(&project, &[], &["k/target"]);
}

#[test]
fn a_pipeline_keeps_its_setup_its_loop_and_its_swaps() {
    let project = Project::with(
        "//@ global 32
        //@ arg a[32] = random(0, 9)
        //@ arg b[32]
        //@ arg table[32]
        //@ scratch b
        //@ setup prepare(a, table, 5)
        //@ variant steps
        //@ repeat 101 as t
        //@   run advance(a, b, table, 300 - 2 * t)
        //@   swap a, b
        //@ end
        kernel void prepare(global uint *a, global uint *table, uint k) { int i = get_global_id(0); table[i] = a[i]++ * k; }
        kernel void advance(global const uint *from, global uint *to, global const uint *table, int turn) {
            int i = get_global_id(0);
            to[i] = from[(i + 1) % 32] * 3 + table[i] + turn;
        }",
    );
    for program in assert_reproduces(&project, &[], &["steps/a"]) {
        // Two in the loop, since a swap takes two rounds to come back, and the odd one after it.
        assert_eq!(program.matches("\"advance\"").count(), 3);
    }
}

#[test]
fn a_loop_of_no_rounds_leaves_the_buffers_as_they_start() {
    let project = Project::portable_with(
        "//@ let rounds in 1, 0\n//@ global 4\n//@ arg x[4] = iota\n//@ repeat rounds\n//@ run twice\n//@ end\n\
         kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }",
    );
    assert_reproduces(&project, &[], &["twice[rounds=0]/x", "twice[rounds=1]/x"]);
}

#[test]
fn loops_within_loops_stay_loops() {
    let project = Project::portable_with(
        "//@ global 4
        //@ arg a[4] = iota
        //@ variant steps
        //@ repeat 20 as outer
        //@   repeat 30 as inner
        //@     run stir(a, 100 * outer - inner, inner % 2)
        //@   end
        //@ end
        kernel void stir(global uint *a, int turn, int side) { a[get_global_id(0)] *= 3 + 2 * side; a[get_global_id(0)] += turn; }",
    );
    for program in assert_reproduces(&project, &[], &["steps/a"]) {
        // `inner % 2` takes two rounds to come back.
        assert_eq!(program.matches("\"stir\"").count(), 2);
    }
}

#[test]
fn a_loop_whose_argument_stops_growing_or_starts_again_becomes_several() {
    let project = Project::portable_with(
        "//@ global 4
        //@ arg a[4] = iota
        //@ variant steps
        //@ repeat 11000 as t
        //@   run stir(a, min(t, 100), t % 4000)
        //@ end
        kernel void stir(global uint *a, int turn, int side) { a[get_global_id(0)] *= 3 + 2 * side; a[get_global_id(0)] += turn; }",
    );
    for program in assert_reproduces(&project, &[], &["steps/a"]) {
        assert_eq!(program.matches("\"stir\"").count(), 4);
    }
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn pipes_and_device_queues_are_reproduced() {
    let project = Project::with(
        "//@ global 8
        //@ arg line[8]
        //@ arg total[1] = zeros
        //@ arg out[8] = zeros
        //@ variant piped
        //@ run send
        //@ run receive
        //@ variant nested
        //@ run parent
        kernel void send(write_only pipe int line) { int value = get_global_id(0); write_pipe(line, &value); }
        kernel void receive(read_only pipe int line, global int *total) {
            int value;
            if (read_pipe(line, &value) == 0) atomic_add(total, value);
        }
        kernel void parent(global int *out) {
            int i = get_global_id(0);
            enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{ out[i] = i * i; });
        }",
    )
    .on_intel();
    assert_reproduces(&project, &[], &["nested/out", "piped/total"]);
}

#[test]
fn only_what_ran_to_its_end_is_exported() {
    let project = Project::portable_with(
        "//@ global 4
        //@ arg out[4]
        kernel void fine(global int *out) { out[get_global_id(0)] = 1; }
        kernel void stray(global int *out) { out[get_global_id(0) + 1] = 1; }",
    );
    let partial = project.clplay(&["export", "k.cl", "--to", "c"]).exits(1);
    assert!(partial.stdout.contains("run_fine") && !partial.stdout.contains("run_stray"));
    assert!(partial.stderr.contains("did not run to its end: stray"));
    assert_eq!(project.clplay(&["export", "k.cl", "--to", "c", "-k", "stray"]).exits(1).stdout, "");
    assert!(project.clplay(&["export", "k.cl", "--to", "rust"]).exits(2).stderr.contains("pyopencl"));
    assert!(
        project.clplay(&["export", "k.cl", "--to", "c", "--watch"]).exits(2).stderr.contains("no --watch")
    );
}

#[test]
fn a_kernel_named_like_a_built_in_is_found_on_pocl() {
    let project = Project::with("kernel void step(global int *length) { length[get_global_id(0)] = 3; }");
    for program in assert_reproduces(&project, &[], &["step/length"]) {
        assert!(program.contains("\"step\"") && !program.contains("_cl_step"));
    }
}

#[test]
fn arguments_that_are_stated_again_between_steps_are_reproduced() {
    let project = Project::portable_with(
        "//@ global 4
        //@ arg out[4] = zeros
        //@ arg by = 3
        //@ arg a[4] = random(0, 100)
        //@ arg b[4] = by * i
        //@ run add
        //@ arg by = 5
        //@ arg a[4] = iota
        //@ run add
        kernel void add(global int *out, global const int *a, global const int *b, int by) {
            int i = get_global_id(0);
            out[i] = out[i] * 1000 + a[i] + b[i] + by;
        }",
    );
    let [c, _] = assert_reproduces(&project, &[], &["add/out"]);
    assert!(c.contains("stream(\"a\")"), "{c}");
}
