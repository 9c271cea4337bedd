//! A number as JSON can hold it.

use serde::Serialize;

use crate::data::Number;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Scalar {
    Number(serde_json::Number),
    Text(String),
}

impl Scalar {
    /// JSON has no NaN or infinity, so those are strings.
    pub fn of(number: Number) -> Self {
        let exact = match number {
            Number::Int(value) => serde_json::Number::from_i128(value),
            Number::Float(value) => serde_json::Number::from_f64(value),
        };
        exact.map_or_else(|| Self::Text(number.to_string()), Self::Number)
    }
}
