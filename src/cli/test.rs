//! `clplay test`: every `.cl` file under some paths, once.

use std::path::{Path, PathBuf};

use super::console;
use crate::cancel::Cancel;
use crate::diagnostic::{self, Blame, Diagnostic, Result};
use crate::engine::{Engine, Input, Mode, Settings, Status};
use crate::report::{json, phrases};
use crate::{human, text};

pub fn run(paths: &[PathBuf], settings: &Settings, as_json: bool) -> Result<u8> {
    let files: Vec<PathBuf> = paths
        .iter()
        .flat_map(|path| if path.is_dir() { text::kernel_files(path) } else { vec![path.clone()] })
        .collect();
    if files.is_empty() {
        return Err(Diagnostic::input(format!(
            "there is no .cl file under {}",
            human::join(paths.iter().map(|path| path.display()), ", ")
        ))
        .hint("name a folder of kernels, such as samples"));
    }
    let mut engine = Engine::new()?;
    engine.catalog(settings)?.choose(&settings.choice)?;
    let (mut passed, mut failed, mut skipped) = (0, 0, 0);
    let (mut failures, mut excuses) = (Vec::new(), Vec::new());
    for file in &files {
        let settings = Settings {
            inputs: vec![Input::File(file.clone())],
            mode: Mode::Once,
            skips_unfit: true,
            ..settings.clone()
        };
        let outcome = engine.run(&settings, &Cancel::default(), &|_| {});
        let left_out: Vec<_> =
            outcome.variants.iter().filter(|variant| variant.status == Status::Skipped).collect();
        let errors = outcome.all_diagnostics().into_iter().map(|(diagnostic, _)| diagnostic.clone());
        let (count, line) = match outcome.exit_code() {
            _ if !left_out.is_empty() && left_out.len() == outcome.variants.len() => {
                excuses.push(Diagnostic::error(Blame::Device, ""));
                (
                    &mut skipped,
                    line("skipped", file, phrases::failure(left_out[0]).trim_start_matches("skipped: ")),
                )
            }
            0 => {
                let reasons = left_out
                    .iter()
                    .map(|variant| format!("; {} {}", variant.name, phrases::failure(variant)))
                    .take(3);
                (
                    &mut passed,
                    line(
                        "ok",
                        file,
                        &(human::plural(outcome.variants.len() - left_out.len(), "variant")
                            + &reasons.collect::<String>()),
                    ),
                )
            }
            _ => {
                failures.extend(errors);
                (&mut failed, line("FAILED", file, ""))
            }
        };
        *count += 1;
        console::print(&if as_json { json::render(&outcome) } else { line.clone() });
        if line.starts_with("FAILED") && !as_json {
            console::show_diagnostics(&outcome);
        }
    }
    if !as_json {
        console::print(&format!("\n{passed} passed, {failed} failed, {skipped} skipped\n"));
    }
    Ok(diagnostic::exit_code(if passed + failed == 0 { &excuses } else { &failures }))
}

fn line(word: &str, file: &Path, note: &str) -> String {
    let note = if note.is_empty() { String::new() } else { format!("  ({note})") };
    human::printable(&format!("{word:<8}{}{note}\n", file.display())).into_owned()
}
