//! Tells which of a step's expressions have to wait for the run, and makes formulas of those.
//!
//! One waits if it reads a buffer, or the counter of a loop whose rounds only the run will tell. The step is
//! planned with a stand-in for it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::binding::Binding;
use super::buffers;
use super::context::{Notes, PlanContext};
use super::pass_buffers::PassBuffers;
use crate::data::{Array, Number, Type};
use crate::device::protocol::{Step, StepFormula, Target};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::lang::expr::{Env, Expr, Kind, Staged, Term, Unknowns};
use crate::lang::init;

pub struct Deferrer<'a> {
    pub context: &'a PlanContext<'a>,
    pub notes: &'a mut Notes,
    pub buffers: PassBuffers<'a>,
    /// Those that some step of either pass may change.
    changing: &'a BTreeSet<String>,
    /// The counters whose values only the run will tell.
    pub counters: Vec<String>,
    /// Whether a step may have run by now.
    pub has_begun: bool,
    pub places: Vec<Location>,
    /// Those of the step in hand.
    pending: Vec<(Target, StepFormula)>,
    outlines: BTreeMap<String, Arc<Array>>,
}

impl<'a> Deferrer<'a> {
    pub fn new(
        context: &'a PlanContext<'a>,
        notes: &'a mut Notes,
        buffers: PassBuffers<'a>,
        changing: &'a BTreeSet<String>,
    ) -> Self {
        Self {
            context,
            notes,
            buffers,
            changing,
            counters: Vec::new(),
            has_begun: false,
            places: Vec::new(),
            pending: Vec::new(),
            outlines: BTreeMap::new(),
        }
    }

    /// The step with all that has been deferred since the last one.
    pub fn complete(&mut self, step: Step) -> Step {
        match std::mem::take(&mut self.pending) {
            formulas if formulas.is_empty() => step,
            formulas => Step::Deferred(Box::new(step), formulas),
        }
    }

    /// Whether some of this argument of the step in hand, or of its element, is deferred.
    pub fn has_deferred(&self, position: Option<usize>) -> bool {
        let is_own =
            |target: &Target| matches!(target, Target::Lanes { argument, .. } if *argument == position);
        self.pending.iter().any(|(target, _)| is_own(target))
    }

    /// The position of some text among the pass's places.
    pub fn place(&mut self, at: &Location) -> usize {
        self.places.iter().position(|known| known == at).unwrap_or_else(|| {
            self.places.push(at.clone());
            self.places.len() - 1
        })
    }

    /// An expression that has a value now, or `None` if the value is to go to its `target` later.
    pub fn number(&mut self, binding: &Binding, expr: &Expr, target: Target) -> Result<Option<Expr>> {
        let is_of_fill = matches!(target, Target::Lanes { argument: None, .. });
        match self.stage(binding, expr, !is_of_fill)? {
            None => Ok(Some(expr.clone())),
            Some(Staged::Known(number)) => Ok(Some(expr.replaced_by(number))),
            Some(Staged::Deferred(term)) => {
                let formula = StepFormula { place: self.place(&expr.at), term };
                self.pending.push((target, formula));
                Ok(None)
            }
        }
    }

    /// The count or the test of a loop.
    pub fn formula(&mut self, binding: &Binding, expr: &Expr) -> Result<StepFormula> {
        let term = match self.stage(binding, expr, false)? {
            None => Term::number(binding.env.number(expr)?),
            Some(Staged::Known(number)) => Term::number(number),
            Some(Staged::Deferred(term)) => term,
        };
        Ok(StepFormula { place: self.place(&expr.at), term })
    }

    /// A by-value argument, or without one a fill's element. It has zeros for the lanes that are deferred.
    pub fn element(
        &mut self,
        binding: &Binding,
        init: &Expr,
        ty: &Type,
        argument: Option<usize>,
    ) -> Result<Expr> {
        let (Type::Scalar(scalar) | Type::Vector(scalar, _)) = *ty else {
            return self.refuse_in_struct(binding, init).map(|()| init.clone());
        };
        let mut lanes = |expr: &Expr, lanes: std::ops::Range<usize>| {
            let bytes = lanes.start * scalar.size()..lanes.end * scalar.size();
            let known = self.number(binding, expr, Target::Lanes { argument, bytes, scalar })?;
            Ok(known.unwrap_or_else(|| expr.replaced_by(Number::Int(0))))
        };
        let whole = match &init.kind {
            Kind::List(_) => None,
            _ => Some(lanes(init, 0..ty.lanes())),
        };
        let items: Vec<Expr> = match whole {
            None => init::flatten(init).into_iter().cloned().collect(),
            // It may be a whole vector, such as an element of a buffer.
            Some(Err(_)) if ty.lanes() > 1 => (0..ty.lanes()).map(|lane| init.indexed(lane)).collect(),
            Some(whole) => return whole,
        };
        if items.len() != ty.lanes() {
            return self.refuse_in_struct(binding, init).map(|()| init.clone());
        }
        let items = items.iter().enumerate().map(|(lane, item)| lanes(item, lane..lane + 1));
        Ok(Expr { kind: Kind::List(items.collect::<Result<_>>()?), at: init.at.clone() })
    }

    fn refuse_in_struct(&mut self, binding: &Binding, init: &Expr) -> Result<()> {
        if matches!(init.kind, Kind::List(_) | Kind::Record(_)) {
            return init.children().into_iter().try_for_each(|part| self.refuse_in_struct(binding, part));
        }
        let is_changing =
            binding.site.scope.names_behind(init).iter().any(|name| self.changing.contains(*name));
        match self.stage(binding, init, true) {
            Ok(None | Some(Staged::Known(_))) => Ok(()),
            Err(_) if !is_changing => Ok(()),
            _ => Err(init
                .at
                .error("only a scalar or a vector can be worked out as the steps run")
                .hint("pass this as a parameter of its own, or let the kernel read the buffer")),
        }
    }

    /// Gives a buffer that no kernel of the variant takes its draft, if an `arg` declares one.
    pub fn declare(&mut self, binding: &Binding, name: &str) -> Result<bool> {
        if self.buffers.draft(name).is_none() {
            let draft = buffers::unpassed(name, &binding.site.scope, &binding.env, self.context, self.notes)?;
            self.buffers.drafts.extend(draft);
        }
        Ok(self.buffers.draft(name).is_some())
    }

    /// `None` if the binding's own values settle it. That has the `arg` lines of a launch, so for any other step
    /// those in force are looked up.
    fn stage(&mut self, binding: &Binding, expr: &Expr, is_of_launch: bool) -> Result<Option<Staged>> {
        let (scope, mut restated) = (&self.context.spec.template.scope, BTreeMap::new());
        let mut names = binding.site.scope.names_behind(expr);
        for name in
            names.clone().into_iter().filter(|name| !is_of_launch && self.buffers.draft(name).is_none())
        {
            if let Some(own) = scope.restated_at(name, &expr.at) {
                names.extend(scope.names_behind(own));
                restated.insert(name.to_owned(), own.clone());
            }
        }
        let is_open = |name: &&str| {
            self.is_counter(name)
                || binding.env.formulas.contains_key(*name)
                || binding.is_buffer(name, self.context)
                || self.buffers.draft(name).is_some()
        };
        if restated.is_empty() && !names.iter().any(is_open) {
            return Ok(None);
        }
        let mut env = binding.env.clone();
        let mut unknowns = Unknowns { counters: self.counters.clone(), buffers: BTreeSet::new() };
        for &name in names.iter().filter(|name| !restated.contains_key(**name)) {
            if let Some(own) = binding.stated_value(name).filter(|own| self.varies(binding, name, own)) {
                env.formulas.insert(name.to_owned(), own.clone());
            }
            let is_buffer = self.buffers.draft(name).is_some()
                || binding.is_buffer(name, self.context) && self.declare(binding, name)?;
            if is_buffer && (self.changing.contains(name) || !env.buffers.contains_key(name)) {
                env.buffers.insert(name.to_owned(), self.outline(name)?);
                unknowns.buffers.insert(name.to_owned());
            }
        }
        env.formulas.extend(restated);
        for name in names.iter().filter(|name| !env.formulas.contains_key(**name)) {
            self.warn_if_stale(binding, name, &env, &unknowns);
        }
        let position = &mut |name: &str| {
            let named = self.buffers.position_of_only(name, &expr.at)?;
            self.buffers.actual_mut(named).usage.read = true;
            Ok(named)
        };
        env.stage(expr, &unknowns, position).map(Some)
    }

    fn is_counter(&self, name: &str) -> bool {
        self.counters.iter().any(|counter| counter == name)
    }

    /// Whether the value that a `let` or an `arg` has been given is only that of the start.
    pub fn varies(&self, binding: &Binding, name: &str, own: &Expr) -> bool {
        let scope = &binding.site.scope;
        let reads_afresh = |name: &str| {
            let init = scope.arg(name).filter(|arg| arg.is_among_steps).and(binding.stated_value(name));
            init.is_some_and(|init| scope.names_behind(init).iter().any(|read| self.changing.contains(*read)))
        };
        reads_afresh(name)
            || scope.names_behind(own).iter().any(|used| self.is_counter(used) || reads_afresh(used))
    }

    /// A value that can be worked out from a list or a file is so before the run, which may surprise.
    fn warn_if_stale(&mut self, binding: &Binding, name: &str, env: &Env, unknowns: &Unknowns) {
        let Some(own) = binding.stated_value(name).filter(|_| self.has_begun) else { return };
        let Some(buffer) = own.names().find(|read| self.changing.contains(*read)) else { return };
        if matches!(env.stage(own, unknowns, &mut |_| Ok(0)), Ok(Staged::Deferred(_))) {
            let warning =
                Diagnostic::warning(format!("`{name}` is taken from `{buffer}` as that is before the run"))
                    .at(&own.at)
                    .hint(format!(
                        "to follow what the steps make of it, write `{}` in the step itself",
                        own.text()
                    ));
            self.notes.warn_once(warning);
        }
    }

    /// That of the buffer which now has the name.
    fn outline(&mut self, name: &str) -> Result<Arc<Array>> {
        let buffer = self.buffers.holder_of(name).expect("it has been declared");
        if !self.outlines.contains_key(&buffer.name) {
            let outline = Array::outline(buffer.ty.clone(), buffer.shape.clone());
            self.outlines.insert(
                buffer.name.clone(),
                outline.map_err(|error| Diagnostic::input(error.to_string()))?.into(),
            );
        }
        Ok(self.outlines[&buffer.name].clone())
    }
}
