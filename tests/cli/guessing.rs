//! Kernels without directives. `tests/kernels` holds some in the styles that people write.

use serde_json::{Value, json};

use crate::support::{Finished, Project, in_repository};

fn kernel(name: &str) -> String {
    std::fs::read_to_string(in_repository(&format!("tests/kernels/{name}.cl"))).unwrap()
}

#[track_caller]
fn assert_guessed(variant: &Value, start: &str) {
    let guesses = variant["guesses"].as_array().unwrap();
    assert!(
        guesses.iter().any(|guess| guess.as_str().unwrap().starts_with(start)),
        "no {start:?} in {guesses:#?}"
    );
}

fn all_kernels_give_a_result(project: Project) {
    let folder = in_repository("tests/kernels");
    let tested = project.clplay(&["test", "--json", folder.to_str().unwrap()]);
    let outcomes: Vec<Value> =
        serde_json::Deserializer::from_str(&tested.stdout).into_iter().map(Result::unwrap).collect();
    assert_eq!(outcomes.len(), folder.read_dir().unwrap().count());
    for outcome in outcomes {
        let said = outcome["diagnostics"].to_string();
        assert_eq!(outcome["variants"][0]["status"], "ok", "{said}");
        assert!(!said.contains("never written") && !said.contains("guessed first"), "{said}");
    }
    tested.exits(0);
}

#[test]
fn varied_kernels_run_without_directives() {
    all_kernels_give_a_result(Project::new());
}

#[test]
#[ignore = "needs Intel's CPU runtime"]
fn varied_kernels_run_without_directives_on_intel() {
    all_kernels_give_a_result(Project::new().on_intel());
}

#[test]
fn the_range_follows_the_code() {
    let project = Project::portable_with(
        "int row(void) { return get_group_id(1); }
        kernel void helper(global int *a) { a[row()] = 1; }
        kernel void tile(global int *b) {
            local int t[8][32 + 1];
            t[get_local_id(1)][get_local_id(0)] = 1;
            barrier(CLK_LOCAL_MEM_FENCE);
            b[get_global_id(1) * 64 + get_global_id(0)] = t[0][0];
        }
        kernel void stepped(global int *c) {
            local int t[256];
            for (int k = 0; k < 8; k++) t[get_local_id(0) + k * 32] = k;
            barrier(CLK_LOCAL_MEM_FENCE);
            c[get_global_id(0)] = t[255];
        }
        kernel void task(global int *d, int n) { for (int i = 0; i < n; i++) d[i] += i; }",
    );
    let run = project.once(&[]).exits(0);
    assert_eq!(run.variant("helper")["global"], json!([64, 64]));
    assert_eq!(run.variant("tile")["local"], json!([32, 8]));
    assert_eq!(run.variant("stepped")["local"], json!([32]));
    assert_eq!(run.variant("task")["global"], json!([1]));
}

#[test]
fn guesses_give_a_true_product_and_follow_what_is_stated() {
    let project = Project::portable_with(&kernel("matmul_tiled"));
    let product = "expect C = sum(k, K, A[k, col] * B[row, k])";
    assert_eq!(project.once(&["-e", product]).exits(0).variant("matmul")["local"], json!([16, 16]));
    let run = Project::portable_with(&kernel("spmv_ell")).once(&["-e", "let dim = 100"]).exits(0);
    assert_eq!(run.variant("spmv")["global"], json!([100]));
}

#[test]
fn kernels_with_the_same_buffers_keep_sharing_them_when_one_needs_more() {
    let project = Project::portable_with(
        "//@ compare
        kernel void near(global int *in, global int *out) { out[get_global_id(0)] = in[get_global_id(0)]; }
        kernel void far(global int *in, global int *out) {
            int i = get_global_id(0);
            // No guessed input is negative, which the compiler cannot know.
            out[i] = in[3 * i] < 0 ? 0 : in[i];
        }",
    );
    let run = project.once(&[]).exits(0);
    for name in ["near", "far"] {
        assert_guessed(&run.variant(name), "in: 4096 elements, grown");
    }
}

#[test]
fn one_kernel_s_fallback_leaves_the_others_of_its_file_alone() {
    let other = "kernel void plain(global int *mine) { mine[get_global_id(0)] = 1; }";
    let run = Project::portable_with(&(kernel("reverse_fixed") + other)).once(&[]).exits(0);
    assert_eq!(run.variant("reverse")["global"], json!([256]));
    assert_eq!(run.variant("plain")["global"], json!([1024]));
}

#[test]
fn a_kernel_that_wrote_nothing_gets_other_values() {
    let project = Project::portable_with(
        "kernel void later(global int *a, int turn) { if (turn > 2) a[get_global_id(0)] = turn; }
        kernel void never(global int *b, int turn) { if (turn == 777) b[get_global_id(0)] = turn; }",
    );
    let run = project.once(&[]).exits(0);
    assert_guessed(&run.variant("later"), "turn: 4");
    assert_guessed(&run.variant("never"), "turn: 1");
    run.says("never: 1024 of 1024 values of b were never written");
}

#[test]
fn failures_with_guessed_values_say_so() {
    let project = Project::portable_with(
        "kernel void wait(global volatile int *a, int goal) { while (a[0] != goal + 777) a[1]++; a[get_global_id(0)] = 0; }
        kernel void back(global int *b, int by) { b[(int)get_global_id(0) - 100000 - by] = 1; }",
    );
    project.once(&["-k", "wait", "--timeout", "1"]).exits(1).says("values were guessed (goal, a");
    project.once(&["-k", "back"]).exits(2).says("values were guessed (by");
}

#[test]
fn a_stated_length_is_never_grown() {
    let project = Project::portable_with("kernel void k(global int *out) { out[2 * get_global_id(0)] = 1; }");
    assert_eq!(project.once(&["-e", "arg out[8]"]).exits(1).column("status"), ["out_of_bounds"]);
}

/// The bytes of every dumped buffer.
fn dumped(project: &Project, folder: &str, run: &Finished) -> Vec<Vec<u8>> {
    let folders = run.column("name").into_iter().map(|name| project.path(folder).join(name));
    let mut files: Vec<_> =
        folders.flat_map(|folder| folder.read_dir().unwrap()).map(|file| file.unwrap().path()).collect();
    files.sort();
    files.iter().map(|file| std::fs::read(file).unwrap()).collect()
}

#[test]
fn written_directives_leave_nothing_to_guess_and_change_no_result() {
    let names = [
        "jacobi_unguarded",
        "reduce_pairs",
        "volume_slice",
        "ray_spheres",
        "linked_cells",
        "serial_matmul",
        "reverse_fixed",
        "spmv_csr_terse",
    ];
    let source = names
        .map(kernel)
        .concat()
        .replace("#define N", "#define COUNT")
        .replace("[N ", "[COUNT ")
        // After a crash the row offsets would grow to 16M, which an unoptimized clplay is slow to sort.
        .replace("j != end", "j < min(end, m)")
        .replace('\n', "\r\n");
    let project = Project::portable_with(&source);
    let guessed = project.once(&["--write-directives", "--dump", "before"]).exits(0);
    let written = project.read("k.cl");
    assert!(written.contains("= sorted("), "{written}");
    assert_eq!(
        written.split_inclusive('\n').filter(|line| !line.starts_with("//@")).collect::<String>(),
        source
    );
    let stated = project.once(&["--write-directives", "--dump", "after"]).exits(0);
    for name in stated.column("name") {
        assert_eq!(stated.variant(&name)["guesses"], json!([]), "{written}");
    }
    assert!(dumped(&project, "before", &guessed) == dumped(&project, "after", &stated), "{written}");
    assert_eq!(project.read("k.cl"), written);
}
