//! `clplay learn`: a course in the UI, the progress in it, or the check of the course itself.

use std::io::IsTerminal;
use std::time::Duration;

use super::flags::{Flags, Learn};
use super::{console, resolve};
use crate::course::{Course, StudentFolder};
use crate::diagnostic::{self, Diagnostic, Result};
use crate::output::{self, json};
use crate::session::Settings;
use crate::text::human;
use crate::tui;

/// An answer is judged after it is timed, and no exercise is judged by its time.
const MEASURING_TIME: Duration = Duration::from_millis(200);

pub fn run(learn: &Learn, mut settings: Settings, flags: &Flags, options: &tui::Options) -> Result<u8> {
    resolve::refuse_flags_of_run("learn", flags)?;
    if !flags.report.is_empty() {
        return Err(Diagnostic::input("`learn` writes no report").hint("use --report with `clplay mark`"));
    }
    if learn.check {
        let course = match (&learn.course, &learn.dir) {
            (None, Some(folder)) => Course::of_folder(folder)?,
            (course, _) => Course::read(course.as_deref())?,
        };
        return check(&course, &learn.only, &settings, flags.json);
    }
    let mut problems = Vec::new();
    let mut folder = StudentFolder::open(learn.dir.as_deref(), learn.course.as_deref(), &mut problems)?;
    let has_ui = std::io::stdout().is_terminal() && !flags.json;
    let changed = folder.changed();
    if !changed.is_empty() {
        if has_ui {
            console::print(&format!("judging {}…\n", human::plural(changed.len(), "changed answer")));
        }
        problems.extend(folder.judge(&changed, &settings));
    }
    if flags.json {
        console::print(&json::course::progress(&folder, &problems));
    } else if has_ui {
        problems.iter().for_each(console::show);
        settings.run.time.get_or_insert(MEASURING_TIME);
        return tui::learn(folder, problems.into_iter().next(), settings, options);
    } else {
        console::print(&output::course::progress(&folder));
        problems.iter().for_each(console::show);
    }
    Ok(diagnostic::exit_code(&problems))
}

fn check(course: &Course, only: &[String], settings: &Settings, as_json: bool) -> Result<u8> {
    let (exercises, mut checked) = (course.pick(only)?, Vec::new());
    course.check(&exercises, settings, |exercise| {
        if !as_json {
            console::print(&output::course::checked(&exercise, console::look()));
            exercise.faults.iter().for_each(console::show);
        }
        checked.push(exercise);
    })?;
    let strays = course.strays();
    let exit_code = diagnostic::exit_code(checked.iter().flat_map(|exercise| &exercise.faults));
    if as_json {
        console::print(&json::course::check(course, &checked, &strays, exit_code));
    } else {
        strays.iter().for_each(console::show);
        console::print(&output::course::tally(&checked));
    }
    Ok(exit_code)
}
