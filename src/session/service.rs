//! An engine on a thread of its own that runs again on each save. The newest save wins.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};
use parking_lot::Mutex;

use super::server::Server;
use super::watch::Watcher;
use super::{Command, Engine, Settings, Update};
use crate::diagnostic::Result;
use crate::host::Cancel;

/// How often workers are looked at while one is busy between runs, and while none is.
const BUSY_PAUSE: Duration = Duration::from_millis(20);
const IDLE_PAUSE: Duration = Duration::from_secs(3600);
/// A stuck engine is not waited for any longer: its workers clean up once this process has ended.
const SHUTDOWN: Duration = Duration::from_secs(2);
/// How long a write that the user has asked for may hold up the end.
const LAST_WRITE: Duration = Duration::from_secs(10);

enum Message {
    Command(Command),
    Quit,
}

/// What the server's thread is doing.
#[derive(Default)]
struct Work {
    cancel: Cancel,
    is_follow_up: bool,
}

#[derive(Clone)]
struct Mailbox {
    messages: Sender<Message>,
    work: Arc<Mutex<Work>>,
}

impl Mailbox {
    fn send(&self, message: Message) {
        // Held so that work cannot start between the cancel and the send, and miss both.
        let work = self.work.lock();
        let stops_work = match &message {
            Message::Command(command) if work.is_follow_up => command.interrupts_follow_up(),
            Message::Command(command) => command.cancels(),
            Message::Quit => true,
        };
        if stops_work {
            work.cancel.set();
        }
        let _ = self.messages.send(message);
    }
}

pub struct Service {
    mailbox: Mailbox,
    thread: JoinHandle<()>,
    /// Those that have been sent and not yet answered.
    writes: Arc<AtomicUsize>,
}

impl Service {
    /// Runs at once. `tell` is called from other threads.
    pub fn start(
        settings: Settings,
        poll: bool,
        tell: impl Fn(Update) + Send + Sync + 'static,
    ) -> Result<Self> {
        let engine = Engine::new()?;
        let (messages, inbox) = unbounded();
        let mailbox = Mailbox { messages, work: Arc::default() };
        mailbox.send(Message::Command(Command::Saved));
        let (for_watcher, work) = (mailbox.clone(), mailbox.work.clone());
        let writes = Arc::new(AtomicUsize::new(0));
        let open_writes = writes.clone();
        let tell = move |update| {
            open_writes.fetch_sub(usize::from(matches!(update, Update::Written(..))), Ordering::Relaxed);
            tell(update);
        };
        let thread = std::thread::spawn(move || {
            let watcher = Watcher::new(poll, move || for_watcher.send(Message::Command(Command::Saved)));
            serve(Server::new(engine, settings, &tell, watcher), &inbox, &work);
        });
        Ok(Self { mailbox, thread, writes })
    }

    pub fn send(&self, command: Command) {
        let is_write = matches!(command, Command::Write(_) | Command::Keep(..));
        self.writes.fetch_add(usize::from(is_write), Ordering::Relaxed);
        self.mailbox.send(Message::Command(command));
    }

    pub fn cancel(&self) {
        self.send(Command::Cancel);
    }

    /// True only if the engine has panicked.
    pub fn has_stopped(&self) -> bool {
        self.thread.is_finished()
    }

    fn wait(&self, limit: Duration, is_done: impl Fn() -> bool) {
        let asked = Instant::now();
        while !is_done() && !self.has_stopped() && asked.elapsed() < limit {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Service {
    /// Waits for the workers and their folder to be gone.
    fn drop(&mut self) {
        self.wait(LAST_WRITE, || self.writes.load(Ordering::Relaxed) == 0);
        self.mailbox.send(Message::Quit);
        self.wait(SHUTDOWN, || false);
    }
}

fn serve(mut server: Server, inbox: &Receiver<Message>, work: &Mutex<Work>) {
    let (mut are_workers_idle, mut wants_spares) = (true, false);
    loop {
        while server.has_follow_up()
            && let Some(cancel) = begin_follow_up(inbox, work)
        {
            server.follow_up(&cancel);
            wants_spares = true;
        }
        // A spare that starts now would slow any run that is waiting.
        if wants_spares && inbox.is_empty() {
            server.engine.add_spares(server.settings.run.limits);
            (are_workers_idle, wants_spares) = (false, false);
        }
        let first = match inbox.recv_timeout(if are_workers_idle { IDLE_PAUSE } else { BUSY_PAUSE }) {
            Ok(message) => message,
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                are_workers_idle = server.engine.reap(server.settings.run.limits);
                continue;
            }
        };
        let Some((commands, cancel)) = take_all(first, inbox, work) else { return };
        wants_spares |= server.serve(commands, &cancel);
    }
}

/// The flag that a later command may set. `None` if one is waiting already.
fn begin_follow_up(inbox: &Receiver<Message>, work: &Mutex<Work>) -> Option<Cancel> {
    let mut work = work.lock();
    *work = Work { cancel: Cancel::default(), is_follow_up: true };
    inbox.is_empty().then(|| work.cancel.clone())
}

/// The commands that are waiting, and the flag that a later one may set. `None` to quit.
fn take_all(first: Message, inbox: &Receiver<Message>, work: &Mutex<Work>) -> Option<(Vec<Command>, Cancel)> {
    let mut work = work.lock();
    *work = Work::default();
    let mut commands = Vec::new();
    for message in std::iter::once(first).chain(inbox.try_iter()) {
        let Message::Command(command) = message else { return None };
        commands.push(command);
    }
    Some((commands, work.cancel.clone()))
}
