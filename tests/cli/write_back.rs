//! `--write-directives` on a real device. `src/session/tests/writing.rs` has the many cases.

use crate::support::Project;

#[test]
fn the_written_file_passes_the_checks_that_the_run_passed() {
    let code = "typedef struct { int left; } Node;
kernel void k(global float *out, global const Node *tree, float to) { out[get_global_id(0)] = to / 2 + T; }
";
    let project = Project::portable_with(&format!("//@ let m = 4\n//@ define T = 1\n//@ global m\n{code}"));
    std::fs::hard_link(project.path("k.cl"), project.path("other.cl")).unwrap();
    let overrides =
        ["let m = 2 * m", "let T = 3", "expect out = to / 2 + 3"].map(|line| ["-e", line]).concat();
    project.once(&[&overrides[..], &["--write-directives"]].concat()).exits(0).says("wrote 6 directives");
    let written = project.read("other.cl");
    assert!(written.starts_with("//@ let m = 4\n//@ let m = 2 * m\n//@ define T = 3\n"), "{written}");
    assert!(written.contains("//@ arg to = 1.0\n") && written.ends_with(code), "{written}");
    let variant = project.once(&[]).exits(0).variant("k");
    assert_eq!([&variant["global"], &variant["guesses"]], [&serde_json::json!([8]), &serde_json::json!([])]);
}
