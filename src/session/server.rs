//! Carries out the commands of the UI or of `--watch`, and keeps the history of their runs.

use std::sync::Arc;

use super::follow_up::FollowUp;
use super::history::History;
use super::open_tune::OpenTune;
use super::questions::Questions;
use super::request::RunRequest;
use super::snapshot::Snapshot;
use super::watch::{SharedStamps, Watcher};
use super::{Command, Engine, Settings, Update, Written, keep_point, write_settings};
use crate::diagnostic::{Diagnostic, Result};
use crate::host::Cancel;
use crate::results::{Mode, Outcome, Progress, Save};
use crate::run::Earlier;

/// Why there is to be a run.
enum Reason {
    Saved,
    Applied(String),
    Refresh,
}

/// Where a run goes in the history.
enum Entry {
    New {
        label: String,
    },
    /// A run that is done again keeps its place, where it may be pinned.
    Repeat {
        save: Save,
        before: Box<History>,
    },
    /// A tune runs other points than the saves before and after it.
    Apart,
}

pub struct Server<'a> {
    pub engine: Engine,
    pub settings: Settings,
    tell: &'a (dyn Fn(Update) + Sync),
    watcher: Watcher,
    history: History,
    follow_up: FollowUp<'a>,
    questions: Questions,
    /// The tune that the last run was, or that the next is to be.
    tune: Option<OpenTune>,
    runs: usize,
    saves: usize,
    /// The files as the last run found them.
    stamps: Option<SharedStamps>,
}

impl<'a> Server<'a> {
    pub fn new(
        engine: Engine,
        settings: Settings,
        tell: &'a (dyn Fn(Update) + Sync),
        watcher: Watcher,
    ) -> Self {
        Self {
            engine,
            settings,
            tell,
            watcher,
            history: History::default(),
            follow_up: FollowUp::new(tell),
            questions: Questions::default(),
            tune: None,
            runs: 0,
            saves: 0,
            stamps: None,
        }
    }

    /// Commands that have piled up lead to one run at most. Returns whether any kernel was run.
    pub fn serve(&mut self, commands: Vec<Command>, cancel: &Cancel) -> bool {
        let (mut reason, mut wants_check, mut listings) = (None, false, Vec::new());
        for command in commands {
            match command {
                Command::Saved => (reason, self.tune) = (Some(Reason::Saved), None),
                Command::Apply(settings, what) => {
                    self.settings = *settings;
                    (reason, self.tune) = (Some(Reason::Applied(what)), None);
                }
                Command::Tune => {
                    self.tune.get_or_insert_with(OpenTune::new).go_on();
                    reason.get_or_insert(Reason::Refresh);
                }
                Command::Refresh(focus) => {
                    self.settings.run.focus = focus;
                    reason.get_or_insert(Reason::Refresh);
                }
                Command::Focus(key) => self.settings.run.focus = Some(key),
                Command::Model(model) => {
                    self.settings.profile = Some(model);
                    if self.follow_up.has_budgets() {
                        reason.get_or_insert(Reason::Refresh);
                    } else {
                        self.follow_up.profile_again(&self.settings);
                    }
                }
                Command::Cancel => {
                    self.questions.cancel(self.tell);
                    self.follow_up.cancel();
                }
                Command::Check => wants_check = true,
                Command::Pin(run) => {
                    self.history.pin(run);
                    reason.get_or_insert(Reason::Refresh);
                }
                Command::Disassemble(variant) => listings.push(variant),
                Command::Why(variant, question) => self.questions.why = Some((variant, *question)),
                Command::Timeline(variant, focus) => self.questions.timeline = Some((variant, *focus)),
                Command::Frames(variant, query) => {
                    // Drawing them would take the cores from the samples.
                    self.follow_up.end_sharpening();
                    self.questions.frames = Some((variant, *query));
                }
                Command::Write(run) => self.write(run, &mut reason, |engine, settings, run| {
                    write_settings(engine, settings, run, cancel).map(Written::Settings)
                }),
                Command::Keep(run, point, overrides) => {
                    self.write(run, &mut reason, |engine, settings, run| {
                        let settings = Settings { overrides, ..settings.clone() };
                        keep_point(engine, &settings, run, &run.variants[point], cancel).map(Written::Point)
                    })
                }
            }
        }
        let has_run = reason.is_some() || wants_check;
        if let Some(reason) = reason {
            self.follow_up.stop();
            self.questions.frames = None;
            self.complete_pin(cancel);
            self.run(reason, cancel);
        }
        if wants_check {
            self.check(cancel);
        }
        for variant in listings {
            let listing = self.engine.listing(&variant, &self.settings, cancel);
            (self.tell)(Update::Listing(variant, listing));
        }
        let has_replayed = self.questions.answer(&self.engine, self.settings.run.limits, cancel, self.tell);
        self.follow_up.look_at(self.settings.run.focus.as_ref());
        has_run || has_replayed
    }

    /// Whether there is work for [`Self::follow_up`].
    pub fn has_follow_up(&self) -> bool {
        self.follow_up.has_work()
    }

    /// Checks or profiles one variant, or takes a slice of samples.
    pub fn follow_up(&mut self, cancel: &Cancel) {
        self.follow_up.advance(&mut self.engine, &self.settings, cancel);
    }

    /// Lets `write` change the file of `run`, if that is still the current one.
    fn write(
        &mut self,
        run: Arc<Outcome>,
        reason: &mut Option<Reason>,
        write: impl FnOnce(&mut Engine, &Settings, &Outcome) -> Result<Written>,
    ) {
        // The watcher may not have told of a save yet.
        let is_current = run.run == self.runs
            && run.overrides == self.settings.overrides
            && self.stamps.as_ref().is_some_and(|stamps| !stamps.have_changed());
        let written = if is_current {
            write(&mut self.engine, &self.settings, &run)
        } else {
            let warning = Diagnostic::warning("nothing was written, as something has changed since that run");
            Err(warning.hint("wait for the next run"))
        };
        if written.is_ok() {
            // At once, or the run for the new text would apply `let n = 2 * n` twice.
            self.settings.overrides.clear();
        }
        // The command has cut the run short, and no save follows to start another.
        if !run.is_finished() && !written.as_ref().is_ok_and(Written::has_changed) {
            reason.get_or_insert(Reason::Refresh);
        }
        (self.tell)(Update::Written(run, written));
    }

    /// The settings for a run on the side, which must not replace the dumps of the main one.
    fn side_settings(&self, mode: Mode) -> Settings {
        let mut settings = Settings { mode, ..self.settings.clone() };
        settings.run.dump = None;
        settings
    }

    fn complete_pin(&mut self, cancel: &Cancel) {
        let settings = &self.side_settings(Mode::Once);
        self.history.complete_pin(|snapshot| {
            let request = RunRequest {
                snapshot,
                settings,
                earlier: &Earlier::new(),
                is_live: true,
                plans_only: false,
                cancel,
            };
            self.engine.perform(&request, Outcome::new(settings.mode), &|_| {})
        });
    }

    fn check(&mut self, cancel: &Cancel) {
        let settings = &Settings { against: None, ..self.side_settings(Mode::Check) };
        let tell = self.tell;
        let publish = &|outcome: &Outcome| tell(Update::Checked(Arc::new(outcome.clone())));
        if let Some(run) = self.tune.as_ref().and_then(|tune| tune.last.as_ref()) {
            return self.engine.check_listed(run, settings, cancel, publish);
        }
        let request = RunRequest {
            snapshot: &Snapshot::take(settings),
            settings,
            earlier: &Earlier::new(),
            is_live: true,
            plans_only: false,
            cancel,
        };
        let start = Outcome { run: self.runs, save: self.saves, ..Outcome::new(settings.mode) };
        self.engine.perform(&request, start, publish);
    }

    fn run(&mut self, reason: Reason, cancel: &Cancel) {
        let settings = match &self.tune {
            Some(tune) => tune.settings(&self.settings),
            None => self.settings.clone(),
        };
        let snapshot = Arc::new(Snapshot::take(&settings));
        snapshot.stamps.give_to(&self.watcher);
        let entry = self.count_run(reason, &snapshot.stamps);
        let start = Outcome {
            run: self.runs,
            save: self.saves,
            progress: if self.runs == 1 { Progress::FindingDevices } else { Progress::Building },
            history: self.history.saves.clone(),
            pinned: self.history.pinned_run(),
            ..Outcome::new(settings.mode)
        };
        let request = RunRequest {
            snapshot: &snapshot,
            settings: &settings,
            earlier: if self.tune.is_some() { &Earlier::new() } else { self.history.earlier() },
            is_live: true,
            plans_only: false,
            cancel,
        };
        let tell = self.tell;
        // The finished outcome is held back until the history has taken it in.
        let mut outcome = self.engine.perform(&request, start, &|outcome| {
            if !outcome.is_finished() {
                tell(Update::Outcome(Arc::new(outcome.clone())));
            }
        });
        snapshot.stamps.release();
        match entry {
            Entry::New { label } => self.history.record(&outcome, self.runs, label, snapshot),
            Entry::Repeat { save, .. } if outcome.progress == Progress::Done => {
                self.history.record(&outcome, save.run, save.label, snapshot)
            }
            // Part of a run must not take the place of all of it.
            Entry::Repeat { before, .. } => self.history = *before,
            Entry::Apart => {}
        }
        self.tune.take_if(|tune| !tune.record(&outcome));
        outcome.history = self.history.saves.clone();
        tell(Update::Outcome(Arc::new(outcome.clone())));
        if outcome.progress == Progress::Done {
            self.follow_up.start(outcome, &self.settings);
        }
    }

    /// Counts one more run, and makes room for it in the history.
    fn count_run(&mut self, reason: Reason, stamps: &SharedStamps) -> Entry {
        // The files tell, and not the reason: another command may overtake the watcher's word of a save.
        let is_new_save = self.stamps.replace(stamps.clone()).is_none_or(|last| last.have_changed());
        self.saves += usize::from(is_new_save);
        self.runs += 1;
        if self.tune.is_some() {
            return Entry::Apart;
        }
        if matches!(reason, Reason::Refresh) && !is_new_save {
            let before = Box::new(self.history.clone());
            if let Some(save) = self.history.rewind() {
                return Entry::Repeat { save, before };
            }
        }
        match reason {
            Reason::Applied(label) => Entry::New { label },
            _ => Entry::New { label: format!("save {}", self.saves) },
        }
    }
}
