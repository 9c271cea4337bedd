//! One entry of `leads`.

use serde::Serialize;

use super::variant::params;
use crate::results::{self, Outcome};
use crate::variants::Param;

#[derive(Serialize)]
pub struct Lead<'a> {
    #[serde(serialize_with = "params")]
    size: &'a [Param],
    best: Best<'a>,
    tied: Vec<&'a str>,
    certainty: &'static str,
    entrants: usize,
    far_behind: usize,
}

#[derive(Serialize)]
struct Best<'a> {
    name: &'a str,
    #[serde(serialize_with = "params")]
    params: &'a [Param],
}

impl<'a> Lead<'a> {
    pub fn of(lead: &results::Lead, outcome: &'a Outcome) -> Self {
        let best = &outcome.variants[lead.best];
        Self {
            size: best.key().size(),
            best: Best { name: &best.name, params: &best.key().params },
            tied: lead.tied.iter().map(|&id| outcome.variants[id].name.as_str()).collect(),
            certainty: lead.certainty.word(),
            entrants: lead.entrants,
            far_behind: lead.far_behind,
        }
    }
}
