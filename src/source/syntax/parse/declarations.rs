//! Declarators, variables and functions.

use super::parser::{Meaning, Parser};
use super::specifiers::Qualifiers;
use crate::host::limits;
use crate::source::Token;
use crate::source::syntax::id::{ExprId, VariableId};
use crate::source::syntax::tree::{ExprKind, Function, Scope, Variable};
use crate::source::syntax::types::{AddressSpace, Type, TypeId};

pub struct Declared {
    /// `None` in a cast, or for a parameter without one.
    pub name: Option<Token>,
    pub ty: TypeId,
    /// Those of the thing itself, and not of what it points to.
    pub qualifiers: Qualifiers,
    /// If it is a function.
    params: Vec<Declared>,
}

/// One step from a declarator's name towards the type that its declaration starts with.
enum Derivation {
    Pointer(Qualifiers),
    Array(Option<usize>),
    Function(Vec<Declared>),
}

impl Parser {
    pub fn declarator(&mut self, base: TypeId, qualifiers: Qualifiers) -> Option<Declared> {
        let mut derivations = Vec::new();
        let name = self.derivations(&mut derivations)?;
        let mut declared = Declared { name, ty: base, qualifiers, params: Vec::new() };
        for derivation in derivations.into_iter().rev() {
            let Declared { ty, qualifiers, params, .. } = &mut declared;
            let derived = match derivation {
                Derivation::Pointer(own) => {
                    let space = std::mem::replace(&mut qualifiers.space, own.space);
                    qualifiers.is_const = own.is_const;
                    Type::Pointer(*ty, space.unwrap_or(AddressSpace::Generic))
                }
                Derivation::Array(len) => Type::Array(*ty, len),
                Derivation::Function(own) => {
                    *params = own;
                    Type::Function(*ty)
                }
            };
            *ty = self.tree.types.add(derived);
        }
        Some(declared)
    }

    /// Gives the name, if there is one. A block's `^` counts as a pointer.
    fn derivations(&mut self, found: &mut Vec<Derivation>) -> Option<Option<Token>> {
        let mut pointers = Vec::new();
        while self.eat("*") || self.eat("^") {
            let mut own = Qualifiers::default();
            self.qualifiers(&mut own);
            pointers.push(Derivation::Pointer(own));
        }
        let name = if self.peek() == "("
            && (matches!(self.ahead(1), "*" | "^") || self.ahead(2) == ")" && self.ahead(3) == "(")
        {
            self.advance();
            let name = self.nested(|this| this.derivations(found))?;
            self.expect(")")?;
            name
        } else {
            self.name()
        };
        loop {
            self.skip_attributes();
            if self.eat("[") {
                self.qualifiers(&mut Qualifiers::default());
                let len = if self.peek() == "]" { None } else { self.constant_value()? };
                self.expect("]")?;
                found.push(Derivation::Array(len.and_then(|len| usize::try_from(len).ok())));
            } else if self.peek() == "(" {
                found.push(Derivation::Function(self.params()?));
            } else {
                break;
            }
        }
        found.extend(pointers.into_iter().rev());
        (found.len() <= limits::SOURCE_NESTING).then_some(name)
    }

    pub fn params(&mut self) -> Option<Vec<Declared>> {
        self.expect("(")?;
        let mut params = Vec::new();
        while !self.eat(")") {
            if self.eat("...") {
                continue;
            }
            let mut param = self.nested(|this| {
                let (base, qualifiers) = this.specifiers()?;
                this.declarator(base, qualifiers)
            })?;
            if let Type::Array(item, _) = self.tree.types.get(param.ty) {
                let space = param.qualifiers.space.take().unwrap_or(AddressSpace::Generic);
                param.ty = self.tree.types.add(Type::Pointer(item, space));
            }
            if self.tree.types.get(param.ty) != Type::Void {
                params.push(param);
            }
            if !self.eat(",") && self.peek() != ")" {
                return None;
            }
        }
        Some(params)
    }

    /// As in a cast, without its brackets.
    pub fn type_name(&mut self) -> Option<TypeId> {
        self.nested(|this| {
            let (base, qualifiers) = this.specifiers()?;
            Some(this.declarator(base, qualifiers)?.ty)
        })
    }

    pub fn external_declaration(&mut self) -> Option<()> {
        if self.eat(";") { Some(()) } else { self.declaration() }
    }

    /// With its `;`, or with its body if it is a function.
    pub fn declaration(&mut self) -> Option<()> {
        if matches!(self.peek(), "_Static_assert" | "static_assert") {
            self.advance();
            self.skip_bracket();
            return Some(());
        }
        let start = self.at;
        let (base, qualifiers) = self.specifiers()?;
        while !self.eat(";") {
            let declared = self.declarator(base, qualifiers)?;
            let name = declared.name?;
            match self.tree.types.get(declared.ty) {
                _ if qualifiers.is_typedef => {
                    let alias =
                        self.tree.types.add(Type::Alias(name.text, self.tree.types.unaliased(declared.ty)));
                    self.declare(name.text, Meaning::Type(alias, declared.qualifiers.space));
                }
                Type::Function(result) => {
                    self.declare(name.text, Meaning::Function(result));
                    self.tree.function_heads.push(self.position_of(name)?);
                    if self.peek() == "{" && self.is_outside_functions() {
                        return self.function(start, name, declared);
                    }
                }
                _ => self.variable(name, &declared)?,
            }
            if !self.eat(",") && self.peek() != ";" {
                return None;
            }
        }
        Some(())
    }

    /// For a name that has just been read.
    fn position_of(&self, name: Token) -> Option<usize> {
        self.tree.tokens[..self.at].iter().rposition(|token| *token == name)
    }

    fn variable(&mut self, name: Token, declared: &Declared) -> Option<()> {
        let Declared { ty, qualifiers, .. } = *declared;
        let scope = match (self.is_outside_functions(), qualifiers.is_static) {
            (true, _) => Scope::Program,
            (false, true) => Scope::Static,
            (false, false) => Scope::Block,
        };
        // A sampler is a constant, with or without the word.
        let is_const = qualifiers.is_const || self.tree.types.get(ty) == Type::Opaque;
        let variable = self.declare_variable(Variable { name, ty, scope, space: qualifiers.space, is_const });
        if self.peek() != "=" {
            return Some(());
        }
        let (first, name_at) = (self.mark(), self.position_of(name)?);
        self.add(ExprKind::Variable(variable), name_at, first, ty);
        let equals = self.advance();
        let value = self.initializer()?;
        if let Type::Array(item, None) = self.tree.types.get(ty) {
            let len = self.listed_items(value, item);
            self.tree.variables[variable.0 as usize].ty = self.tree.types.add(Type::Array(item, len));
        }
        self.add_inferred(ExprKind::Assign, equals, first);
        Some(())
    }

    /// How many items a list in braces has, unless any names its place or goes without its own braces.
    fn listed_items(&self, list: ExprId, item: TypeId) -> Option<usize> {
        let (tree, text) = (&self.tree, self.tree.text(list));
        let has_designator =
            text.windows(2).any(|pair| (pair[0].is("{") || pair[0].is(",")) && pair[1].is("["));
        let is_scalar = matches!(tree.types.get(item), Type::Number(_, 1) | Type::Pointer(..));
        let is_whole = |own: ExprId| is_scalar || tree.expr(own).kind == ExprKind::List;
        let is_plain = text[0].is("{") && !has_designator && tree.operands_backwards(list).all(is_whole);
        is_plain.then(|| tree.operands_backwards(list).count())
    }

    pub fn declare_params(&mut self, params: &[Declared]) -> Vec<VariableId> {
        let unnamed = Token { text: "".into(), ..self.tree.tokens[self.at - 1] };
        let declare = |&Declared { name, ty, qualifiers, .. }: &Declared| {
            let name = name.unwrap_or(unnamed);
            self.declare_variable(Variable {
                name,
                ty,
                scope: Scope::Param,
                space: qualifiers.space,
                is_const: qualifiers.is_const,
            })
        };
        params.iter().map(declare).collect()
    }

    fn function(&mut self, start: usize, name: Token, declared: Declared) -> Option<()> {
        let (first_expr, first_variable) = (self.mark(), self.tree.variables.len());
        let first_statement = self.tree.statements.len() as u32;
        let params = self.in_block(|this| {
            let params = this.declare_params(&declared.params);
            this.body()?;
            Some(params)
        })?;
        let tree = &mut self.tree;
        let calls = tree.exprs[first_expr as usize..].iter().filter(|expr| expr.kind == ExprKind::Call);
        let function = Function {
            name,
            is_kernel: declared.qualifiers.is_kernel,
            params,
            tokens: start..self.at,
            statements: first_statement..tree.statements.len() as u32,
            variables: first_variable..tree.variables.len(),
            calls: calls.map(|call| tree.tokens[call.token as usize]).collect(),
        };
        tree.functions_by_name.entry(name.text).or_default().push(tree.functions.len());
        tree.functions.push(function);
        Some(())
    }
}
