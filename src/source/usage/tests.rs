use super::*;
use crate::source::{lexer, syntax};

fn usage(source: &str) -> KernelUse {
    KernelUse::of(&syntax::parse(lexer::tokens(source)), "k")
}

#[test]
fn ids_in_helpers_count_and_guards_name_their_dimension() {
    let used = usage(
        "int y() { return get_group_id(1); } kernel void k(int w, int h, int a, int b) { int x = get_global_id(0);\
            if (x >= w || get_global_id(1) >= h || x < a * b) y(); local float t[8][8 + 1]; }",
    );
    assert_eq!((used.dimensions, used.uses_groups, &used.local_arrays), (2, true, &vec![vec![8, 9]]));
    assert_eq!(["w", "h", "a"].map(|name| used.param(name).bounds_id), [Some(0), Some(1), None]);
}

#[test]
fn reads_and_writes_are_followed_through_aliases_and_calls() {
    let used = usage(
        "void put(global int *p) { *p = 1; } kernel void k(global int *a, global int *b, global int *c, global int *d, global int *e) {\
            global int *row = a + 4; row[0] = b[1]; put(&c[2]); d[0] += 1; atomic_inc(&e[b[0]]); }",
    );
    let access = ["a", "b", "c", "d", "e"].map(|name| (used.param(name).read, used.param(name).written));
    assert_eq!(access, [(false, true), (true, false), (false, true), (true, true), (true, true)]);
    assert!(used.param("e").atomic && used.param("b").indexes && !used.param("b").atomic);
}

#[test]
fn guards_and_pitches_are_seen_through_brackets() {
    let used = usage(
        "kernel void k(global int *a, int b, int c) { int x = get_global_id(0), y = get_global_id(1);\
            if ((y) > (b - 2)) return; a[y * c + x] = 0; }",
    );
    assert_eq!((used.param("b").bounds_id, used.param("c").scales_id), (Some(1), true));
}

#[test]
fn fixed_arrays_limit_what_indexes_them_and_nests_are_counted() {
    let used = usage(
        "kernel void k(global int *a, int n, int m) { int t[9]; for (int i = 0; i < n; i++) t[i] = 0;\
            for (int i = 0; i < m; i++) for (int j = 0; j < m; j++) t[a[j]]++; }",
    );
    assert_eq!(["a", "n", "m"].map(|name| used.param(name).limit), [Some(9), Some(9), None]);
    assert_eq!((used.loop_depth(|_| true), used.loop_depth(|name| name == "n")), (2, 1));
}

#[test]
fn a_sparse_product_has_row_bounds_and_column_indices() {
    let used = usage(
        "kernel void k(global int *ptr, global int *col, global float *x) { int end = ptr[1];\
            for (int j = ptr[0]; j < end; j++) { int c = col[j]; s += x[c]; } }",
    );
    assert!(
        used.param("ptr").bounds_loop
            && used.param("col").indexes
            && !used.param("col").bounds_loop
            && !used.param("x").indexes
    );
}
