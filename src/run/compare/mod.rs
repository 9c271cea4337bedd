//! The compare stage: chooses a variant's baseline, and holds its outputs against that one's.

mod agreement;
mod earlier;

use agreement::Obligation;
pub use earlier::{Earlier, EarlierResult, with_earlier};

use crate::data::Mismatch;
use crate::diagnostic::Diagnostic;
use crate::results::{Status, VariantId, VariantResult};

type Other<'a> = (VariantId, &'a VariantResult);

/// The variants that could be a variant's baseline.
#[derive(Clone, Copy)]
pub struct Baselines<'a> {
    /// The same variant in the old revision, in the first file or on the first device.
    pub counterpart: Option<Other<'a>>,
    pub first_passed: Option<Other<'a>>,
}

/// A variant's baseline, and whether the two agree.
#[derive(Default)]
pub struct Agreement {
    pub baseline: Option<VariantId>,
    pub is_comparable: bool,
    /// It had to agree, and does not.
    pub has_failed: bool,
    pub mismatch: Option<(String, Mismatch)>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Baselines<'a> {
    /// The variant whose outputs `own` is held against, and why.
    fn reference(self, own: &VariantResult) -> Option<(Other<'a>, Obligation)> {
        let must_agree = own.spec.compare_group().is_some();
        match self.counterpart {
            Some(counterpart) if counterpart.1.status == Status::Ok => {
                Some((counterpart, Obligation { must_agree, is_counterpart: true }))
            }
            Some(_) if !must_agree => None,
            _ => Some((self.first_passed?, Obligation { must_agree, is_counterpart: false })),
        }
    }

    /// Lets identical results share one copy, which also makes comparing them free.
    pub fn share_buffers_with(self, own: &mut VariantResult) {
        if own.status.has_completed()
            && let Some(((_, reference), _)) = self.reference(own)
        {
            agreement::share_buffers(own, reference);
        }
    }
}

/// Without `compares_outputs`, a variant gets a baseline but is not held to it.
pub fn with_baseline(
    id: VariantId,
    own: &VariantResult,
    baselines: Baselines,
    compares_outputs: bool,
) -> Agreement {
    if !own.status.has_completed() {
        return Agreement::default();
    }
    let has_passed = own.status == Status::Ok;
    let mut found = match baselines.reference(own) {
        Some((reference, obligation)) if has_passed && compares_outputs => {
            agreement::judge(own, reference, obligation)
        }
        Some(((reference, _), _)) => Agreement { baseline: Some(reference), ..Agreement::default() },
        None if has_passed => Agreement { baseline: Some(id), is_comparable: true, ..Agreement::default() },
        None => Agreement::default(),
    };
    // No other baseline will do for a verdict, though `compare` has still held it to one.
    if let Some((_, counterpart)) = baselines.counterpart
        && counterpart.status != Status::Ok
    {
        (found.baseline, found.is_comparable) = (None, false);
        if has_passed && !found.has_failed {
            let message =
                format!("{} has no verdict, as its baseline {} did not pass", own.name, counterpart.name);
            found.diagnostics.push(Diagnostic::note(message));
        }
    }
    found
}
