//! `clplay run`, `profile`, `debug` and `check`, once or on every save.

use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::unbounded;

use super::flags::Flags;
use super::{code, console, interrupt, profile, tune};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, Existing};
use crate::host::Cancel;
use crate::output::{self, json, text as table, trace};
use crate::results::{Outcome, Progress};
use crate::session::{self, Engine, Service, Settings, Update};
use crate::text::human;

pub fn once(settings: &Settings, flags: &Flags) -> Result<u8> {
    let cancel = Cancel::default();
    let for_ctrl_c = cancel.clone();
    interrupt::on_ctrl_c(move || for_ctrl_c.set())?;
    let mut engine = Engine::new()?;
    let progress = console::ProgressReport::of(settings);
    let mut outcome = engine.run(settings, &cancel, &|outcome| progress.show(outcome));
    if !cancel.is_set() {
        engine.answer(&mut outcome, settings, &cancel);
        code::add_listings(&mut outcome, &engine, settings, flags, &cancel);
    }
    if cancel.is_set() {
        outcome.interrupt();
    } else if flags.write_directives && settings.run.tune.is_some() {
        let remark = tune::keep_winner(&mut engine, settings, &outcome);
        outcome.diagnostics.push(remark);
    } else if flags.write_directives {
        let note = |count: usize| {
            Diagnostic::note(format!("wrote {} into the file", human::plural(count, "directive")))
        };
        let written = session::write_settings(&mut engine, settings, &outcome, &Cancel::default());
        outcome.diagnostics.push(written.map_or_else(|error| error, note));
    }
    deliver(&mut outcome, flags);
    Ok(outcome.exit_code())
}

/// Writes the files that the flags ask for, and prints. Returns false if nobody is reading.
fn deliver(outcome: &mut Outcome, flags: &Flags) -> bool {
    profile::report_missing(outcome);
    if let Some(path) = &flags.trace
        && !outcome.variants.is_empty()
    {
        let trace = trace::render(outcome);
        outcome
            .diagnostics
            .extend(files::write_file(path, Existing::Replace, |out| out.write_all(trace.as_bytes())).err());
    }
    let failures: Vec<_> =
        flags.report.iter().filter_map(|path| output::file::save(outcome, path).err()).collect();
    outcome.diagnostics.extend(failures);
    print(outcome, flags.json)
}

pub fn print(outcome: &Outcome, as_json: bool) -> bool {
    if as_json {
        return console::print(&json::render(outcome));
    }
    let is_read =
        console::print(&(table::render(outcome, console::look()) + &output::code::summaries(outcome)));
    console::show_diagnostics(outcome);
    is_read
}

pub fn watch(settings: Settings, flags: &Flags, poll: bool) -> Result<u8> {
    let (sender, updates) = unbounded();
    let cancel = Cancel::default();
    // `None` wakes the loop.
    let (for_ctrl_c, waker) = (cancel.clone(), sender.clone());
    interrupt::on_ctrl_c(move || {
        for_ctrl_c.set();
        drop(waker.send(None));
    })?;
    let (progress, waits_for_profiles) = (console::ProgressReport::of(&settings), settings.profile.is_some());
    // The service keeps its engine to itself.
    let mut debugger = settings.queries.is_some().then(Engine::new).transpose()?;
    let service = Service::start(settings.clone(), poll, move |update| drop(sender.send(Some(update))))?;
    // The run in hand, as far as it has come.
    let mut unprinted: Option<Arc<Outcome>> = None;
    while !service.has_stopped() {
        let (is_complete, outcome) = match updates.recv_timeout(Duration::from_millis(500)) {
            Ok(Some(Update::Outcome(outcome))) => {
                (outcome.progress == Progress::Done && !waits_for_profiles, outcome)
            }
            Ok(Some(Update::Profiled(outcome))) => (false, outcome),
            Ok(Some(Update::AllProfiled(outcome))) => (true, outcome),
            Ok(None) => {
                service.cancel();
                let Some(outcome) = unprinted.take() else { return Ok(Outcome::INTERRUPTED) };
                (false, outcome)
            }
            _ => continue,
        };
        progress.show(&outcome);
        if !(is_complete || (cancel.is_set() && outcome.is_finished())) {
            unprinted = Some(outcome);
            continue;
        }
        unprinted = None;
        let heading = if flags.json {
            String::new()
        } else {
            format!("{}── save {} ──\n", if outcome.run > 1 { "\n" } else { "" }, outcome.save)
        };
        let mut outcome = Outcome::clone(&outcome);
        if let Some(engine) = debugger.as_mut().filter(|_| !cancel.is_set()) {
            engine.answer(&mut outcome, &settings, &cancel);
        }
        if cancel.is_set() {
            outcome.interrupt();
        }
        let is_read = console::print(&heading) && deliver(&mut outcome, flags);
        if outcome.is_interrupted || !is_read {
            return Ok(if is_read { Outcome::INTERRUPTED } else { 0 });
        }
    }
    Err(Diagnostic::kernel("clplay's engine has stopped")
        .hint("this is a bug in clplay; please report it with the file that caused it"))
}
