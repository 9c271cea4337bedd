//! Which variants of the last run are still to be profiled, and the profiles that need no new trace.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::fingerprint::Fingerprint;
use crate::diagnostic::{Diagnostic, Result};
use crate::results::profile::{Model, Profile};
use crate::results::{Outcome, VariantId, VariantResult};
use crate::variants::VariantKey;

/// On demand, this many are profiled before anybody looks at them.
const UNASKED: usize = 8;

#[derive(Default)]
pub struct ProfileQueue {
    /// The last run, if it came to its end, with the profiles that are in.
    pub outcome: Option<Outcome>,
    pub model: Model,
    /// The selected variant and its baseline. Those that were passed on the way to it are not kept.
    looked_at: Vec<VariantId>,
    /// To be profiled whether or not anybody looks.
    others: Vec<VariantId>,
    known: HashMap<(VariantKey, Model), (Fingerprint, Arc<Profile>)>,
}

impl ProfileQueue {
    /// Gives the outcome the profiles that are known for this model, and no others.
    pub fn start(&mut self, mut outcome: Outcome, model: Model, is_on_demand: bool) {
        // A save that does not build says nothing of which variants are gone.
        if outcome.variants.iter().any(|variant| variant.plan.is_some()) {
            let keys: HashSet<_> = outcome.variants.iter().map(|variant| variant.key()).collect();
            self.known.retain(|(key, _), _| keys.contains(key));
        }
        for variant in outcome.variants.iter_mut().filter(|variant| variant.status.has_completed()) {
            // The run has made this one, to judge a budget.
            if variant.figures().is_some_and(|profile| profile.model == model) {
                continue;
            }
            let known = self.known.get(&(variant.key().clone(), model)).filter(|(own, _)| own.fits(variant));
            if known.is_some() || variant.profile.is_some() {
                Arc::make_mut(variant).profile = known.map(|(_, profile)| Ok(profile.clone()));
            }
        }
        let completed = (0..outcome.variants.len()).filter(|&id| outcome.variants[id].status.has_completed());
        self.others = completed.take(if is_on_demand { UNASKED } else { usize::MAX }).collect();
        self.looked_at.clear();
        (self.outcome, self.model) = (Some(outcome), model);
    }

    /// Puts this variant first, or else the first of the run, and its baseline second.
    pub fn look_at(&mut self, focus: Option<&VariantKey>) {
        let Some(Outcome { variants, .. }) = &self.outcome else { return };
        let own = variants.iter().position(|variant| Some(variant.key()) == focus).unwrap_or(0);
        let Some(variant) = variants.get(own) else { return };
        self.looked_at = [own].into_iter().chain(variant.baseline).collect();
    }

    pub fn next(&self) -> Option<(VariantId, &Arc<VariantResult>)> {
        let variants = &self.outcome.as_ref()?.variants;
        let mut wanted = self.looked_at.iter().chain(&self.others).map(|&id| (id, &variants[id]));
        wanted.find(|(_, variant)| variant.profile.is_none() && variant.status.has_completed())
    }

    pub fn is_next_looked_at(&self) -> bool {
        self.next().is_some_and(|(id, _)| self.looked_at.contains(&id))
    }

    pub fn record(&mut self, id: VariantId, found: Result<Profile>) {
        let Some(outcome) = &mut self.outcome else { return };
        let (variant, found) = (Arc::make_mut(&mut outcome.variants[id]), found.map(Arc::new));
        if let Some(known) = Fingerprint::of(variant).zip(found.clone().ok()) {
            self.known.insert((variant.key().clone(), self.model), known);
        }
        variant.profile = Some(found);
    }

    /// Gives up those that are waiting. Returns whether there were any.
    pub fn cancel(&mut self) -> bool {
        let had_any = self.next().is_some();
        while let Some((id, _)) = self.next() {
            self.record(id, Err(Diagnostic::note("the profile was cancelled").hint("`r` runs again")));
        }
        had_any
    }
}
