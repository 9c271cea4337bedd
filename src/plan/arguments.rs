//! The arguments of a launch that are no buffers: values, local memory and samplers.

use super::binding::Binding;
use super::buffers;
use super::context::{Notes, PlanContext};
use crate::build::{Param, ParamKind};
use crate::data::{Array, Block, SharedBytes, Type};
use crate::device::protocol::{Argument, Sampler};
use crate::diagnostic::{Diagnostic, Result};
use crate::guess::{self, Guessed, PLAIN_SAMPLER, Scalars};
use crate::lang::Arg;
use crate::lang::expr::{Expr, Kind};
use crate::lang::init::{self, Recipe};
use crate::text::human::with_article;

impl Binding<'_> {
    /// That of a by-value argument, and the name that it goes by.
    pub fn initializer<'e>(
        &self,
        param: &'e Param,
        ty: &Type,
        passed: Option<&'e Expr>,
        notes: &mut Notes,
    ) -> Result<(&'e str, Expr)> {
        let name = passed
            .and_then(Expr::name)
            .filter(|name| self.site.scope.arg(name).is_some())
            .unwrap_or(&param.info.name);
        let is_by_name = passed.is_none_or(|passed| passed.name() == Some(name));
        let arg = if is_by_name { self.site.scope.arg(name) } else { None };
        if let Some(arg) = arg.filter(|arg| !arg.shape.is_empty() || arg.init.is_none()) {
            return Err(arg
                .name
                .error(format!("`{}` is {} passed by value, not a buffer", param.info.name, with_article(ty)))
                .hint(format!("write `arg {name} = VALUE`")));
        }
        let stated = arg.filter(|arg| !self.is_outranked(arg)).and_then(|arg| arg.init.as_ref());
        let init = match stated.or(passed).cloned().or_else(|| self.named_value(name)) {
            Some(init) => init,
            None => {
                let value = Scalars::new(self.signature, &self.extent, self.preset).compound(name, ty);
                let init = value.to_expr();
                notes.guess(Guessed::Compound { name: name.to_owned(), value });
                init
            }
        };
        Ok((name, init))
    }

    /// An array of one element. `holder` is the parameter or the buffer that it is for.
    pub fn element(
        &self,
        init: &Expr,
        name: &str,
        holder: &str,
        ty: &Type,
        context: &PlanContext,
    ) -> Result<Array> {
        let no_memory = |error: std::io::Error| Diagnostic::input(error.to_string());
        // The quick route for the thousands of scalars of a long `repeat`. It also keeps `i` a name.
        if let (Type::Scalar(scalar), Ok(number)) = (ty, self.env.number(init)) {
            let number = init::with_sign_of(*scalar, number, init, &self.env);
            init::check_fit([number], *scalar, holder, &init.at)?;
            return Array::from_block(ty.clone(), vec![1], &Block::Mixed(vec![number])).map_err(no_memory);
        }
        if matches!(ty, Type::Scalar(_)) && init.texts().is_some() {
            let error = init.at.error(format!("`{holder}` is one {ty}, not a text"));
            return Err(
                error.hint(r"write a number, or one ASCII character or escape in single quotes: 'a', '\xe9'")
            );
        }
        let (array, _) = Recipe::new(init, &[name], ty, &[1], context.init_context(&self.env))?.fill(name)?;
        Ok(Array::new(ty.clone(), vec![1], SharedBytes::private(&array.bytes).map_err(no_memory)?))
    }

    /// An `arg` wins over a `let` of its name, unless only the `let` is an override or a sweep.
    fn is_outranked(&self, arg: &Arg) -> bool {
        let name = arg.name.spelling();
        let Some(definition) = self.site.scope.definition(name) else { return false };
        let uses_value = arg.init.iter().flat_map(Expr::names).any(|used| used == name);
        (definition.is_swept || definition.is_override) && !uses_value && !arg.is_override
    }

    /// The name as an expression, if a `let`, a counter or a guess has given it a value.
    fn named_value(&self, name: &str) -> Option<Expr> {
        if !self.env.values.contains_key(name) && !self.env.formulas.contains_key(name) {
            return None;
        }
        let at = self
            .site
            .scope
            .definition(name)
            .map_or_else(|| guess::unwritten_place(name), |definition| definition.at.clone());
        Some(Expr { kind: Kind::Name(name.to_owned()), at })
    }

    /// The size of an element of local memory, and the sides of their array.
    pub fn local_shape(
        &self,
        param: &Param,
        passed: Option<&Expr>,
        group: usize,
        context: &PlanContext,
        notes: &mut Notes,
    ) -> Result<(usize, Vec<Expr>)> {
        let name = passed.and_then(Expr::name).unwrap_or(&param.info.name);
        let is_length = |name: &str| self.env.knows(name) || self.env.formulas.contains_key(name);
        let arg = self.site.scope.arg(name);
        let (ty, ..) = buffers::element(&param.kind, arg, self.usage.param(name))?;
        let sides: Vec<&Expr> = match (arg, passed.filter(|passed| passed.name().is_none_or(is_length))) {
            (_, Some(length)) => vec![length],
            (Some(arg), _) if arg.init.is_some() => {
                return Err(arg
                    .name
                    .error(format!("`{name}` is local memory, which cannot be initialized"))
                    .hint(format!("give only its size: `arg {name}[LENGTH]`")));
            }
            (arg, _) => arg.iter().flat_map(|arg| &arg.shape).collect(),
        };
        if sides.is_empty() {
            let count = self
                .signature
                .params
                .iter()
                .filter(|param| matches!(param.kind, ParamKind::Local(_)))
                .count();
            let len = guess::local_length(group, ty.size(), count, self.signature, &context.program.device);
            notes.guess(Guessed::LocalMemory { name: name.to_owned(), length: len });
            return Ok((
                ty.size(),
                vec![Expr { kind: Kind::Number(len.into()), at: guess::unwritten_place(name) }],
            ));
        }
        Ok((ty.size(), sides.into_iter().cloned().collect()))
    }

    pub fn sampler(&self, param: &Param, passed: Option<&Expr>, notes: &mut Notes) -> Result<Argument> {
        let name = passed.and_then(Expr::name).unwrap_or(&param.info.name);
        match self.site.scope.arg(name).and_then(|arg| arg.init.as_ref()).or(passed) {
            Some(init) => read_sampler(name, init).map(Argument::Sampler),
            None => {
                notes.guess(Guessed::Sampler { name: name.to_owned() });
                Ok(Argument::Sampler(Guessed::SAMPLER))
            }
        }
    }
}

fn read_sampler(name: &str, init: &Expr) -> Result<Sampler> {
    let Some(words) = init.call_of("sampler") else {
        return Err(init.at.error(format!("`{name}` is a sampler")).hint(format!("write {PLAIN_SAMPLER}")));
    };
    let mut sampler = Guessed::SAMPLER;
    for word in words {
        match word.text() {
            filter @ ("nearest" | "linear") => sampler.linear = filter == "linear",
            coordinates @ ("normalized" | "unnormalized") => sampler.normalized = coordinates == "normalized",
            other => {
                let known = ["nearest", "linear", "normalized", "unnormalized"]
                    .into_iter()
                    .chain(Sampler::ADDRESSING);
                let unknown =
                    || word.at.error(format!("a sampler has no setting `{other}`")).suggest(other, known);
                sampler.addressing =
                    Sampler::ADDRESSING.iter().position(|mode| *mode == other).ok_or_else(unknown)?;
            }
        }
    }
    if Sampler::ADDRESSING[sampler.addressing].ends_with("repeat") && !sampler.normalized {
        return Err(init
            .at
            .error("a sampler can only repeat with normalized coordinates")
            .hint("add `normalized`"));
    }
    Ok(sampler)
}
