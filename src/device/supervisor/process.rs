//! One worker process, seen from the main process.

use std::io::{self, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};
use parking_lot::Mutex;
use tempfile::TempDir;

use super::runtime::POCL_CACHE;
use super::{Answer, ExitCause, Limits, Runtime, Worker, WorkerError, WorkerExit, blame, output};
use crate::data::SharedBytes;
use crate::device::cache;
use crate::device::protocol::{self, DriverError, Phase, Reply, Request, WorkerStatus};
use crate::host::{Cancel, MachineFault, Scratch};

/// How often a waiting caller looks at the time and at its cancel flag.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// How long work that nobody wants may go on. Letting it end keeps a warm worker, which is worth
/// the wait for a compile but not for a kernel that may never return.
const GRACE: Limits = Limits { launch: Duration::from_millis(100), other: Duration::from_secs(3) };

pub struct WorkerProcess {
    child: Child,
    /// Written by a thread, so that a stopped worker cannot block the caller on a full pipe.
    requests: Sender<Request>,
    replies: Receiver<Reply>,
    printed: Receiver<String>,
    status: SharedBytes,
    /// Requests that were sent and whose replies have not been taken.
    pending: usize,
    abandoned_at: Option<Instant>,
    /// The number of the last phase seen, and when it was first seen.
    phase: (u64, Instant),
    is_dead: bool,
    /// What its driver leaves behind goes with it.
    folder: TempDir,
    _scratch: Arc<Scratch>,
}

impl WorkerProcess {
    /// Starts the process and greets it; the first answer is its list of devices.
    pub fn spawn(runtime: &Runtime, scratch: &Arc<Scratch>) -> io::Result<Self> {
        // The second still works after an upgrade has replaced the file.
        let program = std::env::current_exe()
            .ok()
            .filter(|path| path.exists())
            .unwrap_or_else(|| "/proc/self/exe".into());
        let mut command = Command::new(program);
        command
            .arg(protocol::WORKER_ARGUMENT)
            .arg(scratch.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        // Out of the terminal's reach, and killable together with whatever the driver starts.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(
            &mut command,
            windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
        );
        let blame_folder = |error| {
            MachineFault::of_room(scratch.path(), MachineFault::ROOM_TO_BUILD).map_or(error, io::Error::other)
        };
        let folder = TempDir::with_prefix_in("worker-", scratch.path()).map_err(blame_folder)?;
        runtime.isolate(&mut command, scratch, folder.path()).map_err(blame_folder)?;
        let status = SharedBytes::new(WorkerStatus::SIZE)?;
        let hello = Request::Hello(
            status.name().ok_or_else(|| io::Error::other("the worker's status is not shared"))?,
        );
        // On macOS, a worker could inherit the pipes that are being made for another, and keep them open.
        static SPAWNING: Mutex<()> = Mutex::new(());
        let mut child = {
            let _alone = SPAWNING.lock();
            command.spawn()?
        };
        let (Some(mut stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::Error::other("the worker has no pipes"));
        };
        let ((requests, outgoing), (incoming, replies), (collected, printed)) =
            (unbounded::<Request>(), unbounded(), unbounded());
        std::thread::spawn(move || {
            outgoing.iter().try_for_each(|request| protocol::send(&mut stdin, &request))
        });
        std::thread::spawn(move || {
            let mut stdout = BufReader::new(stdout);
            while protocol::receive(&mut stdout).is_ok_and(|reply| incoming.send(reply).is_ok()) {}
        });
        std::thread::spawn(move || output::collect(stderr, |text| drop(collected.send(text))));
        let mut worker = Self {
            child,
            requests,
            replies,
            printed,
            status,
            pending: 0,
            abandoned_at: None,
            phase: (0, Instant::now()),
            is_dead: false,
            folder,
            _scratch: scratch.clone(),
        };
        worker.post(hello);
        Ok(worker)
    }

    fn status(&self) -> &WorkerStatus {
        WorkerStatus::of(&self.status)
    }

    /// Waits for the oldest reply that is still owed.
    pub fn wait(&mut self, limits: Limits, cancel: &Cancel) -> Result<Answer, WorkerError> {
        loop {
            match self.poll(POLL_INTERVAL, limits)? {
                Some(answer) => {
                    let error = match (blame::of_answer(&answer, self.folder.path()), answer) {
                        (Some(fault), _) => DriverError::Machine(fault),
                        (None, Answer { reply: Reply::Failed(error), .. }) => error,
                        (None, answer) => return Ok(answer),
                    };
                    return Err(WorkerError::Driver(error, self.status().position()));
                }
                None if cancel.is_set() => {
                    self.status().set_stop(true);
                    self.abandoned_at = Some(Instant::now());
                    return Err(WorkerError::Cancelled);
                }
                None => {}
            }
        }
    }

    /// Discards the replies to posted and abandoned requests. Returns whether the worker is idle.
    fn settle(&mut self, patience: Duration, limits: Limits) -> Result<bool, WorkerError> {
        while self.pending > 0 {
            match self.poll(patience, limits)? {
                None => return Ok(false),
                Some(Answer { reply: Reply::Failed(error), .. }) if self.abandoned_at.is_none() => {
                    return Err(error.into());
                }
                Some(_) => {}
            }
        }
        self.abandoned_at = None;
        self.status().set_stop(false);
        match self.is_dead || self.replies.try_recv().is_err_and(|error| error.is_disconnected()) {
            true => Err(self.reap(None)),
            false => Ok(true),
        }
    }

    fn poll(&mut self, patience: Duration, limits: Limits) -> Result<Option<Answer>, WorkerError> {
        match self.replies.recv_timeout(patience) {
            Ok(reply) => {
                self.pending -= 1;
                self.phase.1 = Instant::now();
                Ok(Some(Answer {
                    reply,
                    printed: self.printed.recv_timeout(Duration::from_secs(5)).unwrap_or_default(),
                }))
            }
            Err(RecvTimeoutError::Disconnected) => Err(self.reap(None)),
            Err(RecvTimeoutError::Timeout) => {
                let (phase, number) = self.status().phase();
                if number != self.phase.0 {
                    self.phase = (number, Instant::now());
                }
                let grace = if matches!(phase, Phase::Running(_)) { GRACE.launch } else { GRACE.other };
                let is_overdue = self.phase.1.elapsed() > limits.of(phase)
                    || self.abandoned_at.is_some_and(|at| at.elapsed() > grace);
                if is_overdue { Err(self.reap(Some(limits.of(phase)))) } else { Ok(None) }
            }
        }
    }

    fn kill(&mut self) -> Option<std::process::ExitStatus> {
        if !std::mem::replace(&mut self.is_dead, true) {
            // SAFETY: the child has not been reaped, so its id still names its own process group.
            #[cfg(unix)]
            unsafe {
                libc::killpg(self.child.id() as i32, libc::SIGKILL)
            };
            let _ = self.child.kill();
        }
        // A process stuck in a driver may take long to go, and must not hold up its successor.
        let deadline = Instant::now() + Duration::from_secs(2);
        loop {
            match self.child.try_wait() {
                Ok(None) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(1)),
                ended => return ended.ok().flatten(),
            }
        }
    }

    fn reap(&mut self, timeout: Option<Duration>) -> WorkerError {
        let ended = self.kill().map_or(ExitCause::Unknown, ExitCause::of);
        self.pending = 0;
        cache::salvage(&self.folder.path().join(POCL_CACHE));
        let printed = self.printed.recv_timeout(Duration::from_millis(500)).unwrap_or_default();
        let status = self.status();
        let exit = WorkerExit {
            cause: timeout.map_or(ended, ExitCause::Timeout),
            phase: status.phase().0,
            position: status.position(),
            stray: status.take_stray(),
            printed,
        };
        match blame::of_exit(&exit, self.folder.path()) {
            Some(fault) => WorkerError::Driver(DriverError::Machine(fault), exit.position),
            None => WorkerError::Died(Box::new(exit)),
        }
    }
}

impl Worker for WorkerProcess {
    fn post(&mut self, request: Request) {
        if self.pending == 0 {
            self.status().enter(Phase::Preparing);
            self.status().set_job(0);
        }
        self.pending += 1;
        // If the worker is gone, waiting for the reply tells.
        let _ = self.requests.send(request);
    }

    fn call(&mut self, request: Request, limits: Limits, cancel: &Cancel) -> Result<Answer, WorkerError> {
        while !self.settle(POLL_INTERVAL, limits)? {
            if cancel.is_set() {
                return Err(WorkerError::Cancelled);
            }
        }
        self.post(request);
        self.wait(limits, cancel)
    }

    fn is_idle(&mut self, limits: Limits) -> Result<bool, WorkerError> {
        self.settle(Duration::ZERO, limits)
    }
}

impl Drop for WorkerProcess {
    fn drop(&mut self) {
        self.kill();
    }
}
