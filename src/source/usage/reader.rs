//! Follows each parameter of a function through its body and the functions that it calls. A name
//! that the host has to define counts as a parameter of every function.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::arrays::{capped_bound, subscripts};
use super::flow::{Flow, values, without_casts};
use super::loops::{Loop, MOST_LOOPS, loops};
use super::param_use::{Chain, ParamUse, PixelKind};
use super::pointers::{Aliases, is_address, roots};
use crate::data::Scalar;
use crate::source::syntax::{
    Access, AddressSpace, ExprId, ExprKind, Function, Scope, Tree, Type, VariableId, built_ins,
};

const MOST_CALL_DEPTH: usize = 32;

pub type Uses = HashMap<VariableId, ParamUse>;

/// The uses in each function, worked out once.
pub struct Callees<'a> {
    tree: &'a Tree,
    known: HashMap<*const Function, Rc<Uses>>,
    depth: usize,
}

impl<'a> Callees<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        Self { tree, known: HashMap::default(), depth: 0 }
    }

    pub fn uses(&mut self, function: &'a Function) -> Rc<Uses> {
        if let Some(known) = self.known.get(&std::ptr::from_ref(function)) {
            return known.clone();
        }
        // Stands in while the function is being read, which ends recursion.
        let anything = ParamUse { read: true, written: true, ..ParamUse::default() };
        let mut uses = Rc::new(function.params.iter().map(|&param| (param, anything)).collect::<Uses>());
        if self.depth < MOST_CALL_DEPTH {
            self.known.insert(function, uses);
            self.depth += 1;
            uses = Rc::new(Reader::new(self.tree, function).read(self));
            self.depth -= 1;
            self.known.insert(function, uses.clone());
        }
        uses
    }
}

/// Reads one function's body.
struct Reader<'a> {
    tree: &'a Tree,
    function: &'a Function,
    flow: Flow<'a>,
    uses: Uses,
    /// What is done to the memory that each variable leads to.
    through: Uses,
    indexing: HashSet<VariableId>,
    looping: HashSet<VariableId>,
    /// For each pointer, the variables in its subscripts.
    picking: HashMap<VariableId, HashSet<VariableId>>,
    has_negative_end: bool,
}

fn use_of(access: Access) -> ParamUse {
    let pixel_kind = access.pixel.map(|lane| match lane {
        Scalar::Int => PixelKind::Signed,
        Scalar::UInt => PixelKind::Unsigned,
        _ => PixelKind::Float,
    });
    ParamUse {
        read: access.reads || access.is_atomic,
        written: access.writes,
        atomic: access.is_atomic,
        pixel_kind,
        ..ParamUse::default()
    }
}

impl<'a> Reader<'a> {
    fn new(tree: &'a Tree, function: &'a Function) -> Self {
        Self {
            tree,
            function,
            flow: Flow::new(tree, function),
            uses: function.params.iter().map(|&param| (param, ParamUse::default())).collect(),
            through: Uses::default(),
            indexing: HashSet::default(),
            looping: HashSet::default(),
            picking: HashMap::default(),
            has_negative_end: false,
        }
    }

    fn read(mut self, callees: &mut Callees<'a>) -> Uses {
        let tree = self.tree;
        for access in tree.accesses(self.function).filter(|access| access.space != AddressSpace::Private) {
            self.note_through(access.expr, use_of(access));
        }
        for id in tree.exprs_of(self.function) {
            match tree.expr(id).kind {
                ExprKind::Variable(name) if tree.variable(name).scope == Scope::Undeclared => {
                    self.uses.entry(name).or_default();
                }
                ExprKind::Index => self.subscript(id),
                ExprKind::Binary | ExprKind::Assign => self.operation(id),
                ExprKind::Call => self.call(id, callees),
                // What is done with an address that has become a number is not followed.
                ExprKind::Cast if is_address(tree, tree.right(id)) => {
                    self.note_through(
                        tree.right(id),
                        ParamUse { recast: true, read: !is_address(tree, id), ..ParamUse::default() },
                    );
                }
                ExprKind::Broken => {
                    for operand in tree.operands(id) {
                        self.note_through(
                            operand,
                            ParamUse { read: true, recast: true, ..ParamUse::default() },
                        );
                    }
                }
                _ => {}
            }
        }
        let loops = &loops(tree, self.function);
        self.follow_pointers();
        self.follow_values(loops);
        self.fit_arrays(loops);
        self.uses
    }

    fn note_through(&mut self, address: ExprId, used: ParamUse) {
        for root in roots(self.tree, address) {
            let known = self.through.entry(root).or_default();
            *known = known.merge(used);
        }
    }

    fn subscript(&mut self, id: ExprId) {
        let tree = self.tree;
        self.indexing.extend(values(tree, tree.right(id)));
        if let Some(pointer) =
            tree.as_variable(tree.left(id)).filter(|pointer| self.uses.contains_key(pointer))
        {
            self.picking.entry(pointer).or_default().extend(values(tree, tree.right(id)));
        }
    }

    /// The part of an operand that is written next to its operator: the `b` of `a + b < c`.
    fn edge(&self, mut id: ExprId, inner: fn(&Tree, ExprId) -> ExprId) -> ExprId {
        loop {
            id = without_casts(self.tree, id);
            if self.tree.expr(id).kind != ExprKind::Binary {
                return id;
            }
            id = inner(self.tree, id);
        }
    }

    fn param(&mut self, id: ExprId) -> Option<&mut ParamUse> {
        self.uses.get_mut(&self.tree.as_variable(id)?)
    }

    fn operation(&mut self, id: ExprId) {
        let (tree, operator) = (self.tree, self.tree.token(id).spelling());
        if !matches!(operator, "/" | "%" | "/=" | "%=" | "*" | "<" | "<=" | ">" | ">=" | "==" | "!=") {
            return;
        }
        let (left, right) = (self.edge(tree.left(id), Tree::right), self.edge(tree.right(id), Tree::left));
        let constant = || {
            matches!(tree.expr(right).kind, ExprKind::Literal | ExprKind::Unary)
                .then(|| tree.constant(right))?
        };
        self.has_negative_end |= match operator {
            "==" | "!=" | ">" => constant() == Some(-1),
            ">=" | "<" => constant() == Some(0),
            _ => false,
        };
        for (own, other) in [(left, right), (right, left)] {
            let is_factor = tree.parent(own).is_some_and(|parent| tree.is_binary(parent, &["*"]));
            let dimension = self.param(own).is_some().then(|| self.flow.id_dimension(other)).flatten();
            let Some(used) = self.param(own) else { continue };
            match operator {
                "*" => used.scales_id |= dimension.is_some(),
                "<" | "<=" | ">" | ">=" if !is_factor => used.bounds_id = used.bounds_id.or(dimension),
                "/" | "%" | "/=" | "%=" => used.divides |= own == right,
                _ => {}
            }
        }
    }

    fn call(&mut self, call: ExprId, callees: &mut Callees<'a>) {
        let (tree, args) = (self.tree, self.tree.operands(call));
        let name = tree.token(call);
        for callee in tree.overloads(name.text).filter(|callee| callee.params.len() == args.len()) {
            let uses = callees.uses(callee);
            for (&arg, param) in args.iter().zip(&callee.params) {
                self.pass(arg, uses[param]);
            }
        }
        let is_followed = tree.overloads(name.text).next().is_some()
            || built_ins::is_function(&name.text) && !name.text.ends_with("_pipe");
        for &arg in args.iter().filter(|&&arg| !is_followed && is_address(tree, arg)) {
            self.note_through(arg, ParamUse { read: true, ..ParamUse::default() });
        }
    }

    fn pass(&mut self, arg: ExprId, used: ParamUse) {
        let tree = self.tree;
        if is_address(tree, arg) {
            return self.note_through(arg, used);
        }
        for variable in values(tree, arg) {
            self.indexing.extend(used.indexes.then_some(variable));
            self.looping.extend(used.bounds_loop.then_some(variable));
            if let Some(own) = self.uses.get_mut(&variable) {
                own.bounds_id = own.bounds_id.or(used.bounds_id);
            }
        }
    }

    fn follow_pointers(&mut self) {
        let aliases = Aliases::new(self.tree, self.function);
        for (&param, used) in &mut self.uses {
            if matches!(self.tree.types.get(self.tree.variable(param).ty), Type::Pointer(..) | Type::Image) {
                let mut aliases = aliases.of(param);
                aliases.sort_unstable();
                *used = aliases
                    .iter()
                    .filter_map(|alias| self.through.get(alias))
                    .fold(*used, |all, &one| all.merge(one));
            }
        }
    }

    /// Marks the parameters whose values reach subscripts and the heads of loops.
    fn follow_values(&mut self, loops: &[Loop]) {
        let flow = &self.flow;
        let starting = flow.sources(loops.iter().flat_map(|each| flow.in_head(each, &each.start)));
        let ending = flow.sources(loops.iter().flat_map(|each| flow.in_head(each, &each.condition)));
        let stepping = flow.sources(loops.iter().flat_map(|each| flow.in_head(each, &each.step)));
        let indexing = flow.sources(self.indexing.iter().copied());
        let looping = flow.sources(self.looping.iter().copied());
        for (param, used) in &mut self.uses {
            used.indexes |= indexing.contains(param);
            used.bounds_loop |= [&looping, &starting, &ending].iter().any(|found| found.contains(param));
            used.starts_loop |= starting.contains(param) && ending.contains(param);
            used.steps_loop |= stepping.contains(param);
            let picks_itself =
                |pickers: &HashSet<VariableId>| flow.sources(pickers.iter().copied()).contains(param);
            if (used.bounds_loop || used.steps_loop)
                && !used.atomic
                && self.picking.get(param).is_some_and(picks_itself)
            {
                used.chain = Some(if self.has_negative_end { Chain::ToNegative } else { Chain::ToRoot });
            }
        }
    }

    /// Limits the buffers whose values index an array, and the scalars that count through one.
    fn fit_arrays(&mut self, loops: &[Loop]) {
        let (tree, subscripts) = (self.tree, subscripts(self.tree, self.function));
        let mut by_length: BTreeMap<usize, Vec<VariableId>> = BTreeMap::new();
        for each in &subscripts {
            by_length.entry(each.len).or_default().extend(values(tree, each.index));
        }
        let mut limits: Vec<_> =
            loops.iter().filter_map(|each| capped_bound(tree, each, &subscripts)).collect();
        for (len, indices) in by_length.into_iter().take(MOST_LOOPS) {
            let is_pointer =
                |variable: &VariableId| tree.types.pointee(tree.variable(*variable).ty).is_some();
            limits.extend(
                self.flow.sources(indices).into_iter().filter(is_pointer).map(|pointer| (pointer, len)),
            );
        }
        for (variable, len) in limits {
            if let Some(used) = self.uses.get_mut(&variable) {
                used.limit = Some(used.limit.map_or(len, |known| known.min(len)));
            }
        }
    }
}
