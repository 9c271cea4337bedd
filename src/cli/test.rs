//! `clplay test`: every `.cl` file under some paths, once.

use std::path::{Path, PathBuf};

use super::console;
use super::flags::Flags;
use crate::diagnostic::{self, Blame, Diagnostic, Result, Severity};
use crate::files;
use crate::host::Cancel;
use crate::output::{json, phrases};
use crate::results::{Mode, Outcome, Status};
use crate::session::{Engine, Input, Settings};
use crate::text::human;

/// Skipped variants that are named beside a file that passes.
const SHOWN_SKIPS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Grade {
    Passed,
    Failed,
    Skipped,
}

/// `clplay check` with a folder among its paths.
pub fn check_folders(paths: &[PathBuf], settings: &Settings, flags: &Flags) -> Result<u8> {
    let for_one_run = [
        ("--watch", flags.watch),
        ("--report", !flags.report.is_empty()),
        ("--trace", flags.trace.is_some()),
        ("--code", flags.code.is_some()),
        ("--target", flags.target.is_some()),
        ("--write-directives", flags.write_directives),
    ];
    if let Some((flag, _)) = for_one_run.iter().find(|(_, is_given)| *is_given) {
        return Err(Diagnostic::input(format!("{flag} does not work with a folder"))
            .hint("name a file, as in `clplay check FILE.cl`"));
    }
    run(paths, settings, false, flags.json)
}

pub fn run(paths: &[PathBuf], settings: &Settings, also_checks: bool, as_json: bool) -> Result<u8> {
    let files = files_under(paths)?;
    let mut engine = Engine::new()?;
    engine.catalog(settings)?.choose(&settings.choice)?;
    let (mut grades, mut failures, mut warnings) = (Vec::new(), Vec::new(), 0);
    for file in files {
        let mut settings = Settings { inputs: vec![Input::File(file.clone())], ..settings.clone() };
        (settings.run.skips_unfit, settings.run.requires_macros) = (true, true);
        let progress = console::ProgressReport::default();
        let mut run = |settings: &Settings| {
            engine.run(settings, &Cancel::default(), &|outcome| progress.show_retries(outcome))
        };
        let mut outcome = run(&settings);
        if also_checks && grade(&outcome) == Grade::Passed {
            outcome = run(&Settings { mode: Mode::Check, ..settings });
        }
        let grade = grade(&outcome);
        grades.push(grade);
        console::print(&if as_json { json::render(&outcome) } else { line(grade, &file, &outcome) });
        if grade == Grade::Failed {
            failures.extend(outcome.all_diagnostics().into_iter().map(|(failure, _)| failure.clone()));
        }
        warnings += count_warnings(&outcome);
        if !as_json && (grade == Grade::Failed || count_warnings(&outcome) > 0) {
            console::show_diagnostics(&outcome);
        }
    }
    let [passed, failed, skipped] = [Grade::Passed, Grade::Failed, Grade::Skipped]
        .map(|wanted| grades.iter().filter(|&&grade| grade == wanted).count());
    if !as_json {
        let warnings = warnings_after(", ", warnings);
        console::print(&format!("\n{passed} passed, {failed} failed, {skipped} skipped{warnings}\n"));
    }
    Ok(if passed + failed == 0 { Blame::Device.exit_code() } else { diagnostic::exit_code(&failures) })
}

fn files_under(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let under = |path: &PathBuf| if path.is_dir() { files::kernel_files(path) } else { vec![path.clone()] };
    let files: Vec<PathBuf> = paths.iter().flat_map(under).collect();
    if files.is_empty() {
        let paths = human::join(paths.iter().map(|path| path.display()), ", ");
        return Err(Diagnostic::input(format!("there is no .cl file under {paths}"))
            .hint("name a folder of kernels, such as samples"));
    }
    Ok(files)
}

fn grade(outcome: &Outcome) -> Grade {
    let variants = &outcome.variants;
    if !variants.is_empty() && variants.iter().all(|variant| variant.status == Status::Skipped) {
        Grade::Skipped
    } else if outcome.exit_code() == 0 {
        Grade::Passed
    } else {
        Grade::Failed
    }
}

fn count_warnings(outcome: &Outcome) -> usize {
    outcome
        .all_diagnostics()
        .iter()
        .filter(|(diagnostic, _)| diagnostic.severity == Severity::Warning)
        .count()
}

fn warnings_after(separator: &str, count: usize) -> String {
    if count == 0 { String::new() } else { format!("{separator}{}", human::plural(count, "warning")) }
}

/// Why a file has failed, in one line: its own first error, or that of the first variant with one.
fn reason(outcome: &Outcome) -> String {
    let failed: Vec<_> = outcome
        .variants
        .iter()
        .filter(|variant| variant.diagnostics.iter().any(Diagnostic::is_error))
        .collect();
    let reason = match (outcome.diagnostics.iter().find(|diagnostic| diagnostic.is_error()), &failed[..]) {
        (Some(error), _) => error.message.clone(),
        (None, [first, ..]) => format!("{}: {}", first.name, phrases::failure(first)),
        (None, []) => String::new(),
    };
    let first_line = reason.lines().next().unwrap_or_default();
    match failed.len() {
        0 | 1 => first_line.to_owned(),
        count => format!("{first_line}; {} failed", human::plural(count, "variant")),
    }
}

fn line(grade: Grade, file: &Path, outcome: &Outcome) -> String {
    let file = file.display();
    let line = match grade {
        Grade::Failed => format!("FAILED  {file}  ({})\n", reason(outcome)),
        Grade::Skipped => format!("skipped {file}  ({})\n", phrases::cause(&outcome.variants[0])),
        Grade::Passed => {
            let (skipped, ran): (Vec<_>, Vec<_>) =
                outcome.variants.iter().partition(|variant| variant.status == Status::Skipped);
            let mut note = human::plural(ran.len(), "variant");
            for variant in skipped.iter().take(SHOWN_SKIPS) {
                note += &format!("; {} {}", variant.name, phrases::failure(variant));
            }
            format!("ok      {file}  ({note}{})\n", warnings_after("; ", count_warnings(outcome)))
        }
    };
    human::printable(&line).into_owned()
}
