//! Statements. A rule fills in the one that is open, and gives its kind.

use super::parser::Parser;
use crate::source::syntax::id::{ExprId, StmtId};
use crate::source::syntax::statement::{Stmt, StmtKind};
use crate::source::syntax::tree::ExprKind;
use crate::source::syntax::types::TypeId;

impl Parser {
    fn open(&mut self, kind: StmtKind) -> StmtId {
        let (id, first, at) =
            (StmtId(self.tree.statements.len() as u32), ExprId(self.mark()), self.at as u32);
        let parent = self.open_statement.replace(id);
        self.tree.statements.push(Stmt {
            kind,
            parent,
            condition: None,
            step: None,
            exprs: first..first,
            tokens: at..at,
        });
        id
    }

    fn close(&mut self, id: StmtId) {
        let (last, at) = (ExprId(self.mark()), self.at as u32);
        let statement = self.statement_mut(id);
        statement.exprs.end = last;
        statement.tokens.end = at;
        self.open_statement = statement.parent;
    }

    fn statement_mut(&mut self, id: StmtId) -> &mut Stmt {
        &mut self.tree.statements[id.0 as usize]
    }

    /// The body of a function, or a block that stands in an expression.
    pub fn body(&mut self) -> Option<()> {
        let id = self.open(StmtKind::Block);
        let parsed = self.block();
        self.close(id);
        parsed
    }

    /// One that is not closed ends where the next kernel starts.
    fn block(&mut self) -> Option<()> {
        self.expect("{")?;
        self.in_block(|this| {
            while !this.eat("}") {
                if this.peek().is_empty() || this.starts_kernel() {
                    this.tree.errors += 1;
                    break;
                }
                this.statement();
            }
            Some(())
        })
    }

    fn statement(&mut self) {
        let (start, first) = (self.at, self.mark());
        let id = self.open(StmtKind::Broken);
        match self.nested(|this| this.labelled_statement(id)) {
            Some(kind) => self.statement_mut(id).kind = kind,
            None => {
                self.skip_broken(start);
                self.add(ExprKind::Broken, start.min(self.tree.tokens.len() - 1), first, TypeId::UNKNOWN);
            }
        }
        self.close(id);
    }

    fn labelled_statement(&mut self, id: StmtId) -> Option<StmtKind> {
        self.labels()?;
        self.statement_mut(id).tokens.start = self.at as u32;
        let kind = match self.peek() {
            "{" => return self.block().and(Some(StmtKind::Block)),
            // A label may end a block.
            "}" => return Some(StmtKind::Expression),
            "if" => return self.branches(id),
            "for" => return self.in_block(|this| this.for_loop(id)),
            "while" => StmtKind::While,
            "switch" => StmtKind::Switch,
            "do" => StmtKind::Do,
            "return" => StmtKind::Return,
            "break" => StmtKind::Break,
            "continue" => StmtKind::Continue,
            "goto" => StmtKind::Goto,
            _ => return self.simple_statement(),
        };
        self.advance();
        match kind {
            StmtKind::While | StmtKind::Switch => return self.guarded_statement(id).and(Some(kind)),
            StmtKind::Do => {
                self.statement();
                self.expect("while")?;
                self.condition(id)?;
            }
            StmtKind::Return if self.peek() != ";" => {
                self.expression()?;
            }
            StmtKind::Goto => {
                self.name()?;
            }
            _ => {}
        }
        self.expect(";").and(Some(kind))
    }

    /// A declaration, or an expression or nothing with its `;`.
    fn simple_statement(&mut self) -> Option<StmtKind> {
        if self.starts_declaration() || self.peek() == "_Static_assert" {
            return self.declaration().and(Some(StmtKind::Declaration));
        }
        if self.peek() != ";" {
            self.expression()?;
        }
        self.expect(";").and(Some(StmtKind::Expression))
    }

    fn condition(&mut self, id: StmtId) -> Option<()> {
        self.expect("(")?;
        self.statement_mut(id).condition = Some(self.expression()?);
        self.expect(")").and(Some(()))
    }

    fn guarded_statement(&mut self, id: StmtId) -> Option<()> {
        self.condition(id)?;
        self.statement();
        Some(())
    }

    /// Also attributes, such as a loop's hint to unroll it.
    fn labels(&mut self) -> Option<()> {
        loop {
            self.skip_attributes();
            if self.eat("case") {
                self.constant_value()?;
                if self.eat("...") {
                    self.constant_value()?;
                }
            } else if self.is_name(0) && self.ahead(1) == ":" {
                self.advance();
            } else {
                return Some(());
            }
            self.expect(":")?;
        }
    }

    /// A chain of `else if` is read in a loop, so that it does not count as nesting.
    fn branches(&mut self, first: StmtId) -> Option<StmtKind> {
        let mut chain = vec![first];
        let parsed = self.chain_of_branches(&mut chain);
        for &later in chain[1..].iter().rev() {
            self.close(later);
        }
        parsed.and(Some(StmtKind::If))
    }

    fn chain_of_branches(&mut self, chain: &mut Vec<StmtId>) -> Option<()> {
        loop {
            self.expect("if")?;
            self.guarded_statement(*chain.last()?)?;
            if !self.eat("else") {
                return Some(());
            }
            if self.peek() != "if" {
                self.statement();
                return Some(());
            }
            chain.push(self.open(StmtKind::If));
        }
    }

    fn for_loop(&mut self, id: StmtId) -> Option<StmtKind> {
        self.expect("for")?;
        self.expect("(")?;
        let start = self.open(StmtKind::Broken);
        let kind = self.simple_statement();
        self.close(start);
        self.statement_mut(start).kind = kind?;
        if self.peek() != ";" {
            self.statement_mut(id).condition = Some(self.expression()?);
        }
        self.expect(";")?;
        if self.peek() != ")" {
            self.statement_mut(id).step = Some(self.expression()?);
        }
        self.expect(")")?;
        self.statement();
        Some(StmtKind::For)
    }
}
