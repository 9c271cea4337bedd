//! The compare stage: chooses a variant's baseline, and holds its outputs against that one's.

mod agreement;
mod earlier;
mod pairs;
mod referee;

use std::sync::Arc;

use agreement::Obligation;
pub use earlier::{Earlier, EarlierResult, with_earlier};
pub use referee::{BaselineNoise, Referee};

use crate::diagnostic::Diagnostic;
use crate::results::{Check, Status, VariantId, VariantResult};

type Other = (VariantId, Arc<VariantResult>);

/// A verified variant, and those that could be its baseline.
pub struct Candidate {
    pub id: VariantId,
    pub result: VariantResult,
    /// The same variant in the old revision, in the first file or on the first device.
    pub counterpart: Option<Other>,
    pub first_passed: Option<Other>,
    /// The first point of its sweep that has passed with a steady result.
    pub first_of_sweep: Option<Other>,
    /// The first point of its sweep that runs the same code on the same data.
    pub first_alike: Option<VariantId>,
    pub is_tuned: bool,
}

pub struct Compared {
    pub id: VariantId,
    pub result: VariantResult,
    /// The variant whose buffers have served to check it, and their names.
    pub served: Option<(VariantId, Vec<String>)>,
}

impl Candidate {
    /// The variant whose outputs it is held against, and why.
    fn reference(&self) -> Option<(Other, Obligation)> {
        let must_agree = self.result.spec.compare_group().is_some();
        let obligation = |is_counterpart| Obligation { must_agree, is_counterpart, is_tuned: self.is_tuned };
        match &self.counterpart {
            Some(counterpart) if counterpart.1.status == Status::Ok => {
                Some((counterpart.clone(), obligation(true)))
            }
            Some(_) if !must_agree => None,
            _ => Some((self.first_passed.clone()?, obligation(false))),
        }
    }

    /// Without `compares_outputs`, it gets a baseline but is not held to it.
    pub fn compare(self, referee: &mut Referee, compares_outputs: bool) -> Compared {
        let reference = self.reference();
        let Self { id, result: mut own, counterpart, first_of_sweep, first_alike, .. } = self;
        if !own.status.has_completed() {
            return Compared { id, result: own, served: None };
        }
        let (has_passed, mut served) = (own.status == Status::Ok, None);
        match reference {
            Some(((baseline_id, baseline), obligation)) => {
                // That also makes comparing them free.
                pairs::share_buffers(&mut own, &baseline);
                let is_asked = obligation.must_agree || obligation.is_counterpart || obligation.is_tuned;
                if !has_passed || !compares_outputs {
                    own.baseline = Some(baseline_id);
                } else if is_asked || pairs::are_related(&own, &baseline) {
                    own.baseline = Some(baseline_id);
                    served = Some((baseline_id, agreement::judge(&mut own, &baseline, obligation, referee)));
                    if first_alike == Some(baseline_id) && own.status == Status::Ok {
                        take_checks_of(&mut own, &baseline);
                        served = None;
                    }
                    if baseline.is_unstable && own.is_comparable {
                        withhold_verdict(&mut own, &baseline, "changes between launches");
                    }
                }
            }
            None if has_passed => (own.baseline, own.is_comparable) = (Some(id), true),
            None => {}
        }
        // No other baseline will do for a verdict, though `compare` has still held it to one.
        if let Some((_, counterpart)) =
            counterpart.filter(|(_, counterpart)| counterpart.status != Status::Ok)
        {
            own.baseline = None;
            withhold_verdict(&mut own, &counterpart, "did not pass");
        }
        own.is_comparable &= !own.is_unstable;
        if let Some(first) = first_of_sweep
            && compares_outputs
            && own.status == Status::Ok
            && !(own.is_comparable || own.is_unstable)
        {
            hold_to_sweep(&mut own, first, referee);
        }
        own.same_as = first_alike.filter(|_| own.status == Status::Ok);
        Compared { id, result: own, served }
    }
}

/// A sweep that does another job than the baseline still has a lead, among the points that agree.
fn hold_to_sweep(own: &mut VariantResult, (id, first): Other, referee: &mut Referee) {
    own.is_outlier = true;
    if own.baseline != Some(id) && !first.is_comparable && pairs::are_related(own, &first) {
        // Only the remarks are kept, as the buffers' checks tell of the baseline.
        let mut trial = own.clone();
        agreement::judge(&mut trial, &first, Obligation::default(), referee);
        (own.is_outlier, own.diagnostics) = (!trial.is_comparable, trial.diagnostics);
    }
}

/// That the same code gives the same result checks neither of the two.
fn take_checks_of(own: &mut VariantResult, baseline: &VariantResult) {
    for buffer in own.buffers.iter_mut().filter(|buffer| buffer.check == Check::Baseline) {
        if let Some(theirs) = baseline.buffer(&buffer.name) {
            (buffer.check, buffer.is_check_weak) = (theirs.check, theirs.is_check_weak);
        }
    }
}

fn withhold_verdict(own: &mut VariantResult, baseline: &VariantResult, fault: &str) {
    own.is_comparable = false;
    if own.status == Status::Ok {
        let message = format!("{} has no verdict, as its baseline {} {fault}", own.name, baseline.name);
        own.diagnostics.push(Diagnostic::note(message));
    }
}
