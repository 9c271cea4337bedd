//! What a rule has found, before it is weighed against the rest.

use crate::diagnostic::Location;
use crate::results::profile::{AccessProfile, Advice, Cause};

pub struct Finding {
    pub advice: Advice,
    /// The modelled cost that the fix would save.
    pub waste: f64,
    /// The declaration of the array that it is about.
    array: Option<Location>,
}

impl Finding {
    pub fn new(at: &Location, cause: Cause, waste: f64, message: String, hint: String) -> Self {
        Self { advice: Advice { at: at.clone(), cause, message, hint }, waste, array: None }
    }

    pub fn of_access(
        access: &AccessProfile,
        cause: Cause,
        waste: f64,
        message: String,
        hint: String,
    ) -> Self {
        let array = access.array.as_ref().map(|array| array.declared_at.clone());
        Self { array, ..Self::new(&access.at, cause, waste, message, hint) }
    }

    pub fn shares_line(&self, other: &Self) -> bool {
        let (own, other) = (&self.advice, &other.advice);
        own.cause == other.cause && own.at.is_on_line_of(&other.at)
    }

    pub fn repeats(&self, other: &Self) -> bool {
        let (own, told) = (&self.advice, &other.advice);
        self.shares_fix(other)
            && (&own.at.file, &own.message, &own.hint) == (&told.at.file, &told.message, &told.hint)
    }

    pub fn shares_fix(&self, other: &Self) -> bool {
        self.advice.cause == other.advice.cause && self.array == other.array
    }
}

pub fn array_name(access: &AccessProfile) -> String {
    access.array.as_ref().map_or("the array".into(), |array| format!("`{}`", array.name))
}

/// The fix for an access to one part of each element.
pub fn own_arrays(access: &AccessProfile) -> String {
    let part = if access.array.as_ref().is_some_and(|array| array.is_vector) { "lane" } else { "field" };
    format!("give each {part} of {} an array of its own (a structure of arrays)", array_name(access))
}

/// A mean, with a decimal only where that tells something: `8`, `2.5`, `21`.
pub fn about(value: f64) -> String {
    let is_whole = value >= 10.0 || (value - value.round()).abs() < 0.15;
    format!("{value:.decimals$}", decimals = if is_whole { 0 } else { 1 })
}
