//! The program that runs is the one that a host would build.

use serde_json::json;

use crate::comparing::commit;
use crate::data_files::python;
use crate::support::{Project, in_repository, source};
use crate::watching::Watch;

fn case(name: &str) -> Project {
    Project::portable_with(&source("tests/cases/source", &format!("{name}.cl")))
}

/// It prints `value` with `format`.
fn printing(before: &str, format: &str, value: &str) -> String {
    format!("//@ global 1\n{before}\nkernel void k() {{ printf(\"{format}\", {value}); }}\n")
}

fn printed(project: &Project, args: &[&str]) -> Vec<String> {
    project.once(args).exits(0).column("printf")
}

const RIGHT_CASES: [&str; 8] = [
    "anonymous_members",
    "bundle_ifdef",
    "computed_include",
    "enum_expr",
    "enum_octal",
    "has_include",
    "progscope_sweep",
    "raw_string",
];

/// They share one clplay, as a worker is slow to start.
fn assert_right_cases_pass(project: Project) {
    let paths = RIGHT_CASES.map(|name| in_repository(&format!("tests/cases/source/{name}.cl")));
    let files = paths.each_ref().map(|path| path.to_str().unwrap());
    let tested = project.clplay(&[&["test"], &files[..]].concat()).exits(0).stdout;
    assert!(tested.contains("8 passed") && !tested.contains("skipped:"), "{tested}");
}

#[test]
fn sources_that_a_rough_reading_gets_wrong_are_right() {
    assert_right_cases_pass(Project::new());
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn those_sources_are_right_on_intel_and_each_variant_gets_fresh_variables() {
    assert_right_cases_pass(Project::new().on_intel());
    let counting = "//@ global 1\n//@ let z in 1, 2\n//@ arg out[1]\n//@ expect out = 6\n\
        kernel void k(global int *out, int z) { static int calls = 5; out[0] = ++calls; }";
    Project::with(counting).on_intel().once(&[]).exits(0);
}

#[test]
fn a_directive_is_lost_neither_to_a_string_nor_to_one_that_is_switched_off() {
    assert_eq!(case("quote_comment").once(&[]).exits(1).column("status"), ["mismatch"]);
    let run = case("if0_directive").once(&[]).exits(1);
    let note = run.says("this directive is off");
    assert_eq!(
        (run.column("status"), &note["severity"], &note["line"]),
        (vec!["mismatch".into()], &json!("note"), &json!(5))
    );
}

#[test]
fn a_complex_array_fills_a_union_of_anonymous_structs() {
    let project = Project::portable_with(
        "//@ arg z = file(\"z.npy\")\n//@ global 2\n//@ arg out[2]\n//@ expect out = z[i].real - 10 * z[i].y
        typedef union { struct { float x, y; }; struct { float real, imag; }; } cfloat_t;
        kernel void k(global const cfloat_t *z, global float *out) { int i = get_global_id(0); out[i] = z[i].x - 10 * z[i].imag; }",
    );
    python(&project, "np.save('z.npy', np.array([1 + 2j, 3 + 4j], 'c8'))");
    project.once(&[]).exits(0);
    project.once(&["-e", "expect out = [-19, -37]"]).exits(0);
    project
        .once(&["-e", "arg z = [{real: 1, imag: 2}, {x: 3, y: 4}]", "-e", "expect out = [-19, -37]"])
        .exits(0);
}

fn with_places() -> Project {
    let project = Project::with(&printing(
        "#include \"inc/a.h\"\n#line 40",
        "%d %s %d %s",
        "line(), name(), __LINE__, __FILE__",
    ));
    project.write(
        "inc/a.h",
        "// first\nint line() { return __LINE__; }\nconstant char *name() { return __FILE__; }\n",
    );
    project
}

fn keeps_lines_and_files(project: Project) {
    assert_eq!(printed(&project, &[]), ["2 inc/a.h 40 k.cl"]);
    project.write("inc/a.h", "int line() { return __LINE__; }\n\nint f() { return wrong; }\n");
    let run = project.once(&[]).exits(1);
    let place = |words| ["file", "line", "column"].map(|field| run.says(words)[field].to_string()).join(" ");
    assert_eq!([place("'wrong'"), place("'name'")], ["\"inc/a.h\" 3 18", "\"k.cl\" 4 49"]);
}

#[test]
fn lines_and_files_are_those_of_the_sources_and_errors_stay_on_real_lines() {
    keeps_lines_and_files(with_places());
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn lines_and_files_are_kept_on_intel() {
    keeps_lines_and_files(with_places().on_intel());
}

#[test]
fn a_finding_of_oclgrind_keeps_its_line_beside_a_line_macro() {
    let project = Project::portable_with(
        "//@ global 4\n//@ arg out[2]\n#include \"a.h\"\nkernel void k(global int *out) { put(out); }",
    );
    project.write("a.h", "\nvoid put(global int *out) {\n    out[get_global_id(0)] = __LINE__;\n}");
    let finding = project.clplay(&["check", "k.cl", "--json"]).exits(1).says("out has 2 elements");
    assert_eq!((&finding["file"], &finding["line"]), (&json!("a.h"), &json!(3)));
}

#[test]
fn a_file_may_include_itself() {
    let project = Project::portable_with(
        "//@ global 1\n#ifndef NAME\n#define NAME one\n#include __FILE__\n#undef NAME\n#define NAME two\n#include \"k.cl\"\n#else
        kernel void NAME() { printf(\"%d\", __COUNTER__); }\n#endif",
    );
    let run = project.once(&[]).exits(0);
    assert_eq!((run.column("name").concat(), run.column("printf").concat()), ("onetwo".into(), "01".into()));
}

#[test]
fn the_compilers_own_macros_choose_the_headers_and_the_types() {
    let source = "//@ options -I inc\n//@ global 1\n//@ arg p[1] = {own: 7}\n//@ expect p.own = 8
        #if __clang_major__ > 3 && __has_builtin(__builtin_offsetof) | __has_attribute(packed) && !defined __FAST_RELAXED_MATH__
        #include <own.h>\n#else\ntypedef struct { int other; } Pair;\n#endif
        kernel void k(global Pair *p) { ++*(global int *)p; }";
    let project = Project::with(source);
    project.write("inc/own.h", "typedef struct { int own; } Pair;");
    project.once(&[]).exits(0);
    project.once(&["-e", "options -cl-fast-relaxed-math"]).exits(2).says("no field `own`");
}

#[test]
fn each_point_of_a_sweep_gets_the_header_that_its_macro_names() {
    let project = Project::with(&printing(
        "//@ define OP in a, b, c\n#define Q(x) #x\n#define S(x) Q(x)\n#include S(OP.h)",
        "%d",
        "V",
    ));
    for (name, value) in [("a.h", 1), ("b.h", 2), ("c.h", 3)] {
        project.write(name, format!("#define V {value}"));
    }
    assert_eq!(printed(&project, &[]), ["1", "2", "3"]);
}

#[test]
fn a_computed_header_and_the_spaces_of_a_string_are_never_stale() {
    let source = |sum: &str| {
        printing("#define S(x) #x\n#define NAME S(a.h)\n#include NAME", "%d %s", &format!("V, S({sum})"))
    };
    let project = Project::portable_with(&source("a+b"));
    project.write("a.h", "#define V 1");
    let watch = Watch::start(&project, &["--once"]);
    let prints = |text: &str| watch.until(|result| result["variants"][0]["printf"] == text);
    prints("1 a+b");
    project.write("a.h", "#define V 2");
    prints("2 a+b");
    project.write("k.cl", source("a + b"));
    let save = prints("2 a + b")["save"].as_u64();
    project.write("a.h", "#define V 2 // a comment");
    assert_eq!(watch.until(|result| result["save"].as_u64() > save)["compiles"], 0);
}

#[test]
fn the_place_of_a_built_in_is_never_stale() {
    let source = |before| printing(before, "%d %d", "__builtin_LINE(), __builtin_COLUMN()");
    let project = Project::with(&source(""));
    let watch = Watch::start(&project, &["--once"]);
    watch.until(|result| result["variants"][0]["printf"] == "3 53");
    project.write("k.cl", source("\n"));
    watch.until(|result| result["variants"][0]["printf"] == "4 53");
    project.write("k.cl", source("\n").replace("kernel", "  kernel"));
    watch.until(|result| result["variants"][0]["printf"] == "4 55");
}

#[test]
fn an_old_revision_gets_its_own_headers_and_data() {
    let project = Project::portable_with(
        "//@ options -I inc\n//@ global 1\n//@ arg in = file(\"d.csv\")\n#define NAME \"a.h\"\n#include NAME
        kernel void k(global const int *in) { printf(\"%d %d\", V, in[0]); }",
    );
    project.write("inc/a.h", "#define V 1");
    project.write("d.csv", "10");
    commit(&project);
    // Today's header hides the old one, whose folder is gone.
    std::fs::remove_dir_all(project.path("inc")).unwrap();
    project.write("a.h", "#define V 2");
    project.write("d.csv", "20");
    commit(&project);
    let run = project.once(&["--against", "HEAD~"]).exits(0);
    assert_eq!(run.column("printf"), ["1 10", "2 20"]);
    run.says("d.csv was different at `HEAD~`");
}

#[test]
fn a_source_that_does_not_parse_runs_from_its_directives() {
    let project = Project::with(
        "//@ global 2\n//@ arg out[2]\n//@ expect out = 1
        kernel void ((k))(global int *out) { out[get_global_id(0)] = _Generic(out[0], int: 1, default: 2); }",
    );
    assert_eq!(project.once(&[]).exits(0).column("name"), ["k"]);
}

#[test]
fn runaway_macros_are_refused_before_the_compiler_sees_them() {
    let doubling: String = (1..40).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
    let source = format!("#define M0 {}\n{doubling}kernel void k() {{ M39 }}", "; ".repeat(1000));
    let run = Project::portable_with(&source).once(&[]).exits(2);
    assert_eq!(
        (&run.says("macros expand to more than the limit")["line"], &run.json()["compiles"]),
        (&json!(41), &json!(0))
    );
}

#[test]
fn a_near_miss_names_the_built_in_and_only_a_cpp_header_is_called_one() {
    for (text, hint) in [
        ("kernel void k(global uchar *a) { a[0] = convert_uchar_rte_sat(1.5f); }", "`convert_uchar_sat_rte`"),
        ("kernel void k(global int *a) { a[get_gloabl_id(0)] = 1; }", "`get_global_id`"),
        ("kernel void k() { barrier(CLK_LOCAL_MEM_FENSE); }", "`CLK_LOCAL_MEM_FENCE`"),
        ("#include <pyopencl-complex.h>\nkernel void k() {}", "inside the pyopencl package"),
        ("#include \"common\"\nkernel void k() {}", "put common beside the file"),
        ("#define H <tables>\n#include H\nkernel void k() {}", "put tables beside the file"),
        ("kernel void k(global int *a) { a[0] = ${count}; }", "filled in by the host"),
        ("#include <vector>\nkernel void k() {}", "this is C++"),
    ] {
        Project::with(text).once(&[]).exits(1).says(hint);
    }
}

#[test]
fn each_variant_looks_in_its_own_folders_first() {
    let sections = ["v1", "v2"].map(|name| format!("//@ variant {name}\n//@ options -I {name}\n//@ run k\n"));
    let project =
        Project::portable_with(&printing(&format!("{}#include <impl.h>", sections.concat()), "%d", "V"));
    project.write("v1/impl.h", "#define V 1");
    project.write("v2/impl.h", "#define V 2");
    assert_eq!(printed(&project, &[]), ["1", "2"]);
}

#[test]
fn a_header_that_an_old_revision_lacks_is_taken_as_it_is_today() {
    let project = Project::portable_with(&printing("#include \"a.h\"", "%d", "V"));
    commit(&project);
    project.write("a.h", "#define V 2");
    commit(&project);
    assert_eq!(printed(&project, &["--against", "HEAD~"]), ["2", "2"]);
}

#[test]
fn an_error_names_the_macro_and_the_includes_behind_it() {
    let project = Project::with("#define AT(i) a[i * width]\n\n#include \"a.h\"");
    project.write("a.h", "kernel void k(global int *a) { AT(1) = 0; }");
    let run = project.once(&[]).exits(1);
    assert_eq!(run.says("`width` comes from the macro `AT`, at k.cl:1")["file"], "a.h");
    assert!(run.stdout.contains("In file included from k.cl:3:\\na.h:1:32: error"), "{}", run.stdout);
}

#[test]
fn an_old_revision_follows_its_own_links_and_submodules() {
    let project =
        Project::portable_with(&printing("#include \"link/a.h\"\n#include \"sub/b.h\"", "%d %d", "A, B"));
    let submodule = Project::new();
    for version in ["1", "2"] {
        project.write(&format!("v{version}/a.h"), format!("#define A {version}"));
        let _ = std::fs::remove_file(project.path("link"));
        std::os::unix::fs::symlink(format!("v{version}"), project.path("link")).unwrap();
        submodule.write("b.h", format!("#define B {version}"));
        commit(&submodule);
        let _ = std::fs::remove_dir_all(project.path("sub"));
        let mut clone = std::process::Command::new("git");
        assert!(
            clone
                .args(["clone", "-q"])
                .args([submodule.path(""), project.path("sub")])
                .status()
                .unwrap()
                .success()
        );
        commit(&project);
    }
    assert_eq!(printed(&project, &["--against", "HEAD~"]), ["1 1", "2 2"]);
}

#[test]
fn an_enum_that_depends_on_types_has_the_compilers_value() {
    let project = Project::portable_with(
        "//@ global 1\n//@ arg out[4]\n//@ expect out = [A, B, C, D]
        struct __attribute__((packed)) P { char a; int b; };
        enum { A = sizeof(\"abc\"), B = -(int)sizeof(struct P), C, D = FLT_MANT_DIG };
        kernel void k(global int *out) { vstore4((int4)(4, -5, -4, 24), 0, out); }",
    );
    project.once(&[]).exits(0);
}

#[test]
fn an_enums_top_bit_suits_an_int_and_a_uint() {
    let project = Project::portable_with(
        "//@ global 1\n//@ arg out[2]\n//@ arg flags = TOP | 1\n//@ arg mask = ALL\n//@ expect out = [TOP + 1, 4294967295]
        enum { TOP = 1 << 31 }; enum { ALL = ~0u };
        kernel void k(global uint *out, uint flags, int mask) { out[0] = flags; out[1] = mask; }",
    );
    project.once(&[]).exits(0);
    project.once(&["-e", "arg flags = -1"]).exits(2).says("does not fit");
}

#[test]
fn an_old_revision_is_read_through_gits_filters() {
    let project = Project::portable_with(&printing("#include \"a.h\"", "%d", "V"));
    commit(&project);
    let config = project.read(".git/config") + "[filter \"zip\"]\nclean = gzip\nsmudge = gzip -d\n";
    project.write(".git/config", config);
    project.write(".gitattributes", "*.h filter=zip");
    project.write("a.h", "#define V 1");
    commit(&project);
    project.write("a.h", "#define V 2");
    assert_eq!(printed(&project, &["--against", "HEAD"]), ["1", "2"]);
}

#[test]
fn a_sweep_that_the_source_undoes_is_refused_and_a_single_value_is_warned_of() {
    let project = Project::with(&printing("//@ define TILE in 8, 16\n#define TILE 4", "%d", "TILE"));
    for args in [&[][..], &["-e", "let t in 1, 2", "-e", "define TILE = 8 * t"]] {
        let error = project.once(args).exits(2).says("undoes the sweep of `TILE`");
        assert!(error["line"] == 3 && error["hint"].as_str().unwrap().contains("#ifndef TILE"), "{error}");
    }
    let single = project.once(&["-D", "TILE=8"]).exits(0);
    assert_eq!(single.says("overrides the stated value of `TILE`")["line"], 3);
    assert_eq!((single.column("printf"), single.diagnostics().len()), (vec!["4".into()], 1));

    project.write("k.cl", "#define TILE 4\nkernel void k() { printf(\"%d\", TILE); }");
    commit(&project);
    project.write("k.cl", printing("//@ define TILE in 8, 16\n//@ options -DTILE=4", "%d", "TILE"));
    let compared = project.once(&["--against", "HEAD"]).exits(0);
    assert_eq!(compared.column("printf"), ["4", "4", "8", "16"]);
    assert_eq!(compared.says("`options -DTILE=4` has no effect")["line"], 2);
}
