//! A job with its loops unrolled, so that no time goes into them during a sample.

use crate::device::protocol::{self, Buffer, Job, Launch};

pub struct UnrolledJob {
    pub program: u64,
    pub buffers: Vec<Buffer>,
    pub launches: Vec<Launch>,
    pub needs_device_queue: bool,
}

impl From<&Job> for UnrolledJob {
    fn from(job: &Job) -> Self {
        Self {
            program: job.program,
            buffers: job.buffers.clone(),
            launches: protocol::unroll(&job.steps, job.buffers.len()),
            needs_device_queue: job.needs_device_queue,
        }
    }
}
