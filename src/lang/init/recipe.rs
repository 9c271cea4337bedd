//! Checks an initializer against a buffer's type and shape, and fills the buffer from it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::Context;
use super::fit::{check_fit, first_that_wraps, with_sign_of};
use super::given::{data_file, flatten};
use super::random::Stream;
use super::text::{self, Texts};
use super::values::Values;
use crate::data::{Array, BLOCK, Block, Layout, Number, Scalar, SharedBytes, Type};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files::formats;
use crate::host::MachineFault;
use crate::lang::expr::{Binary, Estimate, Expr, Formula, Kind, Target};
use crate::text::human;
use crate::text::human::with_article;

/// Some lanes of every element, all of one type, and their values.
pub struct Part {
    pub lanes: Vec<usize>,
    pub scalar: Scalar,
    pub at: Location,
    pub values: Values,
    /// The elements before the slice. A formula's `i` counts them too; sequences and lists do not.
    skipped: usize,
}

impl Part {
    /// Counts only this part's lanes.
    pub fn block(&self, first: usize, count: usize) -> Result<Block> {
        match &self.values {
            Values::Formula(formula) => formula.block(self.skipped * self.lanes.len() + first, count),
            values => values.block(first, count),
        }
    }

    /// How far a kernel that computes in `scalar` may be off from those values, where they have terms.
    pub fn rounding(&self, first: usize, count: usize, scalar: Scalar) -> Result<Option<Vec<f64>>> {
        Ok(match &self.values {
            Values::Formula(formula) => {
                Some(formula.rounding(self.skipped * self.lanes.len() + first, count, scalar)?)
            }
            Values::Ramp { start, step } => {
                let term = |n: usize| Estimate::term(step.float() * n as f64);
                let sum = |n: usize| Estimate::binary(Binary::Add, Estimate::term(start.float()), term(n));
                Some((first..first + count).map(|n| sum(n).error * scalar.roundoff()).collect())
            }
            _ => None,
        })
    }

    pub fn terms(&self) -> usize {
        self.values.terms()
    }
}

pub struct Recipe {
    pub parts: Vec<Part>,
    ty: Type,
    shape: Vec<usize>,
    /// Those that it gives values for.
    pub elements: Range<usize>,
    warning: Option<Diagnostic>,
}

/// One field of the elements, or the whole of them.
struct Place {
    name: String,
    ty: Type,
    lanes: Vec<usize>,
}

impl Place {
    fn member(&self, field: &str) -> Option<Self> {
        let (lanes, ty) = self.ty.member(field)?;
        Some(Self {
            name: format!("{}.{field}", self.name),
            ty,
            lanes: lanes.into_iter().map(|lane| self.lanes[lane]).collect(),
        })
    }
}

impl Recipe {
    /// `path` is the buffer's name, then any fields that narrow the recipe to part of each element.
    pub fn new(init: &Expr, path: &[&str], ty: &Type, shape: &[usize], context: Context) -> Result<Self> {
        Self::for_slice(init, path, ty, shape, 0..shape.iter().product(), context)
    }

    pub fn for_slice(
        init: &Expr,
        path: &[&str],
        ty: &Type,
        shape: &[usize],
        elements: Range<usize>,
        context: Context,
    ) -> Result<Self> {
        let mut place = Place { name: path[0].to_owned(), ty: ty.clone(), lanes: (0..ty.lanes()).collect() };
        for field in &path[1..] {
            place = place.member(field).ok_or_else(|| no_field(&init.at, &place.ty, field))?;
        }
        let mut recipe =
            Self { parts: Vec::new(), ty: ty.clone(), shape: shape.to_vec(), elements, warning: None };
        recipe.add(init, &place, context)?;
        Ok(recipe)
    }

    /// Equal for two initializers only if they give the same bytes.
    pub fn identity(init: &Expr, name: &str, ty: &Type, shape: &[usize], context: Context) -> u64 {
        let mut hasher = DefaultHasher::new();
        (init.text(), name, ty, shape, context.seed).hash(&mut hasher);
        let env = context.env;
        for function in env.functions.called_by(init) {
            (function.name.spelling(), &function.params, function.body.text()).hash(&mut hasher);
        }
        for name in env.functions.names_in(init) {
            (
                env.values.get(name).map(|value| format!("{value:?}")),
                env.arguments.get(name).map(|array| (&array.ty, &array.bytes[..])),
                env.buffers.get(name).map(|array| array.id),
            )
                .hash(&mut hasher);
        }
        init.files().for_each(|path| context.folder.stamp(path).hash(&mut hasher));
        hasher.finish()
    }

    fn len(&self) -> usize {
        self.elements.len()
    }

    fn part(&self, lanes: Vec<usize>, scalar: Scalar, values: Values, at: &Location) -> Part {
        Part { lanes, scalar, values, at: at.clone(), skipped: self.elements.start }
    }

    fn add(&mut self, init: &Expr, place: &Place, context: Context) -> Result<()> {
        let (Some(scalar), false) = (place.ty.scalar(), matches!(init.kind, Kind::Record(_))) else {
            return self.add_fields(init, place, context);
        };
        let values = self.values(init, place, scalar, context)?;
        self.parts.push(self.part(place.lanes.clone(), scalar, values, &init.at));
        Ok(())
    }

    fn add_fields(&mut self, init: &Expr, place: &Place, context: Context) -> Result<()> {
        let fields =
            || place.ty.fields().iter().filter_map(|field| Some((field, place.member(&field.name)?)));
        match (&init.kind, data_file(init, &place.ty, context).transpose()?) {
            _ if init.texts().is_some() => Err(text::misfit(init, &place.ty)),
            (Kind::Record(stated), _) => stated.iter().try_for_each(|(name, init)| {
                let member = place
                    .member(name.spelling())
                    .ok_or_else(|| no_field(name, &place.ty, name.spelling()))?;
                self.add(init, &member, context)
            }),
            // A list of structs is a struct of lists.
            (Kind::List(items), _) => fields().try_for_each(|(field, member)| {
                let pick = |item: &Expr| match &item.kind {
                    Kind::Record(stated) => stated
                        .iter()
                        .find(|(name, _)| field.names().any(|own| own == name.spelling()))
                        .map(|(_, value)| value.clone())
                        .ok_or_else(|| {
                            item.at
                                .error(format!("`{}` is missing here", field.name))
                                .hint("in a list of structs, each names every field")
                        }),
                    _ => Err(item
                        .at
                        .error(format!("`{}` holds {} structs, not numbers", place.name, place.ty))
                        .hint(format!("name the fields, as in {{{}: [1, 2]}}", field.name))),
                };
                self.add(
                    &Expr {
                        kind: Kind::List(items.iter().map(pick).collect::<Result<_>>()?),
                        at: init.at.clone(),
                    },
                    &member,
                    context,
                )
            }),
            (_, Some(file)) => self.add_records(&file, &init.at, place),
            _ => fields().try_for_each(|(_, member)| self.add(init, &member, context)),
        }
    }

    fn add_records(&mut self, file: &Arc<Array>, at: &Location, place: &Place) -> Result<()> {
        self.check_count(file.lanes(), place, at)?;
        let (layout, width) = (Layout::of(&self.ty), place.lanes.len());
        for (&lane, column) in place.lanes.iter().zip(formats::columns_for(&place.ty, &file.ty)) {
            let numbers = (column..file.lanes()).step_by(width).filter_map(|own| file.get(own));
            check_fit(numbers, layout.scalar(lane), &place.name, at)?;
            let values = Values::Column { array: file.clone(), column, width };
            self.parts.push(self.part(vec![lane], layout.scalar(lane), values, at));
        }
        Ok(())
    }

    fn check_count(&self, given: usize, place: &Place, at: &Location) -> Result<()> {
        let needed = self.len() * place.lanes.len();
        if given == needed {
            return Ok(());
        }
        if self.len() < self.shape.iter().product() {
            let given = human::plural(given, "value");
            let error =
                at.error(format!("this gives {given}, but the slice of `{}` takes {needed}", place.name));
            return Err(error.hint("give one value for each element of the slice"));
        }
        let message = format!(
            "this gives {}, but `{}` is {}[{}] and takes {needed}",
            human::plural(given, "value"),
            place.name,
            with_article(&place.ty),
            human::extent(&self.shape)
        );
        Err(at
            .error(message)
            .hint("make them agree; an `arg` without [LENGTH] takes its length from the values"))
    }

    fn values(&mut self, init: &Expr, place: &Place, scalar: Scalar, context: Context) -> Result<Values> {
        let (env, at) = (context.env, &init.at);
        let (stream, total) = (Stream::new(context.seed, &place.name), self.len() * place.lanes.len());
        if let Some(file) = data_file(init, &place.ty, context).transpose()? {
            self.check_count(file.lanes(), place, at)?;
            if file.ty.scalar() != Some(scalar) {
                check_fit((0..file.lanes()).filter_map(|lane| file.get(lane)), scalar, &place.name, at)?;
            }
            return Ok(Values::Stored(file));
        }
        if let Some(texts) = Texts::of(init, &place.ty, context)? {
            self.warning = self.warning.take().or(texts.warning());
            let shape =
                if self.len() < self.shape.iter().product() { &[self.len()] } else { &self.shape[..] };
            return texts.bytes(&place.name, shape, place.lanes.len()).map(Values::Text);
        }
        let (word, args) = match &init.kind {
            Kind::Name(word) if !env.knows(word) => (word.as_str(), &[][..]),
            Kind::Call(word, args) => (word.as_str(), &args[..]),
            _ => ("", &[][..]),
        };
        let two_numbers = |example: &str, defaults: [usize; 2]| match args {
            [] => Ok(defaults.map(Number::from)),
            [a, b] => Ok([env.number(a)?, env.number(b)?]),
            _ => Err(at.error(format!("`{word}` takes two numbers")).hint(format!("for example: {example}"))),
        };
        Ok(match (word, args) {
            ("zeros", []) => Values::constant(Number::Int(0)),
            ("ones", []) => Values::constant(Number::Int(1)),
            ("iota", []) => Values::Ramp { start: Number::Int(0), step: Number::Int(1) },
            ("permutation", []) => Values::Permutation { stream, len: total },
            ("range", _) => {
                two_numbers("range(START, STEP)", [0, 1]).map(|[start, step]| Values::Ramp { start, step })?
            }
            ("random", _) => uniform(
                stream,
                two_numbers("random(-1, 1)", [0, if scalar.is_float() { 1 } else { 100 }])?,
                scalar,
                at,
            )?,
            ("normal", _) => {
                two_numbers("normal(MEAN, DEVIATION)", [0, 1]).map(|[mean, deviation]| Values::Normal {
                    stream,
                    mean: mean.float(),
                    deviation: deviation.float(),
                    whole: !scalar.is_float(),
                })?
            }
            ("sorted", [inner]) => {
                let unsorted = self.values(inner, place, scalar, context)?;
                let part = self.part(place.lanes.clone(), scalar, unsorted, at);
                let (ty, shape) =
                    (Type::Array(Box::new(Type::Scalar(scalar)), part.lanes.len()), vec![self.len()]);
                let part = Part { lanes: (0..part.lanes.len()).collect(), ..part };
                let (mut array, _) =
                    Self { parts: vec![part], ty, shape, elements: 0..self.len(), warning: None }
                        .fill(&place.name)?;
                scalar.sort(&mut array.bytes);
                Values::Stored(Arc::new(array))
            }
            _ if matches!(init.kind, Kind::List(_)) => {
                let number = |item: &Expr| Ok(with_sign_of(scalar, env.number(item)?, item, env));
                let numbers = flatten(init).into_iter().map(number).collect::<Result<Vec<_>>>()?;
                // The lanes of one element serve for all of them.
                if numbers.len() != place.lanes.len() || numbers.len() == 1 {
                    self.check_count(numbers.len(), place, at)?;
                }
                check_fit(numbers.iter().copied(), scalar, &place.name, at)?;
                Values::List(numbers)
            }
            _ => {
                let formula = Formula::bind(
                    init,
                    env,
                    Some(Target { shape: self.shape.clone(), lanes: place.lanes.len() }),
                )?;
                let converted = formula.constant().map(|number| with_sign_of(scalar, number, init, env));
                match converted {
                    Some(number) if converted != formula.constant() => Values::constant(number),
                    _ => Values::Formula(Box::new(formula)),
                }
            }
        })
    }

    /// The filled buffer, and any warning, as when integers had to wrap round to fit.
    pub fn fill(&self, name: &str) -> Result<(Array, Option<Diagnostic>)> {
        let _span = crate::host::self_timing::span("fill");
        let size = self.len() * self.ty.size();
        let no_memory = |error: std::io::Error| {
            let plain = || Diagnostic::input(error.to_string()).hint("use a smaller length");
            let cause = MachineFault::behind(&error).map_or_else(plain, |fault| Diagnostic::machine(&fault));
            cause.about(format_args!("cannot allocate {} for `{name}`", human::bytes(size as u64)))
        };
        let mut bytes = SharedBytes::new(size).map_err(no_memory)?;
        bytes.prepare_to_write();
        let mut warning = self.warning.clone();
        for part in &self.parts {
            if let Values::Formula(formula) = &part.values {
                check_fit(formula.constant(), part.scalar, name, &part.at)?;
            }
            let wrapped = self.fill_part(part, &mut bytes)?;
            let message = |number| {
                format!(
                    "{number} does not fit the {} values of `{name}`, so it wraps round",
                    part.scalar.name()
                )
            };
            warning = warning.or(wrapped.map(|number| {
                Diagnostic::warning(message(number))
                    .at(&part.at)
                    .hint(format!("if that is meant, write an expression inside {}(…)", part.scalar.name()))
            }));
        }
        Ok((Array::new(self.ty.clone(), self.shape.clone(), bytes), warning))
    }

    /// Stores the values among the bytes of a whole buffer.
    pub fn write_into(&self, bytes: &mut [u8]) -> Result<()> {
        let own = &mut bytes[self.elements.start * self.ty.size()..self.elements.end * self.ty.size()];
        self.parts.iter().try_for_each(|part| self.fill_part(part, own).map(drop))
    }

    /// Returns the first value that wrapped.
    fn fill_part(&self, part: &Part, bytes: &mut [u8]) -> Result<Option<Number>> {
        let layout = Layout::of(&self.ty).select(&part.lanes);
        let elements = ((1 << 20) / layout.stride).max(1);
        let fill_share = |(share, bytes): (usize, &mut [u8])| {
            let (first, lanes) =
                (share * elements * layout.lanes(), bytes.len() / layout.stride * layout.lanes());
            let mut wrapped = None;
            for at in (0..lanes).step_by(BLOCK) {
                let block = part.block(first + at, BLOCK.min(lanes - at))?;
                wrapped = wrapped.or_else(|| first_that_wraps(&block, part.scalar));
                layout.write(bytes, at, &block);
            }
            Ok(wrapped)
        };
        let shares: Vec<Result<Option<Number>>> =
            bytes.par_chunks_mut(elements * layout.stride).enumerate().map(fill_share).collect();
        shares.into_iter().find_map(Result::transpose).transpose()
    }
}

fn no_field(at: &Location, ty: &Type, field: &str) -> Diagnostic {
    at.error(format!("a {ty} has no field `{field}`"))
        .suggest(field, ty.fields().iter().flat_map(|field| field.names()))
}

fn uniform(stream: Stream, [low, high]: [Number; 2], scalar: Scalar, at: &Location) -> Result<Values> {
    let empty = || {
        at.error(format!("there is no {} from {low} up to {high}", scalar.name()))
            .hint("random(LOW, HIGH) leaves out HIGH, which must be greater")
    };
    if scalar.is_float() {
        check_fit([low, high], scalar, "random", at)?;
        let span = high.float() - low.float();
        return if span > 0.0 && span.is_finite() {
            Ok(Values::Floats { stream, low: low.float(), high: high.float(), scalar })
        } else {
            Err(empty())
        };
    }
    let [first, end] = [low, high].map(|bound| bound.exact_int().unwrap_or(bound.float().ceil() as i128));
    if end <= first {
        return Err(empty());
    }
    check_fit([Number::Int(first)], scalar, "random", at).and(check_fit(
        [Number::Int(end - 1)],
        scalar,
        "random",
        at,
    ))?;
    Ok(Values::Integers { stream, low: first, span: end.abs_diff(first) })
}
