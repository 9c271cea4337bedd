//! What several panes need: the runs, the selected variant, the settings and the look.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use ratatui::style::Style;
use ratatui_image::picker::ProtocolType;

use super::background::Background;
use super::checks::Checks;
use super::highlight::Highlighter;
use super::lesson::Lesson;
use super::listing::{Listing, Selector};
use super::palette::Palette;
use super::theme::Theme;
use crate::diagnostic::Diagnostic;
use crate::results::profile::Profile;
use crate::results::{Grade, Outcome, Progress, Status, TableOptions, VariantResult};
use crate::session::{Settings, Update};
use crate::source::{Code, SourceFile};
use crate::variants::{self, VariantKey};

/// Panes read it, and only the app changes it.
pub struct State {
    /// Those of the next run.
    pub settings: Settings,
    pub latest: Arc<Outcome>,
    /// The last run before the latest that had outputs.
    earlier: Option<Arc<Outcome>>,
    pub checks: Checks,
    /// Whether the server has yet to say that it has no more profiles of the latest run to make.
    awaits_profiles: bool,
    /// The variant that is shown beside the selected one, in place of its baseline.
    pub rival: Option<VariantKey>,
    /// Who has put the settings' variant in focus.
    selector: Selector,
    /// How the user wants the variants listed.
    table: TableOptions,
    /// Both take a pass over all variants, so they are kept until something that they rest on changes.
    listing: OnceCell<Listing>,
    problems: OnceCell<Vec<Problem>>,
    /// The exercise that the file answers, in a course.
    pub lesson: Option<Lesson>,

    pub theme: Theme,
    pub palette: Palette,
    /// How the terminal takes real pixels, if it does.
    pub pixels: Option<ProtocolType>,
    pub highlighter: Highlighter,
    pub background: Rc<Background>,
}

/// A message, with the names of the variants that it is about.
type Problem = (Diagnostic, Vec<String>);

fn has_results(outcome: &Outcome) -> bool {
    outcome.variants.iter().any(|variant| {
        variant.status.has_completed()
            || matches!(variant.status, Status::OutOfBounds | Status::Crash | Status::Timeout)
    })
}

impl State {
    pub fn new(
        settings: Settings,
        theme: Theme,
        palette: Palette,
        background: impl Into<Rc<Background>>,
    ) -> Self {
        Self {
            latest: Arc::new(Outcome::new(settings.mode)),
            table: settings.table,
            listing: OnceCell::new(),
            problems: OnceCell::new(),
            settings,
            earlier: None,
            checks: Checks::default(),
            awaits_profiles: false,
            rival: None,
            selector: Selector::User,
            lesson: None,
            theme,
            palette,
            pixels: None,
            highlighter: Highlighter::default(),
            background: background.into(),
        }
    }

    /// For other files: it keeps only the look, and the work in the background.
    pub fn anew(&self, settings: Settings) -> Self {
        Self {
            pixels: self.pixels,
            ..Self::new(settings, self.theme.clone(), self.palette, self.background.clone())
        }
    }

    pub fn receive(&mut self, update: &Update) {
        (self.listing, self.problems) = Default::default();
        match update {
            Update::Outcome(outcome) | Update::Profiled(outcome) => {
                self.awaits_profiles = self.settings.profile.is_some();
                self.replace_latest(outcome.clone());
            }
            Update::Sharpened(outcome) => self.replace_latest(outcome.clone()),
            Update::AllProfiled(_) => self.awaits_profiles = false,
            Update::Checked(outcome) => self.checks.receive(outcome, outcome.run == self.latest.run),
            Update::CheckedUnasked(outcome) => {
                self.checks.receive_unasked(outcome, outcome.run == self.latest.run)
            }
            Update::Marked(_)
            | Update::Listing(..)
            | Update::Why(..)
            | Update::Timeline(..)
            | Update::Frames(..)
            | Update::Written(..) => {}
        }
    }

    fn replace_latest(&mut self, outcome: Arc<Outcome>) {
        let old = std::mem::replace(&mut self.latest, outcome);
        if old.run != self.latest.run {
            self.checks.start_run();
            if old.variants.iter().any(|variant| variant.status.has_completed()) {
                self.earlier = Some(old);
            }
        }
        // Old results are of no more use once all are replaced, and they may be large.
        if has_results(&self.latest) && self.latest.variants.iter().all(|variant| !variant.buffers.is_empty())
        {
            self.earlier = None;
        }
    }

    /// The run whose variants are listed: the latest, unless it has nothing to show yet or at all.
    pub fn shown(&self) -> &Arc<Outcome> {
        match &self.earlier {
            Some(earlier) if !has_results(&self.latest) => earlier,
            _ => &self.latest,
        }
    }

    /// A word for the title of a pane that shows `outcome`, if that is not the latest.
    pub fn staleness(&self, outcome: &Outcome) -> Option<String> {
        (outcome.run != self.latest.run).then(|| format!("stale, from save {}", outcome.save))
    }

    /// That of the run on show.
    pub fn listing(&self) -> &Listing {
        let focus = self.settings.run.focus.as_ref();
        self.listing.get_or_init(|| Listing::of(self.shown(), &self.checks, self.table, focus, self.selector))
    }

    pub fn table(&self) -> TableOptions {
        self.table
    }

    pub fn list_by(&mut self, table: TableOptions) {
        self.table = table;
        self.listing.take();
    }

    pub fn focus_on(&mut self, key: VariantKey, selector: Selector) {
        (self.settings.run.focus, self.selector) = (Some(key), selector);
        self.listing.take();
    }

    /// The selected variant is the one that the next run has in focus, or else the first.
    pub fn selected_index(&self) -> usize {
        self.listing().selected
    }

    pub fn variant(&self) -> Option<&Arc<VariantResult>> {
        self.shown().variants.get(self.selected_index())
    }

    /// The selected variant, if it is a point of the latest run's sweep, and not just under the cursor by chance.
    pub fn point_to_keep(&self) -> Option<&Arc<VariantResult>> {
        let is_meant = self.listing().selector.is_some() && self.staleness(self.shown()).is_none();
        self.variant().filter(|variant| is_meant && variant.key().is_swept())
    }

    /// That of the selected variant, unless it is of another save than the source on screen.
    pub fn profile(&self) -> Option<&Profile> {
        self.variant()?.figures().filter(|_| self.staleness(self.shown()).is_none())
    }

    /// The selected variant where it last had buffers, and the run that this was.
    pub fn variant_with_buffers(&self) -> Option<(&Arc<VariantResult>, &Arc<Outcome>)> {
        let key = self.variant()?.key();
        [self.shown()].into_iter().chain(&self.earlier).find_map(|outcome| {
            let variant = outcome
                .variants
                .iter()
                .find(|variant| variant.key() == key && !variant.buffers.is_empty())?;
            Some((variant, outcome))
        })
    }

    /// What to show beside `variant`: the marked one, its baseline, or one that it is the baseline of.
    pub fn rival_of<'a>(
        &self,
        variant: &VariantResult,
        outcome: &'a Outcome,
    ) -> Option<&'a Arc<VariantResult>> {
        let key = variant.key();
        let others = || outcome.variants.iter().filter(|other| other.key() != key);
        let followers = || {
            others().filter(|other| outcome.baseline_of(other).is_some_and(|baseline| baseline.key() == key))
        };
        let marked = others().find(|other| Some(other.key()) == self.rival.as_ref());
        let baseline = outcome.baseline_of(variant).filter(|baseline| baseline.key() != key);
        marked
            .or(baseline)
            .or_else(|| followers().find(|other| other.mismatch.is_some()))
            .or_else(|| followers().next())
    }

    /// Errors first. Those of a check come before the run's own. Caveats are left to the timings.
    pub fn problems(&self) -> &[Problem] {
        let owned = |(problem, names): (&Diagnostic, Vec<&str>)| {
            (problem.clone(), names.into_iter().map(String::from).collect())
        };
        self.problems.get_or_init(|| self.find_problems().into_iter().map(owned).collect())
    }

    /// Puts the messages of a check away.
    pub fn dismiss_check(&mut self) {
        self.checks.dismiss();
        (self.listing, self.problems) = Default::default();
    }

    fn find_problems(&self) -> Vec<(&Diagnostic, Vec<&str>)> {
        let check = self.checks.on_show(&self.latest);
        let mut all = check.map(|check| check.all_diagnostics()).unwrap_or_default();
        // A run only warns of a race that the check then gives as an error.
        let is_same = |a: &Diagnostic, b: &Diagnostic| a.message == b.message && a.location == b.location;
        let caveats: HashSet<_> = self.latest.variants.iter().flat_map(|variant| &variant.caveats).collect();
        let caveats: Vec<_> = caveats.into_iter().map(|caveat| caveat.warning()).collect();
        let own: Vec<_> = self
            .latest
            .all_diagnostics()
            .into_iter()
            .filter(|(diagnostic, _)| !caveats.contains(diagnostic))
            .filter(|(diagnostic, _)| all.iter().all(|(known, _)| !is_same(known, diagnostic)))
            .collect();
        all.extend(own);
        all.sort_by_key(|(diagnostic, _)| diagnostic.severity);
        all
    }

    /// Every file of the latest run that could be read, old revisions last.
    pub fn files(&self) -> Vec<Arc<SourceFile>> {
        let outcome = if self.latest.sources.is_empty() { self.shown() } else { &self.latest };
        let mut files: Vec<_> = outcome.sources.iter().flat_map(|code| code.files()).collect();
        files.sort_by_key(|file| !file.is_on_disk());
        files
    }

    /// The check that has found fault with the source of this run.
    pub fn failed_check(&self, outcome: &Outcome) -> Option<&Arc<Outcome>> {
        self.checks.failed(&outcome.sources, &outcome.overrides)
    }

    /// A race can give the right values, so those alone earn no green.
    pub fn grade_style(&self, grade: Grade, sources: &[Arc<Code>], overrides: &[String]) -> Style {
        let lacks_check = self.settings.checks_unasked && !self.checks.is_clean(sources, overrides);
        if grade == Grade::Verified && lacks_check { self.theme.text } else { self.theme.grade(grade) }
    }

    pub fn is_checking(&self) -> bool {
        self.checks.current().is_some_and(|checked| !checked.is_finished())
    }

    /// Whether variants of the latest run are waiting for the check that follows it by itself.
    pub fn is_checking_unasked(&self) -> bool {
        self.settings.checks_unasked
            && self.latest.progress == Progress::Done
            && self.checks.unasked().is_none_or(|check| !check.is_finished())
    }

    pub fn is_profiling(&self) -> bool {
        self.awaits_profiles && self.latest.progress == Progress::Done
    }

    /// Whether a tune is searching, or confirming what it has found.
    pub fn is_tuning(&self) -> bool {
        self.latest.tuning.is_some() && !self.latest.is_finished()
    }

    /// Whether a tune has points left to try.
    pub fn is_searching(&self) -> bool {
        let tuning = self.latest.tuning.as_ref().filter(|_| !self.latest.is_finished());
        tuning.is_some_and(|own| own.end.is_none() && own.most_points.is_none_or(|most| own.tried < most))
    }

    /// Whether the latest run was refused, as only a tune can cope with its space.
    pub fn is_too_large(&self) -> bool {
        self.latest.diagnostics.iter().any(variants::is_too_large)
    }

    pub fn is_busy(&self) -> bool {
        !self.latest.is_finished() || self.is_checking()
    }
}
