//! Standard output and standard error, outside the UI.

use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::Mutex;

use crate::diagnostic::Diagnostic;
use crate::output::look::{self, Look};
use crate::output::{snippet, tuning};
use crate::results::tuning::Tuning;
use crate::results::{Outcome, Progress, Retry, Status};
use crate::session::Settings;
use crate::text::human;
use crate::variants::VariantKey;

/// A broken header can cause hundreds of errors, of which the first few matter.
const SHOWN_DIAGNOSTICS: usize = 20;
const LOG_PAUSE: Duration = Duration::from_secs(30);

/// Why standard output could not be written, unless it was only that nobody is reading.
static LOST_OUTPUT: OnceLock<Diagnostic> = OnceLock::new();

/// Returns false if there is no use in printing more.
pub fn print(text: &str) -> bool {
    let mut out = std::io::stdout().lock();
    let Err(error) = out.write_all(text.as_bytes()).and_then(|()| out.flush()) else { return true };
    if error.kind() != ErrorKind::BrokenPipe {
        let _ = LOST_OUTPUT.set(Diagnostic::input(format!("cannot write to standard output: {error}")));
    }
    false
}

/// The exit status, unless output was lost: a script must not take half a result for a whole one.
pub fn conclude(exit_code: u8) -> u8 {
    LOST_OUTPUT.get().inspect(|error| show(error)).map_or(exit_code, |error| error.blame.exit_code())
}

fn complain(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

pub fn is_coloured(stream: impl IsTerminal) -> bool {
    // This also turns escape sequences on, which the older console starts without.
    #[cfg(windows)]
    if !crossterm::ansi_support::supports_ansi() {
        return false;
    }
    let variable = |name: &str| std::env::var_os(name).unwrap_or_default();
    stream.is_terminal() && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb"
}

/// That of standard output.
pub fn look() -> Look {
    let size = std::io::stdout().is_terminal().then(crossterm::terminal::size).and_then(Result::ok);
    // A terminal that has not been told its size says 0.
    let columns = size.map(|(columns, _)| usize::from(columns)).filter(|&columns| columns > 0);
    Look { is_coloured: is_coloured(std::io::stdout()), columns }
}

pub fn show(diagnostic: &Diagnostic) {
    complain(&snippet::render(diagnostic, &diagnostic.message, is_coloured(std::io::stderr())));
}

pub fn show_diagnostics(outcome: &Outcome) {
    show_list(&outcome.all_diagnostics(), outcome.variants.len());
}

pub fn show_all(diagnostics: &[Diagnostic]) {
    show_list(&diagnostics.iter().map(|diagnostic| (diagnostic, Vec::new())).collect::<Vec<_>>(), 0);
}

/// Each comes with the names of those that it is about, of so many variants.
fn show_list(all: &[(&Diagnostic, Vec<&str>)], variant_count: usize) {
    for (diagnostic, variants) in all.iter().take(SHOWN_DIAGNOSTICS) {
        let headline = snippet::headline(diagnostic, variants, variant_count);
        complain(&format!("\n{}", snippet::render(diagnostic, &headline, is_coloured(std::io::stderr()))));
    }
    if all.len() > SHOWN_DIAGNOSTICS {
        complain(&format!("\n… and {} more; --json has them all\n", all.len() - SHOWN_DIAGNOSTICS));
    }
}

/// Tells standard error how a run is going.
#[derive(Default)]
pub struct ProgressReport {
    /// Those of the last outcome, which have had their lines.
    retries: Mutex<Vec<Retry>>,
    /// The leader of a tune in its last line of the log, and the time of that.
    told: Mutex<(Option<VariantKey>, Duration)>,
    /// Whether profiles follow a run that is done.
    has_profiles: bool,
}

impl ProgressReport {
    pub fn of(settings: &Settings) -> Self {
        Self { has_profiles: settings.profile.is_some(), ..Self::default() }
    }

    pub fn show(&self, outcome: &Outcome) {
        self.show_retries(outcome);
        // One line on a terminal, which is blank again when the run has ended.
        if std::io::stderr().is_terminal() {
            let room = crossterm::terminal::size().map_or(0, |(columns, _)| usize::from(columns)).max(40) - 1;
            complain(&format!("\r{:room$}\r", look::cut(&self.stage(outcome), room)));
        } else if let Some(tuning) = outcome.tuning.as_ref() {
            complain(&self.log_line(tuning).unwrap_or_default());
        }
    }

    /// A log gets a line for each new leader, and otherwise one now and then.
    fn log_line(&self, tuning: &Tuning) -> Option<String> {
        let (leader, mut told) = (tuning.leader.as_ref().map(|leader| leader.key.clone()), self.told.lock());
        if tuning.end.is_some() || (leader == told.0 && tuning.elapsed < told.1 + LOG_PAUSE) {
            return None;
        }
        *told = (leader, tuning.elapsed);
        Some(format!("{}\n", human::printable(&tuning::progress(tuning))))
    }

    pub fn show_retries(&self, outcome: &Outcome) {
        complain(&self.new_lines(&outcome.retries));
    }

    /// Each is longer than the line of [`Self::stage`], and so covers it.
    fn new_lines(&self, retries: &[Retry]) -> String {
        let told = std::mem::replace(&mut *self.retries.lock(), retries.to_vec());
        let line = |retry: &Retry| {
            format!(
                "`{}`: trying {} (retry {}; gives up after {})\n",
                human::printable(&retry.variant.to_string()),
                retry.remedy.description(),
                retry.number,
                human::duration(retry.budget.as_nanos() as f64)
            )
        };
        retries.iter().filter(|retry| !told.contains(retry)).map(line).collect()
    }

    fn stage(&self, outcome: &Outcome) -> String {
        let done = outcome.variants.iter().filter(|variant| variant.status != Status::Pending).count();
        match outcome.progress {
            Progress::FindingDevices => "finding devices…".to_owned(),
            Progress::Building => "building…".to_owned(),
            Progress::Verifying if done == 0 => "running…".to_owned(),
            Progress::Verifying => format!("ran {done} of {}…", outcome.variants.len()),
            Progress::Searching => outcome.tuning.as_deref().map(tuning::progress).unwrap_or_default(),
            Progress::Measuring(share) if outcome.tuning.is_some() => {
                format!("confirming… {:.0}%", share * 100.0)
            }
            Progress::Measuring(share) => format!("measuring… {:.0}%", share * 100.0),
            Progress::Profiling => "judging the budget…".to_owned(),
            Progress::Explaining => "looking for the cause…".to_owned(),
            Progress::Probing => "measuring the device's peak, once…".to_owned(),
            Progress::Done if self.has_profiles => profiling(outcome),
            Progress::Done | Progress::Cancelled => String::new(),
        }
    }
}

fn profiling(outcome: &Outcome) -> String {
    let all = outcome.variants.iter().filter(|variant| variant.status.has_completed()).count();
    match outcome.variants.iter().filter(|variant| variant.profile.is_some()).count() {
        done if done == all => String::new(),
        done => format!("profiling {} of {all}…", done + 1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::Remedy;

    #[test]
    fn each_retry_gets_one_line() {
        let retry = |kernel: &str, number| Retry {
            variant: VariantKey { template: kernel.into(), ..VariantKey::default() },
            number,
            remedy: Remedy::LaterIds,
            budget: Duration::from_secs(45),
        };
        let report = ProgressReport::default();
        let lines = [vec![], vec![retry("a", 2)], vec![retry("a", 2), retry("b", 1)], vec![retry("b", 1)]]
            .map(|retries| report.new_lines(&retries));
        let a = "`a`: trying later ids (retry 2; gives up after 45.0 s)\n";
        let b = "`b`: trying later ids (retry 1; gives up after 45.0 s)\n";
        assert_eq!(lines, ["", a, b, ""]);
    }
}
