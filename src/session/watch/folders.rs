//! The system's watches, and what their events say of a save.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crossbeam_channel::{Receiver, Sender, unbounded};
use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::files;

const MAX_LINKS: usize = 16;

/// What an event says of a save.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    /// Something has happened, but not to one of the files themselves.
    Nearby,
    UnderWay,
    Finished,
}

pub struct Folders {
    watcher: Option<RecommendedWatcher>,
    pub events: Receiver<Event>,
    /// Keeps the channel open when there is no watcher, or its thread has ended. A closed one is always ready.
    _sender: Sender<Event>,
    watched: BTreeSet<PathBuf>,
    /// The names of the files, and of the links on the way to them.
    names: BTreeSet<OsString>,
    lacks_a_watch: bool,
}

impl Folders {
    pub fn new(poll: bool) -> Self {
        let (_sender, events) = unbounded();
        let sender = _sender.clone();
        let forward = move |event: notify::Result<Event>| {
            // Our own reads raise events too.
            if let Some(event) = event.ok().filter(|event| !event.kind.is_access() || is_closing(event)) {
                let _ = sender.send(event);
            }
        };
        let watcher = if poll { None } else { notify::recommended_watcher(forward).ok() };
        Self {
            watcher,
            events,
            _sender,
            watched: BTreeSet::new(),
            names: BTreeSet::new(),
            lacks_a_watch: false,
        }
    }

    pub fn must_poll(&self) -> bool {
        self.watcher.is_none() || self.lacks_a_watch
    }

    /// Watches what these files need, and no more.
    pub fn watch_only(&mut self, files: impl Iterator<Item = PathBuf>) {
        self.names.clear();
        let needed: BTreeSet<PathBuf> = files.flat_map(|file| self.folders_for(&file)).collect();
        self.forget(|folder| !needed.contains(folder));
        self.lacks_a_watch = false;
        needed.into_iter().for_each(|folder| self.watch(folder));
    }

    pub fn watch_too(&mut self, file: &Path) {
        self.folders_for(file).into_iter().for_each(|folder| self.watch(folder));
    }

    /// A watch on a file goes silent after a save by rename, so its folder is watched, and that of
    /// each link on the way to it.
    fn folders_for(&mut self, file: &Path) -> Vec<PathBuf> {
        if self.watcher.is_none() {
            return Vec::new();
        }
        let target = |link: &PathBuf| Some(files::folder_of(link).join(link.read_link().ok()?));
        let mut folders = Vec::new();
        for path in std::iter::successors(Some(file.to_owned()), target).take(MAX_LINKS) {
            for own in path.ancestors().filter(|own| *own == path || own.is_symlink()) {
                self.names.extend(own.file_name().map(OsString::from));
                // A folder that is missing is waited for in its parent.
                folders.extend(own.ancestors().skip(1).find_map(|folder| dunce::canonicalize(folder).ok()));
            }
        }
        folders
    }

    fn watch(&mut self, folder: PathBuf) {
        let Some(watcher) = &mut self.watcher else { return };
        if self.watched.contains(&folder) || watcher.watch(&folder, RecursiveMode::NonRecursive).is_ok() {
            self.watched.insert(folder);
        } else {
            self.lacks_a_watch = true;
        }
    }

    /// The next [`Self::watch_only`] sets these watches anew.
    pub fn forget(&mut self, is_doubtful: impl Fn(&PathBuf) -> bool) {
        let Some(watcher) = &mut self.watcher else { return };
        for folder in self.watched.extract_if(.., is_doubtful) {
            let _ = watcher.unwatch(&folder);
        }
    }

    /// Takes all the events that have piled up, so that a busy folder costs one look.
    pub fn take_events(&mut self, first: Event) -> Sign {
        let waiting = self.events.clone();
        let mut last = Sign::Nearby;
        for event in std::iter::once(first).chain(waiting.try_iter().take(waiting.len())) {
            // A watch stays with a folder that is moved or removed, and misses the one that takes its place.
            if event.need_rescan() {
                self.forget(|_| true);
            } else if matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
                self.forget(|folder| event.paths.iter().any(|path| folder.starts_with(path)));
            }
            if event.paths.iter().filter_map(|path| path.file_name()).any(|name| self.names.contains(name)) {
                last = if ends_a_save(&event) { Sign::Finished } else { Sign::UnderWay };
            }
        }
        last
    }
}

fn is_closing(event: &Event) -> bool {
    event.kind == EventKind::Access(AccessKind::Close(AccessMode::Write))
}

fn ends_a_save(event: &Event) -> bool {
    // Only Linux reports that a writer has closed the file.
    !cfg!(target_os = "linux")
        || is_closing(event)
        || matches!(event.kind, EventKind::Modify(ModifyKind::Name(_) | ModifyKind::Metadata(_)))
}
