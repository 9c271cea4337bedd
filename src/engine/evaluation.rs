//! One run in progress: what its threads share, and the results as they come in.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::baseline::Entrant;
use super::builds::Builds;
use super::faults::Failure;
use super::history::{self, Earlier};
use super::pool::Pool;
use super::verify::Setups;
use super::{Outcome, Settings, Status, VariantResult, agreement};
use crate::cancel::Cancel;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::formats;
use crate::init::Store;
use crate::plan::{Lessons, Obstacle, Subject};
use crate::supervisor::Scratch;
use crate::text::{self, Existing};

/// Results that differ from their baseline's are kept for viewing up to this size in all.
const KEPT_BYTES: usize = 128 << 20;

pub type Publish<'a> = &'a (dyn Fn(&Outcome) + Sync);

pub struct Evaluation<'a> {
    pub settings: &'a Settings,
    pub cancel: &'a Cancel,
    pub builds: &'a Builds,
    pub store: &'a Store,
    pub scratch: &'a Arc<Scratch>,
    pub earlier: &'a Earlier,
    /// Each subject, with the pool of its device.
    pub subjects: &'a [(Subject, &'a Pool)],
    pub entrants: Vec<Entrant>,
    /// One per problem size.
    pub lessons: Vec<Mutex<Lessons>>,
    pub setups: Setups,
    pub board: &'a Board<'a>,
    pub tally: Mutex<Tally>,
}

/// Which variants have come how far.
#[derive(Default)]
pub struct Tally {
    /// The lessons that each finished variant rests on.
    pub verified: Vec<Option<Lessons>>,
    /// Variants are judged in order, since each may need the ones before it.
    pub judged: usize,
    kept: HashSet<u64>,
    kept_bytes: usize,
}

impl Tally {
    pub fn new(variants: usize) -> Self {
        Self { verified: vec![None; variants], ..Self::default() }
    }
}

/// The outcome so far, and who to tell when it changes.
pub struct Board<'a> {
    outcome: Mutex<(Outcome, Instant)>,
    publish: Publish<'a>,
}

impl<'a> Board<'a> {
    pub fn new(outcome: Outcome, publish: Publish<'a>) -> Self {
        Self { outcome: Mutex::new((outcome, Instant::now())), publish }
    }

    pub fn update(&self, change: impl FnOnce(&mut Outcome)) {
        let (outcome, published) = &mut *self.outcome.lock();
        change(outcome);
        // Telling of every one of thousands of variants would take longer than running them.
        if outcome.variants.len() < 64
            || outcome.is_finished()
            || published.elapsed() > Duration::from_millis(50)
        {
            (self.publish)(outcome);
            *published = Instant::now();
        }
    }

    pub fn read<T>(&self, look: impl FnOnce(&Outcome) -> T) -> T {
        look(&self.outcome.lock().0)
    }

    pub fn variant(&self, at: usize) -> Arc<VariantResult> {
        self.read(|outcome| outcome.variants[at].clone())
    }

    pub fn edit(&self, at: usize, change: impl FnOnce(&mut VariantResult)) {
        self.update(|outcome| change(Arc::make_mut(&mut outcome.variants[at])));
    }

    pub fn into_outcome(self) -> Outcome {
        self.outcome.into_inner().0
    }
}

impl VariantResult {
    pub(super) fn pending(entrant: &Entrant, subject: &Subject) -> Self {
        let sketch = &entrant.sketch;
        Self {
            name: sketch.name.clone(),
            base: sketch.base.clone(),
            params: sketch.params.clone(),
            size: sketch.size.clone(),
            kernels: sketch.timed_kernels().to_vec(),
            code: subject.code.clone(),
            device: subject.device.clone(),
            status: Status::Pending,
            diagnostics: Vec::new(),
            build: None,
            plan: None,
            buffers: Vec::new(),
            expected: Vec::new(),
            mismatch: None,
            printf: String::new(),
            events: Vec::new(),
            baseline: None,
            is_comparable: false,
            timing: Default::default(),
            comparison: None,
            verdict: None,
            change: None,
            counts: None,
            peak: None,
        }
    }

    /// An obstacle from `excused` on makes it skipped instead of failed.
    pub(super) fn fail(&mut self, failure: Failure, excused: Obstacle) {
        let (status, diagnostics) = match failure {
            Failure::Cancelled => (Status::Pending, Vec::new()),
            Failure::Interrupted(diagnostic) => (Status::Crash, vec![*diagnostic]),
            Failure::Failed(status, diagnostics) => (status, diagnostics),
            Failure::Unfit(_, reason, obstacle) if obstacle >= excused => (
                Status::Skipped,
                vec![
                    Diagnostic {
                        message: format!("{} is skipped: {}", self.name, reason.message),
                        ..*reason
                    }
                    .with_severity(Severity::Note),
                ],
            ),
            Failure::Unfit(status, reason, _) => (status, vec![*reason]),
        };
        self.diagnostics.extend(diagnostics);
        (self.status, self.is_comparable, self.verdict, self.comparison, self.timing) =
            (status, false, None, None, Default::default());
    }
}

impl Evaluation<'_> {
    pub fn lessons_of(&self, at: usize) -> &Mutex<Lessons> {
        &self.lessons[self.entrants[at].point]
    }

    /// Takes in one variant's result, and judges all that can now be judged.
    pub fn complete(&self, at: usize, mut result: VariantResult, lessons: Lessons) {
        if let Some(folder) = self.settings.dump.as_ref().filter(|_| !result.buffers.is_empty()) {
            let failure = dump(folder, &result).err();
            result.diagnostics.extend(failure);
        }
        history::note_change(&mut result, self.earlier);
        let mut tally = self.tally.lock();
        tally.verified[at] = Some(lessons);
        let mut ready = vec![(at, result)];
        while tally.verified.get(tally.judged).is_some_and(Option::is_some) {
            let next = tally.judged;
            let mut result = ready
                .pop_if(|(waiting, _)| *waiting == next)
                .map_or_else(|| VariantResult::clone(&self.board.variant(next)), |(_, result)| result);
            self.judge(next, &mut result);
            self.economize(next, &mut result, &mut tally);
            self.board.edit(next, |shown| *shown = result);
            tally.judged += 1;
        }
        ready.into_iter().for_each(|(at, result)| self.board.edit(at, |shown| *shown = result));
        self.board.update(|outcome| outcome.compiles = self.builds.compiles());
    }

    fn judge(&self, at: usize, result: &mut VariantResult) {
        let entrant = &self.entrants[at];
        let baseline = entrant
            .candidates
            .iter()
            .map(|&other| (other, self.board.variant(other)))
            .find(|(_, other)| other.status == Status::Ok);
        match (result.status, baseline) {
            (Status::Ok, None) if entrant.has_namesake => {}
            (Status::Ok, None) => (result.baseline, result.is_comparable) = (Some(at), true),
            (Status::Ok | Status::Mismatch, Some((other, baseline))) => {
                result.baseline = Some(other);
                agreement::share_results(result, &baseline);
                if result.status == Status::Ok && self.settings.mode != super::Mode::Check {
                    agreement::judge(result, &baseline, entrant.group.is_some(), entrant.has_namesake);
                }
            }
            _ => {}
        }
    }

    /// Lets go of results that nothing needs, so that memory does not grow with the variants.
    fn economize(&self, at: usize, result: &mut VariantResult, tally: &mut Tally) {
        let is_needed = result.baseline == Some(at)
            || self.settings.focus.as_ref() == Some(&result.name)
            || self.entrants[at + 1..].iter().any(|later| later.has_namesake && later.candidates == [at]);
        for buffer in result.buffers.iter_mut().filter(|buffer| buffer.is_written) {
            let Some(array) = buffer.after.as_ref().filter(|array| !tally.kept.contains(&array.id)) else {
                continue;
            };
            if is_needed || tally.kept_bytes + array.bytes.len() <= KEPT_BYTES {
                tally.kept.insert(array.id);
                tally.kept_bytes += if is_needed { 0 } else { array.bytes.len() };
            } else {
                (buffer.after, buffer.previous) = (None, None);
            }
        }
    }
}

/// A variant's name as one part of a path.
pub fn file_name(variant: &str) -> String {
    variant.replace(|c: char| c == '/' || c == '\\' || (cfg!(windows) && ":*?\"<>|".contains(c)), "_")
}

fn dump(folder: &Path, result: &VariantResult) -> Result<()> {
    let folder = folder.join(file_name(&result.name));
    std::fs::create_dir_all(&folder).map_err(|error| {
        Diagnostic::input(format!("cannot create {}: {error}", folder.display()))
            .hint("give --dump a folder that you can write to")
    })?;
    for (name, array) in
        result.buffers.iter().filter_map(|buffer| Some((&buffer.name, buffer.after.as_ref()?)))
    {
        let path = folder.join(format!("{name}.npy"));
        text::write_file(&path, Existing::Replace, |out| formats::write(&path, array, out))?;
    }
    Ok(())
}
