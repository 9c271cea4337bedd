//! Earlier runs: their figures, their files, and the last good result of each variant.

use std::collections::HashMap;
use std::sync::Arc;

use super::snapshot::Snapshot;
use crate::results::{Outcome, Progress, Save, Status, Timing, VariantResult};
use crate::run::{Earlier, EarlierResult};

/// Runs that are remembered, and so can be pinned.
const LENGTH: usize = 100;
/// Holding on to larger results twice over is not worth an exact repeat.
const REWOUND_BYTES: usize = 64 << 20;

/// A run that later ones are compared with, in place of the one before them.
#[derive(Clone)]
struct Pin {
    save: Save,
    snapshot: Arc<Snapshot>,
    /// Results are not kept for every save, so its files have to run again. `None` until they have.
    results: Option<Earlier>,
}

#[derive(Clone, Default)]
pub struct History {
    pub saves: Arc<Vec<Save>>,
    /// The files of each of the saves, by its run.
    snapshots: HashMap<usize, Arc<Snapshot>>,
    last_good: Earlier,
    /// What `last_good` was before the last run, for when that run is repeated.
    before_last: Earlier,
    pin: Option<Pin>,
}

impl History {
    /// What the next run is compared with.
    pub fn earlier(&self) -> &Earlier {
        self.pin.as_ref().and_then(|pin| pin.results.as_ref()).unwrap_or(&self.last_good)
    }

    pub fn pinned_run(&self) -> Option<usize> {
        self.pin.as_ref().map(|pin| pin.save.run)
    }

    /// `None` unpins, and so does a run that has been forgotten.
    pub fn pin(&mut self, run: Option<usize>) {
        let save = self.saves.iter().find(|save| Some(save.run) == run);
        self.pin = save.map(|save| Pin {
            save: save.clone(),
            snapshot: self.snapshots[&save.run].clone(),
            results: None,
        });
    }

    /// Gets the results of a new pin by `run`. If that is cancelled, the next call tries again.
    pub fn complete_pin(&mut self, run: impl FnOnce(&Snapshot) -> Outcome) {
        if let Some(Pin { save, snapshot, results: results @ None }) = &mut self.pin {
            let outcome = run(snapshot);
            if outcome.progress == Progress::Done {
                *results = Some(good_results(&outcome, &save.label));
            }
        }
    }

    /// Forgets the last run, so that doing it again compares with the same one as before.
    pub fn rewind(&mut self) -> Option<Save> {
        self.last_good = self.before_last.clone();
        Arc::make_mut(&mut self.saves).pop()
    }

    pub fn record(&mut self, outcome: &Outcome, run: usize, label: String, snapshot: Arc<Snapshot>) {
        let good = good_results(outcome, &label);
        let mut plans = outcome.variants.iter().filter_map(|variant| variant.plan.as_ref());
        let is_small = plans.all(|plan| plan.timed.size() < REWOUND_BYTES);
        self.before_last = if is_small { self.last_good.clone() } else { good.clone() };
        if !good.is_empty() {
            self.last_good.retain(|key, _| outcome.variants.iter().any(|variant| variant.key() == key));
            self.last_good.extend(good);
        }
        let saves = Arc::make_mut(&mut self.saves);
        saves.push(Save::of(outcome, run, label));
        self.snapshots.insert(run, snapshot);
        for forgotten in saves.drain(..saves.len().saturating_sub(LENGTH)) {
            self.snapshots.remove(&forgotten.run);
        }
    }
}

fn good_results(outcome: &Outcome, label: &str) -> Earlier {
    let mut good = Earlier::new();
    for variant in outcome.variants.iter().filter(|variant| variant.status == Status::Ok) {
        let mut result = VariantResult { timing: Timing::default(), ..VariantResult::clone(variant) };
        // Or each run would keep the one before it alive.
        result.buffers.iter_mut().for_each(|buffer| buffer.previous = None);
        good.insert(
            variant.key().clone(),
            EarlierResult { label: label.to_owned(), result: Arc::new(result) },
        );
    }
    good
}
