//! What the words of an initializer mean, where an `arg` further down gives some of them anew.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::lang::expr::{Env, Value};

#[derive(Clone, Debug)]
pub struct Reading {
    /// The buffer's name as it is written, which seeds its random values.
    pub name: String,
    /// Those of the first step that takes the buffer; none if they are those of the last step too.
    pub values: BTreeMap<String, Value>,
}

impl Reading {
    /// `last` is what the names mean to the last step.
    pub fn env<'a>(&self, last: &'a Env) -> Cow<'a, Env> {
        let mut env = Cow::Borrowed(last);
        for (name, value) in self.values.iter().filter(|(name, value)| last.values.get(*name) != Some(value))
        {
            env.to_mut().values.insert(name.clone(), value.clone());
            env.to_mut().arguments.remove(name);
        }
        env
    }
}
