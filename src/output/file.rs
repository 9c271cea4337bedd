//! Reports that are saved as files, in the format that the file's extension names.

use std::path::Path;

use super::{csv, html, markdown};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, Existing};
use crate::results::Outcome;
use crate::source::SourceFile;

fn renderer(path: &Path) -> Result<fn(&Outcome) -> String> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match extension.as_str() {
        "md" | "markdown" => Ok(markdown::render),
        "csv" => Ok(csv::render),
        "html" | "htm" => Ok(html::render),
        _ => Err(Diagnostic::input(format!("cannot tell the format of the report {}", path.display()))
            .hint("end its name in .md, .csv or .html")),
    }
}

/// Refuses a path that could not take a report, before any time is spent on a run.
pub fn check(path: &Path) -> Result<()> {
    renderer(path)?;
    let refusal = |cause: &str| Diagnostic::input(format!("cannot write {}: {cause}", path.display()));
    let folder = files::folder_of(path);
    if !folder.is_dir() {
        return Err(refusal(&format!("there is no folder {}", folder.display())).hint("create it first"));
    }
    if path.is_dir() {
        return Err(refusal("it is a folder").hint("name a file for the report"));
    }
    Ok(())
}

/// Renders the outcome in the format that `path` asks for, and writes it there.
pub fn save(outcome: &Outcome, path: &Path) -> Result<()> {
    let report = renderer(path)?(outcome);
    if outcome.sources.iter().any(|code| is_data_file(&code.main, &outcome.overrides, path)) {
        return Err(would_overwrite(path));
    }
    files::write_file(path, Existing::Replace, |out| out.write_all(report.as_bytes()))
}

pub fn would_overwrite(input: &Path) -> Diagnostic {
    Diagnostic::input(format!("{} is an input, and would be overwritten", input.display()))
        .hint("give the report a file of its own")
}

/// Whether a `file("…")` names it. This reads the text, as a run that failed has no plan to ask.
pub fn is_data_file(source: &SourceFile, overrides: &[String], path: &Path) -> bool {
    let Ok(target) = dunce::canonicalize(path) else { return false };
    let directives = source.text.lines().filter_map(|line| Some(line.split_once("//@")?.1));
    directives
        .chain(overrides.iter().map(String::as_str))
        .flat_map(|directive| {
            ['"', '\''].into_iter().flat_map(|quote| directive.split(quote).skip(1).step_by(2))
        })
        .any(|quoted| dunce::canonicalize(source.folder().join(quoted)).is_ok_and(|data| data == target))
}
