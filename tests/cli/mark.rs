//! `clplay mark`, and the ways in which an answer could pass wrongly.

use serde_json::{Value, json};

use crate::support::{Finished, Project};

const DIRECTIVES: &str = "\
//@ let n = 32
//@ vary n = 33 to 62
//@ define WG = 64
//@ global WG
//@ local WG
//@ arg in[n] = random(0, 1)
//@ arg out[n]
//@ expect out = in[n - 1 - i]
//@ require global_load_requests <= 1
";
const HEAD: &str = "kernel void flip(global const float *in, global float *out, int n) {\n";
const BODY: &str = "    int i = get_global_id(0);\n    if (i < n) out[i] = in[n - 1 - i];\n}\n";

fn class(task: &str, answers: &[(&str, String)]) -> Project {
    let project = Project::portable();
    project.write("task.cl", task);
    answers.iter().for_each(|(name, text)| project.write(&format!("answers/{name}.cl"), text));
    project
}

fn marks(run: &Finished) -> Vec<Value> {
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Marks the answers, which are sorted by name. Each has the criterion that it fails, and words of the reason.
#[track_caller]
fn assert_marks(project: &Project, flags: &[&str], wanted: &[(&str, &str, &str)]) -> Vec<Value> {
    let marks = marks(&project.clplay(&[&["mark", "task.cl", "answers", "--json"], flags].concat()).exits(1));
    assert_eq!(marks.len(), wanted.len());
    for (mark, (name, failed, words)) in marks.iter().zip(wanted) {
        let (file, first) = (format!("answers/{name}.cl"), &mark["diagnostics"][0]);
        assert_eq!((&mark["file"], &mark["passed"]), (&json!(file), &json!(failed.is_empty())), "{mark}");
        assert_eq!(mark["failed"].as_str().unwrap_or_default(), *failed, "{mark}");
        assert!(first["message"].as_str().unwrap_or_default().contains(words), "{mark}");
        assert!(first["file"].is_null() || first["file"] == file, "{mark}");
    }
    marks
}

#[test]
fn an_answer_passes_only_if_it_is_right_clean_and_within_the_tasks_budget() {
    let right = format!("{HEAD}{BODY}");
    let with = |old: &str, new: &str| right.replace(old, new);
    let own_directives = "//@ let n = 1\n//@ tolerance 9 abs\n//@ gloabl 1\n";
    // This race changes no output.
    let lucky = "    local int seen;\n    if (i == 0) seen = i;\n    if (i == 63) seen = n;\n    if (i < n)";
    let project = class(
        &format!("{DIRECTIVES}{HEAD}}}\n"),
        &[
            (
                "a_right",
                format!("{own_directives}{right}kernel void spare(global int *x) {{ x[-9] = 1; }}\n"),
            ),
            ("b_fixed_size", format!("{own_directives}{}", with("n - 1 - i", "max(31 - i, 0)"))),
            ("c_lucky", with("    if (i < n)", lucky)),
            ("d_slow", with("= in[", "= 0 * in[i] + in[")),
            ("e_uncheckable", with("out[i] = in[n - 1 - i]", "__builtin_memcpy(out + i, in + n - 1 - i, 4)")),
            (
                "f_overwrites",
                with("}\n", "    barrier(CLK_GLOBAL_MEM_FENCE);\n    ((global float *)in)[0] = 2;\n}\n"),
            ),
        ],
    );
    let marks = assert_marks(
        &project,
        &[],
        &[
            ("a_right", "", ""),
            ("b_fixed_size", "other_sizes", "--seed 1)"),
            ("c_lucky", "check", "data race"),
            ("d_slow", "budget", "global_load_requests is 2, and must be at most 1"),
            ("e_uncheckable", "check", "not fully checked"),
            ("f_overwrites", "result", "writes to `in`"),
        ],
    );
    assert_eq!((&marks[1]["status"], &marks[1]["diagnostics"][0]["line"]), (&json!("mismatch"), &json!(4)));
    let drawn = marks[1]["trial"]["overrides"][0].as_str().unwrap().strip_prefix("let n = ").unwrap();
    assert!((33..43).contains(&drawn.parse().unwrap()));
    assert_eq!(
        (&marks[3]["budgets"][0]["figure"], &marks[3]["diagnostics"][0]["line"]),
        (&json!(2.0), &json!(3))
    );
    assert!(project.is_clean());
}

#[test]
fn an_answer_must_keep_what_the_task_gives_it() {
    let right = format!("{HEAD}{BODY}");
    let project = class(
        &format!("{DIRECTIVES}{right}"),
        &[
            ("=binary", "\0\u{1}\u{2}".repeat(9)),
            ("empty", String::new()),
            ("enum", format!("enum {{ i }};\n{right}")),
            ("includes", "#include \"../task.cl\"\n".into()),
            ("macro", format!("#undef WG\n#define WG 1\n{}", right.replace("< n", "< n * WG"))),
            ("renamed", right.replace("flip", "flop")),
            ("space", right.replace("global const", "constant")),
            ("syntax", right.replace("(0);", "(0)")),
            ("types", format!("typedef int real;\n{}", right.replace("float", "real"))),
        ],
    );
    assert_marks(
        &project,
        &["--report", "marks.csv"],
        &[
            ("=binary", "build", "is not text"),
            ("empty", "build", "no kernel `flip`"),
            ("enum", "build", "an enum changes `i`"),
            ("includes", "build", "includes answers/../task.cl"),
            ("macro", "build", "changes `WG`"),
            ("renamed", "build", "no kernel `flip`"),
            ("space", "build", "does not have the parameters"),
            ("syntax", "build", "expected ';'"),
            ("types", "build", "does not have the parameters"),
        ],
    );
    let report = project.read("marks.csv");
    let rows: Vec<&str> = report.lines().collect();
    assert_eq!((rows.len(), rows[0]), (10, "file,passed,failed,reason,hint"));
    assert_eq!(
        rows[5],
        "answers/macro.cl,false,build,\"line 1: this changes `WG`, which the task sets\",remove the line"
    );
}

#[test]
fn the_kernels_that_make_inputs_and_wanted_values_stay_the_tasks() {
    let code = "\
constant int FACTOR = 3;
kernel void make(global int *in) { in[get_global_id(0)] = get_global_id(0) + 1; }
kernel void plain(global const int *in, global int *out) { out[get_global_id(0)] = FACTOR * in[get_global_id(0)]; }
kernel void own(global const int *in, global int *out) { out[get_global_id(0)] = 3 * in[get_global_id(0)]; }
";
    let directives =
        "//@ global 8\n//@ local 8\n//@ arg in[8]\n//@ arg out[8]\n//@ setup make\n//@ compare plain, own\n";
    let project = class(
        &format!("{directives}{}", code.replace("3 * in", "in")),
        &[
            ("baseline", code.replace("FACTOR * in", "in").replace("3 * in", "in")),
            ("constant", code.replace("= 3;", "= 1;").replace("3 * in", "in")),
            ("right", code.into()),
            ("setup", code.replace("+ 1", "* 0")),
        ],
    );
    let wanted = [
        ("baseline", "result", "`plain` gives the wanted values"),
        ("constant", "build", "`make` makes the inputs"),
        ("right", "", ""),
        ("setup", "build", "`make` makes the inputs"),
    ];
    assert_marks(&project, &[], &wanted);
}

#[test]
fn a_budget_is_not_met_by_atomics_or_at_the_stated_size_alone() {
    let directives = "\
//@ let n = 32
//@ vary n = 33 to 62
//@ global 64
//@ local 64
//@ arg in[n] = random(1, 99)
//@ arg out[n]
//@ expect out = in[i]
//@ require global_load_sectors + global_store_sectors <= n / 4
";
    let kernel = |body: &str| {
        let head = "kernel void k(global const int *in, global int *out, int n)";
        format!("{head} {{\n    int i = get_global_id(0);\n    {body}\n}}\n")
    };
    let fast = "if (i < n) out[i] = in[i];";
    let slow = "if (i == 0) for (int j = 0; j < n; j++) out[j] = in[j];";
    let project = class(
        &format!("{directives}{}", kernel("")),
        &[
            ("load", kernel("if (i < n) out[i] = atomic_or(in + i, 0);").replace("const ", "")),
            ("one_size", kernel(&format!("if (n == 32) {{ {fast} }} else {{ {slow} }}"))),
            // Its last sector is beyond `n / 4` at most sizes.
            ("right", kernel(fast)),
            ("store", kernel("if (i < n) atomic_xchg(out + i, in[i]);")),
        ],
    );
    let wanted = [
        ("load", "budget", "an atomic on `in` stands in for a load"),
        ("one_size", "budget", "over budget at other sizes"),
        ("right", "", ""),
        ("store", "budget", "`atomic_xchg` stands in for a store"),
    ];
    assert_eq!(assert_marks(&project, &[], &wanted)[1]["trial"]["seed"], 3);
}

#[test]
fn the_order_of_kernels_and_a_repeat_of_no_rounds_fail_no_right_answer() {
    let kernel = |name: &str, body: &str| format!("kernel void {name}(global int *x) {{ {body} }}\n");
    let (plain, own) = (kernel("plain", "*x += 2;"), kernel("own", "*x = 2 + *x;"));
    let start = "//@ global 1\n//@ local 1\n//@ arg x[1] = 5\n";
    let task = format!("{start}//@ compare\n{plain}{}", kernel("own", ""));
    let run =
        class(&task, &[("k", format!("{own}{plain}"))]).clplay(&["mark", "task.cl", "answers"]).exits(0);
    assert!(run.stderr.contains("an answer could hard-code its outputs"), "{run:?}");

    let rounds = "//@ let r = 0\n//@ vary r = 1 to 1\n//@ repeat r\n//@ run own\n//@ end\n";
    let task = format!("{start}{rounds}//@ expect x = x[i] + 2 * r\n{}", kernel("own", ""));
    let project = class(&task, &[("blank", kernel("own", "")), ("right", own)]);
    assert_marks(&project, &[], &[("blank", "other_sizes", "differ"), ("right", "", "")]);
}

#[test]
fn each_kernel_that_an_expect_judges_is_the_answers_to_write() {
    let kernels = |body: &str| {
        ["a", "b", "c"]
            .map(|name| format!("kernel void {name}(global int *x, global int *y) {{ {body} }}\n"))
            .concat()
    };
    let sections = "//@ kernel a\n//@ expect x = 7\n//@ kernel b\n//@ expect x = 7\n";
    let task = format!("//@ global 1\n//@ local 1\n//@ arg x[1]\n//@ arg y[1]\n{sections}{}", kernels(""));
    let run =
        class(&task, &[("k", kernels("*x = 7; *y = 1;"))]).clplay(&["mark", "task.cl", "answers"]).exits(0);
    assert!(run.stderr.contains("task.cl does not check `c`"), "{run:?}");
}

#[test]
fn no_hint_has_the_student_change_the_task() {
    let right = format!("{HEAD}{BODY}");
    let project = class(
        &format!("{DIRECTIVES}{HEAD}}}\n"),
        &[
            ("adds", right.replace("= in", "+= in")),
            ("group", format!("__attribute__((reqd_work_group_size(8, 1, 1))) {right}")),
            ("macro", right.replace("n - 1", "LAST")),
            ("renamed", right.replace("out", "to")),
            ("rounding", right.replace("= in", "= 1.0005f * in")),
        ],
    );
    let marks = marks(&project.clplay(&["mark", "task.cl", "answers", "--json"]).exits(1));
    let hints = Vec::from_iter(marks.iter().map(|mark| mark["diagnostics"][0]["hint"].as_str()));
    let wanted = [
        Some("write each element of `out` before reading it; the task has `expect out = in[n - 1 - i]`"),
        Some("make the kernel fit the task; the task has `local WG`"),
        None,
        Some("they are: global const float* in, global float* out, int n"),
        Some(
            "rounding could explain this, so work it out more precisely; the task has `expect out = in[n - 1 - i]`",
        ),
    ];
    assert_eq!(hints, wanted);
}

#[test]
fn a_crash_or_a_hang_costs_only_that_answer() {
    let kernel = |body: &str| format!("kernel void k(volatile global int *out) {{ {body} }}\n");
    let project = class(
        "//@ global 1\n//@ arg out[1]\n//@ expect out = 7\n",
        &[
            ("a_crash", kernel("*(volatile global int *)8 = 1;")),
            ("b_hang", kernel("for (;;) out[0] = 7;")),
            (
                "c_hidden",
                "#ifdef X\nint out;\n#endif\nkernel void k(global int *other) { *other = 7; }".into(),
            ),
            ("d_right", kernel("out[0] = 7;")),
        ],
    );
    let wanted = [
        ("a_crash", "result", ""),
        ("b_hang", "result", "timed out"),
        ("c_hidden", "build", "no kernel gives `out`"),
        ("d_right", "", ""),
    ];
    // PoCL compiles in the first launch, and that must not have to fit in the short limit.
    project.clplay(&["mark", "task.cl", "answers/d_right.cl"]).exits(0);
    assert_marks(&project, &["--timeout", "2"], &wanted);
    assert!(project.is_clean());
}

#[test]
fn a_task_that_cannot_judge_passes_nobody() {
    let task = format!("{DIRECTIVES}{HEAD}{BODY}");
    for (old, new, words) in [
        ("//@ expect", "// expect", "checks nothing"),
        ("//@ expect", "//@ compare\n// expect", "checks nothing"),
        ("//@ require", "//@ tolerance 2 abs\n//@ require", "too weak"),
        ("global_load_requests", "global_load_request", "did you mean `global_load_requests`?"),
        ("33 to 62", "0 to 0", "with -e 'let n = 0' --seed 1"),
    ] {
        let project = class(&task.replace(old, new), &[("right", task.clone())]);
        let run = project.clplay(&["mark", "task.cl", "answers"]).exits(2);
        assert_eq!(run.stdout, "unmarked  answers/right.cl\n\n0 passed, 0 failed, 1 unmarked\n");
        assert!(run.stderr.contains(words), "{run:?}");
    }
}

#[test]
fn a_report_replaces_no_input_and_holds_no_formula() {
    let project = class("//@ arg x = file('x.csv')\n", &[("k", String::new())]);
    for name in ["x.csv", "answers/k.csv"] {
        project.write(name, "1");
        let run = project.clplay(&["mark", "task.cl", "answers/k.csv", "--report", name]).exits(2);
        assert!(run.stderr.contains("would be overwritten") && project.read(name) == "1", "{run:?}");
    }
    project.write("=1+1.cl", "");
    std::os::unix::fs::symlink("..", project.path("answers/link")).unwrap();
    let run = project.clplay(&["mark", "task.cl", "=1+1.cl", "answers", "--report", "marks.csv"]);
    assert!(run.stderr.contains("links or cannot be read: answers/link"), "{run:?}");
    assert!(run.stderr.contains("not marked, as they do not end in .cl: answers/k.csv"), "{run:?}");
    assert!(project.read("marks.csv").contains("\n'=1+1.cl,false,task,"));
}
