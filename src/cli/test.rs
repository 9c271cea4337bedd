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
use crate::session::{Engine, Input, Settings};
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
    run(paths, settings, false, flags.json)
}

pub fn run(paths: &[PathBuf], settings: &Settings, also_checks: bool, as_json: bool) -> Result<u8> {
    let files = files_under(paths)?;
    let mut engine = Engine::new()?;
    if !engine.simulates(settings) {
        engine.catalog(settings).choose(&settings.choice)?;
    }
    let (mut endings, mut failures, mut warnings) = (Vec::new(), Vec::new(), 0);
    for file in files {
        let mut settings = Settings { inputs: vec![Input::File(file.clone())], ..settings.clone() };
        (settings.run.skips_unfit, settings.run.requires_macros) = (true, true);
        let progress = console::ProgressReport::default();
        let mut run = |settings: &Settings| {
            engine.run(settings, &Cancel::default(), &|outcome| progress.show_retries(outcome))
        };
        let mut outcome = run(&settings);
        if also_checks && outcome.variants.iter().any(|variant| variant.status == Status::Ok) {
            add_check(&mut outcome, run(&Settings { mode: Mode::Check, ..settings }));
        }
        let ending = ending(&outcome);
        endings.push(ending);
        console::print(&if as_json { json::render(&outcome) } else { line(ending, &file, &outcome) });
        if ending == Ending::Failed {
            failures.extend(outcome.all_diagnostics().into_iter().map(|(failure, _)| failure.clone()));
        }
        warnings += count_warnings(&outcome);
        if !as_json && (ending == Ending::Failed || count_warnings(&outcome) > 0) {
            console::show_diagnostics(&outcome);
        }
    }
    let [passed, failed, skipped] = [Ending::Passed, Ending::Failed, Ending::Skipped]
        .map(|wanted| endings.iter().filter(|&&ending| ending == wanted).count());
    if !as_json {
        let warnings = warnings_after(", ", warnings);
        console::print(&format!("\n{passed} passed, {failed} failed, {skipped} skipped{warnings}\n"));
    }
    Ok(if passed + failed == 0 { Blame::Device.exit_code() } else { diagnostic::exit_code(&failures) })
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
