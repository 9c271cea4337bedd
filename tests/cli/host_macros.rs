//! Macros that a host would have defined are guessed in a file without directives.

use serde_json::json;

use crate::support::Project;

const TILED: &str = "#ifdef DOUBLE_PRECISION\ntypedef double Real;\n#elif defined(SINGLE_PRECISION)\ntypedef float Real;\n#endif
kernel void flip(global const Real *in, global Real *out) {
    local Real tile[BLOCK_SIZE][BLOCK_SIZE];
    int x = get_global_id(0), y = get_global_id(1);
    if (x < N && y < N) tile[get_local_id(1)][get_local_id(0)] = in[y * N + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[y * N + x] = GAIN * tile[get_local_id(0)][get_local_id(1)];
}
";

#[test]
fn they_are_shown_as_guesses_and_can_be_written() {
    let project = Project::portable_with(TILED);
    let flip = project.once(&["-D", "N=32", "--global", "32,32"]).exits(0).variant("flip");
    assert_eq!(flip["local"], json!([16, 16]));
    assert_eq!(
        flip["guesses"].as_array().unwrap()[..3],
        [
            "SINGLE_PRECISION: 1, as an #if needs it",
            "BLOCK_SIZE: 16, a usual side of a work-group",
            "GAIN: 0.5f, a harmless float"
        ]
    );
    project.once(&["--write-directives"]).exits(0);
    assert!(project.read("k.cl").starts_with("//@ define SINGLE_PRECISION = 1\n//@ define BLOCK_SIZE = 16\n//@ define N = 64\n//@ define GAIN = 0.5f\n"));
    assert_eq!(project.once(&[]).exits(0).variant("flip")["guesses"], json!([]));
}

#[test]
fn none_is_guessed_under_strict_or_test_or_beside_a_directive_or_a_typo() {
    let project = Project::portable_with(TILED);
    project.once(&["--strict"]).exits(1).says("`Real` is defined inside an #if that is off");
    project.clplay(&["test", "k.cl"]).exits(1);
    for source in [format!("//@ global 64, 64\n{TILED}"), TILED.replace("= in[y", "= in[yy")] {
        assert_eq!(Project::portable_with(&source).once(&[]).exits(1).column("status"), ["build_error"]);
    }
}

#[test]
fn a_type_is_tried_until_it_builds_and_a_switch_can_bring_the_kernels() {
    let project = Project::portable_with(
        "#ifdef MASKS\nkernel void low(global T *a) { a[get_global_id(0)] &= 7; }\n#endif",
    );
    let low = project.once(&[]).exits(0).variant("low");
    assert_eq!(
        (&low["guesses"][1], &low["outputs"][0]["type"]),
        (&json!("T: int, as it is used as a type"), &json!("int"))
    );
}
