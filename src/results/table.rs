//! Which variants a table shows, and in what order.

use std::sync::Arc;

use super::{Ranking, Status, VariantId, VariantResult};
use crate::stats::Place;

/// A problem size with more variants than this is sorted and cut, unless the user says otherwise.
const LONG: usize = 24;
const USUAL_TOP: usize = 12;
/// So many failures keep their rows in a table that is cut. The line under it counts the others.
const SHOWN_FAILURES: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Order {
    /// The best and those tied with it, then the others from fast to slow
    Time,
    /// That of `compare`, or else of the source
    Source,
}

/// What is not stated depends on how long the table is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TableOptions {
    pub order: Option<Order>,
    /// How many of the fastest to show, for each problem size.
    pub top: Option<usize>,
}

impl TableOptions {
    /// The `top` that cuts nothing.
    pub const ALL: usize = usize::MAX;
}

/// The rows of one problem size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub order: Order,
    pub shown: Vec<VariantId>,
    pub left_out: Vec<VariantId>,
}

impl Section {
    pub(super) fn all(
        variants: &[Arc<VariantResult>],
        ranking: &Ranking,
        is_timed: bool,
        options: TableOptions,
    ) -> Vec<Self> {
        let ids: Vec<VariantId> = (0..variants.len()).collect();
        let section = |ids: &[VariantId]| {
            let is_long = is_timed && ids.len() > LONG;
            let top = options.top.unwrap_or(if is_long { USUAL_TOP } else { TableOptions::ALL });
            let usual_order = if is_long || top < ids.len() { Order::Time } else { Order::Source };
            let mut sorted = ids.to_vec();
            if is_timed {
                sorted
                    .sort_by_cached_key(|&id| sort_key(&variants[id], ranking.rank(id).map(|own| own.place)));
            }
            Self::cut(variants, ranking, sorted, top, options.order.unwrap_or(usual_order))
        };
        ids.chunk_by(|&a, &b| variants[a].key().size() == variants[b].key().size()).map(section).collect()
    }

    /// Besides the `top`, the best of each field stays, and so do the baseline and the first failures.
    /// A loser's code is not shown twice.
    fn cut(
        variants: &[Arc<VariantResult>],
        ranking: &Ranking,
        fastest_first: Vec<VariantId>,
        top: usize,
        order: Order,
    ) -> Self {
        let is_cut = top < fastest_first.len();
        let (mut shown, mut left_out, mut fastest, mut failures) = (Vec::new(), Vec::new(), 0, 0);
        for id in fastest_first {
            let (own, place) = (&variants[id], ranking.rank(id).map(|rank| rank.place));
            let is_repeat = is_cut && own.same_as.is_some() && !place.is_some_and(Place::is_leading);
            fastest += usize::from(!is_repeat);
            failures += usize::from(own.has_error());
            let stays = (!is_repeat && fastest <= top)
                || own.baseline == Some(id)
                || place == Some(Place::Best)
                || (own.has_error() && failures <= SHOWN_FAILURES);
            if stays { shown.push(id) } else { left_out.push(id) }
        }
        if order == Order::Source {
            shown.sort_unstable();
        }
        Self { order, shown, left_out }
    }
}

/// After those that have passed come the failures, and last those that have not run.
fn sort_key(own: &VariantResult, place: Option<Place>) -> (u8, u64) {
    let class = match (place, own.status) {
        (Some(Place::Best), _) => 0,
        (Some(Place::Tied), _) => 1,
        (_, Status::Ok) => 2,
        (_, Status::Skipped | Status::Pending) => return (4, 0),
        _ => return (3, 0),
    };
    // Until there is a ranking, the times of single launches would only make the rows jump.
    let ns = own.timing.median().map(|ns| ns as u64).or(place.and(own.launch_ns()));
    (class, ns.unwrap_or(u64::MAX))
}
