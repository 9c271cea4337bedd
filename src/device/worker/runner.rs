//! Runs a job's steps. The host waits for the device only where a formula has to read what that has written.

use std::time::{Duration, Instant};

use ocl::core::Event;

use super::cl::{self, Result};
use super::contents::{DeviceContents, Fetched, Unreadable};
use super::events::Finished;
use super::job::{Steps, UnrolledJob};
use super::session::Session;
use crate::data::{Number, WriteMapping};
use crate::device::protocol::{
    self, DriverError, Halt, HaltCause, Machine, Phase, State, Step, StepFormula, Stop, Swaps, Values,
};
use crate::host::limits;

pub struct Run<T> {
    /// The launches and transfers, each with its stage.
    pub commands: Vec<(usize, T)>,
    pub swaps: Swaps,
    pub halt: Option<Halt>,
}

impl<T> Run<T> {
    /// For a job that has been verified, and so should not halt.
    pub fn whole(self) -> Result<Vec<(usize, T)>> {
        self.halt.map_or(Ok(self.commands), |halt| Err(DriverError::Halted(halt)))
    }
}

/// Does not wait for the last commands to end.
pub fn enqueue(session: &mut Session, job: &UnrolledJob) -> Result<Run<Event>> {
    let mut runner = Runner::new(session, job, None)?;
    let (swaps, halt) = runner.all()?;
    runner.session.queue.flush()?;
    let commands = runner.queued.into_iter().map(|Queued { stage, event, .. }| (stage, event)).collect();
    Ok(Run { commands, swaps, halt })
}

/// Runs the job with a time limit for each launch. The first `singly` launches are also enqueued one
/// at a time, so that a crash cannot be pinned on a launch that has already ended.
pub fn run_watched(session: &mut Session, job: &UnrolledJob, singly: usize) -> Result<Run<Finished>> {
    let folder = session.program(job.program)?.folder.clone();
    folder.iter().for_each(|folder| folder.restore_libraries());
    session.watch(job);
    let mut runner = Runner::new(session, job, Some(singly))?;
    let (swaps, halt) = runner.all()?;
    runner.wait_for_each()?;
    runner.session.status.enter(Phase::Preparing);
    folder.iter().for_each(|folder| folder.store_libraries());
    Ok(Run { commands: runner.finished, swaps, halt })
}

struct Queued {
    stage: usize,
    /// How many launches have come before it.
    position: usize,
    event: Event,
}

struct Runner<'a> {
    session: &'a mut Session,
    job: &'a UnrolledJob,
    /// `None` if no command is to be waited for on its own.
    singly: Option<usize>,
    queued: Vec<Queued>,
    /// When the first of those was enqueued.
    since: Instant,
    finished: Vec<(usize, Finished)>,
    launches: usize,
    /// Whether a command has been enqueued since the host last read a buffer.
    is_busy: bool,
    fetched: Fetched,
    log: Option<WriteMapping>,
    values: usize,
}

impl<'a> Runner<'a> {
    fn new(session: &'a mut Session, job: &'a UnrolledJob, singly: Option<usize>) -> Result<Self> {
        Ok(Self {
            session,
            job,
            singly,
            queued: Vec::new(),
            since: Instant::now(),
            finished: Vec::new(),
            launches: 0,
            is_busy: false,
            fetched: Fetched::default(),
            log: job.values.as_ref().map(|name| name.map_mut()).transpose()?,
            values: 0,
        })
    }

    fn all(&mut self) -> Result<(Swaps, Option<Halt>)> {
        let job = self.job;
        let steps = match &job.steps {
            Steps::Fixed(commands) => {
                commands.iter().try_for_each(|command| self.enqueue(command))?;
                return Ok((Swaps::none(job.buffers.len()), None));
            }
            Steps::Open(steps) => steps,
        };
        let route = protocol::follow(steps, job.buffers.len(), self);
        match route.stop {
            None => Ok((route.state.swaps, None)),
            Some(Stop::Halted(halt)) => Ok((route.state.swaps, Some(halt))),
            Some(Stop::Failed(error)) => Err(error),
        }
    }

    fn enqueue(&mut self, command: &Step) -> Result<()> {
        let (status, position) = (self.session.status, self.launches);
        status.set_launch(position);
        // Other runtimes may run a launch inside the call that enqueues or flushes it.
        let is_starting = self.singly.is_some() && self.session.device.info.generates_code_at_launch();
        status.enter(if is_starting {
            Phase::Starting
        } else {
            Phase::Running(self.queued.len() as u32 + 1)
        });
        if self.queued.is_empty() {
            self.since = Instant::now();
        }
        let (stage, event) = match command {
            Step::Launch(launch) => {
                self.launches += 1;
                (launch.stage, self.session.launch(self.job, launch)?)
            }
            Step::Transfer(transfer) => (transfer.stage, self.session.transfer(self.job, transfer)?),
            _ => unreachable!("only launches and transfers are commands"),
        };
        self.queued.push(Queued { stage, position, event });
        self.is_busy = true;
        if self.singly.is_some_and(|singly| position < singly) { self.wait_for_each() } else { Ok(()) }
    }

    fn wait_for_each(&mut self) -> Result<()> {
        let (status, is_lazy) = (self.session.status, self.session.device.info.generates_code_at_launch());
        self.session.queue.flush()?;
        for Queued { stage, position, event } in self.queued.drain(..) {
            status.set_launch(position);
            if is_lazy {
                self.since = wait_for_start(&event, self.since);
            }
            status.enter(Phase::Running(1));
            let own = Finished::wait(event, self.since)?;
            self.since = own.host.end;
            self.finished.push((stage, own));
            status.enter(Phase::Starting);
        }
        self.session.queue.finish()
    }
}

impl Machine for Runner<'_> {
    type Error = DriverError;

    fn perform(&mut self, step: Step) -> std::result::Result<(), Stop<DriverError>> {
        self.fetched.forget(&step, self.job);
        self.enqueue(&step).map_err(Stop::Failed)
    }

    fn value(
        &mut self,
        formula: &StepFormula,
        state: &State,
    ) -> std::result::Result<Number, Stop<DriverError>> {
        let halted = |cause| Stop::Halted(Halt { place: formula.place, cause });
        if self.values == limits::DEFERRED_VALUES {
            return Err(halted(HaltCause::TooManyValues));
        }
        if self.singly.is_some() && !formula.term.buffers().is_empty() {
            self.wait_for_each().map_err(Stop::Failed)?;
        }
        let mut contents = DeviceContents::new(self.session, self.job, &state.swaps, &mut self.fetched);
        let value = formula.term.value(&mut contents, &state.counters).map_err(|error| match error {
            Unreadable::Halt(cause) => halted(cause),
            Unreadable::Driver(error) => Stop::Failed(error),
        })?;
        let has_waited = contents.has_read_device && std::mem::take(&mut self.is_busy);
        self.log.iter_mut().for_each(|log| Values::note(log, self.values, value, has_waited));
        self.values += 1;
        Ok(value)
    }
}

/// Returns the last time, from `since` on, at which the launch had not started.
fn wait_for_start(event: &Event, mut since: Instant) -> Instant {
    loop {
        let now = Instant::now();
        if cl::has_started(event) {
            return since;
        }
        since = now;
        std::thread::sleep(Duration::from_micros(200));
    }
}
