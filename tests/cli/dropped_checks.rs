//! Checks that used to be lost in silence. `src/run/tests` has each kind in depth.

use crate::support::{Project, in_repository};

fn case(name: &str) -> String {
    std::fs::read_to_string(in_repository(&format!("tests/cases/verify/{name}.cl"))).unwrap()
}

#[test]
fn test_gives_the_reason_for_each_failure_and_shows_warnings() {
    let project = Project::portable();
    for name in ["arg_between_runs", "cmp_typo", "guess_cmp"] {
        project.write(&format!("{name}.cl"), case(name));
    }
    project.write("unchecked.cl", case("guess_cmp").replace("//@ compare", ""));
    let tested = project.clplay(&["test", "."]).exits(2);
    for line in [
        "arg_between_runs.cl  (1 variant)\n",
        "cmp_typo.cl  (there is no variant `bad@`)\n",
        "guess_cmp.cl  (bad: invalid access: work-item 0 wrote out[-1], but out has 1024 elements)\n",
        "unchecked.cl  (2 variants; 3 warnings)\n",
        "2 passed, 2 failed, 0 skipped, 3 warnings\n",
    ] {
        assert!(tested.stdout.contains(line), "no {line:?} in {}", tested.stdout);
    }
    let warning = "`bad` wrote out[-1], but out has 1024 elements (it ran only with other guesses)";
    assert!(tested.stderr.contains(warning), "{}", tested.stderr);
}

#[test]
fn a_name_in_compare_may_be_that_of_another_file_but_not_of_none() {
    let project = Project::portable_with(&case("cmp_typo").replace("bad@", "new.cl:bad"));
    project.write("new.cl", "kernel void bad(global int *out) { out[get_global_id(0)] = 2; }");
    assert_eq!(
        project.once(&[]).exits(0).says("this run has no variant `new.cl:bad`")["severity"],
        "warning"
    );
    assert_eq!(project.once(&["new.cl"]).exits(1).variant("new.cl:bad")["status"], "mismatch");
    project.once(&["new.cl", "-e", "compare good, new.cl:bda"]).exits(2).says("did you mean `new.cl:bad`?");
}

#[test]
fn a_stencil_that_only_reads_before_its_buffer_still_passes_its_checks() {
    let source = std::fs::read_to_string(in_repository("tests/kernels/stencil_unsigned_wide.cl")).unwrap();
    Project::portable_with(&source).once(&["-e", "compare"]).exits(0).says("so ids start at");
}
