//! The numbers of a variant that a key can step.

use crate::data::{Number, Type};
use crate::lang::expr::{Env, Value};
use crate::lang::{Directives, Scope, StatedSize};

/// The directive that sets a knob.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KnobKind {
    Let,
    Define,
    Arg,
}

impl KnobKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Let => "let",
            Self::Define => "define",
            Self::Arg => "arg",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Knob {
    pub kind: KnobKind,
    pub name: String,
    pub value: Number,
}

pub fn all(scope: &Scope, env: &Env, directives: &Directives) -> Vec<Knob> {
    let macros = directives.macro_names();
    let number = |name: &str| env.values.get(name).and_then(Value::number);
    let mut knobs = Vec::new();
    for definition in scope.definitions_in_force().filter(|definition| !definition.is_swept) {
        let name = definition.name();
        let kind = if macros.contains(&name) { KnobKind::Define } else { KnobKind::Let };
        knobs.extend(number(name).map(|value| Knob { kind, name: name.to_owned(), value }));
    }
    for (name, array) in &env.arguments {
        if let (Type::Scalar(scalar), None, Some(value)) = (&array.ty, scope.definition(name), number(name)) {
            let value = if scalar.is_float() { Number::Float(value.float()) } else { value };
            knobs.push(Knob { kind: KnobKind::Arg, name: name.clone(), value });
        }
    }
    knobs
}

/// The knob that the first side of a size follows. A `let` is preferred, as it needs no new build.
pub fn followed_by(size: &StatedSize, knobs: &[Knob]) -> Option<Knob> {
    let used = size.sides.first()?.names().filter_map(|name| knobs.iter().find(|knob| knob.name == name));
    used.min_by_key(|knob| knob.kind == KnobKind::Define).cloned()
}
