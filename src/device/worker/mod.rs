//! The process that talks to one OpenCL runtime. Nothing else in clplay uses `ocl`.
//!
//! It may crash, hang or exit at any moment, and knows nothing of directives or files.

mod builder;
mod canary;
mod cl;
mod clock;
mod contents;
mod devices;
mod events;
mod forwarders;
#[cfg(unix)]
mod guard;
mod header;
mod inspect;
mod job;
mod loader;
mod names;
mod pointers;
mod process;
mod program;
mod queue;
mod readings;
mod runner;
mod session;
mod slot;
mod timing;

use std::path::Path;

use crate::device::protocol::{DriverError, Reply, Request, WorkerStatus};
use devices::Device;
use session::Session;

/// Serves requests until the main process goes away, then removes its `scratch` folder.
pub fn serve(scratch: &Path) -> std::io::Result<()> {
    let mut link = process::Link::open(scratch)?;
    let mut state = State::default();
    loop {
        let reply = state.answer(link.next_request()).unwrap_or_else(Reply::Failed);
        link.reply(&reply);
    }
}

#[derive(Default)]
struct State {
    status: Option<&'static WorkerStatus>,
    devices: Vec<Device>,
    session: Option<Session>,
}

impl State {
    fn answer(&mut self, request: Request) -> Result<Reply, DriverError> {
        let out_of_order = || DriverError::System("no device is open".into());
        match (request, &mut self.session) {
            (Request::Hello(status), _) => {
                self.status = Some(WorkerStatus::of(Box::leak(Box::new(status.map_mut()?))));
                self.devices = devices::list()?;
                Ok(Reply::Devices(self.devices.iter().map(|device| device.info.clone()).collect()))
            }
            (Request::Open { position, caches }, _) => {
                let (device, status) =
                    self.devices.get(position).zip(self.status).ok_or_else(out_of_order)?;
                self.session = Some(Session::open(device.clone(), status, &caches)?);
                Ok(Reply::Done)
            }
            (_, None) => Err(out_of_order()),
            (Request::Build(source), Some(session)) => session.build(&source).map(Reply::Built),
            (Request::Split { whole, parts }, Some(session)) => {
                for (id, suffix) in parts {
                    let part = session.program(whole)?.part(&suffix);
                    session.programs.insert(id, part);
                }
                Ok(Reply::Done)
            }
            (Request::Keep(programs), Some(session)) => {
                session.programs.retain(|id, _| programs.contains(id));
                Ok(Reply::Done)
            }
            (Request::Execute(execution), Some(session)) => {
                inspect::execute(session, &execution).map(Reply::Executed)
            }
            (Request::PrepareTiming { jobs, cold }, Some(session)) => {
                timing::prepare(session, &jobs, cold).map(Reply::Samples)
            }
            (Request::Sample(order), Some(session)) => timing::sample(session, &order).map(Reply::Samples),
            (Request::Binary(program), Some(session)) => {
                session.program(program)?.generated_code().map(Reply::Binary)
            }
            (Request::Clock, Some(session)) => Ok(Reply::Clock(clock::of(session, None))),
            (Request::UseClock(clock), Some(session)) => {
                session.clock = Some(clock);
                Ok(Reply::Done)
            }
        }
    }
}
