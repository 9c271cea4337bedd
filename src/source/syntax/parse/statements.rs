//! Statements. The tree keeps their expressions, their variables and their loops.

use super::parser::Parser;
use crate::source::syntax::tree::{ExprId, ExprKind, Loop};
use crate::source::syntax::types::TypeId;

impl Parser {
    /// One that is not closed ends where the next kernel starts.
    pub fn block(&mut self) -> Option<()> {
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
        if self.nested(Self::statement_or_none).is_none() {
            self.skip_broken(start);
            self.add(ExprKind::Broken, start.min(self.tree.tokens.len() - 1), first, TypeId::UNKNOWN);
        }
    }

    fn statement_or_none(&mut self) -> Option<()> {
        self.labels()?;
        let word = self.peek();
        match word {
            "{" => return self.block(),
            "}" => return Some(()),
            "if" => return self.branches(),
            "for" | "while" | "do" => return self.in_block(Self::repetition),
            "switch" => {
                self.advance();
                self.in_brackets()?;
                self.statement();
                return Some(());
            }
            "break" | "continue" | "return" => drop(self.advance()),
            "goto" => {
                self.advance();
                self.name()?;
            }
            _ => {}
        }
        if word == "return" { self.expression_before(";").map(drop) } else { self.simple_statement() }
    }

    /// A declaration, or an expression or nothing with its `;`.
    fn simple_statement(&mut self) -> Option<()> {
        if self.starts_declaration() || self.peek() == "_Static_assert" {
            self.declaration()
        } else {
            self.expression_before(";").map(drop)
        }
    }

    fn expression_before(&mut self, end: &str) -> Option<Option<ExprId>> {
        let expression = if self.peek() == end { None } else { Some(self.expression()?) };
        self.expect(end)?;
        Some(expression)
    }

    fn in_brackets(&mut self) -> Option<Option<ExprId>> {
        self.expect("(")?;
        self.expression_before(")")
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

    /// A chain of `else if` does not count as nesting.
    fn branches(&mut self) -> Option<()> {
        while self.eat("if") {
            self.in_brackets()?;
            self.statement();
            if !self.eat("else") {
                return Some(());
            }
        }
        self.statement();
        Some(())
    }

    fn repetition(&mut self) -> Option<()> {
        let (first, position, outer) = (ExprId(self.mark()), self.loops.len(), self.open_loop);
        let mut own = Loop { start: Vec::new(), condition: None, step: None, exprs: first..first, outer };
        self.loops.push(own.clone());
        self.open_loop = Some(position);
        let parsed = self.loop_parts(&mut own);
        own.exprs.end = ExprId(self.mark());
        (self.loops[position], self.open_loop) = (own, outer);
        parsed
    }

    fn loop_parts(&mut self, own: &mut Loop) -> Option<()> {
        if self.eat("do") {
            self.statement();
            self.expect("while")?;
            own.condition = self.in_brackets()?;
            return self.expect(";").map(drop);
        }
        if self.eat("while") {
            own.condition = self.in_brackets()?;
        } else {
            self.advance();
            self.expect("(")?;
            self.simple_statement()?;
            own.start = self.tree.roots_within(own.exprs.start.0..self.mark()).collect();
            own.start.reverse();
            own.condition = self.expression_before(";")?;
            own.step = self.expression_before(")")?;
        }
        self.statement();
        Some(())
    }
}
