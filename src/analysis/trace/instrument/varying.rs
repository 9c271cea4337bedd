//! Which values a compiler cannot know, even after it has inlined each call and unrolled each loop of
//! constant length. A private array that is indexed by one cannot stay in registers.

use foldhash::HashSet;
use ustr::UstrSet;

use crate::source::syntax::{
    AddressSpace, ExprId, ExprKind, Function, StmtId, StmtKind, Tree, Type, VariableId,
};

/// Each round follows a value one step against the order of the source, and real kernels need few.
const MOST_ROUNDS: usize = 12;

pub struct Varying<'a> {
    tree: &'a Tree,
    exprs: HashSet<ExprId>,
    variables: HashSet<VariableId>,
    /// The functions that return such a value.
    results: UstrSet,
}

impl<'a> Varying<'a> {
    pub fn find(tree: &'a Tree, functions: &[&Function]) -> Self {
        let kernels = functions.iter().filter(|function| function.is_kernel);
        let variables = kernels.flat_map(|kernel| kernel.params.iter().copied()).collect();
        let mut found = Self { tree, exprs: HashSet::default(), variables, results: UstrSet::default() };
        for _ in 0..MOST_ROUNDS {
            let before = found.size();
            for function in functions {
                tree.exprs_of(function).for_each(|id| found.follow_expr(id));
                tree.statements_of(function).for_each(|id| found.follow_statement(function, id));
            }
            if found.size() == before {
                break;
            }
        }
        found
    }

    fn size(&self) -> usize {
        self.exprs.len() + self.variables.len() + self.results.len()
    }

    /// Whether any subscript on the way to the object varies, as in `a[i].b[0]`.
    pub fn has_varying_index(&self, object: ExprId) -> bool {
        let mut subscripts = self.way_to(object).filter(|&id| self.tree.expr(id).kind == ExprKind::Index);
        subscripts.any(|id| self.exprs.contains(&self.tree.right(id)))
    }

    /// Those of the vector, if it picks one of them by a subscript that varies. Otherwise 0.
    pub fn subscripted_lanes(&self, object: ExprId) -> u64 {
        let tree = self.tree;
        if tree.expr(object).kind == ExprKind::Index
            && let Type::Number(_, lanes) = tree.type_of(tree.left(object))
            && self.exprs.contains(&tree.right(object))
        {
            return lanes as u64;
        }
        0
    }

    /// An object, and each that it is a part of.
    fn way_to(&self, object: ExprId) -> impl Iterator<Item = ExprId> + use<'a> {
        let tree = self.tree;
        std::iter::successors(Some(object), move |&id| match tree.expr(id).kind {
            ExprKind::Index => Some(tree.left(id)),
            ExprKind::Member => Some(tree.right(id)),
            _ => None,
        })
    }

    fn mark_target(&mut self, object: ExprId) {
        let tree = self.tree;
        self.variables.extend(self.way_to(object).filter_map(|id| tree.as_variable(id)));
    }

    fn follow_expr(&mut self, id: ExprId) {
        let (tree, name) = (self.tree, self.tree.token(id).text);
        let kind = tree.expr(id).kind;
        let varies = match kind {
            ExprKind::Variable(variable) => {
                self.variables.contains(&variable) || tree.space_of(id) == AddressSpace::Local
            }
            ExprKind::Call if name.starts_with("get_") || self.results.contains(&name) => true,
            _ => tree.operands_backwards(id).any(|operand| self.exprs.contains(&operand)),
        };
        if !varies {
            return;
        }
        self.exprs.insert(id);
        match kind {
            ExprKind::Assign => self.mark_target(tree.left(id)),
            ExprKind::Call => {
                let args = tree.operands(id);
                for (param, arg) in tree.overloads(name).flat_map(|callee| callee.params.iter().zip(&args)) {
                    self.variables.extend(self.exprs.contains(arg).then_some(*param));
                }
            }
            _ => {}
        }
    }

    fn follow_statement(&mut self, function: &Function, id: StmtId) {
        let (tree, statement) = (self.tree, self.tree.statement(id));
        let parts = match (statement.kind, statement.step) {
            (StmtKind::Return, _) => {
                if self.is_conditional(id) || tree.roots(id).iter().any(|root| self.exprs.contains(root)) {
                    self.results.insert(function.name.text);
                }
                return;
            }
            (StmtKind::For, Some(step)) if self.tests_varying(id) => vec![step],
            (StmtKind::Expression, _) if self.is_conditional(id) => tree.roots(id),
            _ => return,
        };
        for part in parts.into_iter().flat_map(|root| tree.parts(root)) {
            match tree.expr(part).kind {
                ExprKind::Assign => self.mark_target(tree.left(part)),
                ExprKind::Step => self.mark_target(tree.right(part)),
                _ => {}
            }
        }
    }

    fn tests_varying(&self, id: StmtId) -> bool {
        let statement = self.tree.statement(id);
        statement.condition.map_or(statement.kind.is_loop(), |condition| self.exprs.contains(&condition))
    }

    /// Whether a varying test guards it within its innermost loop. One further out starts that loop anew.
    fn is_conditional(&self, id: StmtId) -> bool {
        for outer in self.tree.enclosing(id) {
            if self.tests_varying(outer) || self.tree.statement(outer).kind.is_loop() {
                return self.tests_varying(outer);
            }
        }
        false
    }
}
