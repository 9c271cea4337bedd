//! Evaluates a bound expression over a block of lanes.

use super::bind::Binder;
use super::column::{Column, combine};
use super::functions::Function;
use super::node::{INDICES, Load, Node, Op};
use super::operators::{ArithmeticError, Binary};
use super::{Env, Expr, Target};
use crate::data::{BLOCK, Block, Number, Scalar};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::host::Cancel;
use crate::host::limits;
use crate::text::human::with_article;

pub struct Formula {
    root: Node,
    target: Option<Target>,
    /// Which of [`INDICES`] the expression may use; the others are not worked out.
    uses: [bool; 4],
    terms: usize,
    cancel: Cancel,
}

impl Env {
    /// The value of an expression that has no index.
    pub fn number(&self, expr: &Expr) -> Result<Number> {
        Ok(Formula::bind(expr, self, None)?.block(0, 1)?.get(0))
    }

    /// A whole number of at least `least`. `what` names it in the error.
    pub fn count(&self, expr: &Expr, least: usize, what: &str) -> Result<usize> {
        let number = self.number(expr)?;
        let count =
            number.exact_int().and_then(|value| usize::try_from(value).ok()).filter(|&count| count >= least);
        count.ok_or_else(|| {
            let found = match expr.text() {
                text if text == number.to_string() => format!("not {number}"),
                text => format!("but `{text}` is {number}"),
            };
            let error = expr.at.error(format!("{what} must be a whole number from {least} to 2^64, {found}"));
            if number == Number::Int(0) && expr.text().contains('/') {
                error.hint("`/` rounds down; ceil_div(a, b) rounds up")
            } else {
                error
            }
        })
    }
}

impl Formula {
    pub fn bind(expr: &Expr, env: &Env, target: Option<Target>) -> Result<Self> {
        let mut binder = Binder::new(env, target.as_ref());
        let root = binder.bind(expr)?;
        let (terms, parts) = (binder.terms, env.functions.parts_of(expr));
        let lanes = target.as_ref().map_or(1, |target| target.shape.iter().product::<usize>() * target.lanes);
        let has_counted_sum =
            parts.iter().any(|part| part.call_of("sum").is_some_and(|args| args.len() == 3));
        if has_counted_sum && terms as u128 * lanes as u128 > limits::SUM_TERMS {
            let message =
                format!("this adds up {terms} terms for each of {lanes} values; the limit is 2^38 in all");
            return Err(expr
                .at
                .error(message)
                .hint("check a smaller size, or use `compare` with a plain kernel"));
        }
        let uses = INDICES.map(|index| {
            matches!(index, "i" | "lane") || parts.iter().any(|part| part.name() == Some(index))
        });
        Ok(Self { root, target, uses, terms, cancel: env.cancel.clone() })
    }

    /// The value of a tree that was bound beside so many counters, and uses none.
    pub(super) fn single(root: Node, counters: usize, env: &Env) -> Result<Number> {
        let formula = Self { root, target: None, uses: [false; 4], terms: 1, cancel: env.cancel.clone() };
        let mut frame = formula.frame(0, 1);
        frame.variables.resize(INDICES.len() + counters, Column::Same(Number::Int(0)));
        Ok(frame.eval(&formula.root, None)?.get(0))
    }

    pub fn root(&self) -> &Node {
        &self.root
    }

    /// The value, if it is the same for every lane.
    pub fn constant(&self) -> Option<Number> {
        self.root.constant()
    }

    /// The most terms that one value adds up.
    pub fn terms(&self) -> usize {
        self.terms
    }

    /// The values of `count` lanes from `first` on.
    pub fn block(&self, first: usize, count: usize) -> Result<Block> {
        Ok(self.frame(first, count).eval(&self.root, None)?.into_block(count))
    }

    pub(super) fn frame(&self, first: usize, count: usize) -> Frame<'_> {
        let zero = Column::Same(Number::Int(0));
        let (lanes, shape) =
            self.target.as_ref().map_or((1, &[][..]), |target| (target.lanes, &target.shape));
        let (cols, rows) = match shape {
            [.., rows, cols] => (*cols, *rows),
            _ => (usize::MAX, 1),
        };
        let each = |f: &dyn Fn(usize) -> usize| {
            Column::Many(Block::Int((first..first + count).map(|lane| f(lane) as i64).collect()))
        };
        let in_one_row = lanes == 1 && first % cols + count <= cols;
        let variables = (0..INDICES.len()).map(|index| match (INDICES[index], lanes) {
            _ if !self.uses[index] => zero.clone(),
            ("i", 1) => Column::Ramp(first as i64),
            ("i", _) => each(&|lane| lane / lanes),
            ("row", _) if in_one_row => Column::Same((first / cols % rows).into()),
            ("row", _) => each(&|lane| lane / lanes / cols % rows),
            ("col", _) if in_one_row => Column::Ramp((first % cols) as i64),
            ("col", _) => each(&|lane| lane / lanes % cols),
            (_, 1) => zero.clone(),
            _ => each(&|lane| lane % lanes),
        });
        Frame { len: count, variables: variables.collect(), formula: self }
    }
}

/// The lanes whose values matter. A fault in any other lane, such as the index in the untaken
/// branch of `i > 0 ? a[i - 1] : 0`, is no error.
pub(super) type Active<'a> = Option<&'a [bool]>;

fn is_active(active: Active, at: usize) -> bool {
    active.is_none_or(|active| active[at])
}

pub(super) struct Frame<'a> {
    pub len: usize,
    pub variables: Vec<Column>,
    formula: &'a Formula,
}

impl Frame<'_> {
    pub fn eval(&mut self, node: &Node, active: Active) -> Result<Column> {
        match &node.op {
            Op::Constant(number) => Ok(Column::Same(*number)),
            Op::Variable(index) => Ok(self.variables[*index].clone()),
            Op::Binary(operator, sides) => {
                let (left, right) = (self.eval(&sides[0], active)?, self.eval(&sides[1], active)?);
                self.binary(*operator, left, right, node, active)
            }
            Op::Call(function, args) => self.call(*function, args, node, active),
            Op::Choice(parts) => self.choice(parts, active),
            Op::Load(load) => self.load(load, node, active),
            Op::Sum(parts) => self.sum(&parts[0], &parts[1], active),
            Op::Total(..) => unreachable!("a worker evaluates what has unknowns"),
        }
    }

    fn error(&self, location: &Location, at: usize, message: &str) -> Diagnostic {
        match self.formula.target {
            Some(_) => location.error(format!("{message}, at i = {}", self.variables[0].get(at))),
            None => location.error(message),
        }
    }

    /// The slow route: one lane at a time, exactly.
    fn each(
        &self,
        node: &Node,
        active: Active,
        value: impl Fn(usize) -> Result<Number, ArithmeticError>,
    ) -> Result<Column> {
        let lane = |at: usize| match is_active(active, at) {
            true => value(at).map_err(|fault| self.error(&node.at, at, fault)),
            false => Ok(zero_of(node)),
        };
        (0..self.len).map(lane).collect::<Result<Block>>().map(Column::Many)
    }

    fn binary(
        &self,
        operator: Binary,
        left: Column,
        right: Column,
        node: &Node,
        active: Active,
    ) -> Result<Column> {
        if let Some(column) = Column::shortcut(operator, &left, &right, self.len) {
            return Ok(column);
        }
        let (mut left, mut right) = (left, right);
        if Column::combine_in_place(operator, &mut left, &mut right) {
            return Ok(left);
        }
        let (left, right) = (left.into_block(self.len), right.into_block(self.len));
        match combine(operator, &left, &right) {
            Some(block) => Ok(Column::Many(block)),
            None => self.each(node, active, |at| operator.apply(left.get(at), right.get(at))),
        }
    }

    fn call(&mut self, function: Function, args: &[Node], node: &Node, active: Active) -> Result<Column> {
        let mut args = args.iter().map(|arg| self.eval(arg, active)).collect::<Result<Vec<_>>>()?;
        let mut floats = || args.swap_remove(0).into_block(self.len).into_floats();
        match function {
            Function::Cast(Scalar::Double) => Ok(Column::Many(Block::Float(floats()))),
            Function::Float1(f) => Ok(Column::Many(Block::Float(floats().into_iter().map(f).collect()))),
            _ => self.each(node, active, |at| {
                let values: [Number; 3] =
                    std::array::from_fn(|arg| args.get(arg).map_or(Number::Int(0), |column| column.get(at)));
                function.apply(&values[..args.len()])
            }),
        }
    }

    /// The active lanes in which a condition holds, and those in which it does not.
    pub fn branches(&mut self, condition: &Node, active: Active) -> Result<[Vec<bool>; 2]> {
        let truths: Vec<bool> = match self.eval(condition, active)?.into_block(self.len) {
            Block::Int(values) => values.into_iter().map(|value| value != 0).collect(),
            block => block.numbers().map(Number::is_true).collect(),
        };
        Ok([true, false]
            .map(|wanted| (0..self.len).map(|at| truths[at] == wanted && is_active(active, at)).collect()))
    }

    fn choice(&mut self, [condition, then, otherwise]: &[Node; 3], active: Active) -> Result<Column> {
        let [taken, skipped] = self.branches(condition, active)?;
        match (taken.contains(&true), skipped.contains(&true)) {
            (_, false) => self.eval(then, active),
            (false, _) => self.eval(otherwise, active),
            _ => {
                let (then, otherwise) =
                    (self.eval(then, Some(&taken))?, self.eval(otherwise, Some(&skipped))?);
                Ok(self.select(&taken, then, otherwise))
            }
        }
    }

    fn select(&self, truths: &[bool], then: Column, otherwise: Column) -> Column {
        fn pick<T: Copy>(truths: &[bool], a: &[T], b: &[T]) -> Vec<T> {
            truths.iter().zip(a.iter().zip(b)).map(|(&truth, (&a, &b))| if truth { a } else { b }).collect()
        }
        Column::Many(match (then.into_block(self.len), otherwise.into_block(self.len)) {
            (Block::Float(a), Block::Float(b)) => Block::Float(pick(truths, &a, &b)),
            (Block::Int(a), Block::Int(b)) => Block::Int(pick(truths, &a, &b)),
            (a, b) => (0..self.len).map(|at| if truths[at] { a.get(at) } else { b.get(at) }).collect(),
        })
    }

    fn load(&mut self, load: &Load, node: &Node, active: Active) -> Result<Column> {
        let mut lane = Column::Same(load.first.into());
        for subscript in &load.subscripts {
            let index = self.eval(&subscript.index, active)?;
            let index = self.in_range(index, subscript.bound, active).map_err(|(at, index)| {
                let message = format!(
                    "index {index} is out of range for `{}`, {}",
                    load.name,
                    with_article(load.array.describe())
                );
                self.error(&subscript.index.at, at, &message)
                    .hint("guard it with `?:`, or clamp it with min and max")
            })?;
            let offset =
                self.binary(Binary::Multiply, index, Column::Same(subscript.step.into()), node, None)?;
            lane = self.binary(Binary::Add, lane, offset, node, None)?;
        }
        let array = &load.array;
        Ok(match lane {
            Column::Same(lane) => Column::Same(array.layout.get(&array.bytes, lane.int() as usize)),
            Column::Ramp(first) => Column::Many(array.read(first as usize, self.len)),
            Column::Many(Block::Int(lanes)) => Column::Many(array.layout.gather(&array.bytes, &lanes)),
            Column::Many(_) => unreachable!("indices in range are small integers"),
        })
    }

    /// The indices with those of inactive lanes made harmless, or the first active one out of range.
    fn in_range(&self, index: Column, bound: usize, active: Active) -> Result<Column, (usize, Number)> {
        let fits = |at: usize| (0..bound as i128).contains(&index.get(at).int());
        let all_fit = match &index {
            Column::Many(Block::Int(values)) => {
                values.iter().fold(true, |all, &value| all & ((value as u64) < bound as u64))
            }
            Column::Many(_) => false,
            _ => fits(0) && fits(self.len - 1),
        };
        if all_fit {
            return Ok(index);
        }
        match (0..self.len).find(|&at| !fits(at) && is_active(active, at)) {
            Some(at) => Err((at, index.get(at))),
            None => Ok(Column::Many(Block::Int(
                (0..self.len).map(|at| if fits(at) { index.get(at).int() as i64 } else { 0 }).collect(),
            ))),
        }
    }

    /// The terms of a sum in each lane.
    pub fn counts(&mut self, count: &Node, active: Active) -> Result<Vec<usize>> {
        let counts = self.eval(count, active)?;
        let counts: Vec<usize> = (0..self.len)
            .map(|at| if is_active(active, at) { counts.get(at).int().clamp(0, 1 << 62) as usize } else { 0 })
            .collect();
        let most = counts.iter().copied().max().unwrap_or(0);
        if most as u128 > limits::SUM_TERMS {
            return Err(count.at.error(format!("this adds up {most} terms; the limit is 2^38")));
        }
        Ok(counts)
    }

    /// With few lanes and many terms, blocks are better laid along the terms.
    pub fn is_along_terms(&self, counts: &[usize]) -> bool {
        self.len < 32 && counts.iter().any(|&count| count > self.len)
    }

    /// For one block of the `count` terms in lane `at`.
    pub fn along_terms(&self, at: usize, first: usize, count: usize) -> Self {
        let outer = self.variables.iter().map(|column| Column::Same(column.get(at)));
        let variables = outer.chain([Column::Ramp(first as i64)]).collect();
        Frame { len: BLOCK.min(count - first), variables, formula: self.formula }
    }

    fn sum(&mut self, count: &Node, term: &Node, active: Active) -> Result<Column> {
        let counts = self.counts(count, active)?;
        if self.is_along_terms(&counts) {
            return (0..self.len)
                .map(|at| self.long_sum(at, counts[at], term))
                .collect::<Result<Block>>()
                .map(Column::Many);
        }
        let fewest = counts.iter().copied().min().unwrap_or(0);
        let mut total = Column::Same(zero_of(term));
        for k in 0..counts.iter().copied().max().unwrap_or(0) {
            self.check_cancelled(term)?;
            let counting: Option<Vec<bool>> =
                (k >= fewest).then(|| counts.iter().map(|&count| k < count).collect());
            self.variables.push(Column::Same(k.into()));
            let mut terms = self.eval(term, counting.as_deref())?;
            self.variables.pop();
            if let Some(counting) = &counting {
                terms = self.select(counting, terms, Column::Same(zero_of(term)));
            }
            total = self.binary(Binary::Add, total, terms, term, None)?;
        }
        Ok(total)
    }

    /// One lane's sum.
    fn long_sum(&self, at: usize, count: usize, term: &Node) -> Result<Number> {
        let mut total = zero_of(term);
        for first in (0..count).step_by(BLOCK) {
            self.check_cancelled(term)?;
            let mut frame = self.along_terms(at, first, count);
            let terms = frame.eval(term, None)?.into_block(frame.len);
            total = terms
                .numbers()
                .try_fold(total, |total, next| Binary::Add.apply(total, next))
                .map_err(|fault| self.error(&term.at, at, fault))?;
        }
        Ok(total)
    }

    pub fn check_cancelled(&self, node: &Node) -> Result<()> {
        if self.formula.cancel.is_set() { Err(node.at.error("cancelled")) } else { Ok(()) }
    }
}

fn zero_of(node: &Node) -> Number {
    if node.is_float { Number::Float(0.0) } else { Number::Int(0) }
}
