//! OpenCL 2 and 3. Intel's CPU runtime has all of it, and PoCL 3.1 hardly any.

use crate::support::Project;

/// What a message calls the feature, and a file that checks its own result.
pub const FEATURES: [(&str, &str); 7] = [
    (
        "work-group",
        "//@ global 8\n//@ local 4\n//@ expect out = i % 4 + 1
        kernel void k(global int *out) { out[get_global_id(0)] = work_group_scan_inclusive_add(1); }",
    ),
    (
        "sub-group",
        "//@ global 64\n//@ local 32\n//@ expect out = 1
        kernel void k(global int *out) { out[get_global_id(0)] = sub_group_reduce_add(1u) == get_sub_group_size(); }",
    ),
    (
        "generic address space",
        "//@ global 4\n//@ expect out = 7
        void put(generic int *to, int value) { *to = value; }
        kernel void k(global int *out) { int mine; put(&mine, 7); put(out + get_global_id(0), mine); }",
    ),
    (
        "program-scope",
        "//@ global 1\n//@ expect out = 6
        global int calls = 5;
        kernel void k(global int *out) { out[0] = ++calls; }",
    ),
    (
        "pipes",
        "//@ global 16\n//@ arg queue[16]\n//@ arg total[1] = zeros\n//@ expect total = 120
        //@ variant both\n//@ run produce\n//@ run consume
        kernel void produce(write_only pipe int queue) { int id = get_global_id(0); write_pipe(queue, &id); }
        kernel void consume(read_only pipe int queue, global int *total) {
            int id;
            if (read_pipe(queue, &id) == 0) atomic_add(total, id);
        }",
    ),
    (
        "enqueue",
        "//@ global 1\n//@ arg out[64]\n//@ expect out = 2 * i
        kernel void k(global int *out) {
            enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(64),
                           ^{ out[get_global_id(0)] = 2 * get_global_id(0); });
        }",
    ),
    (
        "half",
        "//@ global 4\n//@ arg x[4] = iota\n//@ expect x = i * i
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global half *x) { half v = x[get_global_id(0)]; x[get_global_id(0)] = v * v; }",
    ),
];

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn every_feature_is_verified_and_timed_on_intel() {
    for (_, source) in FEATURES {
        let run = Project::with(source).on_intel().run(&["--time", "0.1"]).exits(0);
        assert!(run.json()["variants"][0]["time_ns"]["median"].is_number(), "{source}");
    }
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn every_feature_runs_without_directives_on_intel() {
    for (_, source) in FEATURES {
        let code: Vec<&str> = source.lines().filter(|line| !line.contains("//@")).collect();
        Project::with(&code.join("\n")).on_intel().once(&[]).exits(0);
    }
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn a_plain_pointer_that_needs_opencl_2_gets_it() {
    let run = Project::with(&FEATURES[2].1.replace("generic ", "")).on_intel().once(&[]).exits(0);
    assert!(run.variant("k")["guesses"].to_string().contains("-cl-std=CL3.0"));
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn each_launch_finds_the_programs_variables_as_the_setup_has_left_them() {
    let source = "//@ global 1\n//@ arg out[1]\n//@ expect out = 6
        //@ variant first\n//@ setup init\n//@ run bump\n//@ variant second\n//@ setup init\n//@ run bump
        global int calls;
        kernel void init() { calls += 5; }
        kernel void bump(global int *out) { out[0] = ++calls; }";
    let run = Project::with(source).on_intel().once(&[]).exits(0);
    assert_eq!(run.json()["diagnostics"], serde_json::json!([]));
}

#[test]
fn a_missing_feature_is_named() {
    for (feature, source) in FEATURES {
        let run = Project::with(source).once(&[]).exits(3);
        assert_eq!(run.column("status"), ["unsupported"], "{source}");
        assert!(run.says(feature)["hint"].as_str().unwrap().contains("no installed device has it"));
    }
}

/// The project's device must lack the features of these `names`. `head` goes before each source.
pub fn a_typo_is_told_beside_each_missing_feature(project: &Project, head: &str, names: &[&str]) {
    for (feature, source) in FEATURES.iter().filter(|(feature, _)| names.contains(feature)) {
        let (before, after) = source.rsplit_once("get_global_id(0)").unwrap();
        let mistakes = "\nvoid other(int a) { *a = 1; barrier(CLK_LOCAL_MEM_FENSE); }";
        project.write("k.cl", [head, before, "get_globl_id(0)", after, mistakes].concat());
        let run = project.once(&[]).exits(1);
        for words in ["`get_global_id`", "indirection requires pointer", "FENSE", "does not support"] {
            run.says(words);
        }
        assert_eq!(run.diagnostics().len(), 4, "{feature}: {:#?}", run.diagnostics());
    }
}

#[test]
fn a_missing_feature_hides_no_mistake() {
    let project = Project::new();
    a_typo_is_told_beside_each_missing_feature(&project, "", &["work-group", "pipes", "enqueue", "half"]);
    let (_, pipes) = FEATURES[4];
    for (right, wrong, words) in
        [("int id;", "int id", "expected ';'"), ("id(0)", "id(0); int id", "redefinition")]
    {
        project.write("k.cl", pipes.replace(right, wrong));
        project.once(&[]).exits(1).says(words);
    }
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn the_device_that_has_a_feature_is_named() {
    for (_, source) in FEATURES {
        Project::with(source).beside_intel().once(&["-d", "0"]).exits(3).says("has it: use -d 1");
    }
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn a_parent_s_time_includes_its_children() {
    let project = Project::with(
        "//@ global 1\n//@ arg out[1]
        void work(global uint *out) { uint x = 1; for (int i = 0; i < 20000000; i++) x = x * x + i; out[0] = x; }
        kernel void parent(global uint *out) {
            enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{ work(out); });
        }",
    );
    let run = project.on_intel().run(&["--time", "0.3"]).exits(0);
    // No processor does 20 million dependent multiplications in 2 ms, and load only adds time.
    assert!(run.variant("parent")["time_ns"]["min"].as_f64().unwrap() > 2e6);
}

#[test]
fn an_error_that_may_come_of_a_missing_feature_is_told_but_not_blamed() {
    let source = "kernel void k(global int *out) { out[0.5f] = work_group_reduce_add(1); }";
    let run = Project::with(source).once(&[]).exits(3);
    let hint = run.says("does not support")["hint"].to_string();
    assert!(hint.contains("or be yours: k.cl:1: array subscript is not an integer"), "{hint}");

    // The first could be an extension's, and the compiler skips all of the second.
    let source = "kernel void k(global int *out) { *out = sub_group_reduce_sum(1); half4 v = oops; }";
    let run = Project::with(source).once(&[]).exits(3);
    let hint = run.says("does not support")["hint"].to_string();
    assert!(hint.contains("'sub_group_reduce_sum'") && hint.contains("'oops' is not declared"), "{hint}");
}

/// The project's device must be one of OpenCL 3 whose compiler fails on these under `-cl-std=CL2.0`.
pub fn opencl_c_2_is_built_as_3(project: &Project) {
    let source = "//@ options -cl-std=CL2.0\n//@ global 4\n//@ arg out[1] = zeros\n//@ expect out = 4
        #if __OPENCL_C_VERSION__ >= 200
        kernel void k(global atomic_int *out) { atomic_fetch_add(out, 1); }
        #endif";
    project.write("k.cl", source);
    project.once(&[]).exits(0).says("built with -cl-std=CL3.0");
    project.write("k.cl", source.replace("1); }", "1); oops = 0; }"));
    let run = project.once(&[]).exits(1);
    run.says("'oops'");
    assert_eq!(run.diagnostics().len(), 1, "{:#?}", run.diagnostics());
}

#[test]
fn opencl_c_2_runs_on_a_device_that_has_the_parts_in_use() {
    let project = Project::new();
    opencl_c_2_is_built_as_3(&project);
    for lines in [
        "#if __OPENCL_C_VERSION__ == 200\n*out = oops;",
        "#ifdef __opencl_c_generic_address_space\n*out = oops;",
        "#if __OPENCL_C_VERSION__ < 300\n#error 'oops'",
    ] {
        let body = format!("*out = 1;\n{lines}\n#endif\n");
        project
            .write("k.cl", format!("//@ options -cl-std=CL2.0\nkernel void k(global int *out) {{ {body} }}"));
        project.once(&[]).exits(1).says("'oops'");
    }
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn a_mistake_is_told_without_the_errors_of_too_old_a_standard() {
    let source = FEATURES[2].1.replace("generic ", "").replace("mine); }", "mine); oops = 0; }");
    let run = Project::with(&source).on_intel().once(&[]).exits(1);
    assert_eq!(run.diagnostics().len(), 1, "{:#?}", run.diagnostics());
}

#[test]
fn what_is_wrong_on_every_device_is_told_from_what_needs_a_feature() {
    let project = Project::new();
    for (statement, mistake) in [
        ("local int *p = out;", Some("changes address space")),
        ("int own; out = &own;", Some("changes address space")),
        ("struct { int a; } s; *out = work_group_reduce_add(1) + s.b;", Some("no member named")),
        ("constant int c = 1; const int *p = &c;", Some("changes address space")),
        ("*out = later();\n}\nint later() { return 1;", Some("later")),
        ("float4 v; int i = v; static global int n;", Some("incompatible type")),
        ("*out = vload_half(0, (global half *)out) % 2;", Some("invalid operands")),
        ("*out = sub_group_idx;", Some("sub_group_idx")),
        ("} local int shared[4]; void other() {", Some("must reside")),
        ("int *p = out; *out = p == out; out = (global int *)p;", None),
        ("half h = M_PI_H;", None),
    ] {
        let body = format!("*out = work_group_reduce_add(1);\n{statement}");
        project.write("k.cl", format!("kernel void k(global int *out) {{ {body} }}"));
        let run = project.once(&[]).exits(if mistake.is_some() { 1 } else { 3 });
        run.says("does not support work-group functions");
        run.says(mistake.unwrap_or("does not support"));
    }
}
