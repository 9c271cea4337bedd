//! Works through many files at once. Each thread has an engine of its own, whose worker stays warm from
//! one file to the next. So a crash or a hang touches no other file.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Engine, Settings};
use crate::diagnostic::Result;
use crate::host;

/// A GPU context takes about half a gigabyte.
const MOST_ENGINES: usize = 6;

/// `report` is given the results in the order of the items, each as soon as those before it are in.
/// Nothing is begun if there is no device for the `settings`.
pub fn side_by_side<T: Sync, R: Send>(
    items: &[T],
    settings: &Settings,
    work: impl Fn(&mut Engine, &T) -> R + Sync,
    mut report: impl FnMut(&T, R),
) -> Result<()> {
    let count = host::cores().min(items.len()).clamp(1, MOST_ENGINES);
    let mut engines = (0..count).map(|_| Engine::new()).collect::<Result<Vec<_>>>()?;
    engines.iter_mut().for_each(|engine| engine.caches.neighbours = count - 1);
    if !engines[0].simulates(settings) {
        engines[0].catalog(settings).choose(&settings.choice)?;
    }
    let (next, work) = (&AtomicUsize::new(0), &work);
    let (sender, results) = crossbeam_channel::unbounded();
    std::thread::scope(|scope| {
        for (mut engine, sender) in engines.into_iter().zip(std::iter::repeat(sender)) {
            scope.spawn(move || {
                loop {
                    let at = next.fetch_add(1, Ordering::Relaxed);
                    let Some(item) = items.get(at) else { return };
                    let _ = sender.send((at, work(&mut engine, item)));
                }
            });
        }
        let (mut waiting, mut reported) = (BTreeMap::new(), 0);
        for (at, result) in results {
            waiting.insert(at, result);
            while let Some(result) = waiting.remove(&reported) {
                report(&items[reported], result);
                reported += 1;
            }
        }
    });
    Ok(())
}
