//! The variants in the order that they are listed, and the answer among them.
//!
//! It takes several passes over all variants, so it is worked out once for each change, and not for each frame.

use std::collections::{BTreeSet, HashMap};

use super::checks::Checks;
use crate::output::lead;
use crate::results::{Lead, Order, Outcome, Ranking, Section, TableOptions, VariantId};
use crate::stats::Certainty;
use crate::variants::VariantKey;

/// More lines than this make a chart a blur.
const CHARTED: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum Row {
    Variant(VariantId),
    /// Counts the variants of one problem size that have no row.
    LeftOut {
        words: String,
        has_failures: bool,
    },
}

impl Row {
    pub fn variant(&self) -> Option<VariantId> {
        if let Self::Variant(id) = self { Some(*id) } else { None }
    }
}

/// Who has selected a variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selector {
    User,
    /// clplay, as it was the best of this run. That says nothing of a later run.
    BestOf {
        run: usize,
    },
}

/// Its ids are those of the run that it was made of, which need not be the latest.
pub struct Listing {
    pub rows: Vec<Row>,
    pub selected: VariantId,
    /// Without one, the cursor only happens to be there.
    pub selector: Option<Selector>,
    /// The run's own, less the variants in which the checker has found a fault.
    pub ranking: Ranking,
    pub order: Order,
    pub failed: usize,
    pub dropped: usize,
    /// The variants that the charts draw, without their sizes, if there are too many to draw all.
    pub charted: Option<Vec<VariantKey>>,
    shares: HashMap<VariantId, f64>,
    /// A position among the ranking's leads.
    lead: Option<usize>,
}

impl Listing {
    /// The variant in `focus` keeps its row when the list is cut, and so does one with a fault.
    pub fn of(
        outcome: &Outcome,
        checks: &Checks,
        options: TableOptions,
        focus: Option<&VariantKey>,
        selector: Selector,
    ) -> Self {
        let variants = &outcome.variants;
        let focused = variants.iter().position(|variant| Some(variant.key()) == focus);
        let selected = focused.unwrap_or(0);
        let still_holds = selector == Selector::User || selector == Selector::BestOf { run: outcome.run };
        let faulty = checks.faulty(outcome);
        let is_faulty = |id: VariantId| faulty.contains(variants[id].key());
        let ranking = match faulty.is_empty() || outcome.ranking.leads.is_empty() {
            true => outcome.ranking.clone(),
            false => Ranking::of(variants, |own| !faulty.contains(own.key())),
        };
        let ranked = Outcome { ranking, ..outcome.clone() };
        let (mut rows, mut order, mut shares) = (Vec::new(), Order::Source, HashMap::new());
        for mut section in ranked.sections(options) {
            let first_fault = section.left_out.iter().copied().find(|&id| is_faulty(id));
            let stay = section.left_out.extract_if(.., |id| *id == selected || Some(*id) == first_fault);
            section.shown.extend(stay);
            if section.order == Order::Source {
                section.shown.sort_unstable();
            }
            if section.shown.contains(&selected) {
                order = section.order;
            }
            let medians = section.shown.iter().filter_map(|&id| Some((id, variants[id].timing.median()?)));
            let slowest = medians.clone().map(|(_, ns)| ns).fold(1.0, f64::max);
            shares.extend(medians.map(|(id, ns)| (id, ns / slowest)));
            rows.extend(section.shown.iter().copied().map(Row::Variant));
            let has_failures = section.left_out.iter().any(|&id| variants[id].has_error() || is_faulty(id));
            rows.extend(lead::left_out(&ranked, &section).map(|words| Row::LeftOut { words, has_failures }));
        }
        Self {
            rows,
            selected,
            selector: (focused.is_some() && still_holds).then_some(selector),
            lead: notable_lead(&ranked, selected),
            charted: charted(&ranked, selected),
            ranking: ranked.ranking,
            order,
            shares,
            failed: (0..variants.len()).filter(|&id| variants[id].has_error() || is_faulty(id)).count(),
            dropped: variants.iter().filter(|own| own.timing.is_dropped).count(),
        }
    }

    /// Those that have a row, from the top.
    pub fn variants(&self) -> impl Iterator<Item = VariantId> {
        self.rows.iter().filter_map(Row::variant)
    }

    pub fn is_leader(&self, id: VariantId) -> bool {
        let Some(rank) = self.ranking.rank(id) else { return false };
        let lead = &self.ranking.leads[rank.lead];
        // On too few samples, nothing is ruled out, and so all would tie.
        lead.is_notable && rank.place.is_leading() && (id == lead.best || lead.certainty >= Certainty::Open)
    }

    pub fn is_charted(&self, key: &VariantKey) -> bool {
        self.charted.as_ref().is_none_or(|charted| charted.contains(&key.without_size()))
    }

    /// Which line of the charts is this variant's, if any.
    pub fn series(&self, outcome: &Outcome, id: VariantId) -> Option<usize> {
        let key = outcome.variants[id].key();
        match &self.charted {
            Some(charted) => charted.iter().position(|own| *own == key.without_size()),
            None => Some(
                outcome.variants[..id].iter().rev().take_while(|own| own.key().size() == key.size()).count(),
            ),
        }
    }

    /// Its median, as a share of the longest that has a row at its problem size.
    pub fn share_of_slowest(&self, id: VariantId) -> Option<f64> {
        self.shares.get(&id).copied()
    }

    pub fn is_cut(&self) -> bool {
        self.rows.iter().any(|row| matches!(row, Row::LeftOut { .. }))
    }

    /// `step` gets the selected variant's position among those with a row, and their number.
    pub fn stepped(&self, step: impl FnOnce(usize, usize) -> usize) -> Option<VariantId> {
        let ids: Vec<VariantId> = self.variants().collect();
        let position = ids.iter().position(|&id| id == self.selected)?;
        ids.get(step(position, ids.len())).copied()
    }

    /// That of the selected variant's field, or else the first of its problem size.
    pub fn lead(&self) -> Option<&Lead> {
        self.lead.map(|at| &self.ranking.leads[at])
    }
}

fn notable_lead(outcome: &Outcome, selected: VariantId) -> Option<usize> {
    let leads = &outcome.ranking.leads;
    let size = |id: VariantId| outcome.variants[id].key().size();
    let own = outcome.ranking.rank(selected).map(|rank| rank.lead);
    let alike = (0..leads.len()).filter(|&at| size(leads[at].best) == size(selected));
    own.into_iter().chain(alike).find(|&at| leads[at].is_notable)
}

/// The leaders at the problem size of the `selected` variant, with that one and its baseline.
fn charted(outcome: &Outcome, selected: VariantId) -> Option<Vec<VariantKey>> {
    let sections = outcome.sections(TableOptions::default());
    let is_own =
        |section: &&Section| section.shown.contains(&selected) || section.left_out.contains(&selected);
    let section = sections.iter().find(is_own).filter(|section| !section.left_out.is_empty())?;
    let leaders = section.shown.iter().copied().take(CHARTED - 2);
    let ids: BTreeSet<VariantId> =
        leaders.chain([selected]).chain(outcome.variants[selected].baseline).collect();
    Some(ids.into_iter().map(|id| outcome.variants[id].key().without_size()).collect())
}
