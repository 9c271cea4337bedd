//! Tells when any of a set of files has been saved.
//!
//! The system's events only say when to look. Whether a file has changed is told by its stamp.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, at, never, select, unbounded};
use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::Mutex;

use crate::files;

const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// How long a file may be missing, empty or open for writing in the middle of a save.
const UNFINISHED: Duration = Duration::from_millis(300);
/// A network drive's times can be too coarse to tell two saves apart, so files up to this size are read.
const HASHED_BYTES: u64 = 256 << 10;
const MAX_LINKS: usize = 16;

/// Files, with the stamps that they had before they were read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Stamps(BTreeMap<PathBuf, u64>);

impl Stamps {
    /// Call before reading the file, so that a save during the read is not lost.
    fn add(&mut self, path: &Path) {
        self.0.entry(path.to_owned()).or_insert_with(|| stamp(path));
    }

    fn changed(&self) -> Vec<PathBuf> {
        self.0.iter().filter(|(path, old)| stamp(path) != **old).map(|(path, _)| path.clone()).collect()
    }

    fn renew(&mut self, path: PathBuf) {
        let new = stamp(&path);
        self.0.insert(path, new);
    }

    /// A link's target can have any name.
    fn may_include(&self, path: &Path) -> bool {
        self.0.keys().any(|own| own.file_name() == path.file_name() || own.is_symlink())
    }

    /// A watch on a file goes silent after a save by rename, so its folder is watched, and that of
    /// each link on the way to it.
    fn folders(&self) -> BTreeSet<PathBuf> {
        self.0.keys().flat_map(|path| through_links(path)).filter_map(|path| nearest_folder(&path)).collect()
    }
}

fn stamp(path: &Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    (files::stamp(path), files::read_file(path, HASHED_BYTES).ok()).hash(&mut hasher);
    hasher.finish()
}

/// The path, then what it links to, and so on.
fn through_links(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let target = |link: &PathBuf| Some(files::folder_of(link).join(link.read_link().ok()?));
    std::iter::successors(std::path::absolute(path).ok(), target).take(MAX_LINKS)
}

/// A folder that is missing is waited for in its parent.
fn nearest_folder(path: &Path) -> Option<PathBuf> {
    path.ancestors().skip(1).find_map(|folder| folder.canonicalize().ok())
}

/// The stamps of one snapshot. A build may add to them, since a macro can name a header.
#[derive(Clone, Default)]
pub struct SharedStamps(Arc<Mutex<(Stamps, Option<Watcher>)>>);

impl SharedStamps {
    /// Call before reading the file.
    pub fn add(&self, path: &Path) {
        let (stamps, watcher) = &mut *self.0.lock();
        stamps.add(path);
        if let Some(watcher) = watcher {
            watcher.follow(stamps.clone());
        }
    }

    pub fn have_changed(&self) -> bool {
        !self.0.lock().0.changed().is_empty()
    }

    /// Makes the watcher follow these files, and any that are added until [`Self::release`].
    pub fn give_to(&self, watcher: &Watcher) {
        let mut shared = self.0.lock();
        watcher.follow(shared.0.clone());
        shared.1 = Some(watcher.clone());
    }

    pub fn release(&self) {
        self.0.lock().1 = None;
    }
}

/// It stops once all its copies are gone.
#[derive(Clone)]
pub struct Watcher {
    files: Sender<Stamps>,
}

impl Watcher {
    /// Calls `on_save` from another thread. Where the system cannot notify, it polls anyway.
    pub fn new(poll: bool, on_save: impl Fn() + Send + 'static) -> Self {
        let (files, wanted) = unbounded();
        std::thread::spawn(move || watch(Folders::new(poll), &wanted, &on_save));
        Self { files }
    }

    /// Replaces the set of files.
    fn follow(&self, stamps: Stamps) {
        let _ = self.files.send(stamps);
    }
}

/// The system's watches.
struct Folders {
    watcher: Option<RecommendedWatcher>,
    events: Receiver<Event>,
    /// Keeps the channel open when there is no watcher, or its thread has ended. A closed one is always ready.
    _sender: Sender<Event>,
    watched: BTreeSet<PathBuf>,
    must_poll: bool,
}

impl Folders {
    fn new(poll: bool) -> Self {
        let (_sender, events) = unbounded();
        let sender = _sender.clone();
        let forward = move |event: notify::Result<Event>| {
            if let Ok(event) = event {
                let _ = sender.send(event);
            }
        };
        let watcher = if poll { None } else { notify::recommended_watcher(forward).ok() };
        Self { must_poll: watcher.is_none(), watcher, events, _sender, watched: BTreeSet::new() }
    }

    /// A watch stays with a folder that is moved or removed, and misses the one that takes its place.
    fn forget_moved(&mut self, event: &Event) {
        let (Some(watcher), EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) =
            (&mut self.watcher, event.kind)
        else {
            return;
        };
        let is_moved = |folder: &PathBuf| event.paths.iter().any(|path| folder.starts_with(path));
        for folder in self.watched.extract_if(.., is_moved) {
            let _ = watcher.unwatch(&folder);
        }
    }

    fn watch_only(&mut self, needed: BTreeSet<PathBuf>) {
        let Some(watcher) = &mut self.watcher else { return };
        for folder in self.watched.difference(&needed) {
            let _ = watcher.unwatch(folder);
        }
        for folder in needed.difference(&self.watched) {
            self.must_poll |= watcher.watch(folder, RecursiveMode::NonRecursive).is_err();
        }
        self.watched = needed;
    }
}

/// What an event says of a save.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sign {
    None,
    UnderWay,
    Finished,
}

fn sign(event: &Event, stamps: &Stamps) -> Sign {
    let ends_a_save = match event.kind {
        EventKind::Access(AccessKind::Close(AccessMode::Write))
        | EventKind::Modify(ModifyKind::Name(_) | ModifyKind::Metadata(_)) => true,
        // Our own reads raise these.
        EventKind::Access(_) => return Sign::None,
        // Only Linux reports that a writer has closed the file.
        _ => !cfg!(target_os = "linux"),
    };
    if ends_a_save && event.paths.iter().any(|path| stamps.may_include(path)) {
        Sign::Finished
    } else {
        Sign::UnderWay
    }
}

fn has_contents(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.len() > 0)
}

fn watch(mut folders: Folders, wanted: &Receiver<Stamps>, on_save: &dyn Fn()) {
    let mut stamps = Stamps::default();
    // When to stop waiting for the end of a save that has begun.
    let mut deadline: Option<Instant> = None;
    loop {
        let next_poll = folders.must_poll.then(|| Instant::now() + POLL_INTERVAL);
        let sign = select! {
            recv(wanted) -> files => {
                let Ok(files) = files else { return };
                stamps = files;
                Sign::Finished
            }
            recv(folders.events) -> event => {
                let Ok(event) = event else { continue };
                folders.forget_moved(&event);
                sign(&event, &stamps)
            }
            recv(deadline.or(next_poll).map_or_else(never, at)) -> _ => Sign::Finished,
        };
        if sign == Sign::None {
            continue;
        }
        folders.watch_only(stamps.folders());
        let changed = stamps.changed();
        let is_complete = sign == Sign::Finished && changed.iter().all(|path| has_contents(path));
        let is_overdue = deadline.is_some_and(|deadline| deadline <= Instant::now());
        if changed.is_empty() {
            deadline = None;
        } else if is_complete || is_overdue {
            changed.into_iter().for_each(|path| stamps.renew(path));
            deadline = None;
            on_save();
        } else {
            deadline.get_or_insert_with(|| Instant::now() + UNFINISHED);
        }
    }
}
