//! Binds one launch site to its kernel: its parameters and its named values.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::buffers::{self, stated_shape};
use super::context::{Notes, PlanContext};
use super::fill;
use super::restated::Site;
use crate::build::{Param, ParamKind, Signature};
use crate::data::{Number, Type};
use crate::device::protocol::Space;
use crate::diagnostic::{Diagnostic, Result};
use crate::guess::{self, GuessPreset, Guessed, Scalars};
use crate::lang::expr::{Env, Expr, Kind, Value};
use crate::lang::{DefinitionKind, LaunchSite, Passed, Resolver};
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
        check_arguments(site, signature)?;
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

    /// Each parameter, with the expression that the call gives it.
    pub fn params(&self) -> impl Iterator<Item = (&'a Param, Option<&'a Expr>)> + use<'a> {
        let (site, params) = (self.site, self.signature.params.iter().enumerate());
        params.map(move |(at, param)| (param, site.passed(at, &param.info.name)))
    }

    /// The name of the buffer that a memory parameter is given, or points into. `None` for a null pointer.
    pub fn buffer_name(&self, param: &'a Param, passed: Option<&'a Expr>) -> Result<Option<&'a str>> {
        let (own, ty) = (&param.info.name, &param.info.type_name);
        let is_pointer = matches!(param.kind, ParamKind::Buffer(_));
        let name = match passed {
            None => Some(own.as_str()),
            Some(passed) if is_pointer && passed.name().is_none() => passed
                .base()
                .name()
                .filter(|name| !self.env.values.contains_key(*name) && !passed.base().is_null()),
            Some(passed) => passed.name(),
        };
        let null = name.and_then(|name| self.site.scope.arg(name)?.init.as_ref()).into_iter().chain(passed);
        match (name, null.into_iter().find(|expr| expr.is_null())) {
            (_, Some(_)) if is_pointer => Ok(None),
            (Some(name), None) => Ok(Some(name)),
            (_, null) => {
                let error = Diagnostic::input(format!("`{own}` is a {ty}, so it takes a buffer's name"));
                Err(error.at(null.or(passed).map(|expr| &expr.at)).hint(match is_pointer {
                    true => "declare one with `arg NAME[LENGTH]`, and pass NAME, NAME + OFFSET or NULL",
                    false => "declare one with `arg NAME[LENGTH]`",
                }))
            }
        }
    }

    pub fn may_change(&self, param: &Param) -> bool {
        let used = self.usage.param(&param.info.name);
        // `const` can be cast away.
        let may_cast = used.recast && param.info.space != Space::Constant;
        !param.info.is_read_only || used.written || may_cast
    }

    /// Whether an `arg` or a parameter makes a buffer of a name that has no other value.
    pub fn is_buffer(&self, name: &str, context: &PlanContext) -> bool {
        let is_declared = || self.site.scope.arg(name).is_some() && !self.env.formulas.contains_key(name);
        self.env.buffers.contains_key(name)
            || !self.env.knows(name)
                && context.kind_of(name).map_or_else(is_declared, |kind| buffers::is_memory(&kind))
    }

    /// What a `let` or a scalar `arg` says of a name that has a value.
    pub fn stated_value(&self, name: &str) -> Option<&'a Expr> {
        let scope = &self.site.scope;
        match scope.definition(name) {
            _ if !self.env.values.contains_key(name) => None,
            Some(definition) if definition.is_swept => None,
            Some(definition) => definition.values.first(),
            None => scope.arg(name)?.init.as_ref(),
        }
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
        let resolved: Vec<_> = names.iter().map(|name| resolver.resolve(name)).collect();
        self.env = resolver.env;
        for (name, resolved) in names.into_iter().zip(resolved) {
            match self.formula(name, context) {
                Some(formula) => drop(self.env.formulas.insert(name.to_owned(), formula.clone())),
                None => resolved?,
            }
        }
        Ok(())
    }

    /// What a `let` or a scalar `arg` says, if it has no value for want of a buffer's.
    fn formula(&self, name: &str, context: &PlanContext) -> Option<&'a Expr> {
        let scope = &self.site.scope;
        let own = match scope.definition(name) {
            _ if self.env.values.contains_key(name) => return None,
            Some(own) if own.kind == DefinitionKind::Let && !own.is_swept => own.values.first()?,
            Some(_) => return None,
            None => scope.arg(name).filter(|arg| arg.shape.is_empty())?.init.as_ref()?,
        };
        let is_unfilled = |read: &&str| !self.env.knows(read) && self.is_buffer(read, context);
        (!matches!(own.kind, Kind::List(_) | Kind::Record(_))
            && scope.names_behind(own).iter().any(is_unfilled))
        .then_some(own)
    }

    /// `let n = len(x)` and `global len(x)` need the texts, and the buffers whose data gives their length.
    fn fill_self_sized(&self, env: &mut Env, context: &PlanContext) -> Result<()> {
        let scope = &self.site.scope;
        let in_force = scope.args.iter().filter_map(|arg| scope.arg(arg.name.spelling()));
        for arg in in_force.filter(|arg| arg.shape.is_empty() || arg.is_text()) {
            let name = arg.name.spelling();
            let unpassed = || (!env.knows(name)).then(|| buffers::free_kind(arg, env));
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

fn check_arguments(site: &LaunchSite, signature: &Signature) -> Result<()> {
    let (Some(Passed { in_order, named }), Some(at)) = (site.args.as_deref(), &site.at) else {
        return Ok(());
    };
    let params: Vec<&str> = signature.params.iter().map(|param| param.info.name.as_str()).collect();
    if in_order.len() > params.len() || named.is_empty() && in_order.len() < params.len() {
        let count = human::plural(params.len(), "argument");
        let error =
            at.error(format!("`{}` takes {count}, not {}", site.kernel, in_order.len() + named.len()));
        return Err(error.hint(format!("they are: {}", human::join(params, ", "))));
    }
    let mut given = params[..in_order.len()].to_vec();
    for (name, _) in named {
        let word = name.spelling();
        if !params.contains(&word) {
            return Err(name
                .error(format!("`{}` has no parameter `{word}`", site.kernel))
                .suggest(word, params));
        }
        if given.contains(&word) {
            return Err(name.error(format!("`{word}` is given twice")).hint("leave one out"));
        }
        given.push(word);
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
