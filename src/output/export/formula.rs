//! Translates a bound expression into C or NumPy.
//!
//! clplay's integers are exact, and those of both targets have 64 bits. So each integer term
//! carries bounds, and an expression that might leave 64 bits has no translation.

use std::collections::BTreeSet;

use super::Language;
use super::spelling::variable;
use crate::data::{Number, Scalar, Totals};
use crate::lang::expr::{Binary, Function, INDICES, Load, Node, Op};

/// The least and greatest value.
type Bounds = (i128, i128);

#[derive(Clone)]
pub struct Term {
    pub text: String,
    /// Whether it can be an operand without parentheses.
    is_atom: bool,
    /// `None` for a float.
    pub bounds: Option<Bounds>,
}

impl Term {
    /// `None` if the bounds do not fit 64 bits.
    pub fn new(text: String, is_atom: bool, bounds: Option<Bounds>) -> Option<Self> {
        bounds.is_none_or(fits::<i64>).then_some(Self { text, is_atom, bounds })
    }

    /// An integer that is assumed to keep to narrower bounds.
    pub fn taken_within(self, least: i128, greatest: i128) -> Self {
        let narrowed = |(low, high): Bounds| (low.clamp(least, greatest), high.clamp(least, greatest));
        Self { bounds: self.bounds.map(narrowed), ..self }
    }

    fn operand(&self) -> String {
        if self.is_atom { self.text.clone() } else { format!("({})", self.text) }
    }

    fn is_never_negative(&self) -> bool {
        self.bounds.is_some_and(|(least, _)| least >= 0)
    }
}

fn fits<T: TryFrom<i128>>((least, greatest): Bounds) -> bool {
    T::try_from(least).is_ok() && T::try_from(greatest).is_ok()
}

fn magnitude((least, greatest): Bounds) -> i128 {
    least.abs().max(greatest.abs())
}

/// Operands fit 64 bits, so nothing here overflows.
fn bounds_of(operator: Binary, a: Bounds, b: Bounds) -> Option<Bounds> {
    let corners = |f: fn(i128, i128) -> i128| {
        let values = [f(a.0, b.0), f(a.0, b.1), f(a.1, b.0), f(a.1, b.1)];
        Some((values.into_iter().min()?, values.into_iter().max()?))
    };
    let up_to = |limit: i128, is_natural: bool| Some((if is_natural { 0 } else { -limit }, limit));
    let all_ones = (magnitude(a).max(magnitude(b)) as u128 + 1).next_power_of_two() as i128 - 1;
    match operator {
        Binary::Add => corners(|a, b| a + b),
        Binary::Subtract => corners(|a, b| a - b),
        Binary::Multiply => corners(|a, b| a * b),
        Binary::Min => corners(i128::min),
        Binary::Max => corners(i128::max),
        Binary::Divide if b.0 > 0 => corners(|a, b| a / b),
        Binary::Divide => up_to(magnitude(a), a.0 >= 0 && b.0 >= 0),
        Binary::Remainder => up_to(magnitude(b).max(1) - 1, a.0 >= 0),
        Binary::ShiftLeft if a.0 >= 0 && b.0 >= 0 && b.1 < 63 => corners(|a, b| a << b),
        Binary::ShiftRight if b.0 >= 0 && b.1 < 64 => corners(|a, b| a >> b),
        Binary::BitAnd if b.0 >= 0 => Some((0, b.1)),
        Binary::BitAnd | Binary::BitOr | Binary::BitXor => {
            Some((if a.0 >= 0 && b.0 >= 0 { 0 } else { -all_ones - 1 }, all_ones))
        }
        _ => None,
    }
}

fn symbol(operator: Binary) -> Option<&'static str> {
    ["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "<", "<=", ">", ">=", "==", "!="]
        .into_iter()
        .find(|symbol| Binary::spelled(symbol).is_some_and(|(spelled, _)| spelled == operator))
}

/// What NumPy calls a function of C's `math.h`.
fn numpy_name(name: &str) -> Option<String> {
    Some(match name {
        "acos" | "acosh" | "asin" | "asinh" | "atan" | "atan2" | "atanh" => format!("np.arc{}", &name[1..]),
        "pow" => "np.power".to_owned(),
        "round" => "round_away".to_owned(),
        "erf" | "erfc" => name.to_owned(),
        "fma" => return None,
        _ => format!("np.{name}"),
    })
}

const IN_MATH_H: [&str; 37] = [
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "ceil", "copysign", "cos", "cosh",
    "erf", "erfc", "exp", "exp2", "expm1", "fabs", "floor", "fma", "fmax", "fmin", "fmod", "hypot", "log",
    "log10", "log1p", "log2", "pow", "rint", "round", "sin", "sinh", "sqrt", "tan", "tanh", "trunc",
];

pub struct Translator {
    language: Language,
    /// The indices, then the counter of each open `sum`.
    variables: Vec<(String, Bounds)>,
    /// The variables that the translation uses.
    pub used: BTreeSet<String>,
    /// The buffers that it reads.
    pub reads: BTreeSet<String>,
}

impl Translator {
    /// `counts` says how many values each of [`INDICES`] takes.
    pub fn new(language: Language, counts: [usize; 4]) -> Self {
        let variables =
            INDICES.iter().zip(counts).map(|(name, count)| (name.to_string(), (0, count as i128 - 1)));
        Self { language, variables: variables.collect(), used: BTreeSet::new(), reads: BTreeSet::new() }
    }

    pub fn translate(&mut self, node: &Node) -> Option<String> {
        self.term(node).map(|term| term.text)
    }

    fn term(&mut self, node: &Node) -> Option<Term> {
        match &node.op {
            Op::Constant(number) => self.constant(*number),
            Op::Variable(index) => {
                let (name, bounds) = self.variables.get(*index)?.clone();
                self.used.insert(name.clone());
                Term::new(name, true, Some(bounds))
            }
            Op::Binary(operator, sides) => {
                let (left, right) = (self.term(&sides[0])?, self.term(&sides[1])?);
                self.binary(*operator, &left, &right)
            }
            Op::Choice(parts) => {
                let (condition, then, otherwise) =
                    (self.term(&parts[0])?, self.term(&parts[1])?, self.term(&parts[2])?);
                self.choice(&condition, &then, &otherwise)
            }
            Op::Call(Function::Cast(scalar), args) => {
                let value = self.term(args.first()?)?;
                self.cast(*scalar, value)
            }
            Op::Call(_, args) => {
                let args = args.iter().map(|arg| self.term(arg)).collect::<Option<Vec<_>>>()?;
                self.call(node.callee()?, &args)
            }
            Op::Load(load) => self.load(load, node.is_float),
            Op::Sum(parts) => self.sum(&parts[0], &parts[1]),
            Op::Total(..) => None,
        }
    }

    pub fn constant(&self, number: Number) -> Option<Term> {
        let text = self.language.number(number);
        let is_atom = !text.starts_with('-');
        Term::new(text, is_atom, (!number.is_float()).then(|| (number.int(), number.int())))
    }

    fn function(&self, c: &str, python: &str, args: &[&Term], bounds: Option<Bounds>) -> Option<Term> {
        let args = crate::text::human::join(args.iter().map(|arg| &arg.text), ", ");
        Term::new(format!("{}({args})", self.language.pick(c, python)), true, bounds)
    }

    pub fn binary(&self, operator: Binary, left: &Term, right: &Term) -> Option<Term> {
        let infix = |symbol: &str| format!("{} {symbol} {}", left.operand(), right.operand());
        let is_c = self.language == Language::C;
        if operator.is_comparison() {
            let test = infix(symbol(operator)?);
            // NumPy's truth values do not add up as numbers.
            return Term::new(if is_c { test } else { format!("np.int64({test})") }, !is_c, Some((0, 1)));
        }
        let sides = [left, right];
        let Some((a, b)) = left.bounds.zip(right.bounds) else {
            return match operator {
                Binary::Min => self.function("fmin", "np.fmin", &sides, None),
                Binary::Max => self.function("fmax", "np.fmax", &sides, None),
                Binary::Remainder => self.function("fmod", "np.fmod", &sides, None),
                _ => Term::new(infix(symbol(operator)?), false, None),
            };
        };
        let bounds = bounds_of(operator, a, b)?;
        // Python rounds a quotient down, and C toward zero.
        let is_natural = left.is_never_negative() && right.is_never_negative();
        // C does the arithmetic of small literals and of truth values in 32 bits.
        let must_widen = !fits::<i32>(bounds) || (operator == Binary::ShiftRight && b.1 > 31);
        let text = match operator {
            Binary::Min => return self.function("least", "np.minimum", &sides, Some(bounds)),
            Binary::Max => return self.function("greatest", "np.maximum", &sides, Some(bounds)),
            _ if is_c && must_widen && !INDICES.contains(&left.text.as_str()) => {
                format!("(int64_t){}", infix(symbol(operator)?))
            }
            Binary::Divide if !is_c && is_natural => infix("//"),
            Binary::Divide if !is_c => return self.function("", "quotient", &sides, Some(bounds)),
            Binary::Remainder if !is_c && !is_natural => {
                return self.function("", "np.fmod", &sides, Some(bounds));
            }
            _ => infix(symbol(operator)?),
        };
        Term::new(text, false, Some(bounds))
    }

    pub fn choice(&self, condition: &Term, then: &Term, otherwise: &Term) -> Option<Term> {
        let bounds = then.bounds.zip(otherwise.bounds).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1)));
        match self.language {
            Language::C => {
                let test = if condition.bounds == Some((0, 1)) {
                    condition.operand()
                } else {
                    format!("{} != 0", condition.operand())
                };
                Term::new(format!("{test} ? {} : {}", then.operand(), otherwise.operand()), false, bounds)
            }
            Language::Python => self.function("", "np.where", &[condition, then, otherwise], bounds),
        }
    }

    pub fn cast(&self, scalar: Scalar, value: Term) -> Option<Term> {
        let convert = |c: &str, python: String, bounds| {
            Term::new(self.language.pick(format!("{c}{}", value.operand()), python), true, bounds)
        };
        let text = &value.text;
        match (scalar, value.bounds) {
            (Scalar::Double, None) => Some(value),
            (Scalar::Double, _) => convert("(double)", format!("np.float64({text})"), None),
            (Scalar::Float, _) => convert("(double)(float)", format!("np.float64(np.float32({text}))"), None),
            (Scalar::Half, _) => self.function("round_to_half", "round_to_half", &[&value], None),
            (_, Some(bounds)) if scalar.holds(bounds.0.into()) && scalar.holds(bounds.1.into()) => {
                Some(value)
            }
            (Scalar::Long, _) => convert("(int64_t)", format!("np.int64({text})"), Some(scalar.int_range())),
            _ => {
                let ty = self.language.scalar(scalar);
                convert(
                    &format!("(int64_t)({ty})(int64_t)"),
                    format!("wrap({text}, {ty})"),
                    Some(scalar.int_range()),
                )
            }
        }
    }

    pub fn call(&self, name: &str, args: &[Term]) -> Option<Term> {
        let floats =
            args.iter().map(|arg| self.cast(Scalar::Double, arg.clone())).collect::<Option<Vec<_>>>()?;
        let alike = if args.iter().all(|arg| arg.bounds.is_some()) { args } else { &floats };
        let float = |value| self.constant(Number::Float(value));
        let truth = |name: &str, x: &Term| {
            let text = self
                .language
                .pick(format!("!!{name}({})", x.text), format!("np.int64(np.{name}({}))", x.text));
            Term::new(text, true, Some((0, 1)))
        };
        match (name, alike, &floats[..]) {
            ("abs", [Term { bounds: None, .. }], _) => self.call("fabs", args),
            ("abs", [x], _) => self.function("llabs", "np.abs", &[x], Some((0, magnitude(x.bounds?)))),
            ("clamp", [x, low, high], _) => {
                self.binary(Binary::Min, &self.binary(Binary::Max, x, low)?, high)
            }
            ("ceil_div", [a, b], _) => {
                let zero = self.constant(Number::Int(0))?;
                let mut slack = self.binary(Binary::Subtract, b, &self.constant(Number::Int(1))?)?;
                // Below zero, a quotient is rounded up already.
                if !a.is_never_negative() {
                    slack = self.choice(&self.binary(Binary::Greater, a, &zero)?, &slack, &zero)?;
                }
                self.binary(Binary::Divide, &self.binary(Binary::Add, a, &slack)?, b)
            }
            ("round_up", [_, b], _) => self.binary(Binary::Multiply, &self.call("ceil_div", args)?, b),
            ("popcount", [x], _) if x.is_never_negative() => {
                self.function("__builtin_popcountll", "popcount", &[x], Some((0, 64)))
            }
            ("isnan" | "isinf", _, [x]) => truth(name, x),
            ("mad", ..) => self.call("fma", args),
            ("exp10", _, [x]) => self.call("pow", &[float(10.0)?, x.clone()]),
            ("rsqrt", ..) => self.binary(Binary::Divide, &float(1.0)?, &self.call("sqrt", args)?),
            ("sign", _, [x]) => self.function("sign_of", "np.sign", &[x], None),
            ("mix", _, [a, b, share]) => {
                let way = self.binary(Binary::Multiply, &self.binary(Binary::Subtract, b, a)?, share)?;
                self.binary(Binary::Add, a, &way)
            }
            _ if IN_MATH_H.contains(&name) => {
                let python =
                    if self.language == Language::Python { numpy_name(name)? } else { String::new() };
                self.function(name, &python, &floats.iter().collect::<Vec<_>>(), None)
            }
            _ => None,
        }
    }

    fn load(&mut self, load: &Load, is_float: bool) -> Option<Term> {
        let mut offsets = Vec::new();
        for subscript in &load.subscripts {
            let index = self.term(&subscript.index)?;
            offsets.push(match subscript.step {
                1 => index,
                step => self.binary(Binary::Multiply, &index, &self.constant(step.into())?)?,
            });
        }
        if load.first > 0 {
            offsets.push(self.constant(load.first.into())?);
        }
        let (first, rest) = offsets.split_first()?;
        let lane =
            rest.iter().try_fold(first.clone(), |lane, offset| self.binary(Binary::Add, &lane, offset))?;
        let bounds = match load.array.ty.scalar() {
            _ if is_float => None,
            Some(_) => Totals::of(&load.array).map(|totals| (totals.min.int(), totals.max.int())),
            None => Some(load.array.layout.scalar(load.first).int_range()),
        };
        self.reads.insert(load.name.clone());
        let getter = if is_float { "get_real" } else { "get_int" };
        Term::new(format!("{getter}({}, {})", variable("host", &load.name), lane.text), true, bounds)
    }

    fn sum(&mut self, count: &Node, term: &Node) -> Option<Term> {
        let count = self.term(count)?;
        let (fewest, most) = count.bounds?;
        let counter = format!("k{}", self.variables.len() - INDICES.len());
        self.variables.push((counter.clone(), (0, most.max(1) - 1)));
        let term = self.term(term);
        self.variables.pop();
        let Term { text, bounds, .. } = term?;
        let bounds =
            bounds.map(|(least, greatest)| (least.min(0) * most.max(0), greatest.max(0) * most.max(0)));
        let text = match self.language {
            Language::C => {
                format!(
                    "SUM({}, {counter}, {}, {text})",
                    if bounds.is_some() { "int64_t" } else { "double" },
                    count.text
                )
            }
            Language::Python if fewest == most => format!("sum({text} for {counter} in np.arange({most}))"),
            Language::Python => {
                format!(
                    "sum(np.where({counter} < {}, {text}, 0) for {counter} in np.arange({most}))",
                    count.operand()
                )
            }
        };
        Term::new(text, true, bounds)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::host::seeded::config())]

        #[test]
        fn bounds_hold_every_result(mut a in any::<[i8; 3]>(), mut b in [-9i8..9, -9..9, -9..9]) {
            a.sort();
            b.sort();
            let (a, b) = (a.map(i128::from), b.map(i128::from));
            let spelled = ["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^"].map(|symbol| Binary::spelled(symbol).unwrap().0);
            for operator in spelled.into_iter().chain([Binary::Min, Binary::Max]) {
                let bounds = bounds_of(operator, (a[0], a[2]), (b[0], b[2]));
                if let (Some((least, greatest)), Ok(value)) = (bounds, operator.apply(a[1].into(), b[1].into())) {
                    prop_assert!((least..=greatest).contains(&value.int()), "{operator:?}");
                }
            }
        }
    }
}
