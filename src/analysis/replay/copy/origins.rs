//! Which arrays each pointer can come from, whatever way the run takes.

use std::collections::{BTreeSet, HashMap, HashSet};

use ustr::UstrMap;

use crate::source::syntax::{AddressSpace, ExprId, ExprKind, Function, StmtKind, Tree, Type, VariableId};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// Variables, and the kernel parameters that stand for what the host has bound to them.
    pub arrays: BTreeSet<VariableId>,
    /// It may come from anywhere, having been in memory or been made of a number.
    pub is_unknown: bool,
    /// It need not point at the start of its array.
    pub is_moved: bool,
}

impl Origin {
    /// Gives whether that has added anything.
    fn add(&mut self, other: &Self) -> bool {
        let before = (self.arrays.len(), self.is_unknown, self.is_moved);
        self.arrays.extend(&other.arrays);
        self.is_unknown |= other.is_unknown;
        self.is_moved |= other.is_moved;
        before != (self.arrays.len(), self.is_unknown, self.is_moved)
    }
}

/// Where a pointer can be put.
#[derive(Clone, Copy)]
enum Sink {
    Variable(VariableId),
    Result(ustr::Ustr),
}

enum Question {
    Pointer(ExprId),
    Object(ExprId),
}

pub struct Origins<'a> {
    tree: &'a Tree,
    of_variables: HashMap<VariableId, Origin>,
    of_results: UstrMap<Origin>,
    /// The pointers and images that the host passes.
    pub kernel_params: HashSet<VariableId>,
    /// The variables that some pointer may lead to.
    pub escaping: BTreeSet<VariableId>,
    /// Whether a pointer may also lead to something without a name, such as a compound literal.
    pub has_unnamed: bool,
}

impl<'a> Origins<'a> {
    pub fn find(tree: &'a Tree, functions: &[&Function]) -> Self {
        let params = functions.iter().filter(|own| own.is_kernel).flat_map(|kernel| &kernel.params);
        let kernel_params: HashSet<_> = params.copied().filter(|&id| holds_pointer(tree, id)).collect();
        let own_start = |&id: &VariableId| (id, Origin { arrays: [id].into(), ..Origin::default() });
        let mut origins = Self {
            tree,
            of_variables: kernel_params.iter().map(own_start).collect(),
            of_results: UstrMap::default(),
            kernel_params,
            escaping: BTreeSet::new(),
            has_unnamed: false,
        };
        functions.iter().flat_map(|function| tree.exprs_of(function)).for_each(|id| origins.note_escape(id));
        let flows: Vec<_> = functions.iter().flat_map(|function| flows(tree, function)).collect();
        while flows.iter().filter(|&&(sink, pointer)| origins.flow(sink, pointer)).count() > 0 {}
        origins
    }

    fn note_escape(&mut self, id: ExprId) {
        let tree = self.tree;
        let is_subscripted_or_declared = tree.parent(id).is_some_and(|parent| match tree.expr(parent).kind {
            ExprKind::Index => true,
            kind => kind == ExprKind::Assign && tree.left(parent) == id,
        });
        let object = match tree.type_of(id) {
            _ if tree.expr(id).kind == ExprKind::AddressOf => tree.right(id),
            Type::Array(..) if !is_subscripted_or_declared && tree.expr(id).kind != ExprKind::Assign => id,
            _ => return,
        };
        let whole = whole_object(tree, object);
        match tree.expr(whole).kind {
            ExprKind::Variable(variable) => {
                // A change through the pointer cannot be followed.
                self.of_variables.entry(variable).or_default().is_unknown = true;
                self.has_unnamed |= self.kernel_params.contains(&variable);
                self.escaping.insert(variable);
            }
            ExprKind::Deref | ExprKind::Arrow | ExprKind::Index => {}
            _ => self.has_unnamed = true,
        }
    }

    fn flow(&mut self, sink: Sink, pointer: ExprId) -> bool {
        let origin = self.of_pointer(pointer);
        match sink {
            Sink::Variable(variable) => self.of_variables.entry(variable).or_default().add(&origin),
            Sink::Result(function) => self.of_results.entry(function).or_default().add(&origin),
        }
    }

    pub fn of_variable(&self, id: VariableId) -> Origin {
        let known = self.of_variables.get(&id).cloned().unwrap_or_default();
        let is_in_memory = self.tree.variable(id).address_space() != AddressSpace::Private;
        Origin { is_unknown: known.is_unknown || is_in_memory, ..known }
    }

    pub fn of_pointer(&self, id: ExprId) -> Origin {
        self.answer(Question::Pointer(id))
    }

    pub fn of_object(&self, id: ExprId) -> Origin {
        self.answer(Question::Object(id))
    }

    fn answer(&self, question: Question) -> Origin {
        let (mut origin, mut open) = (Origin::default(), vec![question]);
        while let Some(question) = open.pop() {
            match question {
                Question::Pointer(id) => self.follow_pointer(id, &mut origin, &mut open),
                Question::Object(id) => self.follow_object(id, &mut origin, &mut open),
            }
        }
        origin
    }

    fn follow_pointer(&self, id: ExprId, origin: &mut Origin, open: &mut Vec<Question>) {
        let tree = self.tree;
        let kind = tree.expr(id).kind;
        let is_object = !matches!(kind, ExprKind::Comma | ExprKind::Conditional);
        match kind {
            _ if is_object && matches!(tree.type_of(id), Type::Array(..)) => open.push(Question::Object(id)),
            ExprKind::AddressOf => open.push(Question::Object(tree.right(id))),
            ExprKind::Variable(variable) if holds_pointer(tree, variable) => {
                origin.add(&self.of_variable(variable));
            }
            ExprKind::Cast | ExprKind::Comma => open.push(Question::Pointer(tree.right(id))),
            ExprKind::Assign if !tree.is_update(id) => open.push(Question::Pointer(tree.right(id))),
            ExprKind::Conditional => open.extend([tree.left(id), tree.right(id)].map(Question::Pointer)),
            ExprKind::Assign | ExprKind::Binary | ExprKind::Step if is_pointer(tree, id) => {
                origin.is_moved = true;
                open.extend(
                    tree.operands_backwards(id).filter(|&own| is_pointer(tree, own)).map(Question::Pointer),
                );
            }
            ExprKind::Call if tree.function(&tree.token(id).text).is_some() && is_pointer(tree, id) => {
                origin.add(&self.of_results.get(&tree.token(id).text).cloned().unwrap_or_default());
            }
            _ if tree.token(id).is("NULL") || tree.constant(id) == Some(0) => {}
            _ => origin.is_unknown = true,
        }
    }

    fn follow_object(&self, id: ExprId, origin: &mut Origin, open: &mut Vec<Question>) {
        let tree = self.tree;
        let whole = whole_object(tree, id);
        origin.is_moved |= whole != id;
        match tree.expr(whole).kind {
            ExprKind::Variable(variable) if !self.kernel_params.contains(&variable) => {
                origin.arrays.insert(variable);
            }
            ExprKind::Deref => open.push(Question::Pointer(tree.right(whole))),
            ExprKind::Arrow | ExprKind::Index => {
                origin.is_moved = true;
                open.push(Question::Pointer(pointer_in(tree, whole)));
            }
            _ => origin.is_unknown = true,
        }
    }

    /// A variable in `id` that always points at the very start of one of several arrays, and so tells which.
    pub fn start_in(&self, mut id: ExprId) -> Option<ExprId> {
        let tree = self.tree;
        loop {
            id = match tree.expr(id).kind {
                ExprKind::Variable(variable) => {
                    let origin = self.of_variable(variable);
                    let tells = origin.arrays.len() > 1 && !origin.is_moved && !origin.is_unknown;
                    return tells.then_some(id);
                }
                ExprKind::Index | ExprKind::Arrow | ExprKind::Deref => pointer_in(tree, id),
                ExprKind::Member | ExprKind::AddressOf | ExprKind::Cast => tree.right(id),
                ExprKind::Binary => tree.operands_backwards(id).find(|&own| is_pointer(tree, own))?,
                _ => return None,
            };
        }
    }
}

/// Leaves out the members, lanes and array subscripts at the end: what remains is no part of anything.
pub fn whole_object(tree: &Tree, mut id: ExprId) -> ExprId {
    loop {
        id = match tree.expr(id).kind {
            ExprKind::Member => tree.right(id),
            ExprKind::Index if !matches!(tree.type_of(tree.address_in(id)), Type::Pointer(..)) => {
                tree.address_in(id)
            }
            _ => return id,
        };
    }
}

/// The `x` of `&x`, under any casts.
pub fn addressed_object(tree: &Tree, mut pointer: ExprId) -> Option<ExprId> {
    while tree.expr(pointer).kind == ExprKind::Cast {
        pointer = tree.right(pointer);
    }
    (tree.expr(pointer).kind == ExprKind::AddressOf).then(|| tree.right(pointer))
}

/// Of a `*`, a `->` or a subscript.
fn pointer_in(tree: &Tree, id: ExprId) -> ExprId {
    if tree.expr(id).kind == ExprKind::Index { tree.address_in(id) } else { tree.right(id) }
}

fn is_pointer(tree: &Tree, id: ExprId) -> bool {
    matches!(tree.type_of(id), Type::Pointer(..) | Type::Array(..))
}

fn holds_pointer(tree: &Tree, id: VariableId) -> bool {
    matches!(tree.types.get(tree.variable(id).ty), Type::Pointer(..) | Type::Image)
}

/// Each pointer that the function puts into a variable, passes on or returns.
fn flows(tree: &Tree, function: &Function) -> Vec<(Sink, ExprId)> {
    let mut found = Vec::new();
    let mut put = |variable: Option<VariableId>, pointer: ExprId| {
        found.extend(variable.filter(|&id| holds_pointer(tree, id)).map(|id| (Sink::Variable(id), pointer)));
    };
    for id in tree.exprs_of(function) {
        match tree.expr(id).kind {
            ExprKind::Assign => put(tree.as_variable(tree.left(id)), id),
            ExprKind::Step => put(tree.as_variable(tree.right(id)), id),
            ExprKind::Call => {
                for callee in tree.overloads(tree.token(id).text) {
                    callee
                        .params
                        .iter()
                        .zip(tree.operands(id))
                        .for_each(|(&param, given)| put(Some(param), given));
                }
            }
            _ => {}
        }
    }
    let returns = tree.statements_of(function).filter(|&id| tree.statement(id).kind == StmtKind::Return);
    let results = returns.filter_map(|id| tree.roots(id).pop());
    found.extend(results.map(|result| (Sink::Result(function.name.text), result)));
    found
}
