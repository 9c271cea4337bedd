//! How a kernel, with the functions it calls, uses its ids and its parameters.

use foldhash::HashMap;
use ustr::UstrSet;

use super::arrays::{local_arrays, subscripts};
use super::flow::{Flow, id_call};
use super::loops::loops;
use super::param_use::ParamUse;
use super::reader::Callees;
use crate::source::syntax::{Function, Scope, Tree};

#[derive(Clone, Debug, Default)]
pub struct KernelUse {
    pub dimensions: usize,
    /// It has barriers or asks about its group, so the local size matters.
    pub uses_groups: bool,
    /// It has no use for its group, or shows that it knows of smaller ones at the end of a range.
    pub suits_partial_groups: bool,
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
    loops: Vec<(Option<usize>, Vec<&'static str>)>,
    params: HashMap<&'static str, ParamUse>,
    /// The names that it uses but nothing declares.
    pub undeclared: HashMap<&'static str, ParamUse>,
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

fn is_about_groups(name: &str) -> bool {
    ["barrier", "get_local_", "get_group_id", "get_num_groups", "work_group_", "sub_group"]
        .iter()
        .any(|part| name.contains(part))
}

fn is_parallel(name: &str) -> bool {
    name.starts_with("get_global_")
        || name.starts_with("atom")
        || name.ends_with("_pipe")
        || is_about_groups(name)
}

impl KernelUse {
    pub fn of(tree: &Tree, kernel: &str) -> Self {
        let functions = tree.reachable(kernel);
        let exprs = || functions.iter().flat_map(|function| tree.exprs_of(function));
        let highest = |calls: &[&str]| exprs().filter_map(|id| id_call(tree, id, calls)).max();
        // Tokens, so that attributes and what did not parse count too.
        let names: UstrSet =
            functions.iter().flat_map(|function| tree.tokens_of(function)).map(|token| token.text).collect();
        let uses_groups = names.iter().any(|name| is_about_groups(name));
        let mut usage = Self {
            dimensions: highest(&ID_FUNCTIONS[..3]).or_else(|| highest(&ID_FUNCTIONS)).unwrap_or(0) + 1,
            uses_groups,
            suits_partial_groups: !uses_groups || names.iter().any(|name| *name == "get_enqueued_local_size"),
            local_arrays: functions.iter().flat_map(|function| local_arrays(tree, function)).collect(),
            has_arrays: names.iter().any(|name| *name == "local" || *name == "__local"),
            is_serial: !functions.is_empty() && !names.iter().any(|name| is_parallel(name)),
            ..Self::default()
        };
        let mut callees = Callees::new(tree);
        for (position, function) in functions.into_iter().enumerate() {
            usage.read_arrays(tree, function);
            for (&variable, &used) in callees.uses(function).iter() {
                let variable = tree.variable(variable);
                if variable.scope == Scope::Undeclared {
                    let known = usage.undeclared.entry(variable.name.spelling()).or_default();
                    *known = known.merge(used);
                } else if position == 0 {
                    usage.params.insert(variable.name.spelling(), used);
                }
            }
            if position == 0 {
                usage.read_loops(tree, function);
            }
        }
        usage
    }

    fn read_arrays(&mut self, tree: &Tree, function: &Function) {
        let subscripts = subscripts(tree, function);
        if subscripts.is_empty() {
            return;
        }
        self.has_arrays = true;
        let (flow, loops) = (Flow::new(tree, function), loops(tree, function));
        for subscript in subscripts {
            if let Some(dimension) = flow.plain_id(subscript.index, "get_global_id") {
                self.id_limits[dimension].get_or_insert(subscript.len);
            }
            if let Some((dimension, side)) = subscript.group_side(tree, &flow, &loops) {
                self.group_sides[dimension].get_or_insert(side);
            }
        }
    }

    fn read_loops(&mut self, tree: &Tree, kernel: &Function) {
        let flow = Flow::new(tree, kernel);
        for each in &loops(tree, kernel) {
            let sources = flow
                .sources(flow.in_head(each, &each.condition))
                .into_iter()
                .map(|source| tree.variable(source));
            let given = sources.filter(|source| matches!(source.scope, Scope::Param | Scope::Undeclared));
            self.loops.push((each.outer, given.map(|source| source.name.spelling()).collect()));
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

    /// A parameter that the parser missed may be used in any way.
    pub fn param(&self, name: &str) -> ParamUse {
        self.params.get(name).copied().unwrap_or(ParamUse { read: true, recast: true, ..ParamUse::default() })
    }
}
