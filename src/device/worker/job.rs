//! A job with its loops unrolled where they can be, so that no time goes into them during a sample.

use crate::data::SharedName;
use crate::device::protocol::{self, Buffer, Job, Step};

pub struct UnrolledJob {
    pub program: u64,
    pub buffers: Vec<Buffer>,
    pub steps: Steps,
    /// The kernel of each stage. That of the transfers has none.
    pub kernels: Vec<Option<String>>,
    pub needs_device_queue: bool,
    pub values: Option<SharedName>,
}

pub enum Steps {
    /// Launches and transfers.
    Fixed(Vec<Step>),
    /// Some have deferred parts.
    Open(Vec<Step>),
}

impl From<&Job> for UnrolledJob {
    fn from(job: &Job) -> Self {
        let commands = protocol::commands(&protocol::outline(&job.steps), job.buffers.len());
        let mut kernels = Vec::new();
        for command in &commands {
            let (stage, kernel) = match command {
                Step::Launch(launch) => (launch.stage, Some(&launch.kernel)),
                Step::Transfer(transfer) => (transfer.stage, None),
                _ => continue,
            };
            kernels.resize(kernels.len().max(stage + 1), None);
            kernels[stage] = kernels[stage].take().or_else(|| kernel.cloned());
        }
        let is_fixed = protocol::are_fixed(&job.steps);
        Self {
            program: job.program,
            buffers: job.buffers.clone(),
            steps: if is_fixed { Steps::Fixed(commands) } else { Steps::Open(job.steps.clone()) },
            kernels,
            needs_device_queue: job.needs_device_queue,
            values: job.values.clone(),
        }
    }
}

impl UnrolledJob {
    /// Whether it has stages to tell apart.
    pub fn is_pipeline(&self) -> bool {
        !matches!(&self.steps, Steps::Fixed(commands) if commands.len() < 2)
    }
}
