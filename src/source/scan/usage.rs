//! How a kernel, with the functions it calls, uses its ids and its parameters.

use std::collections::{BTreeSet, HashMap};

use super::arrays::{local_arrays, subscripts};
use super::declarations::{Function, Outline};
use super::flow::{Flow, id_call, value_names};
use super::loops::loops;
use super::param_use::ParamUse;
use super::reader::param_uses;

#[derive(Clone, Debug, Default)]
pub struct KernelUse {
    pub dimensions: usize,
    /// It has barriers or asks about its group, so the local size matters.
    pub uses_groups: bool,
    /// The dimensions of each `local` array of known size.
    pub local_arrays: Vec<Vec<usize>>,
    /// It has private or local arrays, or local pointers.
    pub has_arrays: bool,
    /// It asks for no id and has no atomics, so all its work-items would do the very same.
    pub is_serial: bool,
    /// Per dimension, the local size that its stores to local arrays step by.
    pub group_sides: [Option<usize>; 3],
    /// Per dimension, the length of an array of its own that it indexes with the global id.
    pub id_limits: [Option<usize>; 3],
    /// Its own loops: the one around each, and the parameters that it ends at.
    loops: Vec<(Option<usize>, Vec<String>)>,
    params: HashMap<String, ParamUse>,
}

const ID_FUNCTIONS: [&str; 8] = [
    "get_global_id",
    "get_local_id",
    "get_group_id",
    "get_global_size",
    "get_local_size",
    "get_num_groups",
    "get_enqueued_local_size",
    "get_global_offset",
];

impl KernelUse {
    pub fn of(outline: &Outline, kernel: &str) -> Self {
        let functions = outline.reachable(kernel);
        let bodies = || functions.iter().map(|function| function.body());
        let highest = |calls: &[&str]| {
            bodies().flat_map(|body| (0..body.len()).filter_map(|at| id_call(body, at, calls)).max()).max()
        };
        let names: BTreeSet<String> = functions
            .iter()
            .flat_map(|function| &function.tokens)
            .filter(|token| token.is_name())
            .map(|token| token.text.to_string())
            .collect();
        let about_groups = |name: &String| {
            ["barrier", "get_local_", "get_group_id", "get_num_groups", "work_group_", "sub_group"]
                .iter()
                .any(|part| name.contains(part))
        };
        let is_parallel = |name: &String| {
            name.starts_with("get_global_")
                || name.starts_with("atom")
                || name.ends_with("_pipe")
                || about_groups(name)
        };
        let mut usage = Self {
            dimensions: highest(&ID_FUNCTIONS[..3]).or_else(|| highest(&ID_FUNCTIONS)).unwrap_or(0) + 1,
            uses_groups: names.iter().any(about_groups),
            local_arrays: bodies().flat_map(local_arrays).collect(),
            has_arrays: names.contains("local") || names.contains("__local"),
            is_serial: !functions.is_empty() && !names.iter().any(is_parallel),
            ..Self::default()
        };
        functions.iter().for_each(|function| usage.read_arrays(function));
        if let Some(kernel) = functions.first() {
            let names = kernel.params.iter().map(|param| param.name.clone());
            usage.params = names.zip(param_uses(outline, kernel)).collect();
            usage.read_loops(kernel);
        }
        usage
    }

    fn read_arrays(&mut self, function: &Function) {
        let body = function.body();
        let (flow, loops) = (Flow::new(body), loops(body));
        for subscript in subscripts(body, &function.param_names()) {
            self.has_arrays = true;
            if let Some(dimension) = subscript.global_id(&flow) {
                self.id_limits[dimension].get_or_insert(subscript.len);
            }
            if let Some((dimension, side)) = subscript.group_side(&flow, &loops) {
                self.group_sides[dimension].get_or_insert(side);
            }
        }
    }

    fn read_loops(&mut self, kernel: &Function) {
        let (flow, loops) = (Flow::new(kernel.body()), loops(kernel.body()));
        for (at, each) in loops.iter().enumerate() {
            let around = loops[..at].iter().rposition(|outer| outer.span.contains(&each.span.start));
            let ends = value_names(each.condition).into_iter().filter(|&name| Some(name) != each.counter());
            let sources = flow.sources(ends);
            let params = kernel.param_names().into_iter().filter(|name| sources.contains(name));
            self.loops.push((around, params.map(str::to_owned).collect()));
        }
    }

    /// How deep the loops nest that run up to a parameter which `counts`.
    pub fn loop_depth(&self, counts: impl Fn(&str) -> bool) -> usize {
        let mut depths: Vec<usize> = Vec::new();
        for (around, params) in &self.loops {
            let own = params.iter().any(|param| counts(param));
            depths.push(around.map_or(0, |around| depths[around]) + usize::from(own));
        }
        depths.into_iter().max().unwrap_or(0)
    }

    /// A parameter that the scan missed may be used in any way.
    pub fn param(&self, name: &str) -> ParamUse {
        self.params.get(name).copied().unwrap_or(ParamUse { read: true, recast: true, ..ParamUse::default() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::scan::lex;

    fn usage(source: &str) -> KernelUse {
        KernelUse::of(&Outline::new(&lex(source), &[]), "k")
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
}
