//! Tells when any of a set of files has been saved.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, after, never, select, unbounded};
use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{EventKind, RecursiveMode, Watcher as _};

use crate::files;

const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// How long a file may be missing, empty or open for writing in the middle of a save.
const UNFINISHED: Duration = Duration::from_millis(300);

pub struct Watcher {
    files: Sender<Seen>,
}

/// Files, with the stamps that they had before they were read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Seen(BTreeMap<PathBuf, u64>);

impl Seen {
    /// Call before reading the file, so that a save during the read is not lost.
    pub fn add(&mut self, path: &Path) {
        self.0.entry(path.to_owned()).or_insert_with(|| stamp(path));
    }

    fn changed(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().filter(|(path, seen)| stamp(path) != **seen).map(|(path, _)| path)
    }

    /// A watch on a file goes silent after a save by rename, so its folder is watched, and that of
    /// each link on the way to it. A folder that is missing is waited for in its parent.
    fn folders(&self) -> BTreeSet<PathBuf> {
        let links = |path: &PathBuf| {
            std::iter::successors(std::path::absolute(path).ok(), |link| {
                Some(files::folder_of(link).join(link.read_link().ok()?))
            })
            .take(16)
        };
        self.0
            .keys()
            .flat_map(links)
            .filter_map(|path| path.ancestors().skip(1).find_map(|folder| folder.canonicalize().ok()))
            .collect()
    }
}

/// A network drive's times can be too coarse to tell two saves apart, so small files are read.
fn stamp(path: &Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    (crate::files::stamp(path), files::read_file(path, 256 << 10).ok()).hash(&mut hasher);
    hasher.finish()
}

impl Watcher {
    /// Calls `on_save` from another thread. Where the system cannot notify, it polls anyway.
    pub fn new(poll: bool, on_save: impl Fn() + Send + 'static) -> Self {
        let (files, wanted) = unbounded();
        std::thread::spawn(move || watch(poll, &wanted, &on_save));
        Self { files }
    }

    /// Replaces the set of files.
    pub fn follow(&self, seen: Seen) {
        let _ = self.files.send(seen);
    }
}

/// Whether the event ends a save; `None` if it is no change at all.
fn ends_save(event: &notify::Event) -> Option<bool> {
    match event.kind {
        EventKind::Access(AccessKind::Close(AccessMode::Write))
        | EventKind::Modify(ModifyKind::Name(_) | ModifyKind::Metadata(_)) => Some(true),
        // Our own reads raise these.
        EventKind::Access(_) => None,
        // Only Linux reports that a writer has closed the file.
        _ => Some(!cfg!(target_os = "linux")),
    }
}

fn watch(mut poll: bool, wanted: &Receiver<Seen>, on_save: &dyn Fn()) {
    let (sender, events) = unbounded();
    let forward = sender.clone();
    let mut system = (!poll)
        .then(|| {
            notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                drop(event.map(|event| forward.send(event)))
            })
            .ok()
        })
        .flatten();
    poll |= system.is_none();
    let (mut seen, mut folders) = (Seen::default(), BTreeSet::<PathBuf>::new());
    let mut deadline: Option<Instant> = None;
    loop {
        let pause = deadline
            .map(|deadline| deadline.saturating_duration_since(Instant::now()))
            .or(poll.then_some(POLL_INTERVAL));
        let is_finished = select! {
            recv(wanted) -> files => match files {
                Ok(files) => {
                    seen = files;
                    true
                }
                Err(_) => return,
            },
            recv(events) -> event => {
                let Some((event, ends)) = event.ok().and_then(|event| ends_save(&event).map(|ends| (event, ends))) else { continue };
                ends && event.paths.iter().any(|path| seen.0.keys().any(|own| own.file_name() == path.file_name() || own.is_symlink()))
            },
            recv(pause.map_or_else(never, after)) -> _ => true,
        };
        let needed = seen.folders();
        if let Some(system) = system.as_mut().filter(|_| needed != folders) {
            folders.difference(&needed).for_each(|folder| drop(system.unwatch(folder)));
            poll |= needed
                .difference(&folders)
                .filter(|folder| system.watch(folder, RecursiveMode::NonRecursive).is_err())
                .count()
                > 0;
            folders = needed;
        }
        let changed: Vec<PathBuf> = seen.changed().cloned().collect();
        let is_whole = |path: &PathBuf| path.metadata().is_ok_and(|metadata| metadata.len() > 0);
        if changed.is_empty() {
            deadline = None;
        } else if (is_finished && changed.iter().all(is_whole))
            || deadline.is_some_and(|deadline| deadline <= Instant::now())
        {
            seen.0.extend(changed.into_iter().map(|path| (path.clone(), stamp(&path))));
            deadline = None;
            on_save();
        } else {
            deadline.get_or_insert_with(|| Instant::now() + UNFINISHED);
        }
    }
}
