//! How a kernel, with the functions it calls, uses its ids and its parameters.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::declarations::{Function, Outline, declarator};
use super::flow::{Flow, expression, id_call, is_assignment, value_names};
use super::lexer::{Lexeme, closing, inside, nesting, split};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ParamUse {
    pub read: bool,
    pub written: bool,
    pub atomic: bool,
    /// Its values flow into a subscript.
    pub indexes: bool,
    pub bounds_loop: bool,
    /// The dimension whose id it is compared with, as in `if (x < width)`.
    pub bounds_id: Option<usize>,
    /// It is cast to another pointer type, so it may need more alignment than its own.
    pub recast: bool,
    /// For an image: the last letters of the call that touches it, `f`, `i` or `ui`.
    pub pixel_kind: Option<&'static str>,
}

impl ParamUse {
    pub fn merge(self, other: Self) -> Self {
        Self {
            read: self.read || other.read,
            written: self.written || other.written,
            atomic: self.atomic || other.atomic,
            indexes: self.indexes || other.indexes,
            bounds_loop: self.bounds_loop || other.bounds_loop,
            bounds_id: self.bounds_id.or(other.bounds_id),
            recast: self.recast || other.recast,
            pixel_kind: self.pixel_kind.or(other.pixel_kind),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct KernelUse {
    pub dimensions: usize,
    /// It has barriers or asks about its group, so the local size matters.
    pub uses_groups: bool,
    /// The dimensions of each `local` array of known size.
    pub local_arrays: Vec<Vec<usize>>,
    /// Every name in its code.
    pub names: BTreeSet<String>,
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
        let mut callees = Callees { outline, known: HashMap::new(), depth: 0 };
        let params = functions.first().map(|kernel| {
            kernel.params.iter().map(|param| param.name.clone()).zip(callees.params(kernel)).collect()
        });
        Self {
            dimensions: highest(&ID_FUNCTIONS[..3]).or_else(|| highest(&ID_FUNCTIONS)).unwrap_or(0) + 1,
            uses_groups: names.iter().any(about_groups),
            local_arrays: bodies().flat_map(local_arrays).collect(),
            params: params.unwrap_or_default(),
            names,
        }
    }

    /// A parameter that the scan missed may be used in any way.
    pub fn param(&self, name: &str) -> ParamUse {
        self.params.get(name).copied().unwrap_or(ParamUse { read: true, recast: true, ..ParamUse::default() })
    }
}

fn local_arrays(body: &[Lexeme]) -> Vec<Vec<usize>> {
    let starts = (0..body.len()).filter(|&at| body[at].is("local") || body[at].is("__local"));
    let arrays = starts
        .map(|at| declarator(expression(&body[at..])))
        .filter(|array| !array.is_pointer && !array.dimensions.is_empty());
    arrays.filter_map(|array| array.dimensions.into_iter().collect()).collect()
}

/// The uses of each function's parameters, worked out once.
struct Callees<'a> {
    outline: &'a Outline,
    known: HashMap<&'a str, Vec<ParamUse>>,
    depth: usize,
}

impl<'a> Callees<'a> {
    fn params(&mut self, function: &'a Function) -> Vec<ParamUse> {
        if let Some(known) = self.known.get(&*function.name.text) {
            return known.clone();
        }
        // Stands in while the function is being read, which ends recursion.
        let anything =
            vec![ParamUse { read: true, written: true, ..ParamUse::default() }; function.params.len()];
        if self.depth > 32 {
            return anything;
        }
        self.known.insert(&function.name.text, anything);
        self.depth += 1;
        let uses = Reader::new(function).read(self);
        self.depth -= 1;
        self.known.insert(&function.name.text, uses.clone());
        uses
    }
}

/// Reads one function's body.
struct Reader<'a> {
    function: &'a Function,
    body: &'a [Lexeme],
    flow: Flow<'a>,
    uses: Vec<ParamUse>,
    /// Pointer parameters and the local pointers into them, with the parameters they may reach.
    pointers: HashMap<&'a str, Vec<usize>>,
    indexing: Vec<&'a str>,
    looping: Vec<&'a str>,
}

impl<'a> Reader<'a> {
    fn new(function: &'a Function) -> Self {
        let body = function.body();
        let flow = Flow::new(body);
        let is_pointer = |at: &usize| {
            function.params[*at].is_pointer
                || !function.params[*at].dimensions.is_empty()
                || function.params[*at].base.starts_with("image")
        };
        let params = || (0..function.params.len()).filter(is_pointer);
        let mut pointers: HashMap<&str, Vec<usize>> =
            params().map(|at| (function.params[at].name.as_str(), vec![at])).collect();
        for at in (0..body.len()).filter(|&at| declares_pointer(body, at)) {
            let sources = flow.sources([&*body[at].text]);
            pointers.insert(
                &body[at].text,
                params().filter(|&param| sources.contains(function.params[param].name.as_str())).collect(),
            );
        }
        Self {
            function,
            body,
            flow,
            uses: vec![ParamUse::default(); function.params.len()],
            pointers,
            indexing: Vec::new(),
            looping: Vec::new(),
        }
    }

    fn read(mut self, callees: &mut Callees<'a>) -> Vec<ParamUse> {
        // For each open bracket: where it is, and how many commas it has held so far.
        let mut open: Vec<(usize, usize)> = Vec::new();
        for (at, token) in self.body.iter().enumerate() {
            match &*token.text {
                "[" => self.indexing.extend(value_names(inside(self.body, at))),
                "for" | "while" => self
                    .looping
                    .extend(split(inside(self.body, at + 1), ";").into_iter().take(2).flat_map(value_names)),
                "<" | "<=" | ">" | ">=" => self.comparison(at),
                "," => open.last_mut().into_iter().for_each(|bracket| bracket.1 += 1),
                _ if token.is_name()
                    && !(at > 0 && (self.body[at - 1].is(".") || self.body[at - 1].is("->"))) =>
                {
                    self.mention(at, &open, callees)
                }
                _ => {}
            }
            match nesting(token) {
                1 => open.push((at, 0)),
                -1 => drop(open.pop()),
                _ => {}
            }
        }
        let (indexing, looping): (HashSet<&str>, HashSet<&str>) =
            (self.flow.sources(self.indexing), self.flow.sources(self.looping));
        for (param, used) in self.function.params.iter().zip(&mut self.uses) {
            used.indexes |= indexing.contains(param.name.as_str());
            used.bounds_loop |= looping.contains(param.name.as_str());
        }
        self.uses
    }

    /// Notes `id < param` and `param > id`, unless the parameter is one factor of a product.
    fn comparison(&mut self, at: usize) {
        let body = self.body;
        let token = |offset: isize| at.checked_add_signed(offset).and_then(|at| body.get(at));
        for side in [1, -1] {
            let param = token(side)
                .and_then(|name| self.function.params.iter().position(|param| name.is(&param.name)));
            let Some(param) =
                param.filter(|_| !token(2 * side).is_some_and(|beyond| beyond.is("*") || beyond.is("[")))
            else {
                continue;
            };
            let called = if side == 1 { at.checked_sub(4) } else { Some(at + 1) }
                .and_then(|call| id_call(body, call, &["get_global_id"]));
            let named = token(-side)
                .filter(|id| !self.flow.is_quotient(&id.text))
                .and_then(|id| self.flow.id_dimension(&id.text));
            self.uses[param].bounds_id = self.uses[param].bounds_id.or(called).or(named);
        }
    }

    fn mention(&mut self, at: usize, open: &[(usize, usize)], callees: &mut Callees<'a>) {
        let body = self.body;
        let name = &*body[at].text;
        let is_call = |&&(bracket, _): &&(usize, usize)| {
            bracket > 0
                && body[bracket].is("(")
                && body[bracket - 1].is_name()
                && !matches!(&*body[bracket - 1].text, "if" | "for" | "while" | "switch" | "return")
        };
        let call = open
            .iter()
            .rev()
            .take_while(|(bracket, _)| body[*bracket].is("("))
            .find(is_call)
            .map(|&(bracket, position)| (&*body[bracket - 1].text, position));
        let passed = call.and_then(|(callee, position)| {
            callees.params(callees.outline.function(callee)?).get(position).copied()
        });
        self.indexing.extend(passed.filter(|passed| passed.indexes).map(|_| name));
        self.looping.extend(passed.filter(|passed| passed.bounds_loop).map(|_| name));
        let Some(targets) = self.pointers.get(name) else {
            let own = self.function.params.iter().position(|param| param.name == name);
            if let Some((own, passed)) = own.zip(passed) {
                self.uses[own].bounds_id = self.uses[own].bounds_id.or(passed.bounds_id);
            }
            return;
        };
        let mut used = match (access(body, at), passed, call) {
            (Some(access), ..) => access,
            (None, Some(passed), _) => passed,
            (None, None, Some((callee, position))) => built_in_use(callee, position),
            (None, ..) => ParamUse::default(),
        };
        let before: Vec<&str> = body[..at]
            .iter()
            .rev()
            .map(|token| &*token.text)
            .skip_while(|text| matches!(*text, "(" | "&"))
            .take(2)
            .collect();
        if before == [")", "*"] {
            used.recast = true;
            // What happens through a cast pointer is not followed.
            used.read |= !used.written;
        }
        targets.iter().for_each(|&target| self.uses[target] = self.uses[target].merge(used));
    }
}

/// Whether `body[at]` is the `p` of `global float *p`.
fn declares_pointer(body: &[Lexeme], at: usize) -> bool {
    let is_noise =
        |token: &&Lexeme| matches!(token.text.trim_matches('_'), "const" | "restrict" | "volatile");
    let mut before = body[..at].iter().rev().skip_while(is_noise);
    let is_space = |token: &Lexeme| matches!(token.text.trim_matches('_'), "global" | "local" | "constant");
    body[at].is_name()
        && before.next().is_some_and(|star| star.is("*"))
        && before.take_while(|token| token.is_name()).any(is_space)
}

/// The read or write that happens at this mention of a pointer; `None` if only its address is used.
fn access(body: &[Lexeme], at: usize) -> Option<ParamUse> {
    let text = |at: usize| body.get(at).map_or("", |token| &*token.text);
    let (mut start, mut end) = (at, at + 1);
    if text(at.wrapping_sub(1)) == "(" && text(at.wrapping_sub(2)) == "*" {
        (start, end) = (at - 1, closing(body, at - 1) + 1);
    }
    let postfix = end;
    loop {
        match text(end) {
            "[" => end = closing(body, end) + 1,
            "." | "->" => end += 2,
            _ => break,
        }
    }
    let before = text(start.wrapping_sub(1));
    let follows_value = start >= 2 && (body[start - 2].is_name() || body[start - 2].is("]"));
    if (end == postfix && (before != "*" || declares_pointer(body, at))) || (before == "&" && !follows_value)
    {
        return None;
    }
    let stepped = [before, text(end)].iter().any(|step| matches!(*step, "++" | "--"));
    Some(ParamUse {
        read: text(end) != "=",
        written: stepped || body.get(end).is_some_and(is_assignment),
        ..ParamUse::default()
    })
}

/// What a built-in function does with the pointer or image that is its argument `position`.
fn built_in_use(function: &str, position: usize) -> ParamUse {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| function.starts_with(prefix));
    let atomic = starts(&["atom_", "atomic_"]);
    let only_writes = starts(&["vstore", "write_image"]) || (starts(&["async_work_group"]) && position == 0);
    ParamUse {
        atomic,
        read: !only_writes && !starts(&["get_image", "sizeof", "prefetch"]),
        written: only_writes || atomic,
        pixel_kind: ["ui", "i", "f"]
            .into_iter()
            .find(|kind| function.contains("_image") && function.ends_with(&format!("image{kind}"))),
        ..ParamUse::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scan::lex;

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
