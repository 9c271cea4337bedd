//! Which variants have their lines listed, so that a sweep of hundreds stays short.

use std::collections::HashMap;

use super::words;
use crate::results::profile::Profile;
use crate::results::{Outcome, VariantResult};
use crate::text::human;
use crate::variants::VariantKey;

/// A sweep of more points than this is listed by its first and its fastest.
const SHORT_SWEEP: usize = 3;
const SHOWN_ADVICE: usize = 6;

#[derive(Clone, Copy)]
pub struct Profiled<'a> {
    pub variant: &'a VariantResult,
    pub profile: &'a Profile,
}

impl Profiled<'_> {
    /// Those that were not measured come last.
    pub fn time(self) -> u64 {
        self.variant.timing.median().map_or(u64::MAX, |ns| ns as u64)
    }
}

/// The variants that have figures, in the order of the run.
pub struct Selection<'a> {
    pub listed: Vec<Profiled<'a>>,
    pub others: Vec<Profiled<'a>>,
}

/// A piece of advice in words, with its place.
pub struct Remark {
    pub message: String,
    pub hint: String,
}

impl<'a> Selection<'a> {
    /// `None` if no variant has figures.
    pub fn of(outcome: &'a Outcome) -> Option<Self> {
        let profiled = |variant: &'a VariantResult| Some(Profiled { variant, profile: variant.figures()? });
        let all: Vec<_> = outcome.variants.iter().filter_map(|variant| profiled(variant)).collect();
        let sweep_of = |own: &Profiled| VariantKey { params: Vec::new(), ..own.variant.key().clone() };
        let mut sweeps: HashMap<VariantKey, Vec<Profiled>> = HashMap::new();
        for own in &all {
            sweeps.entry(sweep_of(own)).or_default().push(*own);
        }
        let chosen: Vec<_> = sweeps.values().flat_map(|sweep| representatives(sweep)).collect();
        let is_chosen = |own: &Profiled| chosen.iter().any(|other| std::ptr::eq(other.variant, own.variant));
        let (listed, others): (Vec<_>, _) = all.into_iter().partition(is_chosen);
        (!listed.is_empty()).then_some(Self { listed, others })
    }

    pub fn lists(&self, variant: &VariantResult) -> bool {
        self.listed.iter().any(|own| own.variant.key() == variant.key())
    }

    /// To stand over all the figures.
    pub fn disclaimer(&self) -> String {
        let model = words::model(self.listed[0].profile.model);
        format!("These figures are not measured. They come from {model}; {}.", words::LEFT_OUT)
    }

    /// Says that some variants are not listed, and how to see them.
    pub fn remainder(&self) -> Option<String> {
        let count = human::plural(self.others.len(), "more variant");
        let example = shlex::try_quote(&self.others.first()?.variant.name).unwrap_or_default();
        Some(format!("For the lines of {count}, use --json, or name one as in -k {example}"))
    }

    /// The advice that only the other variants get: each piece once, the worst of each variant first.
    pub fn other_advice(&self) -> Vec<Remark> {
        let shown: Vec<_> = self.listed.iter().flat_map(|own| advice(*own)).collect();
        let mut ranked = Vec::new();
        for own in &self.others {
            ranked.extend(advice(*own).into_iter().enumerate().map(|(rank, remark)| (rank, remark, own)));
        }
        ranked.retain(|(_, remark, _)| shown.iter().all(|known| known.message != remark.message));
        ranked.sort_by_key(|(rank, ..)| *rank);
        let mut found: Vec<(Remark, &str, usize)> = Vec::new();
        for (_, remark, own) in ranked {
            match found.iter_mut().find(|(known, ..)| known.message == remark.message) {
                Some((_, _, more)) => *more += 1,
                None => found.push((remark, &own.variant.name, 0)),
            }
        }
        let with_owners = |(remark, first, more): (Remark, &str, usize)| {
            let more = if more == 0 { String::new() } else { format!(" and {more} more") };
            Remark { message: format!("{} (in {first}{more})", remark.message), ..remark }
        };
        found.into_iter().take(SHOWN_ADVICE).map(with_owners).collect()
    }
}

fn representatives<'a>(sweep: &[Profiled<'a>]) -> Vec<Profiled<'a>> {
    if sweep.len() <= SHORT_SWEEP {
        return sweep.to_vec();
    }
    // Times can be compared only within a problem size.
    let last_size = sweep[sweep.len() - 1].variant.key().size();
    let peers = || sweep.iter().copied().filter(|own| own.variant.key().size() == last_size);
    peers().take(1).chain(peers().min_by_key(|own| own.time())).collect()
}

/// Worst first.
pub fn advice(Profiled { variant, profile }: Profiled) -> Vec<Remark> {
    let remarks = profile.advice.iter().map(|advice| Remark {
        message: format!("{}: {}", words::place(variant, &advice.at), advice.message),
        hint: advice.hint.clone(),
    });
    remarks.collect()
}
