//! Hints on real compiler output, each with proof that its fix builds.

use serde_json::json;

use crate::support::Project;

/// Code before a kernel, and the kernel's body.
type Code = (&'static str, &'static str);

/// Wrong code, words of its hint, and the code as the hint would have it.
const MISTAKES: &[(Code, &str, Code)] = &[
    (
        ("float f(float x) { return x; }", "float (*op)(float) = f;"),
        "no function pointers",
        ("#define OP(x) (x)", "*o = OP(1);"),
    ),
    (("", "*o = rand();"), "has no rand()", ("", "*o = get_global_id(0) * 2654435761u;")),
    (("", "float *p = malloc(16);"), "cannot allocate memory", ("", "float p[4] = {0}; *o = p[1];")),
    (("#include <stdio.h>", ""), "no standard headers", ("", "printf(\"%f\", sqrt(2.0f));")),
    (("#include <set>", ""), "a sorted array", ("constant int set[] = {1, 5, 9};", "*o = set[1];")),
    (("", "std::set<int> seen;"), "a flat hash table", ("", "int seen[8] = {0}; *o = seen[3];")),
    (
        ("template <typename T> T f(T x) { return x; }", ""),
        "this is C++",
        ("float same(float x) { return x; }", "*o = same(1);"),
    ),
    (
        ("void f(float &x) { x = 1; }", ""),
        "`f(&y)`",
        ("void put(float *x) { *x = 1; }", "float y; put(&y); *o = y;"),
    ),
    (
        ("", "float4 v = 1; float *p = &v;"),
        "cast its address",
        ("", "float4 v = 1; float *p = (float *)&v; *o = p[1];"),
    ),
    (
        ("", "float4 v = 1; float *p = &v.x;"),
        "a union",
        ("", "union { float4 v; float a[4]; } u; u.v = 1; *o = u.a[1];"),
    ),
    (
        ("", "float4 v = 1; *o = ((float *)v)[1];"),
        "not its address",
        ("", "float4 v = 1; *o = ((float *)&v)[1];"),
    ),
    (
        ("", "int n = *o; float a[n];"),
        "`//@ define N = 16`",
        ("//@ define N = 16", "float a[N] = {0}; *o = a[1];"),
    ),
    (
        ("", "if (*o) { local float t[4]; }"),
        "at the top of the kernel",
        ("", "local float t[4]; if (o) { *o = t[0] = 1; }"),
    ),
    (
        ("void f() { local float t[4]; }", ""),
        "pass a `local` pointer",
        ("void set1(local float *t) { *t = 1; }", "local float t[4]; set1(t);"),
    ),
    (
        ("kernel void other(float *a) {}", ""),
        "`global float *a`",
        ("kernel void other(global float *a) { *a = 1; }", ""),
    ),
    (
        ("//@ options -cl-std=CL1.2", "float *p = o;"),
        "`global float *p`",
        ("", "global float *p = o; *p = 1;"),
    ),
    (
        ("//@ options -cl-std=CL1.2\nfloat g = 9.81f;", ""),
        "`constant float g",
        ("constant float g = 9.81f;", "*o = g;"),
    ),
    (
        ("", "float4 a = 1; int4 b = 2; a += b;"),
        "convert_float4(v)",
        ("", "float4 a = 1; int4 b = 2; a += convert_float4(b);"),
    ),
    (("", "float4 a = 1; a = a * 2.0;"), "as in 2.0f", ("", "float4 a = 1; a = a * 2.0f;")),
    (
        ("", "int n = 3; *o = sqrt(n);"),
        "sqrt((float)n)",
        ("", "int n = 3; *o = sqrt((float)n) + max(*o, 0.0f);"),
    ),
    (
        ("float f(float);", "*o = f(1);"),
        "nothing is linked in",
        ("float body(float x) { return x; }", "*o = body(1);"),
    ),
    (
        ("", "*o = nowhere(1);"),
        "define `nowhere` with its body",
        ("float nowhere(float x) { return x; }", "*o = nowhere(1);"),
    ),
    (("", "*o = sqrtf(2.0f);"), "write sqrt", ("", "*o = sqrt(2.0f);")),
    (("", "o[threadIdx.x] = 1;"), "this is CUDA", ("", "o[get_local_id(0)] = 1;")),
    (("", "*o = 2 – 1;"), "`–` is a typographic", ("", "*o = 2 - 1;")),
    (("", "*o = WIDTH;"), "`//@ define WIDTH = 16`", ("//@ define WIDTH = 16", "*o = WIDTH;")),
    (
        ("", "REAL x = 1; *o = x;"),
        "`//@ define REAL = float`",
        ("//@ define REAL = float", "REAL x = 1; *o = x;"),
    ),
    (
        (REAL, "real x = 1;"),
        "add `//@ define SINGLE`",
        ("//@ define SINGLE\n#ifdef SINGLE\ntypedef float real;\n#endif", "real x = 1;"),
    ),
    (
        ("#ifndef MODE\n#error no mode\n#endif", ""),
        "add `//@ define MODE`",
        ("//@ define MODE\n#ifndef MODE\n#error no mode\n#endif", ""),
    ),
    (
        ("#include \"far.h\"", ""),
        "`//@ options -I FOLDER`",
        ("//@ options -I lib\n#include \"far.h\"", "*o = FAR;"),
    ),
    (
        ("int f(int n) { return n < 2 ? 1 : f(n - 1) + f(n - 2); }", "*o = f(get_global_id(0) + 5);"),
        "no call stack",
        ("", "int a = 1, b = 1; for (int n = 0; n < 5; n++) { b += a; a = b - a; } *o = b;"),
    ),
];

const REAL: &str = "#ifdef SINGLE\ntypedef float real;\n#elif defined(DOUBLE)\ntypedef double real;\n#endif";
const SIZES: [&str; 4] = ["--global", "1", "-e", "arg o[1] = zeros"];

fn file((before, body): Code, kernel: &str) -> String {
    format!("{before}\nkernel void {kernel}(global float *o) {{\n{body}\n}}\n")
}

/// One run takes all the files, each a build of its own.
fn assert_hints(project: &Project, mistakes: &[(Code, &str, Code)]) {
    let names: Vec<String> = (0..mistakes.len()).map(|at| format!("{at}.cl")).collect();
    for (name, (wrong, ..)) in names.iter().zip(mistakes) {
        project.write(name, format!("//@ let unused = 0\n{}", file(*wrong, "k")));
    }
    let files: Vec<&str> = names.iter().map(String::as_str).collect();
    let diagnostics =
        project.clplay(&[&["run", "--once", "--json"], &SIZES[..], &files].concat()).diagnostics();
    for (name, (_, words, _)) in names.iter().zip(mistakes) {
        let of_file: Vec<_> = diagnostics.iter().filter(|diagnostic| diagnostic["file"] == **name).collect();
        let is_hinted = of_file
            .iter()
            .any(|diagnostic| diagnostic["hint"].as_str().is_some_and(|hint| hint.contains(words)));
        assert!(is_hinted, "no hint says {words:?} in {of_file:#?}");
    }

    let fixes = mistakes.iter().enumerate().map(|(at, (.., right))| file(*right, &format!("k{at}")));
    project.write("k.cl", fixes.collect::<String>());
    project.write("lib/far.h", "#define FAR 1\n");
    let run = project.once(&SIZES).exits(0);
    assert!(run.json()["builds"][0]["log"].as_str().is_some_and(|log| !log.contains("warning")));
}

#[test]
fn each_mistake_gets_its_hint_and_each_fix_builds() {
    assert_hints(&Project::new(), MISTAKES);
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn each_mistake_gets_its_hint_on_intel() {
    assert_hints(&Project::new().on_intel(), MISTAKES);
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn a_blocks_local_pointers_need_one_size_each() {
    const ENQUEUE: &str =
        "#define ENQUEUE(...) enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), __VA_ARGS__)";
    let right = (ENQUEUE, "ENQUEUE(^(local void *a, local void *b) { *o = 1; }, 10u, 20u);");
    let wrong = [
        "ENQUEUE(^(local void *a, local void *b) { *o = 1; }, 10u);",
        "ENQUEUE(^(local void *a) { *o = 1; });",
        "ENQUEUE(^(local int *a) { *o = 1; }, 10u);",
    ];
    let mistakes = wrong.map(|body| ((ENQUEUE, body), "one size in bytes for each `local void *`", right));
    assert_hints(&Project::new().on_intel(), &mistakes);
}

#[test]
fn half_without_support_gets_a_way_round() {
    let project = Project::with("kernel void k(global half *o) {\n    half h = 1;\n}");
    assert_eq!(project.once(&[]).exits(3).says("vload_half and vstore_half")["line"], 2);
    project.write("k.cl", "kernel void k(global half *o) { vstore_half(vload_half(0, o) + 1, 0, o); }");
    project.once(&SIZES).exits(0);
}

fn messages_have_the_users_places(project: Project) {
    let source = "//@ define ODD = (1 + 2)\n#include \"lib/é.h\"\n#define BAD(x) (x + in_macro)\n\
        kernel void k(global int *o) {\n\t/* é→ */\to[0] = after_tabs;\n  o[1] = BAD(ODD);\n  o[2] == 3;\n\
        o[3] = 1 + \\\n  continued; o[4] = sqrt(1);\n}";
    project.write("k.cl", source);
    project.write("lib/é.h", "// first\nint f() { return in_header; }\n");
    let run = project.once(&[]).exits(1);
    for (words, place) in [
        ("'in_header'", json!(["lib/é.h", 2, 18, "error"])),
        ("'after_tabs'", json!(["k.cl", 5, 18, "error"])),
        ("'in_macro'", json!(["k.cl", 6, 10, "error"])),
        ("comparison result unused", json!(["k.cl", 7, 8, "warning"])),
        ("'continued'", json!(["k.cl", 9, 3, "error"])),
        ("call to 'sqrt' is ambiguous", json!(["k.cl", 9, 21, "error"])),
    ] {
        let said = run.says(words);
        assert_eq!(json!([said["file"], said["line"], said["column"], said["severity"]]), place, "{words}");
    }
}

#[test]
fn messages_are_placed_through_headers_macros_tabs_and_accents() {
    messages_have_the_users_places(Project::new());
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn messages_are_placed_on_intel() {
    messages_have_the_users_places(Project::new().on_intel());
}

#[test]
fn a_wide_vector_argument_is_no_cause_for_a_warning() {
    let project = Project::with("kernel void k(global float *o) { vstore16(sqrt(vload16(0, o)), 0, o); }");
    assert!(project.once(&["--global", "1", "-e", "arg o[16] = ones"]).exits(0).diagnostics().is_empty());
}

fn launch_errors_have_numbers(project: Project) {
    let source = "//@ options -cl-std=CL1.2\n//@ global 64\n//@ arg o[64]\n\
        //@ kernel uneven\n//@ global 8, 10\n//@ local 2, 4\nkernel void uneven(global int *o) {}\n\
        //@ kernel crowded\n//@ global 1K, 1K\n//@ local 256, 256\nkernel void crowded(global int *o) {}\n\
        //@ kernel flat\n//@ local 8, 8\nkernel void flat(global int *o) {}\n\
        //@ kernel passed\n//@ arg t[64M]\nkernel void passed(global int *o, local int *t) {}\n\
        //@ kernel declared\n\
        kernel void declared(global int *o) { volatile local int t[1 << 25]; t[*o] = 1; *o = t[1]; }\n\
        //@ kernel table\n//@ arg c[128M] = zeros\nkernel void table(global int *o, constant char *c) {}\n\
        //@ kernel huge\n//@ arg h[1024G]\nkernel void huge(global int *h) {}\n";
    project.write("k.cl", source);
    let run = project.once(&[]).exits(2);
    assert_eq!(run.column("status"), ["launch_error"; 7]);
    let device = &run.json()["device"];
    run.says("the global size 10 is not a multiple of the local size 4 in dimension 1; 12 would do");
    run.says("a work-group of 256×256 has 65536 work-items");
    run.says(&format!("allows at most {}", device["max_work_group_size"]));
    run.says("the local size 8×8 has 2 dimensions, but the global size 64 has 1");
    run.says("`passed` needs 268435456 bytes");
    run.says("`declared` needs 134217");
    run.says(&format!("has {} bytes", device["local_memory"]));
    run.says("`c` needs 134217728 bytes (128 MiB) of constant memory");
    run.says("needs 4 TiB");
}

#[test]
fn launch_errors_have_this_runs_numbers() {
    launch_errors_have_numbers(Project::new());
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn launch_errors_have_this_runs_numbers_on_intel() {
    launch_errors_have_numbers(Project::new().on_intel());
}
