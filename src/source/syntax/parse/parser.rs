//! The parser's place among the tokens, and the names in scope.

use ustr::{Ustr, UstrMap};

use crate::host::limits;
use crate::source::Token;
use crate::source::syntax::built_ins;
use crate::source::syntax::id::{ExprId, StmtId, VariableId};
use crate::source::syntax::tree::{Expr, ExprKind, Role, Scope, Tree, Undeclared, Variable};
use crate::source::syntax::types::{AddressSpace, TypeId};

/// What a name stands for.
#[derive(Clone, Copy)]
pub enum Meaning {
    /// A `typedef` may have an address space.
    Type(TypeId, Option<AddressSpace>),
    Variable(VariableId),
    Constant(Option<i128>),
    /// With its result.
    Function(TypeId),
}

pub struct Parser {
    pub tree: Tree,
    pub at: usize,
    /// The type of a plain integer.
    pub int: TypeId,
    names: UstrMap<Meaning>,
    /// For each open block, what its declarations have hidden.
    hidden: Vec<Vec<(Ustr, Option<Meaning>)>>,
    built_in_types: UstrMap<Option<TypeId>>,
    depth: usize,
    /// What an undeclared value is taken for here.
    pub value_role: Role,
    /// How many attributes have been passed.
    pub attributes: usize,
    pub open_statement: Option<StmtId>,
}

impl Parser {
    pub fn new(tokens: Vec<Token>) -> Self {
        let constants =
            [("false", 0), ("true", 1)].map(|(name, value)| (name.into(), Meaning::Constant(Some(value))));
        Self {
            tree: Tree { exprs: Vec::with_capacity(tokens.len()), tokens, ..Tree::default() },
            at: 0,
            int: TypeId::INT,
            names: constants.into_iter().collect(),
            hidden: Vec::new(),
            built_in_types: UstrMap::default(),
            depth: 0,
            value_role: Role::Value,
            attributes: 0,
            open_statement: None,
        }
    }

    pub fn token(&self, ahead: usize) -> Option<Token> {
        self.tree.tokens.get(self.at + ahead).copied()
    }

    /// Empty past the end.
    pub fn ahead(&self, ahead: usize) -> &'static str {
        self.token(ahead).map_or("", Token::spelling)
    }

    pub fn peek(&self) -> &'static str {
        self.ahead(0)
    }

    pub fn is_name(&self, ahead: usize) -> bool {
        self.token(ahead).is_some_and(Token::is_name)
    }

    /// Gives the position of the token that it passes.
    pub fn advance(&mut self) -> usize {
        self.at += 1;
        self.at - 1
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.expect(text).is_some()
    }

    pub fn expect(&mut self, text: &str) -> Option<usize> {
        (self.peek() == text).then(|| self.advance())
    }

    pub fn name(&mut self) -> Option<Token> {
        let name = self.token(0).filter(|token| token.is_name())?;
        self.advance();
        Some(name)
    }

    /// Every rule that can lead back to itself goes through here, so that the stack is bounded.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth == limits::SOURCE_NESTING {
            return None;
        }
        self.depth += 1;
        let parsed = rule(self);
        self.depth -= 1;
        parsed
    }

    pub fn in_block<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.hidden.push(Vec::new());
        let parsed = rule(self);
        for (name, meaning) in self.hidden.pop().into_iter().flatten().rev() {
            self.names.remove(&name);
            self.names.extend(meaning.map(|meaning| (name, meaning)));
        }
        parsed
    }

    pub fn is_outside_functions(&self) -> bool {
        self.hidden.is_empty()
    }

    pub fn meaning(&self, name: Ustr) -> Option<Meaning> {
        self.names.get(&name).copied()
    }

    pub fn declare(&mut self, name: Ustr, meaning: Meaning) {
        let before = self.names.insert(name, meaning);
        match (self.hidden.last_mut(), meaning) {
            (Some(hidden), _) => hidden.push((name, before)),
            (None, Meaning::Type(ty, _)) => {
                self.tree.named_types.insert(name, ty);
            }
            (None, Meaning::Constant(value)) => {
                self.tree.constants.insert(name.as_str(), value);
            }
            (None, _) => {}
        }
    }

    pub fn declare_variable(&mut self, variable: Variable) -> VariableId {
        let id = VariableId(self.tree.variables.len() as u32);
        self.tree.variables.push(variable);
        if variable.scope == Scope::Undeclared {
            // All its uses are of one thing, whichever block they are in.
            self.names.insert(variable.name.text, Meaning::Variable(id));
        } else {
            self.declare(variable.name.text, Meaning::Variable(id));
        }
        id
    }

    pub fn note_undeclared(&mut self, name: Token, role: Role) {
        self.tree.undeclared.push(Undeclared { name, role });
        if role == Role::Type {
            self.names.insert(name.text, Meaning::Type(TypeId::UNKNOWN, None));
        }
    }

    /// The type that a name stands for here.
    pub fn named_type(&mut self, name: Ustr) -> Option<(TypeId, Option<AddressSpace>)> {
        match self.meaning(name) {
            Some(Meaning::Type(ty, space)) => Some((ty, space)),
            Some(_) => None,
            None => {
                let types = &mut self.tree.types;
                let built_in = || built_ins::named_type(&name).map(|ty| types.add(ty));
                Some(((*self.built_in_types.entry(name).or_insert_with(built_in))?, None))
            }
        }
    }

    /// Where the next expression will stand.
    pub fn mark(&self) -> u32 {
        self.tree.exprs.len() as u32
    }

    /// Adds an expression that has just been read. Its operands are all those since the mark `first`.
    pub fn add(&mut self, kind: ExprKind, token: usize, first: u32, ty: TypeId) -> ExprId {
        let (id, token) = (self.mark(), token as u32);
        let (mut next, mut start) = (id, token);
        while next > first {
            let operand = &mut self.tree.exprs[next as usize - 1];
            operand.parent = id;
            start = start.min(operand.start);
            next = operand.first;
        }
        self.tree.exprs.push(Expr { kind, ty, token, start, end: self.at as u32, first, parent: id });
        ExprId(id)
    }

    /// The same, with the type that follows from the operands.
    pub fn add_inferred(&mut self, kind: ExprKind, token: usize, first: u32) -> ExprId {
        let id = self.add(kind, token, first, TypeId::UNKNOWN);
        self.tree.exprs[id.0 as usize].ty = self.tree.infer(id, self.int).unwrap_or_default();
        id
    }

    /// Passes a bracket with all that is in it.
    pub fn skip_bracket(&mut self) {
        let mut depth = 0;
        while !self.peek().is_empty() {
            depth += i32::from(matches!(self.peek(), "(" | "[" | "{"))
                - i32::from(matches!(self.peek(), ")" | "]" | "}"));
            self.advance();
            if depth <= 0 {
                return;
            }
        }
    }

    pub fn starts_kernel(&self) -> bool {
        matches!(self.peek(), "kernel" | "__kernel") && self.is_name(1)
    }

    /// Goes on to the end of the statement or declaration that began at `start` and did not parse.
    /// The variables in it become expressions, since it may do anything to them.
    pub fn skip_broken(&mut self, start: usize) {
        self.tree.errors += 1;
        let (failed_at, mut depth) = (self.at, 0);
        self.at = start;
        while let Some(token) = self.token(0) {
            let is_past = self.at >= failed_at && self.at > start;
            if is_past && (self.starts_kernel() || (depth == 0 && token.is("}"))) {
                return;
            }
            let at = self.advance();
            depth = (depth + i32::from(token.is("{")) - i32::from(token.is("}"))).max(0);
            if at >= failed_at
                && let Some(Meaning::Variable(variable)) = self.meaning(token.text)
            {
                self.add(ExprKind::Variable(variable), at, self.mark(), self.tree.variable(variable).ty);
            }
            if at >= failed_at && depth == 0 && (token.is(";") || token.is("}")) {
                return;
            }
        }
    }
}
