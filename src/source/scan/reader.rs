//! Follows each parameter of a function through its body and the functions that it calls.

use std::collections::{BTreeMap, HashMap};

use super::arrays::{capped_bound, subscripts};
use super::declarations::{Function, Outline};
use super::flow::{Flow, id_call, is_assignment, value_names};
use super::lexer::{Lexeme, closing, inside, nesting};
use super::loops::{Loop, loops};
use super::param_use::{Chain, ParamUse, PixelKind};

pub fn param_uses(outline: &Outline, function: &Function) -> Vec<ParamUse> {
    Callees { outline, known: HashMap::new(), depth: 0 }.params(function)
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
    dividing: Vec<&'a str>,
    /// For each pointer, the names in its subscripts.
    picking: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Reader<'a> {
    fn new(function: &'a Function) -> Self {
        let body = function.body();
        let (flow, addresses) = (Flow::new(body), Flow::of_addresses(body));
        let is_pointer = |at: &usize| {
            function.params[*at].is_pointer
                || !function.params[*at].dimensions.is_empty()
                || function.params[*at].base.starts_with("image")
        };
        let params = || (0..function.params.len()).filter(is_pointer);
        let mut pointers: HashMap<&str, Vec<usize>> =
            params().map(|at| (function.params[at].name.as_str(), vec![at])).collect();
        for at in (0..body.len()).filter(|&at| declares_pointer(body, at)) {
            let sources = addresses.sources([&*body[at].text]);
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
            dividing: Vec::new(),
            picking: HashMap::new(),
        }
    }

    fn read(mut self, callees: &mut Callees<'a>) -> Vec<ParamUse> {
        // For each open bracket: where it is, and how many commas it has held so far.
        let mut open: Vec<(usize, usize)> = Vec::new();
        for (at, token) in self.body.iter().enumerate() {
            match &*token.text {
                "[" => self.subscript(at),
                "/" | "%" | "/=" | "%=" => {
                    self.dividing.extend(self.body.get(at + 1).map(|next| &*next.text))
                }
                "*" => self.product(at),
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
        let loops = loops(self.body);
        self.follow_values(&loops);
        self.fit_arrays(&loops);
        self.uses
    }

    fn subscript(&mut self, at: usize) {
        let names = value_names(inside(self.body, at));
        if let Some(pointer) = self.body[..at].last().filter(|name| self.pointers.contains_key(&*name.text)) {
            self.picking.entry(&pointer.text).or_default().extend(&names);
        }
        self.indexing.extend(names);
    }

    /// Marks the parameters whose values reach subscripts, divisors and the heads of loops.
    fn follow_values(&mut self, loops: &[Loop<'a>]) {
        let reaching = |part: fn(&Loop<'a>) -> &'a [Lexeme]| {
            let names = loops.iter().flat_map(|each| {
                value_names(part(each)).into_iter().filter(|&name| Some(name) != each.counter())
            });
            self.flow.sources(names)
        };
        let (starting, ending) = (reaching(|each| each.start), reaching(|each| each.condition));
        let stepping = reaching(|each| each.step);
        let indexing = self.flow.sources(self.indexing.iter().copied());
        let looping = self.flow.sources(self.looping.iter().copied());
        let has_negative_end = self.body.windows(3).any(|three| {
            matches!(
                [0, 1, 2].map(|at| &*three[at].text),
                ["==" | "!=" | ">", "-", "1"] | [">=" | "<", "0", ")" | ";"]
            )
        });
        for (name, used) in self.function.param_names().into_iter().zip(&mut self.uses) {
            used.indexes |= indexing.contains(name);
            used.bounds_loop |= [&looping, &starting, &ending].iter().any(|names| names.contains(name));
            used.starts_loop |= starting.contains(name) && ending.contains(name);
            used.steps_loop |= stepping.contains(name);
            used.divides |= self.dividing.contains(&name);
            let picks_itself = |names: &Vec<&'a str>| self.flow.sources(names.iter().copied()).contains(name);
            if (used.bounds_loop || used.steps_loop)
                && !used.atomic
                && self.picking.get(name).is_some_and(picks_itself)
            {
                used.chain = Some(if has_negative_end { Chain::ToNegative } else { Chain::ToRoot });
            }
        }
    }

    /// Limits the buffers whose values index an array, and the scalars that count through one.
    fn fit_arrays(&mut self, loops: &[Loop<'a>]) {
        let names = self.function.param_names();
        let subscripts = subscripts(self.body, &names);
        let mut by_length: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
        subscripts
            .iter()
            .for_each(|each| by_length.entry(each.len).or_default().extend(value_names(each.index)));
        let mut limits: Vec<_> = loops.iter().filter_map(|each| capped_bound(each, &subscripts)).collect();
        for (len, indices) in by_length {
            let pointers =
                self.flow.sources(indices).into_iter().filter(|name| self.pointers.contains_key(name));
            limits.extend(pointers.map(|name| (name, len)));
        }
        for (name, used) in names.into_iter().zip(&mut self.uses) {
            let own = limits.iter().filter(|(limited, _)| *limited == name).map(|(_, len)| *len);
            used.limit = own.chain(used.limit).min();
        }
    }

    fn param_at(&self, at: usize) -> Option<usize> {
        self.function
            .params
            .iter()
            .position(|param| self.body.get(at).is_some_and(|name| name.is(&param.name)))
    }

    /// The tokens on either side of an operator, brackets aside.
    fn operands(&self, at: usize) -> Option<(usize, usize)> {
        let is_call = at >= 4 && id_call(self.body, at - 4, &["get_global_id"]).is_some();
        let left = if is_call { at - 4 } else { self.body[..at].iter().rposition(|token| !token.is(")"))? };
        Some((left, at + 1 + self.body[at + 1..].iter().position(|token| !token.is("("))?))
    }

    /// The dimension of the global id that the token holds or calls for.
    fn id_at(&self, at: usize) -> Option<usize> {
        let name = &self.body[at].text;
        id_call(self.body, at, &["get_global_id"])
            .or_else(|| self.flow.id_dimension(name).filter(|_| !self.flow.is_quotient(name)))
    }

    /// Notes `id < param` and `param > id`, unless the parameter is one factor of a product.
    fn comparison(&mut self, at: usize) {
        let Some((left, right)) = self.operands(at) else { return };
        for (bound, beyond, id) in [(right, right + 1, left), (left, left.wrapping_sub(1), right)] {
            let is_whole = !self.body.get(beyond).is_some_and(|token| token.is("*") || token.is("["));
            if let Some(param) =
                self.param_at(bound).filter(|&param| is_whole && self.uses[param].bounds_id.is_none())
            {
                self.uses[param].bounds_id = self.id_at(id);
            }
        }
    }

    fn product(&mut self, at: usize) {
        let Some((left, right)) = self.operands(at) else { return };
        for (factor, id) in [(left, right), (right, left)] {
            if let Some(param) = self.param_at(factor).filter(|&param| !self.uses[param].scales_id) {
                self.uses[param].scales_id = self.id_at(id).is_some();
            }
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
        pixel_kind: match function.rsplit_once("_image") {
            Some((_, "f")) => Some(PixelKind::Float),
            Some((_, "i")) => Some(PixelKind::Signed),
            Some((_, "ui")) => Some(PixelKind::Unsigned),
            _ => None,
        },
        ..ParamUse::default()
    }
}
