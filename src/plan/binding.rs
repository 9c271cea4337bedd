//! Binds one launch site to its kernel: its parameters and its named values.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::buffers::{self, stated_shape};
use super::context::{Notes, PlanContext};
use super::fill;
use super::restated::Site;
use crate::build::{Param, ParamKind, Signature};
use crate::data::{Number, Type};
use crate::diagnostic::Result;
use crate::guess::{self, GuessPreset, Guessed, Scalars};
use crate::lang::expr::{Env, Expr, Value};
use crate::lang::{LaunchSite, Resolver};
use crate::source::usage::KernelUse;
use crate::text::human;

pub struct Binding<'a> {
    pub site: &'a LaunchSite,
    pub signature: &'a Signature,
    replaced: &'a BTreeMap<String, String>,
    pub usage: Arc<KernelUse>,
    pub env: Env,
    /// The size of the problem, which guessed buffers and scalars follow.
    pub extent: Vec<usize>,
    /// Why the extent is what it is, if the global size is not stated.
    pub extent_reason: String,
    pub preset: GuessPreset,
}

impl<'a> Binding<'a> {
    /// `counters` are those of the `repeat`s, which start at 0.
    pub fn new(
        Site { launch: site, signature, replaced }: &'a Site,
        counters: &[&str],
        context: &'a PlanContext,
        notes: &mut Notes,
    ) -> Result<Self> {
        let signature = *signature;
        check_argument_count(site, signature)?;
        let usage = context.program.usage(&site.kernel);
        let dimensions = match site.sizes.local.as_deref() {
            Some(local) if !local.sides.is_empty() => local.sides.len(),
            _ => usage.dimensions.max(required_dimensions(signature)),
        };
        let preset = context.range_correction().preset;
        let alike: Vec<&Signature> = context.relatives().chain([signature]).collect();
        let mut binding = Self {
            site,
            signature,
            replaced,
            usage,
            env: Env::default(),
            extent: guess::free_extent(&alike, context.program, dimensions, preset),
            extent_reason: String::new(),
            preset,
        };
        binding.env.cancel = context.cancel.clone();
        binding.env.enums = context.constants.iter().map(|(name, _)| *name).collect();
        let constants = context.constants.iter().copied();
        binding.env.values.extend(
            constants
                .chain(counters.iter().map(|counter| (*counter, 0)))
                .map(|(name, value)| (name.to_owned(), Value::Number(Number::Int(value)))),
        );
        // A size such as `arg x[n]` may use a scalar that is itself left to be guessed.
        binding.guess_scalars(notes, |binding, name| binding.site.scope.mentions(name));
        binding.resolve_values(context)?;
        binding.settle_extent(context)?;
        binding.guess_scalars(notes, |_, _| true);
        Ok(binding)
    }

    /// Each parameter, with the expression that a positional call gives it.
    pub fn params(&self) -> impl Iterator<Item = (&'a Param, Option<&'a Expr>)> + use<'a> {
        let args = self.site.args.as_deref();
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

    /// The plan's name for the buffer that this step knows as `stated`.
    pub fn planned_name(&self, stated: &'a str) -> &'a str {
        self.replaced.get(stated).map_or(stated, String::as_str)
    }

    fn resolve_values(&mut self, context: &PlanContext) -> Result<()> {
        let scope = &self.site.scope;
        let is_scalar = |name: &&str| {
            context.kind_of(name).is_none_or(|kind| matches!(kind, ParamKind::Value(Type::Scalar(_))))
        };
        let scalars = scope.args.iter().map(|arg| arg.name.spelling()).filter(is_scalar);
        let names: Vec<&str> =
            scope.definitions_in_force().map(|definition| definition.name()).chain(scalars).collect();
        let mut resolver = Resolver::new(scope, &context.spec.picks, self.env.clone());
        // Those that can be worked out now may be needed to size the buffers that the others need.
        let unresolved = names.iter().filter(|name| resolver.resolve(name).is_err()).count();
        if unresolved > 0 || scope.mentions_length() {
            self.fill_self_sized(&mut resolver.env, context)?;
        }
        names.iter().try_for_each(|name| resolver.resolve(name))?;
        self.env = resolver.env;
        Ok(())
    }

    /// `let n = len(x)` and `global len(x)` need the texts, and the buffers whose data gives their length.
    fn fill_self_sized(&self, env: &mut Env, context: &PlanContext) -> Result<()> {
        let scope = &self.site.scope;
        let in_force = scope.args.iter().filter_map(|arg| scope.arg(arg.name.spelling()));
        for arg in in_force.filter(|arg| arg.shape.is_empty() || arg.is_text()) {
            let name = arg.name.spelling();
            let unpassed = || arg.is_text().then(|| ParamKind::Buffer(Some(fill::free_type(arg, env))));
            let kind = context.kind_passed_to(name).or_else(|| context.kind_of(name)).or_else(unpassed);
            let is_sized = arg.shape.iter().all(|side| env.number(side).is_ok());
            let (Some(init), Some(kind @ (ParamKind::Buffer(_) | ParamKind::Image(_))), true) =
                (&arg.init, kind, is_sized)
            else {
                continue;
            };
            let (ty, ..) = buffers::element(&kind, Some(arg), self.usage.param(name))?;
            if let Some(shape) = stated_shape(arg, &ty, env, context)? {
                let (array, _) = fill::make(init, name, &ty, &shape, env, context)?;
                env.buffers.insert(name.to_owned(), array);
            }
        }
        Ok(())
    }

    /// Starts another round of a `repeat`. Values that follow the counter are worked out again.
    pub fn set_counter(&mut self, counter: &str, round: usize, context: &PlanContext) -> Result<()> {
        self.env.values.insert(counter.to_owned(), Value::Number(round.into()));
        let follows =
            self.site.scope.declared_expressions().flat_map(Expr::names).any(|name| name == counter);
        if follows { self.resolve_values(context) } else { Ok(()) }
    }

    fn guess_scalars(&mut self, notes: &mut Notes, wanted: impl Fn(&Self, &str) -> bool) {
        let scalars = Scalars::new(self.signature, &self.extent, self.preset);
        for (param, passed) in self.params() {
            let name = &param.info.name;
            let is_stated = passed.is_some()
                || self.site.scope.arg(name).is_some()
                || self.site.scope.definition(name).is_some()
                || self.env.values.contains_key(name);
            if let ParamKind::Value(Type::Scalar(scalar)) = &param.kind
                && !is_stated
                && wanted(self, name)
            {
                let (value, reason) = scalars.number(name, *scalar, self.usage.param(name));
                notes.guess(Guessed::Scalar { name: name.clone(), value, reason });
                self.env.values.insert(name.clone(), Value::Number(value));
            }
        }
    }
}

fn check_argument_count(site: &LaunchSite, signature: &Signature) -> Result<()> {
    if let (Some(args), Some(at)) = (&site.args, &site.at)
        && args.len() != signature.params.len()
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
