//! `clplay mark`: judges files and folders of answers by one task.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::console;
use super::flags::Flags;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, Existing};
use crate::output::{self, csv, json, marks};
use crate::results::{Criterion, Mark};
use crate::session::{self, Answer, Settings, Submission};
use crate::source::{SourceFile, real_path};
use crate::text::human;

pub fn run(task: &Path, paths: &[PathBuf], settings: &Settings, flags: &Flags) -> Result<u8> {
    super::resolve::refuse_flags_of_run("mark", flags)?;
    super::resolve::point_out_built_in(&[task.to_owned()])?;
    let task = Arc::new(SourceFile::read(task, None)?);
    let answers = answers_under(paths, &task.path)?;
    flags.report.iter().try_for_each(|report| check_report(report, &task, &answers, settings))?;
    passed_over(paths, &flags.report).iter().for_each(console::show);

    let submission = |path| Submission { task: task.clone(), answer: Answer::File(path) };
    let submissions: Vec<Submission> = answers.into_iter().map(submission).collect();
    let mut all: Vec<Mark> = Vec::new();
    session::mark_all(&submissions, settings, |mark| {
        tell(&mark, &all, submissions.len() == 1, flags.json);
        all.push(Mark { source: None, ..mark });
    })?;
    if !flags.json {
        console::print(&marks::tally(&all));
    }
    let mut exit_code = all.iter().map(Mark::exit_code).max().unwrap_or_default();
    for report in &flags.report {
        let text = csv::render_marks(&all);
        // As an error of the command it would be one more line of JSON, and no answer's.
        if let Err(error) = files::write_file(report, Existing::Replace, |out| out.write_all(text.as_bytes()))
        {
            console::show(&error);
            exit_code = exit_code.max(error.blame.exit_code());
        }
    }
    Ok(exit_code)
}

/// What is wrong with the task is shown once. An answer's messages are shown in full if it `is_alone`.
fn tell(mark: &Mark, earlier: &[Mark], is_alone: bool, as_json: bool) {
    if earlier.is_empty() {
        mark.task_warnings.iter().for_each(console::show);
    }
    if as_json {
        console::print(&json::render_mark(mark));
        return;
    }
    console::print(&marks::line(mark));
    let is_task = |mark: &Mark| mark.failed == Some(Criterion::Task);
    if is_alone || (is_task(mark) && !earlier.iter().any(is_task)) {
        console::show_all(&mark.diagnostics);
    }
}

/// Each once. A folder may hold the task too, which is then no answer.
fn answers_under(paths: &[PathBuf], task: &Path) -> Result<Vec<PathBuf>> {
    let (task, mut answers) = (real_path(task), Vec::new());
    for path in paths {
        if !path.is_dir() {
            answers.push(path.clone());
            continue;
        }
        let found =
            Vec::from_iter(files::kernel_files(path).into_iter().filter(|file| real_path(file) != task));
        if found.is_empty() {
            let message = format!("there is no answer under {}", path.display());
            return Err(Diagnostic::input(message).hint("in a folder, answers are the files that end in .cl"));
        }
        answers.extend(found);
    }
    let mut seen = HashSet::new();
    answers.retain(|answer| seen.insert(answer.clone()));
    Ok(answers)
}

/// An answer that was saved as `k.cl.txt` must not go missing in silence.
fn passed_over(paths: &[PathBuf], reports: &[PathBuf]) -> Vec<Diagnostic> {
    let is_expected = |file: &PathBuf| {
        file.extension().is_some_and(|own| ["cl", "h"].iter().any(|known| own.eq_ignore_ascii_case(known)))
            || reports.iter().any(|report| real_path(report) == real_path(file))
    };
    let all = paths.iter().flat_map(|path| files::files_under(path));
    let (folders, others): (Vec<_>, Vec<_>) =
        all.filter(|file| !is_expected(file)).partition(|file| file.is_dir());
    let kinds = [
        (others, "these files are not marked, as they do not end in .cl"),
        (folders, "these folders are not marked, as they are links or cannot be read"),
    ];
    let warning = |(paths, message): (Vec<PathBuf>, &str)| {
        let names = human::some_of(paths.iter().map(|path| path.display().to_string()));
        Diagnostic::warning(format!("{message}: {names}"))
            .hint("name any that holds an answer on the command line")
    };
    kinds.into_iter().filter(|(paths, _)| !paths.is_empty()).map(warning).collect()
}

fn check_report(report: &Path, task: &SourceFile, answers: &[PathBuf], settings: &Settings) -> Result<()> {
    if !report.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")) {
        let message = format!("`mark` writes its report as CSV, and not as {}", report.display());
        return Err(Diagnostic::input(message).hint("end its name in .csv"));
    }
    output::file::check(report)?;
    let is_named = answers.iter().chain([&task.path]).any(|input| real_path(input) == real_path(report));
    if is_named || output::file::is_data_file(task, &settings.overrides, report) {
        return Err(output::file::would_overwrite(report));
    }
    Ok(())
}
