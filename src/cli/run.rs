//! `clplay run`, `profile`, `debug` and `check`, once or on every save.

use std::time::Duration;

use crossbeam_channel::unbounded;

use super::flags::Flags;
use super::{code, console, profile, tune};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, Existing};
use crate::host::Cancel;
use crate::output::{self, json, text as table, trace};
use crate::results::{Outcome, Progress};
use crate::session::{self, Engine, Service, Settings, Update};
use crate::text::human;

pub fn once(settings: &Settings, flags: &Flags) -> Result<u8> {
    let mut engine = Engine::new()?;
    let progress = console::ProgressReport::of(settings);
    let mut outcome = engine.run(settings, &Cancel::default(), &|outcome| progress.show(outcome));
    engine.answer(&mut outcome, settings);
    code::add_listings(&mut outcome, &engine, settings, flags);
    if flags.write_directives && settings.run.tune.is_some() {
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
    let (progress, waits_for_profiles) = (console::ProgressReport::of(&settings), settings.profile.is_some());
    // The service keeps its engine to itself.
    let mut debugger = settings.queries.is_some().then(Engine::new).transpose()?;
    let service = Service::start(settings.clone(), poll, move |update| drop(sender.send(update)))?;
    while !service.has_stopped() {
        let (is_complete, outcome) = match updates.recv_timeout(Duration::from_millis(500)) {
            Ok(Update::Outcome(outcome)) => {
                (outcome.progress == Progress::Done && !waits_for_profiles, outcome)
            }
            Ok(Update::Profiled(outcome)) => (false, outcome),
            Ok(Update::AllProfiled(outcome)) => (true, outcome),
            _ => continue,
        };
        progress.show(&outcome);
        let heading = if flags.json {
            String::new()
        } else {
            format!("{}── save {} ──\n", if outcome.run > 1 { "\n" } else { "" }, outcome.save)
        };
        if !is_complete {
            continue;
        }
        let mut outcome = Outcome::clone(&outcome);
        if let Some(engine) = &mut debugger {
            engine.answer(&mut outcome, &settings);
        }
        if !(console::print(&heading) && deliver(&mut outcome, flags)) {
            return Ok(0);
        }
    }
    Err(Diagnostic::kernel("clplay's engine has stopped")
        .hint("this is a bug in clplay; please report it with the file that caused it"))
}
