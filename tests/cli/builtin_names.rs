//! PoCL's headers rename whatever is called like a built-in function. Nobody may be able to tell.

use crate::support::Project;

const DOT: &str = "//@ define T in 1, 2, 3
//@ global 8
//@ arg log[8]
//@ arg step = {length: 2}
//@ expect log = 2 * T
struct mix { int length; };
kernel void dot(global int *log, struct mix step) { log[get_global_id(0)] = step.length * T; }
";

#[test]
fn kernels_parameters_and_types_keep_their_names() {
    let project = Project::with(DOT);
    let run = project.run(&["-k", "dot[T=2]", "--time", "0.1", "--code", "code", "--dump", "dump"]).exits(0);
    assert_eq!(run.column("name"), ["dot[T=2]"]);
    assert!(project.path("dump/dot[T=2]/log.npy").is_file());
    let listing = project.read("code/dot[T=2].asm");
    assert!(listing.starts_with("dot:\n") && listing.contains("ret"), "{listing}");
    assert!(!run.stdout.contains("_cl_") && !listing.contains("_cl_"));

    let short = project.once(&["-k", "dot[T=2]", "-e", "arg log[4]"]).exits(1);
    assert_eq!(short.says("`dot` wrote log[4]")["line"], 7);
}

#[test]
fn a_sweep_keeps_them_too() {
    for (kernel, options) in [("k", ""), ("dot", ""), ("dot", "-w")] {
        let project = Project::with(&format!(
            "//@ define T in 1, 2, 3\n//@ options {options}\n//@ global 8\n//@ arg step = 2\n//@ expect log = 2 * T
             kernel void {kernel}(global int *log, int step) {{ log[get_global_id(0)] = step * T; }}"
        ));
        let run = project.once(&["--code", "code"]).exits(0);
        assert_eq!(run.column("name"), [1, 2, 3].map(|value| format!("{kernel}[T={value}]")));
        assert!(run.diagnostics().is_empty(), "{:?}", run.diagnostics());
        assert!(project.read(&format!("code/{kernel}[T=3].asm")).starts_with(&format!("{kernel}:\n")));
    }
}

#[test]
fn a_prefix_that_the_user_wrote_stays() {
    let project = Project::with(
        "//@ global 8
         //@ arg _cl_x[8]
         //@ kernel _cl_k
         //@ arg _cl_step = 3
         //@ expect _cl_x = 3
         //@ kernel length
         //@ arg step = 4
         //@ expect _cl_x = 4
         kernel void _cl_k(global int *_cl_x, int _cl_step) { _cl_x[get_global_id(0)] = _cl_step; }
         kernel void length(global int *_cl_x, int step) { _cl_x[get_global_id(0)] = step; }",
    );
    assert_eq!(project.once(&[]).exits(0).column("name"), ["_cl_k", "length"]);
}

#[test]
fn directives_that_the_first_release_wrote_with_the_prefix_still_work() {
    let project = Project::with(
        "//@ global 8
         //@ kernel _cl_length
         //@ arg _cl_step = 4
         //@ expect _cl_log = 2 * _cl_step
         kernel void length(global int *log, int step) { log[get_global_id(0)] = 2 * step; }",
    );
    assert_eq!(project.once(&[]).exits(0).column("name"), ["length"]);
    project.once(&["-e", "expect log = 9"]).exits(1);
}
