//! Runs clplay's own checker on the variants that have gone wrong in a plain run, to name the cause.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use super::barriers::has_barrier;
use super::devices::on_worker;
use crate::analysis::check::{self, Fault, Inspected};
use crate::diagnostic::{Blame, Diagnostic, Severity};
use crate::plan::Plan;
use crate::results::{Check, Progress, Status, VariantId, VariantResult};
use crate::run::{self, Results, RunContext};

/// Each costs a build, and the failures of a sweep mostly have one cause.
const MOST_EXPLAINED: usize = 4;
/// For all the checks together, however much time a launch may take.
const PATIENCE: Duration = Duration::from_secs(30);

/// Puts the checker's findings before the messages of the variants that have gone wrong.
pub fn explain_failures(context: &RunContext, results: &mut Results) {
    let variants: Vec<Arc<VariantResult>> = results.iter().cloned().collect();
    let suspects: Vec<VariantId> =
        (0..variants.len()).filter(|&id| is_suspect(&variants[id], context)).collect();
    if suspects.is_empty() || context.cancel.is_set() {
        return;
    }
    results.record_progress(Progress::Explaining);
    let limits = context.options.limits;
    let stop = context.cancel.or_after(PATIENCE);
    let inspect = |variant: &VariantResult| {
        let plan = variant.plan.as_ref().filter(|_| !stop.is_set())?;
        let pool = context.pool(variant.device());
        let inspected = on_worker(pool, context.is_live, limits, &stop, |lease| check::inspect(lease, plan));
        // Nothing is known of one that was cut short.
        (inspected.error().is_none() || !stop.is_set()).then(|| inspected.excuse_guessed_lengths())
    };
    let mut inspected: HashMap<VariantId, Option<Inspected>> = HashMap::new();
    for id in choose(&suspects, &variants, context) {
        for at_fault in [id].into_iter().chain(differing_baseline(&variants[id])) {
            let known = inspected.entry(at_fault).or_insert_with(|| inspect(&variants[at_fault]));
            let Some(found) = known.as_ref().filter(|own| own.has_findings()) else { continue };
            let mut variant = VariantResult::clone(&variants[id]);
            if at_fault == id {
                lead_with(found, &mut variant);
            } else {
                let subject = format!("in its baseline {}", variants[at_fault].name);
                let findings = found.findings().into_iter().map(|finding| finding.about(&subject));
                variant.diagnostics.splice(..0, findings);
            }
            results.record_explained(id, variant);
            break;
        }
    }
    if context.cancel.is_set() {
        return;
    }
    let may_have_missed = inspected.values().any(|own| own.as_ref().is_none_or(Inspected::has_findings));
    for id in suspects {
        let own = inspected.get(&id).and_then(Option::as_ref);
        let note = match own {
            Some(own) if own.error().is_some() && may_stray_by_a_barrier(&variants[id]) => {
                Diagnostic::note("a barrier that only part of a group reaches can also cause a stray access")
                    .hint("the checker could not rule that out; `clplay check` says why")
            }
            None if may_have_missed => {
                Diagnostic::note("to stay quick, the search for the cause was cut short")
                    .hint("`clplay check` has no such limit")
            }
            _ => continue,
        };
        results.record_remarks(id, vec![note]);
    }
}

fn may_stray_by_a_barrier(variant: &VariantResult) -> bool {
    variant.status == Status::OutOfBounds && variant.plan.as_deref().is_some_and(has_barrier)
}

/// Whether it has gone wrong in a way that a fault in its kernels can explain, and was not checked yet.
fn is_suspect(variant: &VariantResult, context: &RunContext) -> bool {
    let Some(plan) = &variant.plan else { return false };
    match variant.status {
        _ if variant.inspection.is_some() => false,
        Status::Ok => variant.is_unstable,
        Status::Mismatch => !variant.mismatch.as_ref().is_some_and(|(_, mismatch)| mismatch.is_rounding),
        Status::OutOfBounds | Status::Crash => !variant.was_killed,
        // A loop that never ends would cost a second time-out.
        Status::Timeout => !context.options.is_marking && can_hang_by_a_fault(plan),
        _ => false,
    }
}

/// At a barrier, or by overwriting a loop's counter through an array.
fn can_hang_by_a_fault(plan: &Plan) -> bool {
    plan.kernels().map(|kernel| plan.program.usage(kernel)).any(|usage| usage.uses_groups || usage.has_arrays)
}

/// The one that the user is looking at, then one of each kernel, then the other programs of each.
fn choose(suspects: &[VariantId], variants: &[Arc<VariantResult>], context: &RunContext) -> Vec<VariantId> {
    let (mut programs, mut templates) = (HashSet::new(), HashSet::new());
    let mut chosen = suspects.to_vec();
    chosen.sort_by_key(|&id| context.options.focus.as_ref() != Some(variants[id].key()));
    chosen.retain(|&id| {
        let own = &variants[id];
        programs.insert((own.plan.as_ref().map(|plan| plan.program.id), &own.key().template, own.status))
    });
    let (firsts, others): (Vec<_>, Vec<_>) =
        chosen.into_iter().partition(|&id| templates.insert(&variants[id].key().template));
    firsts.into_iter().chain(others).take(MOST_EXPLAINED).collect()
}

/// The baseline that it disagrees with, which may be the one at fault.
fn differing_baseline(variant: &VariantResult) -> Option<VariantId> {
    let (name, _) = variant.mismatch.as_ref()?;
    variant.baseline.filter(|_| variant.buffer(name).is_some_and(|buffer| buffer.check != Check::Expect))
}

/// It neither fails a variant that has passed, nor blames the kernel for what guessed values have done.
fn lead_with(inspected: &Inspected, variant: &mut VariantResult) {
    let mut findings = inspected.findings();
    let diverges = inspected.has(Fault::DivergentBarrier);
    if let Some(plan) = &variant.plan {
        run::name_guessed_indices(&mut findings, plan);
    }
    if variant.status == Status::Ok {
        let warnings = findings.into_iter().map(|finding| finding.with_severity(Severity::Warning));
        variant.diagnostics.splice(..0, warnings);
        return;
    }
    if !diverges && variant.diagnostics.iter().any(|own| own.is_error() && own.blame == Blame::Input) {
        return;
    }
    if diverges && variant.status == Status::OutOfBounds {
        // The driver has run work-items that do not exist, so the index and the length mean nothing.
        variant.diagnostics.retain(|diagnostic| !diagnostic.is_error());
        variant
            .diagnostics
            .push(Diagnostic::note("on this device, that fault makes the kernel stray from its buffers"));
    } else if variant.status != Status::Mismatch && (diverges || inspected.has(Fault::InvalidAccess)) {
        for effect in variant.diagnostics.iter_mut().filter(|diagnostic| diagnostic.is_error()) {
            effect.severity = Severity::Note;
            // The usual causes of a crash or a hang are of no use beside the real one.
            effect.hint.take_if(|_| variant.status != Status::OutOfBounds);
        }
    }
    inspected.describe_in(variant);
    variant.diagnostics.splice(..0, findings);
}
