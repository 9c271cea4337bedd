//! One comparison of a `require`, with the figure that the profile has for it.

use std::fmt;

use crate::diagnostic::Location;
use crate::lang::expr::Binary;
use crate::text::human;

#[derive(Clone, Debug)]
pub struct Budget {
    /// The whole comparison.
    pub at: Location,
    /// What is counted, as it is written.
    pub subject: String,
    pub figure: f64,
    /// How the figure must stand to the limit.
    pub relation: Binary,
    pub limit: f64,
}

impl Budget {
    /// A figure like 0 / 0 meets no budget.
    pub fn is_met(&self) -> bool {
        self.figure
            .partial_cmp(&self.limit)
            .is_some_and(|order| self.relation.holds(Some(order)) == Some(true))
    }

    /// Greater for a figure that is further on the wrong side of its limit.
    pub fn excess(&self) -> f64 {
        match self.relation {
            Binary::Greater | Binary::GreaterOrEqual => self.limit - self.figure,
            Binary::Less | Binary::LessOrEqual => self.figure - self.limit,
            _ => (self.figure - self.limit).abs(),
        }
    }
}

/// `global_load_sectors is 1,024, and must be at most 128`
impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let relation = match self.relation {
            Binary::Less => "less than",
            Binary::LessOrEqual => "at most",
            Binary::Greater => "more than",
            Binary::GreaterOrEqual => "at least",
            Binary::NotEqual => "other than",
            _ => "exactly",
        };
        let look_alike = self.figure != self.limit && human::figure(self.figure) == human::figure(self.limit);
        let [figure, limit] = [self.figure, self.limit].map(|value| match value {
            0.0.. if value.fract() == 0.0 => human::amount(value as u64),
            _ if value.is_nan() => "undefined".to_owned(),
            _ if look_alike => value.to_string(),
            _ => human::figure(value),
        });
        write!(f, "{} is {figure}, and must be {relation} {limit}", self.subject)
    }
}
