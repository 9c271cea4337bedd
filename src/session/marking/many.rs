//! Marks many answers side by side. Each thread has an engine of its own, whose worker stays warm from
//! one answer to the next. So a crash or a hang touches no other answer.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::marker::Submission;
use crate::diagnostic::Result;
use crate::host::{self, Cancel};
use crate::results::Mark;
use crate::session::{Engine, Settings};

/// A GPU context takes about half a gigabyte.
const MOST_ENGINES: usize = 6;

/// `report` is given the marks in the order of the submissions, each as soon as those before it are in.
pub fn mark_all(submissions: &[Submission], settings: &Settings, mut report: impl FnMut(Mark)) -> Result<()> {
    let count = host::cores().min(MOST_ENGINES).min(submissions.len());
    let mut engines = (0..count.max(1)).map(|_| Engine::new()).collect::<Result<Vec<_>>>()?;
    engines[0].catalog(settings).choose(&settings.choice)?;
    let (next, (sender, marks)) = (&AtomicUsize::new(0), crossbeam_channel::unbounded());
    std::thread::scope(|scope| {
        for (mut engine, sender) in engines.into_iter().zip(std::iter::repeat(sender)) {
            scope.spawn(move || {
                loop {
                    let at = next.fetch_add(1, Ordering::Relaxed);
                    let Some(submission) = submissions.get(at) else { return };
                    let mark = engine.mark(submission, settings, false, &Cancel::default());
                    let _ = sender.send((at, mark.expect("nothing cancels it")));
                }
            });
        }
        let (mut waiting, mut reported) = (BTreeMap::new(), 0);
        for (at, mark) in marks {
            waiting.insert(at, mark);
            while let Some(mark) = waiting.remove(&reported) {
                report(mark);
                reported += 1;
            }
        }
    });
    Ok(())
}
