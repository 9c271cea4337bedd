//! `clplay export`: verifies once, then prints a host program that does the same.

use super::console;
use super::flags::Flags;
use crate::diagnostic::{Diagnostic, Result};
use crate::host::Cancel;
use crate::output::export::{self, Language};
use crate::results::Mode;
use crate::session::{Engine, Settings};
use crate::text::human;

pub fn run(settings: Settings, flags: &Flags, language: Language) -> Result<u8> {
    refuse_other_outputs(flags)?;
    // Only a run settles the guesses, and shows which buffers are outputs.
    let settings = Settings { mode: Mode::Once, ..settings };
    let progress = console::ProgressReport::default();
    let mut outcome = Engine::new()?.run(&settings, &Cancel::default(), &|outcome| progress.show(outcome));
    let (exported, left_out): (Vec<_>, Vec<_>) =
        outcome.variants.iter().partition(|variant| export::can_export(variant));
    if !exported.is_empty() {
        let warning = (!left_out.is_empty()).then(|| {
            let names = human::some_of(left_out.iter().map(|variant| &variant.name));
            Diagnostic::warning(format!("the program leaves out what did not run to its end: {names}"))
        });
        match export::program(&outcome, language) {
            Ok(program) => {
                console::print(&program);
                outcome.diagnostics.extend(warning);
            }
            Err(error) => outcome.diagnostics.push(error),
        }
    }
    console::show_diagnostics(&outcome);
    Ok(outcome.exit_code())
}

fn refuse_other_outputs(flags: &Flags) -> Result<()> {
    let others = [
        ("--json", flags.json),
        ("--watch", flags.watch),
        ("--report", !flags.report.is_empty()),
        ("--trace", flags.trace.is_some()),
        ("--code", flags.code.is_some()),
        ("--write-directives", flags.write_directives),
        ("--fail-slower", flags.fail_slower.is_some()),
    ];
    match others.iter().find(|(_, is_given)| *is_given) {
        Some((flag, _)) => {
            Err(Diagnostic::input(format!("`export` only prints a program, so it takes no {flag}"))
                .hint(format!("use {flag} with `clplay run`")))
        }
        None => Ok(()),
    }
}
