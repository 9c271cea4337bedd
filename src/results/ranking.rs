//! The answer of a run: which variants compete, which of them is best, and how the others stand to it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::{Status, Unit, VariantId, VariantResult};
use crate::stats::{Certainty, Margins, Place, Race, Verdict};

/// The head of one field.
#[derive(Clone, Debug, PartialEq)]
pub struct Lead {
    pub best: VariantId,
    /// The fastest first.
    pub tied: Vec<VariantId>,
    pub certainty: Certainty,
    /// How many have competed, and how many of those are [`Place::FarBehind`].
    pub entrants: usize,
    pub far_behind: usize,
    /// Whether it says more than the verdicts do, which it does not for a plain pair.
    pub is_notable: bool,
}

impl Lead {
    /// The best, and then those tied with it.
    pub fn leaders(&self) -> impl Iterator<Item = VariantId> {
        std::iter::once(self.best).chain(self.tied.iter().copied())
    }
}

/// How one variant stands in its field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rank {
    /// Its field's position among the leads.
    pub lead: usize,
    pub place: Place,
    /// Its time over the best's, paired by round.
    pub ratio: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Ranking {
    /// In the order of the variants, and so by problem size.
    pub leads: Vec<Lead>,
    ranks: HashMap<VariantId, Rank>,
}

impl Ranking {
    /// Among those that `count`. It takes a pass over all samples, so it is not for every frame.
    pub fn of(variants: &[Arc<VariantResult>], counts: impl Fn(&VariantResult) -> bool) -> Self {
        let may_lead = |own: &VariantResult| {
            own.budget_failure().is_none()
                && !own.inspection.is_some_and(|found| found.has_findings)
                && (!own.timing.samples.is_empty() || own.launch_ns().is_some())
                && counts(own)
        };
        let mut ranking = Self::default();
        for mut field in fields(&variants.iter().map(Arc::as_ref).collect::<Vec<_>>()) {
            field.retain(|&id| may_lead(&variants[id]));
            if field.len() > 1 || field.iter().any(|&id| variants[id].key().is_swept()) {
                ranking.add(variants, &field);
            }
        }
        ranking
    }

    /// `None` for one that does not compete.
    pub fn rank(&self, id: VariantId) -> Option<Rank> {
        self.ranks.get(&id).copied()
    }

    /// Makes one that is tied the best of its field.
    pub fn prefer(&mut self, id: VariantId) {
        let Some(own) = self.rank(id).filter(|own| own.place == Place::Tied) else { return };
        let lead = &mut self.leads[own.lead];
        lead.tied.retain(|&tied| tied != id);
        lead.tied.insert(0, std::mem::replace(&mut lead.best, id));
        for (&other, rank) in self.ranks.iter_mut().filter(|(_, rank)| rank.lead == own.lead) {
            rank.ratio /= own.ratio;
            rank.place = if other == id { Place::Best } else { rank.place.max(Place::Tied) };
        }
    }

    fn add(&mut self, variants: &[Arc<VariantResult>], field: &[VariantId]) {
        // Points that share their samples enter once.
        let mut by_samples: BTreeMap<VariantId, Vec<VariantId>> = BTreeMap::new();
        for &id in field {
            by_samples.entry(variants[id].same_as.unwrap_or(id)).or_default().push(id);
        }
        let mut groups: Vec<Vec<VariantId>> = by_samples.into_values().collect();
        // Without samples, the fastest launch of some code says most about it.
        for group in groups.iter_mut().filter(|group| variants[group[0]].timing.samples.is_empty()) {
            group.sort_by_key(|&id| variants[id].launch_ns());
        }
        let firsts = groups.iter().map(|group| &variants[group[0]]);
        let unit = Unit::among(firsts.clone().map(|own| own.device()));
        let entrants: Vec<_> = firsts.map(|own| own.entrant(&own.timing, unit)).collect();
        let race =
            Race::of(&entrants, Margins::usual(field.iter().any(|&id| variants[id].device().is_cpu())));

        let best = groups[race.best][0];
        for ((group, entrant), place) in groups.iter().zip(&entrants).zip(race.places) {
            let place = place_by_verdict(variants, group[0], best).unwrap_or(place.max(Place::Tied));
            let ratio = entrant.ratio_to(&entrants[race.best]).unwrap_or(1.0);
            let rank = Rank { lead: self.leads.len(), place, ratio };
            self.ranks.extend(group.iter().map(|&id| (id, rank)));
        }
        self.ranks.insert(best, Rank { lead: self.leads.len(), place: Place::Best, ratio: 1.0 });

        let ranks = &self.ranks;
        let placed = |place: Place| field.iter().copied().filter(move |id| ranks[id].place == place);
        let mut tied: Vec<VariantId> = placed(Place::Tied).collect();
        tied.sort_by(|a, b| ranks[a].ratio.total_cmp(&ranks[b].ratio));
        let is_decided = tied.is_empty() && race.certainty != Certainty::Unsampled;
        self.leads.push(Lead {
            best,
            tied,
            certainty: if is_decided { Certainty::Settled } else { race.certainty },
            entrants: field.len(),
            far_behind: placed(Place::FarBehind).count(),
            is_notable: field.len() > 2 || variants[best].key().is_swept(),
        });
    }
}

/// The lead must not contradict a verdict between the two, which has other margins and may come sooner.
fn place_by_verdict(variants: &[Arc<VariantResult>], own: VariantId, best: VariantId) -> Option<Place> {
    let verdict =
        |of: VariantId, against| variants[of].verdict.filter(|_| variants[of].baseline == Some(against));
    match (verdict(own, best), verdict(best, own)) {
        (Some(Verdict::Same), _) | (_, Some(Verdict::Same)) => Some(Place::Tied),
        (Some(Verdict::Slower), _) | (_, Some(Verdict::Faster)) => Some(Place::Behind),
        _ => None,
    }
}

/// The sets of variants that do one job, and so compete. Each is in order, and so are they.
///
/// Those that agree with one baseline, directly or through their counterparts, are a field. So is the
/// sweep of a kernel that does another job. An old revision is only a baseline, and does not compete.
pub fn fields(variants: &[&VariantResult]) -> Vec<Vec<VariantId>> {
    let root = |mut id: VariantId| loop {
        match variants[id].baseline {
            Some(baseline) if variants[id].is_comparable && baseline == id => return Some(id),
            Some(baseline) if variants[id].is_comparable => id = baseline,
            _ => return None,
        }
    };
    let competes = |&id: &VariantId| {
        let own = variants[id];
        own.status == Status::Ok && own.has_launches() && own.key().revision.is_none()
    };
    let entrants: Vec<_> = (0..variants.len()).filter(competes).map(|id| (id, root(id))).collect();
    let rooted: HashMap<_, VariantId> =
        entrants.iter().filter_map(|&(id, root)| Some((variants[id].spec.sweep(), root?))).collect();

    let (mut apart, mut fields) = (HashMap::new(), BTreeMap::<VariantId, Vec<VariantId>>::new());
    for (id, root) in entrants {
        let own = variants[id];
        let field = match (root, rooted.get(&own.spec.sweep())) {
            (Some(root), _) => root,
            (None, None) if !own.is_outlier && !own.is_unstable => {
                *apart.entry(own.spec.sweep()).or_insert(id)
            }
            // It disagrees with itself or with other points of its sweep, so it may well be wrong.
            (None, _) => continue,
        };
        fields.entry(field).or_default().push(id);
    }
    fields.into_values().collect()
}
