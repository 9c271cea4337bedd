//! Text that is meant as a directive, and is none.

use serde_json::json;

use crate::support::Project;

#[test]
fn near_misses_in_the_file_and_directives_in_its_headers_are_warned_of() {
    let project = Project::portable_with(
        "#define HEADER \"a.h\"\n#include HEADER\n/// @param out the result\n// @expect out = 2
        kernel void k(global int *out) { out[get_global_id(0)] = 1; }",
    );
    project.write("a.h", "\n//@ expect out = 3\n");
    let run = project.once(&[]).exits(0);
    for (words, file, line) in [("write `//@ expect out = 2`", "k.cl", 4), ("as it is a header", "a.h", 2)] {
        let warning = run.says(words);
        assert_eq!(
            json!([warning["severity"], warning["file"], warning["line"]]),
            json!(["warning", file, line])
        );
    }
    assert!(run.diagnostics().iter().all(|diagnostic| diagnostic["line"] != 3));
}
