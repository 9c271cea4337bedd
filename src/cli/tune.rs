//! `clplay tune`: its settings, and the keeping of its winner.

use super::flags::{Flags, Tune};
use crate::diagnostic::{Diagnostic, Result};
use crate::host::Cancel;
use crate::results::Outcome;
use crate::run::{RunOptions, TuneOptions};
use crate::session::{self, Engine, Settings};

/// `--time` is that of the whole tune, and not of one measurement.
pub fn settings(tune: &Tune, flags: &Flags, settings: Settings) -> Result<Settings> {
    let others = [
        ("--watch", flags.watch),
        ("--against", flags.against.is_some()),
        ("--once", flags.once),
        ("--fail-slower", flags.fail_slower.is_some()),
    ];
    super::resolve::refuse_flags("tune", &others)?;
    if flags.write_directives && tune.file.as_os_str() == "-" {
        return Err(
            Diagnostic::input("standard input cannot keep a winner").hint("name a file instead of `-`")
        );
    }
    let absolute = |path| std::path::absolute(path).ok();
    if let Some(journal) = &tune.journal
        && flags.report.iter().chain(&flags.trace).any(|output| absolute(output) == absolute(journal))
    {
        return Err(Diagnostic::input(format!(
            "{} is the journal, and would be overwritten",
            journal.display()
        ))
        .hint("give --trace and --report a file of their own"));
    }
    let tune = Some(TuneOptions { points: tune.points, time: flags.time, journal: tune.journal.clone() });
    Ok(Settings { run: RunOptions { tune, time: None, ..settings.run.clone() }, ..settings })
}

/// For `--write-directives`. Says what has come of it.
pub fn keep_winner(engine: &mut Engine, settings: &Settings, outcome: &Outcome) -> Diagnostic {
    let Some(winner) = outcome.tuning.as_ref().and_then(|tuning| tuning.winner) else {
        return Diagnostic::warning("the file is left as it is, since no winner was confirmed");
    };
    if outcome.exit_code() != 0 {
        return Diagnostic::warning("the file is left as it is, since the tune has failed");
    }
    session::keep_point(engine, settings, outcome, &outcome.variants[winner], &Cancel::default())
        .map_or_else(|error| error, |kept| Diagnostic::note(kept.to_string()))
}
