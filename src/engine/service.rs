//! An engine on a thread of its own that runs again on each save. The newest save wins.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};
use parking_lot::Mutex;

use super::load::Snapshot;
use super::{Engine, Listing, Mode, Outcome, Progress, Settings, VariantResult};
use crate::diagnostic::Result;
use crate::host::Cancel;
use crate::watch::Watcher;

pub enum Command {
    /// The files have changed.
    Saved,
    /// Runs with other settings. The text says what changed, for the history.
    Apply(Box<Settings>, String),
    /// Does the last run again, keeping this variant's buffers.
    Refresh(Option<String>),
    /// Takes effect with the next run.
    Focus(String),
    Check,
    Pin(Option<usize>),
    Disassemble(Arc<VariantResult>),
    Quit,
}

pub enum Update {
    Outcome(Arc<Outcome>),
    /// The outcome of [`Command::Check`].
    Checked(Arc<Outcome>),
    Listing(Arc<VariantResult>, Result<Listing>),
}

#[derive(Clone)]
struct Remote {
    commands: Sender<Command>,
    /// Of the work in hand.
    cancel: Arc<Mutex<Cancel>>,
}

impl Remote {
    fn send(&self, command: Command) {
        // Held so that work cannot start between the cancel and the send, and miss both.
        let cancel = self.cancel.lock();
        if !matches!(command, Command::Focus(_) | Command::Disassemble(_)) {
            cancel.set();
        }
        let _ = self.commands.send(command);
    }
}

pub struct Service {
    remote: Remote,
    thread: Option<JoinHandle<()>>,
}

impl Service {
    /// Runs at once. `tell` is called from other threads.
    pub fn start(
        settings: Settings,
        poll: bool,
        tell: impl Fn(Update) + Send + Sync + 'static,
    ) -> Result<Self> {
        let engine = Engine::new()?;
        let (commands, inbox) = unbounded();
        let remote = Remote { commands, cancel: Arc::default() };
        remote.send(Command::Saved);
        let (for_watcher, cancel) = (remote.clone(), remote.cancel.clone());
        let thread = std::thread::spawn(move || {
            let watcher = Watcher::new(poll, move || for_watcher.send(Command::Saved));
            Server { engine, settings, watcher, inbox, cancel, tell: &tell, runs: 0, saves: 0, seen: None }
                .serve();
        });
        Ok(Self { remote, thread: Some(thread) })
    }

    pub fn send(&self, command: Command) {
        self.remote.send(command);
    }

    pub fn cancel(&self) {
        self.remote.cancel.lock().set();
    }

    /// True only if the engine has panicked.
    pub fn has_stopped(&self) -> bool {
        self.thread.as_ref().is_some_and(JoinHandle::is_finished)
    }
}

impl Drop for Service {
    /// Waits for the workers and their folder to be gone. A stuck engine is not waited for: its
    /// workers clean up by themselves once this process has ended.
    fn drop(&mut self) {
        self.send(Command::Quit);
        for _ in (0..1000).take_while(|_| !self.has_stopped()) {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

struct Server<'a> {
    engine: Engine,
    settings: Settings,
    watcher: Watcher,
    inbox: Receiver<Command>,
    cancel: Arc<Mutex<Cancel>>,
    tell: &'a (dyn Fn(Update) + Sync),
    runs: usize,
    saves: usize,
    /// The files as the last run found them.
    seen: Option<crate::watch::Seen>,
}

/// Why there is to be a run.
enum Reason {
    Saved,
    Applied(String),
    Refresh,
}

impl Server<'_> {
    fn serve(mut self) {
        let mut is_settled = true;
        loop {
            let first = match self.inbox.recv_timeout(if is_settled {
                Duration::from_secs(3600)
            } else {
                Duration::from_millis(20)
            }) {
                Ok(command) => command,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {
                    is_settled = self.engine.tend(&self.settings, false);
                    continue;
                }
            };
            let cancel = Cancel::default();
            let commands: Vec<Command> = {
                let mut current = self.cancel.lock();
                *current = cancel.clone();
                std::iter::once(first).chain(self.inbox.try_iter()).collect()
            };
            let (mut reason, mut wants_check, mut listings) = (None, false, Vec::new());
            for command in commands {
                match command {
                    Command::Quit => return,
                    Command::Saved => reason = Some(Reason::Saved),
                    Command::Apply(settings, what) => {
                        (self.settings, reason) = (*settings, Some(Reason::Applied(what)))
                    }
                    Command::Refresh(focus) => {
                        (self.settings.focus, reason) = (focus, reason.or(Some(Reason::Refresh)))
                    }
                    Command::Focus(name) => self.settings.focus = Some(name),
                    Command::Check => wants_check = true,
                    Command::Pin(run) => {
                        self.engine.pin(run, &self.settings, &cancel);
                        reason = reason.or(Some(Reason::Refresh));
                    }
                    Command::Disassemble(variant) => listings.push(variant),
                }
            }
            let has_worked = reason.is_some() || wants_check;
            if let Some(reason) = reason {
                self.run(reason, &cancel);
            }
            if wants_check {
                let settings =
                    Settings { mode: Mode::Check, dump: None, against: None, ..self.settings.clone() };
                let start = Outcome { run: self.runs, save: self.saves, ..Outcome::new(Mode::Check) };
                self.engine.evaluate(&Snapshot::take(&settings), &settings, start, &cancel, &|outcome| {
                    (self.tell)(Update::Checked(Arc::new(outcome.clone())))
                });
            }
            for variant in listings {
                let listing = self.engine.listing(&variant, &self.settings, &cancel);
                (self.tell)(Update::Listing(variant, listing));
            }
            // A spare that starts now would slow the run that is waiting.
            if has_worked && self.inbox.is_empty() {
                is_settled = self.engine.tend(&self.settings, true);
            }
        }
    }

    fn run(&mut self, reason: Reason, cancel: &Cancel) {
        let snapshot = Arc::new(Snapshot::take(&self.settings));
        self.watcher.follow(snapshot.seen.clone());
        let is_new_save = self.seen.replace(snapshot.seen.clone()).as_ref() != Some(&snapshot.seen)
            && !matches!((&reason, self.saves), (Reason::Applied(_), 1..));
        self.saves += usize::from(is_new_save);
        self.runs += 1;
        // A run that is done again keeps its place in the history, where it may be pinned.
        let repeated = (matches!(reason, Reason::Refresh) && !is_new_save)
            .then(|| self.engine.history.rewind())
            .flatten();
        let (entry, label) = match (reason, repeated) {
            (_, Some(save)) => (save.run, save.label),
            (Reason::Applied(what), _) => (self.runs, what),
            _ => (self.runs, format!("save {}", self.saves)),
        };
        let history = &self.engine.history;
        let start = Outcome {
            run: self.runs,
            save: self.saves,
            progress: if self.runs == 1 { Progress::FindingDevices } else { Progress::Verifying },
            history: history.saves.clone(),
            pinned: history.pinned.as_ref().map(|(run, _)| *run),
            ..Outcome::new(self.settings.mode)
        };
        let tell = |outcome: &Outcome| (self.tell)(Update::Outcome(Arc::new(outcome.clone())));
        // The finished outcome is held back until the history has taken it in.
        let mut outcome = self.engine.evaluate(&snapshot, &self.settings, start, cancel, &|outcome| {
            if !outcome.is_finished() {
                tell(outcome)
            }
        });
        self.engine.history.record(&outcome, entry, label, snapshot);
        outcome.history = self.engine.history.saves.clone();
        tell(&outcome);
    }
}
