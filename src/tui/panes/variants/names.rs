//! Names for the points of a sweep with many values. In full, they would all be cut to the same start.

use unicode_width::UnicodeWidthStr;

use crate::results::VariantResult;
use crate::text::human;
use crate::variants::VariantKey;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// `k[T=8,U=2]`
    Whole,
    /// `k[8,2]`
    Values,
    /// `[8,2]`
    ValuesAlone,
}

fn stem(key: &VariantKey) -> VariantKey {
    VariantKey { params: Vec::new(), ..key.clone() }
}

impl Naming {
    /// For these variants, with `room` cells for each.
    pub fn of(variants: &[&VariantResult], room: usize) -> Self {
        if variants.iter().all(|own| own.name.width() <= room || own.key().without_size().params.len() < 2) {
            Self::Whole
        } else if variants.iter().all(|own| stem(own.key()) == stem(variants[0].key())) {
            Self::ValuesAlone
        } else {
            Self::Values
        }
    }

    pub fn name(self, variant: &VariantResult) -> String {
        let key = variant.key();
        let values = human::join(key.params.iter().map(|param| &param.value), ",");
        match self {
            Self::Values if key.is_swept() => format!("{}[{values}]", stem(key)),
            Self::ValuesAlone if key.is_swept() => format!("[{values}]"),
            _ => variant.name.clone(),
        }
    }
}

/// `T=8, U=2`, or only what differs from the `best` of its sweep.
pub fn spelled_out(key: &VariantKey, best: Option<&VariantKey>) -> String {
    match best.filter(|best| *best != key && stem(best) == stem(key)) {
        Some(best) => {
            format!(
                "the best with {}",
                human::join(key.params.iter().filter(|own| !best.params.contains(own)), ", ")
            )
        }
        None => human::join(&key.params, ", "),
    }
}
