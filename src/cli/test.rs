//! `clplay test`, and `check` on folders: every `.cl` file under some paths, once.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::console;
use super::flags::Flags;
use crate::diagnostic::{self, Blame, Diagnostic, Result, Severity};
use crate::files;
use crate::host::Cancel;
use crate::output::{json, phrases};
use crate::results::{Mode, Outcome, Status, VariantResult};
use crate::session::{Engine, Input, Settings, side_by_side};
use crate::text::human;

/// Skipped variants that are named beside a file that passes.
const SHOWN_SKIPS: usize = 3;

/// What has come of one file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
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
    // The compiler takes most of a check, and uses one core.
    let mut tally = Tally { as_json: flags.json, ..Tally::default() };
    let check = |engine: &mut Engine, file: &PathBuf| run_file(engine, file, settings);
    side_by_side(&files_under(paths)?, settings, check, |file, outcome| tally.add(file, &outcome))?;
    Ok(tally.finish())
}

/// One file at a time, so that none is slowed into a time-out by another.
pub fn run(paths: &[PathBuf], settings: &Settings, also_checks: bool, as_json: bool) -> Result<u8> {
    let files = files_under(paths)?;
    let mut engine = Engine::new()?;
    engine.catalog(settings).choose(&settings.choice)?;
    let mut tally = Tally { as_json, ..Tally::default() };
    for file in &files {
        let mut outcome = run_file(&mut engine, file, settings);
        if also_checks && outcome.variants.iter().any(|variant| variant.status == Status::Ok) {
            let checking = Settings { mode: Mode::Check, ..settings.clone() };
            add_check(&mut outcome, run_file(&mut engine, file, &checking));
        }
        tally.add(file, &outcome);
    }
    Ok(tally.finish())
}

fn run_file(engine: &mut Engine, file: &Path, settings: &Settings) -> Outcome {
    let mut settings = Settings { inputs: vec![Input::File(file.into())], ..settings.clone() };
    (settings.run.skips_unfit, settings.run.requires_macros) = (true, true);
    let progress = console::ProgressReport::default();
    engine.run(&settings, &Cancel::default(), &|outcome| progress.show_retries(outcome))
}

/// Prints what has come of each file, and then of all.
#[derive(Default)]
struct Tally {
    as_json: bool,
    endings: Vec<Ending>,
    failures: Vec<Diagnostic>,
    warnings: usize,
}

impl Tally {
    fn add(&mut self, file: &Path, outcome: &Outcome) {
        let (ending, warnings) = (ending(outcome), count_warnings(outcome));
        self.endings.push(ending);
        self.warnings += warnings;
        if ending == Ending::Failed {
            self.failures.extend(outcome.all_diagnostics().into_iter().map(|(failure, _)| failure.clone()));
        }
        console::print(&if self.as_json { json::render(outcome) } else { line(ending, file, outcome) });
        if !self.as_json && (ending == Ending::Failed || warnings > 0) {
            console::show_diagnostics(outcome);
        }
    }

    /// Gives the exit status.
    fn finish(self) -> u8 {
        let [passed, failed, skipped] = [Ending::Passed, Ending::Failed, Ending::Skipped]
            .map(|wanted| self.endings.iter().filter(|&&ending| ending == wanted).count());
        if !self.as_json {
            let warnings = warnings_after(", ", self.warnings);
            console::print(&format!("\n{passed} passed, {failed} failed, {skipped} skipped{warnings}\n"));
        }
        if passed + failed == 0 { Blame::Device.exit_code() } else { diagnostic::exit_code(&self.failures) }
    }
}

/// A variant that has failed its run has been explained there, and keeps what that says.
fn add_check(run: &mut Outcome, check: Outcome) {
    run.diagnostics.extend(check.diagnostics.into_iter().filter(Diagnostic::is_error));
    for checked in &check.variants {
        let has_passed =
            |own: &&mut Arc<VariantResult>| own.key() == checked.key() && own.status == Status::Ok;
        let Some(variant) = run.variants.iter_mut().find(has_passed).map(Arc::make_mut) else { continue };
        // The run has given the findings of a variant whose result varies, but as warnings.
        variant.diagnostics.retain(|own| checked.diagnostics.iter().all(|new| new.message != own.message));
        variant.diagnostics.splice(..0, checked.diagnostics.iter().cloned());
        variant.counts.clone_from(&checked.counts);
        if checked.diagnostics.iter().any(Diagnostic::is_error) {
            (variant.status, variant.inspection) = (checked.status, checked.inspection);
        } else if let Some(inspection) = checked.inspection.filter(|own| own.is_partial) {
            variant.inspection = Some(inspection);
        }
    }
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

fn ending(outcome: &Outcome) -> Ending {
    let variants = &outcome.variants;
    if !variants.is_empty() && variants.iter().all(|variant| variant.status == Status::Skipped) {
        Ending::Skipped
    } else if outcome.exit_code() == 0 {
        Ending::Passed
    } else {
        Ending::Failed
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

fn line(ending: Ending, file: &Path, outcome: &Outcome) -> String {
    let file = file.display();
    let line = match ending {
        Ending::Failed => format!("FAILED  {file}  ({})\n", reason(outcome)),
        Ending::Skipped => format!("skipped {file}  ({})\n", phrases::cause(&outcome.variants[0])),
        Ending::Passed => {
            let (skipped, ran): (Vec<_>, Vec<_>) =
                outcome.variants.iter().partition(|variant| variant.status == Status::Skipped);
            let mut note = human::plural(ran.len(), "variant");
            if ran.iter().any(|variant| variant.inspection.is_some_and(|own| own.is_partial)) {
                note += "; checked in part";
            }
            for variant in skipped.iter().take(SHOWN_SKIPS) {
                note += &format!("; {} {}", variant.name, phrases::failure(variant));
            }
            format!("ok      {file}  ({note}{})\n", warnings_after("; ", count_warnings(outcome)))
        }
    };
    human::printable(&line).into_owned()
}
