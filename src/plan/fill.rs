//! Fills the inputs, each after those that its initializer reads.

use std::sync::Arc;

use super::buffers::{self, Draft};
use super::context::{Notes, PlanContext};
use super::{Input, PlanError, fit};
use crate::data::{Array, Type};
use crate::diagnostic::{Diagnostic, Result};
use crate::host::limits;
use crate::lang::Scope;
use crate::lang::expr::{Env, Expr};
use crate::lang::init::Recipe;

pub struct Filler<'a> {
    pub drafts: &'a [Draft],
    pub scope: &'a Scope,
    pub context: &'a PlanContext<'a>,
    pub notes: &'a mut Notes,
    /// The bytes of all buffers so far.
    pub total: u64,
    pub open: Vec<String>,
}

impl Filler<'_> {
    /// Puts the buffers that `expr` reads into `env`.
    pub fn fill_inputs_of(&mut self, expr: &Expr, env: &mut Env) -> Result<(), PlanError> {
        for name in env.functions.clone().names_in(expr) {
            if self.open.iter().any(|open| open == name) || self.open.len() > limits::NESTING {
                return Err(expr
                    .at
                    .error(format!("`{name}` is filled from itself"))
                    .hint("an initializer can only read other buffers")
                    .into());
            }
            self.fill(name, env)?;
        }
        Ok(())
    }

    /// Does nothing for a name that is no buffer with contents.
    pub fn fill(&mut self, name: &str, env: &mut Env) -> Result<(), PlanError> {
        let unpassed;
        let draft = match self.drafts.iter().find(|draft| draft.buffer.name == name) {
            // One that no kernel takes may have been filled before its partner gave it a type.
            draft
                if env
                    .buffers
                    .get(name)
                    .is_some_and(|own| draft.is_none_or(|draft| draft.buffer.ty == own.ty)) =>
            {
                return Ok(());
            }
            Some(draft) => draft,
            None => {
                let Some(found) = self.unpassed(name, env)? else { return Ok(()) };
                unpassed = found;
                &unpassed
            }
        };
        let Some(init) = &draft.init else {
            env.outputs.push(name.to_owned());
            return Ok(());
        };
        self.open.push(name.to_owned());
        self.fill_inputs_of(init, env)?;
        self.open.pop();
        let (Draft { buffer, reading, .. }, context) = (draft, self.context);
        let (array, warning) =
            make(init, &reading.name, &buffer.ty, &buffer.shape, &reading.env(env), context)?;
        self.notes.warnings.extend(warning);
        self.notes.inputs.push(Input {
            name: name.to_owned(),
            init: init.clone(),
            reading: reading.clone(),
            contents: array.clone(),
        });
        env.buffers.insert(name.to_owned(), array);
        Ok(())
    }

    /// A buffer that no step of this variant is given, but that an expression reads.
    fn unpassed(&mut self, name: &str, env: &Env) -> Result<Option<Draft>, PlanError> {
        if env.knows(name) || env.formulas.contains_key(name) {
            return Ok(None);
        }
        let Some(draft) = buffers::unpassed(name, self.scope, env, self.context, self.notes)? else {
            return Ok(None);
        };
        fit::buffer(&draft.buffer, &mut self.total, &self.context.program.device)?;
        Ok(Some(draft))
    }
}

pub fn make(
    init: &Expr,
    name: &str,
    ty: &Type,
    shape: &[usize],
    env: &Env,
    context: &PlanContext,
) -> Result<(Arc<Array>, Option<Diagnostic>)> {
    let context = context.init_context(env);
    let (array, mut warning) =
        context.store.get_or_make(Recipe::identity(init, name, ty, shape, context), || {
            Recipe::new(init, &[name], ty, shape, context)?.fill(name)
        })?;
    // The directive may have moved since the warning was made.
    if let Some(warning) = &mut warning {
        warning.location = Some(init.at.clone());
    }
    Ok((array, warning))
}
