//! The numbers of a variant that a key can step.

use super::scope::{Scope, Subject};
use super::site::Stated;
use super::variant::Knob;
use crate::data::{Array, Number, Type};
use crate::lang::expr::{Env, Value};

pub fn all(scope: &Scope, env: &Env, subject: &Subject) -> Vec<Knob> {
    let macros = subject.macro_names();
    let fixed = scope.value_names().into_iter().filter(|name| {
        scope.value(name).and_then(|directive| directive.sweep()).is_some_and(|sweep| !sweep.is_swept)
    });
    let values = fixed.filter_map(|name| {
        Some(Knob {
            word: if macros.contains(&name) { "define" } else { "let" },
            name: name.to_owned(),
            value: env.values.get(name)?.number()?,
        })
    });
    let scalars = env
        .arguments
        .iter()
        .filter(|(name, array)| matches!(array.ty, Type::Scalar(_)) && scope.value(name).is_none());
    let as_stated = |name: &String, array: &Array| {
        env.values
            .get(name)
            .and_then(Value::number)
            .map(|value| if array.layout.scalar(0).is_float() { Number::Float(value.float()) } else { value })
    };
    values
        .chain(scalars.filter_map(|(name, array)| {
            Some(Knob { word: "arg", name: name.clone(), value: as_stated(name, array)? })
        }))
        .collect()
}

/// The knob that the first size of a range follows. A `let` is preferred, as it needs no new build.
pub fn followed_by(range: Stated, knobs: &[Knob]) -> Option<Knob> {
    let used = range.sizes.first()?.names().filter_map(|name| knobs.iter().find(|knob| knob.name == name));
    used.min_by_key(|knob| knob.word == "define").cloned()
}
