//! A parsed source.
//!
//! Expressions stand in one list, each right after its operands. So all that is inside one is a
//! stretch of the list, and no pass over a tree needs recursion, however deep it is.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use ustr::{Ustr, UstrMap, UstrSet};

use super::id::{ExprId, StmtId, VariableId};
use super::statement::Stmt;
use super::types::{AddressSpace, Type, TypeId, Types};
use crate::source::Token;

/// An expression's token tells the rest: its operator, its member, the function that it calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExprKind {
    /// It did not parse. Its operands are whatever was found in it.
    Broken,
    /// A number, a character or a string.
    Literal,
    /// An enum's constant or a `sizeof`, as a position among the known values.
    Known(u32),
    /// A function, or a constant whose value is not known.
    Name,
    Variable(VariableId),
    /// `+`, `-`, `!` or `~`
    Unary,
    /// `++` or `--`, on either side.
    Step,
    AddressOf,
    Deref,
    Cast,
    Binary,
    Comma,
    /// Also an operator such as `+=`, and a variable with its initializer.
    Assign,
    Conditional,
    Index,
    Member,
    Arrow,
    /// Its operands are the arguments.
    Call,
    /// A list in braces, a vector's literal, or the expressions of a block.
    List,
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: TypeId,
    pub token: u32,
    /// Its first token and the one after its last, with any brackets around it.
    pub start: u32,
    pub end: u32,
    /// The first expression that is inside it, or itself.
    pub(super) first: u32,
    /// Itself, if it is no operand.
    pub(super) parent: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Program,
    Param,
    Block,
    /// A `static` in a function.
    Static,
    /// It is used as if the host had defined it.
    Undeclared,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub name: Token,
    pub ty: TypeId,
    pub scope: Scope,
    /// Where the variable itself lies, if that is stated.
    pub space: Option<AddressSpace>,
    pub is_const: bool,
}

impl Variable {
    /// Where it lies, whether that is stated or not.
    pub fn address_space(&self) -> AddressSpace {
        let lasts = matches!(self.scope, Scope::Program | Scope::Static);
        self.space.unwrap_or(if lasts { AddressSpace::Global } else { AddressSpace::Private })
    }
}

/// What a name is used as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Value,
    /// A value that must be a constant: an array's length or an attribute's argument.
    Length,
    Function,
    Type,
    /// A word before a type.
    Qualifier,
}

#[derive(Clone, Copy, Debug)]
pub struct Undeclared {
    pub name: Token,
    pub role: Role,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Token,
    pub is_kernel: bool,
    pub params: Vec<VariableId>,
    /// From its first qualifier to its closing brace.
    pub tokens: Range<usize>,
    /// Its body first.
    pub(super) statements: Range<u32>,
    pub(super) variables: Range<usize>,
    pub calls: Vec<Token>,
}

#[derive(Debug, Default)]
pub struct Tree {
    pub tokens: Vec<Token>,
    pub types: Types,
    pub(super) exprs: Vec<Expr>,
    pub(super) statements: Vec<Stmt>,
    pub(super) known_values: Vec<i128>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// The position of the name in each declaration of a function, with a body or without.
    pub function_heads: Vec<usize>,
    /// Several have one name where they are overloaded.
    pub(super) functions_by_name: UstrMap<Vec<usize>>,
    /// The types that are named outside functions, as `Name` or `struct Tag`.
    pub named_types: UstrMap<TypeId>,
    /// The constants of the enums outside functions. One that depends on a type, or on a name of the
    /// compiler's, has no value here.
    pub constants: BTreeMap<&'static str, Option<i128>>,
    /// Each use of a name that is neither declared nor built in.
    pub undeclared: Vec<Undeclared>,
    /// How many statements and declarations were skipped.
    pub errors: usize,
}

impl Tree {
    pub fn expr(&self, id: ExprId) -> Expr {
        self.exprs[id.0 as usize]
    }

    pub fn token(&self, id: ExprId) -> Token {
        self.tokens[self.expr(id).token as usize]
    }

    /// All its tokens, with any brackets around it.
    pub fn text(&self, id: ExprId) -> &[Token] {
        let Expr { start, end, .. } = self.expr(id);
        &self.tokens[start as usize..end as usize]
    }

    pub fn statement(&self, id: StmtId) -> &Stmt {
        &self.statements[id.0 as usize]
    }

    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.0 as usize]
    }

    pub fn as_variable(&self, id: ExprId) -> Option<VariableId> {
        if let ExprKind::Variable(variable) = self.expr(id).kind { Some(variable) } else { None }
    }

    /// The last variable of this name that is declared before another, in whatever scope.
    pub fn declared_before(&self, other: VariableId, name: Ustr) -> Option<VariableId> {
        let position = self.variables[..other.0 as usize].iter().rposition(|own| own.name.text == name)?;
        Some(VariableId(position as u32))
    }

    /// Whether it is a name that the host has to define.
    pub fn is_undeclared(&self, id: ExprId) -> bool {
        self.as_variable(id).is_some_and(|variable| self.variable(variable).scope == Scope::Undeclared)
    }

    /// Whether it is a binary operation with one of these operators.
    pub fn is_binary(&self, id: ExprId, operators: &[&str]) -> bool {
        self.expr(id).kind == ExprKind::Binary && operators.contains(&self.token(id).spelling())
    }

    pub fn parent(&self, id: ExprId) -> Option<ExprId> {
        Some(ExprId(self.expr(id).parent)).filter(|&parent| parent != id)
    }

    /// The expressions that it is part of, the innermost first.
    pub fn ancestors(&self, id: ExprId) -> impl Iterator<Item = ExprId> {
        std::iter::successors(self.parent(id), |&parent| self.parent(parent))
    }

    /// From the last to the first.
    pub(super) fn roots_within(&self, exprs: Range<u32>) -> impl Iterator<Item = ExprId> {
        let before = move |end: u32| (end > exprs.start).then(|| ExprId(end - 1));
        std::iter::successors(before(exprs.end), move |&id| before(self.expr(id).first))
    }

    pub fn operands_backwards(&self, id: ExprId) -> impl Iterator<Item = ExprId> {
        self.roots_within(self.expr(id).first..id.0)
    }

    pub fn operands(&self, id: ExprId) -> Vec<ExprId> {
        let mut operands: Vec<ExprId> = self.operands_backwards(id).collect();
        operands.reverse();
        operands
    }

    /// The last operand of an expression that has any.
    pub fn right(&self, id: ExprId) -> ExprId {
        ExprId(id.0 - 1)
    }

    /// The operand before the last, of an expression that has two or more.
    pub fn left(&self, id: ExprId) -> ExprId {
        ExprId(self.expr(self.right(id)).first - 1)
    }

    /// An expression and all that is inside it, from the last to the first, but for its subscripts:
    /// the value of `a[i] + n` comes from `a` and `n`.
    pub fn value_parts(&self, id: ExprId) -> impl Iterator<Item = ExprId> {
        let first = self.expr(id).first;
        std::iter::successors(Some(id), move |&part| match self.expr(part).kind {
            ExprKind::Index => Some(self.left(part)),
            _ => (part.0 > first).then(|| ExprId(part.0 - 1)),
        })
    }

    /// An expression and all that is inside it, operands first.
    pub fn parts(&self, id: ExprId) -> impl Iterator<Item = ExprId> + use<> {
        (self.expr(id).first..=id.0).map(ExprId)
    }

    /// All those of a function, operands first.
    pub fn exprs_of(&self, function: &Function) -> impl DoubleEndedIterator<Item = ExprId> + use<> {
        let exprs = &self.body(function).exprs;
        (exprs.start.0..exprs.end.0).map(ExprId)
    }

    pub fn body(&self, function: &Function) -> &Stmt {
        self.statement(StmtId(function.statements.start))
    }

    /// In the order of the source.
    pub fn statements_of(&self, function: &Function) -> impl DoubleEndedIterator<Item = StmtId> + use<> {
        function.statements.clone().map(StmtId)
    }

    /// The statements around one, the innermost first.
    pub fn enclosing(&self, id: StmtId) -> impl Iterator<Item = StmtId> {
        std::iter::successors(self.statement(id).parent, |&outer| self.statement(outer).parent)
    }

    /// The expressions of a statement that are no operand of another.
    pub fn roots(&self, id: StmtId) -> Vec<ExprId> {
        let exprs = &self.statement(id).exprs;
        let mut roots: Vec<ExprId> = self.roots_within(exprs.start.0..exprs.end.0).collect();
        roots.reverse();
        roots
    }

    /// Its parameters and what it declares.
    pub fn variables_of(&self, function: &Function) -> &[Variable] {
        &self.variables[function.variables.clone()]
    }

    pub fn variable_ids(&self, function: &Function) -> impl Iterator<Item = VariableId> + use<> {
        function.variables.clone().map(|position| VariableId(position as u32))
    }

    pub fn is_declared_before(&self, id: VariableId, function: &Function) -> bool {
        (id.0 as usize) < function.variables.start
    }

    pub fn tokens_of(&self, function: &Function) -> &[Token] {
        &self.tokens[function.tokens.clone()]
    }

    /// The stretches of tokens between the functions, or between their bodies `with_heads`.
    pub fn outside(&self, with_heads: bool) -> impl Iterator<Item = &[Token]> {
        let starts = std::iter::once(0).chain(self.functions.iter().map(|function| function.tokens.end));
        let ends = self.functions.iter().map(move |function| {
            if with_heads { self.body(function).tokens.start as usize } else { function.tokens.start }
        });
        starts.zip(ends.chain([self.tokens.len()])).map(|(start, end)| &self.tokens[start..end])
    }

    pub fn kernels(&self) -> impl Iterator<Item = &Function> {
        self.functions.iter().filter(|function| function.is_kernel)
    }

    pub fn overloads(&self, name: Ustr) -> impl Iterator<Item = &Function> {
        self.functions_by_name.get(&name).into_iter().flatten().map(|&at| &self.functions[at])
    }

    pub fn function(&self, name: &str) -> Option<&Function> {
        self.overloads(name.into()).next()
    }

    /// The function and all that it calls, however indirectly.
    pub fn reachable(&self, name: &str) -> Vec<&Function> {
        let mut seen = UstrSet::from_iter([name.into()]);
        let mut found: Vec<&Function> = self.overloads(name.into()).collect();
        let mut next = 0;
        while let Some(&caller) = found.get(next) {
            for call in caller.calls.iter().filter(|call| seen.insert(call.text)) {
                found.extend(self.overloads(call.text));
            }
            next += 1;
        }
        found
    }

    /// Changes when the kernel's own code does.
    pub fn fingerprint(&self, kernel: &str) -> u64 {
        let mut hasher = DefaultHasher::new();
        for function in self.reachable(kernel) {
            self.tokens_of(function).iter().for_each(|token| token.text.hash(&mut hasher));
        }
        hasher.finish()
    }

    /// Those that keep their values from one launch to the next.
    pub fn lasting_variables(&self) -> impl Iterator<Item = &Variable> {
        self.variables.iter().filter(|variable| {
            // It may be all that leads to a compound literal.
            let leads_to_global = matches!(
                self.types.get(variable.ty),
                Type::Pointer(_, AddressSpace::Global | AddressSpace::Generic)
            );
            matches!(variable.scope, Scope::Program | Scope::Static)
                && matches!(variable.space, None | Some(AddressSpace::Global))
                && (!variable.is_const || leads_to_global)
        })
    }
}
