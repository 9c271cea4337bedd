//! Binds one launch site to its kernel: its named values and its NDRange.

use std::sync::Arc;

use super::buffers::{self, stated_shape};
use super::guess::{self, Scalars, Tactic};
use super::materials::{Materials, Notes};
use super::scope::Scope;
use super::site::{Site, Stated};
use super::values::Resolver;
use crate::build::{Param, ParamKind, Signature};
use crate::data::{Number, Type};
use crate::diagnostic::Result;
use crate::lang::expr::{Env, Expr, Value};
use crate::source::scan::KernelUse;
use crate::text::human;

pub struct Binding<'a> {
    pub site: &'a Site<'a>,
    pub signature: &'a Signature,
    pub usage: Arc<KernelUse>,
    pub scope: Scope<'a>,
    pub env: Env,
    /// The size of the problem, which guessed buffers and scalars follow.
    pub extent: Vec<usize>,
    /// Why the extent is what it is, if the global size is not stated.
    reason: String,
    tactic: Tactic,
}

/// Global size, local size and offset.
pub type Range = (Vec<usize>, Option<Vec<usize>>, Option<Vec<usize>>);

fn sizes(stated: Stated, env: &Env, least: usize, what: &str) -> Result<Vec<usize>> {
    stated.sizes.iter().map(|size| env.count(size, least, what)).collect()
}

impl<'a> Binding<'a> {
    /// `counters` are those of the `repeat`s, which start at 0.
    pub fn new(
        site: &'a Site<'a>,
        signature: &'a Signature,
        counters: &[&str],
        materials: &'a Materials,
        notes: &mut Notes,
    ) -> Result<Self> {
        check_argument_count(site, signature)?;
        let (usage, scope) = (
            materials.program.usage(site.kernel),
            materials.sketch.scope(materials.subject, Some(site.kernel)),
        );
        let dimensions = site
            .local
            .map(|local| local.sizes.len())
            .filter(|&len| len > 0)
            .unwrap_or(usage.dimensions.max(required_dimensions(signature)));
        let mut binding = Self {
            site,
            signature,
            usage,
            scope,
            env: Env::default(),
            extent: guess::free_extent(signature, dimensions, materials),
            reason: String::new(),
            tactic: materials.approach().tactic,
        };
        binding.env.cancel = materials.cancel.clone();
        let constants =
            materials.program.outline.constants.iter().map(|(name, value)| (name.as_str(), *value));
        binding.env.values.extend(
            constants
                .chain(counters.iter().map(|counter| (*counter, 0)))
                .map(|(name, value)| (name.to_owned(), Value::Number(Number::Int(value)))),
        );
        // A size such as `arg x[n]` may use a scalar that is itself left to be guessed.
        binding.guess_scalars(notes, |binding, name| binding.scope.mentions(name));
        binding.resolve_values(materials)?;
        binding.settle_extent(materials)?;
        binding.guess_scalars(notes, |_, _| true);
        Ok(binding)
    }

    /// Each parameter, with the expression that a positional call gives it.
    pub fn params(&self) -> impl Iterator<Item = (&'a Param, Option<&'a Expr>)> + use<'a> {
        let args = self.site.args;
        self.signature.params.iter().enumerate().map(move |(at, param)| (param, args.map(|args| &args[at])))
    }

    /// The name of the buffer that a memory parameter is given.
    pub fn buffer_name(param: &'a Param, passed: Option<&'a Expr>) -> Result<&'a str> {
        let Some(passed) = passed else { return Ok(&param.info.name) };
        passed.name().ok_or_else(|| {
            passed
                .at
                .error(format!(
                    "`{}` is a {}, so it takes a buffer's name",
                    param.info.name, param.info.type_name
                ))
                .hint("declare one with `arg NAME[LENGTH]`")
        })
    }

    fn resolve_values(&mut self, materials: &Materials) -> Result<()> {
        let scope = self.scope.clone();
        let scalars = scope.0.iter().filter_map(|directive| directive.arg()).map(|arg| arg.name.spelling());
        let is_scalar = |name: &&str| {
            materials.kind_of(name).is_none_or(|kind| matches!(kind, ParamKind::Value(Type::Scalar(_))))
        };
        let names: Vec<&str> = scope.value_names().into_iter().chain(scalars.filter(is_scalar)).collect();
        let mut resolver = Resolver::new(&scope, &materials.sketch.picks, self.env.clone());
        if names.iter().filter(|name| resolver.resolve(name).is_err()).count() > 0 || scope.mentions_length()
        {
            self.fill_self_sized(&mut resolver.env, materials)?;
        }
        names.iter().try_for_each(|name| resolver.resolve(name))?;
        self.env = resolver.env;
        Ok(())
    }

    /// `let n = len(x)` and `global len(x)` need the buffers whose data gives their length.
    fn fill_self_sized(&self, env: &mut Env, materials: &Materials) -> Result<()> {
        let scope = &self.scope;
        for arg in scope
            .0
            .iter()
            .filter_map(|directive| scope.arg(directive.arg()?.name.spelling()))
            .filter(|arg| arg.shape.is_empty())
        {
            let name = arg.name.spelling();
            let (Some(init), Some(kind @ (ParamKind::Buffer(_) | ParamKind::Image(_)))) =
                (&arg.init, materials.kind_of(name))
            else {
                continue;
            };
            let (ty, ..) = buffers::element(&kind, Some(arg), self.usage.param(name))?;
            if let Some(shape) = stated_shape(arg, &ty, env, materials)? {
                let (array, _) = buffers::make(init, name, &ty, &shape, env, materials)?;
                env.buffers.insert(name.to_owned(), array);
            }
        }
        Ok(())
    }

    /// Starts another round of a `repeat`. Values that follow the counter are worked out again.
    pub fn set_counter(&mut self, counter: &str, round: usize, materials: &Materials) -> Result<()> {
        self.env.values.insert(counter.to_owned(), Value::Number(round.into()));
        let follows = self
            .scope
            .0
            .iter()
            .filter(|directive| directive.sweep().is_some() || directive.arg().is_some())
            .flat_map(|directive| directive.expressions())
            .any(|expr| expr.names().any(|name| name == counter));
        if follows { self.resolve_values(materials) } else { Ok(()) }
    }

    fn settle_extent(&mut self, materials: &Materials) -> Result<()> {
        if let Some(global) = self.site.global {
            self.extent = sizes(global, &self.env, 1, "a global size")?;
            return Ok(());
        }
        let (mut scalars, mut shapes) = (Vec::new(), Vec::new());
        for (param, passed) in self.params() {
            let name = param.info.name.as_str();
            match &param.kind {
                ParamKind::Value(Type::Scalar(scalar)) if !scalar.is_float() => {
                    let stated = passed
                        .or(self.scope.arg(name).and_then(|arg| arg.init.as_ref()))
                        .and_then(|expr| self.env.number(expr).ok());
                    scalars.extend(
                        stated
                            .or_else(|| self.env.values.get(name)?.number())
                            .and_then(|value| usize::try_from(value.int()).ok())
                            .map(|value| (name, value)),
                    );
                }
                ParamKind::Buffer(_) | ParamKind::Image(_) => {
                    let Some(arg) = self.scope.arg(Self::buffer_name(param, passed)?) else { continue };
                    let (ty, ..) = buffers::element(&param.kind, Some(arg), self.usage.param(name))?;
                    shapes.extend(
                        stated_shape(arg, &ty, &self.env, materials)?
                            .map(|shape| (arg.name.spelling(), shape, self.usage.param(name))),
                    );
                }
                _ => {}
            }
        }
        // A work-item usually writes one element, unless it only adds to a total.
        let len = |shape: &[usize]| shape.iter().fold(1usize, |len, &side| len.saturating_mul(side));
        let best =
            shapes.iter().filter(|(_, shape, _)| len(shape) < 1 << 48).max_by_key(|(_, shape, used)| {
                (used.written && !used.atomic && !self.usage.uses_groups, len(shape))
            });
        (self.extent, self.reason) = guess::extent(
            &self.usage,
            &self.extent,
            &scalars,
            best.filter(|(_, shape, used)| !used.atomic || len(shape) > 256)
                .map(|(name, shape, _)| (*name, &shape[..])),
        );
        Ok(())
    }

    fn guess_scalars(&mut self, notes: &mut Notes, wanted: impl Fn(&Self, &str) -> bool) {
        let scalars = Scalars::new(self.signature, &self.extent, self.tactic);
        for (param, passed) in self.params() {
            let name = &param.info.name;
            let is_stated = passed.is_some()
                || self.scope.arg(name).is_some()
                || self.scope.value(name).is_some()
                || self.env.values.contains_key(name);
            if let (ParamKind::Value(Type::Scalar(scalar)), false) =
                (&param.kind, is_stated || !wanted(self, name))
            {
                let (value, reason) = scalars.number(name, *scalar, self.usage.param(name));
                notes.guess(format!("{name}: {value}, {reason}"), format!("arg {name} = {value}"));
                self.env.values.insert(name.clone(), Value::Number(value));
            }
        }
    }

    pub fn range(&self, materials: &Materials, notes: &mut Notes) -> Result<Range> {
        let (site, env) = (self.site, &self.env);
        let mut global =
            site.global.map_or(Ok(self.extent.clone()), |global| sizes(global, env, 1, "a global size"))?;
        let mut guessed = |word: &str, sizes: &[usize], reason: &str| {
            notes.guess(
                format!("{word}: {}, {reason}", human::join(sizes, "×")),
                format!("{word} {}", human::join(sizes, ", ")),
            )
        };
        let stated = site
            .local
            .filter(|local| !local.sizes.is_empty())
            .map(|local| sizes(local, env, 1, "a local size"))
            .transpose()?;
        // Some runtimes refuse to pick a size themselves when the kernel requires one.
        let required = self
            .signature
            .info
            .required_group
            .map(|sides| (sides[..global.len()].to_vec(), "from reqd_work_group_size"));
        let by_use = || {
            guess::local_size(&self.usage, self.signature, &global, materials)
                .filter(|_| site.local.is_none())
        };
        let local = stated.or_else(|| {
            required
                .or_else(by_use)
                .inspect(|(local, reason)| guessed("local", local, reason))
                .map(|(local, _)| local)
        });
        let mut offset = site.offset.map(|offset| sizes(offset, env, 0, "an offset")).transpose()?;
        if site.global.is_none() {
            let reason = if self.usage.is_serial {
                global.fill(1);
                "as the kernel asks for no id"
            } else {
                &self.reason
            };
            global
                .iter_mut()
                .zip(local.iter().flatten())
                .for_each(|(side, &local)| *side = side.checked_next_multiple_of(local).unwrap_or(*side));
            guessed("global", &global, reason);
            let margin = materials.approach().margin;
            if offset.is_none() && margin > 0 {
                guessed(
                    "offset",
                    offset.insert(vec![margin; global.len()]),
                    "as the kernel reaches before its own element",
                );
            }
        }
        Ok((global, local, offset))
    }
}

fn check_argument_count(site: &Site, signature: &Signature) -> Result<()> {
    if let Some((args, at)) = site.args.zip(site.at).filter(|(args, _)| args.len() != signature.params.len())
    {
        let names = human::join(signature.params.iter().map(|param| &param.info.name), ", ");
        return Err(at
            .error(format!(
                "`{}` takes {}, not {}",
                site.kernel,
                human::plural(signature.params.len(), "argument"),
                args.len()
            ))
            .hint(format!("they are: {names}")));
    }
    Ok(())
}

fn required_dimensions(signature: &Signature) -> usize {
    signature
        .info
        .required_group
        .and_then(|sides| sides.iter().rposition(|&side| side > 1))
        .map_or(1, |last| last + 1)
}
