//! Resolves names and types, turning syntax into a tree that is quick to evaluate.

use super::functions::{self, FUNCTIONS, Function, GENERATORS, REDUCTIONS, Reduction};
use super::locals::{Local, Locals};
use super::node::{
    self, INDICES, LANE, Load, Node, Op, Subscript, binary, choice, constant, folded, variable,
};
use super::operators::{Binary, Unary};
use super::rounding::Estimate;
use super::{DefinedFunction, Env, Expr, Kind, Target, Unknowns, Value};
use crate::data::{Number, Totals, Type};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::host::limits;
use crate::text::human::{self, with_article};

/// Functions that call each other twice can make a short line huge.
const MOST_PARTS: usize = 1 << 16;

pub struct Binder<'a> {
    env: &'a Env,
    target: Option<&'a Target>,
    /// Only a step's expression may have any.
    unknowns: Option<&'a Unknowns>,
    locals: Locals<'a>,
    /// The unknown counters, and the sums around the part in hand. Each has a variable.
    sums: usize,
    depth: usize,
    /// How many parts of functions' bodies and arguments have been bound.
    inlined: usize,
    /// The most terms that any one value adds up, as far as that is known beforehand.
    pub terms: usize,
}

impl<'a> Binder<'a> {
    pub fn new(env: &'a Env, target: Option<&'a Target>) -> Self {
        Self {
            env,
            target,
            unknowns: None,
            locals: Locals::default(),
            sums: 0,
            depth: 0,
            inlined: 0,
            terms: 1,
        }
    }

    pub fn with_unknowns(env: &'a Env, unknowns: &'a Unknowns) -> Self {
        Self { unknowns: Some(unknowns), sums: unknowns.counters.len(), ..Self::new(env, None) }
    }

    pub fn bind(&mut self, expr: &'a Expr) -> Result<Node> {
        self.inlined += usize::from(self.locals.is_in_function());
        if self.locals.is_in_function() && (self.depth > limits::NESTING || self.inlined > MOST_PARTS) {
            let message = format!(
                "with its functions written out, this is more than {} levels deep or has more than {MOST_PARTS} parts",
                limits::NESTING
            );
            return Err(expr.at.error(message).hint("keep a step's values in an `arg` of their own"));
        }
        self.depth += 1;
        let node = self.bind_part(expr);
        self.depth -= 1;
        node
    }

    fn bind_with(&mut self, locals: Locals<'a>, expr: &'a Expr) -> Result<Node> {
        let outer = std::mem::replace(&mut self.locals, locals);
        let node = self.bind(expr);
        self.locals = outer;
        node
    }

    fn bind_part(&mut self, expr: &'a Expr) -> Result<Node> {
        let at = &expr.at;
        let int = |value: i128| constant(Number::Int(value), at);
        let not_a_number = || at.error(format!("expected a number, found `{}`", expr.text()));
        match &expr.kind {
            Kind::Number(number) => Ok(constant(*number, at)),
            Kind::Character(value, _) => Ok(int((*value).into())),
            Kind::Name(name) => self.name(name, expr),
            Kind::Unary(Unary::Plus, operand) => self.bind(operand),
            Kind::Unary(Unary::Negate, operand) => binary(Binary::Multiply, int(-1), self.bind(operand)?, at),
            Kind::Unary(Unary::Not, operand) => binary(Binary::Equal, self.bind(operand)?, int(0), at),
            Kind::Unary(Unary::Complement, operand) => {
                binary(Binary::BitXor, self.bind(operand)?, int(-1), at)
            }
            Kind::Binary(operator, sides) => {
                if let Some(truth) = self.compare_words(*operator, sides) {
                    return Ok(int(truth.into()));
                }
                let (left, right) = (self.bind(&sides[0])?, self.bind(&sides[1])?);
                match operator {
                    Binary::And => Ok(choice(left, right.truth()?, int(0), at)),
                    Binary::Or => Ok(choice(left, int(1), right.truth()?, at)),
                    _ => binary(*operator, left, right, at),
                }
            }
            Kind::Choice(parts) => {
                let condition = self.bind(&parts[0])?;
                // A branch ruled out by a `define` may name buffers that this variant lacks.
                match (condition.constant().map(Number::is_true), self.bind(&parts[1]), self.bind(&parts[2]))
                {
                    (Some(true), taken, Err(_)) | (Some(false), Err(_), taken) => taken,
                    (_, then, otherwise) => Ok(choice(condition, then?, otherwise?, at)),
                }
            }
            Kind::Call(name, args) => self.call(name, args, at),
            Kind::Member(base, name) if base.name() == Some("arg") && !self.env.knows("arg") => {
                match self.env.values.get(name) {
                    Some(Value::Number(number)) if !self.env.arguments.contains_key(name) => {
                        Ok(constant(*number, at))
                    }
                    _ => self.load(expr),
                }
            }
            Kind::Index(..) | Kind::Member(..) => self.load(expr),
            Kind::Text(_) => Err(not_a_number().hint(
                r"single quotes make a number of one ASCII character or one escape: 'a', '\n' or '\xe9'",
            )),
            Kind::List(_) | Kind::Record(_) | Kind::Range(_) => Err(not_a_number()),
        }
    }

    /// Decides `OP == add`, where `OP` is a word define and `add` needs no definition.
    fn compare_words(&self, operator: Binary, sides: &[Expr; 2]) -> Option<bool> {
        let defined = |side: &Expr| self.env.values.get(side.name()?);
        let is_word = |side: &Expr| matches!(defined(side), Some(Value::Word(_)));
        if !matches!(operator, Binary::Equal | Binary::NotEqual) || !sides.iter().any(is_word) {
            return None;
        }
        let [left, right] = sides.each_ref().map(|side| match defined(side) {
            Some(Value::Word(word)) => word.as_str(),
            _ => side.quoted().unwrap_or(side.text()),
        });
        Some((left == right) == (operator == Binary::Equal))
    }

    fn name(&mut self, name: &str, expr: &'a Expr) -> Result<Node> {
        let at = &expr.at;
        match self.locals.get(name).cloned() {
            Some(Local::Counter(index)) => return Ok(variable(index, at)),
            // It is bound anew at each use, since a `sum` in it may now stand within others.
            Some(Local::Argument(passed, locals)) => return self.bind_with(locals, passed),
            None => {}
        }
        if self.target.is_some()
            && let Some(index) = INDICES.iter().position(|index| *index == name)
        {
            return Ok(variable(index, at));
        }
        if let Some(position) = self.unknowns.and_then(|own| own.counters.iter().position(|own| own == name))
        {
            return Ok(variable(INDICES.len() + position, at));
        }
        match (self.env.formulas.get(name), self.unknowns) {
            (Some(formula), Some(_)) => return self.bind_with(self.locals.of_call(&[], &[]), formula),
            (Some(formula), None) => {
                let error =
                    at.error(format!("`{name}` is known only as the steps run, so only a step can use it"));
                return Err(
                    error.hint(format!("it is `{}`; use what is known before the run", formula.text()))
                );
            }
            (None, _) => {}
        }
        match (self.env.values.get(name), functions::constant(name)) {
            (Some(Value::Number(number)), _) => Ok(constant(*number, at)),
            (Some(Value::Word(word)), _) => Err(at
                .error(format!("`{name}` is the word `{word}`, not a number"))
                .hint(format!("compare it instead: {name} == {word} ? … : …"))),
            (None, Some(number)) if !self.env.knows(name) => Ok(constant(number, at)),
            _ => self.load(expr),
        }
    }

    fn unknown(&self, name: &str, at: &Location) -> Diagnostic {
        if self.env.outputs.iter().any(|output| output == name) {
            let message = format!("`{name}` is an output, so it has no values before the run");
            return at.error(message).hint(format!("give it some, as in `arg {name}[…] = zeros`"));
        }
        if INDICES.contains(&name) {
            return at.error(format!(
                "`{name}` is an index, which only an initializer or the right side of `expect BUFFER = …` has"
            ));
        }
        let known = self
            .env
            .values
            .keys()
            .chain(self.env.arguments.keys())
            .chain(self.env.buffers.keys())
            .map(String::as_str);
        let initializers =
            if self.target.is_some() { vec!["zeros", "ones", "iota", "permutation"] } else { Vec::new() };
        let error = at.error(format!("unknown name `{name}`"));
        match human::nearest(name, known.chain(initializers)) {
            Some(near) => error.hint(format!("did you mean `{near}`?")),
            None => error.hint(format!("define it with `let {name} = …`")),
        }
    }

    /// Binds `a`, `a[i]`, `a[r, c].pos.x`, `v[i][3]` or `arg.n`.
    fn load(&mut self, expr: &'a Expr) -> Result<Node> {
        let (mut load, ty) = self.place(expr)?;
        let not_one_number =
            || expr.at.error(format!("`{}` is {}, not one number", expr.text(), with_article(&ty)));
        let Some(scalar) = ty.scalar() else {
            let field = ty.fields().first().map_or("field", |field| &field.name);
            return Err(not_one_number().hint(format!("pick a field, as in `{}.{field}`", expr.text())));
        };
        match (ty.lanes(), self.target) {
            (1, _) => {}
            (lanes, Some(target)) if lanes == target.lanes => {
                load.subscripts.push(Subscript { index: variable(LANE, &expr.at), bound: lanes, step: 1 })
            }
            _ => {
                return Err(
                    not_one_number().hint(format!("pick a lane, as in `{0}.x` or `{0}[k]`", expr.text()))
                );
            }
        }
        if load.subscripts.is_empty()
            && let Some(number) = load.array.get(load.first)
        {
            return Ok(constant(number, &expr.at));
        }
        Ok(Node::new(Op::Load(Box::new(load)), scalar.is_float(), &expr.at))
    }

    fn argument(&self, name: &str, at: &Location) -> Result<(Load, Type)> {
        let array = self.env.arguments.get(name).ok_or_else(|| self.unknown(name, at))?;
        Ok((
            Load { name: name.to_owned(), array: array.clone(), first: 0, subscripts: Vec::new() },
            array.ty.clone(),
        ))
    }

    /// The part of a buffer or argument that `expr` names, and its type.
    fn place(&mut self, expr: &'a Expr) -> Result<(Load, Type)> {
        if let Some(Local::Argument(passed, locals)) =
            expr.name().and_then(|name| self.locals.get(name)).cloned()
        {
            let outer = std::mem::replace(&mut self.locals, locals);
            let place = self.place(passed);
            self.locals = outer;
            return place;
        }
        match &expr.kind {
            Kind::Name(name)
                if self.env.buffers.contains_key(name) && !self.env.arguments.contains_key(name) =>
            {
                match self.target {
                    Some(_) => {
                        let array = self.env.buffers[name].clone();
                        let (index, ty) = (variable(0, &expr.at), array.ty.clone());
                        let subscripts = vec![Subscript { index, bound: array.len(), step: ty.lanes() }];
                        Ok((Load { name: name.clone(), array, first: 0, subscripts }, ty))
                    }
                    None => Err(expr
                        .at
                        .error(format!("`{name}` is a whole buffer"))
                        .hint(format!("write {name}[0] or sum({name})"))),
                }
            }
            Kind::Name(name) => self.argument(name, &expr.at),
            Kind::Member(base, name) if base.name() == Some("arg") && !self.env.knows("arg") => {
                self.argument(name, &expr.at)
            }
            Kind::Member(base, name) => {
                let (mut load, ty) = self.place(base)?;
                let fields = ty.fields().iter().map(|field| field.name.as_str());
                let missing =
                    || expr.at.error(format!("{} has no `{name}`", with_article(&ty))).suggest(name, fields);
                if matches!(ty, Type::Array(..)) {
                    return Err(missing());
                }
                let (lanes, member) = ty.member(name).ok_or_else(missing)?;
                load.first += lanes[0];
                Ok((load, member))
            }
            Kind::Index(base, indices) => {
                match self.locals.name_behind(base).filter(|name| self.env.buffers.contains_key(*name)) {
                    Some(name) => self.element(name, indices, &expr.at),
                    None => {
                        let place = self.place(base)?;
                        self.within(place, indices)
                    }
                }
            }
            _ => Err(expr.at.error("only a buffer or an argument can be indexed")),
        }
    }

    /// One index is flat; otherwise there is one per dimension. Any more reach into the element.
    fn element(&mut self, name: &str, indices: &'a [Expr], at: &Location) -> Result<(Load, Type)> {
        let array = self.env.buffers[name].clone();
        let shape = if indices.len() == 1 { vec![array.len()] } else { array.shape.clone() };
        if indices.len() < shape.len() || (indices.len() > shape.len() && array.ty.lanes() == 1) {
            let message = format!(
                "`{name}` is a {}, so it takes {}",
                array.describe(),
                if array.shape.len() == 1 { "one index" } else { "one index, or one per dimension" }
            );
            return Err(at
                .error(message)
                .hint(format!("a 2-D buffer is declared as `arg {name}[rows, cols]`")));
        }
        let mut step = array.lanes();
        let mut subscripts = Vec::new();
        for (index, &bound) in indices.iter().zip(&shape) {
            step /= bound;
            subscripts.push(Subscript { index: self.index(index)?, bound, step });
        }
        let ty = array.ty.clone();
        self.within(
            (Load { name: name.to_owned(), array, first: 0, subscripts }, ty),
            &indices[shape.len()..],
        )
    }

    fn within(&mut self, (mut load, mut ty): (Load, Type), indices: &'a [Expr]) -> Result<(Load, Type)> {
        for index in indices {
            let (item, bound) = match ty {
                Type::Vector(scalar, lanes) => (Type::Scalar(scalar), lanes),
                Type::Array(item, len) => (*item, len),
                _ => return Err(index.at.error(format!("{} cannot be indexed", with_article(&ty)))),
            };
            load.subscripts.push(Subscript { index: self.index(index)?, bound, step: item.lanes() });
            ty = item;
        }
        Ok((load, ty))
    }

    fn index(&mut self, expr: &'a Expr) -> Result<Node> {
        let node = self.bind(expr)?;
        match node.constant().and_then(Number::exact_int) {
            Some(whole) => Ok(constant(Number::Int(whole), &expr.at)),
            None if node.is_float => Err(expr
                .at
                .error(format!("`{}` is a float, but must be an integer", expr.text()))
                .hint("convert it with int(…)")),
            None => Ok(node),
        }
    }

    fn call(&mut self, name: &str, args: &'a [Expr], at: &Location) -> Result<Node> {
        if let Some(function) = self.env.functions.get(name) {
            return self.inline(function, args, at);
        }
        match (name, args) {
            ("sum" | "min" | "max" | "mean" | "len", [buffer]) => self.reduce(name, buffer, at),
            ("sum", [counter, count, term]) => {
                let counter = counter
                    .name()
                    .ok_or_else(|| counter.at.error("expected a name to count with, such as `k`"))?;
                let count = self.index(count)?;
                let outer = std::mem::replace(&mut self.terms, 1);
                let locals = self.locals.with_counter(counter, INDICES.len() + self.sums);
                self.sums += 1;
                let term = self.bind_with(locals, term);
                self.sums -= 1;
                let repeats = count
                    .constant()
                    .map_or(1, |count| usize::try_from(count.int().max(1)).unwrap_or(usize::MAX));
                self.terms = outer.max(self.terms.saturating_mul(repeats));
                let term = term?;
                let is_float = term.is_float;
                Ok(Node::new(Op::Sum(Box::new([count, term])), is_float, at))
            }
            ("min" | "max", [first, rest @ ..]) if rest.len() < limits::NESTING => {
                let operator = if name == "min" { Binary::Min } else { Binary::Max };
                let first = self.bind(first)?;
                rest.iter().try_fold(first, |so_far, next| binary(operator, so_far, self.bind(next)?, at))
            }
            ("sum" | "min" | "max" | "mean" | "len", _) => {
                Err(at.error(format!("`{name}` does not take {} arguments", args.len())).hint(
                    "write sum(k, COUNT, TERM), min(a, b), max(a, b), or any of them around a buffer's name",
                ))
            }
            _ => self.function(name, args, at),
        }
    }

    fn inline(&mut self, function: &'a DefinedFunction, args: &'a [Expr], at: &Location) -> Result<Node> {
        let name = function.name.spelling();
        check_arity(name, function.params.len(), args, at)?;
        if self.env.functions.called_by(&function.body).iter().any(|called| called.name.spelling() == name) {
            let error = function.name.error(format!("`{name}` calls itself"));
            return Err(error.hint("use sum(k, COUNT, TERM), or `compare` with a plain kernel"));
        }
        self.bind_with(self.locals.of_call(&function.params, args), &function.body)
    }

    fn function(&mut self, name: &str, args: &'a [Expr], at: &Location) -> Result<Node> {
        let Some(function) = Function::named(name) else {
            if name == "text" {
                let error = at.error("`text` takes one path in quotes, and fills a whole buffer");
                return Err(error.hint("write `arg words = text(\"words.txt\")`, and index that"));
            }
            if GENERATORS.contains(&name) {
                let message = format!("`{name}(…)` fills a whole buffer and cannot be part of an expression");
                return Err(at.error(message).hint("give it an `arg` of its own, and index that"));
            }
            let known = FUNCTIONS
                .iter()
                .map(|(name, _)| *name)
                .chain(GENERATORS)
                .chain(REDUCTIONS)
                .chain(self.env.functions.iter().map(|function| function.name.spelling()));
            return Err(at
                .at(at.span().start..at.span().start + name.len())
                .error(format!("unknown function `{name}`"))
                .suggest(name, known));
        };
        check_arity(name, function.arity(), args, at)?;
        let args = args.iter().map(|arg| self.bind(arg)).collect::<Result<Vec<_>>>()?;
        Ok(node::call(name, function, args, at))
    }

    /// `sum(buffer)` and its like.
    fn reduce(&mut self, function: &str, buffer: &'a Expr, at: &Location) -> Result<Node> {
        let not_a_name = || {
            buffer
                .at
                .error(format!("`{function}` of one argument needs a buffer's name"))
                .hint("to add up an expression, write sum(k, COUNT, a[k] * b[k])")
        };
        let name = self.locals.name_behind(buffer).ok_or_else(not_a_name)?;
        let array = self.env.buffers.get(name).ok_or_else(|| self.unknown(name, &buffer.at))?;
        let Some(reduction) = Reduction::named(function) else { return Ok(constant(array.len().into(), at)) };
        if self.unknowns.is_some_and(|unknowns| unknowns.buffers.contains(name)) {
            let not_numbers = || buffer.at.error(format!("`{name}` holds structs, so it has no {function}"));
            let is_float =
                array.ty.scalar().ok_or_else(not_numbers)?.is_float() || reduction == Reduction::Mean;
            return Ok(Node::new(Op::Total(reduction, name.to_owned()), is_float, at));
        }
        let totals = Totals::of(array).ok_or_else(|| self.unknown(name, &buffer.at))?;
        let (value, sum) = (reduction.of(&totals, array.lanes()), Estimate::sum_of_stored(totals.terms));
        if matches!(reduction, Reduction::Min | Reduction::Max) {
            return Ok(constant(value, at));
        }
        self.terms = self.terms.max(array.lanes());
        let mean = || Estimate::binary(Binary::Divide, sum, Estimate::term(array.lanes() as f64));
        Ok(folded(value, || if reduction == Reduction::Mean { mean() } else { sum }, at))
    }
}

fn check_arity(name: &str, arity: usize, args: &[Expr], at: &Location) -> Result<()> {
    if args.len() == arity {
        return Ok(());
    }
    Err(at.error(format!("`{name}` takes {}, not {}", human::plural(arity, "argument"), args.len())))
}
