//! One run in progress: what its threads share, and the results as they come in.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;

use super::agreement::{self, Bond};
use super::baseline::Entrant;
use super::board::Board;
use super::builds::Builds;
use super::faults::Failure;
use super::history::{self, Earlier};
use super::pool::Pool;
use super::verify::Setups;
use super::{Mode, Settings, Status, VariantResult, dump};
use crate::build::Program;
use crate::device::supervisor::Scratch;
use crate::diagnostic::{Diagnostic, Severity};
use crate::host::Cancel;
use crate::lang::init::Store;
use crate::plan::{Lessons, Obstacle, Subject};

/// Results that differ from their baseline's are kept for viewing up to this size in all.
const KEPT_BYTES: usize = 128 << 20;
/// How often the variants are verified, at most, for their guessed sizes to settle.
const PASSES: usize = 4;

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
    judged: usize,
    /// The ids of the results that are held, and the size of those held only for viewing.
    kept: HashSet<u64>,
    kept_bytes: usize,
}

impl Tally {
    fn new(variants: usize) -> Self {
        Self { verified: vec![None; variants], ..Self::default() }
    }

    /// Lets go of the results that do not fit, so that memory does not grow with the variants.
    fn economize(&mut self, result: &mut VariantResult, is_needed: bool) {
        for buffer in result.buffers.iter_mut().filter(|buffer| buffer.is_written) {
            let Some(array) = buffer.after.as_ref().filter(|array| !self.kept.contains(&array.id)) else {
                continue;
            };
            let cost = if is_needed { 0 } else { array.bytes.len() };
            if self.kept_bytes + cost <= KEPT_BYTES {
                self.kept.insert(array.id);
                self.kept_bytes += cost;
            } else {
                buffer.after = None;
                buffer.previous = None;
            }
        }
    }
}

impl VariantResult {
    pub(super) fn pending(entrant: &Entrant, subject: &Subject) -> Self {
        let sketch = &entrant.sketch;
        Self {
            name: sketch.name.clone(),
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
            Failure::Unfit(_, reason, obstacle) if obstacle >= excused => {
                let message = format!("{} is skipped: {}", self.name, reason.message);
                (Status::Skipped, vec![Diagnostic { message, severity: Severity::Note, ..*reason }])
            }
            Failure::Unfit(status, reason, _) => (status, vec![*reason]),
        };
        self.status = status;
        self.diagnostics.extend(diagnostics);
        self.is_comparable = false;
        self.timing = Default::default();
        self.forget_comparisons();
    }

    fn lose_baseline(&mut self, baseline: &str) {
        self.baseline = None;
        self.is_comparable = false;
        if self.status == Status::Ok {
            let message = format!("{} has no verdict, as its baseline {baseline} did not pass", self.name);
            self.diagnostics.push(Diagnostic::note(message));
        }
    }

    pub(super) fn forget_comparisons(&mut self) {
        self.verdict = None;
        self.comparison = None;
        if let Some(change) = &mut self.change {
            change.comparison = None;
        }
    }
}

impl<'a> Evaluation<'a> {
    pub fn lessons_of(&self, at: usize) -> &Mutex<Lessons> {
        &self.lessons[self.entrants[at].point]
    }

    pub fn pool_of(&self, at: usize) -> &'a Pool {
        self.subjects[self.entrants[at].subject].1
    }

    /// When one variant makes a guessed buffer grow, those before it run again with the same inputs.
    pub fn verify_all(&self, pools: &[Pool], programs: &mut Vec<(usize, Arc<Program>)>) {
        let is_used = |pool: &&Pool| self.subjects.iter().any(|(_, own)| std::ptr::eq(*own, *pool));
        for _ in 0..PASSES {
            self.start_afresh();
            pools.iter().filter(is_used).for_each(|pool| self.verify_on(pool, programs));
            if self.cancel.is_set() || self.rests_on_latest_lessons() {
                return;
            }
        }
    }

    fn start_afresh(&self) {
        *self.tally.lock() = Tally::new(self.entrants.len());
        let pending =
            |entrant: &Entrant| Arc::new(VariantResult::pending(entrant, &self.subjects[entrant.subject].0));
        self.board.update(|outcome| outcome.variants = self.entrants.iter().map(pending).collect());
    }

    fn rests_on_latest_lessons(&self) -> bool {
        let tally = self.tally.lock();
        let mut verified = tally.verified.iter().enumerate();
        verified.all(|(at, lessons)| lessons.as_ref() == Some(&self.lessons_of(at).lock()))
    }

    /// Takes in one variant's result, and judges all that can now be judged.
    pub fn complete(&self, at: usize, mut result: VariantResult, lessons: Lessons) {
        if let Some(folder) = self.settings.dump.as_ref().filter(|_| !result.buffers.is_empty()) {
            let failure = dump::write(folder, &result).err();
            result.diagnostics.extend(failure);
        }
        history::note_change(&mut result, self.earlier);
        let mut tally = self.tally.lock();
        tally.verified[at] = Some(lessons);
        if at == tally.judged {
            self.settle(result, &mut tally);
        } else {
            self.board.edit(at, |shown| *shown = result);
        }
        while tally.verified.get(tally.judged).is_some_and(Option::is_some) {
            let waiting = VariantResult::clone(&self.board.variant(tally.judged));
            self.settle(waiting, &mut tally);
        }
        self.board.update(|outcome| outcome.compiles = self.builds.compiles());
    }

    /// Judges and shows the result whose turn it is.
    fn settle(&self, mut result: VariantResult, tally: &mut Tally) {
        let at = tally.judged;
        let leader = self.leader(at);
        self.judge(at, leader, &mut result);
        let is_needed = (leader.is_none() && result.status == Status::Ok)
            || self.entrants[at + 1..].iter().any(|later| later.namesake == Some(at))
            || self.settings.focus.as_ref() == Some(&result.name);
        tally.economize(&mut result, is_needed);
        self.board.edit(at, |shown| *shown = result);
        tally.judged += 1;
    }

    fn is_right(&self, at: usize) -> bool {
        self.board.read(|outcome| outcome.variants[at].status == Status::Ok)
    }

    /// The first right variant before this one, of its size and under its `compare` if it has one.
    fn leader(&self, at: usize) -> Option<usize> {
        let own = &self.entrants[at];
        let is_peer = |other: usize| own.group.is_none() || self.entrants[other].group == own.group;
        own.candidates.clone().find(|&other| is_peer(other) && self.is_right(other))
    }

    fn judge(&self, at: usize, leader: Option<usize>, result: &mut VariantResult) {
        if !matches!(result.status, Status::Ok | Status::Mismatch) {
            return;
        }
        let entrant = &self.entrants[at];
        let bond = Bond { must_agree: entrant.group.is_some(), is_namesake: entrant.namesake.is_some() };
        match (entrant.namesake, leader) {
            (Some(namesake), _) if self.is_right(namesake) => self.hold_against(namesake, bond, result),
            (Some(namesake), _) => {
                // It is left without a baseline, but `compare` still binds it.
                if let Some(leader) = leader.filter(|_| bond.must_agree) {
                    self.hold_against(leader, Bond { is_namesake: false, ..bond }, result);
                }
                result.lose_baseline(&self.entrants[namesake].sketch.name);
            }
            (None, Some(leader)) => self.hold_against(leader, bond, result),
            (None, None) if result.status == Status::Ok => {
                result.baseline = Some(at);
                result.is_comparable = true;
            }
            _ => {}
        }
    }

    fn hold_against(&self, at: usize, bond: Bond, result: &mut VariantResult) {
        let baseline = self.board.variant(at);
        result.baseline = Some(at);
        agreement::share_results(result, &baseline);
        if result.status == Status::Ok && self.settings.mode != Mode::Check {
            agreement::judge(result, &baseline, bond);
        }
    }
}
