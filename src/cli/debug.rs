//! Turns the flags of `clplay debug` into the questions that follow a run.

use super::flags::{Flags, Questions};
use crate::diagnostic::{Diagnostic, Result};
use crate::results::Mode;
use crate::results::debug::{Print, Queries};
use crate::session::Settings;

pub fn settings(questions: Questions, flags: &Flags, settings: Settings) -> Result<Settings> {
    let Questions { why, follow, at, print: expressions, group, launch } = questions;
    if why.is_none() && at.is_some() && !follow.is_empty() {
        return Err(Diagnostic::input("--at lists no reads, so there is none to follow")
            .hint("name an element too, as in --why 'out[17]'"));
    }
    let print = at.map(|line| Print { line, expressions, launch, group });
    // An answer needs no times, so it waits for them only if a flag is about them.
    let wants_times = flags.time.is_some() || flags.cold || flags.fail_slower.is_some();
    let mode = if wants_times { settings.mode } else { Mode::Once };
    Ok(Settings { mode, queries: Some(Queries { why, follow, print }), ..settings })
}
