//! Tells when any of a set of files has been saved.
//!
//! The system's events only say when to look. Whether a file has changed is told by its stamp. Events
//! can be lost, and none tells of a folder that is replaced further up, so there is a slow poll too.

mod folders;
mod stamps;
#[cfg(all(test, unix))]
mod tests;
mod working_folder;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, at, select, unbounded};
use folders::{Folders, Sign};
use parking_lot::Mutex;
use stamps::{Stamp, Stamps};
use working_folder::WorkingFolder;

/// Between polls where there are no events, and where there should be.
const POLL_INTERVAL: Duration = Duration::from_millis(200);
const SLOW_POLL_INTERVAL: Duration = Duration::from_secs(1);
/// How long a file may be missing, empty or open for writing in the middle of a save.
const UNFINISHED: Duration = Duration::from_millis(300);

/// The stamps of one snapshot. A build may add to them, since a macro can name a header.
#[derive(Clone, Default)]
pub struct SharedStamps(Arc<Mutex<(Stamps, Option<Watcher>)>>);

impl SharedStamps {
    /// Call before reading the file, so that a save during the read is not lost.
    pub fn add(&self, path: &Path) {
        let (stamps, watcher) = &mut *self.0.lock();
        if !stamps.contains(path) {
            let stamp = Stamp::of(path);
            stamps.set(path.to_owned(), stamp);
            if let Some(watcher) = watcher {
                watcher.send(Order::Add(path.to_owned(), stamp));
            }
        }
    }

    pub fn have_changed(&self) -> bool {
        !self.0.lock().0.changed().is_empty()
    }

    /// Makes the watcher follow these files, and any that are added until [`Self::release`].
    pub fn give_to(&self, watcher: &Watcher) {
        let mut shared = self.0.lock();
        watcher.send(Order::Replace(shared.0.clone()));
        shared.1 = Some(watcher.clone());
    }

    pub fn release(&self) {
        self.0.lock().1 = None;
    }
}

/// A change to the set of files.
enum Order {
    Replace(Stamps),
    Add(PathBuf, Stamp),
}

/// It stops once all its copies are gone.
#[derive(Clone)]
pub struct Watcher {
    orders: Sender<Order>,
}

impl Watcher {
    /// Calls `on_save` from another thread. Where the system cannot notify, it polls anyway.
    pub fn new(poll: bool, on_save: impl Fn() + Send + 'static) -> Self {
        let (orders, inbox) = unbounded();
        let working_folder = WorkingFolder::new();
        std::thread::spawn(move || {
            let folders = Folders::new(poll);
            Watch { folders, working_folder, stamps: Stamps::default(), deadline: None }.run(&inbox, &on_save)
        });
        Self { orders }
    }

    fn send(&self, order: Order) {
        let _ = self.orders.send(order);
    }
}

struct Watch {
    folders: Folders,
    working_folder: WorkingFolder,
    stamps: Stamps,
    /// When to stop waiting for the end of a save that has begun.
    deadline: Option<Instant>,
}

impl Watch {
    fn run(mut self, orders: &Receiver<Order>, on_save: &dyn Fn()) {
        let mut looked = Instant::now();
        loop {
            let interval = if self.folders.must_poll() { POLL_INTERVAL } else { SLOW_POLL_INTERVAL };
            let sign = select! {
                recv(orders) -> order => {
                    let Ok(order) = order else { return };
                    self.obey(order)
                }
                recv(self.folders.events) -> event => event.ok().map(|event| self.folders.take_events(event)),
                recv(at(self.deadline.unwrap_or(looked + interval))) -> _ => {
                    looked = Instant::now();
                    self.poll()
                }
            };
            if sign.is_some_and(|sign| self.finds_a_save(sign)) {
                on_save();
            }
        }
    }

    /// `None` if there is no need to look at the files.
    fn obey(&mut self, order: Order) -> Option<Sign> {
        match order {
            Order::Replace(stamps) => {
                self.stamps = stamps;
                Some(Sign::Finished)
            }
            Order::Add(path, stamp) => {
                self.working_folder.places_of(&path).for_each(|place| self.folders.watch_too(&place));
                let has_changed = Stamp::of(&path) != stamp;
                self.stamps.set(path, stamp);
                has_changed.then_some(Sign::Finished)
            }
        }
    }

    fn poll(&mut self) -> Option<Sign> {
        if self.deadline.is_some() || self.folders.must_poll() {
            return Some(Sign::Finished);
        }
        self.working_folder.enter_again();
        self.stamps.seem_changed().then(|| {
            // No event has told of it, so the watches are on the wrong folders.
            self.folders.forget(|_| true);
            Sign::Nearby
        })
    }

    fn finds_a_save(&mut self, sign: Sign) -> bool {
        self.working_folder.enter_again();
        self.folders.watch_only(self.stamps.paths().flat_map(|path| self.working_folder.places_of(path)));
        let changed = self.stamps.changed();
        let is_complete = sign == Sign::Finished && changed.iter().all(|path| has_contents(path));
        let is_overdue = self.deadline.is_some_and(|deadline| deadline <= Instant::now());
        if !(changed.is_empty() || is_complete || is_overdue) {
            self.deadline.get_or_insert_with(|| Instant::now() + UNFINISHED);
            return false;
        }
        self.deadline = None;
        for path in &changed {
            self.stamps.set(path.clone(), Stamp::of(path));
        }
        !changed.is_empty()
    }
}

fn has_contents(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.len() > 0)
}
