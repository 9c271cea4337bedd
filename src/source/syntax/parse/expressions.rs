//! Expressions.

use super::parser::{Meaning, Parser};
use crate::data::Scalar;
use crate::host::limits;
use crate::source::syntax::id::ExprId;
use crate::source::syntax::tree::{ExprKind, Role, Scope, Variable};
use crate::source::syntax::types::{AddressSpace, Type, TypeId};
use crate::source::syntax::{built_ins, literal};

/// How tightly a binary operator binds.
fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<" | ">" | "<=" | ">=" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        _ => return None,
    })
}

impl Parser {
    pub fn expression(&mut self) -> Option<ExprId> {
        let first = self.mark();
        let mut whole = self.assignment()?;
        while let Some(comma) = self.expect(",") {
            self.assignment()?;
            whole = self.add_inferred(ExprKind::Comma, comma, first);
        }
        Some(whole)
    }

    fn assignment(&mut self) -> Option<ExprId> {
        self.nested(|this| {
            let first = this.mark();
            let left = this.binary(1)?;
            if let Some(question) = this.expect("?") {
                this.expression()?;
                this.expect(":")?;
                this.assignment()?;
                return Some(this.add_inferred(ExprKind::Conditional, question, first));
            }
            if !this.peek().ends_with('=') {
                return Some(left);
            }
            let operator = this.advance();
            this.assignment()?;
            Some(this.add_inferred(ExprKind::Assign, operator, first))
        })
    }

    fn binary(&mut self, least: u8) -> Option<ExprId> {
        let first = self.mark();
        let mut whole = self.unary()?;
        while let Some(binds) = precedence(self.peek()).filter(|&binds| binds >= least) {
            let operator = self.advance();
            self.binary(binds + 1)?;
            whole = self.add_inferred(ExprKind::Binary, operator, first);
        }
        Some(whole)
    }

    /// Reads what is never run, and leaves nothing of it in the tree.
    fn unevaluated<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (first, statements) = (self.mark(), self.tree.statements.len());
        let found = rule(self);
        self.tree.exprs.truncate(first as usize);
        self.tree.statements.truncate(statements);
        found
    }

    /// Reads a constant, and gives its value if that is known.
    pub fn constant_value(&mut self) -> Option<Option<i128>> {
        let role = std::mem::replace(&mut self.value_role, Role::Length);
        let value = self.unevaluated(|this| this.assignment().map(|constant| this.tree.constant(constant)));
        self.value_role = role;
        value
    }

    /// What follows `sizeof` or `typeof`.
    pub fn type_of_operand(&mut self) -> Option<TypeId> {
        if let ("(", Some(name), ")") = (self.peek(), self.token(1), self.ahead(2))
            && name.is_name()
            && !built_ins::is_reserved(&name.text)
            && self.meaning(name.text).is_none()
        {
            self.note_undeclared(name, Role::Type);
        }
        if !self.starts_type_in_brackets() {
            return self
                .unevaluated(|this| this.nested(Self::unary).map(|operand| this.tree.expr(operand).ty));
        }
        self.advance();
        let ty = self.type_name()?;
        self.expect(")").map(|_| ty)
    }

    fn unary(&mut self) -> Option<ExprId> {
        let (first, at) = (self.mark(), self.at);
        let kind = match self.peek() {
            "+" | "-" | "!" | "~" => ExprKind::Unary,
            "++" | "--" => ExprKind::Step,
            "&" => ExprKind::AddressOf,
            "*" => ExprKind::Deref,
            "sizeof" | "vec_step" | "_Alignof" | "__alignof__" => return self.measure(),
            "(" if self.starts_type_in_brackets() => return self.cast(),
            _ => {
                self.primary()?;
                return self.suffixes(first);
            }
        };
        self.advance();
        self.nested(Self::unary)?;
        Some(self.add_inferred(kind, at, first))
    }

    fn measure(&mut self) -> Option<ExprId> {
        let (word, at) = (self.peek(), self.advance());
        let ty = self.type_of_operand()?;
        let (value, result) = match (word, self.tree.types.get(ty)) {
            ("sizeof", _) => (self.tree.types.size_of(ty), Scalar::ULong),
            ("vec_step", Type::Number(_, lanes)) => (Some(lanes.next_power_of_two()), Scalar::Int),
            _ => (None, Scalar::ULong),
        };
        let result = self.tree.types.scalar(result);
        Some(self.known(at, value.map(|value| value as i128), result))
    }

    fn known(&mut self, at: usize, value: Option<i128>, ty: TypeId) -> ExprId {
        let kind = value.map_or(ExprKind::Name, |_| ExprKind::Known(self.tree.known_values.len() as u32));
        self.tree.known_values.extend(value);
        self.add(kind, at, self.mark(), ty)
    }

    /// Also `(T){…}`, and a vector's `(float2)(x, y)`.
    fn cast(&mut self) -> Option<ExprId> {
        let (first, open) = (self.mark(), self.advance());
        let ty = self.type_name()?;
        self.expect(")")?;
        let is_vector = matches!(self.tree.types.get(ty), Type::Number(_, 2..));
        if self.peek() == "{" {
            self.initializer()?;
        } else if is_vector && self.peek() == "(" && !self.starts_type_in_brackets() && self.ahead(1) != "{" {
            self.arguments()?;
        } else {
            self.nested(Self::unary)?;
            return Some(self.add(ExprKind::Cast, open, first, ty));
        }
        self.add(ExprKind::List, open, first, ty);
        self.suffixes(first)
    }

    pub fn initializer(&mut self) -> Option<ExprId> {
        let first = self.mark();
        let Some(open) = self.expect("{") else { return self.assignment() };
        while !self.eat("}") {
            if matches!(self.peek(), "." | "[") {
                while !self.eat("=") {
                    self.token(0).filter(|token| !token.is(";"))?;
                    self.advance();
                }
            }
            self.nested(Self::initializer)?;
            if !self.eat(",") && self.peek() != "}" {
                return None;
            }
        }
        Some(self.add(ExprKind::List, open, first, TypeId::UNKNOWN))
    }

    /// Some built-in functions take a type.
    fn arguments(&mut self) -> Option<()> {
        self.expect("(")?;
        while !self.eat(")") {
            if self.starts_type() {
                self.type_name()?;
            } else {
                self.assignment()?;
            }
            if !self.eat(",") && self.peek() != ")" {
                return None;
            }
        }
        Some(())
    }

    /// For the operand that starts at the mark `first`. Each nests it one deeper.
    fn suffixes(&mut self, first: u32) -> Option<ExprId> {
        for _ in 0..limits::SOURCE_NESTING {
            let (kind, token) = match self.peek() {
                "[" => {
                    let open = self.advance();
                    self.expression()?;
                    self.expect("]")?;
                    (ExprKind::Index, open)
                }
                "." | "->" if self.is_name(1) => {
                    let kind = if self.peek() == "." { ExprKind::Member } else { ExprKind::Arrow };
                    self.advance();
                    (kind, self.advance())
                }
                "++" | "--" => (ExprKind::Step, self.advance()),
                // A call of anything but a name, such as a block.
                "(" => {
                    let open = self.at;
                    self.arguments()?;
                    self.add(ExprKind::Call, open, first, TypeId::UNKNOWN);
                    continue;
                }
                _ => return Some(ExprId(self.mark() - 1)),
            };
            self.add_inferred(kind, token, first);
        }
        None
    }

    fn primary(&mut self) -> Option<ExprId> {
        let (token, first, at) = (self.token(0)?, self.mark(), self.at);
        if token.is_name() {
            return self.named();
        }
        if self.eat("^") {
            let params = if self.peek() == "(" { self.params()? } else { Vec::new() };
            self.in_block(|this| {
                this.declare_params(&params);
                this.body()
            })?;
            return Some(self.add(ExprKind::List, at, first, TypeId::UNKNOWN));
        }
        if !self.eat("(") {
            return self.literal();
        }
        let inner = if self.peek() == "{" {
            self.body()?;
            let ty = self.tree.exprs[first as usize..].last().map_or(TypeId::UNKNOWN, |last| last.ty);
            self.add(ExprKind::List, at, first, ty)
        } else {
            self.expression()?
        };
        self.expect(")")?;
        let bracketed = &mut self.tree.exprs[inner.0 as usize];
        bracketed.start = at as u32;
        bracketed.end = self.at as u32;
        Some(inner)
    }

    fn literal(&mut self) -> Option<ExprId> {
        let (text, at) = (self.peek(), self.at);
        let ty = if text.ends_with('"') {
            while self.ahead(1).ends_with('"') {
                self.advance();
            }
            Type::Pointer(self.tree.types.scalar(Scalar::Char), AddressSpace::Constant)
        } else if let Some((_, scalar)) = literal::integer(text, self.int != TypeId::INT) {
            Type::Number(scalar, 1)
        } else if text.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit()) {
            Type::Number(literal::float_type(text), 1)
        } else {
            return None;
        };
        self.advance();
        let ty = self.tree.types.add(ty);
        Some(self.add(ExprKind::Literal, at, self.mark(), ty))
    }

    fn named(&mut self) -> Option<ExprId> {
        if self.starts_type() {
            return None;
        }
        let (first, at, name) = (self.mark(), self.at, self.name()?);
        let variable = match (self.meaning(name.text), self.peek() == "(") {
            (Some(Meaning::Variable(variable)), _) => variable,
            (Some(Meaning::Constant(value)), _) => return Some(self.known(at, value, self.int)),
            (Some(Meaning::Function(result)), true) => {
                self.arguments()?;
                return Some(self.add(ExprKind::Call, at, first, result));
            }
            (None, true) => {
                if !built_ins::is_function(&name.text) {
                    self.note_undeclared(name, Role::Function);
                }
                self.arguments()?;
                return Some(self.add_inferred(ExprKind::Call, at, first));
            }
            (Some(_), _) => return Some(self.known(at, None, TypeId::UNKNOWN)),
            (None, false) => match built_ins::constant_type(&name.text) {
                Some(scalar) => {
                    let ty = self.tree.types.scalar(scalar);
                    return Some(self.known(
                        at,
                        built_ins::integer_limit(&name.text).map(|(value, _)| value),
                        ty,
                    ));
                }
                None => self.declare_variable(Variable {
                    name,
                    ty: TypeId::INT,
                    scope: Scope::Undeclared,
                    space: None,
                    is_const: true,
                }),
            },
        };
        let Variable { ty, scope, .. } = *self.tree.variable(variable);
        if scope == Scope::Undeclared {
            self.note_undeclared(name, self.value_role);
        }
        Some(self.add(ExprKind::Variable(variable), at, first, ty))
    }
}
