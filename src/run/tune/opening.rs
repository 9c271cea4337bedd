//! Finds the reference: by an ordinary run of the file's own setting, or failing that of other points.

use std::collections::VecDeque;

use super::points::{Reference, Subject};
use super::tuner::Tuner;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::results::tuning::Fate;
use crate::results::{Progress, Status, VariantId, VariantResult};
use crate::search::Point;
use crate::variants::Spec;

/// Without an `expect`, a sweep takes the first point that runs as right. A tune looks so far for it.
const FIRST_POINTS: usize = 16;

pub struct Opening {
    pub reference: Reference,
    /// The points that have passed in that run. They are not in the record until they have a time.
    pub untimed: Vec<Subject>,
}

/// Leaves the reference as the only variant, and `tuner.own` filled. `None` if no point runs within the limits.
pub fn open(tuner: &mut Tuner) -> Result<Option<Opening>> {
    let firsts: Vec<Point> = tuner.domain.first_points().filter_map(|mut points| points.next()).collect();
    for point in firsts {
        tuner.own.extend(tuner.subject(point)?);
    }
    tuner.publish(Progress::Building);
    let (mut stand_ins, mut others) = (stand_ins(tuner), tuner.domain.references()?);
    let mut subjects = worth_trying(tuner, tuner.own.clone());
    while !tuner.context.cancel.is_set() {
        if let Some(reference) = run(tuner, &subjects, std::mem::take(&mut others))? {
            subjects.retain(|subject| tuner.record.get(&subject.name()).is_none());
            return Ok(Some(Opening { reference, untimed: subjects }));
        }
        subjects = match stand_ins.pop_front().filter(|_| !tuner.is_late()) {
            Some(point) => worth_trying(tuner, Vec::from_iter(tuner.subject(point)?)),
            None => tuner.propose(1)?,
        };
        if tuner.tuning.end.is_some() {
            break;
        }
    }
    Ok(None)
}

/// What to try after the file's own setting. A tune that resumes keeps its reference.
fn stand_ins(tuner: &Tuner) -> VecDeque<Point> {
    let known = tuner.record.with_fate(Fate::Right).next().map(|entry| entry.point.clone());
    let has_expect = tuner.domain.spaces().iter().all(|space| !space.template.scope.expects.is_empty());
    let count = if has_expect { 0 } else { FIRST_POINTS };
    known.into_iter().chain(tuner.domain.first_points().flat_map(|points| points.take(count))).collect()
}

/// Those that are not known to fail, as far as there is room for them.
fn worth_trying(tuner: &Tuner, mut subjects: Vec<Subject>) -> Vec<Subject> {
    let mut room = tuner.room();
    subjects.retain(|subject| match tuner.record.get(&subject.name()) {
        Some(entry) => entry.fate == Fate::Right,
        None => room.checked_sub(1).inspect(|&left| room = left).is_some(),
    });
    subjects
}

fn run(tuner: &mut Tuner, subjects: &[Subject], mut specs: Vec<Spec>) -> Result<Option<Reference>> {
    specs.extend(subjects.iter().map(|subject| Spec::clone(&subject.spec)));
    if specs.is_empty() {
        return Ok(None);
    }
    tuner.record.start(subjects);
    tuner.verify(specs);
    let is_point = |result: &VariantResult| subjects.iter().any(|subject| subject.spec.key == *result.key());
    let (points, others): (Vec<_>, Vec<_>) = tuner.results.iter().cloned().partition(|own| is_point(own));
    let first = tuner.results.iter().position(|result| result.status == Status::Ok && result.is_comparable);
    if let Some(first) = first {
        points.iter().try_for_each(|own| check_job(own, first, tuner.results.get(first)))?;
    }
    for other in &others {
        let warning = missing_reference(other, tuner.context.options.is_strict)?;
        tuner.results.record_warnings(Vec::from_iter(warning));
    }
    tuner.record_failures(subjects);
    let reference = first.filter(|_| !tuner.context.cancel.is_set()).map(|id| Reference {
        result: tuner.results.get(id).clone(),
        corrections: tuner.results.corrections(id).clone(),
        noise: Default::default(),
    });
    tuner.results.keep_only(first);
    tuner.publish(Progress::Searching);
    Ok(reference)
}

/// There is one winner, so all spaces must be ways to do one job.
fn check_job(own: &VariantResult, id: VariantId, reference: &VariantResult) -> Result<()> {
    let (name, other) = (&own.key().template, &reference.key().template);
    let is_held_to_it = own.baseline == Some(id) && (own.is_comparable || own.is_unstable);
    if own.status != Status::Ok || name == other || is_held_to_it {
        return Ok(());
    }
    Err(Diagnostic::input(format!("`{other}` and `{name}` do not give the same outputs, so neither can win"))
        .hint(format!("tune one at a time, as with `-k {name}`")))
}

/// Without it, points that are all wrong alike would pass. So only one that was skipped is let go with a warning.
fn missing_reference(other: &VariantResult, is_strict: bool) -> Result<Option<Diagnostic>> {
    let Some(problem) = other.problem().filter(|_| other.status != Status::Ok) else { return Ok(None) };
    if other.status == Status::Skipped && !is_strict {
        let warning = problem.clone().with_severity(Severity::Warning);
        return Ok(Some(warning.aside(format_args!("so {} checks no point", other.name))));
    }
    let message = format!("{} has not passed, so it can check no point", other.name);
    Err(Diagnostic::error(problem.blame, message).hint("mend it, or take it out of the `compare`"))
}
