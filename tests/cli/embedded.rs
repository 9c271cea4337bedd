//! Kernels in the strings of a host's source.

use serde_json::json;

use crate::support::{Finished, Project};

/// Each has `SUM` on its fifth line, and expects 3.
const HOSTS: [(&str, &str); 5] = [
    (
        "host.py",
        "import os\nsource = \"\"\"\n//@ expect out = 3\nkernel void k(global int *out) {\n    out[get_global_id(0)] = SUM;\n}\"\"\"\n",
    ),
    (
        "host.c",
        "//@ expect out = 3\nint main(void);\nconst char *source =\n  \"kernel void k(global int *out) {\\n\"\n  \"\\tout[get_global_id(0)] = SUM;\\n\"\n  \"}\";\n",
    ),
    (
        "host.cpp",
        "#include <string>\nstd::string source = R\"CL(\n//@ expect out = 3\nkernel void k(global int *out) {\n    out[get_global_id(0)] = SUM;\n})CL\";\n",
    ),
    (
        "host.rs",
        "fn main() {}\nconst SOURCE: &str = r#\"\n//@ expect out = 3\nkernel void k(global int *out) {\n    out[get_global_id(0)] = SUM;\n}\"#;\n",
    ),
    (
        "k.cl",
        "//@ expect out = 3\nSTRINGIFY(\n\\n#define ONE 1\\n\nkernel void k(global int *out) {\n    out[get_global_id(0)] = ONE * SUM;\n})\n",
    ),
];

fn run(project: &Project, name: &str, text: &str, args: &[&str]) -> Finished {
    project.write(name, text);
    project.clplay(&[&["run", name, "--once", "--json"], args].concat())
}

#[test]
fn they_run_with_their_directives_and_errors_are_on_the_hosts_lines() {
    let project = Project::portable();
    for (name, text) in HOSTS {
        assert_eq!(
            run(&project, name, &text.replace("SUM", "4"), &[]).exits(1).column("status"),
            ["mismatch"],
            "{name}"
        );
        let error = run(&project, name, &text.replace("SUM", "wrong"), &[]).exits(1).says("'wrong'");
        let column = text.lines().nth(4).unwrap().find("SUM").unwrap() + 1;
        assert_eq!(
            [&error["file"], &error["line"], &error["column"]],
            [&json!(name), &json!(5), &json!(column)]
        );
    }
}

#[test]
fn guesses_are_written_only_where_that_leaves_the_host_whole() {
    let project = Project::portable();
    for (name, text) in HOSTS {
        let text = text.replace("SUM", "3");
        run(&project, name, &text, &["--write-directives"]).exits(0);
        assert_eq!(project.read(name), text.replace("= 3\n", "= 3\n//@ global 1024\n//@ arg out[1024]\n"));
    }
    let kernel = "kernel void k(global int *out) { out[get_global_id(0)] = 1; }";
    for host in [format!("source = '{kernel}'\n"), format!("source = r'''#define A \\\n1\n{kernel}'''\n")] {
        let refused = run(&project, "host.py", &host, &["--write-directives"]).exits(2);
        assert!(
            format!("{}{}", refused.stdout, refused.stderr).contains("add them yourself: `//@ global 1024`")
        );
        assert_eq!(project.read("host.py"), host);
    }
}

#[test]
fn a_string_that_is_put_together_at_run_time_is_named_with_its_line() {
    let project = Project::portable();
    let kernel = "n = 4\nsource = \"\"\"\nkernel void k(global int *out) { out[0] = VALUE; }\n\"\"\"\n";
    let formatted =
        run(&project, "host.py", &(kernel.replace("VALUE", "%d") + "build(source % n)\n"), &[]).exits(2);
    assert_eq!(formatted.says("put together at run time")["line"], 5);
    let joined = run(&project, "host.py", &format!("{kernel}\nbuild(defines(n) + source)\n"), &[]).exits(0);
    assert_eq!(joined.says("put together at run time")["line"], 6);
    run(&project, "host.py", "print('no kernel')\n", &[]).exits(2).says("has no string with a kernel");
}

#[test]
fn a_macro_among_the_hosts_options_is_named_until_it_is_stated() {
    let project = Project::portable();
    let host = "source = 'kernel void k(global int *out) { out[0] = VALUE; }'\nbuild(source, '-DVALUE=5')\n";
    assert_eq!(run(&project, "host.py", host, &[]).exits(0).says("the host may set `VALUE`")["line"], 2);
    assert!(run(&project, "host.py", host, &["-D", "VALUE=5"]).exits(0).diagnostics().is_empty());
}

#[test]
fn programs_that_the_host_builds_apart_see_nothing_of_each_other() {
    let host = r#"common = """
//@ global 1
int twice(int x) { return 2 * x; }
"""
first = common + """
#define FAST
int own() { return 1; }
kernel void a() { printf("%d", twice(own())); }"""
second = common + """
int own() { return 2; }
kernel void b() {
#ifdef FAST
    printf("leaked");
#endif
    printf("%d", twice(own()));
}"""
programs = cl.Program(context, first), cl.Program(context, second)
"#;
    let project = Project::portable();
    let apart = run(&project, "host.py", host, &[]).exits(0);
    assert_eq!((apart.column("printf"), apart.diagnostics().len()), (vec!["2".into(), "4".into()], 0));
    let mixed = run(&project, "host.py", host, &["-e", "run a", "-e", "run b"]).exits(2);
    assert_eq!(mixed.says("is not in one program")["line"], 11);
}
