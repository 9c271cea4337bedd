//! Standard output and standard error, outside the UI.

use std::io::{IsTerminal, Write};

use crate::diagnostic::Diagnostic;
use crate::engine::{Outcome, Progress, Status};
use crate::report::snippet;

/// A broken header can cause hundreds of errors, of which the first few matter.
const SHOWN_DIAGNOSTICS: usize = 20;

/// Returns false if nobody is reading any more, which is no error.
pub fn print(text: &str) -> bool {
    let mut out = std::io::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush()).is_ok()
}

fn complain(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

fn is_coloured() -> bool {
    std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

pub fn show(diagnostic: &Diagnostic) {
    complain(&snippet::render(diagnostic, &diagnostic.message, is_coloured()));
}

pub fn show_diagnostics(outcome: &Outcome) {
    let all = outcome.all_diagnostics();
    for (diagnostic, variants) in all.iter().take(SHOWN_DIAGNOSTICS) {
        complain(&format!(
            "\n{}",
            snippet::render(
                diagnostic,
                &snippet::headline(diagnostic, variants, outcome.variants.len()),
                is_coloured()
            )
        ));
    }
    if all.len() > SHOWN_DIAGNOSTICS {
        complain(&format!("\n… and {} more; --json has them all\n", all.len() - SHOWN_DIAGNOSTICS));
    }
}

/// Keeps one line of progress on a terminal, and clears it when the run ends.
pub fn show_progress(outcome: &Outcome) {
    let done = outcome.variants.iter().filter(|variant| variant.status != Status::Pending).count();
    let text = match outcome.progress {
        Progress::FindingDevices => "finding devices…".to_owned(),
        Progress::Verifying if done == 0 => "building…".to_owned(),
        Progress::Verifying => format!("verified {done} of {}…", outcome.variants.len()),
        Progress::Measuring(share) => format!("measuring… {:.0}%", share * 100.0),
        Progress::Probing => "measuring the device's peak, once…".to_owned(),
        Progress::Done | Progress::Cancelled => String::new(),
    };
    if std::io::stderr().is_terminal() {
        complain(&format!("\r{text:40}\r"));
    }
}
